import { once } from 'node:events';
import net from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy, scratchNamespace, seededRandom, until } from '@anylock/conformance';
import type { LockProvider } from '@anylock/core';
import { startLocalEtcd } from '@anylock/testbed';
import { afterAll, expect, test, vi } from 'vitest';
import { checkByHand, open, times, withoutPeriodicChecks } from './support.js';

const server = await startLocalEtcd();
afterAll(() => server.stop());
const member = { host: '127.0.0.1', port: Number(new URL(server.url).port) };

type Connect = () => Promise<LockProvider>;

/** `bytes` says how many have passed so far, both ways, between etcd and the providers that `load` connects. */
async function metered<T>(load: (connect: Connect, bytes: () => number) => Promise<T>): Promise<T> {
  let bytes = 0;
  const meter = net.createServer({ noDelay: true }, (socket) => {
    const upstream = net.connect({ ...member, noDelay: true });
    for (const [from, to] of [
      [socket, upstream],
      [upstream, socket],
    ] as const)
      from
        .on('data', ({ length }) => (bytes += length))
        .on('error', () => to.destroy())
        .pipe(to);
  });
  await once(meter.listen(0, '127.0.0.1'), 'listening');
  const url = `etcd://127.0.0.1:${(meter.address() as net.AddressInfo).port}`;
  const options = { namespace: scratchNamespace(), ttl: 600_000, timeout: 60_000, wait: Infinity };
  const providers: LockProvider[] = [];
  const connect = async (): Promise<LockProvider> => {
    const locks = await open(url, options);
    providers.push(locks);
    return locks;
  };
  const result = await load(connect, () => bytes);
  await Promise.all(providers.map((locks) => locks.close({ grace: 0 })));
  meter.close();
  return result;
}

async function expectLinear(
  size: number,
  load: (connect: Connect, count: number) => Promise<unknown>,
): Promise<void> {
  withoutPeriodicChecks();
  const cost = (count: number) => metered((connect, bytes) => load(connect, count).then(bytes));
  const [small, large] = [await cost(size / 10), await cost(size)];
  expect(large / small).toBeLessThanOrEqual(15);
}

test.each([
  ['readers', 'acquire', () => ({ mode: 'shared' as const })],
  ['readers that only try', 'tryAcquire', () => ({ mode: 'shared' as const })],
  ['permits', 'acquire', (permits: number) => ({ permits })],
  ['permits, taken two at a time,', 'acquire', (count: number) => ({ permits: 2 * count, weight: 2 })],
] as const)('ten times the %s on one name cost at most 15 times the bytes', (_, call, options) =>
  expectLinear(3000, async (connect, count) => {
    const locks = await connect();
    const held = await Promise.all(times(count, () => locks[call]('a', options(count))));
    await Promise.all(held.map((lock) => lock?.release()));
    expect(held).not.toContain(null);
  }),
);

test.each([
  ['weights', 'acquire', (count: number, index: number) => ({ permits: 2 * count, weight: 1 + (index % 2) })],
  ['limits', 'acquire', (count: number, index: number) => ({ permits: count + index })],
  [
    'weights, only tried,',
    'tryAcquire',
    (count: number, index: number) => ({ permits: 2 * count, weight: 1 + (index % 2) }),
  ],
] as const)('ten times the permits with mixed %s cost at most 15 times the bytes', (_, call, options) =>
  expectLinear(3000, async (connect, count) => {
    const locks = await connect();
    const held = await Promise.all(times(count, (index) => locks[call]('a', options(count, index))));
    await Promise.all(held.map((lock) => lock?.release()));
    expect(held).not.toContain(null);
  }),
);

