import { startTogether, Trial, until } from '@anylock/conformance';
import { createRedisLockProvider as connect } from '@anylock/redis';
import { RedisNode, redisTopologies } from '@anylock/testbed';
import { expect, test } from 'vitest';
import {
  expectOneHolderThrough,
  expectToldFirst,
  holdOffsOf,
  proxyTo,
  scoped,
  settledNode,
  switchTo,
  targetAt,
} from './support.js';

/** Well over the two seconds for which a fresh server holds off. */
const LONG = { ttl: 5000, timeout: 2000 };

test.concurrent('there is one holder through each fault of a lone server, under load', async () => {
  await using topology = scoped(await redisTopologies.redis());
  await expectOneHolderThrough(topology, Object.values(topology.faults));
});

test.concurrent('a stale snapshot holds off for the longest ttl in use', async () => {
  await using node = await settledNode();
  await using proxy = await proxyTo(node);
  await using locks = await connect(proxy.url, LONG);
  await node.call('SAVE');
  const holder = await locks.acquire('a');
  proxy.refuse();
  await node.restart('snapshot');
  await using rival = await connect(node.url, { ttl: 2000 });
  await expectToldFirst(holder, rival);
});

test.concurrent('after an empty restart, one client with claims holds off rivals of those that are cut off', async () => {
  await using node = await settledNode();
  await using proxy = await proxyTo(node);
  await using locks = await connect(proxy.url, LONG);
  await using witness = await connect(node.url, LONG);
  const [holder, other] = await Promise.all([locks.acquire('a'), witness.acquire('b')]);
  proxy.refuse();
  await node.restart('empty');
  await using rival = await connect(node.url, { ttl: 2000 });
  await expectToldFirst(holder, rival);
  expect(other.held).toBe(false);
});

test.concurrent('strict holds off a full ttl after an empty restart that no earlier client sees', async () => {
  await using node = await settledNode();
  await using proxy = await proxyTo(node);
  await using locks = await connect(proxy.url, LONG);
  const holder = await locks.acquire('a');
  proxy.refuse();
  await node.restart('empty');
  await using rival = await connect(`${node.url}?lock.strict=true`, LONG);
  await expectToldFirst(holder, rival);
});

test.concurrent('a client with claims that is moved to a server with an old marker holds off', async () => {
  await using blue = await settledNode();
  await using green = await settledNode();
  await (await connect(green.url, LONG)).close();
  await green.call('HINCRBY', 'anylock:{db}:marker', 'since', -3_600_000);
  await using proxy = await proxyTo(blue);
  await using route = await switchTo(blue);
  await using locks = await connect(proxy.url, LONG);
  await using moved = await connect(route.url, LONG);
  const [holder] = await Promise.all([locks.acquire('a'), moved.acquire('b')]);
  proxy.refuse();
  route.to(green);
  await expectToldFirst(holder, moved);
});

test.concurrent('a client with claims that finds the server flushed holds off everyone', async () => {
  await using node = await settledNode();
  await using locks = await connect(node.url, LONG);
  await using idle = await connect(node.url, LONG);
  const holder = await locks.acquire('a');
  await node.call('FLUSHALL');
  await until('the holder is told', () => holder.signal.aborted);
  await expect(idle.tryAcquire('b')).rejects.toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false });
});

test.concurrent('a holder whose claim is in the snapshot keeps it, and its waiter queues afresh', async () => {
  await using node = await settledNode();
  await using locks = await connect(node.url, { ttl: 4000 });
  const holder = await locks.acquire('a');
  const waiter = locks.acquire('a');
  await until('it waits', async () => (await locks.inspect('a')).waiters.length === 1);
  await node.call('SAVE');
  await node.restart('snapshot');
  const later = await locks.withLock('b', (lock) => lock.token);
  await holder.release();
  // Its first token was drawn a whole hold-off, in microseconds, below this one.
  expect(later - (await waiter).token).toBeLessThan(1_000_000);
});

test.concurrent('a fresh server holds off for at most two seconds, which a try sits out', async () => {
  await using node = scoped(await RedisNode.start());
  await using locks = await connect(node.url);
  const holdOffs = holdOffsOf(locks);
  expect(await locks.tryAcquire('a')).not.toBeNull();
  expect(holdOffs).toHaveLength(1);
  expect(holdOffs[0]).toBeLessThanOrEqual(2000);
});

test.concurrent('a new namespace on a server that has been running does not hold off', async () => {
  await using node = await settledNode();
  await using locks = await connect(node.url);
  const holdOffs = holdOffsOf(locks);
  await locks.withLock('a', () => {});
  expect(holdOffs).toEqual([]);
});

test.concurrent('a restart with no claims about costs two seconds, not a ttl, and tokens keep rising', async () => {
  await using node = await settledNode();
  await using locks = await connect(node.url);
  const before = await locks.withLock('a', (lock) => lock.token);
  await node.restart('empty');
  expect((await locks.tryAcquire('a'))?.token).toBeGreaterThan(before);
});

test.concurrent('a long ttl that is no longer in use stops lengthening the hold-off', async () => {
  await using node = await settledNode();
  await (await connect(node.url, { ttl: 500 })).close();
  await using _short = await connect(node.url, { ttl: 300 });
  const onRecord = (): Promise<number> => node.call('HEXISTS', 'anylock:{db}:marker', 'ttl:500');
  await until('it is off the record', async () => (await onRecord()) === 0);
});

test('twenty processes that start together on an empty server take turns', async () => {
  await using node = scoped(await RedisNode.start());
  await Trial.run(targetAt(node.url), (trial) => startTogether(trial, 20));
});
