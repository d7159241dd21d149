import { markdownTable } from '@anylock/testbed';
import { figure, median, p99Ratio, quantile, type Result, ratio } from './results.js';
import type { Sample, WorkloadName } from './workloads.js';

function cell(value: number, floor?: number): string {
  if (Number.isNaN(value)) return '';
  const notes = [
    ...(value < 1 ? ['**slower**'] : []),
    ...(floor && value < floor ? [`**under the aim of ${floor}**`] : []),
  ];
  return [`${value.toFixed(value < 10 ? 2 : 0)}×`, ...notes].join(', ');
}

export function ratioTable(results: Result[]): string {
  return markdownTable(
    ['Backend', 'Peer', 'serial', 'many', 'hot', 'p99 wait shorter by', 'many +1 ms', 'hot +1 ms'],
    results.map((result) => {
      const { title, peer, floors } = result.backend;
      const direct = (['serial', 'many', 'hot'] as const).map((name) =>
        cell(ratio(result, name), floors[name]),
      );
      const delayed = (['many+1ms', 'hot+1ms'] as const).map((name) => cell(ratio(result, name)));
      return [title, peer, ...direct, cell(p99Ratio(result), floors.p99), ...delayed];
    }),
  );
}

/** The median, and half the interquartile range as a share of it. */
function withSpread(samples: Sample[] | undefined): string {
  if (samples === undefined) return '';
  const rates = samples.map((sample) => sample.rate);
  const middle = median(samples, 'rate');
  return `${figure(middle)} ±${Math.round((50 * (quantile(rates, 0.75) - quantile(rates, 0.25))) / middle)}%`;
}

export function rateTable(results: Result[]): string {
  return markdownTable(
    [
      'Backend',
      'Library',
      'serial',
      'many',
      'hot',
      'hot p99 wait, ms',
      'hot fairness',
      'many +1 ms',
      'hot +1 ms',
    ],
    results.flatMap(({ backend, workloads }) => {
      const names = [
        'anylock' as const,
        backend.peer,
        ...(backend.rivalsOnMany ?? []),
        ...(backend.alsoShown ?? []),
      ];
      return names.map((name) => {
        const rates = (...shown: WorkloadName[]): string[] =>
          shown.map((each) => withSpread(workloads[each]?.[name]));
        const hot = workloads.hot?.[name];
        const waits = [figure(median(hot, 'p99')), hot ? median(hot, 'fairness').toFixed(3) : ''];
        return [
          backend.title,
          name,
          ...rates('serial', 'many', 'hot'),
          ...waits,
          ...rates('many+1ms', 'hot+1ms'),
        ];
      });
    }),
  );
}

export function scaleTables(results: Result[]): string {
  const rows = (pick: (result: Result) => number[][] | undefined): string[][] =>
    results.flatMap((result) =>
      (pick(result) ?? []).map((values) => [result.backend.title, ...values.map(figure)]),
    );
  return [
    markdownTable(
      ['Backend', 'Locks held', 'Lost', 'Heap each, bytes', 'Claims per renewal request', 'CPU each, µs/s'],
      rows(({ scale }) =>
        scale.held?.map((run) => [run.size, run.lost, run.bytesEach, run.claimsPerRenewal, run.cpuEach]),
      ),
    ),
    markdownTable(
      ['Backend', 'Callers on one name', 'Per hand-off, µs'],
      rows(({ scale }) => scale.queue?.map((run) => [run.size, run.microsEach])),
    ),
    markdownTable(
      ['Backend', 'Distinct names', 'Per name, µs', 'Heap growth, KB', 'Keys, nodes, rows and watches left'],
      rows(({ scale }) =>
        scale.names?.map((run) => [run.size, run.microsEach, run.heapGrowth / 1024, run.storedGrowth]),
      ),
    ),
  ].join('\n\n');
}
