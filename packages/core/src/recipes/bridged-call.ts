import { type AsPart, arrived, type Budget, PART } from '../api/budget.js';
import type { Call } from '../api/call.js';
import type { Events } from '../api/events.js';
import type { AcquireOptions, Lock, Work } from '../api/types.js';
import { BridgedLock } from './bridged-lock.js';

/** One call on a bridge, from its first half to a lock on both. One `wait` and one `timeout` cover both halves. */
export class BridgedCall {
  readonly #call: Call;
  readonly #events: Events;
  readonly #budget: Budget;
  readonly #steps: number;
  readonly #startedAt = performance.now();

  /** Each half takes `steps` requests. */
  constructor(call: Call, events: Events, steps = 1) {
    this.#steps = steps;
    this.#call = call;
    this.#events = events;
    this.#budget = call.budget ?? { spent: 0 };
  }

  /** Overrides for the first half. `maxHold` starts with the second, and both must agree on re-entry. */
  get first(): AcquireOptions & AsPart {
    const { reentrant, following = 0 } = this.#call;
    return {
      maxHold: undefined,
      reentrant,
      [PART]: { budget: this.#budget, following: following + this.#steps },
    };
  }

  get second(): AcquireOptions & AsPart {
    const { wait, reentrant, following = 0 } = this.#call;
    return {
      reentrant,
      wait: Math.max(0, this.#startedAt + wait - performance.now()),
      [PART]: { budget: this.#budget, following },
    };
  }

  /** Takes the second half, and gives the first back unless both end up held. */
  async join<L extends Lock | null>(half: Lock, takeOther: () => Promise<L>): Promise<Lock | L> {
    let other: L | undefined;
    let lock: Lock | undefined;
    try {
      other = await takeOther();
      if (other === null) return other;
      lock = this.#arrive(half, other, false);
      return lock;
    } finally {
      if (!lock) await Promise.allSettled([half.release(), other?.release()]);
    }
  }

  wrap<T>(half: Lock, work: Work<T>, scoped = false): Work<T> {
    return async (other) => {
      const lock = this.#arrive(half, other, scoped);
      try {
        const value = await work(lock);
        // The first loss says why; the other half only followed it.
        lock.signal.throwIfAborted();
        return value;
      } finally {
        lock.end();
      }
    };
  }

  #arrive(half: Lock, other: Lock, scoped: boolean): BridgedLock {
    const lock = new BridgedLock(half, other, this.#events, scoped);
    // The first half may have been lost during the wait for the second.
    lock.signal.throwIfAborted();
    arrived(this.#budget, this.#call);
    if (lock.bypassed) return lock;
    const { name, mode } = this.#call;
    const waitTime = performance.now() - this.#startedAt;
    this.#events.emit('acquired', { name, mode, token: lock.token, depth: lock.depth, waitTime });
    return lock;
  }
}
