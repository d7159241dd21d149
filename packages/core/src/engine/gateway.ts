import type { Settings } from '../kit/settings.js';
import { within } from '../kit/silence.js';
import { singleFlight } from '../kit/single-flight.js';
import type { Lease, LockStore } from '../store/contract.js';
import { backoff, type Clock, type Timer } from '../util/clock.js';
import { closed, LockError, toLockError } from '../util/errors.js';

/** The way to the store: opens it on first use, and puts a time limit on every call. */
export class Gateway {
  readonly store: LockStore;
  readonly #timeout: number;
  readonly #clock: Clock;
  readonly #open = singleFlight(() => within(this.#timeout, this.#openStore(), undefined, this.#clock));
  #ttl: number;
  #state: 'new' | 'open' | 'closed' = 'new';

  constructor(store: LockStore, settings: Settings, clock: Clock) {
    this.store = store;
    this.#ttl = settings.ttl;
    this.#timeout = settings.timeout;
    this.#clock = clock;
  }

  get isOpen(): boolean {
    return this.#state === 'open';
  }

  /** What the server granted, which may differ from what was asked. */
  get ttl(): number {
    return this.#ttl;
  }

  /** Rejects with the store's own error, so that the caller can tell a refusal from a passing fault. */
  attempt<T>(request: (store: LockStore) => Promise<T>, limit: number = this.#timeout): Promise<T> {
    return within(limit, this.#send(request), undefined, this.#clock);
  }

  /** One attempt, which rejects with a `LockError`. */
  once<T>(request: (store: LockStore) => Promise<T>): Promise<T> {
    return this.attempt(request).catch((error: unknown) => Promise.reject(this.explain(error)));
  }

  /** Retries passing faults until `timeout` is up, not counting any pause of this process. */
  async persist<T>(request: (store: LockStore) => Promise<T>): Promise<T> {
    let failure: unknown;
    let over = false;
    let pause: Timer | undefined;
    const retry = async (): Promise<T> => {
      for (let attempt = 0; ; attempt++) {
        try {
          return await this.#send(request);
        } catch (error) {
          failure = error;
          if (over || error instanceof LockError) break;
          await new Promise<void>((resume) => {
            pause = this.#clock.after(this.pause(attempt), resume);
          });
        }
      }
      throw failure;
    };
    return within(this.#timeout, retry(), undefined, this.#clock).catch((error: unknown) => {
      over = true;
      pause?.cancel();
      throw this.explain(failure ?? error);
    });
  }

  /** Extends the lease that all claims share, on a store that has one. */
  async renewSharedLease(): Promise<Lease | undefined> {
    const lease = await this.store.keepAlive?.();
    this.#ttl = lease?.ttl ?? this.#ttl;
    return lease;
  }

  pause(attempt: number): number {
    return backoff(attempt, Math.min(500, this.#ttl / 20, this.#timeout / 4), this.#clock);
  }

  explain(error: unknown): LockError {
    return toLockError(error, this.store.guarantees.backend);
  }

  async close(): Promise<void> {
    this.#state = 'closed';
    // Whatever a failed close leaves in the store ends with its lease.
    await within(this.#timeout, this.store.close(), undefined, this.#clock).catch(() => {});
  }

  #send<T>(request: (store: LockStore) => Promise<T>): Promise<T> {
    if (this.#state === 'closed') return Promise.reject(closed());
    try {
      return this.isOpen ? request(this.store) : this.#open().then(() => request(this.store));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  async #openStore(): Promise<void> {
    await this.store.open();
    if (this.#state !== 'closed') await this.renewSharedLease();
    if (this.#state === 'closed') throw closed();
    this.#state = 'open';
  }
}
