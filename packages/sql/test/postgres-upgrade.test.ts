import { randomBytes } from 'node:crypto';
import { createRequire } from 'node:module';
import { Fleet, startTogether, Trial, until } from '@anylock/conformance';
import { createSqlLockProvider, schemaSql } from '@anylock/sql';
import { RELEASES, releasedModule, startLocalPostgres } from '@anylock/testbed';
import { afterAll, expect, test } from 'vitest';
import { emptyDatabase, failure, knexIn, psql, run, targetFor, withParts } from './support.js';

const server = await startLocalPostgres();
afterAll(() => server.stop());
const module = await releasedModule(RELEASES[0]);
const released = createRequire(`${module}/`)('@anylock/sql');
const NOT_UPGRADED = { outage: false, message: expect.stringMatching(/owner run .*anylock schema postgres/) };

/** A database that 0.1.0 set up, and the URL of a role with the rights that its script names. */
async function releasedDatabase() {
  const url = await emptyDatabase(server.url);
  const username = `app_${randomBytes(4).toString('hex')}`;
  const script = released.schemaSql('postgres');
  const grants = script
    .match(/GRANT .*;/g)
    .join('')
    .replaceAll('TO app', `TO ${username}`);
  await psql(url, `CREATE USER ${username} PASSWORD 'hunter2'; ${script} ${grants}`);
  return { url, app: withParts(url, { username, password: 'hunter2' }) };
}

async function open({ onTestFinished }, from, url, options) {
  const locks = await from.createSqlLockProvider(url, options);
  onTestFinished(() => locks.close({ grace: 0 }));
  return locks;
}

const publicKnex = (context, url) => knexIn(context, url, { wrapIdentifier: undefined });
const today = { createSqlLockProvider };

test('twenty processes upgrade the tables at once, while those of 0.1.0 take turns and keep their holds', async (context) => {
  const { url } = await releasedDatabase();
  const old = await open(context, released, url);
  const held = await old.acquire('held');
  await old.runOnce('job', () => {}, { remember: 600_000 });
  await Trial.run({ ...targetFor(url), module }, async (trial) => {
    const fleet = await Fleet.start(trial, { size: 2, proxy: false });
    await Trial.run(targetFor(url), (other) => startTogether(other, 20));
    await fleet.progress();
    expect(await fleet.finish()).toEqual([]);
  });
  expect(await publicKnex(context, url)('anylock_claims').whereNull('weight').pluck('name')).toContain(
    'anylock/held',
  );
  const locks = await open(context, today, url);
  expect(await locks.tryAcquire('held')).toBeNull();
  expect(await locks.runOnce('job', () => {}, { remember: 1000, keep: true })).toEqual({
    ran: false,
    reason: 'done',
  });
  await held.release();
  expect((await locks.acquire('held', { label: 'new' })).token).toBeGreaterThan(held.token);
});

test('0.1.0 never overruns a weighted or a detached claim, and enters once it is gone', async (context) => {
  const { url } = await releasedDatabase();
  const old = await open(context, released, url, { ttl: 1000 });
  const locks = await open(context, today, url, { ttl: 1000 });
  const light = await old.acquire('gpu', { permits: 4 });
  const heavy = await locks.acquire('gpu', { permits: 4, weight: 3, label: 'né/1', wait: 0 });
  for (const options of [{ permits: 4 }, { permits: 1 }, { mode: 'shared' }, {}])
    expect(await old.tryAcquire('gpu', options)).toBeNull();
  await light.release();
  expect(await old.tryAcquire('gpu', { permits: 1 })).toBeNull();
  expect((await old.inspect('gpu')).holders).toHaveLength(1);

  const ticket = await heavy.detach({ ttl: '1h' });
  await locks.close();
  const waiting = old.acquire('gpu', { permits: 4 });
  // More than the giver's ttl, and than the time between sweeps.
  for (let round = 0; round < 8; round++) await new Promise((resolve) => old.on('renewed', resolve));
  const adopter = await open(context, today, url);
  const same = await adopter.adopt(ticket);
  expect((await adopter.inspect('gpu')).holders[0]).toMatchObject({
    weight: 3,
    label: 'né/1',
    token: heavy.token,
  });
  await same.release();
  expect((await waiting).token).toBeGreaterThan(heavy.token);
});

test('a result is "done" to 0.1.0, and does not come back under a mark that 0.1.0 sets later', async (context) => {
  const { url } = await releasedDatabase();
  const old = await open(context, released, url);
  const locks = await open(context, today, url);
  const options = { remember: 600_000 };
  const again = () => locks.runOnce('job', () => 'second', { ...options, keep: true });
  await locks.runOnce('job', () => 'first', { ...options, keep: true });
  expect(await old.runOnce('job', () => {}, options)).toEqual({ ran: false, reason: 'done' });
  expect(await again()).toMatchObject({ value: 'first' });
  await run(url, 'UPDATE anylock_marks SET expires = now(), value_expires = now()');
  expect(await old.runOnce('job', () => {}, options)).toMatchObject({ ran: true });
  expect(await again()).toEqual({ ran: false, reason: 'done' });
});

test.for(['', '?lock.holdOff=false'])(
  'a role that may not upgrade keeps plain locks, is told the fix for the rest, and needs no restart after it (%j)',
  async (query, context) => {
    const { url, app } = await releasedDatabase();
    const locks = await open(context, today, app + query, { ttl: 3000 });
    const lock = await locks.acquire('a');
    const [weighted, labelled, plain] = await Promise.all([
      failure(locks.acquire('b', { permits: 2, weight: 2 })),
      failure(locks.acquire('b', { label: 'x' })),
      locks.acquire('c'),
    ]);
    expect([weighted, labelled, plain]).toMatchObject([NOT_UPGRADED, NOT_UPGRADED, { held: true }]);
    expect(await failure(plain.detach({ ttl: '1m' }))).toMatchObject(NOT_UPGRADED);
    const kept = () => locks.runOnce('job', () => 1, { remember: 60_000, keep: true });
    expect((await failure(kept())).message).toMatch(/marked as done.*anylock schema postgres/);
    expect(await locks.forget('job')).toBe(true);

    await psql(url, schemaSql('postgres'));
    await until('a label is taken', () => locks.withLock('b', () => true, { label: 'x' }).catch(() => false));
    await kept();
    expect(await kept()).toEqual({ ran: false, reason: 'done', value: 1 });
    expect((await locks.adopt(await lock.detach({ ttl: '1m' }))).token).toBe(lock.token);
  },
);

test('a backup that has the tables open puts the upgrade off, and stops nobody from locking', async (context) => {
  const { url } = await releasedDatabase();
  const old = await open(context, released, url);
  const held = await old.acquire('held');
  const locks = await publicKnex(context, url).transaction(async (backup) => {
    await backup('anylock_marks').count();
    const locks = await open(context, today, url, { ttl: 5000 });
    expect(await locks.tryAcquire('held')).toBeNull();
    expect(await failure(locks.acquire('a', { label: 'x' }))).toMatchObject(NOT_UPGRADED);
    await expect(psql(url, schemaSql('postgres'))).rejects.toThrow(/backup.*Nothing was changed/);
    return locks;
  });
  const labelled = () => locks.withLock('a', () => true, { label: 'x' }).catch(() => false);
  await until('it has upgraded them by itself', labelled, 40_000);
  expect(held.held).toBe(true);
});
