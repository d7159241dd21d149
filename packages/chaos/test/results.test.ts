import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { docsPath, scratchFolder } from '@anylock/testbed';
import { expect, test } from 'vitest';
import { Deck } from '../dist/deck.js';
import { commitIn, tabulate, writeTables } from '../dist/table.js';
import { USUAL_ROWS } from '../dist/topologies.js';

test('a deck deals every pair once before any comes again, in an order that its seed fixes', () => {
  const deal = (seed) => {
    const deck = new Deck(['a', 'b', 'c'], ['x', 'y'], seed);
    return Array.from({ length: 12 }, () => deck.deal());
  };
  const pairs = deal(1).map(({ server, client }) => server + client);
  for (const pass of [pairs.slice(0, 6), pairs.slice(6)])
    expect(pass.sort()).toEqual(['ax', 'ay', 'bx', 'by', 'cx', 'cy']);
  expect(deal(1)).toEqual(deal(1));
  expect(deal(1)).not.toEqual(deal(2));
});

test('a pair whose faults did not overlap is dealt again', () => {
  const deck = new Deck(['a'], ['x'], 1);
  const script = deck.deal();
  deck.takeBack(script);
  expect(deck.dealtAll).toBe(false);
  expect(deck.deal()).toEqual({ ...script, order: 'client first' });
  expect(deck.dealtAll).toBe(true);
});

test("a rerun of one topology replaces its own lines in the page, and the page's totals", () => {
  const file = join(scratchFolder('chaos'), 'chaos.md');
  copyFileSync(docsPath('chaos.md'), file);
  const result = (name, grants, violations) => ({
    name,
    grants,
    violations,
    jobsRun: 0,
    handOvers: 0,
    pairs: 0,
    coverage: { struck: 1, of: 1 },
    strikes: [{ server: 'restart', client: 'delay', recovery: 1500 }],
  });
  const first = USUAL_ROWS.map((name) => (name === 'etcd' ? result(name, 7, 3) : result(name, 1000, 0)));
  writeTables(file, tabulate(first, 1, 0, 'aaaaaaa'));
  const before = readFileSync(file, 'utf8').split('\n');
  writeTables(file, tabulate([result('etcd', 2000, 0)], 2, 0, 'bbbbbbb'));
  const after = readFileSync(file, 'utf8').split('\n');
  expect(after.filter((line, index) => line !== before[index])).toEqual([
    `${USUAL_ROWS.length + 1},000 grants, 0 jobs run, 0 hand-overs, 0 fault pairs, 0 violations. These are sums over runs of 2 different commits.`,
    '| etcd | 2 | 0 | 2,000 | 0 | 0 | 0 | 1 of 1 | 0 | bbbbbbb |',
  ]);
});

test('a result names its commit, and says so if the code differs from it', () => {
  const folder = scratchFolder('chaos');
  const git = (words) => execFileSync('git', words.split(' '), { cwd: folder, encoding: 'utf8' }).trim();
  git('init --quiet');
  expect(commitIn(folder)).toBe('unknown');
  git('-c user.name=test -c user.email=test@example.com commit --quiet --allow-empty -m First');
  const commit = git('rev-parse --short HEAD');
  writeFileSync(join(folder, 'chaos.md'), '');
  expect(commitIn(folder)).toBe(commit);
  mkdirSync(join(folder, 'packages'));
  writeFileSync(join(folder, 'packages/new.ts'), '');
  expect(commitIn(folder)).toBe(`${commit}, changed`);
});
