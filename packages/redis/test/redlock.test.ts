import { setImmediate as nextTurn } from 'node:timers/promises';
import { startTogether, Trial, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { MovableAddress, type RedisNode, startRedlock } from '@anylock/testbed';
import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import {
  openThrowAwayRedlock as connect,
  expectOneHolderThrough,
  expectToldFirst,
  failure,
  proxyTo,
  scoped,
  storedOn,
  targetAt,
  untilSettled,
} from './support.js';

async function startSettled() {
  const topology = scoped(await startRedlock());
  await untilSettled(...topology.nodes);
  return topology;
}

function keysOn(nodes: readonly RedisNode[]): Promise<string[]> {
  return storedOn(nodes.map((node) => node.url))('anylock');
}

test.concurrent('there is one holder through each fault of the nodes, under load', async () => {
  await using topology = scoped(await startRedlock());
  await expectOneHolderThrough(topology, Object.values(topology.faults));
});

test.concurrent.for([
  ['flushed', (node: RedisNode) => node.call('FLUSHALL')],
  ['restarted empty', (node: RedisNode) => node.restart('empty')],
] as const)('a cut-off holder of three nodes is told first although one of them was %s', async ([, wipe]) => {
  await using topology = await startSettled();
  const { nodes } = topology;
  const proxies = await Promise.all(nodes.map(proxyTo));
  await using _ = scoped({
    stop: async () => void (await Promise.all(proxies.map((proxy) => proxy.close()))),
  });
  for (const proxy of proxies.slice(3)) proxy.refuse();
  await using locks = await connect(
    proxies.map((proxy) => proxy.url),
    { ttl: 5000, timeout: 2000 },
  );
  const holder = await locks.acquire('a');
  for (const proxy of proxies) proxy.refuse();
  await wipe(nodes[0]);
  await using rival = await connect(topology.url, { ttl: 2000 });
  await expectToldFirst(holder, rival);
});

test.concurrent('a long ttl whose claims have ended does not lengthen the hold-off of wiped nodes', async () => {
  await using topology = await startSettled();
  const nodes = topology.nodes.slice(0, 3);
  const urls = nodes.map((node) => node.url);
  const daily = await connect(urls, { ttl: 86_400_000 });
  await daily.withLock('a', () => {});
  await daily.close();
  await nodes[0].restart('empty');
  await using locks = await connect(urls, { ttl: 3000 });
  await until('the node has a marker', () => nodes[0].call('EXISTS', 'anylock:{rl}:marker'));
  await nodes[1].stop();
  expect(await failure(locks.withLock('a', () => {}, { wait: 10_000 }))).toBe('no failure');
});

test.concurrent('a release does not overtake its claim on a slow node that must be greeted first', async () => {
  await using topology = await startSettled();
  const [first, second, third] = topology.nodes;
  await using slow = await proxyTo(third);
  await using locks = await connect([first.url, second.url, slow.url], { ttl: 600_000 });
  await until('all are connected', async () => {
    const { findings } = await diagnose(locks);
    return findings.every(({ subject }) => subject !== 'nodes');
  });
  slow.delay(200);
  await locks.withLock('a', () => {});
  await until('the claim has reached it', () => third.call('HEXISTS', 'anylock:{rl}:marker', 'leasesEnd'));
  await until('nothing is left on it', async () => (await keysOn([third])).length === 0, 5000);
});

test.concurrent('silent nodes are not waited for, and what they grant late is removed', async () => {
  await using topology = await startSettled();
  const silent = topology.nodes.slice(0, 2);
  // Both leases outlast the test. Only the first provider gives up its silent connections.
  await using locks = await connect(topology.url, { ttl: 600_000, timeout: 2000 });
  await using patient = await connect(topology.url, { ttl: 600_000, timeout: 100_000 });
  const early = await locks.acquire('early');
  for (const { daemon } of silent) daemon.freeze();
  await locks.withLock('late', () => {});
  await locks.acquire('taken');
  // A try that loses hears out every node that is not known to be slow: 400 node timeouts would end the test.
  for (let round = 0; round < 400; round++) expect(await patient.tryAcquire('taken')).toBeNull();
  await locks.forceRelease('taken');
  await until('their connections are given up', async () => {
    const { findings } = await diagnose(locks);
    return findings.filter(({ subject }) => subject === 'nodes').length === 2;
  });
  await early.release();
  for (const { daemon } of silent) daemon.resume();
  await until('nothing is left on any node', async () => (await keysOn(topology.nodes)).length === 0);
});

test.concurrent('tokens rise when each holder meets another majority, whatever the counters were', async () => {
  await using topology = await startSettled();
  const { nodes } = topology;
  const dead = await proxyTo(nodes[0]);
  await using other = await proxyTo(nodes[0]);
  await using _ = dead;
  dead.refuse();
  other.refuse();
  const reaching = (indexes: number[]) =>
    connect([...indexes.map((index) => nodes[index].url), dead.url, other.url]);
  await using left = await reaching([0, 1, 2]);
  await using right = await reaching([2, 3, 4]);
  const tokens: number[] = [];
  for (let round = 0; round < 20; round++) {
    // As if the clock of a node that only one of them reaches had run ahead.
    await nodes[round % 2 ? 4 : 0].call('HINCRBY', 'anylock:{rl}:marker', 'counter', 1e9);
    await (round % 2 ? right : left).withLock('a', (lock) => tokens.push(lock.token));
    await (round % 2 ? left : right).withLock('a', (lock) => tokens.push(lock.token));
  }
  expect(tokens).toEqual([...new Set(tokens)].sort((a, b) => a - b));
});

test.concurrent('a release resolves before a token in its batch has been written back', async () => {
  await using topology = await startSettled();
  const proxies = await Promise.all(topology.nodes.map(proxyTo));
  await using _ = scoped({
    stop: async () => void (await Promise.all(proxies.map((proxy) => proxy.close()))),
  });
  await using locks = await connect(
    proxies.map((proxy) => proxy.url),
    { ttl: 30_000, timeout: 30_000 },
  );
  const lock = await locks.acquire('old');
  // No two nodes will draw the same token.
  for (const [index, node] of topology.nodes.entries())
    await node.call('HINCRBY', 'anylock:{rl}:marker', 'counter', 1e9 * index);
  for (const proxy of proxies) proxy.delay(50);
  let isAdded = false;
  const added = locks.acquire('new').finally(() => (isAdded = true));
  await lock.release();
  await nextTurn();
  expect(isAdded).toBe(false);
  expect((await added).held).toBe(true);
});

test.concurrent('a routine greeting leaves the counters in step, and a new connection or marker starts from the clock', async () => {
  await using topology = await startSettled();
  const { nodes, url } = topology;
  await using locks = await connect(url, { ttl: 60_000 });
  const counters = () =>
    Promise.all(nodes.map((node) => node.call('HGET', 'anylock:{rl}:marker', 'counter')));
  await until('all have markers', async () => !(await counters()).includes(null));
  // It greets every node.
  await diagnose(locks);
  const before = await counters();
  await diagnose(locks);
  expect(await counters()).toEqual(before);

  await nodes[1].call('HSET', 'anylock:{rl}:marker', 'counter', 1);
  await nodes[1].call('CLIENT', 'KILL', 'TYPE', 'normal');
  await until(
    'it counts from the clock again',
    async () => Number((await counters())[1]) > Number(before[1]),
  );

  await nodes[0].call('FLUSHALL');
  await diagnose(locks);
  await until('it has a marker again', async () => Number((await counters())[0]) > 0);
  expect(Number((await counters())[0])).toBeGreaterThan(Number(before[0]));
});

test.concurrent('a node that may restart unseen has its counter raised by each greeting', async () => {
  await using topology = await startSettled();
  const [node] = topology.nodes;
  await node.call('ACL', 'SETUSER', 'default', '-info');
  await using locks = await connect(topology.url);
  const counter = async () => Number(await node.call('HGET', 'anylock:{rl}:marker', 'counter'));
  await until('it has a marker', async () => (await counter()) > 0);
  await node.call('HSET', 'anylock:{rl}:marker', 'counter', 1);
  await until('it counts from the clock again', async () => {
    await diagnose(locks);
    return (await counter()) > 1e15;
  });
});

test.concurrent("two nodes vote again once the address of one no longer leads to the other's server", async () => {
  await using topology = await startSettled();
  const [first, second, third] = topology.nodes;
  const address = await MovableAddress.start(third.port);
  await using _ = scoped({ stop: () => address.close() });
  await using locks = await connect([first.url, second.url, `redis://127.0.0.1:${address.port}`], {
    ttl: 3000,
  });
  const twins = async () => JSON.stringify(await diagnose(locks)).includes('the same one');
  address.moveTo(second.port);
  address.dropConnections();
  await until('they are twins', () => twins().catch((error) => error.message.includes('the same one')));

  address.moveTo(third.port);
  await first.stop();
  const attempt = () => failure(locks.withLock('a', () => {}, { wait: 200 }));
  await until('both vote', async () => (await attempt()) === 'no failure', 30_000);
});

test.concurrent('with two nodes dead all works; with three it is an outage, not busy', async () => {
  await using topology = await startSettled();
  const { nodes, url } = topology;
  await Promise.all(nodes.slice(0, 2).map((node) => node.stop()));
  await using locks = await connect(url, { timeout: 2000 });
  await using rival = await connect(url, { timeout: 2000 });
  const reader = await locks.acquire('a', { mode: 'shared' });
  expect(await rival.tryAcquire('a')).toBeNull();
  expect((await rival.inspect('a')).holders).toHaveLength(1);
  await reader.release();
  expect(await locks.runOnce('job', () => 1, { remember: 60_000 })).toMatchObject({ ran: true });
  expect(await rival.runOnce('job', () => 1, { remember: 60_000 })).toMatchObject({ reason: 'done' });
  await nodes[2].stop();
  expect(await failure(locks.tryAcquire('b'))).toMatch(/^outage/);
  expect(await failure(connect(url))).toMatch(/^outage/);
});

test.concurrent('a node that was away when a mark was forgotten does not bring it back', async () => {
  await using topology = await startSettled();
  const { nodes } = topology;
  await using away = await proxyTo(nodes[0]);
  await using locks = await connect([away.url, nodes[1].url, nodes[2].url]);
  const options = { remember: 60_000, keep: true };
  await locks.runOnce('job', () => 'first', options);
  await until('the node has the mark', () => nodes[0].call('EXISTS', 'anylock:{rl}:done:job'));
  away.refuse();
  expect(await locks.forget('job')).toBe(true);

  await nodes[1].stop();
  await using other = await connect(nodes.slice(0, 3).map((node) => node.url));
  expect(await other.runOnce('job', () => 'second', options)).toMatchObject({ ran: true });
  expect(await other.runOnce('job', () => 'third', options)).toMatchObject({ value: 'second' });
});

test.concurrent('a try that wins a minority is made again, and leaves nothing behind', async () => {
  await using topology = await startSettled();
  const { nodes } = topology;
  await Promise.all(nodes.slice(1, 3).map((node) => node.stop()));
  await using locks = await connect(topology.url);
  await nodes[0].call('SET', 'anylock:{rl}:lock:a', '1 0123456789abcdef-0 x 0 other');
  await nodes[4].call('CONFIG', 'RESETSTAT');
  expect(await locks.tryAcquire('a')).toBeNull();
  await until('the minority is released', async () => (await keysOn(nodes.slice(3))).length === 0);
  expect(await nodes[4].call('INFO', 'commandstats')).toContain('cmdstat_set:calls=4,');
});

test.concurrent('nodes can be clients, need their passwords, and must be distinct and unable to evict', async () => {
  await using topology = await startSettled();
  const { nodes, url } = topology;
  for (const node of nodes) await node.call('ACL', 'SETUSER', 'app', 'on', '>secret', '~*', '+@all');
  await using locks = await connect(url.replace('//', '//app:secret@'));
  await using rival = await connect(nodes.map((node) => new Redis(node.url, { lazyConnect: true })));
  await locks.acquire('a');
  expect(await rival.tryAcquire('a')).toBeNull();
  expect(await failure(connect(url.replace('//', '//app:wrong@')))).toMatch(/^refused: .*log-in/);

  await using alias = await proxyTo(nodes[0]);
  expect(await failure(connect([nodes[0].url, alias.url, nodes[1].url]))).toMatch(/^refused: .*the same one/);

  for (const node of nodes.slice(2)) {
    await node.call('CONFIG', 'SET', 'maxmemory', '1gb');
    await node.call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lru');
  }
  expect(await failure(connect(url))).toMatch(/^refused: .*noeviction/);
  await until('the running provider refuses too', async () =>
    /^refused: .*noeviction/.test(await failure(locks.withLock('b', () => {}))),
  );
});

test('twenty processes that start together on empty nodes take turns', async () => {
  await using topology = scoped(await startRedlock());
  await Trial.run(targetAt(topology.url), (trial) => startTogether(trial, 20));
});
