import type { Purpose } from '../engine/caller.js';
import { Engine, type StoreFactory } from '../engine/engine.js';
import type { Settings } from '../kit/settings.js';
import { countAdmitted } from '../store/admission.js';
import type { StoredClaim } from '../store/contract.js';
import { type Clock, systemClock } from '../util/clock.js';
import { closed, invalid, LockError, quote, refused } from '../util/errors.js';
import { checkName, checkText, MAX_NAME_BYTES } from '../util/names.js';
import { readDuration } from '../util/values.js';
import { type Call, checkFunction, checkOptions, readCall, readRunOnce, readTry } from './call.js';
import { Handle } from './handle.js';
import type { Hold } from './hold.js';
import { outsideScopes, Scope } from './scope.js';
import { type Diagnosis, setTraits } from './traits.js';
import type {
  AcquireOptions,
  Duration,
  Guarantees,
  Lock,
  LockEvents,
  LockProvider,
  LockState,
  RunOnceOptions,
  RunOnceResult,
  Work,
} from './types.js';

/** Puts the engine in front of a store and, unless `lazy` is set, opens it. */
export async function createLockProvider(
  createStore: StoreFactory,
  settings: Settings,
  clock: Clock = systemClock,
): Promise<LockProvider> {
  const engine = new Engine(createStore, settings, clock);
  try {
    if (!settings.lazy) await engine.link.once(async () => {});
  } catch (error) {
    await engine.close(0);
    throw error;
  }
  return new Provider(engine);
}

const ACQUIRE: Purpose = { try: false, work: false };
const TRY: Purpose = { try: true, work: false };
const WORK: Purpose = { try: false, work: true };
const TRY_WORK: Purpose = { try: true, work: true };

