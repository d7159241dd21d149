import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import { withLocks } from '@anylock/core';
import { fencedSet } from '@anylock/redis';
import { ClusterTopology, RedisNode } from '@anylock/testbed';
import { Cluster } from 'ioredis';
import { afterAll, expect, test } from 'vitest';
import {
  openThrowAwayRedis as connect,
  expectOneHolderThrough,
  failure,
  holdOffsOf,
  scoped,
  untilSettled,
} from './support.js';

const calm = await ClusterTopology.start(60_000);
const seeds = calm.nodes.map(({ port }) => ({ host: '127.0.0.1', port }));
afterAll(() => calm.stop());

test.concurrent('there is one holder through each failover and a slot migration, under load', async () => {
  await using topology = scoped(await ClusterTopology.start());
  await expectOneHolderThrough(topology, Object.values(topology.faults));
});

test.concurrent('holds, queues, tickets and done-marks move with their slots, with no hold-off', async () => {
  await using topology = scoped(await ClusterTopology.start(60_000));
  await using locks = await connect(topology.url, { ttl: 8000 });
  const names = Array.from({ length: 24 }, (_, index) => `name-${index}`);
  for (const name of names) await locks.runOnce(name, () => {}, { remember: 60_000 });
  await until(
    'no node is under a ttl old',
    async () => Number(await topology.nodes[0].info('uptime_in_seconds')) > 10,
  );
  const holdOffs = holdOffsOf(locks);
  const holders = await Promise.all(names.map((name) => locks.acquire(name)));
  const waiters = names.map((name) => locks.withLock(name, (lock) => lock.token));
  const tickets = await Promise.all(
    names.map(async (name) => (await locks.acquire(`detached ${name}`)).detach({ ttl: '1h' })),
  );
  await topology.faults['slot migration']();
  expect(await topology.nodes[0].call('DBSIZE')).toBe(0);

  await Promise.all(tickets.map((ticket) => locks.adopt(ticket)));
  await Promise.all(holders.map((holder) => holder.release()));
  for (const [index, token] of (await Promise.all(waiters)).entries())
    expect(token).toBeGreaterThan(holders[index].token);
  for (const name of names)
    expect(await locks.runOnce(name, () => {}, { remember: 1 })).toMatchObject({ reason: 'done' });
  expect(holdOffs).toEqual([]);
});

test.concurrent('with no provider connected, a migration causes a hold-off only if a failover came before it', async () => {
  await using topology = scoped(await ClusterTopology.start(60_000));
  const names = Array.from({ length: 100 }, (_, index) => `name-${index}`);
  const holdOffsOfNewcomer = async (): Promise<number[]> => {
    await using locks = await connect(topology.url, { ttl: 3000 });
    const holdOffs = holdOffsOf(locks);
    await Promise.all(names.map((name) => locks.withLock(name, () => {})));
    return holdOffs;
  };
  await holdOffsOfNewcomer();
  await until(
    'no node is under a ttl old',
    async () => Number(await topology.nodes[5].info('uptime_in_seconds')) > 5,
  );
  await topology.migrate(2, 1, 1);
  expect(await holdOffsOfNewcomer()).toEqual([]);

  await topology.faults.takeover();
  await topology.migrate(0, 1);
  expect(await holdOffsOfNewcomer()).not.toEqual([]);
});

test.concurrent('a provider that slept through two migrations does not bring back a ttl that ended before them', async () => {
  await using topology = scoped(await ClusterTopology.start(60_000));
  const names = Array.from({ length: 100 }, (_, index) => `name-${index}`);
  await untilSettled(...topology.nodes);
  const daily = await connect(topology.url, { ttl: 86_400_000 });
  await Promise.all(names.map((name) => daily.acquire(name)));
  const listeners = async () => (await topology.nodes[0].call<string[]>('PUBSUB', 'CHANNELS')).length;
  const before = await listeners();
  await using sleeper = await connect(topology.url, { ttl: 3000 });
  await Promise.all(names.map((name) => sleeper.inspect(name)));
  await until('it rests', async () => (await listeners()) === before);
  await daily.close({ grace: 0 });
  // The second master has six of the namespace's slots, so at least one slot moves twice.
  for (const [from, slots] of [3, 7].entries()) {
    await topology.migrate(from, from + 1, slots);
    await using passing = await connect(topology.url, { ttl: 3000 });
    await Promise.all(names.map((name) => passing.inspect(name)));
  }
  const used = Promise.all(names.map((name) => sleeper.withLock(name, () => {}, { wait: 15_000 })));
  expect(await failure(used)).toBe('no failure');
});

