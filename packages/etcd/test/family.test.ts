import { FaultProxy, Trial, until } from '@anylock/conformance';
import type { LockProvider } from '@anylock/core';
import { doneMarks } from '@anylock/core/adapter';
import { releasedModule, startLocalEtcd } from '@anylock/testbed';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { decodeQueue, encodeClaim } from '../dist/layout.js';
import { clientOf, failureOf, open, storedClaim, targetOf, times } from './support.js';

const server = await startLocalEtcd();
const client = clientOf(server.url);
const released = require(await releasedModule());
afterAll(() => {
  client.close();
  return server.stop();
});

const LONG = { ttl: 60_000, timeout: 30_000 };

function trialTest(name: string, body: (trial: Trial, old: LockProvider) => Promise<void>): void {
  test.concurrent(name, () =>
    Trial.run(targetOf(server.url), async (trial) => {
      const old = await released.connect(server.url, { ...LONG, namespace: trial.namespace });
      await body(trial, old).finally(() => old.close({ grace: 0 }));
    }),
  );
}

trialTest('0.1.0 never enters beside a heavy claim, and its own claims count', async (trial, old) => {
  const locks = await trial.connect(LONG);
  const heavy = await locks.acquire('a', { permits: 3, weight: 3, label: 'big' });
  for (const options of [{ permits: 3 }, { permits: 1 }, { mode: 'shared' } as const, {}])
    expect(await old.tryAcquire('a', options)).toBeNull();
  expect((await old.inspect('a')).holders).toHaveLength(1);
  const waiter = old.acquire('a', { permits: 3 });
  await trial.untilClaims('a', 1, 1);
  await heavy.release();
  await waiter;
  expect(await locks.tryAcquire('a', { permits: 3, weight: 3 })).toBeNull();
  expect(await locks.tryAcquire('a', { permits: 3, weight: 2 })).not.toBeNull();
});

trialTest("among many permits, 0.1.0's are counted too, and it counts ours", async (trial, old) => {
  const locks = await trial.connect(LONG);
  const options = { permits: 100 };
  await Promise.all(times(3, () => old.acquire('a', options)));
  const tries = await Promise.all(times(120, () => locks.tryAcquire('a', options)));
  expect(tries.filter(Boolean)).toHaveLength(97);
  expect(await old.tryAcquire('a', options)).toBeNull();
});

trialTest('0.1.0 waits behind a detached claim, and through its adoption', async (trial, old) => {
  const [giver, taker] = await Promise.all([trial.connect(LONG), trial.connect(LONG)]);
  const lock = await giver.acquire('a');
  let entered = false;
  const waiter = old.withLock('a', ({ token }) => {
    entered = true;
    return token;
  });
  await trial.untilClaims('a', 1, 1);
  const ticket = await lock.detach({ ttl: '1h' });
  await giver.close();
  expect((await old.inspect('a')).holders).toHaveLength(1);
  const adopted = await taker.adopt(ticket);
  expect([adopted.token, entered]).toEqual([lock.token, false]);
  await adopted.release();
  expect(await waiter).toBeGreaterThan(lock.token);
});

trialTest(
  'a mark with a result is done to 0.1.0, and its own mark has no earlier result',
  async (trial, old) => {
    const locks = await trial.connect(LONG);
    const options = { remember: 60_000, keep: true } as const;
    await locks.runOnce('a', () => 'first', options);
    expect(await old.runOnce('a', () => {}, { remember: 60_000 })).toEqual({ ran: false, reason: 'done' });
    expect(await locks.runOnce('a', () => 'second', options)).toMatchObject({ value: 'first' });
    // As when the mark has ended, and its lease has not.
    await client.delete().key(`${trial.namespace}/done/a`);
    expect((await old.runOnce('a', () => {}, { remember: 60_000 })).ran).toBe(true);
    expect(await locks.runOnce('a', () => 'third', options)).toEqual({ ran: false, reason: 'done' });
  },
);

trialTest("a giver's later claims on the name leave the detached one alone", async (trial) => {
  const locks = await trial.connect(LONG);
  const options = { permits: 2 };
  const ticket = await (await locks.acquire('a', options)).detach({ ttl: '1h' });
  for (let turn = 0; turn < 3; turn++) await locks.withLock('a', () => {}, { ...options, wait: 0 });
  const adopted = await locks.adopt(ticket);
  await locks.withLock('a', () => trial.untilClaims('a', 2), options);
  await adopted.release();
});

