import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ChurningMap } from '../src/util/churning-map.js';

const KEYS = ['', 'a', 'b', undefined];
const contents = (map) => [
  map.size,
  [...map.keys()],
  [...map.values()],
  KEYS.map((key) => [map.has(key), map.get(key)]),
];

test('it acts as a Map does, in the same order, whether it is empty, has one entry or has more', () => {
  const step = fc.tuple(fc.constantFrom('set', 'delete'), fc.constantFrom(...KEYS));
  const property = fc.property(fc.array(step, { maxLength: 30, size: 'max' }), (steps) => {
    const [ours, model] = [new ChurningMap(), new Map()];
    for (const [value, [op, key]] of steps.entries()) {
      if (op === 'delete') expect(ours.delete(key)).toBe(model.delete(key));
      else for (const map of [ours, model]) map.set(key, value);
      expect(contents(ours)).toEqual(contents(model));
    }
  });
  fc.assert(property, { seed: 20_261_231, numRuns: 200 });
});

test.for([[['a']], [['a', 'b', 'c']]])('each of %j is visited once if it is deleted on the way', ([keys]) => {
  const map = new ChurningMap();
  for (const key of keys) map.set(key, key);
  const visited = [];
  for (const key of map.values()) if (map.delete(key)) visited.push(key);
  expect([visited, map.size]).toEqual([keys, 0]);
});

test('entries that stay outlast any number that come and go', () => {
  const map = new ChurningMap();
  map.set('a', 1);
  map.set('b', 2);
  for (let turn = 0; turn < 5000; turn++) {
    map.set(`passing-${turn}`, turn);
    expect(map.delete(`passing-${turn}`)).toBe(true);
  }
  expect(contents(map)).toEqual(contents(new Map(Object.entries({ a: 1, b: 2 }))));
});
