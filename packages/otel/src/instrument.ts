import type { LockProvider } from '@anylock/core';
import { type Attributes, type MeterProvider, metrics, type TracerProvider, trace } from '@opentelemetry/api';
import { recordGauges } from './gauges.js';
import { recordMetrics } from './metrics.js';
import { recordSpans } from './spans.js';

export interface InstrumentOptions {
  /** Maps a lock's name to one of a few groups, for the label `anylock.group`. Names are never labels themselves. */
  group?: (name: string) => string | undefined;
  /** Default: the global ones, so start the SDK first. */
  meterProvider?: MeterProvider;
  tracerProvider?: TracerProvider;
}

/** Records a provider's metrics and spans. Returns the way to stop. */
export function instrument(locks: LockProvider, options: InstrumentOptions = {}): () => void {
  const { group, meterProvider = metrics, tracerProvider = trace } = options;
  const labels = (name?: string): Attributes => {
    const label = name === undefined ? undefined : group?.(name);
    return {
      'anylock.backend': locks.guarantees.backend,
      ...(label !== undefined && { 'anylock.group': label }),
    };
  };
  const meter = meterProvider.getMeter('anylock');
  const stops = [
    recordGauges(locks, meter, labels),
    ...recordMetrics(locks, meter, labels),
    ...recordSpans(locks, tracerProvider.getTracer('anylock'), labels),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}
