import { type Call, checkFunction, readCall, readRunOnce, readTry } from '../api/call.js';
import { Events } from '../api/events.js';
import { TRAITS, traitsOf, type WithTraits } from '../api/traits.js';
import type { AcquireOptions, Lock, LockProvider, Work } from '../api/types.js';
import { hasCode, invalid, LockError, quote } from '../util/errors.js';
import { choice } from '../util/values.js';

export type LockPolicy = 'enforce' | 'bypass-on-outage' | 'bypass' | 'reject';

const readPolicy = choice<LockPolicy>('enforce', 'bypass-on-outage', 'bypass', 'reject');

/** An operator's choice for now, not a backend that refuses for good. */
export class PolicyRefusal extends LockError {}

/** An option with which several calls act as one: after an outage, the rest do not wait to meet it again. */
export const OUTAGES = Symbol.for('anylock.outages');
export type SharedOutages = { readonly [OUTAGES]?: Map<LockProvider, LockError> };

/**
 * A provider that reads `policy` at each call, so that operators can change it with no deploy. Only an
 * unreachable backend is an outage: a busy lock, a wrong password or a hold-off is never bypassed by
 * `bypass-on-outage`.
 */
export function switchable(inner: LockProvider, policy: () => LockPolicy | undefined): LockProvider {
  const traits = traitsOf(inner);
  checkFunction(policy, "switchable's policy");
  const events = new Events();

  /** `locked` wraps its work in `watch`, so that an error from the work is never taken for an outage. */
  async function decide<T>(
    call: Call,
    locked: (watch: <R>(work: Work<R>) => Work<R>) => Promise<T>,
    unlocked: (lock: Lock) => T | Promise<T>,
    outages?: Map<LockProvider, LockError>,
  ): Promise<T> {
    const chosen = readPolicy(policy(), 'The lock policy');
    if (chosen === 'reject') throw rejected(`Lock ${quote(call.name)}`, call.name);
    let outage = chosen === 'bypass-on-outage' ? outages?.get(inner) : undefined;
    if (chosen !== 'bypass' && outage === undefined) {
      let started = false;
      try {
        return await locked((work) => (lock) => {
          started = true;
          return work(lock);
        });
      } catch (error) {
        if (chosen === 'enforce' || started || !hasCode(error, 'LOCK_UNAVAILABLE') || !error.outage)
          throw error;
        outage = error;
        outages?.set(inner, error);
      }
    }
    traits.closing.throwIfAborted();
    call.signal?.throwIfAborted();
    events.emit('bypassed', { name: call.name, error: outage });
    return unlocked(bypassedLock(call.name));
  }

  const provider: WithTraits = {
    get guarantees() {
      return inner.guarantees;
    },
    acquire: async (name, options) =>
      decide(
        readCall(name, options, traits),
        () => inner.acquire(name, options),
        (lock) => lock,
      ),
    tryAcquire: async (name, options) =>
      decide(
        readTry(name, options, traits),
        () => inner.tryAcquire(name, options),
        (lock) => lock,
      ),
    async withLock(name, work, options?: AcquireOptions & SharedOutages) {
      checkFunction(work, 'work');
      return decide(
        readCall(name, options, traits),
        (watch) => inner.withLock(name, watch(work), options),
        work,
        options?.[OUTAGES],
      );
    },
    async runOnce(name, work, options) {
      checkFunction(work, 'work');
      return decide(
        readRunOnce(name, options, traits).call,
        (watch) => inner.runOnce(name, watch(work), options),
        async (lock) => ({ ran: true, value: await work(lock) }),
      );
    },
    forget: (name, options) => inner.forget(name, options),
    // A ticket stands for a real lock, which nothing else would release. So no policy bypasses this.
    async adopt(ticket, options) {
      if (readPolicy(policy(), 'The lock policy') === 'reject') throw rejected('A ticket');
      return inner.adopt(ticket, options);
    },
    async check() {
      const chosen = readPolicy(policy(), 'The lock policy');
      if (chosen === 'reject') throw rejected('Every lock');
      if (chosen === 'bypass') return traits.closing.throwIfAborted();
      await inner.check().catch((error: unknown) => {
        if (chosen === 'enforce' || !hasCode(error, 'LOCK_UNAVAILABLE') || !error.outage) throw error;
      });
    },
    inspect: (name) => inner.inspect(name),
    watch: (name, options) => inner.watch(name, options),
    list: (prefix) => inner.list(prefix),
    forceRelease: (name) => inner.forceRelease(name),
    on: (event, listener) => (event === 'bypassed' ? events : inner).on(event, listener),
    close: (options) => inner.close(options),
    [Symbol.asyncDispose]: () => inner.close(),
    [TRAITS]: traits,
  };
  return provider;
}

function rejected(what: string, lockName?: string): LockError {
  return new PolicyRefusal('LOCK_UNAVAILABLE', `${what} was refused: the lock policy is "reject".`, {
    lockName,
  });
}

function bypassedLock(name: string): Lock {
  const lock: Lock = {
    name,
    get token(): number {
      throw invalid(`Lock ${quote(name)} was bypassed, so it has no token. Check lock.bypassed first.`);
    },
    signal: new AbortController().signal,
    held: false,
    remaining: 0,
    depth: 1,
    bypassed: true,
    extend() {},
    async release() {},
    detach: () =>
      Promise.reject(
        invalid(
          `Lock ${quote(name)} was bypassed, so there is nothing to detach. Check lock.bypassed first.`,
        ),
      ),
    async [Symbol.asyncDispose]() {},
  };
  // Logging or serialising the lock must not throw.
  return Object.defineProperty(lock, 'token', { enumerable: false });
}
