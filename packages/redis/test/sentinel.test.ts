import { until } from '@anylock/conformance';
import { SentinelTopology, startReplica } from '@anylock/testbed';
import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import {
  openThrowAwayRedis as connect,
  expectOneHolderThrough,
  expectToldFirst,
  failure,
  holdOffsOf,
  proxyTo,
  scoped,
  untilSettled,
} from './support.js';

/** No failover happens unless it is ordered. */
const PATIENT = 60_000;

test.concurrent.for([
  ['killed master', 'manual failover'],
  ['frozen master', 'empty restart of the master', 'restarted replica'],
] as const)('there is one holder under load through: %s, %s', async (names) => {
  await using topology = scoped(await SentinelTopology.start());
  await expectOneHolderThrough(
    topology,
    names.map((name) => topology.faults[name]),
  );
});

test.concurrent('locking resumes after one hold-off on a new master that has no replica left', async () => {
  await using topology = scoped(await SentinelTopology.start());
  await using locks = await connect(topology.url, { ttl: 3000, timeout: 20_000 });
  const before = await locks.withLock('a', (lock) => lock.token);
  const { master, replica } = await topology.roles();
  const holdOffs = holdOffsOf(locks);
  await master.stop();
  await topology.untilMaster(replica);
  expect(await locks.withLock('a', (lock) => lock.token)).toBeGreaterThan(before);
  expect(holdOffs.reduce((sum, ms) => sum + ms, 0)).toBeLessThanOrEqual(3000);
});

test.concurrent('in a manual failover, a holder left on the old master is told before its rival enters', async () => {
  await using topology = scoped(await SentinelTopology.start(PATIENT));
  const { master, replica } = await topology.roles();
  await using deadEnd = await proxyTo(replica);
  deadEnd.refuse();
  const sentinels = topology.sentinels.map(({ port }) => ({ host: '127.0.0.1', port }));
  const natMap = { [replica.address]: { host: '127.0.0.1', port: deadEnd.port } };
  // So that the Sentinels cannot demote it, and it stays a second master.
  await master.call('ACL', 'SETUSER', 'default', '-slaveof', '-replicaof');
  await using locks = await connect({ sentinels, name: 'main', natMap }, { ttl: 2000, timeout: 2000 });
  await using rival = await connect(topology.url, { ttl: 2000, timeout: 20_000 });
  const holder = await locks.acquire('a');
  await topology.orderFailover();
  await topology.untilMaster(replica);
  await expectToldFirst(holder, rival);
  expect(await master.info('role')).toBe('master');
});

test.concurrent("a replica that takes the promoted one's place is no evidence while the Sentinels are out of reach", async () => {
  await using topology = scoped(await SentinelTopology.start(PATIENT));
  const { master, replica } = await topology.roles();
  await using route = await proxyTo(topology.sentinels[0]);
  await master.call('ACL', 'SETUSER', 'default', '-slaveof', '-replicaof', '-client');
  await using locks = await connect(`redis+sentinel://127.0.0.1:${route.port}/main`, { ttl: 3000 });
  await locks.withLock('a', () => {});
  route.refuse();
  await topology.orderFailover();
  await topology.untilMaster(replica);
  await using _standIn = scoped(await startReplica(master));
  expect(await failure(locks.tryAcquire('a'))).toMatch(/^outage/);
  expect(await master.info('role')).toBe('master');
});

