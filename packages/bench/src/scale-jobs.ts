import { setTimeout as sleep } from 'node:timers/promises';
import type { Lock, LockProvider } from '@anylock/core';

async function heapInUse(): Promise<number> {
  await sleep(50);
  globalThis.gc?.();
  return process.memoryUsage().heapUsed;
}

async function inParallel(count: number, task: (index: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const caller = async (): Promise<void> => {
    while (next < count) await task(next++);
  };
  await Promise.all(Array.from({ length: 256 }, caller));
}

export interface Holding {
  readonly lost: number;
  readonly bytesEach: number;
  readonly claimsPerRenewal: number;
  /** Microseconds of this process's processor time, for each lock and second. */
  readonly cpuEach: number;
}

export async function holdMany(locks: LockProvider, count: number, ms: number): Promise<Holding> {
  const renewals: number[] = [];
  const stop = locks.on('renewed', ({ claims }) => renewals.push(claims));
  const before = await heapInUse();
  const held: Lock[] = [];
  await inParallel(count, async (index) => held.push(await locks.acquire(`held:${index}`)));
  const bytesEach = ((await heapInUse()) - before) / count;
  const cpuBefore = process.cpuUsage();
  await sleep(ms);
  const { user, system } = process.cpuUsage(cpuBefore);
  stop();
  const releases = await Promise.allSettled(held.map((lock) => lock.release()));
  return {
    lost: releases.filter(({ status }) => status === 'rejected').length,
    bytesEach,
    claimsPerRenewal: renewals.reduce((sum, claims) => sum + claims, 0) / renewals.length,
    cpuEach: (user + system) / count / (ms / 1000),
  };
}

/** Microseconds for each hand-off down a queue of `count` callers. */
export async function longQueue(locks: LockProvider, count: number): Promise<number> {
  const first = await locks.acquire('queue');
  const callers = Array.from({ length: count }, async () => (await locks.acquire('queue')).release());
  await sleep(200);
  const start = performance.now();
  await Promise.all([first.release(), ...callers]);
  return ((performance.now() - start) * 1000) / count;
}

export async function distinctNames(
  locks: LockProvider,
  count: number,
): Promise<{ microsEach: number; heapGrowth: number }> {
  const before = await heapInUse();
  const start = performance.now();
  await inParallel(count, async (index) => (await locks.acquire(`name:${count}:${index}`)).release());
  const microsEach = ((performance.now() - start) * 1000) / count;
  return { microsEach, heapGrowth: (await heapInUse()) - before };
}
