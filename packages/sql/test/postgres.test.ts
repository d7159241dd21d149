import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { FaultProxy, Trial, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { createSqlLockProvider, schemaSql } from '@anylock/sql';
import { makeCertificates, startLocalPostgres } from '@anylock/testbed';
import { afterAll, expect, test } from 'vitest';
import { emptyDatabase, failure, knexIn, psql, run, targetFor, withParts } from './support.js';

const tls = makeCertificates();
const server = await startLocalPostgres(tls);
afterAll(() => server.stop());
const { url } = server;
const { port, password } = new URL(url);
const REFUSED = { code: 'LOCK_UNAVAILABLE', outage: false };

test('a password and a database with awkward characters work as they are typed', async () => {
  await run(url, `CREATE USER "o d" SUPERUSER PASSWORD 'p@ss: +%#é'`, 'CREATE DATABASE "d é"');
  const typed = ` postgresql://o%20d:p@ss:%20+%25#é@127.0.0.1:${port}/d%20é/?pgbouncer=true&lock.ttl=10s `;
  await using locks = await createSqlLockProvider(typed);
  expect(await locks.withLock('a', (lock) => lock.remaining)).toBeLessThan(10_000);
});

test("TLS follows the URL's sslmode, and an unknown certificate is refused", async (context) => {
  const secure = `${url}?application_name=tls&sslmode=verify-full`;
  expect(await failure(createSqlLockProvider(secure))).toMatchObject(REFUSED);
  expect(await failure(createSqlLockProvider(`${secure}&sslrootcert=/no/such.pem`))).toMatchObject({
    code: 'LOCK_INVALID',
  });
  await using locks = await createSqlLockProvider(`${secure}&sslrootcert=${tls.ca}`);
  await using _lock = await locks.acquire('tls');
  const sessions = knexIn(context, url)('pg_stat_ssl').joinRaw('JOIN pg_stat_activity USING (pid)');
  expect(await sessions.where({ application_name: 'tls' }).distinct().pluck('ssl')).toEqual([true]);
});

test('a role with no DDL rights is told what to do, and works once psql has run the script', async () => {
  const admin = await emptyDatabase(url);
  await run(admin, "CREATE USER app PASSWORD 'hunter2'", 'REVOKE CREATE ON SCHEMA public FROM PUBLIC');
  const app = withParts(admin, { username: 'app', password: 'hunter2' });
  const script = schemaSql('postgres');
  expect((await failure(createSqlLockProvider(app))).message).toMatch(/anylock schema postgres/);
  await psql(admin, script + script);
  expect((await failure(createSqlLockProvider(app))).message).toMatch(/permission denied.*GRANT/);
  await psql(admin, script.match(/GRANT .*;/g)?.join('') ?? '');

  await Trial.run(targetFor(app), async (trial) => {
    const locks = await trial.connect();
    await locks.acquire('a');
    await new Promise((resolve) => locks.on('renewed', resolve));
    expect(await locks.forceRelease('a')).toBe(1);
    expect((await locks.runOnce('job', () => {}, { remember: 1000 })).ran).toBe(true);
    await run(admin, 'REVOKE UPDATE ON anylock.anylock_meta FROM app');
    const unwell = (await diagnose(locks)).findings.filter(({ fix }) => fix);
    expect(unwell).toMatchObject([{ subject: 'rights', detail: 'missing UPDATE ON anylock_meta' }]);
  });
});

test('the longest ttl is recorded as it is', (context) =>
  Trial.run(targetFor(url), async (trial) => {
    await trial.connect({ ttl: 86_400_000 });
    const recorded = knexIn(context, url)('anylock_ttls').where({ namespace: trial.namespace });
    expect(await recorded.whereRaw("date_trunc('milliseconds', ttl) = '24 hours'")).toHaveLength(1);
  }));

test("the driver's own time limits, which would count a pause, do not apply", async () => {
  const connection = { connectionString: `${url}?query_timeout=1`, connectionTimeoutMillis: 1 };
  await using locks = await createSqlLockProvider({ client: 'pg', connection });
  expect(await locks.withLock('limits', (lock) => lock.held)).toBe(true);
});

test("pg's pipeline mode in the application's settings does no harm", async () => {
  await using locks = await createSqlLockProvider({
    client: 'pg',
    connection: { connectionString: url, pipeline: true },
  });
  expect(await locks.withLock('pipeline', (lock) => lock.held)).toBe(true);
});

test('settings that a function supplies are asked for again once they expire', async () => {
  let asked = 0;
  const connection = async (): Promise<object> => {
    const version = ++asked;
    const expirationChecker = (): boolean => version <= expiredUpTo;
    return { host: '127.0.0.1', port, user: 'postgres', password, expirationChecker };
  };
  let expiredUpTo = 0;
  await using locks = await createSqlLockProvider({ client: 'pg', connection });
  expiredUpTo = asked;
  await locks.withLock('a', () => {});
  expect(asked).toBeGreaterThan(expiredUpTo);
});

test.each(['repeatable read', 'serializable'])(
  'a default isolation of %s grants no name twice',
  async (level) => {
    const options = encodeURIComponent(`-c default_transaction_isolation=${level.replace(' ', '\\ ')}`);
    await Trial.run(targetFor(`${url}?options=${options}`), async (trial) => {
      const providers = await Promise.all([1, 2, 3, 4].map(() => trial.connect({ ttl: 20_000 })));
      for (let round = 0; round < 50; round++) {
        const tries = await Promise.all(providers.map((locks) => locks.tryAcquire(`name-${round}`)));
        expect(tries.filter(Boolean)).toHaveLength(1);
      }
    });
  },
);

test('a renewal skips a locked row, renews the rest, and comes back for it', (context) =>
  Trial.run(targetFor(url), async (trial) => {
    const locks = await trial.connect({ ttl: 4000 });
    const held = await Promise.all([locks.acquire('a'), locks.acquire('b')]);
    const next = (event: 'renewed' | 'renewFailed'): Promise<unknown> =>
      new Promise((resolve) => locks.on(event, resolve));
    await knexIn(context, url).transaction(async (trx) => {
      await trx('anylock_claims')
        .where({ name: `${trial.namespace}/a` })
        .forUpdate();
      expect(await Promise.all([next('renewed'), next('renewFailed')])).toMatchObject([
        { claims: 1 },
        { claims: 1 },
      ]);
    });
    await until('both are renewed', () => held.every((lock) => lock.remaining > 3000));
  }));

test('a table that another session keeps locked is no outage, and a call waits for it', (context) =>
  Trial.run(targetFor(url), async (trial) => {
    const locks = await trial.connect({ ttl: 60_000, timeout: 3000 });
    let waiting;
    await knexIn(context, url).transaction(async (trx) => {
      await trx.raw('LOCK anylock.anylock_claims');
      waiting = locks.acquire('a');
      const stuck = { outage: false, message: expect.stringMatching(/keeps anylock's tables locked/) };
      expect(await failure(locks.tryAcquire('b'))).toMatchObject(stuck);
    });
    expect((await waiting).held).toBe(true);
  }));

test('a release or an eviction is pushed only to the providers that it concerns', (context) =>
  Trial.run(targetFor(url), async (trial) => {
    const locks = await trial.connect({ ttl: 20_000 });
    const acquire = (): ReturnType<typeof locks.acquire> => locks.acquire('a', { permits: 3 });
    // A provider's own release tells it of its grant in the reply.
    const other = await trial.connect({ ttl: 20_000 });
    const holders = [await acquire(), await other.acquire('a', { permits: 3 }), await acquire()];
    const waiters = [acquire(), acquire()];
    await trial.untilClaims('a', 3, 2);
    const knex = knexIn(context, url);
    const ids = await knex('anylock_claims')
      .where({ name: `${trial.namespace}/a` })
      .orderBy('token')
      .pluck('id');
    const client = await knex.client.acquireConnection();
    const heard: string[] = [];
    client.on('notification', ({ payload }: { payload: string }) => heard.push(payload.split(' ')[0] ?? ''));
    for (const id of ids.slice(0, 2)) await client.query(`LISTEN anylock_${id.split('-')[0]}`);
    knex.client.releaseConnection(client);
    await holders[1].release();
    await waiters[0];
    await locks.forceRelease('a');
    await waiters[1];
    await until('all is heard', () => heard.includes(ids[4]));
    expect(heard.sort()).toEqual([ids[0], ids[2], ids[3], ids[3], ids[4]]);
  }));

test('a listener that was killed listens again', async (context) => {
  const knex = knexIn(context, url);
  await using _locks = await createSqlLockProvider(`${url}?application_name=listener`);
  const listeners = (): Promise<number[]> =>
    knex('pg_stat_activity')
      .where({ application_name: 'listener' })
      .whereLike('query', 'LISTEN%')
      .pluck('pid');
  const [first] = await listeners();
  await knex.raw('SELECT pg_terminate_backend(?)', [first]);
  await until('another listens', async () => (await listeners()).some((pid) => pid !== first));
});

test('grants outlive a crash even where commits are asynchronous by default', () =>
  Trial.run(targetFor(`${url}?options=-c%20synchronous_commit%3Doff`), async (trial) => {
    await run(url, "ALTER SYSTEM SET wal_writer_delay = '10s'", 'SELECT pg_reload_conf()');
    const locks = await trial.connect({ ttl: 30_000 });
    const lock = await locks.acquire('a');
    await server.faults['crash and restart']?.();
    expect(await locks.tryAcquire('a')).toBeNull();
    await lock.release();
    expect((await locks.acquire('a', { wait: 0 })).token).toBeGreaterThan(lock.token);
  }));

test('a hold outlives connections that go silent for good while new ones work', async ({
  onTestFinished,
}) => {
  const upstream = { host: '127.0.0.1', port: Number(port) };
  const [old, fresh] = await Promise.all([FaultProxy.start(upstream), FaultProxy.start(upstream)]);
  let route = old;
  const front = await FaultProxy.start(async () => ({ host: '127.0.0.1', port: route.port }));
  onTestFinished(async () => void (await Promise.all([front, old, fresh].map((proxy) => proxy.close()))));
  await using locks = await createSqlLockProvider(withParts(url, { port: String(front.port) }), {
    ttl: 4000,
  });
  await using lock = await locks.acquire('silent');
  old.silence();
  route = fresh;
  await new Promise((resolve) => locks.on('renewed', resolve));
  expect(lock.held).toBe(true);
  old.reset();
});

test.for(['lock.namespace=shop', 'schema=elsewhere'])(
  'a knex whose URL has %s means the same locks as that URL',
  async (query, context) => {
    const plain = await emptyDatabase(url);
    await run(plain, 'CREATE SCHEMA elsewhere');
    const full = `${plain}?${query}`;
    await using byUrl = await createSqlLockProvider(full);
    await using _lock = await byUrl.acquire('a');
    for (const target of [knexIn(context, full), { client: 'pg', connection: { connectionString: full } }]) {
      await using other = await createSqlLockProvider(target);
      expect(await other.tryAcquire('a')).toBeNull();
    }
    const hidden = createSqlLockProvider({ client: 'pg', connection: () => ({ connectionString: full }) });
    expect(await failure(hidden)).toMatchObject({ code: 'LOCK_INVALID' });
  },
);

test('a "#" in the database cannot send the locks to another host', async () => {
  expect(await failure(createSqlLockProvider(`${url}#prod`))).toMatchObject({ code: 'LOCK_INVALID' });
});

test('a client that reads no replies keeps no lock on the server, however long its queue is', async (context) => {
  const empty = await emptyDatabase(url);
  let stalled;
  const proxy = createServer((client) => {
    const upstream = connect(Number(port), '127.0.0.1').on('error', () => {});
    client
      .on('error', () => {})
      .pipe(upstream)
      .pipe(client);
    client.on('close', () => upstream.destroy());
    client.on('data', (data) => {
      if (stalled || !/\.anylock2_(change|take)\(/.test(String(data))) return;
      // Unread, the reply backs up into the server.
      stalled = client;
      upstream.unpipe(client).pause();
    });
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  context.onTestFinished(() => void proxy.close());
  const through = withParts(empty, { port: String(proxy.address().port) });
  await using deaf = await createSqlLockProvider(through, { timeout: 60_000 });
  const name = 'é'.repeat(256);
  const knex = knexIn(context, empty);
  // Live ones would be folded into one row.
  const readers = `SELECT ?, 'x-' || i, i, 'shared', 2147483647, '', 0, now() FROM generate_series(1, 8000) i`;
  await knex.raw(`INSERT INTO anylock.anylock_claims ${readers}`, [`anylock/${encodeURIComponent(name)}`]);
  const call = deaf.acquire(name, { mode: 'shared' });
  await until(
    'its add has been committed',
    async () => Number((await knex('anylock_claims').count().first()).count) > 8000,
  );
  stalled.destroy();
  await (await call).release();
});

test('a spare connection that was never used is dropped with the rest when they go silent', async (context) => {
  const { onTestFinished } = context;
  const upstream = { host: '127.0.0.1', port: Number(port) };
  const [old, fresh] = await Promise.all([FaultProxy.start(upstream), FaultProxy.start(upstream)]);
  let route = old;
  const front = await FaultProxy.start(async () => ({ host: '127.0.0.1', port: route.port }));
  onTestFinished(async () => void (await Promise.all([front, old, fresh].map((proxy) => proxy.close()))));
  let logIns = 0;
  let gate: Promise<void> | undefined;
  const credentials = async (): Promise<object> => {
    logIns++;
    await gate;
    return { password };
  };
  const through = `${withParts(url, { port: String(front.port) })}?application_name=spare`;
  await using locks = await createSqlLockProvider(through, { credentials, ttl: 600_000 });
  // The second call asks for a connection, and is served by the first's before that is there.
  const before = logIns;
  let open = (): void => {};
  gate = new Promise((resolve) => {
    open = resolve;
  });
  await Promise.all([locks.inspect('a'), locks.inspect('b')]);
  open();
  expect(logIns).toBe(before + 1);
  const knex = knexIn(context, url);
  const sessions = knex('pg_stat_activity').where({ application_name: 'spare', state: 'idle' });
  await until(
    'it is ready',
    async () => (await sessions.clone().whereLike('query', '%readOnly%')).length > 0,
  );
  await locks.inspect('a');
  old.silence();
  route = fresh;
  await (await locks.tryAcquire('spare'))?.release();
  old.reset();
});
