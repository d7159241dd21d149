import { randomBytes } from 'node:crypto';
import type { Settings } from '../kit/settings.js';
import { SilenceTimer } from '../kit/silence.js';
import type { Finding, LockStore, StoredClaim, StoreHost } from '../store/contract.js';
import type { Guarantees } from '../store/guarantees.js';
import type { Clock } from '../util/clock.js';
import type { LockCall, Receiver } from './caller.js';
import { Callers } from './callers.js';
import type { Grant } from './claim.js';
import { Claims, claimIdOf } from './claims.js';
import type { Emit } from './events.js';
import { Gateway } from './gateway.js';
import { renewTimeout } from './watchdog.js';

export type StoreFactory = (host: StoreHost) => LockStore;

/**
 * All that talks to the store. It knows nothing of handles or scopes: calls name a claim by its id, and all
 * news comes out through `Receiver`, `Holder` and `Emit`.
 */
export class Engine {
  readonly #settings: Settings;
  readonly #clock: Clock;
  readonly #gateway: Gateway;
  readonly #claims: Claims;
  readonly #callers: Callers;

  constructor(createStore: StoreFactory, settings: Settings, clock: Clock, emit: Emit) {
    const clientId = randomBytes(8).toString('hex');
    this.#settings = settings;
    this.#clock = clock;
    this.#gateway = new Gateway(createStore(this.#host(clientId)), settings, clock);
    this.#claims = new Claims(this.#gateway, clock, settings, emit, clientId);
    this.#callers = new Callers(this.#claims, this.#gateway, clock, settings.timeout, emit);
  }

  get guarantees(): Guarantees {
    return this.#gateway.store.guarantees;
  }

  /** What the server granted. */
  get ttl(): number {
    return this.#gateway.ttl;
  }

  open(): Promise<void> {
    return this.#gateway.once(async () => {});
  }

  acquire(call: LockCall, receiver: Receiver): void {
    this.#callers.enter(call, receiver);
  }

  /** Calls back within `timeout`: the work was protected whether or not the store hears, and retries go on. */
  release(id: string, onDone: (wasGone: boolean) => void): void {
    let done = false;
    const finish = (wasGone: boolean): void => {
      timer.stop();
      if (!done) onDone(wasGone);
      done = true;
    };
    const timer = new SilenceTimer(this.#timeout, () => finish(false), this.#clock);
    timer.sent();
    this.#claims.release(id, finish);
  }

  /** For a hold that was lost. Unlike `release`, this hands the lock to nobody, and waits only briefly. */
  withdraw(id: string, onDone?: () => void): void {
    if (onDone) this.#claims.abandon(id, onDone);
    else this.#claims.withdraw(id);
  }

  async isStored({ id, name }: Grant): Promise<boolean> {
    return (await this.read(name)).some((stored) => claimIdOf(stored.id) === id);
  }

  async read(name: string): Promise<StoredClaim[]> {
    const released = new Set(this.#claims.handedOver);
    const queue = await this.#gateway.persist((store) => store.read(name));
    return queue.filter(({ id }) => !released.has(claimIdOf(id)));
  }

  async *list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }> {
    let queues: AsyncIterator<{ name: string; claims: StoredClaim[] }> | undefined;
    try {
      for (;;) {
        const next = await this.#gateway.once((store) => {
          queues ??= store.list(prefix)[Symbol.asyncIterator]();
          return queues.next();
        });
        if (next.done) return;
        if (next.value.claims.length > 0) yield next.value;
      }
    } finally {
      // Not awaited: it queues behind a `next` that may never settle.
      queues?.return?.().catch(() => {});
    }
  }

  async evict(name: string, ids: string[]): Promise<number> {
    if (ids.length === 0) return 0;
    const evicted = await this.#gateway.persist((store) => store.evict(name, ids));
    for (const id of ids) this.#claims.own(id)?.holder?.lose('it was released by force');
    return evicted;
  }

  mark(name: string, ms: number): Promise<void> {
    return this.#gateway.persist((store) => store.mark(name, ms));
  }

  marked(name: string): Promise<boolean> {
    return this.#gateway.persist((store) => store.marked(name));
  }

  diagnose(): Promise<Finding[]> {
    return this.#gateway.persist(async (store) => (await store.diagnose?.()) ?? []);
  }

  purge(): Promise<void> {
    return this.#gateway.persist(async (store) => store.purge?.());
  }

  rejectWaiters(): void {
    this.#callers.close();
  }

  /** Call once every hold has ended. */
  async close(): Promise<void> {
    await this.#claims.close();
    await this.#gateway.close();
  }

  readonly #timeout = (): number => this.#settings.timeout;

  #host(clientId: string): StoreHost {
    const settings = this.#settings;
    // A store's constructor may ask, before there is a gateway.
    const grantedTtl = (): number => this.#gateway?.ttl ?? settings.ttl;
    return {
      namespace: settings.namespace,
      ttl: settings.ttl,
      timeout: settings.timeout,
      get renewTimeout() {
        return renewTimeout(settings, grantedTtl());
      },
      clientId,
      resting: false,
      now: () => this.#clock.now(),
      wake: (id) => this.#claims.wake(id),
      wakeAll: () => {
        for (const id of this.#claims.all.keys()) this.#claims.wake(id);
      },
      grant: (id, token) => this.#claims.grant(id, token),
      evicted: (id) => this.#claims.evicted(id),
      knows: (id) => this.#claims.all.has(id),
      claims: () => [...this.#claims.all.values()].filter((claim) => claim.stored),
    };
  }
}
