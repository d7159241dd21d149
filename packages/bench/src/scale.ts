import { setTimeout as sleep } from 'node:timers/promises';
import type { Backend } from './backends.js';
import { census } from './census.js';
import { TTL } from './contenders/contender.js';
import { type Run, Runner } from './runner.js';
import type { Holding } from './scale-jobs.js';

const QUEUE = 10_000;

/** Each has two entries: at a tenth of the size, and at the size. */
export interface Scale {
  readonly held: (Holding & { size: number })[];
  readonly queue: { size: number; microsEach: number }[];
  readonly names: { size: number; microsEach: number; heapGrowth: number; storedGrowth: number }[];
}

function bothSizes(size: number): number[] {
  return [size / 10, size];
}

/** Mostly idle, so all backends and both sizes can hold at the same time. */
export function measureHolding(backend: Backend, url: string, ttl: number = TTL): Promise<Scale['held']> {
  return Promise.all(
    bothSizes(backend.held).map(async (size) => {
      await using runner = new Runner();
      await runner.do('connect', url, `held-${size}`, ttl);
      return { size, ...(await runner.do('holdMany', size, 3 * ttl)) };
    }),
  );
}

export async function measureGrowth(
  backend: Backend,
  url: string,
  { say, profile }: Run,
): Promise<Omit<Scale, 'held'>> {
  await using runner = new Runner(profile('growth'));
  await runner.do('connect', url, 'scale');
  const scale: Omit<Scale, 'held'> = { queue: [], names: [] };
  for (const size of bothSizes(QUEUE)) {
    say(`${size} callers on one name`);
    scale.queue.push({ size, microsEach: await runner.do('longQueue', size) });
  }
  for (const size of bothSizes(backend.names)) {
    say(`${size} distinct names`);
    const before = await settledCensus(url);
    const result = await runner.do('distinctNames', size);
    scale.names.push({ size, ...result, storedGrowth: (await settledCensus(url)) - before });
  }
  return scale;
}

/** Some clean-up follows a release without holding it up. */
async function settledCensus(url: string): Promise<number> {
  await sleep(2000);
  return census(url);
}
