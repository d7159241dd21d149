import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import { MovableAddress, RedisNode } from '@anylock/testbed';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Cluster } from '../src/cluster.js';
import { Layout } from '../src/layout.js';
import { fixedLocator } from '../src/locators/locator.js';
import { Shard } from '../src/shard.js';
import { failure, openThrowAwayRedis, settledNode } from './support.js';

const endpointOf = ({ port }) => ({
  host: '127.0.0.1',
  port,
  mode: 'standalone',
  secure: false,
  answered: new Set(),
  login: () => ({}),
});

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
  cluster.upkeep.tend(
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
  cluster.upkeep.tend([part]);
  return { cluster, host, part };
}

test('after a first look, a calm part is tended only with the heartbeat, until it is hurried', async () => {
  const { cluster, part } = calmPart();
  await until('two heartbeats', () => part.turns.filter(Boolean).length >= 2);
  expect(part.turns.filter((onBeat) => !onBeat)).toHaveLength(1);
  cluster.upkeep.hurry();
  await until('another turn between heartbeats', () => part.turns.filter((onBeat) => !onBeat).length === 2);
});

test('a request takes a heartbeat along only if one is nearly due', async () => {
  const { cluster, host, part } = calmPart();
  const start = host.now();
  const requestAt = async (ms) => {
    host.now = () => start + ms;
    cluster.upkeep.beatIfNear(host.now());
    await Promise.resolve();
    return part.turns.length;
  };
  expect([await requestAt(100), await requestAt(800), await requestAt(900)]).toEqual([0, 1, 1]);
  cluster.rest();
  expect(await requestAt(5000)).toBe(1);
});

test('no upkeep runs in the context of a call that ended a rest or took a heartbeat along', async () => {
  const { cluster, part } = calmPart();
  const context = new AsyncLocalStorage();
  const seen = [];
  part.tend = async () => void seen.push(context.getStore());
  cluster.rest();
  context.run('call', () => cluster.resume());
  await until('a look and a heartbeat', () => seen.length >= 2);
  context.run('call', () => cluster.upkeep.beatIfNear(Number.MAX_VALUE));
  await until('two more heartbeats', () => seen.length >= 4);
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
  cluster.upkeep.beatIfNear(Number.MAX_VALUE);
  await Promise.resolve();
  finish();
  await Promise.resolve();
  expect(part.turns).toEqual([false, true]);
});

test('a lost connection is looked after without waiting for the heartbeat', async () => {
  await using node = await settledNode();
  const { cluster, part } = calmPart();
  await cluster.at(endpointOf(node));
  const hurried = () => part.turns.filter((onBeat) => !onBeat).length;
  await until('the first look', () => hurried() === 1);
  await node.call('CLIENT', 'KILL', 'TYPE', 'normal');
  await until('another turn between heartbeats', () => hurried() === 2);
});

test('a provider that has never reached a server has no heartbeat', async () => {
  const node = await RedisNode.start();
  await node.stop();
  const { cluster } = tended();
  await expect(cluster.at(endpointOf(node))).rejects.toThrow();
  const beat = vi.spyOn(cluster, 'live', 'get');
  cluster.upkeep.beatIfNear(Number.MAX_VALUE);
  expect(beat).not.toHaveBeenCalled();
});

test('a greeting and a redial that fall due between heartbeats are both on time', async () => {
  await using node = await settledNode();
  const { cluster, host } = tended();
  let time = 0;
  Object.assign(host, { ttl: 30_000, clientId: 'abcdef', now: () => time, claims: () => [] });
  const [layout, locator] = [new Layout('due', 'db'), fixedLocator(endpointOf(node))];
  const shard = new Shard(host, { layout, locator, cluster, strict: false, replicaAck: true });
  const { server } = await shard.open();
  // A clock that jumps would look like a frozen process.
  vi.spyOn(server, 'isUsable').mockReturnValue(true);
  const dial = vi.spyOn(server, 'isStillAtAddress');
  const isCalmAt = (ms) => {
    time = ms;
    return shard.isCalm;
  };
  expect([isCalmAt(8500), isCalmAt(9500), isCalmAt(10_100)]).toEqual([true, false, false]);
  await shard.tend(false);
  expect([dial.mock.calls.length, shard.isCalm]).toEqual([1, true]);

  // From here on the redial is due at 20.1 s, and the greeting at 23 s.
  time = 13_000;
  await shard.forecast();
  expect([isCalmAt(19_500), isCalmAt(21_500), isCalmAt(22_500)]).toEqual([false, true, false]);
});

test.for([
  ['has worked with it', false],
  ['has never got further', true],
])(
  'a provider leaves a master that refuses writes once its address has moved, if it %s',
  async ([, lazy]) => {
    await using old = await settledNode();
    await using next = await settledNode();
    const address = await MovableAddress.start(old.port);
    onTestFinished(() => address.close());
    await using locks = await openThrowAwayRedis(`redis://127.0.0.1:${address.port}`, { ttl: 3000, lazy });
    await old.call('CONFIG', 'SET', 'min-replicas-to-write', 1);
    const attempt = () => failure(locks.withLock('a', () => {}, { wait: 200 }));
    expect(await attempt()).not.toBe('no failure');
    address.moveTo(next.port);
    await until('it has a lock', async () => (await attempt()) === 'no failure', 30_000);
  },
);

test.for([
  ['refuses every greeting', ['min-replicas-to-write 1'], undefined],
  ['looks like the twin of another', [], () => expect.unreachable('twins')],
])('a node that %s is dialled at the usual pace, and keeps its connection', async ([, config, vet]) => {
  await using node = await settledNode(...config);
  const { cluster, host } = tended();
  Object.assign(host, { ttl: 3000, clientId: 'abcdef', claims: () => [] });
  const [layout, locator] = [new Layout('refusing', 'rl'), fixedLocator(endpointOf(node))];
  const shard = new Shard(host, { layout, locator, cluster, strict: false, replicaAck: true, vet });
  const server = await cluster.at(endpointOf(node));
  const dial = vi.spyOn(server, 'isStillAtAddress');
  await until('it has dialled the address twice', async () => {
    await expect(shard.open()).rejects.toThrow();
    return dial.mock.calls.length >= 2 || server.main.closed;
  });
  expect(server.main.closed).toBe(false);
  expect(host.now() - server.dialledAt).toBeGreaterThanOrEqual(2000);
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
  ['none are to be, as after a purge', ({ cluster }) => cluster.upkeep.tend([])],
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
  cluster.upkeep.tend([{ tend: async () => void turns++ }]);
  await sleep(500);
  expect(turns).toBe(0);
});
