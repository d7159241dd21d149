import type { Settings } from '../kit/settings.js';
import { SilenceTimer, within } from '../kit/silence.js';
import { singleFlight } from '../kit/single-flight.js';
import type { Lease, LockStore } from '../store/contract.js';
import { backoff, type Clock, inBackground, type Timer } from '../util/clock.js';
import { closed, LockError, messageOf, NotNow, Overtaken, toLockError, unreachable } from '../util/errors.js';

/** So that a store which keeps starting over cannot keep a call waiting for ever. */
const MAX_OPENING_STEPS = 32;

/** Is told whether the backend can be reached. */
export interface ReachListener {
  reached(): void;
  unreached(error: LockError): void;
}

/** What the sender of a request knows, and the gateway does not. */
export interface Sender {
  /** False once its caller has been told that it failed. */
  isWanted?(): boolean;
  /** When the store last answered another request in its partition. */
  heardAt?(): number;
}

/** The way to the store: opens it on first use, wakes it after a rest, and puts a time limit on every call. */
export class Gateway {
  readonly store: LockStore;
  /** When the store last said "not now" to any request, which is no answer but a sign of life. */
  notNowAt = -Infinity;
  readonly #timeout: number;
  readonly #clock: Clock;
  readonly #listener: ReachListener;
  readonly #onWake: () => void;
  readonly #open = singleFlight(() =>
    this.#unlessSilent(
      () => this.#noted(this.#openStore()),
      () => true,
    ),
  );
  #ttl: number;
  /** While `resuming`, the store is awake but not ready. */
  #state: 'new' | 'open' | 'resting' | 'resuming' | 'closed' = 'new';
  readonly #onProgress = new Set<() => void>();
  /** How many calls of `persist` are running. */
  #asking = 0;

  /** `onWake` is called whenever the store comes to need a `rest`, which may be with no call running. */
  constructor(
    store: LockStore,
    settings: Settings,
    clock: Clock,
    listener: ReachListener,
    onWake: () => void,
  ) {
    this.store = store;
    this.#ttl = settings.ttl;
    this.#timeout = settings.timeout;
    this.#clock = clock;
    this.#listener = listener;
    this.#onWake = onWake;
  }

  get isOpen(): boolean {
    return this.#state === 'open';
  }

  get isResting(): boolean {
    return this.#state === 'resting';
  }

  /** What the server granted, which may differ from what was asked. */
  get ttl(): number {
    return this.#ttl;
  }

  /** Rejects with the store's own error, so that the caller can tell a refusal from a passing fault. */
  attempt<T>(request: (store: LockStore) => Promise<T>): Promise<T> {
    const send = (): Promise<T> => within(this.#timeout, this.#send(request), undefined, this.#clock);
    return this.isOpen || this.#state === 'closed' ? send() : this.#open().then(send);
  }

  /** An attempt on an open store that does not keep the process alive: the claims that it renews do, if there are any. */
  renewal<T>(request: (store: LockStore) => Promise<T>, limit: number): Promise<T> {
    return within(limit, this.#send(request), undefined, inBackground(this.#clock));
  }

  /** One attempt, which rejects with a `LockError`. */
  once<T>(request: (store: LockStore) => Promise<T>): Promise<T> {
    return this.attempt(request).then(
      (value) => this.#answer(value),
      (error: unknown) => Promise.reject(this.explain(error)),
    );
  }

  /** For an error that stands for one claim in a reply. That of a whole request is noted anyway, however late. */
  readonly noteError = (error: unknown): void => {
    if (error instanceof NotNow) this.notNowAt = this.#clock.now();
  };

  /** Retries passing faults until `timeout` is up, not counting any pause of this process. */
  async persist<T>(request: (store: LockStore) => Promise<T>, sender?: Sender): Promise<T> {
    let failure: unknown;
    let over = false;
    let pause: Timer | undefined;
    const retry = async (): Promise<T> => {
      for (let attempt = 0; ; attempt++) {
        try {
          return this.#answer(await this.#send(request));
        } catch (error) {
          failure = error;
          if (over || error instanceof LockError) break;
          await new Promise<void>((resume) => {
            pause = this.#clock.after(this.pause(attempt), resume);
          });
          if (sender?.isWanted?.() === false) break;
        }
      }
      throw failure;
    };
    this.#asking++;
    try {
      return await this.#unlessSilent(retry, () => failure === undefined);
    } catch (error) {
      over = true;
      pause?.cancel();
      throw this.explain(failure ?? error, sender?.heardAt?.());
    } finally {
      this.#asking--;
    }
  }

  /** Extends the lease that all claims share, on a store that has one. */
  async renewSharedLease(): Promise<Lease | undefined> {
    const lease = await this.store.keepAlive?.();
    this.#ttl = lease?.ttl ?? this.#ttl;
    return lease;
  }

  /** The server has answered one step of opening. */
  progress(): void {
    for (const listener of this.#onProgress) listener();
  }

  /** The server has answered a request. */
  answered(): void {
    this.#listener.reached();
  }

  /** The next request wakes the store. False, with nothing done, if that would cut off a `persist`. */
  rest(): boolean {
    if (this.#state !== 'open' && this.#state !== 'resuming') return true;
    if (this.#asking > 0) return false;
    this.#state = 'resting';
    this.store.rest?.();
    return true;
  }

  pause(attempt: number): number {
    return backoff(attempt, Math.min(500, this.#ttl / 20, this.#timeout / 4), this.#clock);
  }

  /**
   * For a failure that the application is about to hear of. It is no outage if the store answered others only just
   * now, at `heardAt`: the application might then run its work with no lock, beside a holder.
   */
  explain(error: unknown, heardAt: number = -Infinity): LockError {
    const { backend } = this.store.guarantees;
    const explained = toLockError(error, backend);
    if (!explained.outage) return explained;
    if (this.#clock.now() - heardAt <= this.#timeout / 2) {
      const { cause = explained } = explained;
      const what = `A request to ${backend} failed (${messageOf(cause)}), while others were answered`;
      return new Overtaken('LOCK_UNAVAILABLE', `${what}. Retry, or start fewer calls at once.`, { cause });
    }
    if (this.#state !== 'closed') this.#listener.unreached(explained);
    return explained;
  }

  async close(): Promise<void> {
    this.#state = 'closed';
    // Whatever a failed close leaves in the store ends with its lease.
    await within(this.#timeout, this.store.close(), undefined, this.#clock).catch(() => {});
  }

  #answer<T>(value: T): T {
    this.answered();
    return value;
  }

  #send<T>(request: (store: LockStore) => Promise<T>): Promise<T> {
    if (this.#state === 'closed') return Promise.reject(closed());
    try {
      if (this.isOpen) return this.#noted(request(this.store));
      return this.#open().then(() =>
        this.isResting
          ? Promise.reject(unreachable('it was too slow to reconnect'))
          : this.#noted(request(this.store)),
      );
    } catch (error) {
      return this.#noted(Promise.reject(error));
    }
  }

  #noted<T>(reply: Promise<T>): Promise<T> {
    // An adapter in plain JavaScript may answer with a value.
    Promise.resolve(reply).catch(this.noteError);
    return reply;
  }

  /** Like `within`, but the `timeout` starts afresh at each step of opening, for as long as `isFirstTry`. */
  #unlessSilent<T>(task: () => Promise<T>, isFirstTry: () => boolean): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUp = (ms: number): void => {
        end();
        reject(unreachable(`no answer within ${ms} ms`));
      };
      const timer = new SilenceTimer(() => this.#timeout, giveUp, this.#clock);
      let steps = 0;
      const onProgress = (): void => {
        if (isFirstTry() && ++steps <= MAX_OPENING_STEPS) timer.heard();
      };
      const end = (): void => {
        timer.stop();
        this.#onProgress.delete(onProgress);
      };
      timer.sent();
      if (!this.isOpen) this.#onProgress.add(onProgress);
      task().finally(end).then(resolve, reject);
    });
  }

  async #openStore(): Promise<void> {
    if (this.isResting) {
      this.#state = 'resuming';
      this.#onWake();
    }
    if (this.#state === 'new') await this.store.open();
    else await this.store.resume?.();
    if (this.#state !== 'closed' && !this.isResting) await this.renewSharedLease();
    if (this.#state === 'closed') throw closed();
    // Those who asked have given up long ago.
    if (this.isResting) return;
    this.#state = 'open';
    this.#onWake();
    this.progress();
    this.#onProgress.clear();
    this.answered();
  }
}
