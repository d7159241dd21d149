import type { Settings } from '../kit/settings.js';
import { SilenceTimer } from '../kit/silence.js';
import {
  type Finding,
  type LockStore,
  MAX_RESULT_BYTES,
  type StoredClaim,
  type StoredMark,
  type StoreHost,
} from '../store/contract.js';
import type { Guarantees } from '../store/guarantees.js';
import type { Clock } from '../util/clock.js';
import { closed, NOT_RENEWED } from '../util/errors.js';
import { Adoption } from './adoption.js';
import type { LockCall, Receiver } from './caller.js';
import { Callers } from './callers.js';
import type { Grant } from './claim.js';
import { claimIdOf, newClientId } from './claim-ids.js';
import { Claims } from './claims.js';
import { Connectivity } from './connectivity.js';
import { Detachments } from './detachments.js';
import type { Endings } from './endings.js';
import type { Standing } from './errand-line.js';
import { DETACHING, Errands, FINISHING, WRITING } from './errands.js';
import type { Emit } from './events.js';
import { Gateway } from './gateway.js';
import { Idleness } from './idleness.js';
import type { PauseMeter } from './pause-meter.js';
import type { Abilities, EnginePort } from './port.js';
import { renewTimeout } from './renewer.js';
import { timekeeping } from './timekeeping.js';

const PROBED_NAME = 'anylock:probe';

export type StoreFactory = (host: StoreHost) => LockStore;

/**
 * All that talks to the store. It knows nothing of handles or scopes: calls name a claim by its id, and all
 * news comes out through `Receiver`, `Holder` and `Emit`.
 */
export class Engine implements EnginePort {
  readonly #settings: Settings;
  readonly #clock: Clock;
  readonly #pauses: PauseMeter;
  readonly #endings: Endings;
  readonly #connectivity: Connectivity;
  readonly #gateway: Gateway;
  readonly #errands: Errands;
  readonly #claims: Claims;
  readonly #callers: Callers;
  readonly #idleness: Idleness;
  readonly #adoptions = new Set<Adoption>();
  readonly #detachments: Detachments;
  /** A guess at the size of the next kept result: the largest of late. */
  #resultSize = MAX_RESULT_BYTES;

