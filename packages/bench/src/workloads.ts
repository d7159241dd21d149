import type { Backend } from './backends.js';
import type { ContenderName } from './contenders/index.js';
import { atDistance } from './distance.js';
import { type Run, Runner } from './runner.js';
import type { Load, Tally } from './runner-main.js';

interface Workload extends Load {
  readonly repeats: number;
  /** In ms. Long enough for every library's rate to level off, which takes longest where each process has few turns. */
  readonly warmUp: number;
  readonly processes: number;
  /** Through a proxy that adds 1 ms each way. */
  readonly delayed?: boolean;
  /** Also measures the other ways to call anylock. */
  readonly forms?: boolean;
}

// Short runs keep a pair close in time. A p99 wait needs longer ones, since no wait can outlast its run by much.
const many = { processes: 1, callers: 64, ms: 300, warmUp: 2000 };
const hot = { processes: 4, callers: 4, name: 'hot', hold: 1, warmUp: 10_000 };

const QUICK_WARM_UP = 1200;

export const FORMS = ['anylock withLock', 'anylock thread'] as const;

export const WORKLOADS = {
  serial: { processes: 1, callers: 1, name: 'serial', ms: 200, warmUp: 2000, repeats: 25, forms: true },
  many: { ...many, repeats: 31, forms: true },
  hot: { ...hot, ms: 2000, repeats: 9 },
  relay: { processes: 8, callers: 1, name: 'relay', hold: 1, ms: 800, warmUp: 30_000, repeats: 15 },
  'many+1ms': { ...many, delayed: true, repeats: 5 },
  'hot+1ms': { ...hot, ms: 800, delayed: true, repeats: 3 },
} satisfies Record<string, Workload>;

export type WorkloadName = keyof typeof WORKLOADS;

export interface Sample {
  readonly rate: number;
  readonly p99: number;
  /** Jain's index over the callers: 1 when all got the same number of turns. */
  readonly fairness: number;
}

export type Samples = Partial<Record<ContenderName, Sample[]>>;

/** Contenders take turns within each repeat, so that a slow spell of the machine falls on all of them. */
export async function measure(
  backend: Backend,
  serverUrl: string,
  name: WorkloadName,
  { quick, ours, runs, say, profile }: Run,
): Promise<Samples> {
  const { processes, delayed, forms, warmUp, repeats: planned, ...load }: Workload = WORKLOADS[name];
  const { ms } = load;
  const repeats = runs ?? (quick ? Math.ceil(planned / 3) : planned);
  const others = [
    // Next to `acquire` in each turn, since the difference is small.
    ...(forms ? FORMS : []),
    backend.peer,
    ...(load.name ? [] : (backend.rivalsOnMany ?? [])),
    ...(forms ? (backend.alsoShown ?? []) : []),
  ];
  await using distant = delayed ? await atDistance(serverUrl, 1) : undefined;
  const teams = ['anylock' as const, ...(ours ? [] : others)].map((contender) => ({
    contender,
    runners: Array.from(
      { length: processes },
      (_, index) => new Runner(contender === 'anylock' ? profile(`${name}-${index}`) : undefined),
    ),
    samples: [] as Sample[],
  }));
  try {
    for (const { contender, runners } of teams)
      for (const runner of runners) await runner.do('open', contender, distant?.url ?? serverUrl);
    // The warm-up goes by turns too. A library that sat out the whole of another's would have gone cold again.
    const warmUps = Math.ceil((quick ? QUICK_WARM_UP : warmUp) / ms);
    for (let repeat = 1 - warmUps; repeat <= repeats; repeat++) {
      for (const { contender, runners, samples } of teams) {
        say(`${name}, ${repeat <= 0 ? 'warm-up' : `${repeat} of ${repeats}`}: ${contender}`);
        const tallies = await Promise.all(runners.map((runner) => runner.do('load', load)));
        if (repeat > 0) samples.push(summarise(tallies, ms));
      }
    }
    return Object.fromEntries(teams.map(({ contender, samples }) => [contender, samples]));
  } finally {
    for (const runner of teams.flatMap(({ runners }) => runners)) await runner[Symbol.asyncDispose]();
  }
}

function summarise(tallies: Tally[], ms: number): Sample {
  const cycles = tallies.flatMap((tally) => tally.cycles);
  const waits = tallies.flatMap((tally) => tally.waits).sort((a, b) => a - b);
  const total = cycles.reduce((sum, count) => sum + count);
  return {
    rate: total / (ms / 1000),
    p99: waits[Math.ceil(waits.length * 0.99) - 1] ?? NaN,
    fairness: total ** 2 / (cycles.length * cycles.reduce((sum, count) => sum + count ** 2, 0)),
  };
}
