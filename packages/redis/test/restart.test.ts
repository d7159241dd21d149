import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { startTogether, Trial, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { RedisNode, redisTopologies, startRedlock } from '@anylock/testbed';
import { expect, test, vi } from 'vitest';
import {
  openRedis as connect,
  expectOneHolderThrough,
  expectToldFirst,
  failure,
  holdOffsOf,
  openRedlock,
  proxyTo,
  scoped,
  settledNode,
  switchTo,
  targetAt,
} from './support.js';

// These tests do little but wait.
vi.setConfig({ maxConcurrency: 12 });

/** Well above every fixed time in the adapter. */
const LONG = { ttl: 10_000, timeout: 2000 };
/** As `LONG`, for a provider that must not begin by waiting, or whose test is of what works without `strict`. */
const LAX = { ...LONG, strict: false };
const DAY = { ttl: 86_400_000 };
const MARKER = 'anylock:{db}:marker';

async function ttlsOnRecord(node: RedisNode): Promise<number[]> {
  const fields = await node.call<string[]>('HKEYS', MARKER);
  return fields.filter((field) => field.startsWith('ttl:')).map((field) => Number(field.split(':')[1]));
}

test.concurrent('there is one holder through each fault of a lone server, under load', async () => {
  await using topology = scoped(await redisTopologies.redis());
  await expectOneHolderThrough(topology, Object.values(topology.faults));
});

test.concurrent('a stale snapshot holds off for the longest ttl in use', async () => {
  await using node = await settledNode();
  await using proxy = await proxyTo(node);
  await using locks = await connect(proxy.url, LAX);
  await node.call('SAVE');
  const holder = await locks.acquire('a');
  proxy.refuse();
  await node.restart('snapshot');
  await using rival = await connect(node.url, { ttl: 2000 });
  expect(await failure(rival.tryAcquire('a'))).toMatch(/^refused: .*restarted from saved data/);
  await expectToldFirst(holder, rival);
});

test.concurrent('after an empty restart, one client with claims holds off rivals of those that are cut off', async () => {
  await using node = await settledNode();
  await using proxy = await proxyTo(node);
  await using locks = await connect(proxy.url, LAX);
  await using witness = await connect(node.url, LAX);
  const [holder, other] = await Promise.all([locks.acquire('a'), witness.acquire('b')]);
  proxy.refuse();
  await node.restart('empty');
  await using rival = await connect(node.url, { ttl: 2000 });
  await expectToldFirst(holder, rival);
  expect(other.held).toBe(false);
});

test.concurrent.for<[string, object[]]>([
  ['nobody', []],
  ['a process that only looks, with a short ttl', [{ ttl: 100 }]],
  ['a provider that is not strict', [LAX]],
])(
  'a holder that is cut off during an empty restart is told first, when %s comes before its rival',
  async ([, others]) => {
    await using node = await settledNode();
    await using proxy = await proxyTo(node);
    await using locks = await connect(proxy.url, LAX);
    const holder = await locks.acquire('a');
    proxy.refuse();
    await node.restart('empty');
    for (const options of others) await (await connect(node.url, options)).close();
    await using rival = await connect(node.url, LONG);
    expect(await failure(rival.tryAcquire('a'))).toMatch(/^refused: .*restarted without its data/);
    await expectToldFirst(holder, rival);
  },
);

test.concurrent('a rival with a longer ttl lengthens the hold-off that a shorter one began', async () => {
  await using node = await settledNode();
  await using proxy = await proxyTo(node);
  await using locks = await connect(proxy.url, LAX);
  const holder = await locks.acquire('a');
  proxy.refuse();
  await node.restart('empty');
  await using hasty = await connect(node.url, { ttl: 5000, timeout: 2000 });
  expect(await failure(hasty.tryAcquire('a'))).toMatch(/^refused/);
  await using rival = await connect(node.url, LONG);
  expect(await failure(rival.tryAcquire('a'))).toMatch(/^refused/);
  await expectToldFirst(holder, hasty);
});

test.concurrent.for([true, false])(
  'a rival holds off for its own ttl although a shorter one, with strict %s, has been granted locks',
  async (strict) => {
    await using node = await settledNode();
    await using proxy = await proxyTo(node);
    await using locks = await connect(proxy.url, { strict: false });
    const holder = await locks.acquire('a');
    proxy.refuse();
    await node.restart('empty');
    await using hasty = await connect(node.url, { ttl: 2000, strict });
    await hasty.withLock('b', () => {});
    await using rival = await connect(node.url);
    expect(await failure(rival.tryAcquire('a'))).toMatch(/^refused: .*restarted without its data/);
    expect(holder.held).toBe(true);
  },
);

test.concurrent('a long ttl does not begin a hold-off anew', async () => {
  await using node = await settledNode();
  await using locks = await connect(node.url, { ttl: 2000 });
  await locks.withLock('a', () => {});
  await using patient = await connect(node.url, DAY);
  expect(await patient.tryAcquire('a')).not.toBeNull();
});

test.concurrent('a cut-off Redlock holder is told first although all the nodes restart empty', async () => {
  await using topology = scoped(await startRedlock());
  const nodes = topology.nodes.slice(0, 3);
  const proxies = await Promise.all(nodes.map(proxyTo));
  await using _ = scoped({
    stop: async () => void (await Promise.all(proxies.map((proxy) => proxy.close()))),
  });
  await using locks = await openRedlock(
    proxies.map((proxy) => proxy.url),
    LAX,
  );
  const holder = await locks.acquire('a');
  for (const proxy of proxies) proxy.refuse();
  await Promise.all(nodes.map((node) => node.restart('empty')));
  await using rival = await openRedlock(
    nodes.map((node) => node.url),
    LONG,
  );
  await expectToldFirst(holder, rival);
});

test.concurrent.for<[string, (node: RedisNode) => Promise<unknown>]>([
  ['an empty restart', (node) => node.restart('empty')],
  ['FLUSHALL', (node) => node.call('FLUSHALL')],
])("after %s, a provider with no claims reports a cut-off holder's ttl", async ([, wipe]) => {
  await using node = await settledNode();
  await using proxy = await proxyTo(node);
  await using locks = await connect(proxy.url, LAX);
  const holder = await locks.acquire('a');
  await using _witness = await connect(node.url, { ...DAY, strict: false });
  proxy.refuse();
  await wipe(node);
  await until('the witness has been there', () => node.call('EXISTS', MARKER), 5000);
  await using rival = await connect(node.url, { ttl: 2000, strict: false });
  await expectToldFirst(holder, rival);
});

test.concurrent('a client with claims that is moved to a server with an old marker holds off', async () => {
  await using blue = await settledNode();
  await using green = await settledNode();
  await (await connect(green.url, LAX)).close();
  await green.call('HINCRBY', 'anylock:{db}:marker', 'since', -3_600_000);
  await using proxy = await proxyTo(blue);
  await using route = await switchTo(blue);
  await using locks = await connect(proxy.url, LAX);
  await using moved = await connect(route.url, LAX);
  const [holder] = await Promise.all([locks.acquire('a'), moved.acquire('b')]);
  proxy.refuse();
  route.to(green);
  await expectToldFirst(holder, moved);
});

test.concurrent('a client with claims that finds the server flushed holds off everyone', async () => {
  await using node = await settledNode();
  await using locks = await connect(node.url, LAX);
  await using idle = await connect(node.url, LAX);
  const holder = await locks.acquire('a');
  await node.call('FLUSHALL');
  await until('the holder is told', () => holder.signal.aborted);
  expect(await failure(idle.tryAcquire('b'))).toMatch(/^refused: .*lost its data while running/);
});

test.concurrent('a holder whose claim is in the snapshot keeps it, and its waiter queues afresh', async () => {
  await using node = await settledNode();
  await using locks = await connect(node.url, { ttl: 4000, strict: false });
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

test.concurrent('a throw-away server holds off for at most two seconds, which a try sits out', async () => {
  await using node = scoped(await RedisNode.start());
  await using locks = await connect(`${node.url}?lock.strict=false`);
  const holdOffs = holdOffsOf(locks);
  expect(await locks.tryAcquire('a')).not.toBeNull();
  expect(holdOffs).toHaveLength(1);
  expect(holdOffs[0]).toBeLessThanOrEqual(2000);
});

test.concurrent.for([
  ['redis', true, 1],
  ['redlock', true, 1],
  ['redis', false, 0],
] as const)(
  'on a new server, %s with strict %s gives %i process warning',
  async ([scheme, strict, count]) => {
    await using topology = scoped(await startRedlock());
    const url = scheme === 'redis' ? topology.nodes[0].url : topology.url;
    const program = `
    const { connect } = require(${JSON.stringify(targetAt(url).module)});
    Promise.all(['one', 'two'].map(async (namespace) => {
      const locks = await connect(process.argv[1], { namespace, strict: ${strict} });
      await locks.withLock('a', () => {}, { wait: 300 }).catch(() => {});
      await locks.close();
    }));`;
    const { stderr } = await promisify(execFile)(process.execPath, ['-e', program, url]);
    expect(stderr.match(/Warning: .*lock\.strict=false/g) ?? []).toHaveLength(count);
  },
);

test.concurrent('verify shows a hold-off that is running, and that strict is off', async () => {
  await using node = await settledNode();
  await using locks = await connect(node.url, LAX);
  await node.call('FLUSHALL');
  expect((await diagnose(locks)).findings.filter(({ subject }) => subject === 'hold-off')).toMatchObject([
    { detail: expect.stringMatching(/lost its data while running, and grants no lock for \d+ ms/) },
    { fix: expect.stringContaining('lock.strict=false') },
  ]);
});

test.concurrent('a new namespace on a server that is older than the ttl does not hold off', async () => {
  await using node = await settledNode();
  await using locks = await connect(node.url, { ttl: 2000 });
  const holdOffs = holdOffsOf(locks);
  await locks.withLock('a', () => {});
  expect(holdOffs).toEqual([]);
});

test.concurrent('an empty restart costs at most one ttl, and tokens keep rising', async () => {
  await using node = await settledNode();
  await using locks = await connect(node.url, LAX);
  const before = await locks.withLock('a', (lock) => lock.token);
  const holdOffs = holdOffsOf(locks);
  await node.restart('empty');
  expect(await locks.withLock('a', (lock) => lock.token)).toBeGreaterThan(before);
  expect(holdOffs.reduce((sum, ms) => sum + ms, 0)).toBeLessThanOrEqual(LAX.ttl);
});

test.concurrent.for<[string, object, (locks: Awaited<ReturnType<typeof connect>>) => Promise<unknown>]>([
  ['that looked and left', DAY, (locks) => locks.inspect('a').then(() => locks.close())],
  ['with the default ttl that looked and left', {}, (locks) => locks.inspect('a').then(() => locks.close())],
  ['that only looks', DAY, (locks) => locks.inspect('a')],
  ['that took a lock and left', DAY, (locks) => locks.withLock('a', () => {}).then(() => locks.close())],
  ['that took a lock and is idle', DAY, (locks) => locks.withLock('a', () => {})],
])('the ttl of a provider %s does not lengthen the hold-off', async ([, options, use]) => {
  await using node = await settledNode();
  await using locks = await connect(node.url, { ttl: 4000, strict: false });
  await locks.acquire('held');
  await using other = await connect(node.url, options);
  await use(other);
  await until('it is off the record', async () => Math.max(...(await ttlsOnRecord(node))) === 4000, 5000);
  await node.call('SAVE');
  await node.restart('snapshot');
  const holdOffs = holdOffsOf(locks);
  await locks.withLock('a', () => {}, { wait: 10_000 });
  expect(Math.max(...holdOffs)).toBeLessThanOrEqual(4000);
});

test.concurrent('a provider that only looks at a new server imposes no hold-off of its own', async () => {
  await using node = await settledNode();
  await using looker = await connect(node.url, DAY);
  const { findings } = await diagnose(looker);
  expect(findings.map(({ detail }) => detail).join()).toMatch(/just started.*no lock for 86\d{6} ms/);
  await using locks = await connect(node.url, { ttl: 2000 });
  expect(await locks.tryAcquire('a')).not.toBeNull();
});

test.concurrent('a provider that slept through two restarts does not bring back a ttl that ended before them', async () => {
  await using node = await settledNode();
  await using route = await proxyTo(node);
  const brief = { ttl: 2000, strict: false };
  const daily = await connect(node.url, { ...DAY, strict: false });
  const lock = await daily.acquire('a');
  await using sleeper = await connect(route.url, brief);
  route.refuse();
  await lock.release();
  await daily.close();
  for (const _ of [1, 2]) {
    await node.call('SAVE');
    await node.restart('snapshot');
    await (await connect(node.url, brief)).close();
  }
  route.heal();
  expect(await failure(sleeper.withLock('a', () => {}, { wait: 10_000 }))).toBe('no failure');
});

test.concurrent('a long ttl is on record before its first claim is granted, and while that is held', async () => {
  await using node = await settledNode();
  await using locks = await connect(node.url, { ttl: 600_000, strict: false });
  await locks.acquire('a');
  expect(await ttlsOnRecord(node)).toEqual([600_000]);
  const steadyUntil = await node.call<string[]>('HVALS', MARKER);
  await until(
    'it has greeted again',
    async () => String(await node.call('HVALS', MARKER)) !== String(steadyUntil),
  );
  expect(await ttlsOnRecord(node)).toEqual([600_000]);
});

test.concurrent('the ttl of a provider that was cut off goes off the record by itself', async () => {
  await using node = await settledNode();
  await using proxy = await proxyTo(node);
  await using _cutOff = await connect(proxy.url, { ttl: 500 });
  await using short = await connect(node.url, { ttl: 300 });
  proxy.refuse();
  expect(await ttlsOnRecord(node)).toContain(500);
  await until('it is off the record', async () => {
    await short.inspect('a');
    return !(await ttlsOnRecord(node)).includes(500);
  });
});

test.concurrent('a crowd of providers shares records, and their ttls still count', async () => {
  await using node = await settledNode();
  for (let index = 0; index < 64; index++) await node.call('HSET', MARKER, `ttl:20000:${index}`, 4e12);
  await using _locks = await connect(node.url, LAX);
  await using _twin = await connect(node.url, LAX);
  expect((await ttlsOnRecord(node)).filter((ttl) => ttl !== 20_000)).toEqual([LAX.ttl]);
});

test.concurrent('a long ttl goes off the record in a crowd too', async () => {
  await using node = await settledNode();
  for (let index = 0; index < 64; index++) await node.call('HSET', MARKER, `ttl:30000:${index}`, 4e12);
  const locks = await connect(node.url, { ...DAY, strict: false });
  await locks.withLock('a', () => {});
  await locks.close();
  expect(await ttlsOnRecord(node)).not.toContain(DAY.ttl);
});

test('twenty processes that start together on an empty server take turns', async () => {
  await using node = scoped(await RedisNode.start());
  await Trial.run(targetAt(node.url), (trial) => startTogether(trial, 20));
});
