import { checkFunction, readCall, readRunOnce, readTry } from '../api/call.js';
import { Events } from '../api/events.js';
import { TRAITS, traitsOf, type WithTraits } from '../api/traits.js';
import type { Guarantees, LockProvider, LockState, RunOnceResult } from '../api/types.js';
import { invalid } from '../util/errors.js';
import { BridgedCall } from './bridged-call.js';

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
  const events = new Events();

  async function inspect(name: string): Promise<LockState> {
    const [first, second] = await Promise.all([old.inspect(name), next.inspect(name)]);
    return second.holders.length === 0
      ? first
      : { ...second, waiters: [...second.waiters, ...first.waiters] };
  }

  const provider: WithTraits = {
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
      const call = new BridgedCall(readCall(name, options, oldTraits), events);
      // `maxHold` starts with the second half.
      const half = await old.acquire(name, { ...options, maxHold: undefined });
      return call.join(half, () => next.acquire(name, { ...options, wait: call.waitLeft }));
    },
    async tryAcquire(name, options) {
      const call = new BridgedCall(readTry(name, options, oldTraits), events);
      const half = await old.tryAcquire(name, { ...options, maxHold: undefined });
      return half && call.join(half, () => next.tryAcquire(name, options));
    },
    async withLock(name, work, options) {
      const call = new BridgedCall(readCall(name, options, oldTraits), events);
      checkFunction(work, 'work');
      return old.withLock(
        name,
        (half) => next.withLock(name, call.wrap(half, work), { ...options, wait: call.waitLeft }),
        { ...options, maxHold: undefined },
      );
    },
    async runOnce(name, work, options) {
      const call = new BridgedCall(readRunOnce(name, options).call, events);
      checkFunction(work, 'work');
      try {
        return await old.runOnce(
          name,
          async (half) => {
            const result = await next.runOnce(name, call.wrap(half, work), {
              ...options,
              wait: call.waitLeft,
            });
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
    async forceRelease(name) {
      const [{ holders }, { waiters }] = await Promise.all([old.inspect(name), next.inspect(name)]);
      // A bridged caller that waits for `next` already has `old`, and is still only a waiter.
      const onlyWaiting = holders.every(({ owner }) => waiters.some((waiter) => waiter.owner === owner));
      return Math.max(
        ...(await Promise.all((onlyWaiting ? [next] : [old, next]).map((side) => side.forceRelease(name)))),
      );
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
    [TRAITS]: { ...oldTraits, closing: AbortSignal.any([oldTraits.closing, nextTraits.closing]) },
  };
  return provider;
}
