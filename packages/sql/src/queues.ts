import { countAdmitted, type Sharing } from '@anylock/core/adapter';
import type { Outcome } from './database.js';

export interface Entry extends Sharing {
  readonly id: string;
  readonly token: number;
  readonly left: number;
}

export interface Queue {
  readonly key: string;
  readonly entries: Entry[];
  /** How many at the front are admitted. */
  admitted: number;
  /** When the first lease in it ends, in ms from now. */
  soonest: number;
}

export interface Place {
  readonly queue: Queue;
  readonly entry: Entry;
  readonly index: number;
}

/** The queues that one reply showed. */
export class Queues {
  readonly holdOff: number;
  readonly all: Queue[];
  readonly #places = new Map<string, Place>();

  constructor({ rows, holdOff }: Outcome) {
    const byKey = new Map<string, Queue>();
    for (const [key, id, token, capacity, left] of rows) {
      const queue = byKey.get(key) ?? { key, entries: [], admitted: 0, soonest: Infinity };
      // An exclusive claim is admitted exactly as a semaphore of one is.
      if (queue.entries.push({ id, token, left, mode: 'shared', permits: capacity }) === 1)
        byKey.set(key, queue);
      queue.soonest = Math.min(queue.soonest, left);
    }
    this.holdOff = holdOff;
    this.all = [...byKey.values()];
    for (const queue of this.all) {
      queue.entries.sort((a, b) => a.token - b.token);
      queue.admitted = holdOff > 0 ? 0 : countAdmitted(queue.entries);
      queue.entries.forEach((entry, index) => {
        this.#places.set(entry.id, { queue, entry, index });
      });
    }
  }

  placeOf(id: string): Place | undefined {
    return this.#places.get(id);
  }

  /** The keys under which a lapsed claim may be keeping another waiting. */
  blocked(): string[] {
    return this.all
      .filter(({ soonest, admitted, entries }) => soonest <= 0 && admitted < entries.length)
      .map(({ key }) => key);
  }
}
