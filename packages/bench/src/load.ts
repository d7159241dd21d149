import { setTimeout as sleep } from 'node:timers/promises';
import { onServer } from './backends.js';
import { TTL } from './contenders/contender.js';
import { atDistance, FAR, NEAR } from './distance.js';
import type { Cost, Overload, Place } from './load-jobs.js';
import { Runner } from './runner.js';
import type { Subject } from './subject.js';

const SIZES = { holds: 20_000, backlog: 100_000, burst: 50_000, sharers: 10_000, overload: 500_000 };
/** Short, so that a provider comes to its limit within the memory of one process. */
const OVERLOAD_TTL = 5000;
/** Both the `wait` and the `timeout` of calls behind a backlog, which must outlast them. */
const LIMIT = 1000;
/** Of `runOnce`, with the default `timeout`. Longer than it takes to start them all, since that would take its place. */
const ONCE_WAIT = 2000;
export const CROWDS = ['readers', 'permits'] as const;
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
  readonly title: string;
  /** The ms that are added to a round trip. */
  readonly roundTrip: number;
  readonly connecting: number;
  readonly holds: { refused: number; lost: number };
  readonly releaseBehind: number;
  readonly deadline: { longest: number; gaveUp: number };
  readonly busy: { longest: number; timedOut: number };
  readonly once: { longest: number; ran: number };
  readonly overload: Overload;
  readonly burst: { refused: number; ms: number };
}

type Case = Exclude<keyof UnderLoad, 'title' | 'roundTrip'>;

/** One backend at one distance. */
interface Placed extends Subject {
  readonly figures: Pick<UnderLoad, 'title' | 'roundTrip'> & Partial<UnderLoad>;
}

/**
 * Gives each backend's figures at both distances. What the processor limits runs alone, and what mostly waits runs
 * side by side. `timed` is told of each stretch. A quick run has a tenth of each size.
 */
export async function measureLoad(
  backends: readonly Subject[],
  timed: (task: () => Promise<unknown>) => Promise<void>,
): Promise<UnderLoad[]> {
  const at = (roundTrip: number): Placed[] =>
    backends.map((each) => ({
      ...each,
      figures: { title: each.backend.title, roundTrip: each.backend.isFile ? 0 : roundTrip },
    }));
  const [near, far] = [at(NEAR), at(FAR).filter(({ backend }) => !backend.isFile)];
  for (const subject of near)
    await timed(() =>
      runCases(subject, ['connecting', ...CROWDS, 'burst', 'releaseBehind', 'deadline', 'busy', 'once']),
    );
  for (const subject of far)
    await timed(() => runCases(subject, ['connecting', 'releaseBehind', 'deadline', 'busy', 'once']));
  for (const subject of [...near, ...far]) await timed(() => runCases(subject, ['overload']));
  if (far.length > 0)
    await timed(() =>
      Promise.all(
        far.flatMap((subject) => [runCases(subject, ['readers']), runCases(subject, ['burst', 'permits'])]),
      ),
    );
  const all = [...far, ...near];
  await timed(() =>
    Promise.all(all.map((subject, index) => sleep(index * STAGGER).then(() => runCases(subject, ['holds'])))),
  );
  return backends.flatMap((subject) =>
    [...near, ...far]
      .filter(({ backend }) => backend === subject.backend)
      .map(({ figures }) => figures as UnderLoad),
  );
}

/** One after another, with a server and a process of their own. */
function runCases({ backend, run, figures }: Placed, cases: readonly Case[]): Promise<void> {
  const { roundTrip } = figures;
  const share = run.quick ? 1 / 10 : 1;
  return onServer(backend, async (serverUrl) => {
    await using distant = backend.isFile ? undefined : await atDistance(serverUrl, roundTrip / 2);
    await using runner = new Runner(run.profile(`load-${roundTrip}ms-${cases[0]}`));
    const place = (step: string): Place => {
      run.say(`${step}, at ${roundTrip} ms`);
      return { url: distant?.url ?? serverUrl, namespace: `load-${serial++}` };
    };
    const measure = async (name: Case): Promise<UnderLoad[Case]> => {
      if (name === 'connecting') return runner.do(name, place(name));
      if (name === 'holds')
        return runner.do(name, place(name), SIZES.holds * share, run.quick ? 10_000 : TTL);
      if (name === 'burst') return runner.do(name, place(name), SIZES.burst * share);
      if (name === 'once') return runner.do(name, place(name), SIZES.burst * share, ONCE_WAIT);
      if (name === 'releaseBehind') return runner.do(name, place(name), SIZES.backlog * share);
      if (name === 'deadline' || name === 'busy')
        return runner.do(name, place(name), SIZES.backlog * share, LIMIT);
      if (name === 'overload') {
        const overload = await runner.do(name, place(name), SIZES.overload * share, OVERLOAD_TTL);
        if (overload.why) console.error(`${backend.title} lost ${overload.lost} holds. ${overload.why}`);
        return overload;
      }
      const size = SIZES.sharers * share;
      const small = await runner.do(name, place(name), size / 10);
      return { size, small, large: await runner.do(name, place(name), size) };
    };
    // The first provider also loads the driver and sets the server up.
    await runner.do('burst', place('warm-up'), 1000);
    for (const name of cases) Object.assign(figures, { [name]: await measure(name) });
  });
}
