import { until } from '@anylock/conformance';
import type { LockProvider } from '@anylock/core';
import { diagnose, doneMarks } from '@anylock/core/adapter';
import { releasedModule } from '@anylock/testbed';
import { afterAll, expect, test } from 'vitest';
import { hashesGreedily, imitate, rewritesInfo, runsLua54 } from './imitation.js';
import {
  openThrowAwayRedis as connect,
  expectToldFirst,
  failure,
  openThrowAwayRedlock,
  proxyTo,
  settledNode,
  storedOn,
  untilWaiting,
} from './support.js';

const released = require(await releasedModule()).connect;
const [node, volatile, third] = await Promise.all([
  settledNode(),
  settledNode('maxmemory-policy volatile-lru'),
  settledNode(),
]);
afterAll(() => Promise.all([node, volatile, third].map((server) => server.stop())));

const withoutField = (name: string) =>
  rewritesInfo((info) => info.replace(new RegExp(`^${name}.*\r\n`, 'gm'), ''));
const asDragonfly = rewritesInfo((info) =>
  info
    .replace(/^(run_id|master_replid2|sync_|total_net_repl).*\r\n/gm, '')
    .replace('redis_mode', 'dragonfly_version:df-v1\r\nredis_mode'),
);

async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** Takes every step that the scripts have, on one name. */
async function useEverything(locks: LockProvider, rival: LockProvider, name: string): Promise<void> {
  const heavy = await locks.acquire(name, { permits: 5, weight: 3, label: 'a b' });
  const light = await rival.acquire(name, { permits: 4 });
  expect(await rival.tryAcquire(name, { permits: 4 })).toBeNull();
  const writer = rival.acquire(name);
  await untilWaiting(locks, name, 1);
  expect(await collect(locks.list(name))).toMatchObject([
    { name, holders: [{ weight: 3, label: 'a b', token: heavy.token }, { permits: 4 }] },
  ]);
  await new Promise((resolve) => locks.on('renewed', resolve));
  await light.release();
  await (await rival.adopt(await heavy.detach({ ttl: '1h' }))).release();
  expect((await writer).token).toBeGreaterThan(light.token);
  expect(await locks.forceRelease(name)).toBe(1);

  const options = { remember: '1h', keep: true } as const;
  await locks.runOnce(name, () => 'first', options);
  expect(await rival.runOnce(name, () => 'second', options)).toMatchObject({ value: 'first' });
  expect(await collect(doneMarks(locks, name))).toMatchObject([{ name }]);
  expect(await rival.forget(name)).toBe(true);
}

test.concurrent.for(['user:{42}', 'a}', '{}', 'same:{db}', '{ü} 100%'])(
  'on a server that matches braces greedily, the name %s works',
  async (name) => {
    await using server = await imitate(node, hashesGreedily);
    const options = { namespace: `greedy-${Buffer.from(name).toString('hex')}`, ttl: 3000 };
    await using locks = await connect(server.url, options);
    await using rival = await connect(server.url, options);
    await useEverything(locks, rival, name);
    await locks.acquire(name);
    expect(await rival.tryAcquire(encodeURIComponent(name))).not.toBeNull();
  },
);

test.concurrent('a key keeps its released form wherever that works', async () => {
  await using greedy = await imitate(node, hashesGreedily);
  for (const [url, namespace, names] of [
    [node.url, 'form-plain', ['user:{42}', 'a}']],
    [greedy.url, 'form-greedy', ['plain', 'open{', 'same:{db}']],
  ] as const) {
    await using locks = await connect(url, { namespace });
    await using old = await released(url, { namespace });
    for (const name of names) {
      await locks.acquire(name);
      expect(await old.tryAcquire(name)).toBeNull();
    }
  }
});

test.concurrent('a server that begins to match braces greedily holds off', async () => {
  await using route = await proxyTo(node);
  await using greedy = await imitate(node, hashesGreedily);
  await using locks = await connect(route.url, { namespace: 'rehashed', ttl: 5000 });
  const holder = await locks.acquire('user:{42}');
  route.refuse();
  await using rival = await connect(greedy.url, { namespace: 'rehashed', ttl: 2000 });
  await expectToldFirst(holder, rival);
});

