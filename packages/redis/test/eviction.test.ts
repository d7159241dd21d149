import { until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { type RedisNode, releasedModule } from '@anylock/testbed';
import { expect, test, vi } from 'vitest';
import {
  openThrowAwayRedis as connect,
  expectToldFirst,
  failure,
  holdOffsOf,
  openThrowAwayRedlock,
  proxyTo,
  settledNode,
  storedOn,
  untilWaiting,
} from './support.js';

// These tests do little but wait.
vi.setConfig({ maxConcurrency: 12 });

const released = require(await releasedModule()).connect;

const HOUR = { remember: '1h', keep: true } as const;
const LIMIT = 'maxmemory 5mb';

function cache(policy = 'volatile-lru') {
  return settledNode(LIMIT, `maxmemory-policy ${policy}`);
}

/** Writes cache keys, which end later than any lock, until thousands more have been evicted. */
async function press(node: RedisNode): Promise<void> {
  const fill = `for i = 1, 500 do redis.call('SET', ARGV[1] .. i, string.rep('x', 2000), 'EX', 864000) end`;
  const enough = Number(await node.info('evicted_keys')) + 2000;
  while (Number(await node.info('evicted_keys')) < enough) await node.call('EVAL', fill, 0, Math.random());
}

async function expiriesOn(node: RedisNode): Promise<number[]> {
  const each = `local all = redis.call('KEYS', 'anylock:*') for i, key in ipairs(all) do all[i] = redis.call('PTTL', key) end return all`;
  return [...new Set(await node.call<number[]>('EVAL', each, 0))];
}

test.concurrent.for(['volatile-lru', 'volatile-ttl', 'volatile-random'])(
  'under %s, thousands of cache keys are evicted, and no claim or done-mark is',
  async (policy) => {
    await using node = await cache(policy);
    await using locks = await connect(node.url);
    await using rival = await connect(node.url);
    const names = Array.from({ length: 100 }, (_, index) => `name-${index}`);
    await Promise.all(names.map((name) => locks.runOnce(name, () => name, HOUR)));
    const holders = await Promise.all(names.map((name) => locks.acquire(name)));
    const ticket = await (await locks.acquire('detached')).detach({ ttl: '1h' });
    const waiter = rival.acquire(names[0]);
    await untilWaiting(locks, names[0], 1);
    await press(node);

    expect(await expiriesOn(node)).toEqual([-1]);
    for (const name of names) expect(await rival.tryAcquire(name)).toBeNull();
    await Promise.all(holders.map((holder) => holder.release()));
    await (await waiter).release();
    await (await rival.adopt(ticket)).release();
    for (const name of names)
      expect(await rival.runOnce(name, () => '', HOUR)).toMatchObject({ value: name });
    const { findings } = await diagnose(locks);
    expect(findings.filter(({ subject }) => subject === 'eviction')).toEqual([
      { subject: 'eviction', detail: expect.stringContaining('locks there have none') },
    ]);
  },
);

test.concurrent('Redlock keeps its claims and marks on nodes that evict', async () => {
  const nodes = await Promise.all([cache(), cache(), cache()]);
  await using _first = nodes[0];
  await using _second = nodes[1];
  await using _third = nodes[2];
  const urls = nodes.map((node) => node.url);
  await using locks = await openThrowAwayRedlock(urls);
  await using rival = await openThrowAwayRedlock(urls);
  const holder = await locks.acquire('a');
  await locks.runOnce('job', () => 1, HOUR);
  await Promise.all(nodes.map(press));
  expect(await rival.tryAcquire('a')).toBeNull();
  expect(await rival.runOnce('job', () => 2, HOUR)).toMatchObject({ value: 1 });
  await holder.release();
});

test.concurrent('what a dead process left is swept by the next, however briefly that lives', async () => {
  await using node = await cache();
  await using route = await proxyTo(node);
  await using dead = await connect(route.url, { ttl: 4000, timeout: 2000 });
  const names = Array.from({ length: 100 }, (_, index) => `name-${index}`);
  await Promise.all(names.map((name) => dead.runOnce(name, () => {}, { remember: 1000 })));
  await dead.runOnce('kept', () => {}, HOUR);
  await Promise.all(names.map((name) => dead.acquire(name)));
  route.refuse();
  const [seconds] = await node.call<string[]>('TIME');
  await until(
    'all have ended',
    async () => Number((await node.call<string[]>('TIME'))[0]) > Number(seconds) + 5,
  );
  await (await connect(node.url)).close();
  expect((await storedOn([node.url])('anylock')).sort()).toEqual([
    'anylock:{db}:done:kept',
    'anylock:{db}:ends',
  ]);
});

// On its own: on a slow machine its burst of calls can stall the event loop for a whole short ttl.
test('sweeps keep up with many ended marks, and leave a claim that is renewed', async () => {
  await using node = await cache();
  const busy = await connect(node.url, { timeout: 30_000 });
  await Promise.all(
    Array.from({ length: 1500 }, (_, at) => busy.runOnce(`job-${at}`, () => {}, { remember: 6000 })),
  );
  await busy.close();
  // Its first lease ends before the marks do.
  await using locks = await connect(node.url, { ttl: 4000, timeout: 30_000 });
  const holder = await locks.acquire('a');
  await until(
    'only the claim and the index are left',
    async () => (await storedOn([node.url])('anylock')).length === 2,
    19_000,
  );
  await holder.release();
  expect(await storedOn([node.url])('anylock')).toEqual([]);
});

test.concurrent('a released process with allowEviction takes turns with a new one, and gives its keys no expiry', async () => {
  await using node = await cache();
  await using locks = await connect(node.url);
  await using old = await released(node.url, { allowEviction: true, ttl: 60_000 });
  const first = await old.acquire('a');
  expect(await locks.tryAcquire('a')).toBeNull();
  const second = locks.acquire('a');
  await untilWaiting(locks, 'a', 1);
  await first.release();
  await second;
  expect(await old.tryAcquire('a', { mode: 'shared' })).toBeNull();
  const third = old.acquire('a');
  await untilWaiting(old, 'a', 1);
  await locks.runOnce('job', () => 1, HOUR);
  expect(await expiriesOn(node)).toEqual([-1]);
  await press(node);
  expect((await old.inspect('a')).waiters).toHaveLength(1);
  expect(await old.runOnce('job', () => 2, { remember: 1 })).toMatchObject({ reason: 'done' });
  await (await second).release();
  await (await third).release();
});

test.concurrent('a policy that becomes volatile costs no lock, no mark and no pause, also for a holder that is cut off', async () => {
  await using node = await settledNode(LIMIT);
  await using route = await proxyTo(node);
  await using cutOff = await connect(route.url, { timeout: 2000 });
  await using locks = await connect(node.url);
  const holdOffs = holdOffsOf(locks);
  const [holder] = await Promise.all([locks.acquire('a'), cutOff.acquire('b')]);
  await locks.runOnce('job', () => 1, HOUR);
  route.refuse();
  await node.call('CONFIG', 'SET', 'maxmemory-policy', 'volatile-ttl');
  await until('no key has an expiry', async () => String(await expiriesOn(node)) === '-1', 5000);
  await until(
    'that is noted',
    async () => !(await node.call('HEXISTS', 'anylock:{db}:marker', 'expiriesLeft')),
  );
  await press(node);
  await using rival = await connect(node.url);
  expect(await rival.tryAcquire('b')).toBeNull();
  expect(await rival.runOnce('job', () => 2, HOUR)).toMatchObject({ value: 1 });
  await holder.release();
  await locks.withLock('a', () => {});
  expect(holdOffs).toEqual([]);
});

test.concurrent('a server that evicted keys before anyone saw its new policy holds off', async () => {
  await using node = await settledNode(LIMIT);
  await using route = await proxyTo(node);
  await using locks = await connect(route.url, { ttl: 12_000, timeout: 2000 });
  const holder = await locks.acquire('a');
  route.refuse();
  await node.call('CONFIG', 'SET', 'maxmemory-policy', 'volatile-ttl');
  await press(node);
  expect(await node.call('EXISTS', 'anylock:{db}:lock:a')).toBe(0);
  await using rival = await connect(node.url, { ttl: 2000, timeout: 2000 });
  expect(await failure(rival.tryAcquire('a'))).toMatch(/^refused: .*begun to evict/);
  await expectToldFirst(holder, rival);
});

test.concurrent('what was stored with no expiry is still swept once the server evicts nothing', async () => {
  await using node = await cache();
  await using before = await connect(node.url);
  await before.runOnce('job', () => {}, { remember: 1000 });
  await before.close();
  await node.call('CONFIG', 'SET', 'maxmemory-policy', 'noeviction');
  await using locks = await connect(node.url, { ttl: 1000 });
  await until('it is gone', async () => {
    await locks.check();
    return (await storedOn([node.url])('anylock')).length === 0;
  });
});

test.concurrent('a user without the commands of the index is told so, unless the risk is accepted', async () => {
  await using node = await cache();
  await node.call('ACL', 'SETUSER', 'app', 'on', '>secret', '~*', '&*', '+@all', '-zrem');
  const url = `redis://app:secret@${node.address}`;
  expect(await failure(connect(url))).toMatch(/^refused: .*\+zadd \+zrem \+zrangebyscore/);
  await using locks = await connect(url, { allowEviction: true });
  await locks.withLock('a', () => {});
  expect(await storedOn([node.url])('anylock')).toEqual([]);
});

test.concurrent('with nothing left to evict, new claims are refused, while holders renew and hand off', async () => {
  await using node = await cache();
  await using locks = await connect(node.url, { ttl: 15_000 });
  const holder = await locks.acquire('a');
  const waiter = locks.acquire('a');
  await untilWaiting(locks, 'a', 1);
  await node.call('CONFIG', 'SET', 'maxmemory', 1);
  expect(await failure(locks.tryAcquire('b'))).toMatch(/^refused: .*memory limit/);
  await new Promise((resolve) => locks.on('renewed', resolve));
  await holder.release();
  await (await waiter).release();
});
