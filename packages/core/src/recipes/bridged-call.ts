import type { Call } from '../api/call.js';
import type { Events } from '../api/events.js';
import type { Lock, Work } from '../api/types.js';
import { BridgedLock } from './bridged-lock.js';

/** One call on a bridge, from its first half to a lock on both. One `wait` covers both halves. */
export class BridgedCall {
  readonly #call: Call;
  readonly #events: Events;
  readonly #startedAt = performance.now();

  constructor(call: Call, events: Events) {
    this.#call = call;
    this.#events = events;
  }

  get waitLeft(): number {
    return Math.max(0, this.#startedAt + this.#call.wait - performance.now());
  }

  /** Takes the second half, and gives the first back unless both end up held. */
  async join<L extends Lock | null>(half: Lock, takeOther: () => Promise<L>): Promise<Lock | L> {
    let other: L | undefined;
    try {
      other = await takeOther();
      return other === null ? other : this.#arrive(half, other);
    } finally {
      if (!other) await half.release().catch(() => {});
    }
  }

  wrap<T>(half: Lock, work: Work<T>): Work<T> {
    return async (other) => {
      const lock = this.#arrive(half, other);
      try {
        return await work(lock);
      } finally {
        lock.end();
      }
    };
  }

  #arrive(half: Lock, other: Lock): BridgedLock {
    const lock = new BridgedLock(half, other, this.#events);
    // The first half may have been lost during the wait for the second.
    lock.signal.throwIfAborted();
    if (lock.bypassed) return lock;
    const { name, mode } = this.#call;
    const waitTime = performance.now() - this.#startedAt;
    this.#events.emit('acquired', { name, mode, token: lock.token, depth: lock.depth, waitTime });
    return lock;
  }
}
