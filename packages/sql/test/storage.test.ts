import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy, startTogether, Trial, until } from '@anylock/conformance';
import type { LockError } from '@anylock/core';
import { diagnose, purge } from '@anylock/core/adapter';
import { createSqlLockProvider } from '@anylock/sql';
import { freePort, scratchFolder, startLocalMariaDb, startLocalPostgres } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';
import { emptyDatabase, failure, knexIn, targetFor, withParts } from './support.js';

const [postgres, mariadb] = await Promise.all([startLocalPostgres(), startLocalMariaDb()]);
afterAll(() => Promise.all([postgres.stop(), mariadb.stop()]));

const names = (count: number): string[] => Array.from({ length: count }, (_, index) => `name-${index}`);

describe.each([
  ['SQLite', `sqlite:${join(scratchFolder('sqlite'), 'locks.db')}`],
  ['PostgreSQL', postgres.url],
  ['MariaDB', mariadb.url],
])('on %s', (_, url) => {
  test('twenty processes that start on an empty database set it up and take turns', async () => {
    await Trial.run(targetFor(await emptyDatabase(url)), (trial) => startTogether(trial, 20));
  });

  test("locks and purge leave alone the application's tables and other namespaces", async (context) => {
    const knex = knexIn(context, url);
    await knex.schema.createTable('a', (table) => table.string('name'));
    await knex('a').insert({ name: 'a' });
    const locks = await createSqlLockProvider(url, { namespace: 'n' });
    const other = await createSqlLockProvider(url, { namespace: 'n.x' });
    for (const provider of [locks, other]) {
      context.onTestFinished(() => provider.close({ grace: 0 }));
      await provider.acquire('a');
      await provider.runOnce("a'; DROP TABLE a; --", () => {}, { remember: 60_000 });
    }
    await purge(locks);
    expect(await knex('a').pluck('name')).toEqual(['a']);
    expect(await knex('anylock_claims').pluck('name')).toEqual(['n.x/a']);
    // On MySQL each open provider also has a record of its ttl there.
    const marks = await knex('anylock_marks').whereNot('name', 'like', '!ttl/n.x/%').pluck('name');
    expect(marks).toEqual(['n.x/a%27%3B%20DROP%20TABLE%20a%3B%20--']);
  });

  test('a newer stored format is refused', async (context) => {
    const empty = await emptyDatabase(url);
    await (await createSqlLockProvider(empty)).close();
    await knexIn(context, empty)('anylock_meta').update({ format: 2 });
    const error = await failure(createSqlLockProvider(empty));
    expect(error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false });
    expect(error.message).toMatch(/format 2.*Upgrade/);
  });

  test('a knex instance or config reaches the same locks, and the instance is neither used nor closed', async (context) => {
    const knex = knexIn(context, url);
    let queries = 0;
    knex.on('query', () => queries++);
    await using byUrl = await createSqlLockProvider(url, { namespace: 'knex' });
    await using _lock = await byUrl.acquire('taken');
    for (const target of [knex, knex.client.config]) {
      await using locks = await createSqlLockProvider(target, { namespace: 'knex' });
      expect(await locks.tryAcquire('taken')).toBeNull();
    }
    expect(queries).toBe(0);
    await knex.raw('SELECT 1');
  });

  test('the longest names are kept apart and listed whole', () =>
    Trial.run(targetFor(url), async (trial) => {
      const namespace = trial.namespace.padEnd(64, 'x');
      const locks = await trial.connect({ namespace, owner: '%'.repeat(256), ttl: 20_000 });
      const long = ['!', '#'].map((last) => '%'.repeat(511) + last);
      for (const name of [...long, ...long]) await locks.acquire(name, { permits: 2, wait: 0 });
      const listed: [string, number][] = [];
      for await (const { name, holders } of locks.list()) listed.push([name, holders.length]);
      expect(listed).toEqual(long.map((name) => [name, 2]));
    }));

  test('a refused try is not in the way of the next in its batch', () =>
    Trial.run(targetFor(url), async (trial) => {
      const [reader, locks] = await Promise.all([trial.connect(), trial.connect()]);
      await reader.acquire('a', { permits: 2 });
      const tries = [{}, { permits: 2 }, { permits: 2 }].map((options) => locks.tryAcquire('a', options));
      expect((await Promise.all(tries)).map(Boolean)).toEqual([false, true, false]);
    }));

  test.for(url.startsWith('sqlite') ? ['a file'] : ['127.0.0.1', 'localhost'])(
    'a try through %s gets a lock whose holder has died, before any sweep',
    (host) =>
      Trial.run(targetFor(url.replace('127.0.0.1', host)), async (trial) => {
        const options = { ttl: 20_000, timeout: 10_000 };
        const [locks, holder] = await Promise.all([trial.connect(options), trial.spawn()]);
        await holder.call('acquire', 'a');
        await holder.kill();
        await until('its lease has run out', async () => (await locks.inspect('a')).holders.length === 0);
        expect(await locks.tryAcquire('a')).not.toBeNull();
      }),
  );

  test('the sweeper removes what a dead process and old done-marks leave, in any namespace', (context) =>
    Trial.run(targetFor(url, knexIn(context, url)), async (trial) => {
      // An idle provider sends nothing, sweeps included.
      await (await trial.connect({ namespace: 'sweeper', ttl: 3000 })).acquire('busy');
      const worker = await trial.spawn();
      await worker.call('acquire', 'a');
      await worker.call('runOnce', 'job', 0, 2000);
      await worker.kill();
      const stored = async (): Promise<number | undefined> =>
        (await trial.target.stored?.(trial.namespace))?.length;
      expect(await stored()).toBeGreaterThan(0);
      await until('nothing is left', async () => (await stored()) === 0);
    }));

  test('with 10,000 holds, list pages through them all and an evicted holder is told within two seconds', () =>
    Trial.run(targetFor(url), async (trial) => {
      const [locks, operator] = await Promise.all([trial.connect({ ttl: 30_000 }), trial.connect()]);
      const held = await Promise.all(names(10_000).map((name) => locks.acquire(name)));
      const listed: string[] = [];
      for await (const { name } of operator.list()) listed.push(name);
      expect(listed).toEqual(names(10_000).sort());
      const signal = held[9000]?.signal;
      await operator.forceRelease('name-9000');
      await until('the holder is told', () => signal?.aborted, 2000);
    }));

  test('a server with default settings has nothing to fix', async () => {
    await using locks = await createSqlLockProvider(url);
    const { findings } = await diagnose(locks);
    expect(findings.map(({ subject }) => subject)).toContain('server');
    expect(findings.filter(({ fix }) => fix)).toEqual([]);
  });
});

