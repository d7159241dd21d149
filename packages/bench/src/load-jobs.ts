import { setTimeout as sleep } from 'node:timers/promises';
import { type ConnectOptions, connect } from '@anylock/connect';
import { type Lock, LockError, type LockProvider } from '@anylock/core';

export interface Place {
  readonly url: string;
  readonly namespace: string;
}

/** Milliseconds on the clock, and of this process's processor time. NaN where the backend cannot do it. */
export interface Cost {
  readonly ms: number;
  readonly cpu: number;
}

/** How many holds were granted, how many calls refused for overload, and how many of the holds lost. */
export interface Overload {
  readonly granted: number;
  readonly refused: number;
  readonly lost: number;
  /** The lowest `remaining` that was seen, in ms. */
  readonly leastLeft: number;
  /** The reason of one loss, which tells a blocked client from a silent server. */
  readonly why: string | undefined;
}

const WAVE = 10_000;
/** One hold in so many is read, every so many ms. A request renews more than that together. */
const SAMPLE = { share: 100, period: 20 };
/** Too many to renew, or on ZooKeeper for one session. */
const OVERLOADED = /^This provider has \d+ claims/;
const BACKLOGGED = /behind this provider's other calls/;

const nothing = (): void => {};

export async function open({ url, namespace }: Place, options?: ConnectOptions): Promise<LockProvider> {
  const locks = await connect(url, { namespace, wait: Infinity, ...options });
  await locks.withLock('warm', nothing);
  return locks;
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

async function failures(calls: Promise<unknown>[]): Promise<number> {
  return (await Promise.allSettled(calls)).filter(({ status }) => status === 'rejected').length;
}

/** Any other failure ends the run. */
function unless(expected: RegExp): (error: Error) => undefined {
  return (error) => {
    if (!expected.test(error.message)) throw error;
  };
}

async function costOf(task: () => Promise<unknown>): Promise<Cost> {
  const [start, cpuBefore] = [performance.now(), process.cpuUsage()];
  await task();
  const { user, system } = process.cpuUsage(cpuBefore);
  return { ms: performance.now() - start, cpu: (user + system) / 1000 };
}

/** All hold the name together, and then all let go. */
async function share(place: Place, count: number, permits: number | undefined): Promise<Cost> {
  await using locks = await open(place);
  if (!locks.guarantees.permits) return { ms: NaN, cpu: NaN };
  return await costOf(async () => {
    const held = await Promise.all(times(count, () => locks.acquire('shared', { mode: 'shared', permits })));
    await Promise.all(held.map((lock) => lock.release()));
  });
}

export const loadJobs = {
  async connecting({ url, namespace }: Place): Promise<number> {
    const start = performance.now();
    await using _ = await connect(url, { namespace });
    return performance.now() - start;
  },

  /** Holds for one and a half ttls. */
  async holds(place: Place, count: number, ttl: number): Promise<{ refused: number; lost: number }> {
    await using locks = await open(place, { ttl });
    const calls = await Promise.allSettled(times(count, (index) => locks.acquire(`held:${index}`)));
    const held = calls.flatMap((call) => (call.status === 'fulfilled' ? [call.value] : []));
    await sleep(1.5 * ttl);
    return { refused: count - held.length, lost: await failures(held.map((lock) => lock.release())) };
  },

  /** Asks for more holds at once than it can keep alive, and keeps those that it gets for three ttls. */
  async overload(place: Place, count: number, ttl: number): Promise<Overload> {
    const locks = await open(place, { ttl });
    const calls: Promise<unknown>[] = [];
    const held: Lock[] = [];
    let leastLeft = Infinity;
    const sampling = setInterval(() => {
      for (let index = 0; index < held.length; index += SAMPLE.share)
        leastLeft = Math.min(leastLeft, (held[index] as Lock).remaining);
    }, SAMPLE.period);
    while (calls.length < count) {
      calls.push(locks.acquire(`held:${calls.length}`).then((lock) => held.push(lock), unless(OVERLOADED)));
      // Starting them all in one turn of the event loop would take longer than the ttl.
      if (calls.length % WAVE === 0) await sleep(0);
    }
    await Promise.all(calls);
    await sleep(3 * ttl);
    clearInterval(sampling);
    const lost = held.filter((lock) => !lock.held);
    const why = lost[0]?.signal.reason.message;
    await locks.close({ grace: 0 });
    return { granted: held.length, refused: count - held.length, lost: lost.length, leastLeft, why };
  },

  /** `count` calls start at once, with this `wait` and `timeout`. Gives the longest wait in ms, and how many gave up. */
  async deadline(place: Place, count: number, limit: number): Promise<{ longest: number; gaveUp: number }> {
    await using locks = await open(place, { timeout: limit });
    let [longest, gaveUp] = [0, 0];
    const call = async (index: number): Promise<void> => {
      const start = performance.now();
      const lock = await locks.acquire(`call:${index}`, { wait: limit }).catch(unless(BACKLOGGED));
      longest = Math.max(longest, performance.now() - start);
      if (lock) await lock.release();
      else gaveUp++;
    };
    await Promise.all(times(count, call));
    return { longest, gaveUp };
  },

  /** As `deadline`, but all wait for one name that a rival holds. Gives how many were told that it is busy. */
  async busy(place: Place, count: number, limit: number): Promise<{ longest: number; timedOut: number }> {
    await using rival = await open(place);
    await using _ = await rival.acquire('busy');
    await using locks = await open(place, { timeout: limit });
    let [longest, timedOut] = [0, 0];
    const call = async (): Promise<void> => {
      const start = performance.now();
      try {
        await locks.acquire('busy', { wait: limit });
        throw new Error('A held lock was granted again.');
      } catch (error) {
        if (error instanceof LockError && error.code === 'LOCK_TIMEOUT') timedOut++;
        else unless(BACKLOGGED)(error as Error);
      }
      longest = Math.max(longest, performance.now() - start);
    };
    await Promise.all(times(count, call));
    return { longest, timedOut };
  },

  /** How many of `count` calls ran, and the longest wait in ms. The rest must have given up before their work. */
  async once(place: Place, count: number, wait: number): Promise<{ longest: number; ran: number }> {
    await using locks = await open(place);
    let [longest, ran] = [0, 0];
    const call = async (index: number): Promise<void> => {
      const start = performance.now();
      const result = await locks
        .runOnce(`job:${index}`, () => performance.now(), { key: 'key', remember: '1h', wait })
        .catch(unless(BACKLOGGED));
      longest = Math.max(longest, (result?.value ?? performance.now()) - start);
      if (result?.ran) ran++;
    };
    await Promise.all(times(count, call));
    return { longest, ran };
  },

  /** Milliseconds from a release to the rival's grant, when `count` calls were started just before it. */
  async releaseBehind(place: Place, count: number): Promise<number> {
    const [locks, rival] = await Promise.all([open(place), open(place)]);
    const lock = await locks.acquire('older');
    const entered = rival.withLock('older', () => performance.now());
    await sleep(1000);
    const burst = failures(times(count, (index) => locks.withLock(`burst:${index}`, nothing)));
    // So that the first of them are on their way.
    await sleep(0);
    const start = performance.now();
    const [end] = await Promise.all([entered, lock.release()]);
    await Promise.all([locks.close({ grace: 0 }), rival.close(), burst]);
    return end - start;
  },

  async burst(place: Place, count: number): Promise<{ refused: number; ms: number }> {
    await using locks = await open(place);
    const start = performance.now();
    const refused = await failures(times(count, (index) => locks.withLock(`burst:${index}`, nothing)));
    return { refused, ms: performance.now() - start };
  },

  readers: (place: Place, count: number): Promise<Cost> => share(place, count, undefined),
  permits: (place: Place, count: number): Promise<Cost> => share(place, count, count),
};