test.concurrent.for([
  ['expire', node],
  ['have no expiry', volatile],
] as const)("everything works under Dragonfly's Lua and INFO, where keys %s", async ([, real]) => {
  using lua = runsLua54();
  await using server = await imitate(real, asDragonfly, lua);
  const options = { namespace: 'dragonfly', ttl: 3000 };
  await using locks = await connect(server.url, options);
  await using rival = await connect(server.url, options);
  expect(locks.guarantees.failover).toBe('hold-off');
  await locks.runOnce('brief', () => {}, { remember: 1 });
  await useEverything(locks, rival, 'a');
  await until('the ended mark is gone', async () => {
    await locks.check();
    return (await storedOn([real.url])('dragonfly')).length === 0;
  });
});

test.concurrent('Redlock works under Lua 5.4', async () => {
  using lua = runsLua54();
  await using server = await imitate(third, lua);
  await using dead = await proxyTo(node);
  dead.refuse();
  await using locks = await openThrowAwayRedlock([server.url, node.url, dead.url], { namespace: 'lua54' });
  const { token } = await locks.acquire('a');
  expect((await locks.inspect('a')).holders).toMatchObject([{ token }]);
});

test.concurrent('Dragonfly holds off after a restart from a snapshot, although it has no run_id', async () => {
  await using real = await settledNode();
  using lua = runsLua54();
  await using before = await imitate(real, asDragonfly, lua);
  await using locks = await connect(before.url, { ttl: 8000 });
  await real.call('SAVE');
  const holder = await locks.acquire('a');
  await before[Symbol.asyncDispose]();
  await real.restart('snapshot');
  await using after = await imitate(real, asDragonfly, lua);
  await using rival = await connect(after.url, { ttl: 2000 });
  await expectToldFirst(holder, rival);
});

test.concurrent('Dragonfly in cache mode is refused', async () => {
  const caches = rewritesInfo((info) =>
    info.replace(':noeviction', ':eviction').replace('maxmemory:0', 'maxmemory:9'),
  );
  await using server = await imitate(node, asDragonfly, caches);
  expect(await failure(connect(server.url))).toMatch(/^refused: .*can evict a held lock/);
});

test.concurrent.for([
  ['maxmemory', 'eviction', /hides its eviction policy/],
  ['run_id', 'server', /can go unnoticed/],
] as const)('verify does not call a server safe that hides its %s', async ([field, subject, detail]) => {
  await using server = await imitate(node, withoutField(field));
  await using locks = await connect(server.url, { namespace: `hides-${field}` });
  expect((await diagnose(locks)).findings.filter((finding) => finding.subject === subject)).toEqual([
    { subject, detail: expect.stringMatching(detail), fix: expect.any(String), unseen: true },
  ]);
});

test.concurrent('on a server that hides its policy, no key has an expiry', async () => {
  await using server = await imitate(node, withoutField('maxmemory'));
  await using locks = await connect(server.url, { namespace: 'hidden' });
  await locks.acquire('a');
  await locks.runOnce('job', () => {}, { remember: '1h' });
  for (const key of ['lock:a', 'done:job']) expect(await node.call('PTTL', `hidden:{db}:${key}`)).toBe(-1);
});

test.concurrent("where a proxy's INFO is not the one that a script sees, the proxy's counts", async () => {
  let readings = 0;
  const counts = rewritesInfo((info) => {
    readings++;
    return info;
  });
  await using server = await imitate(node, counts, withoutField('maxmemory'));
  await using locks = await connect(server.url, { namespace: 'two-views' });
  await locks.acquire('a');
  await until('it has asked the proxy twice more', () => readings >= 3);
  await locks.acquire('b');
  expect(await node.call('PTTL', 'two-views:{db}:lock:b')).toBe(-1);
});
