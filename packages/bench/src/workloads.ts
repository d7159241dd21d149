import { FaultProxy } from '@anylock/conformance';
import type { Backend } from './backends.js';
import type { ContenderName } from './contenders/index.js';
import { Runner } from './runner.js';
import type { Load, Tally } from './runner-main.js';

interface Workload extends Load {
  readonly repeats: number;
  readonly processes: number;
  /** Through a proxy that adds 1 ms each way. */
  readonly delayed?: boolean;
}

// Short runs keep a pair close in time. A p99 wait needs longer ones, since no wait can outlast its run by much.
const many = { processes: 1, callers: 64, ms: 400, repeats: 15 };
const hot = { processes: 4, callers: 4, name: 'hot', hold: 1, ms: 2000, repeats: 5 };
const WARM_UP = 2000;

export const WORKLOADS = {
  serial: { processes: 1, callers: 1, name: 'serial', ms: 300, repeats: 21 },
  many,
  hot,
  'many+1ms': { ...many, delayed: true, repeats: 9 },
  'hot+1ms': { ...hot, delayed: true, repeats: 3 },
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
  quick: boolean,
  say: (step: string) => void,
): Promise<Samples> {
  const { processes, delayed, repeats: planned, ...load }: Workload = WORKLOADS[name];
  const { ms } = load;
  const repeats = quick ? Math.ceil(planned / 3) : planned;
  const extras = [
    ...(load.name ? [] : (backend.rivalsOnMany ?? [])),
    ...(delayed ? [] : (backend.alsoShown ?? [])),
  ];
  const teams = ['anylock' as const, backend.peer, ...extras].map((contender) => ({
    contender,
    runners: Array.from({ length: processes }, () => new Runner()),
    samples: [] as Sample[],
  }));
  const proxies: FaultProxy[] = [];
  try {
    const url = delayed ? await throughProxies(serverUrl, proxies) : serverUrl;
    for (const { contender, runners } of teams)
      for (const runner of runners) await runner.do('open', contender, url);
    for (let repeat = 0; repeat <= repeats; repeat++) {
      for (const { contender, runners, samples } of teams) {
        say(`${name}, ${repeat === 0 ? 'warm-up' : `${repeat} of ${repeats}`}: ${contender}`);
        const length = repeat === 0 ? WARM_UP : ms;
        const tallies = await Promise.all(
          runners.map((runner) => runner.do('load', { ...load, ms: length })),
        );
        if (repeat > 0) samples.push(summarise(tallies, ms));
      }
    }
    return Object.fromEntries(teams.map(({ contender, samples }) => [contender, samples]));
  } finally {
    for (const runner of teams.flatMap(({ runners }) => runners)) await runner[Symbol.asyncDispose]();
    await Promise.all(proxies.map((proxy) => proxy.close()));
  }
}

async function throughProxies(url: string, proxies: FaultProxy[]): Promise<string> {
  const address = /127\.0\.0\.1:(\d+)/g;
  for (const [, port] of url.matchAll(address)) {
    const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(port) });
    proxy.delay(1);
    proxies.push(proxy);
  }
  if (proxies.length === 0) throw new Error('The delayed workloads need a server on 127.0.0.1');
  let index = 0;
  return url.replace(address, () => `127.0.0.1:${proxies[index++]?.port}`);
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
