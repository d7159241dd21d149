import type { Claim, StoreHost } from '@anylock/core/adapter';
import type { Entry, Queue, QueueView } from './queue-view.js';

/** The longest pause in ms: this, or for a waiter far back, `FAR_PAUSE` for each turn ahead of it. */
const MAX_PAUSE = 100;
const FAR_PAUSE = 5;
/** For each claim ahead of it, a waiter pauses for this share of the time since its queue last moved. */
const PAUSE_SHARE = 1 / 8;
/** The least pause for each queue in a reply, so that waiting on many names cannot flood the database. */
const PAUSE_PER_QUEUE = 0.5;

/** Stands in for pushed grants. Only a provider's first waiter in a queue polls, and it reads for them all. */
export class Polling {
  readonly #host: StoreHost;
  readonly #seen = new WeakMap<Claim, { place: number; since: number; msPerTurn: number }>();

  constructor(host: StoreHost) {
    this.#host = host;
  }

  /** If so, others are likely to wait behind it, and it is worth reading the queue as it is released. */
  hasWaited(claim: Claim): boolean {
    return this.#seen.has(claim);
  }

  /** How long a waiting claim pauses before its next check. */
  pause(claim: Claim, { queue, index }: Entry, view: QueueView): number {
    const now = this.#host.now();
    // Only a row that stands for many can weigh more than its permits.
    const { weight = 1, permits = 1 } = queue.entries[0] as Entry;
    const place = index + Math.max(0, weight - permits);
    let seen = this.#seen.get(claim);
    if (seen?.place !== place) {
      seen = { place, since: now, msPerTurn: seen ? (now - seen.since) / (seen.place - place) : 0 };
      this.#seen.set(claim, seen);
    }
    if (this.#firstWaiter(queue) !== claim.id) return Infinity;
    const turns = 1 + place - queue.admitted;
    const ifStill = turns * Math.max(1, (now - seen.since) * PAUSE_SHARE);
    // Half of the time that it would take to get to the front, at the pace last seen.
    const ifMoving = ((turns - 1) * seen.msPerTurn) / 2;
    const pause = Math.min(Math.max(MAX_PAUSE, turns * FAR_PAUSE), Math.max(ifStill, ifMoving));
    return Math.max(pause, view.queues.size * PAUSE_PER_QUEUE);
  }

  /** Passes on what a reply showed about this provider's claims that were not `asked` about. */
  spread(view: QueueView, asked: ReadonlySet<string>): void {
    for (const queue of view.queues.values()) {
      for (const { id, token, left } of queue.entries.slice(0, queue.admitted)) {
        if (left > 0 && !asked.has(id)) this.#host.grant(id, token);
      }
      const first = this.#firstWaiter(queue);
      if (first !== undefined && !asked.has(first)) this.#host.wake(first);
    }
  }

  #firstWaiter({ entries, admitted }: Queue): string | undefined {
    return entries.find(({ id }, index) => index >= admitted && this.#host.knows(id))?.id;
  }
}
