import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy, until } from '@anylock/conformance';
import type { AcquireOptions, Lock, LockProvider } from '@anylock/core';
import { startLocalZooKeeper } from '@anylock/testbed';
import { afterAll, expect, test, vi } from 'vitest';
import { Connection } from '../dist/connection.js';
import { ZooKeeperStore } from '../dist/store.js';
import { open, Tap, times } from './support.js';

const server = await startLocalZooKeeper({ forceSync: 'no' });
afterAll(() => server.stop());
const patient = { ttl: 120_000, timeout: 60_000 };
const shared = { mode: 'shared' } as const;

test('20,000 holds are renewed in a few round trips, and none is lost at 100 ms each', async ({
  onTestFinished,
}) => {
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port: server.port });
  onTestFinished(() => proxy.close());
  await using locks = await open(`zookeeper://127.0.0.1:${proxy.port}`, { namespace: 'far' });
  const held = await Promise.all(times(20_000, (index) => locks.acquire(`n${index}`)));
  const { renew } = ZooKeeperStore.prototype;
  const renewed = new Set<string>();
  let [flying, most] = [0, 0];
  using _ = vi.spyOn(ZooKeeperStore.prototype, 'renew').mockImplementation(async function (
    this: ZooKeeperStore,
    claims,
  ) {
    flying += claims.length;
    most = Math.max(most, flying);
    const answers = await renew.call(this, claims).finally(() => {
      flying -= claims.length;
    });
    for (const { id } of claims) renewed.add(id);
    return answers;
  });
  proxy.delay(50);
  await until('each has been renewed', () => renewed.size === held.length, 60_000);
  expect(held.length / most).toBeLessThanOrEqual(20);
  expect(held.filter((lock) => !lock.held)).toEqual([]);
  proxy.heal();
});

test('50,000 calls at once are all served, and a release does not wait behind them', async () => {
  await using locks = await open(server.url, { namespace: 'burst' });
  const older = await locks.acquire('older');
  let served = 0;
  const calls = times(50_000, (index) => locks.withLock(`name-${index}`, () => served++));
  await until('the burst has begun', () => served > 0);
  const before = served;
  await older.release();
  expect(served - before).toBeLessThan(1000);
  await Promise.all(calls);
  expect(served).toBe(50_000);
});

type Scene = (providers: LockProvider[], count: number, name: string) => Promise<unknown>;

function take(
  providers: LockProvider[],
  count: number,
  name: string,
  options: AcquireOptions,
): Promise<Lock[]> {
  return Promise.all(
    times(count, (index) => (providers[index % providers.length] as LockProvider).acquire(name, options)),
  );
}

function releaseAll(held: Lock[]): Promise<unknown> {
  return Promise.all(held.map((lock) => lock.release()));
}

const readers: Scene = (providers, count, name) => take(providers, count, name, shared).then(releaseAll);
const permits: Scene = (providers, count, name) =>
  take(providers, count, name, { permits: count }).then(releaseAll);

test.each<[string, number, Scene]>([
  ['readers', 1, readers],
  ['readers from several providers', 3, readers],
  ['permits', 1, permits],
  ['permits of several providers', 3, permits],
  [
    'readers behind a writer',
    1,
    async (providers, count, name) => {
      const writer = await providers[0]?.acquire(name);
      const waiting = take(providers, count, name, shared);
      // Its add comes behind all of theirs.
      await providers[0]?.withLock(`${name}-after`, () => {});
      await writer?.release();
      await releaseAll(await waiting);
    },
  ],
])('ten times the %s cost at most 15 times the requests and bytes', async (_, size, scene) => {
  using tap = await Tap.start(server.port);
  const providers = await Promise.all(times(size, () => open(tap.url, { namespace: 'wide', ...patient })));
  const cost = async (count: number) => {
    const { requests, bytes } = tap;
    await scene(providers, count, `of-${count}`.padEnd(8, '-'));
    return { requests: tap.requests - requests, bytes: tap.bytes - bytes };
  };
  const [few, many] = [await cost(1000), await cost(10_000)];
  await Promise.all(providers.map((locks) => locks.close()));
  expect(many.requests / few.requests).toBeLessThanOrEqual(15);
  expect(many.bytes / few.bytes).toBeLessThanOrEqual(15);
});

test('ten times the waiting providers cost at most 15 times the requests and bytes', async () => {
  using tap = await Tap.start(server.port);
  const options = { namespace: 'relay', ...patient };
  await using holder = await open(server.url, options);
  const cost = async (count: number) => {
    const providers = await Promise.all(times(count, () => open(tap.url, options)));
    await Promise.all(providers.map((locks) => locks.inspect('a')));
    const lock = await holder.acquire('a');
    const { requests, bytes } = tap;
    const turns = providers.map((locks) => locks.withLock('a', () => {}));
    await until('all wait', async () => (await holder.inspect('a')).waiters.length === count);
    await lock.release();
    await Promise.all(turns);
    const used = { requests: tap.requests - requests, bytes: tap.bytes - bytes };
    await Promise.all(providers.map((locks) => locks.close()));
    return used;
  };
  const [few, many] = [await cost(10), await cost(100)];
  expect(many.requests / few.requests).toBeLessThanOrEqual(15);
  expect(many.bytes / few.bytes).toBeLessThanOrEqual(15);
});

