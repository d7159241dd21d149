import { type AsPart, arrived, PART } from '../api/budget.js';
import { checkFunction, readCall } from '../api/call.js';
import { traitsOf } from '../api/traits.js';
import type { AcquireOptions, Lock, LockProvider } from '../api/types.js';
import { anyOf } from '../util/abort.js';
import { invalid, quote } from '../util/errors.js';
import { checkName } from '../util/names.js';
import { OUTAGES } from './switchable.js';

export interface HeldLocks {
  /** In the caller's order, without duplicates. */
  readonly locks: readonly Lock[];
  /** Aborts when any of them is lost. */
  readonly signal: AbortSignal;
  /** Whether all are held. Like `signal`, it reads the clock. */
  readonly held: boolean;
}

const MAX_NAMES = 1000;

/** Holds all of `names` while `work` runs, or none. Every process takes them in UTF-8 byte order, so none deadlock. */
export async function withLocks<T>(
  provider: LockProvider,
  names: readonly string[],
  work: (held: HeldLocks) => T | Promise<T>,
  options?: AcquireOptions,
): Promise<T> {
  const traits = traitsOf(provider);
  const unique = Array.isArray(names) ? [...new Set<string>(names)] : [];
  if (unique.length === 0 || unique.length > MAX_NAMES) {
    throw invalid(`withLocks needs an array of 1 to ${MAX_NAMES} names.`);
  }
  for (const name of unique) checkName(name);
  checkFunction(work, 'work');
  const sorted = unique.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const call = readCall(sorted[0] ?? '', options, traits);
  const { wait, maxHold, reentrant, following = 0, budget = { spent: 0 } } = call;
  const joined = reentrant ? sorted.findLast(traits.holds) : undefined;
  if (joined !== undefined)
    checkNesting(sorted.slice(0, sorted.indexOf(joined)), joined, traits.holds, maxHold);

  const until = performance.now() + wait;
  const taken = new Map<string, Lock>();
  const shared = { ...options, maxHold: undefined, [OUTAGES]: new Map() };
  // All at once: one by one, a silent backend would cost a timeout for each.
  let released: Promise<PromiseSettledResult<void>[]> | undefined;
  const releaseAll = (): NonNullable<typeof released> => {
    released ??= Promise.allSettled([...taken.values()].map((lock) => lock.release()));
    return released;
  };
  const takeFrom = async (index: number): Promise<T> => {
    const name = sorted[index];
    const next = (lock: Lock): Promise<T> => {
      taken.set(name as string, lock);
      return takeFrom(index + 1);
    };
    const part: AsPart = { [PART]: { budget, following: following + sorted.length - index - 1 } };
    try {
      if (name !== undefined)
        return await provider.withLock(name, next, {
          ...shared,
          ...part,
          wait: Math.max(0, until - performance.now()),
        });
      const locks = unique.flatMap((each) => taken.get(each) ?? []);
      return await runHeld(locks, maxHold, (held) => {
        arrived(budget, call);
        return work(held);
      });
    } finally {
      await releaseAll();
    }
  };
  const value = await takeFrom(0);
  for (const result of await releaseAll()) if (result.status === 'rejected') throw result.reason;
  return value;
}

function checkNesting(
  before: string[],
  joined: string,
  holds: (name: string) => boolean,
  maxHold?: number,
): void {
  const needed = before.find((name) => !holds(name));
  if (needed !== undefined) {
    const why = `${quote(needed)} sorts before ${quote(joined)}, which is already held here, so taking it could deadlock`;
    throw invalid(`${why}. Ask for both in the outer call.`);
  }
  if (maxHold !== undefined)
    throw invalid(`${quote(joined)} is already held here, so maxHold cannot be set.`);
}

async function runHeld<T>(
  locks: Lock[],
  maxHold: number | undefined,
  work: (held: HeldLocks) => T | Promise<T>,
): Promise<T> {
  for (const lock of locks) {
    lock.signal.throwIfAborted();
    // Counted from now, not from each grant: waiting for the last name is not holding.
    if (maxHold !== undefined) lock.extend(maxHold);
  }
  const any = anyOf(...locks.map((lock) => lock.signal));
  try {
    return await work({
      locks,
      signal: any.controller.signal,
      get held() {
        return locks.every((lock) => lock.held);
      },
    });
  } finally {
    any.detach();
  }
}