class Provider implements LockProvider {
  readonly #engine: Engine;
  readonly #closing = new AbortController();
  #closed: Promise<void> | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
    setTraits(this, {
      wait: engine.settings.wait,
      closing: this.#closing.signal,
      holds: (name) => Scope.find(this, name) !== undefined,
      diagnose: () => this.#diagnose(),
      purge: () => engine.link.persist(async (store) => store.purge?.()),
    });
  }

  get guarantees(): Guarantees {
    return this.#engine.link.store.guarantees;
  }

  async acquire(name: string, options?: AcquireOptions): Promise<Lock> {
    const call = readCall(name, options, this.#engine.settings.wait);
    const joined = this.#scopeToJoin(call);
    return new Handle(await this.#take(call, ACQUIRE, joined), (joined?.depth ?? 0) + 1);
  }

  async tryAcquire(name: string, options?: Omit<AcquireOptions, 'wait'>): Promise<Lock | null> {
    const call = readTry(name, options);
    const joined = this.#scopeToJoin(call);
    const hold = await this.#tryTake(call, TRY, joined);
    return hold && new Handle(hold, (joined?.depth ?? 0) + 1);
  }

  async withLock<T>(name: string, work: Work<T>, options?: AcquireOptions): Promise<T> {
    const call = readCall(name, options, this.#engine.settings.wait);
    checkFunction(work, 'work');
    const joined = this.#scopeToJoin(call);
    return await this.#run(await this.#take(call, WORK, joined), joined, work);
  }

  async runOnce<T>(name: string, work: Work<T>, options: RunOnceOptions): Promise<RunOnceResult<T>> {
    const { call, remember } = readRunOnce(name, options);
    checkFunction(work, 'work');
    const { link } = this.#engine;
    const isDone = (): Promise<boolean> => link.persist((store) => store.marked(name));
    const hold = await this.#tryTake(call, TRY_WORK, undefined);
    // The holder may be another latecomer that is only reading the mark.
    if (hold === null) return { ran: false, reason: (await isDone()) ? 'done' : 'running' };
    return this.#run(hold, undefined, async (lock): Promise<RunOnceResult<T>> => {
      if (await isDone()) return { ran: false, reason: 'done' };
      hold.throwIfLost();
      const value = await work(lock);
      await link
        .persist((store) => store.mark(name, remember))
        .catch((error: unknown) => {
          throw refused(
            `The work for ${quote(name)} ran, but its done-mark was not saved, so it may run again.`,
            error,
          );
        });
      return { ran: true, value };
    });
  }

  async inspect(name: string): Promise<LockState> {
    return toState(name, await this.#read(name));
  }

  async *list(prefix = ''): AsyncIterable<LockState> {
    checkText(prefix, 'A prefix', MAX_NAME_BYTES);
    this.#checkOpen();
    const { link } = this.#engine;
    let queues: AsyncIterator<{ name: string; claims: StoredClaim[] }> | undefined;
    try {
      for (;;) {
        const next = await link.once((store) => {
          queues ??= store.list(prefix)[Symbol.asyncIterator]();
          return queues.next();
        });
        if (next.done) return;
        if (next.value.claims.length > 0) yield toState(next.value.name, next.value.claims);
      }
    } finally {
      // Not awaited: it queues behind a `next` that may never settle.
      queues?.return?.().catch(() => {});
    }
  }

  async forceRelease(name: string): Promise<number> {
    const queue = await this.#read(name);
    const ids = queue.slice(0, countAdmitted(queue)).map((claim) => claim.id);
    if (ids.length === 0) return 0;
    const evicted = await this.#engine.link.persist((store) => store.evict(name, ids));
    for (const id of ids) this.#engine.claims.all.get(id)?.hold?.lose('it was released by force');
    return evicted;
  }

  on<E extends keyof LockEvents>(event: E, listener: (detail: LockEvents[E]) => void): () => void {
    return this.#engine.events.on(event, listener);
  }

  async close(options?: { grace?: Duration }): Promise<void> {
    checkOptions(options, ['grace']);
    const grace = readDuration(options?.grace ?? this.#engine.link.ttl, 'grace');
    if (Scope.find(this))
      throw invalid('close() was called inside withLock, and would wait for itself. Call it after.');
    if (!this.#engine.closing) {
      this.#closed = this.#engine.close(grace);
      outsideScopes(() => this.#closing.abort(closed()));
    }
    await this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #checkOpen(): void {
    if (this.#engine.closing) throw closed();
  }

  async #read(name: string): Promise<StoredClaim[]> {
    checkName(name);
    this.#checkOpen();
    const released = new Set(this.#engine.claims.handedOver);
    const queue = await this.#engine.link.persist((store) => store.read(name));
    return queue.filter(({ id }) => !released.has(id));
  }

  #scopeToJoin(call: Call): Scope | undefined {
    const scope = call.reentrant ? Scope.find(this, call.name) : undefined;
    scope?.checkJoin(call);
    return scope;
  }

  /** Only a try is ever answered with null. */
  #take(call: Call, purpose: Purpose, joined: Scope | undefined): Promise<Hold> {
    return this.#tryTake(call, purpose, joined) as Promise<Hold>;
  }

  #tryTake(call: Call, purpose: Purpose, joined: Scope | undefined): Promise<Hold | null> {
    const { events } = this.#engine;
    const start = (): Promise<Hold | null> => {
      call.signal?.throwIfAborted();
      return joined ? this.#join(call, purpose, joined) : this.#queue(call, purpose);
    };
    return events.wanted('acquired') || events.wanted('failed')
      ? this.#observe(call, joined, start)
      : start();
  }

  #queue(call: Call, purpose: Purpose): Promise<Hold | null> {
    this.#checkOpen();
    if (call.permits !== undefined && !this.guarantees.permits) {
      const message = `${this.guarantees.backend} cannot count permits safely. Use another backend for semaphores.`;
      throw new LockError('LOCK_UNSUPPORTED', message);
    }
    return this.#engine.waiters.enter(call, purpose);
  }

  async #join(call: Call, purpose: Purpose, scope: Scope): Promise<Hold> {
    const { hold } = scope;
    hold.addReference();
    if (!purpose.work) return hold;
    hold.startWork();
    try {
      await scope.takeTurn(call, this.#engine.clock);
      return hold;
    } catch (error) {
      const released = hold.dropReference();
      hold.endWork();
      await released.catch(() => {});
      throw error;
    }
  }

  /** Emits in the caller's async context, so that a tracer finds the caller's span. */
  async #observe(
    call: Call,
    joined: Scope | undefined,
    start: () => Promise<Hold | null>,
  ): Promise<Hold | null> {
    const { events, clock } = this.#engine;
    const { name, mode } = call;
    const startedAt = clock.now();
    try {
      const hold = await start();
      const waitTime = clock.now() - startedAt;
      const depth = (joined?.depth ?? 0) + 1;
      if (hold) events.emit('acquired', { name, mode, token: hold.token, depth, waitTime });
      else events.emit('failed', { name, waitTime });
      return hold;
    } catch (error) {
      events.emit('failed', { name, waitTime: clock.now() - startedAt, error });
      throw error;
    }
  }

  async #run<T>(hold: Hold, joined: Scope | undefined, work: Work<T>): Promise<T> {
    const scope = new Scope(this, hold, joined);
    const lock = new Handle(hold, scope.depth);
    const finish = (): Promise<void> => {
      scope.end();
      const released = lock.release();
      hold.endWork();
      return released;
    };
    let value: T;
    try {
      hold.throwIfLost();
      value = await scope.run(() => work(lock));
    } catch (error) {
      // The work's own error comes before a loss.
      await finish().catch(() => {});
      throw error;
    }
    await finish();
    return value;
  }

  async #diagnose(): Promise<Diagnosis> {
    const { link, settings } = this.#engine;
    const findings = await link.persist(async (store) => (await store.diagnose?.()) ?? []);
    const detail = `asked for ${settings.ttl} ms, granted ${link.ttl} ms`;
    // Rounding up to whole seconds is no cause for alarm.
    const differs = link.ttl < settings.ttl || link.ttl >= settings.ttl + 1000;
    const fix = `Set lock.ttl to ${link.ttl}, or change the server's limits on a session's length.`;
    return { ttl: link.ttl, findings: [{ subject: 'ttl', detail, ...(differs && { fix }) }, ...findings] };
  }
}

function toState(name: string, queue: StoredClaim[]): LockState {
  const claims = queue.map(({ owner, mode, since }) => ({ owner, mode, since: new Date(since) }));
  const holders = claims.splice(0, countAdmitted(queue));
  return { name, holders, waiters: claims };
}
