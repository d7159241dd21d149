import type { LockProvider } from '@anylock/core';
import type { Attributes, Meter } from '@opentelemetry/api';
import { outcomeOf } from './outcome.js';

const SECONDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

/** Returns the ways to stop listening. */
export function recordMetrics(
  locks: LockProvider,
  meter: Meter,
  labels: (name?: string) => Attributes,
): (() => void)[] {
  const duration = { unit: 's', advice: { explicitBucketBoundaries: SECONDS } };
  const waits = meter.createHistogram('anylock.wait.duration', {
    ...duration,
    description: 'From a call to its outcome',
  });
  const holds = meter.createHistogram('anylock.hold.duration', {
    ...duration,
    description: 'From a grant to its end',
  });
  const depths = meter.createHistogram('anylock.reentry.depth', {
    description: 'The depth of each acquisition; 1 is not re-entered',
    advice: { explicitBucketBoundaries: [1, 2, 3, 5, 10] },
  });
  const outcomes = meter.createCounter('anylock.outcomes', {
    description: 'Calls by outcome, and lost holds',
  });
  const renewals = meter.createCounter('anylock.renewals', { description: 'Claims renewed, or not' });
  const holdOffs = meter.createCounter('anylock.hold_offs', {
    description: 'Pauses after a restart or failover',
  });

  const withOutcome = (name: string, outcome: string): Attributes => ({
    ...labels(name),
    'anylock.outcome': outcome,
  });
  const endWait = (attributes: Attributes, waitTime: number): void => {
    outcomes.add(1, attributes);
    waits.record(waitTime / 1000, attributes);
  };

  return [
    locks.on('acquired', ({ name, depth, waitTime }) => {
      endWait(withOutcome(name, 'acquired'), waitTime);
      depths.record(depth, labels(name));
    }),
    locks.on('failed', ({ name, waitTime, error }) => endWait(withOutcome(name, outcomeOf(error)), waitTime)),
    locks.on('released', ({ name, depth, holdTime }) => {
      // A nested hold's time is already part of the outer one's.
      if (depth === 1) holds.record(holdTime / 1000, withOutcome(name, 'released'));
    }),
    locks.on('lost', ({ name, holdTime }) => {
      outcomes.add(1, withOutcome(name, 'lost'));
      holds.record(holdTime / 1000, withOutcome(name, 'lost'));
    }),
    locks.on('bypassed', ({ name }) => outcomes.add(1, withOutcome(name, 'bypassed'))),
    locks.on('renewed', ({ claims }) => renewals.add(claims, { ...labels(), 'anylock.outcome': 'renewed' })),
    locks.on('renewFailed', ({ claims }) =>
      renewals.add(claims, { ...labels(), 'anylock.outcome': 'failed' }),
    ),
    locks.on('holdOff', () => holdOffs.add(1, labels())),
  ];
}
