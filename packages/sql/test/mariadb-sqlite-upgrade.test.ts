import { createRequire } from 'node:module';
import { join } from 'node:path';
import { startTogether, Trial, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { createSqlLockProvider, schemaSql } from '@anylock/sql';
import { MariaDbNode, releasedModule, scratchFolder } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';
import { emptyDatabase, failure, knexIn, run, targetFor, withParts } from './support.js';

const [server, releasedPath] = await Promise.all([MariaDbNode.start([]), releasedModule()]);
afterAll(() => server.daemon.stop());
const released = createRequire(__filename)(releasedPath);
const DAY = { remember: 86_400_000 };

async function opened({ onTestFinished }, opening) {
  const locks = await opening;
  onTestFinished(() => locks.close({ grace: 0 }));
  return locks;
}

describe.each([
  ['SQLite', `sqlite:${join(scratchFolder('sqlite'), 'locks.db')}`],
  ['MariaDB', server.url],
])('on %s', (_, base) => {
  test('several processes upgrade the tables of 0.1.0 at once, and its holds and done-marks stay', async (context) => {
    const url = await emptyDatabase(base);
    const old = await opened(context, released.connect(url));
    const lock = await old.acquire('held');
    await old.runOnce('job', () => {}, DAY);
    await Trial.run(targetFor(url), (trial) => startTogether(trial, 5));
    expect(await knexIn(context, url)('anylock_claims').whereNotNull('label')).toEqual([]);
    expect(await knexIn(context, url)('anylock_fences')).toEqual([]);

    const locks = await opened(context, createSqlLockProvider(url));
    expect(await locks.tryAcquire('held')).toBeNull();
    expect(await locks.runOnce('job', () => 1, { ...DAY, keep: true })).toMatchObject({ reason: 'done' });
    await lock.release();
    const token = await locks.withLock('held', ({ token }) => token, { label: 'new' });
    expect(token).toBeGreaterThan(lock.token);
    expect(await old.withLock('held', ({ token }) => token)).toBeGreaterThan(token);
  });

  test.for(['before', 'after'])(
    '0.1.0, started %s this version, overruns nothing new',
    async (when, context) => {
      const url = await emptyDatabase(base);
      const first = when === 'before' ? await opened(context, released.connect(url)) : undefined;
      const locks = await opened(context, createSqlLockProvider(url));
      const old = first ?? (await opened(context, released.connect(url)));

      await locks.acquire('gpu', { permits: 4, weight: 4, label: "it's" });
      for (const options of [{}, { permits: 4 }, { permits: 1 }, { mode: 'shared' }])
        expect(await old.tryAcquire('gpu', options)).toBeNull();
      expect((await old.inspect('gpu')).holders).toHaveLength(1);

      await old.acquire('pool', { permits: 3 });
      expect(await locks.tryAcquire('pool', { permits: 3, weight: 3 })).toBeNull();
      expect(await locks.tryAcquire('pool', { permits: 3, weight: 2 })).not.toBeNull();

      const ticket = await (await locks.acquire('order')).detach({ ttl: '10m' });
      await (await released.connect(url)).close();
      expect(await old.tryAcquire('order')).toBeNull();
      const waiter = old.acquire('order');
      await (await locks.adopt(ticket)).release();
      await waiter;

      await locks.runOnce('job', () => ({ paid: true }), { ...DAY, keep: true });
      expect(await old.runOnce('job', () => {}, DAY)).toMatchObject({ ran: false, reason: 'done' });
    },
  );

  test('a result does not come back with a later mark that 0.1.0 set', async (context) => {
    const url = await emptyDatabase(base);
    const locks = await opened(context, createSqlLockProvider(url));
    const old = await opened(context, released.connect(url));
    await locks.runOnce('job', () => 'stale', { ...DAY, keep: true });
    await run(url, "UPDATE anylock_marks SET expires = 1 WHERE name = 'anylock/job'");
    expect((await old.runOnce('job', () => {}, DAY)).ran).toBe(true);
    const again = await locks.runOnce('job', () => 'new', { ...DAY, keep: true });
    expect([again.ran, again.value]).toEqual([false, undefined]);
  });
});

test('a user who may not alter the tables takes plain locks, is told what to do, and needs no restart', async (context) => {
  const admin = await emptyDatabase(server.url);
  const database = new URL(admin).pathname.slice(1);
  await (await released.connect(admin)).close();
  await run(
    admin,
    "CREATE USER limited IDENTIFIED BY 'hunter2'",
    `GRANT SELECT, INSERT, UPDATE, DELETE ON ${database}.* TO limited`,
  );
  const url = withParts(admin, { username: 'limited', password: 'hunter2' });
  const locks = await opened(context, createSqlLockProvider(url));
  const lock = await locks.acquire('a');
  expect((await locks.runOnce('job', () => {}, DAY)).ran).toBe(true);
  expect((await locks.inspect('a')).holders).toMatchObject([{ token: lock.token }]);
  expect((await failure(locks.acquire('b', { label: 'x' }))).message).toMatch(/anylock schema mysql/);
  expect((await diagnose(locks)).findings.filter(({ fix }) => fix)).toMatchObject([{ subject: 'tables' }]);

  await server.query(`USE ${database}; ${schemaSql('mysql').repeat(2)}`);
  await until('it has seen the new columns', () =>
    locks.withLock('b', () => true, { label: 'x' }).catch(() => false),
  );
  await lock.release();
});

test('a first use that raced one of 0.1.0, so that each made a table, still keeps results', async (context) => {
  const url = await emptyDatabase(server.url);
  await run(url, /CREATE TABLE IF NOT EXISTS anylock_claims[^;]+/.exec(schemaSql('mysql'))[0]);
  await (await released.connect(url)).close();
  const locks = await opened(context, createSqlLockProvider(url));
  await locks.runOnce('job', () => 'first', { ...DAY, keep: true });
  expect((await locks.runOnce('job', () => 'second', { ...DAY, keep: true })).value).toBe('first');
});

test('a transaction that keeps the tables from being altered keeps nobody from locking', async (context) => {
  const url = await emptyDatabase(server.url);
  await (await released.connect(url)).close();
  const dump = knexIn(context, url, { pool: { min: 1, max: 1 } });
  await dump.raw('BEGIN');
  await dump.raw('SELECT * FROM anylock_claims');
  const locks = await opened(context, createSqlLockProvider(url));
  await locks.withLock('a', () => {});
  await dump.raw('COMMIT');
  await (await opened(context, createSqlLockProvider(url))).withLock('a', () => {}, { label: 'x' });
});
