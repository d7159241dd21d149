import type { ProviderOptions } from '@anylock/core';
import { FEATURES, hasFeature, type Target } from '../kit/target.js';
import { Trial } from '../kit/trial.js';
import { admission } from './admission.js';
import { backlog } from './backlog.js';
import { type Case, LONG_TTL, type Need } from './case.js';
import { closing } from './closing.js';
import { crowds, exclusion } from './exclusion.js';
import { handOver } from './hand-over.js';
import { idle } from './idle.js';
import { leaving } from './leaving.js';
import { loss } from './loss.js';
import { names } from './names.js';
import { network } from './network.js';
import { observing } from './observing.js';
import { once } from './once.js';
import { patience } from './patience.js';
import { recipes } from './recipes.js';
import { reentry } from './reentry.js';
import { results } from './results.js';
import { sharing } from './sharing.js';
import { thread } from './thread.js';
import { waiting } from './waiting.js';
import { weights } from './weights.js';
import { wrappers } from './wrappers.js';

export interface ConformanceTest {
  readonly name: string;
  run(): Promise<void>;
}

/** Their providers have the target's short ttl. The slowest come first, so that a runner with several at once finishes sooner. */
const SHORT_LEASES = [patience, network.toReversed(), thread, idle, handOver, loss, closing].flat();

/**
 * Their providers have `LONG_TTL` unless they ask for `trial.ttl`, so that a busy machine costs them no hold. Those
 * that load the machine or the server come last, far from any short lease.
 */
const LONG_LEASES = [
  exclusion,
  recipes,
  sharing,
  once,
  observing,
  waiting,
  leaving,
  weights,
  wrappers,
  reentry,
  names,
  results,
  backlog,
  admission,
  crowds,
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
  const abilities: Record<string, boolean | undefined> = {
    fifo: guarantees.fifo,
    permits: guarantees.permits,
    transfer: guarantees.transfer,
    processes: reach !== 'process',
    network: reach === 'network',
    ...Object.fromEntries(FEATURES.map((feature) => [feature, hasFeature(target, feature)])),
  };
  const isMet = (need: Need): boolean =>
    need.startsWith('no ') ? !abilities[need.slice(3)] : !!abilities[need];
  const tests = (cases: Case[], defaults?: ProviderOptions): ConformanceTest[] =>
    cases
      .filter(({ needs }) => needs.every(isMet))
      .map(({ name, run }) => ({ name, run: () => Trial.run(target, run, defaults) }));
  return [...tests(SHORT_LEASES), ...tests(LONG_LEASES, { ttl: LONG_TTL })];
}
