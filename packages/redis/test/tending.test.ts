import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import { expect, onTestFinished, test } from 'vitest';
import { Cluster } from '../src/cluster.js';
import { settledNode } from './support.js';

function tended(...chores) {
  const host = {
    resting: false,
    now: () => performance.now(),
    timeout: 30_000,
    renewTimeout: 30_000,
    progress() {},
  };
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

test('a heartbeat that a call takes along does not run in its context', async () => {
  const { cluster, part } = calmPart();
  const context = new AsyncLocalStorage();
  const seen = [];
  part.tend = async () => void seen.push(context.getStore());
  context.run('call', () => cluster.beatIfNear(Number.MAX_VALUE));
  await until('two turns', () => seen.length >= 2);
  expect(seen).not.toContain('call');
});

test('a part that is at work during a heartbeat makes up for it as soon as it is done', async () => {
  const { cluster, part } = calmPart();
  let finish;
  part.tend = (onBeat) =>
    new Promise((resolve) => {
      part.turns.push(onBeat);
      finish = resolve;
    });
  await until('it is at work', () => finish !== undefined);
  cluster.beatIfNear(Number.MAX_VALUE);
  await Promise.resolve();
  finish();
  await Promise.resolve();
  expect(part.turns).toEqual([false, true]);
});

test('a lost connection is looked after without waiting for the heartbeat', async () => {
  await using node = await settledNode();
  const { cluster, part } = calmPart();
  const endpoint = { mode: 'standalone', secure: false, answered: new Set(), login: () => ({}) };
  await cluster.at({ ...endpoint, host: '127.0.0.1', port: node.port });
  const hurried = () => part.turns.filter((onBeat) => !onBeat).length;
  await until('the first look', () => hurried() === 1);
  await node.call('CLIENT', 'KILL', 'TYPE', 'normal');
  await until('another turn between heartbeats', () => hurried() === 2);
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