describe.each([
  ['PostgreSQL', postgres.url],
  ['MariaDB', mariadb.url],
])('connecting to %s', (_, url) => {
  const connect = (parts: Partial<URL>, timeout?: number): Promise<LockError> =>
    failure(createSqlLockProvider(withParts(url, parts), { timeout }));

  test.for([
    ['a wrong password', { password: 'hunter2' }, /user and password/],
    ['no password', { password: '' }, /password/],
    ['a missing database', { pathname: 'nowhere' }, /Create the database/],
  ] as const)('%s is refused with the fix', async ([, parts, fix]) => {
    const message = expect.stringMatching(fix);
    expect(await connect(parts)).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false, message });
  });

  test('hundreds of holds are kept while each new connection takes a quarter of the ttl', async () => {
    const ttl = 4000;
    let delay = 0;
    const pool = { afterCreate: (_, done) => setTimeout(done, delay) };
    const config = { client: url === postgres.url ? 'pg' : 'mysql2', connection: url, pool };
    await using locks = await createSqlLockProvider(config, { namespace: 'slow', ttl });
    const held = await Promise.all(names(600).map((name) => locks.acquire(name)));
    delay = ttl / 4;
    await sleep(ttl * 1.25);
    expect(held.filter((lock) => !lock.held).length).toBe(0);
    await Promise.all(held.map((lock) => lock.release()));
  });

  test('a closed port or a silent server is an outage', async ({ onTestFinished }) => {
    const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(url).port) });
    onTestFinished(() => proxy.close());
    proxy.silence();
    for (const port of [await freePort(), proxy.port]) {
      const error = await connect({ password: 'hunter2', port: String(port) }, 300);
      expect(error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: true });
    }
  });
});
