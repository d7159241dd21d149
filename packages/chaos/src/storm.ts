import { setTimeout as sleep } from 'node:timers/promises';
import { Fleet, seededRandom, Trial } from '@anylock/conformance';
import { connect } from '@anylock/connect';
import { toError } from '@anylock/core/adapter';
import type { Topology } from '@anylock/testbed';

export interface Strike {
  readonly fault: string;
  readonly side: 'server' | 'client';
  /** Milliseconds from the end of the fault until every name had been granted again. */
  readonly recovery: number;
}

export interface Outcome {
  readonly topology: string;
  readonly grants: number;
  readonly strikes: Strike[];
  /** Violations of the history, crashed workers, and a backend that never recovered. */
  readonly problems: string[];
}

/** The seed fixes the order and length of the faults. The timing of processes and servers is their own. */
export async function storm(
  name: string,
  topology: Topology,
  ms: number,
  seed: number,
  say: (step: string) => void,
): Promise<Outcome> {
  const { url } = topology;
  const probe = await connect(url);
  await probe.close();
  const reach = url.startsWith('sqlite:') ? 'host' : 'network';
  const trial = new Trial({
    url,
    module: require.resolve('@anylock/connect'),
    guarantees: probe.guarantees,
    reach,
  });
  const random = seededRandom(seed);
  const strikes: Strike[] = [];
  const problems: string[] = [];
  let current = 'the start';
  try {
    const fleet = await Fleet.start(trial, { pause: 6 });
    const victim = (): number => Math.floor(random() * fleet.size);
    const faults = [
      ...Object.entries(topology.faults).map(([fault, strike]) => ({
        fault,
        side: 'server' as const,
        strike,
      })),
      ...Object.entries(fleet.faults).map(([fault, strike]) => ({
        fault,
        side: 'client' as const,
        strike: () => strike(fleet, victim(), random),
      })),
    ];
    const end = performance.now() + ms;
    for (const { fault, side, strike } of shuffledForEver(faults, random)) {
      current = fault;
      say(`${name}: ${fault}`);
      await strike();
      strikes.push({ fault, side, recovery: await fleet.progress() });
      if (performance.now() > end) break;
      await sleep(random() * 1000);
    }
    problems.push(...(await fleet.finish()).map(({ kind, name, detail }) => `${kind} on ${name}: ${detail}`));
  } catch (error) {
    problems.push(`after ${current}: ${toError(error).message}`);
  } finally {
    await trial.end();
  }
  return { topology: name, grants: trial.holds.size, strikes, problems: [...problems, ...trial.crashes] };
}

/** Every item comes once before any comes again, so that a short run still meets each fault. */
function* shuffledForEver<T>(items: T[], random: () => number): Generator<T> {
  for (;;) {
    const left = [...items];
    while (left.length > 0) yield* left.splice(Math.floor(random() * left.length), 1);
  }
}
