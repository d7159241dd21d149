import { until } from '@anylock/conformance';
import { doneMarks } from '@anylock/core/adapter';
import { ClusterTopology } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';
import { openThrowAwayRedis, openThrowAwayRedlock, proxyTo, settledNode, storedOn } from './support.js';

const [cluster, ...nodes] = await Promise.all([
  ClusterTopology.start(60_000),
  settledNode(),
  settledNode(),
  settledNode(),
]);
afterAll(() => Promise.all([cluster, ...nodes].map((server) => server.stop())));

/** More than one page of a scan. */
const NAMES = Array.from({ length: 1500 }, (_, index) => `name-${index}`).sort();
const urls = nodes.map((node) => node.url);

describe.for([
  ['one server', (options) => openThrowAwayRedis(urls[0], options), nodes.slice(0, 1)],
  ['a Cluster', (options) => openThrowAwayRedis(cluster.url, options), cluster.nodes],
  ['Redlock', (options) => openThrowAwayRedlock(urls, options), nodes],
] as const)('on %s', ([title, open, servers]) => {
  test.for([
    ['locks', (locks) => locks.list(), (locks, name) => locks.acquire(name)],
    ['done-marks', doneMarks, (locks, name) => locks.runOnce(name, () => {}, { remember: '1h' })],
  ] as const)('a listing of %s goes on after its connections have ended', async ([what, list, store]) => {
    const options = { namespace: `${title}-${what}`.replaceAll(' ', '-'), timeout: 30_000 };
    const locks = await open(options);
    await Promise.all(NAMES.map((name) => store(locks, name)));
    await using reader = await open(options);
    const found = [];
    for await (const { name } of list(reader))
      if (found.push(name) === 1)
        await Promise.all(servers.map((server) => server.call('CLIENT', 'KILL', 'TYPE', 'normal')));
    await locks.close({ grace: 0 });
    expect(found.sort()).toEqual(NAMES);
  });
});

test('a listing goes on after its provider has rested during a slow step', async () => {
  const [node] = nodes;
  const locks = await openThrowAwayRedis(node.url, { namespace: 'slow', timeout: 30_000 });
  await Promise.all(NAMES.map((name) => locks.acquire(name)));
  const clients = async () => Number(await node.info('connected_clients'));
  const others = await clients();
  await using reader = await openThrowAwayRedis(node.url, { namespace: 'slow', ttl: 3000 });
  const found = [];
  for await (const { name } of reader.list())
    if (found.push(name) === 1) await until('it has hung up', async () => (await clients()) <= others);
  await locks.close({ grace: 0 });
  expect(found.sort()).toEqual(NAMES);
});

test.for([1, 2])(
  'a listing succeeds although the sockets to %i later servers were dropped silently',
  async (count) => {
    await using second = await proxyTo(nodes[1]);
    await using third = await proxyTo(nodes[2]);
    const options = { namespace: `dropped-${count}`, timeout: 12_000 };
    await using locks = await openThrowAwayRedlock([urls[0], second.url, third.url], options);
    await until('every node votes', () =>
      locks.withLock('early', async () => (await storedOn(urls)(options.namespace)).length === 3),
    );
    await using _ = await locks.acquire('listed');
    for (const route of [second, third].slice(0, count)) route.forget();
    const found = [];
    for await (const { name } of locks.list()) found.push(name);
    expect(found).toEqual(['listed']);
  },
);

describe('a listing that finds little, and loses its connection after each page,', () => {
  async function interrupted(rights) {
    await using node = await settledNode();
    await node.call('EVAL', 'for n = 1, 25000 do redis.call("SET", "other:" .. n, "") end', '0');
    await node.call('ACL', 'SETUSER', 'lister', 'on', '>secret', '~*', '&*', '+@all', rights);
    await using locks = await openThrowAwayRedis(node.url.replace('//', '//lister:secret@'));
    let pages = 0;
    // The provider's own listings hide their empty pages.
    for await (const _ of locks[Symbol.for('anylock.engine')].listMarks('')) {
      await node.call('CLIENT', 'KILL', 'USER', 'lister');
      pages++;
    }
    return pages;
  }

  test('goes on to its end', async () => {
    expect(await interrupted('+info')).toBeGreaterThan(22);
  });

  test('gives up if it cannot tell that the server is the same, and so has to start over', async () => {
    await expect(interrupted('-info')).rejects.toThrow('keeps having to start over');
  });
});
