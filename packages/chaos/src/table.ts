import { markdownTable } from '@anylock/testbed';
import type { Outcome, Strike } from './storm.js';

function cell(strikes: Strike[], fault: string): string {
  const recoveries = strikes.filter((strike) => strike.fault === fault).map((strike) => strike.recovery);
  return recoveries.length === 0
    ? ''
    : `${recoveries.length} (${(Math.max(...recoveries) / 1000).toFixed(1)} s)`;
}

function faultsOn(side: Strike['side'], strikes: Strike[]): string[] {
  return [...new Set(strikes.filter((strike) => strike.side === side).map((strike) => strike.fault))].sort();
}

export function chaosReport(outcomes: Outcome[]): string {
  const all = outcomes.flatMap((outcome) => outcome.strikes);
  const grants = outcomes.reduce((sum, outcome) => sum + outcome.grants, 0);
  const problems = outcomes.flatMap((outcome) => outcome.problems);
  const clientFaults = faultsOn('client', all);
  return [
    `${grants.toLocaleString('en-US')} grants, ${all.length} faults, ${problems.length} violations. ` +
      'Each entry gives how often the fault struck, and the longest time from its end until locking had resumed.',
    markdownTable(
      ['Topology', 'Grants', 'Violations', 'Server faults'],
      outcomes.map(({ topology, grants, strikes, problems }) => [
        topology,
        grants.toLocaleString('en-US'),
        String(problems.length),
        faultsOn('server', strikes)
          .map((fault) => `${fault}: ${cell(strikes, fault)}`)
          .join('<br>'),
      ]),
    ),
    markdownTable(
      ['Client faults', ...clientFaults],
      outcomes.map(({ topology, strikes }) => [
        topology,
        ...clientFaults.map((fault) => cell(strikes, fault)),
      ]),
    ),
  ].join('\n\n');
}
