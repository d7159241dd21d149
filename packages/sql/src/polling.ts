import type { Claim, StoreHost } from '@anylock/core/adapter';
import type { Place, Queue, Queues } from './queues.js';

const MAX_PAUSE = 100;
/** A waiter rests for this share of the time that its queue has stood still, for each claim ahead of it. */
const PATIENCE = 1 / 8;
/** The least pause for each queue in a reply, so that waiting on many names cannot flood the database. */
const PAUSE_PER_QUEUE = 0.5;

/** Stands in for pushed grants. Only a provider's first waiter in a queue polls, and it reads for them all. */
export class Polling {
  readonly #host: StoreHost;
  readonly #seen = new WeakMap<Claim, { index: number; since: number }>();

  constructor(host: StoreHost) {
    this.#host = host;
  }

  /** A claim that had to wait is likely to have others behind it. */
  hasWaited(claim: Claim): boolean {
    return this.#seen.has(claim);
  }

  /** How long a waiting claim rests before its next check. */
  pause(claim: Claim, { queue, index }: Place, queues: Queues): number {
    const now = this.#host.now();
    let seen = this.#seen.get(claim);
    if (seen?.index !== index) {
      seen = { index, since: now };
      this.#seen.set(claim, seen);
    }
    if (this.#firstWaiter(queue) !== claim.id) return Infinity;
    const turns = 1 + index - queue.admitted;
    const pause = Math.min(MAX_PAUSE, turns * Math.max(1, (now - seen.since) * PATIENCE));
    return Math.max(pause, queues.all.length * PAUSE_PER_QUEUE);
  }

  /** Passes on what a reply showed about this provider's claims that were not `asked` about. */
  spread(queues: Queues, asked: ReadonlySet<string>): void {
    for (const queue of queues.all) {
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