test.concurrent('replicas that stall or stop cost no lock and no hold-off', async () => {
  await using topology = scoped(await ClusterTopology.start(60_000));
  await using locks = await connect(topology.url, { ttl: 10_000 });
  const names = Array.from({ length: 24 }, (_, index) => `name-${index}`);
  const holders = await Promise.all(names.map((name) => locks.acquire(name)));
  const holdOffs = holdOffsOf(locks);
  topology.nodes[1].daemon.freeze();
  await topology.nodes[3].stop();
  const end = performance.now() + 12_000;
  while (performance.now() < end) {
    await Promise.all(names.map((name) => locks.withLock(`other ${name}`, () => sleep(200), { wait: 0 })));
  }
  await Promise.all(holders.map((holder) => holder.release()));
  expect(holdOffs).toEqual([]);
});

test.concurrent('names with braces work singly and together', async () => {
  await using locks = await connect(calm.url, { namespace: 'braces' });
  const names = ['{x}y', 'a{}', '}{', '{', '{u0}'];
  for (const name of names) expect(await locks.withLock(name, (lock) => lock.held)).toBe(true);
  expect(await withLocks(locks, names, (held) => held.locks.map((lock) => lock.name))).toEqual(names);
});

test.concurrent('names are spread over all masters', async () => {
  await using locks = await connect(calm.url, { namespace: 'spread' });
  await Promise.all(Array.from({ length: 100 }, (_, index) => locks.acquire(`name-${index}`)));
  for (const master of calm.nodes.filter((_, index) => index % 2 === 0))
    expect((await master.call<string[]>('KEYS', 'spread:*:lock:*')).length).toBeGreaterThan(15);
});

test.concurrent('a Cluster client that has not connected, and the URL of a replica, reach the same locks', async () => {
  const options = { namespace: 'client' };
  await using locks = await connect(new Cluster([calm.nodes[0].address], { lazyConnect: true }), options);
  await using rival = await connect(`redis+cluster://${calm.nodes[1].address}`, options);
  await locks.acquire('a');
  expect(await rival.tryAcquire('a')).toBeNull();
});

test.concurrent.for(['', 'app:', '{app}:'])(
  'a fenced write works with the key prefix "%s"',
  async (keyPrefix) => {
    const client = new Cluster(seeds, { keyPrefix });
    await using _ = scoped({ stop: async () => client.disconnect() });
    for (const key of ['plain', '{tagged}:key']) {
      await fencedSet(client, { name: 'a', token: 2 }, key, 'later');
      await expect(fencedSet(client, { name: 'a', token: 1 }, key, 'earlier')).rejects.toMatchObject({
        code: 'LOCK_LOST',
      });
      expect(await client.get(key)).toBe('later');
    }
  },
);

test.concurrent('a fenced key whose braces make no tag is refused', async () => {
  const client = new Cluster(seeds, { lazyConnect: true });
  expect(await failure(fencedSet(client, { name: 'a', token: 1 }, 'a{}', 'x'))).toMatch(
    /^LOCK_INVALID: .*hash tag/,
  );
});

test.concurrent('a scheme that does not fit the server is refused, since the layouts differ', async () => {
  await using lone = scoped(await RedisNode.start());
  await untilSettled(calm.nodes[0]);
  expect(await failure(connect(calm.nodes[0].url))).toMatch(/^refused: .*redis\+cluster:/);
  expect(await failure(connect(`redis+cluster://${lone.address}`))).toMatch(/^refused: .*redis:\/\//);
});
