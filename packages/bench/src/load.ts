import { setTimeout as sleep } from 'node:timers/promises';
import { type Backend, onServer } from './backends.js';
import { TTL } from './contenders/contender.js';
import { atDistance } from './distance.js';
import type { Cost, Place } from './load-jobs.js';
import { type Run, Runner } from './runner.js';

const [NEAR, FAR] = [1, 100];
const SIZES = { holds: 20_000, backlog: 100_000, burst: 50_000, sharers: 10_000 };
export const CROWDS = ['readers', 'permits', 'providers'] as const;
/** About as long as it takes a provider to start and take its holds, so that few take theirs at once. */
const STAGGER = 3000;

let serial = 0;

/** On one name: at a tenth of the size, and at the size. */
interface Crowd {
  readonly size: number;
  readonly small: Cost;
  readonly large: Cost;
}

export interface UnderLoad extends Record<(typeof CROWDS)[number], Crowd> {
  /** The ms that are added to a round trip. */
  readonly roundTrip: number;
  readonly connecting: number;
  readonly holds: { refused: number; lost: number };
  readonly releaseBehind: number;
  readonly burst: { refused: number; ms: number };
}

type Case = Exclude<keyof UnderLoad, 'roundTrip'>;

/** One backend at one distance. */
interface Subject {
  readonly backend: Backend;
  readonly run: Run;
  readonly figures: Pick<UnderLoad, 'roundTrip'> & Partial<UnderLoad>;
}

/**
 * Gives each backend's figures at both distances. What the processor limits runs alone, and what mostly waits runs
 * side by side. `timed` is told of each stretch. A quick run has a tenth of each size, and 20 providers.
 */
export async function measureLoad(
  backends: readonly Omit<Subject, 'figures'>[],
  timed: (task: () => Promise<unknown>) => Promise<void>,
): Promise<UnderLoad[][]> {
  const at = (roundTrip: number): Subject[] => backends.map((each) => ({ ...each, figures: { roundTrip } }));
  const [near, far] = [at(NEAR), at(FAR)];
  for (const subject of near)
    await timed(() => runCases(subject, ['connecting', ...CROWDS, 'burst', 'releaseBehind']));
  for (const subject of far) await timed(() => runCases(subject, ['connecting', 'releaseBehind']));
  await timed(() =>
    Promise.all(
      far.flatMap((subject) => [
        runCases(subject, ['readers', 'providers']),
        runCases(subject, ['burst', 'permits']),
      ]),
    ),
  );
  const all = [...far, ...near];
  await timed(() =>
    Promise.all(all.map((subject, index) => sleep(index * STAGGER).then(() => runCases(subject, ['holds'])))),
  );
  return backends.map((_, index) => [near, far].map((subjects) => subjects[index]?.figures as UnderLoad));
}

/** One after another, with a server and a process of their own. */
function runCases({ backend, run, figures }: Subject, cases: readonly Case[]): Promise<void> {
  const { roundTrip } = figures;
  const share = run.quick ? 1 / 10 : 1;
  return onServer(backend, async (serverUrl) => {
    await using distant = await atDistance(serverUrl, roundTrip / 2);
    await using runner = new Runner(run.profile(`load-${roundTrip}ms-${cases[0]}`));
    const place = (step: string): Place => {
      run.say(`${step}, at ${roundTrip} ms`);
      return { url: distant.url, namespace: `load-${serial++}` };
    };
    const measure = async (name: Case): Promise<UnderLoad[Case]> => {
      if (name === 'connecting') return runner.do(name, place(name));
      if (name === 'holds')
        return runner.do(name, place(name), SIZES.holds * share, run.quick ? 10_000 : TTL);
      if (name === 'burst') return runner.do(name, place(name), SIZES.burst * share);
      if (name === 'releaseBehind') return runner.do(name, place(name), SIZES.backlog * share);
      const size = name === 'providers' ? (run.quick ? 20 : backend.providers) : SIZES.sharers * share;
      const small = await runner.do(name, place(name), size / 10);
      return { size, small, large: await runner.do(name, place(name), size) };
    };
    // The first provider also loads the driver and sets the server up.
    await runner.do('burst', place('warm-up'), 1000);
    for (const name of cases) Object.assign(figures, { [name]: await measure(name) });
  });
}
