import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { markdownTable, replaceSection } from '@anylock/testbed';
import { CLIENT_FAULTS } from './client-faults.js';
import type { Row, Strike } from './row.js';
import { USUAL_ROWS } from './topologies.js';

export type Result = Pick<
  Row,
  'name' | 'grants' | 'jobsRun' | 'handOvers' | 'pairs' | 'coverage' | 'violations' | 'strikes'
>;

/** Each table's lines, as cells. The first cell is the topology. */
export type Tables = Record<keyof typeof HEADS, string[][]>;

const HEADS = {
  counts: [
    'Topology',
    'Seed',
    'Minutes',
    'Grants',
    'Jobs run',
    'Hand-overs',
    'Pairs',
    'Different pairs',
    'Violations',
    'Commit',
  ],
  'server faults': ['Topology', 'Server faults'],
  'client faults': ['Topology', ...Object.keys(CLIENT_FAULTS)],
};
const SECTIONS = Object.keys(HEADS) as (keyof Tables)[];

/** What a run in this folder strikes. A change to the docs, such as an earlier run's results, does not count. */
export function commitIn(folder: string): string {
  const git = (...words: string[]): string =>
    execFileSync('git', words, { cwd: folder, encoding: 'utf8', stdio: 'pipe' }).trim();
  try {
    const changed = git('status', '--porcelain', '--', ':/packages') !== '';
    return `${git('rev-parse', '--short', 'HEAD')}${changed ? ', changed' : ''}`;
  } catch {
    return 'unknown';
  }
}

export function tabulate(results: readonly Result[], seed: number, elapsed: number, commit: string): Tables {
  return {
    counts: results.map(({ name, grants, jobsRun, handOvers, pairs, coverage, violations }) => [
      name,
      String(seed),
      (elapsed / 60_000).toFixed(0),
      ...[grants, jobsRun, handOvers, pairs].map(withCommas),
      `${coverage.struck} of ${coverage.of}`,
      withCommas(violations),
      commit,
    ]),
    'server faults': results.map(({ name, strikes }) => [
      name,
      [...new Set(strikes.flatMap(({ server }) => server ?? []))]
        .sort()
        .map((fault) => `${fault}: ${cell(strikes.filter(({ server }) => server === fault))}`)
        .join('<br>'),
    ]),
    'client faults': results.map(({ name, strikes }) => [
      name,
      ...Object.keys(CLIENT_FAULTS).map((fault) => cell(strikes.filter(({ client }) => client === fault))),
    ]),
  };
}

export function report(tables: Tables): string {
  return [...SECTIONS.map((section) => markdownTable(HEADS[section], tables[section])), totals(tables)].join(
    '\n\n',
  );
}

/** Replaces these topologies' lines in the page, keeps the others', and sums them all afresh. */
export function writeTables(file: string, tables: Tables): void {
  const page = readFileSync(file, 'utf8');
  const merged = { ...tables };
  for (const section of SECTIONS) {
    const lines = new Map(
      [...readTable(page, section), ...tables[section]].map((cells) => [cells[0], cells]),
    );
    const names = new Set([...USUAL_ROWS, ...lines.keys()]);
    merged[section] = [...names].map((name) => lines.get(name)).filter((cells) => cells !== undefined);
    replaceSection(file, section, markdownTable(HEADS[section], merged[section]));
  }
  replaceSection(file, 'totals', totals(merged));
}

function readTable(page: string, section: string): string[][] {
  const text = page.slice(page.indexOf(`<!-- ${section} -->`), page.indexOf(`<!-- /${section} -->`));
  const lines = text.split('\n').filter((line) => line.startsWith('| '));
  return lines.slice(2).map((line) => line.slice(2, -2).split(' | '));
}

function totals({ counts }: Tables): string {
  const sum = (head: string): string => {
    const column = HEADS.counts.indexOf(head);
    return withCommas(counts.reduce((total, cells) => total + Number(cells[column]?.replaceAll(',', '')), 0));
  };
  const commits = new Set(counts.map((cells) => cells[HEADS.counts.indexOf('Commit')])).size;
  const mixed = commits > 1 ? ` These are sums over runs of ${commits} different commits.` : '';
  return `${sum('Grants')} grants, ${sum('Jobs run')} jobs run, ${sum('Hand-overs')} hand-overs, ${sum('Pairs')} fault pairs, ${sum('Violations')} violations.${mixed}`;
}

function cell(strikes: Strike[]): string {
  const longest = Math.max(...strikes.map(({ recovery }) => recovery));
  return strikes.length === 0 ? '' : `${strikes.length} (${(longest / 1000).toFixed(1)} s)`;
}

function withCommas(count: number): string {
  return count.toLocaleString('en-US');
}
