import { setTimeout as sleep } from 'node:timers/promises';
import { hostTime, type Trial } from '@anylock/conformance';
import type { Guarantees, LockProvider } from '@anylock/core';
import { labelOf } from '../backend.js';

export type Fault = 'killed' | 'frozen' | 'cut off';

/** Milliseconds after the fault. */
export interface Timeline {
  readonly fault: Fault;
  /** Absent for a killed holder, and for one that was never told. */
  readonly told?: number;
  readonly rivalEntered: number;
  /** When a frozen holder was let run again, and whether `held` was true then. */
  readonly resumed?: number;
  readonly heldOnResuming?: boolean;
}

/** Times are in milliseconds. */
export interface Measurement {
  readonly url: string;
  readonly guarantees: Guarantees;
  readonly ttl: number;
  /** The median acquire and release of a lone caller. */
  readonly latency: number;
  /** Cycles a second with 64 callers, each on a new name. */
  readonly throughput: number;
  /** The median time from one holder's release to the next one's entry, with three processes on one name. */
  readonly handOff: number;
  /** Jain's index of those processes' turns: 1 is perfectly fair. */
  readonly fairness: number;
  readonly timelines: Timeline[];
}

const RUN = 1500;

export async function measure(trial: Trial, say: (step: string) => void): Promise<Measurement> {
  const locks = await trial.connect();
  say('warming up');
  await cycles(locks, 8, RUN / 3);
  say('latency');
  const latency = median(await cycles(locks, 1, RUN));
  say('throughput');
  const throughput = (await cycles(locks, 64, RUN)).length / (RUN / 1000);
  say('hand-off and fairness');
  const contended = await contend(trial);
  const timelines: Timeline[] = [];
  for (const fault of ['killed', 'frozen', 'cut off'] as const) {
    if (fault === 'cut off' && trial.target.reach === 'host') continue;
    say(`a ${fault} holder`);
    timelines.push(await strike(trial, locks, fault));
  }
  const { url, guarantees } = trial.target;
  return { url: labelOf(url), guarantees, ttl: trial.ttl, latency, throughput, ...contended, timelines };
}

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[values.length >> 1] ?? NaN;
}

/** How long each cycle took. */
async function cycles(locks: LockProvider, callers: number, ms: number): Promise<number[]> {
  const end = performance.now() + ms;
  const times: number[] = [];
  let serial = 0;
  const caller = async (): Promise<void> => {
    for (let start = performance.now(); start < end; start = performance.now()) {
      await (await locks.acquire(`name-${serial++}`)).release();
      times.push(performance.now() - start);
    }
  };
  await Promise.all(Array.from({ length: callers }, caller));
  return times;
}

async function contend(trial: Trial): Promise<{ handOff: number; fairness: number }> {
  const workers = await Promise.all([trial.spawn(), trial.spawn(), trial.spawn()]);
  const churning = workers.map((worker) => worker.call('churn', [{ name: 'hot', hold: 1 }]));
  await sleep(RUN);
  await Promise.all([...workers.map((worker) => worker.call('stop')), ...churning]);
  await Promise.all(workers.map((worker) => worker.close()));
  const holds = [...trial.holds.values()].sort((a, b) => a.from - b.from);
  const turns = workers.map(({ pid }) => holds.filter(({ id }) => id.startsWith(`${pid}#`)).length);
  return {
    handOff: median(holds.slice(1).map((hold, index) => hold.from - (holds[index]?.until ?? NaN))),
    fairness: holds.length ** 2 / (turns.length * turns.reduce((sum, count) => sum + count ** 2, 0)),
  };
}

async function strike(trial: Trial, rival: LockProvider, fault: Fault): Promise<Timeline> {
  const holder = await trial.spawn({ proxy: fault === 'cut off' });
  await holder.call('holdUnwatched', fault);
  const toldAt = holder.call('told', fault);
  await sleep(trial.ttl / 2);
  const start = hostTime();
  if (fault === 'killed') await holder.kill();
  else if (fault === 'frozen') await trial.freeze(holder);
  else await holder.call('link', 'silence');
  const rivalEntered = (await rival.withLock(fault, hostTime, { wait: trial.ttl * 5 })) - start;
  if (fault === 'killed') return { fault, rivalEntered };

  let awakening = {};
  if (fault === 'frozen') {
    await sleep(trial.ttl / 4);
    const resumed = hostTime() - start;
    holder.resume();
    awakening = { resumed, heldOnResuming: await holder.call('held', fault) };
  }
  const told = await Promise.race([toldAt, sleep(trial.ttl, undefined, { ref: false })]);
  await holder.kill();
  return { fault, told: told && told - start, rivalEntered, ...awakening };
}