test.each([
  ['one weight', () => 1],
  ['mixed weights', (index: number) => 1 + (index % 2)],
])(
  'checks by ten times the providers, behind ten times the permits of %s, cost at most 15 times the bytes',
  async (_, weightOf) => {
    const check = checkByHand();
    const cost = (count: number) =>
      metered(async (connect, bytes) => {
        const weights = times(50 * count, weightOf);
        const permits = weights.reduce((sum, weight) => sum + weight);
        const [holder, providers] = await Promise.all([connect(), Promise.all(times(count, connect))]);
        await Promise.all(weights.map((weight) => holder.acquire('a', { permits, weight })));
        for (const locks of providers) locks.acquire('a', { permits }).catch(() => {});
        await until('all wait', async () => (await check()).length === count);
        // The first checks read who has come since.
        for (let round = 0; round < 2; round++) await check();
        const from = bytes();
        expect(await check()).toEqual(times(count, () => 'waiting'));
        return bytes() - from;
      });
    const [small, large] = [await cost(2), await cost(20)];
    expect(large / small).toBeLessThanOrEqual(15);
  },
);

test('ten times the permits, all taken and with as many callers waiting, cost at most 15 times the bytes', () =>
  expectLinear(2000, async (connect, permits) => {
    const locks = await connect();
    const held = await Promise.all(times(permits, () => locks.acquire('a', { permits })));
    const waiters = times(permits, () => locks.acquire('a', { permits }));
    for (let from = 0; from < permits; from += 10) {
      await Promise.all(held.slice(from, from + 10).map((lock) => lock.release()));
      await Promise.all(waiters.slice(from, from + 10));
    }
  }));

test('ten times the providers that wait, for a mutex or as readers, cost at most 15 times the bytes', async () => {
  withoutPeriodicChecks();
  const puts = (): Promise<number> => server.metric('etcd_debugging_mvcc_put_total');
  // Connecting takes most of the time, so both kinds of waiter use the same providers.
  const costs = (count: number) =>
    metered(async (connect, bytes) => {
      const holder = await connect();
      const providers: LockProvider[] = [];
      while (providers.length < count) providers.push(...(await Promise.all(times(20, connect))));
      const cost = async (mode: 'exclusive' | 'shared'): Promise<number> => {
        const from = bytes();
        const lock = await holder.acquire(mode);
        const order: number[] = [];
        const before = await puts();
        const turns = providers.map((locks) =>
          locks.withLock(mode, ({ token }) => order.push(token), { mode }),
        );
        await until('all wait', async () => (await puts()) >= before + count, 60_000);
        expect(order).toEqual([]);
        await lock.release();
        await Promise.all(turns);
        if (mode === 'exclusive') expect(order).toEqual(order.toSorted((a, b) => a - b));
        return bytes() - from;
      };
      return { mutex: await cost('exclusive'), readers: await cost('shared') };
    });
  const [small, large] = [await costs(20), await costs(200)];
  expect(large.mutex / small.mutex).toBeLessThanOrEqual(15);
  expect(large.readers / small.readers).toBeLessThanOrEqual(15);
});

test.concurrent('renewals do not wait for each other', async ({ onTestFinished }) => {
  const proxy = await FaultProxy.start(member);
  onTestFinished(() => proxy.close());
  const { prototype } = require('../dist/store.js').EtcdStore;
  const { renew } = prototype;
  await using locks = await open(`etcd://127.0.0.1:${proxy.port}`, {
    namespace: scratchNamespace(),
    timeout: 60_000,
    ttl: 15_000,
  });
  const held = await Promise.all(times(2048, (index) => locks.acquire(`name-${index}`)));
  // From the first renewal of a round on, nothing comes back, so each request was sent without any answer.
  let sent = 0;
  using _ = vi.spyOn(prototype, 'renew').mockImplementation(function (this: unknown, claims) {
    const ours = (claims as { name: string }[]).filter(({ name }) => name.startsWith('name-')).length;
    if (sent === 0 && ours > 0) proxy.holdReplies();
    sent += ours;
    return renew.call(this, claims);
  });
  await until('a thousand renewals are on their way', () => sent >= 1024, 60_000);
  proxy.heal();
  expect(held.filter((lock) => !lock.held)).toEqual([]);
});

