import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import { expect, onTestFinished, test } from 'vitest';
import { Cluster } from '../src/cluster.js';

function tended(...chores) {
  const host = { resting: false, now: () => performance.now() };
  const cluster = new Cluster(host, { mode: 'standalone', allowEviction: false });
  const turns = chores.map(() => 0);
  cluster.tend(
    chores.map((chore, index) => ({
      async tend() {
        turns[index]++;
        await chore();
      },
    })),
  );
  onTestFinished(() => cluster.close([]));
  return { cluster, host, turns };
}

test('a part that hangs is not started twice, one that fails goes on, and neither holds up another', async () => {
  const { turns } = tended(
    () => new Promise(() => {}),
    () => Promise.reject(new Error('down')),
    () => {},
  );
  await until('three turns', () => turns[2] >= 3);
  expect(turns).toEqual([1, turns[2], turns[2]]);
});

/** A part that notes whether each of its turns came with a heartbeat. */
function calmPart() {
  const { cluster, host } = tended();
  const part = { isCalm: true, turns: [], tend: async (onBeat) => void part.turns.push(onBeat) };
  cluster.tend([part]);
  return { cluster, host, part };
}

test('after a first look, a calm part is tended only with the heartbeat, until it is hurried', async () => {
  const { cluster, part } = calmPart();
  await until('two heartbeats', () => part.turns.filter(Boolean).length >= 2);
  expect(part.turns.filter((onBeat) => !onBeat)).toHaveLength(1);
  cluster.hurry();
  await until('another turn between heartbeats', () => part.turns.filter((onBeat) => !onBeat).length === 2);
});

test('a request takes a heartbeat along only if one is nearly due', async () => {
  const { cluster, host, part } = calmPart();
  const start = host.now();
  const requestAt = async (ms) => {
    host.now = () => start + ms;
    cluster.beatIfNear(host.now());
    await Promise.resolve();
    return part.turns.length;
  };
  expect([await requestAt(100), await requestAt(800), await requestAt(900)]).toEqual([0, 1, 1]);
  cluster.rest();
  expect(await requestAt(5000)).toBe(1);
});

test('nothing is tended during a rest, and all again after it', async () => {
  const { cluster, turns } = tended(
    () => {},
    () => {},
  );
  cluster.rest();
  await sleep(500);
  expect(turns).toEqual([0, 0]);
  cluster.resume();
  await until('a turn of each', () => turns.every((count) => count > 0));
});

test.each([
  ['none are to be, as after a purge', ({ cluster }) => cluster.tend([])],
  ['the provider has begun to rest', ({ host }) => Object.assign(host, { resting: true })],
  ['the provider is closed', ({ cluster }) => cluster.close([])],
])('a part is no longer tended once %s', async (_, stop) => {
  const { turns, ...provider } = tended(() => {});
  await until('a turn', () => turns[0] > 0);
  await stop(provider);
  const before = [...turns];
  await sleep(500);
  expect(turns).toEqual(before);
});

test('a part that comes after the close is never tended', async () => {
  const { cluster } = tended();
  let turns = 0;
  await cluster.close([]);
  cluster.tend([{ tend: async () => void turns++ }]);
  await sleep(500);
  expect(turns).toBe(0);
});
