import { markdownTable } from '@anylock/testbed';
import { CROWDS, type UnderLoad } from './load.js';
import { figure, formRatio, median, p99Ratio, quantile, type Result, ratio } from './results.js';
import type { Rivalry } from './rivals.js';
import { FORMS, type Sample, type WorkloadName } from './workloads.js';

function times(value: number, digits = value < 9.995 ? 2 : 0): string {
  return Number.isNaN(value) ? '' : `${value.toFixed(digits)}×`;
}

function againstPeer(value: number): string {
  return value < 0.995 ? `${times(value)}, **slower**` : times(value);
}

export function ratioTable(results: Result[]): string {
  return markdownTable(
    [
      'Backend',
      'Peer',
      'serial',
      'many',
      'hot',
      'relay',
      'many +1 ms',
      'hot +1 ms',
      'hot p99 wait shorter by',
    ],
    results.map((result) => {
      const names = ['serial', 'many', 'hot', 'relay', 'many+1ms', 'hot+1ms'] as const;
      const ratios = [...names.map((name) => ratio(result, name)), p99Ratio(result)];
      return [result.backend.title, result.backend.peer, ...ratios.map(againstPeer)];
    }),
  );
}

export function formTable(results: Result[]): string {
  return markdownTable(
    ['Backend', '`withLock`, serial', '`withLock`, many', '`thread: true`, serial', '`thread: true`, many'],
    results.map((result) => [
      result.backend.title,
      ...FORMS.flatMap((form) =>
        (['serial', 'many'] as const).map((name) => times(formRatio(result, name, form))),
      ),
    ]),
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
      'relay',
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
          ...rates('relay', 'many+1ms', 'hot+1ms'),
        ];
      });
    }),
  );
}

const startOf = ({ title, roundTrip }: UnderLoad | Rivalry): string[] => [
  title,
  roundTrip ? `${roundTrip} ms` : 'none',
];

export function rivalsTable(rows: Rivalry[]): string {
  return markdownTable(
    [
      'Backend',
      'Round trip',
      'Providers',
      'Time, ms',
      'Time over that of a tenth',
      'Bytes over those of a tenth',
      'CPU over that of a tenth',
      'The same, at one pace',
    ],
    rows
      .filter(({ large }) => !Number.isNaN(large.ms))
      .map((row) => [
        ...startOf(row),
        `${figure(row.size)}, ${row.contest}`,
        figure(row.large.ms),
        ...(['ms', 'bytes', 'cpu'] as const).map((what) => times(row.large[what] / row.small[what], 1)),
        times(row.atOnePace, 1),
      ]),
  );
}

export function loadTables(load: UnderLoad[]): string {
  const runs = load.map((run) => ({ ...run, start: startOf(run) }));
  return [
    markdownTable(
      [
        'Backend',
        'Round trip',
        '`connect`, ms',
        'Holds refused',
        'Holds lost',
        'Burst refused',
        'Burst, s',
        'Release behind a backlog, ms',
      ],
      runs.map(({ start, connecting, holds, burst, releaseBehind }) => [
        ...start,
        ...[connecting, holds.refused, holds.lost, burst.refused, burst.ms / 1000, releaseBehind].map(figure),
      ]),
    ),
    markdownTable(
      [
        'Backend',
        'Round trip',
        'Deadline: calls that gave up',
        'Longest wait, s',
        'Busy name: calls that timed out',
        'Longest wait, s',
        'Run once: calls that ran',
        'Longest wait, s',
      ],
      runs.map(({ start, deadline, busy, once }) => [
        ...start,
        ...[deadline.gaveUp, deadline.longest / 1000].map(figure),
        ...[busy.timedOut, busy.longest / 1000].map(figure),
        ...[once.ran, once.longest / 1000].map(figure),
      ]),
    ),
    markdownTable(
      [
        'Backend',
        'Round trip',
        'Overload: holds granted',
        'Calls refused',
        'Holds lost',
        'Least time left, s',
      ],
      runs.map(({ start, overload: { granted, refused, lost, leastLeft } }) => [
        ...start,
        ...[granted, refused, lost, leastLeft / 1000].map(figure),
      ]),
    ),
    markdownTable(
      [
        'Backend',
        'Round trip',
        'On one name',
        'Time, s',
        'Time over that of a tenth',
        'CPU over that of a tenth',
      ],
      runs.flatMap((run) =>
        CROWDS.map((what) => ({ what, ...run[what] }))
          .filter(({ large }) => !Number.isNaN(large.ms))
          .map(({ what, size, small, large }) => [
            ...run.start,
            `${figure(size)} ${what}`,
            figure(large.ms / 1000),
            times(large.ms / small.ms),
            times(large.cpu / small.cpu),
          ]),
      ),
    ),
  ].join('\n\n');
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
