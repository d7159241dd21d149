import { setTimeout as sleep } from 'node:timers/promises';
import { LockError, type LockProvider } from '@anylock/core';
import { open, type Place, times } from './load-jobs.js';

/** So many connect at once. */
const OPENING = 10;
/** Renewals and new log-ins go by the clock, contest or none. With a usual ttl a longer contest would count more of them. */
const TTL = 600_000;
const PERMITS = 3;
const NAME = 'contested';

let holder: LockProvider;
let rivals: LockProvider[] = [];

const work = (): Promise<void> => sleep(1);

async function timeOf(task: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await task();
  return performance.now() - start;
}

const all = (call: (locks: LockProvider) => Promise<unknown>): Promise<unknown> =>
  Promise.all(rivals.map(call));

/** In each, every provider makes one call on one name. They give the ms it took, or NaN if the backend cannot. */
export const CONTESTS = {
  exclusive: (): Promise<number> => timeOf(() => all((locks) => locks.withLock(NAME, work))),

  async permits(): Promise<number> {
    if (!holder.guarantees.permits) return NaN;
    return timeOf(() => all((locks) => locks.withLock(NAME, work, { permits: PERMITS })));
  },

  /** The writer stays for `patience` ms, which are not counted. */
  async readers(patience: number): Promise<number> {
    const writer = await holder.acquire(NAME);
    const read = all((locks) => locks.withLock(NAME, work, { mode: 'shared' }));
    await sleep(patience);
    return timeOf(() => Promise.all([writer.release(), read]));
  },

  /** The `wait` is not counted. */
  async timeouts(wait: number): Promise<number> {
    await using _ = await holder.acquire(NAME);
    const timeOut = async (locks: LockProvider): Promise<void> => {
      const outcome = await locks.acquire(NAME, { wait }).catch((error: unknown) => error);
      if (!(outcome instanceof LockError && outcome.code === 'LOCK_TIMEOUT')) throw outcome;
    };
    return (await timeOf(() => all(timeOut))) - wait;
  },
};

export type Contest = keyof typeof CONTESTS;

export const rivalsJobs = {
  /** Opens `count` providers, besides the one that holds. */
  async openRivals(place: Place, count: number): Promise<void> {
    holder = await open(place, { ttl: TTL });
    while (rivals.length < count)
      rivals.push(
        ...(await Promise.all(
          times(Math.min(OPENING, count - rivals.length), () => open(place, { ttl: TTL })),
        )),
      );
  },

  contest: (contest: Contest, patience: number): Promise<number> => CONTESTS[contest](patience),

  async closeRivals(): Promise<void> {
    await Promise.all([holder, ...rivals].map((locks) => locks.close()));
    rivals = [];
  },
};
