import { FAR, NEAR } from './distance.js';
import { Fleet, type Spell, TRAIL } from './fleet.js';
import { quantile } from './results.js';
import { CONTESTS, type Contest } from './rivals-jobs.js';
import type { Subject } from './subject.js';

/** At 1 ms the two sizes take turns of this many ms, so that a slow spell of the machine falls on both. */
const TURN = 1250;
/** The ratios for readers and timeouts are well under 10, so they need less precision. */
const TURNS: Record<Contest, number> = { exclusive: 8, permits: 8, readers: 3, timeouts: 3 };
const WARM_UP = 3000;
const IDLE = 4000;

const ALL = Object.keys(CONTESTS) as Contest[];

/** Of one contest: ms on the clock, bytes both ways, and ms of processor time. */
interface Cost {
  readonly ms: number;
  readonly bytes: number;
  readonly cpu: number;
  /** The ms from the start of one to that of the next. */
  readonly period: number;
  /** The ms over which its processor time was counted. */
  readonly span: number;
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
   * as often in both. What is used with no provider open is left out, or the pauses would flatter it.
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
      near[index] = await measureNear(subject, size);
    });
  const goesFar = ({ backend, run }: Subject): boolean => !backend.isFile && !run.quick;
  if (subjects.some(goesFar))
    await timed(async () => {
      far = await Promise.all(subjects.map((each) => (goesFar(each) ? measureFar(each, size) : [])));
    });
  return near.flatMap((rows, index) => [...rows, ...(far[index] ?? [])]);
}

async function measureNear(subject: Subject, size: number): Promise<Rivalry[]> {
  const { backend, run } = subject;
  await using many = await Fleet.open(subject, NEAR, size);
  await using few = await Fleet.open(subject, NEAR, Math.ceil(size / 10));
  // Code that is not compiled yet, ours or a JVM's, would make one side dear.
  for (const contest of ALL) for (const fleet of [many, few]) await fleet.play(contest, TURN);
  const measured: Record<'large' | 'small' | 'paced', Cost>[] = [];
  for (const contest of ALL) {
    run.say(`${size} providers, ${contest}`);
    const spells: Record<'large' | 'small' | 'paced', Spell[]> = { large: [], small: [], paced: [] };
    // MySQL's reader remembers a long queue, so a contest would pay for the one before.
    for (const fleet of [many, few]) await fleet.play(contest, WARM_UP);
    for (let turn = 0; turn < (run.runs ?? TURNS[contest] / (run.quick ? 3 : 1)); turn++) {
      spells.large.push(await many.resume(contest, TURN));
      spells.small.push(await few.resume(contest, TURN));
      spells.paced.push(await few.play(contest, TURN, costOf(spells.large).period));
    }
    measured.push({ large: costOf(spells.large), small: costOf(spells.small), paced: costOf(spells.paced) });
  }
  const [idleMany, idleFew] = await Promise.all([many.idleShare(TURN, IDLE), few.idleShare(TURN, IDLE)]);
  return measured.map(({ large, small, paced }, index) => ({
    title: backend.title,
    roundTrip: backend.isFile ? 0 : NEAR,
    contest: ALL[index] as Contest,
    size,
    small,
    large,
    atOnePace: (large.cpu - idleMany * large.span) / (paced.cpu - idleFew * paced.span),
  }));
}

async function measureFar(subject: Subject, size: number): Promise<Rivalry[]> {
  const once = async (count: number): Promise<Cost[]> => {
    await using fleet = await Fleet.open(subject, FAR, count);
    const costs: Cost[] = [];
    for (const contest of ALL) costs.push({ ...costOf([await fleet.play(contest)]), cpu: NaN });
    return costs;
  };
  const [small, large] = [await once(Math.ceil(size / 10)), await once(size)];
  return ALL.map((contest, index) => ({
    title: subject.backend.title,
    roundTrip: FAR,
    contest,
    size,
    small: small[index] as Cost,
    large: large[index] as Cost,
    atOnePace: NaN,
  }));
}

/** The median time, and the mean of the rest, since a median would drop the upkeep that comes in bursts. */
function costOf(spells: readonly Spell[]): Cost {
  const times = spells.flatMap((spell) => spell.times);
  const mean = (figure: 'bytes' | 'cpu' | 'length'): number =>
    spells.reduce((sum, spell) => sum + spell[figure], 0) / times.length;
  const period = mean('length');
  const span = period + (TRAIL * spells.length) / times.length;
  return { ms: quantile(times, 0.5), bytes: mean('bytes'), cpu: mean('cpu'), period, span };
}
