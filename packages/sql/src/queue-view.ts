import { countAdmitted, type Sharing } from '@anylock/core/adapter';
import type { NewClaim, Outcome, Place } from './database.js';

export interface Entry extends Sharing {
  readonly id: string;
  readonly token: number;
  readonly left: number;
  readonly count: number | undefined;
  readonly queue: Queue;
  readonly index: number;
}

export interface Queue {
  readonly key: string;
  readonly entries: Entry[];
  /** How many at the front are admitted. */
  admitted: number;
  /** When the first lease in it ends, in ms from now. */
  soonest: number;
}

/** The queues that one reply showed. */
export class QueueView {
  readonly holdOff: number;
  readonly holdOffReason: string | undefined;
  readonly queues = new Map<string, Queue>();
  readonly entries = new Map<string, Entry>();
  readonly found: ReadonlySet<string>;

  constructor({ rows, found, holdOff, holdOffReason }: Outcome) {
    this.found = new Set(found);
    this.holdOff = holdOff;
    this.holdOffReason = holdOffReason;
    for (const [key, id, token, permits, left, weight, count] of [...rows].sort(
      ([, , a], [, , b]) => a - b,
    )) {
      const queue = this.queues.get(key) ?? { key, entries: [], admitted: 0, soonest: Infinity };
      const index = queue.entries.length;
      const entry: Entry = {
        id,
        token,
        left,
        mode: 'shared',
        permits,
        weight: weight ?? 1,
        count,
        queue,
        index,
      };
      if (queue.entries.push(entry) === 1) this.queues.set(key, queue);
      queue.soonest = Math.min(queue.soonest, left);
      this.entries.set(id, entry);
    }
    if (holdOff <= 0) for (const queue of this.queues.values()) queue.admitted = countAdmitted(queue.entries);
  }

  /** Whether this claim would be admitted, but for lapsed ones that may not be deleted yet. */
  onlyLapsedKeepOut({ key, capacity, permits, weight }: NewClaim): boolean {
    const entries = this.queues.get(key)?.entries ?? [];
    const live = entries.filter(({ left }) => left > 0);
    return (
      live.length < entries.length &&
      countAdmitted([...live, { mode: 'shared', permits: permits ?? capacity, weight: weight ?? 1 }]) >
        live.length
    );
  }

  /** The keys under which a claim that lapsed at least `age` ms ago may be keeping another waiting, or out. */
  blocked(age: number, turnedAway: readonly NewClaim[]): string[] {
    return [...this.queues.values()]
      .filter(({ soonest }) => soonest + age <= 0)
      .filter(
        ({ key, admitted, entries }) =>
          admitted < entries.length || turnedAway.some((add) => add.key === key),
      )
      .map(({ key }) => key);
  }
}

/** The entry's index, plus the waiters that were folded into the first row. Where weights differ, that is a guess. */
export function depthOf({ queue, index }: Entry): number {
  // Only a row that stands for many can weigh more than its permits.
  const { weight = 1, permits = 1, count } = queue.entries[0] as Entry;
  if (weight <= permits) return index;
  if (count !== undefined && permits === 1) return index + count - 1;
  const heaviest = Math.max(1, ...queue.entries.slice(1, index + 1).map((entry) => entry.weight ?? 1));
  const byWeight = Math.ceil((weight - permits) / heaviest);
  const byCount = count === undefined ? Infinity : count - Math.floor((count * permits) / weight);
  // Too many would make it oversleep, and too few only costs polls.
  return index + Math.min(byWeight, byCount);
}

export function toPlace(entry: Entry): Place {
  const { id, token, permits = 1, queue, index } = entry;
  const ahead = queue.entries[index - 1];
  return { key: queue.key, id, token, permits, waitersAhead: depthOf(entry) - queue.admitted, ahead };
}