test.concurrent.for([
  ['a mutex', () => ({}), 1],
  ['a small semaphore', () => ({ permits: 3 }), 3],
  ['a large semaphore', () => ({ permits: 40 }), 40],
  ['a large semaphore with weights', (turn: number) => ({ permits: 40, weight: turn % 50 ? 1 : 7 }), 40],
  ['readers and writers', (turn: number) => (turn % 20 ? { mode: 'shared' as const } : {}), 1000],
] as const)(
  'a long queue for %s is never overrun, though callers give up and connections break',
  async ([, optionsOf, limit], { onTestFinished }) => {
    const proxy = await FaultProxy.start(member);
    const settings = { namespace: scratchNamespace(), timeout: 60_000, wait: Infinity };
    const providers = await Promise.all(times(16, () => open(`etcd://127.0.0.1:${proxy.port}`, settings)));
    onTestFinished(async () => {
      await Promise.all(providers.map((locks) => locks.close({ grace: 0 })));
      await proxy.close();
    });
    const random = seededRandom(1);
    const RESET_AT = 170;
    let [turn, taken, most] = [0, 0, 0];
    /** Those that have had a grant to a call made after the reset. */
    const recovered = new Set<LockProvider>();
    const caller = async (locks: LockProvider): Promise<void> => {
      while (turn < 300) {
        const options: { mode?: 'shared'; permits?: number; weight?: number } = optionsOf(++turn);
        if (turn === RESET_AT) proxy.reset();
        const weight = options.mode || options.permits ? (options.weight ?? 1) : limit;
        const work = async (): Promise<void> => {
          taken += weight;
          most = Math.max(most, taken);
          await sleep(options.permits === 40 ? 100 + random() * 100 : 1);
          taken -= weight;
        };
        const wait = random() < 0.15 ? Math.floor(random() * 3) * 20 : Infinity;
        const [isAfterReset, hadRecovered] = [turn >= RESET_AT, recovered.has(locks)];
        const call = locks.withLock('a', work, { ...options, wait });
        await call.then(
          () => isAfterReset && recovered.add(locks),
          ({ code, outage, message }) => {
            expect(wait).toBeLessThan(Infinity);
            // Until its provider is back, a wait may end on a broken request. That is no outage if others were answered.
            const isBroken = outage || /^A request to etcd failed .*while others were answered/.test(message);
            expect(code).toBe(
              isBroken && turn >= RESET_AT && !hadRecovered ? 'LOCK_UNAVAILABLE' : 'LOCK_TIMEOUT',
            );
          },
        );
      }
    };
    await Promise.all(providers.flatMap((locks) => times(limit === 40 ? 5 : 2, () => caller(locks))));
    expect(most).toBeLessThanOrEqual(limit);
    expect(most).toBeGreaterThanOrEqual(Math.min(limit, 2));
  },
);

test('a waiter for a large semaphore does not count those that leave from behind it', async () => {
  withoutPeriodicChecks();
  const settings = { namespace: scratchNamespace(), timeout: 60_000 };
  await using locks = await open(server.url, settings);
  await using rival = await open(server.url, settings);
  const options = { permits: 40 };
  const untilWaiters = (count: number) =>
    until(`${count} wait`, async () => (await locks.inspect('a')).waiters.length === count);
  const held = await Promise.all(times(40, () => locks.acquire('a', options)));
  const entered: number[] = [];
  const waiters = times(2, (index) => rival.acquire('a', options).then(() => entered.push(index)));
  await untilWaiters(2);
  const leaver = new AbortController();
  const behind = times(5, () => locks.acquire('a', { ...options, signal: leaver.signal }).catch(() => {}));
  await untilWaiters(7);
  leaver.abort();
  await Promise.all(behind);
  await untilWaiters(2);
  for (const index of [0, 1]) {
    expect(entered).toHaveLength(index);
    await held[index]?.release();
    await waiters[index];
    await untilWaiters(1 - index);
  }
});

test('a release resolves before a try in its batch that needs a second transaction', async ({
  onTestFinished,
}) => {
  const proxy = await FaultProxy.start(member);
  onTestFinished(() => proxy.close());
  await using locks = await open(`etcd://127.0.0.1:${proxy.port}`, { namespace: scratchNamespace() });
  const [lock] = await Promise.all([locks.acquire('old'), locks.acquire('read', { mode: 'shared' })]);
  proxy.delay(50);
  let isTried = false;
  const tried = locks.tryAcquire('read', { mode: 'shared' }).finally(() => (isTried = true));
  await lock.release();
  await nextTurn();
  expect(isTried).toBe(false);
  expect((await tried)?.held).toBe(true);
});
