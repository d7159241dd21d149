import type { Backend } from './backends.js';
import type { ContenderName } from './contenders/index.js';
import type { Scale } from './scale.js';
import type { Sample, Samples, WorkloadName } from './workloads.js';

export interface Result {
  readonly backend: Backend;
  readonly workloads: Partial<Record<WorkloadName, Samples>>;
  scale: Partial<Scale>;
}

export function median(samples: Sample[] | undefined, figure: keyof Sample): number {
  const sorted = (samples ?? []).map((sample) => sample[figure]).sort((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

/** Our median rate over the peer's, or over the fastest peer's where there are several. NaN if not measured. */
export function ratio({ backend, workloads }: Result, workload: WorkloadName): number {
  const samples = workloads[workload] ?? {};
  const peers: ContenderName[] = [
    backend.peer,
    ...(backend.rivalsOnMany ?? []).filter((name) => name in samples),
  ];
  return median(samples.anylock, 'rate') / Math.max(...peers.map((name) => median(samples[name], 'rate')));
}

export function p99Ratio({ backend, workloads }: Result): number {
  return median(workloads.hot?.[backend.peer], 'p99') / median(workloads.hot?.anylock, 'p99');
}

/** Three significant digits. */
export function figure(value: number): string {
  return Number.isNaN(value) ? '' : value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}