trialTest('a detach gives no other name a new key, and an adoption leaves no lease behind', async (trial) => {
  const locks = await trial.connect(LONG);
  const keyOfB = async () =>
    `${(await locks.withLock('b', () => storedClaim(client, trial.namespace, 'b'))).key}`;
  const before = await keyOfB();
  const ticket = await (await locks.acquire('a')).detach({ ttl: '30d' });
  expect(await keyOfB()).toBe(before);
  const { lease } = await storedClaim(client, trial.namespace, 'a');
  await locks.adopt(ticket);
  await until(
    'the lease is gone',
    async () => (await client.leaseClient.leaseTimeToLive({ ID: lease })).TTL === '-1',
  );
});

trialTest("the giver's withdrawal, however late, leaves the adopter's claim alone", async (trial) => {
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(server.url).port) });
  await using giver = await open(`etcd://127.0.0.1:${proxy.port}`, { ...LONG, namespace: trial.namespace });
  const taker = await trial.connect(LONG);
  const ticket = await (await giver.acquire('a')).detach({ ttl: '1h' });
  proxy.silence();
  const adopted = await taker.adopt(ticket);
  proxy.heal();
  await giver.close();
  await proxy.close();
  await adopted.release();
});

trialTest('done-marks are listed across pages', async (trial) => {
  const locks = await trial.connect(LONG);
  await Promise.all(times(450, (index) => locks.runOnce(`job/${index}`, () => {}, { remember: 600_000 })));
  const names: string[] = [];
  for await (const { name } of doneMarks(locks, 'job/')) names.push(name);
  expect(names.sort()).toEqual(times(450, (index) => `job/${index}`).sort());
});

test.concurrent('a restart makes a detached claim no longer, and no shorter', async ({ onTestFinished }) => {
  const own = await startLocalEtcd();
  const plain = clientOf(own.url);
  onTestFinished(() => {
    plain.close();
    return own.stop();
  });
  const ttl = 12_000;
  const detach = async (locks: LockProvider, name: string, ms = ttl) =>
    (await locks.acquire(name)).detach({ ttl: ms });
  await using giver = await open(own.url, LONG);
  const from = performance.now();
  const [late, timely] = await Promise.all([
    detach(giver, 'late'),
    detach(giver, 'timely', 600_000),
    detach(giver, 'tried'),
    detach(giver, 'awaited'),
  ]);
  const to = performance.now();
  await using locks = await open(own.url, LONG);
  const enteredAt = locks.withLock('awaited', () => performance.now(), { wait: 120_000 });
  // Often enough that no lease ever runs out.
  do {
    await new Promise((resolve) => setTimeout(resolve, 4000));
    await own.daemon.stop();
    await own.daemon.start();
  } while (performance.now() < to + ttl + 2000);
  await using newcomer = await until('it connects', () => open(own.url, LONG));
  expect(await newcomer.tryAcquire('tried')).not.toBeNull();
  expect((await newcomer.inspect('late')).holders).toEqual([]);
  expect((await failureOf(newcomer.adopt(late))).code).toBe('LOCK_LOST');
  expect((await newcomer.adopt(timely)).held).toBe(true);
  expect(await enteredAt).toBeGreaterThan(from + ttl);
});

test('a claim reads back as it was written', () => {
  const sharing = fc.oneof(
    fc.record({ mode: fc.constantFrom('exclusive', 'shared') }),
    fc.record({
      mode: fc.constant('shared'),
      permits: fc.integer({ min: 9 }),
      weight: fc.option(fc.integer({ min: 2, max: 9 }), { nil: undefined }),
    }),
  );
  const text = fc.string({ unit: 'binary', minLength: 1 });
  const rest = fc.record({ id: text, owner: text, label: text, since: fc.nat() });
  const property = fc.property(sharing, rest, fc.nat(127), (how, fields, rank) => {
    const claim = { ...how, ...fields };
    const stored = { key: Buffer.from('k'), value: encodeClaim(claim as never, rank), create_revision: '3' };
    expect(decodeQueue([stored as never])).toMatchObject([{ ...claim, token: 3 * 128 + rank }]);
  });
  fc.assert(property, { seed: 1 });
});
