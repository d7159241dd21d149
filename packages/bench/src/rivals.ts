import { setTimeout as sleep } from 'node:timers/promises';
import { onServer, type Subject } from './backends.js';
import { busyTime } from './busy.js';
import { atDistance, FAR, NEAR } from './distance.js';
import { quantile } from './results.js';
import { CONTESTS, type Contest } from './rivals-jobs.js';
import { Runner } from './runner.js';

/** At 1 ms, a contest is repeated for this many ms. With pauses it takes longer to use a measurable processor time. */
const REPEAT_FOR = { backToBack: 1500, paced: 4000 };
/** Anything else on the machine adds to the processor time. So the median of these runs counts. */
const RUNS = 3;
/** Long enough for all to have queued: so many ms, and so many round trips. */
const PATIENCE = { ms: 300, roundTrips: 10 };

/** Of one contest: ms on the clock, bytes both ways, and ms that the machine's processes ran. */
interface Cost {
  readonly ms: number;
  readonly bytes: number;
  readonly cpu: number;
  /** The ms from the start of one to that of the next. */
  readonly period: number;
}

/** One contest on one backend: with a tenth of the providers, and with all. */
export interface Rivalry {
  readonly title: string;
  readonly roundTrip: number;
  readonly contest: Contest;
  readonly size: number;
  readonly small: Cost;
  readonly large: Cost;
  /**
   * At 1 ms: the ratio of processor times if the small one comes as seldom as the large one, so that each provider calls
   * as often in both. What the machine uses with no provider is left out, or the pauses would flatter it.
   */
  readonly atOnePace: number;
}

/** At 100 ms all mostly wait, so they run side by side, and no processor time is given. */
export async function measureRivals(
  subjects: readonly Subject[],
  size: number,
  timed: (task: () => Promise<unknown>) => Promise<void>,
): Promise<Rivalry[]> {
  const near: Rivalry[][] = [];
  let far: Rivalry[][] = [];
  for (const [index, subject] of subjects.entries())
    await timed(async () => {
      near[index] = await measureAt(NEAR, subject, size);
    });
  const goesFar = ({ backend, run }: Subject): boolean => !backend.isFile && !run.quick;
  if (subjects.some(goesFar))
    await timed(async () => {
      far = await Promise.all(subjects.map((each) => (goesFar(each) ? measureAt(FAR, each, size) : [])));
    });
  return near.flatMap((rows, index) => [...rows, ...(far[index] ?? [])]);
}

/** The ms that the machine's processes run in each ms, once the last work has died down. */
async function busyShare(): Promise<number> {
  await sleep(REPEAT_FOR.backToBack);
  const before = busyTime();
  await sleep(REPEAT_FOR.paced);
  return (busyTime() - before) / REPEAT_FOR.paced;
}

function measureAt(roundTrip: number, { backend, run }: Subject, size: number): Promise<Rivalry[]> {
  return onServer(backend, async (url) => {
    await using distant = backend.isFile ? undefined : await atDistance(url, roundTrip / 2);
    await using runner = new Runner(run.profile(`rivals-${roundTrip}ms`));
    const patience = PATIENCE.ms + PATIENCE.roundTrips * roundTrip;

    const costOf = async (contest: Contest, period = 0): Promise<Cost> => {
      const [bytes, cpu] = [distant?.bytes() ?? NaN, roundTrip === NEAR ? busyTime() : NaN];
      const start = performance.now();
      const until = start + (roundTrip === NEAR ? REPEAT_FOR[period > 0 ? 'paced' : 'backToBack'] : 0);
      const times: number[] = [];
      do {
        times.push(await runner.do('contest', contest, patience));
        const pause = start + times.length * period - performance.now();
        if (pause > 0) await sleep(pause);
      } while (performance.now() < until && !Number.isNaN(times[0]));
      return {
        period: (performance.now() - start) / times.length,
        ms: quantile(times, 0.5),
        bytes: ((distant?.bytes() ?? NaN) - bytes) / times.length,
        cpu: roundTrip === NEAR ? (busyTime() - cpu) / times.length : NaN,
      };
    };
    const contests = Object.keys(CONTESTS) as Contest[];
    const costs = async (paceOf?: readonly Cost[]): Promise<Cost[]> => {
      const all: Cost[] = [];
      for (const [index, contest] of contests.entries()) {
        // MySQL's reader remembers a long queue, so a contest would pay for the one before. At 100 ms that is left in.
        if (roundTrip === NEAR) await runner.do('contest', contest, patience);
        const runs: Cost[] = [];
        do runs.push(await costOf(contest, paceOf?.[index]?.period));
        while (roundTrip === NEAR && !run.quick && runs.length < RUNS);
        const middle = (figure: keyof Cost): number =>
          quantile(
            runs.map((cost) => cost[figure]),
            0.5,
          );
        all.push({ ms: middle('ms'), bytes: middle('bytes'), cpu: middle('cpu'), period: middle('period') });
      }
      return all;
    };
    const withProviders = async <T>(count: number, task: () => Promise<T>): Promise<T> => {
      run.say(`${count} providers, at ${roundTrip} ms`);
      await runner.do('openRivals', { url: distant?.url ?? url, namespace: 'rivals' }, count);
      if (roundTrip === NEAR) for (const contest of contests) await costOf(contest);
      const result = await task();
      await runner.do('closeRivals');
      return result;
    };
    // Whatever makes the small run dear flatters the ratio. At 1 ms that is code that is not compiled yet, ours or a
    // JVM's, so it goes last. At 100 ms it is what the large run leaves behind, such as unused turns, so it goes first.
    const tenth = Math.ceil(size / 10);
    const before = roundTrip === FAR ? await withProviders(tenth, costs) : undefined;
    const large = await withProviders(size, costs);
    const [small, paced] = before
      ? [before]
      : await withProviders(tenth, async () => [await costs(), await costs(large)] as const);
    const idleShare = paced ? await busyShare() : NaN;
    const cpuOf = ({ cpu, period }: Cost): number => cpu - idleShare * period;
    return contests.map((contest, index) => ({
      title: backend.title,
      roundTrip: distant ? roundTrip : 0,
      contest,
      size,
      small: small[index] as Cost,
      large: large[index] as Cost,
      atOnePace: paced ? cpuOf(large[index] as Cost) / cpuOf(paced[index] as Cost) : NaN,
    }));
  });
}
