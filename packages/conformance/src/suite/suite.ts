import type { Target } from '../kit/target.js';
import { Trial } from '../kit/trial.js';
import type { Need } from './case.js';
import { closing } from './closing.js';
import { exclusion } from './exclusion.js';
import { leaving } from './leaving.js';
import { loss } from './loss.js';
import { names } from './names.js';
import { network } from './network.js';
import { once } from './once.js';
import { patience } from './patience.js';
import { recipes } from './recipes.js';
import { reentry } from './reentry.js';
import { sharing } from './sharing.js';
import { waiting } from './waiting.js';

export interface ConformanceTest {
  readonly name: string;
  run(): Promise<void>;
}

/** The slowest come first, so that a runner with several at once finishes sooner. */
const CASES = [
  patience,
  network.toReversed(),
  recipes,
  loss,
  exclusion,
  closing,
  leaving,
  sharing,
  once,
  waiting,
  names,
  reentry,
].flat();

/**
 * Every promise that applies to the target, for any test runner. Each test has a namespace of its own, so
 * they can run side by side. Allow each 90 seconds.
 *
 * ```ts
 * for (const { name, run } of conformanceTests(target)) test(name, run, 90_000);
 * ```
 */
export function conformanceTests(target: Target): ConformanceTest[] {
  const { guarantees, reach = 'network' } = target;
  const has: Record<Need, boolean> = {
    fifo: guarantees.fifo,
    permits: guarantees.permits,
    'no permits': !guarantees.permits,
    processes: reach !== 'process',
    network: reach === 'network',
  };
  return CASES.filter(({ needs }) => needs.every((need) => has[need])).map(({ name, run }) => ({
    name,
    run: () => Trial.run(target, run),
  }));
}
