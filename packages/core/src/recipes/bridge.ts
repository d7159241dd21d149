import { checkFunction, readCall, readRunOnce, readTry } from '../api/call.js';
import { Events } from '../api/events.js';
import { ResultNotKept } from '../api/run-once.js';
import { lockTraitsOf, type Snapshot, TRAITS, traitsOf, type WithTraits } from '../api/traits.js';
import type { Guarantees, Lock, LockProvider, RunOnceOptions, RunOnceResult, Work } from '../api/types.js';
import { watchHolders } from '../api/watch.js';
import { invalid } from '../util/errors.js';
import { BridgedCall } from './bridged-call.js';
import { noTransfer } from './bridged-lock.js';
import { joinSnapshots } from './bridged-state.js';

const WEAKEST_FIRST: Guarantees['failover'][] = ['none', 'hold-off', 'majority', 'consensus'];

/** Thrown through the old backend's `runOnce`, so that it sets no done-mark for work that did not run. */
class Skipped {
  constructor(readonly result: RunOnceResult<unknown>) {}
}

/**
 * A provider that takes each lock on `old` and then on `next`, and so excludes processes that use only one
 * of them: the middle step of a rolling move between backends. Tokens come from `old`. Closing it closes both.
 */
export function bridge(old: LockProvider, next: LockProvider): LockProvider {
  const oldTraits = traitsOf(old);
  const nextTraits = traitsOf(next);
  if (old === next) throw invalid('bridge needs two different providers.');
  const events = new Events();
  const closing = AbortSignal.any([oldTraits.closing, nextTraits.closing]);

  async function snapshot(name: string): Promise<Snapshot> {
    return joinSnapshots(...(await Promise.all([oldTraits.snapshot(name), nextTraits.snapshot(name)])));
  }

  const provider: WithTraits = {
    get guarantees(): Guarantees {
      const [a, b] = [old.guarantees, next.guarantees];
      return {
        backend: `${a.backend}+${b.backend}`,
        fifo: a.fifo && b.fifo,
        permits: a.permits && b.permits,
        transfer: false,
        wake: a.wake === 'push' ? b.wake : 'poll',
        failover: WEAKEST_FIRST.find((kind) => kind === a.failover || kind === b.failover) ?? 'none',
      };
    },
    async acquire(name, options) {
      const call = new BridgedCall(readCall(name, options, oldTraits), events);
      const half = await old.acquire(name, { ...options, ...call.first });
      return call.join(half, () => next.acquire(name, { ...options, ...call.second }));
    },
    async tryAcquire(name, options) {
      const call = new BridgedCall(readTry(name, options, oldTraits), events);
      const half = await old.tryAcquire(name, { ...options, ...call.first });
      const { wait: _, ...second } = call.second;
      return half && call.join(half, () => next.tryAcquire(name, { ...options, ...second }));
    },
    async withLock(name, work, options) {
      const call = new BridgedCall(readCall(name, options, oldTraits), events);
      checkFunction(work, 'work');
      return old.withLock(
        name,
        (half) => next.withLock(name, call.wrap(half, work), { ...options, ...call.second }),
        { ...options, ...call.first },
      );
    },
    async runOnce<T>(name: string, work: Work<T>, options: RunOnceOptions) {
      const { call: asked, key } = readRunOnce(name, options, oldTraits);
      const call = new BridgedCall(asked, events, key === undefined ? 2 : 3);
      checkFunction(work, 'work');
      let notKept: unknown;
      const onNext = async (half: Lock): Promise<T> => {
        let value: T | undefined;
        // `next` writes its mark first, and by itself knows nothing of a loss on `old`.
        const confirmed = async (lock: Lock): Promise<T> => {
          value = await work(lock);
          lock.signal.throwIfAborted();
          await lockTraitsOf(half).confirm();
          finished = true;
          return value;
        };
        let finished = false;
        try {
          const result = await next.runOnce(name, call.wrap(half, confirmed, true), {
            ...options,
            ...call.second,
          });
          if (!result.ran) throw new Skipped(result);
        } catch (error) {
          // The work is done, so `old` must mark it too.
          if (!finished || !(error instanceof ResultNotKept)) throw error;
          notKept = error;
        }
        return value as T;
      };
      try {
        const result = await old.runOnce(name, onNext, { ...options, ...call.first });
        if (notKept) throw notKept;
        return result;
      } catch (error) {
        if (error instanceof Skipped) return error.result as RunOnceResult<T>;
        throw error;
      }
    },
    forget: async (name, options) =>
      (await Promise.all([old, next].map((side) => side.forget(name, options)))).includes(true),
    adopt: () => Promise.reject(noTransfer()),
    watch: (name, options) => watchHolders(provider.inspect, closing, name, options),
    check: async () => void (await Promise.all([old.check(), next.check()])),
    inspect: async (name) => (await snapshot(name)).state,
    async *list(prefix) {
      const names = new Set<string>();
      for (const side of [old, next]) for await (const { name } of side.list(prefix)) names.add(name);
      for (const name of names) {
        const { state } = await snapshot(name);
        if (state.holders.length > 0) yield state;
      }
    },
    async forceRelease(name) {
      const { state, evict } = await snapshot(name);
      return evict(state.holders);
    },
    on(event, listener) {
      const sides = event === 'acquired' || event === 'released' || event === 'lost' ? [events] : [old, next];
      const stops = sides.map((side) => side.on(event, listener));
      return () => {
        for (const stop of stops) stop();
      };
    },
    async close(options) {
      await Promise.all([old.close(options), next.close(options)]);
    },
    [Symbol.asyncDispose]: () => provider.close(),
    [TRAITS]: {
      ...oldTraits,
      snapshot,
      closing,
      async *doneMarks(prefix) {
        for (const side of [oldTraits, nextTraits]) yield* side.doneMarks(prefix);
      },
    },
  };
  return provider;
}