test.each<[string, AcquireOptions, AcquireOptions]>([
  ['a writer', shared, {}],
  ['a lower limit', shared, { permits: 101 }],
  ['a writer among permits', { permits: 200 }, {}],
  ['a lower limit among permits', { permits: 200 }, { permits: 101 }],
  ['a heavy claim', { permits: 200 }, { permits: 200, weight: 100 }],
])(
  'a claim that joins a long queue unlisted does not pass %s of another provider',
  async (name, ours, theirs) => {
    await using locks = await open(server.url, { namespace: 'long', ...patient });
    await using rival = await open(server.url, { namespace: 'long', ...patient });
    const held = await take([locks], 99, name, ours);
    {
      using listings = vi.spyOn(Connection.prototype, 'list');
      held.push(await locks.acquire(name, ours));
      expect(listings.mock.calls.filter(([path]) => path.split('/').length > 4)).toEqual([]);
    }
    const between = rival.acquire(name, theirs);
    await until('it is stored', async () => {
      const { holders, waiters } = await rival.inspect(name);
      return holders.length + waiters.length === 101;
    });
    expect(await locks.tryAcquire(name, ours)).toBeNull();
    const later = take([locks], 3, name, ours);
    await releaseAll(held);
    const lock = await between;
    await lock.release();
    for (const { token } of await later) expect(token).toBeGreaterThan(lock.token);
  },
);

test('a claim does not pass the limit of a long queue that it fills', async () => {
  await using locks = await open(server.url, { namespace: 'long', ...patient });
  await take([locks], 70, 'filled', { permits: 100 });
  const tries = await Promise.all(times(20, () => locks.tryAcquire('filled', { permits: 100, weight: 2 })));
  expect(tries.filter(Boolean)).toHaveLength(15);
});

test('providers that fill a long queue together keep to its limit, and to their order when others leave', async () => {
  const providers = await Promise.all(times(3, () => open(server.url, { namespace: 'long', ...patient })));
  const options = { permits: 400 };
  const first = await take(providers, 90, 'together', options);
  await releaseAll(first.slice(70));
  const tries = await Promise.all(
    providers.map((locks) => Promise.all(times(200, () => locks.tryAcquire('together', options)))),
  );
  expect(tries.flat().filter(Boolean).length).toBeLessThanOrEqual(330);
  for (const own of tries) {
    const tokens = own.flatMap((lock) => lock?.token ?? []);
    expect(tokens).toEqual(tokens.toSorted((a, b) => a - b));
  }
  expect((await providers[0]?.inspect('together'))?.holders).toHaveLength(
    70 + tries.flat().filter(Boolean).length,
  );
  await Promise.all(providers.map((locks) => locks.close({ grace: 0 })));
});

test('a release resolves before an add in its batch that finds a rival', async ({ onTestFinished }) => {
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port: server.port });
  onTestFinished(() => proxy.close());
  await using locks = await open(`zookeeper://127.0.0.1:${proxy.port}`, { namespace: 'apart' });
  await using rival = await open(server.url, { namespace: 'apart' });
  const [lock] = await Promise.all([locks.acquire('old'), rival.acquire('read', shared)]);
  proxy.delay(50);
  let isAdded = false;
  // Its first write fails, and takes the release with it. Then it reads the queue, and only then joins it.
  const added = locks.tryAcquire('read', shared).finally(() => (isAdded = true));
  await lock.release();
  await nextTurn();
  expect(isAdded).toBe(false);
  expect((await added)?.held).toBe(true);
});

test('the releases of one name in a batch resolve together, however far apart their replies come', async () => {
  await using locks = await open(server.url, { namespace: 'together', ...patient });
  const [first, second] = [await locks.acquire('a'), locks.acquire('a')];
  // The server shows the waiter before its add is answered, and a hand-off needs that answer. A try comes after it.
  await until('it waits', async () => (await locks.inspect('a')).waiters.length === 1);
  expect(await locks.tryAcquire('a')).toBeNull();
  const { write } = Connection.prototype;
  let writes = 0;
  using _ = vi.spyOn(Connection.prototype, 'write').mockImplementation(async function (this: never, ...args) {
    const isLate = ++writes === 2;
    const outcome = await write.apply(this, args);
    if (isLate) await sleep(100);
    return outcome;
  });
  // The second is handed the lock, and lets go before the first release has been sent.
  let isSecondOver = false;
  const both = second.then((lock) => lock.release()).then(() => (isSecondOver = true));
  const added = locks.acquire('b');
  await first.release();
  await nextTurn();
  expect(isSecondOver).toBe(true);
  await Promise.all([both, added]);
});
