import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '@anylock/connect';
import type { LockProvider } from '@anylock/core';
import type { Contender } from './contenders/contender.js';
import { CONTENDERS, type ContenderName } from './contenders/index.js';
import { loadJobs } from './load-jobs.js';
import { rivalsJobs } from './rivals-jobs.js';
import { distinctNames, holdMany, longQueue } from './scale-jobs.js';
import { siteJobs } from './site-jobs.js';

export interface Load {
  readonly callers: number;
  /** Absent: a new name for each cycle. */
  readonly name?: string;
  readonly hold?: number;
  readonly ms: number;
}

export interface Tally {
  /** Each caller's cycles, with the part of its last that fell within the run. */
  readonly cycles: number[];
  /** Every wait, also those that outlasted the run. Only where there is a hold. */
  readonly waits: number[];
}

let contender: Contender;
let locks: LockProvider;
let serial = 0;

const jobs = {
  ...loadJobs,
  ...rivalsJobs,
  ...siteJobs,

  async open(name: ContenderName, url: string): Promise<void> {
    contender = await CONTENDERS[name]()(url);
    await contender.cycle(`warm-${process.pid}`);
  },

  async load({ callers, name, hold, ms }: Load): Promise<Tally> {
    const end = performance.now() + ms;
    const waits: number[] = [];
    const caller = async (): Promise<number> => {
      for (let cycles = 0; ; cycles++) {
        const askedAt = performance.now();
        const work = (): Promise<void> => {
          waits.push(performance.now() - askedAt);
          return sleep(hold);
        };
        await contender.cycle(name ?? `${process.pid}-${serial++}`, hold ? work : undefined);
        const now = performance.now();
        // Dropping the last cycle would cost a slow library a larger share than a fast one.
        if (now > end) return cycles + Math.max(0, end - askedAt) / (now - askedAt);
      }
    };
    return { cycles: await Promise.all(Array.from({ length: callers }, caller)), waits };
  },

  async connect(url: string, namespace: string, ttl?: number): Promise<void> {
    locks = await connect(url, { namespace, ttl, wait: Infinity });
    await distinctNames(locks, 2000);
    await longQueue(locks, 100);
  },
  holdMany: (count: number, ms: number) => holdMany(locks, count, ms),
  longQueue: (count: number) => longQueue(locks, count),
  distinctNames: (count: number) => distinctNames(locks, count),
};

export type Jobs = typeof jobs;

process.on('disconnect', () => process.exit());
process.on('message', async ([job, ...args]: [keyof Jobs, ...unknown[]]) => {
  process.send?.({ result: await Reflect.apply(jobs[job], jobs, args) });
});