test.concurrent('holds go on without the replica while the Sentinels answer, and the other way round', async () => {
  await using topology = scoped(await SentinelTopology.start(PATIENT));
  const { master, replica } = await topology.roles();
  await using locks = await connect(topology.url, { ttl: 3000, timeout: 20_000 });
  const holder = await locks.acquire('a');
  const renewals = async (rounds: number): Promise<void> => {
    for (let round = 0; round < rounds; round++) await new Promise((resolve) => locks.on('renewed', resolve));
    await locks.withLock('b', () => {});
  };
  await replica.stop();
  await Promise.race([renewals(4), until('it is lost', () => !holder.held)]);
  await replica.restart('empty');
  await topology.untilWhole();
  // Until its first attachment is written off, the replica might be a stand-in for one that was promoted.
  const marker = (field: string): Promise<string> => master.call('HGET', 'anylock:{db}:marker', field);
  await until('the marker shows that it is back', async () => / 2 1$/.test(await marker('replication')));
  await master.call('HINCRBY', 'anylock:{db}:marker', 'steadySince', -3_600_000);
  await Promise.race([renewals(5), until('it is lost', () => !holder.held)]);
  for (const { daemon } of topology.sentinels) daemon.freeze();
  await Promise.race([renewals(7), until('it is lost', () => !holder.held)]);
  await holder.release();
});

test.concurrent('a provider with no claims also comes to trust a replica that has reconnected', async () => {
  await using topology = scoped(await SentinelTopology.start(PATIENT));
  const { master, replica } = await topology.roles();
  await using locks = await connect(topology.url, { ttl: 3000 });
  const awake = setInterval(() => locks.inspect('a').catch(() => {}), 200);
  using _ = { [Symbol.dispose]: () => clearInterval(awake) };
  await replica.restart('empty');
  await topology.untilWhole();
  const marker = () => master.call('HGETALL', 'anylock:{db}:marker').then(String);
  await until('the marker shows that it is back', async () =>
    /replication,[^,]* 2 1(,|$)/.test(await marker()),
  );
  await master.call('HINCRBY', 'anylock:{db}:marker', 'steadySince', -3_600_000);
  // Each greeting renews the record of the provider's ttl.
  const seen = new Set();
  await until('it has greeted three times', async () => seen.add(await marker()).size > 3, 30_000);
  for (const { daemon } of topology.sentinels) daemon.freeze();
  // The Sentinels' last word, from the greeting, must be too old to serve.
  await until('it has greeted again', async () => seen.add(await marker()).size > 4, 30_000);
  await locks.withLock('a', () => {});
});

test.concurrent('a provider that wakes to find no Sentinel goes back to a master that its replicas confirm', async () => {
  await using topology = scoped(await SentinelTopology.start(PATIENT));
  const { master } = await topology.roles();
  await using locks = await connect(topology.url, { ttl: 3000 });
  await locks.withLock('a', () => {});
  await until(
    'it rests',
    async () => (await master.call<string[]>('PUBSUB', 'CHANNELS', 'anylock:*')).length === 0,
  );
  await Promise.all(topology.sentinels.map((sentinel) => sentinel.stop()));
  expect(await locks.tryAcquire('a')).not.toBeNull();
});

test.concurrent('passwords, a database, a client and a dead Sentinel work; a wrong name or scheme is explained', async () => {
  await using topology = scoped(await SentinelTopology.start(PATIENT));
  const { master } = await topology.roles();
  const [first, second, third] = topology.sentinels;
  await untilSettled(master);
  await master.call('ACL', 'SETUSER', 'app', 'on', '>data', '~*', '&*', '+@all');
  for (const sentinel of topology.sentinels)
    await sentinel.call('ACL', 'SETUSER', 'ask', 'on', '>watch', '+@all');
  await first.stop();

  const url = `${topology.url.replace('//', '//app:data@')}/2?sentinelUsername=ask&sentinelPassword=watch`;
  await using locks = await connect(url);
  await locks.acquire('a');
  const sentinels = [second, third].map(({ port }) => ({ host: '127.0.0.1', port }));
  await using rival = await connect(new Redis({ sentinels, name: 'main', db: 2, lazyConnect: true }));
  expect(await rival.tryAcquire('a')).toBeNull();

  expect(await failure(connect(url.replace('=watch', '=wrong')))).toMatch(/^refused: .*sentinelPassword/);
  expect(await failure(connect(url.replace('/main', '/other')))).toMatch(
    /^refused: .*no master named "other"/,
  );
  expect(await failure(connect(second.url))).toMatch(/^refused: .*redis\+sentinel:/);
});