  constructor(createStore: StoreFactory, settings: Settings, clock: Clock, emit: Emit) {
    const clientId = newClientId();
    const store = createStore(this.#host(clientId, settings, clock));
    this.#settings = settings;
    this.#clock = clock;
    const time = timekeeping(clock, settings.timeout);
    this.#pauses = time.pauses;
    this.#endings = time.endings;
    this.#connectivity = new Connectivity(
      {
        backend: () => store.guarantees.backend,
        isIdle: () => this.#idleness.isIdle,
        probe: () => this.#gateway.persist(() => store.read(PROBED_NAME)),
      },
      clock,
      emit,
    );
    this.#gateway = new Gateway(store, settings, clock, this.#connectivity, () => this.#idleness.used());
    this.#claims = new Claims(this.#gateway, clock, settings, this.#pauses, this.#endings, emit, clientId);
    this.#errands = new Errands({ ...time, gateway: this.#gateway, claims: this.#claims });
    this.#callers = new Callers(this.#claims, this.#gateway, time, settings, this.#errands, emit);
    this.#detachments = new Detachments(
      this.#claims,
      (name, request) => this.#errand(name, request, DETACHING),
      clock,
    );
    this.#idleness = new Idleness(
      clock,
      () => this.ttl,
      () => this.#claims.all.size > 0 || !this.#callers.isEmpty || this.#connectivity.isSearching,
      () => this.#gateway.rest(),
    );
  }

  get guarantees(): Guarantees {
    return this.#gateway.store.guarantees;
  }

  get abilities(): Abilities {
    const { weighs = false, readMark } = this.#gateway.store;
    return { weights: weighs, results: readMark !== undefined };
  }

  get ttl(): number {
    return this.#gateway.ttl;
  }

  get paused(): number {
    return this.#pauses.totalAt(this.#clock.now());
  }

  open(): Promise<void> {
    return this.#idleness.during(() => this.#gateway.once(async () => {}));
  }

  acquire(call: LockCall, receiver: Receiver): void {
    this.#idleness.used();
    this.#callers.enter(call, receiver);
  }

  adopt(name: string, parkedId: string, receiver: Receiver): void {
    const adoption: Adoption = new Adoption(name, receiver, this.#callers, () =>
      this.#adoptions.delete(adoption),
    );
    this.#adoptions.add(adoption);
    void this.#idleness.during(() => adoption.run(parkedId));
  }

  release(id: string, onDone: (wasGone: boolean) => void): void {
    let done = false;
    const finish = (wasGone: boolean): void => {
      timer.stop();
      if (!done) onDone(wasGone);
      done = true;
    };
    const timer = new SilenceTimer(this.#timeout, () => finish(false), this.#clock);
    timer.sent();
    this.#idleness.used();
    this.#claims.release(id, finish);
  }

  withdraw(id: string, onDone?: () => void): void {
    if (onDone) this.#claims.abandon(id, onDone);
    else this.#claims.withdraw(id);
  }

  detach(id: string, parkedId: string, ms: number): Promise<boolean> {
    return this.#detachments.start(id, parkedId, ms);
  }

  explainExpiry(grant: Grant): string {
    const blocked = Math.round(this.#pauses.longestSince(grant.deadline - this.ttl));
    if (blocked < this.ttl / 3) return `${NOT_RENEWED}, because the backend was silent or failing`;
    const cause = `the event loop was blocked, or the process frozen, for about ${blocked} ms`;
    return `${NOT_RENEWED}, because ${cause} (thread: true keeps locks through a blocked event loop)`;
  }

  watchConnection(watching: boolean): void {
    this.#connectivity.watch(watching);
  }

  async isStored({ id, name }: Grant): Promise<boolean> {
    return (await this.read(name, FINISHING)).some((stored) => claimIdOf(stored.id) === id);
  }

  read(name: string, standing?: Standing): Promise<StoredClaim[]> {
    const read = async (store: LockStore): Promise<StoredClaim[]> => {
      const released = new Set(this.#claims.handedOver);
      return (await store.read(name)).filter(({ id }) => !released.has(claimIdOf(id))).map(plainCopy);
    };
    return this.#errand(name, read, standing);
  }

  async *list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }> {
    for await (const { name, claims } of this.#scan((store) => store.list(prefix)))
      if (claims.length > 0) yield { name, claims: claims.map(plainCopy) };
  }

  listMarks(prefix: string): AsyncIterable<StoredMark[]> {
    return this.#scan((store) => store.listMarks?.(prefix));
  }

  async evict(name: string, ids: string[]): Promise<number> {
    if (ids.length === 0) return 0;
    const evicted = await this.#errand(name, (store) => store.evict(name, ids), WRITING);
    for (const id of ids) this.#claims.own(id)?.holder?.lose('it was released by force');
    return evicted;
  }

  mark(name: string, ms: number, value?: string): Promise<void> {
    return this.#errand(
      name,
      (store) => store.mark(name, ms, value),
      FINISHING,
      () => value?.length ?? 0,
    );
  }

  marked(name: string, standing?: Standing): Promise<boolean> {
    return this.#errand(name, (store) => store.marked(name), standing);
  }

  readMark(name: string, standing?: Standing): Promise<{ readonly value?: string } | undefined> {
    const read = async (store: LockStore): ReturnType<Engine['readMark']> => {
      const found = await store.readMark?.(name);
      this.#resultSize = Math.max(found?.value?.length ?? 0, Math.floor(this.#resultSize * 0.99));
      return found;
    };
    return this.#errand(name, read, standing, () => this.#resultSize);
  }

  async cancel(id: number): Promise<void> {
    this.#errands.cancel(id);
  }

  unmark(name: string): Promise<void> {
    return this.#errand(name, async (store) => store.unmark?.(name), WRITING);
  }

  diagnose(): Promise<Finding[]> {
    return this.#errand(undefined, async (store) => (await store.diagnose?.()) ?? []);
  }

  purge(): Promise<void> {
    return this.#errand(undefined, async (store) => store.purge?.(), WRITING);
  }

  rejectWaiters(): void {
    this.#callers.close();
    this.#errands.rejectWaiting('asking', 'holding');
    for (const adoption of this.#adoptions) adoption.fail(closed());
  }

  async close(): Promise<void> {
    this.#connectivity.watch(false);
    this.#idleness.stop();
    this.#errands.rejectWaiting('finishing');
    await this.#detachments.settle(this.#settings.timeout);
    await this.#endings.settle();
    await this.#claims.close();
    this.#pauses.stop();
    await this.#gateway.close();
  }

  readonly #errand: Errands['run'] = (...errand) => this.#idleness.during(() => this.#errands.run(...errand));

  /** Each step has its own time limit. */
  async *#scan<T>(start: (store: LockStore) => AsyncIterable<T> | undefined): AsyncIterable<T> {
    let steps: AsyncIterator<T> | undefined;
    const step = async (): Promise<IteratorResult<T> | undefined> => steps?.next();
    try {
      // Until it has yielded, a scan can start over.
      let next = await this.#errand(undefined, (store) => {
        steps = start(store)?.[Symbol.asyncIterator]();
        return step();
      });
      while (next && !next.done) {
        yield next.value;
        next = await this.#idleness.during(() => this.#errands.step(step));
      }
    } finally {
      // Not awaited: it queues behind a `next` that may never settle.
      steps?.return?.().catch(() => {});
    }
  }

  readonly #timeout = (): number => this.#settings.timeout;

  #host(clientId: string, settings: Settings, clock: Clock): StoreHost {
    // A store's constructor may ask, before there is a gateway.
    const grantedTtl = (): number => this.#gateway?.ttl ?? settings.ttl;
    const isResting = (): boolean => this.#gateway?.isResting ?? false;
    return {
      namespace: settings.namespace,
      ttl: settings.ttl,
      timeout: settings.timeout,
      get renewTimeout() {
        return renewTimeout(settings, grantedTtl());
      },
      clientId,
      get resting() {
        return isResting();
      },
      now: () => clock.now(),
      progress: () => this.#gateway.progress(),
      wake: (id) => this.#claims.wake(id),
      wakeAll: () => {
        for (const id of this.#claims.all.keys()) this.#claims.wake(id);
      },
      grant: (id, token) => this.#claims.grant(id, token),
      evicted: (id) => this.#claims.evicted(id),
      withdrawn: (id, wasLive) => this.#claims.withdrawn(id, wasLive),
      proven: () => this.#claims.proven(),
      knows: (id) => this.#claims.all.has(id),
      handedOn: (id) => this.#claims.isHandedOn(id),
      claims: () => [...this.#claims.all.values()].filter((claim) => claim.stored),
    };
  }
}

/** A store's own entries may hold more, and things that cannot go to another thread. */
function plainCopy({ id, mode, permits, weight, owner, since, label, token }: StoredClaim): StoredClaim {
  return { id, mode, permits, weight, owner, since, label, token };
}
