import { checkFunction, readCall, readRunOnce, readTry } from '../call.js';
import { invalid } from '../errors.js';
import { setTraits, traitsOf } from '../traits.js';
import type {
  AcquireOptions,
  Guarantees,
  Lock,
  LockProvider,
  LockState,
  RunOnceResult,
  Work,
} from '../types.js';
import { BridgedLock } from './bridged-lock.js';

const WEAKEST_FIRST: Guarantees['failover'][] = ['none', 'hold-off', 'majority', 'consensus'];

/** Thrown through the old backend's `runOnce`, so that it sets no done-mark for work that did not run. */
class Skipped {
  constructor(readonly result: RunOnceResult<never>) {}
}

/**
 * A provider that takes each lock on `old` and then on `next`, and so excludes processes that use only one
 * of them: the middle step of a rolling move between backends. Tokens come from `old`. Closing it closes both.
 */
export function bridge(old: LockProvider, next: LockProvider): LockProvider {
  const oldTraits = traitsOf(old);
  const nextTraits = traitsOf(next);
  if (old === next) throw invalid('bridge needs two different providers.');

  /** One `wait` covers both steps, and `maxHold` starts with the second. */
  function split(name: string, options?: AcquireOptions): [AcquireOptions, () => AcquireOptions] {
    const { wait } = readCall(name, options, oldTraits.wait);
    const left = countdown(wait);
    return [{ ...options, wait, maxHold: undefined }, () => ({ ...options, wait: left() })];
  }

  async function inspect(name: string): Promise<LockState> {
    const [first, second] = await Promise.all([old.inspect(name), next.inspect(name)]);
    return second.holders.length === 0
      ? first
      : { ...second, waiters: [...second.waiters, ...first.waiters] };
  }

  const provider: LockProvider = {
    get guarantees(): Guarantees {
      const [a, b] = [old.guarantees, next.guarantees];
      return {
        backend: `${a.backend}+${b.backend}`,
        fifo: a.fifo && b.fifo,
        permits: a.permits && b.permits,
        wake: a.wake === 'push' ? b.wake : 'poll',
        failover: WEAKEST_FIRST.find((kind) => kind === a.failover || kind === b.failover) ?? 'none',
      };
    },
    async acquire(name, options) {
      const [first, second] = split(name, options);
      return join(await old.acquire(name, first), () => next.acquire(name, second()));
    },
    async tryAcquire(name, options) {
      readTry(name, options);
      const half = await old.tryAcquire(name, { ...options, maxHold: undefined });
      return half && join(half, () => next.tryAcquire(name, options));
    },
    async withLock(name, work, options) {
      const [first, second] = split(name, options);
      checkFunction(work, 'work');
      return old.withLock(name, (half) => next.withLock(name, bothHalves(half, work), second()), first);
    },
    async runOnce(name, work, options) {
      const left = countdown(readRunOnce(name, options).call.wait);
      checkFunction(work, 'work');
      try {
        return await old.runOnce(
          name,
          async (half) => {
            const result = await next.runOnce(name, bothHalves(half, work), { ...options, wait: left() });
            if (!result.ran) throw new Skipped(result);
            return result.value;
          },
          options,
        );
      } catch (error) {
        if (error instanceof Skipped) return error.result;
        throw error;
      }
    },
    inspect,
    async *list(prefix) {
      const names = new Set<string>();
      for (const side of [old, next]) for await (const { name } of side.list(prefix)) names.add(name);
      for (const name of names) {
        const state = await inspect(name);
        if (state.holders.length > 0) yield state;
      }
    },
    forceRelease: async (name) =>
      Math.max(...(await Promise.all([old.forceRelease(name), next.forceRelease(name)]))),
    on(event, listener) {
      const sides = event === 'acquired' || event === 'released' ? [next] : [old, next];
      const stops = sides.map((side) => side.on(event, listener));
      return () => {
        for (const stop of stops) stop();
      };
    },
    async close(options) {
      await Promise.all([old.close(options), next.close(options)]);
    },
    [Symbol.asyncDispose]: () => provider.close(),
  };
  setTraits(provider, { ...oldTraits, closing: AbortSignal.any([oldTraits.closing, nextTraits.closing]) });
  return provider;
}

function countdown(ms: number): () => number {
  const until = performance.now() + ms;
  return () => Math.max(0, until - performance.now());
}

/** Takes the second half, and gives the first back unless both end up held. */
async function join<L extends Lock | null>(half: Lock, takeOther: () => Promise<L>): Promise<Lock | L> {
  let lock: Lock | undefined;
  try {
    const other = await takeOther();
    if (other === null) return other;
    lock = new BridgedLock(half, other);
    lock.signal.throwIfAborted();
    return lock;
  } finally {
    if (lock === undefined) await half.release().catch(() => {});
  }
}

function bothHalves<T>(half: Lock, work: Work<T>): Work<T> {
  return async (other) => {
    const lock = new BridgedLock(half, other);
    try {
      lock.signal.throwIfAborted();
      return await work(lock);
    } finally {
      lock.detach();
    }
  };
}
