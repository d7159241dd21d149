import type { LockProvider } from '@anylock/core';
import { statistics, traitsOf } from '@anylock/core/adapter';
import type { Attributes, BatchObservableCallback, Meter } from '@opentelemetry/api';

interface Observed {
  readonly locks: LockProvider;
  readonly labels: () => Attributes;
}

/** One callback for each meter, since of two observations with the same labels only the last would count. */
const observers = new WeakMap<Meter, (observed: Observed) => () => void>();

/** Reads the provider's own counts at each collection, and asks nothing of the backend. Returns the way to stop. */
export function recordGauges(locks: LockProvider, meter: Meter, labels: () => Attributes): () => void {
  const observe = observers.get(meter) ?? createObserver(meter);
  observers.set(meter, observe);
  return observe({ locks, labels });
}

function createObserver(meter: Meter): (observed: Observed) => () => void {
  const gauges = {
    held: meter.createObservableGauge('anylock.claims.held', {
      description: 'Locks that this process holds',
    }),
    waiting: meter.createObservableGauge('anylock.claims.waiting', {
      description: 'Calls of this process that have no lock yet',
    }),
    oldest: meter.createObservableGauge('anylock.hold.oldest', {
      unit: 's',
      description: "The age of this process's oldest hold, or 0",
    }),
  };
  const all = new Set<Observed>();
  const collect: BatchObservableCallback = (result) => {
    const totals = new Map<string, { held: number; waiting: number; oldest: number }>();
    for (const observed of all) {
      const now = statistics(observed.locks);
      if (now === undefined) continue;
      const key = JSON.stringify(observed.labels());
      const { held = 0, waiting = 0, oldest = 0 } = totals.get(key) ?? {};
      totals.set(key, {
        held: held + now.held,
        waiting: waiting + now.waiting,
        oldest: Math.max(oldest, now.oldestHold / 1000),
      });
      // A closed provider is let go once it has reported its zeros.
      if (now.held === 0 && traitsOf(observed.locks).closing.aborted) all.delete(observed);
    }
    for (const [key, total] of totals)
      for (const name of ['held', 'waiting', 'oldest'] as const)
        result.observe(gauges[name], total[name], JSON.parse(key));
  };
  meter.addBatchObservableCallback(collect, Object.values(gauges));
  return (observed) => {
    all.add(observed);
    return () => void all.delete(observed);
  };
}
