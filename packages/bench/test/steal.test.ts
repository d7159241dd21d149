import { expect, test } from 'vitest';
import { checkQuiet, describeSteal, stealBetween, stealDuring } from '../src/steal.js';

const BEFORE = 'cpu  100 0 50 800 10 0 5 35 70 0\ncpu0 1 2 3 4 5 6 7 8 9 10';

test('figures from a run with more than 2% of steal time are refused', () => {
  const quiet = stealBetween(BEFORE, 'cpu  600 0 150 1180 10 0 5 55 170 0\n');
  const contended = stealBetween(BEFORE, 'cpu  600 0 150 1170 10 0 5 65 170 0\n');
  expect([quiet, contended]).toEqual([0.02, 0.03]);
  expect(() => checkQuiet(quiet)).not.toThrow();
  expect(() => checkQuiet(contended)).toThrow(/Nothing was written.*3\.0%/);
});

test.for([
  { stolen: [1], runs: 1, share: 0.01 },
  { stolen: [20, 2, 0], runs: 2, share: 0.02 },
  { stolen: [20, 10, 5, 0], runs: 3, share: 0.05 },
])('a contended run is made again, up to a limit: $stolen', async ({ stolen, runs, share }) => {
  const seen = { runs: 0, steal: 0 };
  const task = async () => {
    seen.steal += stolen[seen.runs++];
  };
  const read = () => `cpu  ${100 * seen.runs - seen.steal} 0 0 0 0 0 0 ${seen.steal}`;
  expect([await stealDuring(task, 3, read), seen.runs]).toEqual([share, runs]);
});

test('a system that reports no steal time is not called quiet', () => {
  expect(describeSteal(stealBetween('', ''))).toBe('not reported');
});
