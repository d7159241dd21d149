import type { Settings } from '../kit/settings.js';
import { within } from '../kit/silence.js';
import type { LockStore } from '../store/contract.js';
import { backoff, type Clock } from '../util/clock.js';
import { closed, LockError, toLockError } from '../util/errors.js';

/** The way to the store: opens it on first use, and puts a time limit on every call. */
export class Link {
  readonly store: LockStore;
  /** What the server granted, which may differ from what was asked. */
  ttl: number;
  readonly #timeout: number;
  readonly #clock: Clock;
  #state: 'new' | 'open' | 'closed' = 'new';
  #opening: Promise<void> | undefined;

  constructor(store: LockStore, settings: Settings, clock: Clock) {
    this.store = store;
    this.ttl = settings.ttl;
    this.#timeout = settings.timeout;
    this.#clock = clock;
  }

  get isOpen(): boolean {
    return this.#state === 'open';
  }

  /** Rejects with the store's own error, so that the caller can tell a refusal from a passing fault. */
  attempt<T>(request: (store: LockStore) => Promise<T>, limit: number = this.#timeout): Promise<T> {
    if (this.#state === 'closed') return Promise.reject(closed());
    try {
      const reply = this.isOpen ? request(this.store) : this.#open().then(() => request(this.store));
      return within(limit, reply, undefined, this.#clock);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** One attempt, which rejects with a `LockError`. */
  async once<T>(request: (store: LockStore) => Promise<T>, limit?: number): Promise<T> {
    try {
      return await this.attempt(request, limit);
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** Retries passing faults until `timeout` is up. */
  async persist<T>(request: (store: LockStore) => Promise<T>): Promise<T> {
    const until = this.#clock.now() + this.#timeout;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.attempt(request, attempt === 0 ? this.#timeout : until - this.#clock.now());
      } catch (error) {
        const pause = this.pause(attempt);
        if (error instanceof LockError || this.#clock.now() + 2 * pause >= until) throw this.explain(error);
        await new Promise<void>((resume) => this.#clock.after(pause, resume));
      }
    }
  }

  pause(attempt: number): number {
    return backoff(attempt, Math.min(500, this.ttl / 20, this.#timeout / 4), this.#clock);
  }

  explain(error: unknown): LockError {
    return toLockError(error, this.store.guarantees.backend);
  }

  async close(): Promise<void> {
    this.#state = 'closed';
    // Whatever a failed close leaves in the store ends with its lease.
    await within(this.#timeout, this.store.close(), undefined, this.#clock).catch(() => {});
  }

  #open(): Promise<void> {
    this.#opening ??= within(this.#timeout, this.#openStore(), undefined, this.#clock).finally(() => {
      this.#opening = undefined;
    });
    return this.#opening.then(() => {
      if (this.#state === 'closed') throw closed();
    });
  }

  async #openStore(): Promise<void> {
    await this.store.open();
    if (this.#state === 'closed') return;
    this.ttl = (await this.store.keepAlive?.())?.ttl ?? this.ttl;
    if (this.#state === 'new') this.#state = 'open';
  }
}
