import { expect, test } from 'vitest';
import { checkQuiet, describeSteal, stealBetween, untilQuiet } from '../src/steal.js';

const BEFORE = 'cpu  100 0 50 800 10 0 5 35 70 0\ncpu0 1 2 3 4 5 6 7 8 9 10';

test('figures from a run with more than 2% of steal time are refused', () => {
  const quiet = stealBetween(BEFORE, 'cpu  600 0 150 1180 10 0 5 55 170 0\n');
  const contended = stealBetween(BEFORE, 'cpu  600 0 150 1170 10 0 5 65 170 0\n');
  expect([quiet, contended]).toEqual([0.02, 0.03]);
  expect(() => checkQuiet(quiet)).not.toThrow();
  expect(() => checkQuiet(contended)).toThrow(/Nothing was written.*3\.0%/);
});

test.for([
  { shares: [0.01], runs: 1 },
  { shares: [0.2, 0.02, 0], runs: 2 },
  { shares: [0.2, 0.1, 0.05, 0], runs: 3 },
])('a contended run is made again, up to a limit: $shares', async ({ shares, runs }) => {
  let made = 0;
  expect([await untilQuiet(async () => shares[made++], 3), made]).toEqual([shares[runs - 1], runs]);
});

test('a system that reports no steal time is not called quiet', () => {
  expect(describeSteal(stealBetween('', ''))).toBe('not reported');
});
