import type { Backend } from './backends.js';
import type { ContenderName } from './contenders/index.js';
import type { Scale } from './scale.js';
import type { Sample, Samples, WorkloadName } from './workloads.js';

export interface Result {
  readonly name: string;
  readonly backend: Backend;
  readonly workloads: Partial<Record<WorkloadName, Samples>>;
  readonly scale: Partial<Scale>;
}

export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  return ((sorted[Math.floor(at)] ?? NaN) + (sorted[Math.ceil(at)] ?? NaN)) / 2;
}

export function median(samples: Sample[] | undefined, figure: keyof Sample): number {
  return quantile(
    (samples ?? []).map((sample) => sample[figure]),
    0.5,
  );
}

/** The median over the repeats of one figure divided by the other: a slow spell of the machine cancels out. */
function pairedRatio(over: Sample[] = [], under: Sample[] = [], figure: keyof Sample): number {
  return quantile(
    over.map((sample, repeat) => sample[figure] / (under[repeat]?.[figure] ?? NaN)),
    0.5,
  );
}

/** Our rate over the peer's, or over the fastest peer's where there are several. NaN if not measured. */
export function ratio({ backend, workloads }: Result, workload: WorkloadName): number {
  const samples = workloads[workload] ?? {};
  const peers: ContenderName[] = [
    backend.peer,
    ...(backend.rivalsOnMany ?? []).filter((name) => name in samples),
  ];
  return Math.min(...peers.map((name) => pairedRatio(samples.anylock, samples[name], 'rate')));
}

/** The rate of another way to call anylock, over that of `acquire`. */
export function formRatio({ workloads }: Result, workload: WorkloadName, form: ContenderName): number {
  return pairedRatio(workloads[workload]?.[form], workloads[workload]?.anylock, 'rate');
}

export function p99Ratio({ backend, workloads }: Result): number {
  return pairedRatio(workloads.hot?.[backend.peer], workloads.hot?.anylock, 'p99');
}

/** Three significant digits. */
export function figure(value: number): string {
  return Number.isNaN(value) ? '' : value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}
