import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Trial, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { createSqlLockProvider, schemaSql } from '@anylock/sql';
import { makeCertificates, startLocalMariaDb } from '@anylock/testbed';
import { afterAll, expect, test, vi } from 'vitest';
import { emptyDatabase, failure, knexIn, run, targetFor, withParts } from './support.js';

const tls = makeCertificates();
const server = await startLocalMariaDb({ tls, timeZone: 'EST5EDT,M3.2.0,M11.1.0' });
afterAll(() => server.stop());
const { url } = server;
const { port, password } = new URL(url);
const REFUSED = { code: 'LOCK_UNAVAILABLE', outage: false };

/** A knex config whose every session begins with this statement. */
function withSession(sql: string): object {
  const afterCreate = (client: { query(sql: string, done: unknown): void }, done: unknown): void =>
    client.query(sql, done);
  return { client: 'mysql2', connection: url, pool: { afterCreate } };
}

test("an application's own parameters change nothing and log nothing", async () => {
  const logged = vi.spyOn(console, 'error');
  const typed = `${url.replace('mysql', 'mariadb')}?connection_limit=5&charset=latin1&nestTables=true&typeCast=false`;
  const config = {
    client: 'mysql',
    connection: { uri: url, nestTables: true, queryFormat: () => '', odd: 1 },
  };
  await using locks = await createSqlLockProvider(typed);
  await using rival = await createSqlLockProvider(config);
  await using lock = await locks.acquire('😀');
  expect(lock.token).toBeTypeOf('number');
  expect(await rival.tryAcquire('😀')).toBeNull();
  expect(logged).not.toHaveBeenCalled();
});

test('each spelling of TLS encrypts, and an unknown certificate is refused', async () => {
  await run(url, "CREATE USER tls IDENTIFIED BY 'hunter2' REQUIRE SSL", 'GRANT ALL ON anylock.* TO tls');
  const base = withParts(url, { username: 'tls', password: 'hunter2' });
  for (const query of [
    'ssl-mode=REQUIRED',
    'ssl={"rejectUnauthorized":false}',
    `ssl-mode=VERIFY_IDENTITY&ssl-ca=${tls.ca}`,
  ]) {
    await using locks = await createSqlLockProvider(`${base}?${query}`);
    await locks.withLock('tls', () => {});
  }
  for (const query of ['ssl-mode=DISABLED', 'ssl=true', 'sslaccept=strict', 'ssl-mode=VERIFY_CA'])
    expect(await failure(createSqlLockProvider(`${base}?${query}`)), query).toMatchObject(REFUSED);
});

test('a user with no DDL rights is told what to do, and works once the client has run the script', async () => {
  const admin = await emptyDatabase(url);
  const database = new URL(admin).pathname.slice(1);
  await run(
    admin,
    "CREATE USER limited IDENTIFIED BY 'hunter2'",
    `GRANT SELECT, INSERT, UPDATE, DELETE ON ${database}.* TO limited`,
  );
  const app = withParts(admin, { username: 'limited', password: 'hunter2' });
  expect((await failure(createSqlLockProvider(app))).message).toMatch(/anylock schema mysql/);
  const args = ['--no-defaults', '-h127.0.0.1', `-P${port}`, '-uroot', `-p${password}`, database];
  execFileSync('mariadb', args, { input: schemaSql('mysql').repeat(2), stdio: 'pipe' });

  await Trial.run(targetFor(app), async (trial) => {
    const locks = await trial.connect();
    await locks.acquire('a');
    await new Promise((resolve) => locks.on('renewed', resolve));
    expect(await locks.forceRelease('a')).toBe(1);
    expect((await locks.runOnce('job', () => {}, { remember: 1000 })).ran).toBe(true);
  });
});

test.for([
  ['before the skipped hour', '2027-03-14T06:59:59Z', '01:59:59'],
  ['after the skipped hour', '2027-03-14T07:00:01Z', '03:00:01'],
  ['in the first run of the repeated hour', '2027-11-07T05:59:59Z', '01:59:59'],
  ['in the second run of the repeated hour', '2027-11-07T06:00:01Z', '01:00:01'],
] as const)('a lease has the same length %s of daylight saving', async ([, instant, localTime], context) => {
  const now = Date.parse(instant);
  const config = withSession(`SET timestamp = ${now / 1000}`);
  const knex = knexIn(context, url, config);
  expect(await knex.first(knex.raw('CURTIME() AS time'))).toEqual({ time: localTime });
  await using locks = await createSqlLockProvider(config, { namespace: 'dst', ttl: 30_000 });
  await using _lock = await locks.acquire('a');
  expect(await knex('anylock_claims').where({ name: 'dst/a' }).pluck('expires')).toEqual([
    (now + 30_000) * 1000,
  ]);
});

test('odd session defaults grant no name twice', async () => {
  const config = withSession(
    "SET autocommit = 0, sql_select_limit = 1, sql_safe_updates = 1, completion_type = 'CHAIN', " +
      "sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,EMPTY_STRING_IS_NULL', tx_isolation = 'SERIALIZABLE'",
  );
  await using one = await createSqlLockProvider(config, { namespace: 'odd', owner: '' });
  await using two = await createSqlLockProvider(config, { namespace: 'odd', owner: '' });
  for (let round = 0; round < 30; round++) {
    const tries = await Promise.all(
      [one, two, one, two].map((locks) => locks.tryAcquire('a', { permits: 3 })),
    );
    expect(tries.filter(Boolean)).toHaveLength(3);
    await Promise.all(tries.map((lock) => lock?.release()));
  }
});

test('batches that add, try and release the same names never deadlock', async (context) => {
  const knex = knexIn(context, url);
  const deadlocks = async (): Promise<unknown> =>
    (await knex.raw("SHOW GLOBAL STATUS LIKE 'Innodb_deadlocks'"))[0];
  const before = await deadlocks();
  await Trial.run(targetFor(url), async (trial) => {
    const providers = await Promise.all([1, 2, 3].map(() => trial.connect({ ttl: 20_000 })));
    const callers = providers.flatMap((locks) =>
      Array.from({ length: 8 }, async (_, caller) => {
        for (let round = 0; round < 30; round++) {
          const name = `name-${(caller + round) % 5}`;
          await (await (caller % 2 ? locks.tryAcquire(name) : locks.acquire(name)))?.release();
        }
      }),
    );
    await Promise.all(callers);
  });
  expect(await deadlocks()).toEqual(before);
});

test('a batch of releases touches no other row', async (context) => {
  const empty = await emptyDatabase(url);
  await using locks = await createSqlLockProvider(empty);
  const [kept, ...held] = await Promise.all(
    Array.from({ length: 33 }, (_, index) => locks.acquire(`n${index}`)),
  );
  const admin = knexIn(context, empty, { pool: { min: 1, max: 1 } });
  const [{ id }] = await admin('anylock_claims').where({ name: 'anylock/n0' });
  await admin.raw('BEGIN');
  await admin('anylock_claims').where({ name: 'anylock/n0', id }).forUpdate();
  await Promise.allSettled(held.map((lock) => lock.release()));
  const left = await admin('anylock_claims').pluck('name');
  await admin.raw('COMMIT');
  await kept.release();
  expect(left).toEqual(['anylock/n0']);
});

test('a statement that fails just as its client is cut off does not leave its transaction in the way', (context) =>
  Trial.run(targetFor(url), async (trial) => {
    const [locks, worker] = await Promise.all([trial.connect(), trial.spawn({ proxy: true, ttl: 60_000 })]);
    const admin = knexIn(context, url, { pool: { min: 1, max: 1 } });
    const blocked = async (): Promise<boolean> =>
      (await admin.raw('SHOW PROCESSLIST'))[0].some(({ Info }: { Info?: string }) =>
        /^\s*INSERT INTO anylock_claims/.test(Info ?? ''),
      );
    await admin.raw('LOCK TABLES anylock_claims READ');
    worker.call('acquire', 'a').catch(() => {});
    await until('its insert waits', blocked);
    await worker.call('link', 'silence');
    await until('its insert has failed', async () => !(await blocked()));
    await admin.raw('UNLOCK TABLES');
    await locks.withLock('a', () => {}, { wait: 15_000 });
  }));

test('with a bucket row missing, nothing is granted', async () => {
  const empty = await emptyDatabase(url);
  await using locks = await createSqlLockProvider(empty);
  await run(empty, 'DELETE FROM anylock_buckets');
  const signal = AbortSignal.timeout(500);
  await expect(locks.acquire('a', { signal })).rejects.toMatchObject({ name: 'TimeoutError' });
});

test.concurrent('a server that others have left grants nothing, even while its hold-off cannot be started', async (context) => {
  const ttl = 15_000;
  const empty = await emptyDatabase(url);
  await using locks = await createSqlLockProvider(empty, { ttl, timeout: 3000 });
  const admin = knexIn(context, empty, { pool: { min: 1, max: 1 } });
  await admin.raw('UPDATE anylock_buckets SET counter = -1 WHERE bucket = -1');
  await admin.raw('BEGIN');
  await admin.raw('SELECT * FROM anylock_buckets WHERE bucket = -1 FOR UPDATE');
  // Until then, claims are added on the proof that the provider has.
  await sleep(ttl / 5);
  const refusal = await failure(locks.acquire('a', { wait: 3000 })).finally(() => admin.raw('COMMIT'));
  expect(refusal).toMatchObject({ code: 'LOCK_UNAVAILABLE' });
  expect((await failure(locks.tryAcquire('a'))).message).toMatch(/has failed over/);
});

test.concurrent('a provider that finds the tables gone makes everyone wait for the holds that were in them', async () => {
  const empty = await emptyDatabase(url);
  await using locks = await createSqlLockProvider(empty);
  await run(empty, 'DROP TABLE anylock_meta, anylock_claims, anylock_marks, anylock_buckets');
  expect((await failure(locks.tryAcquire('a'))).message).toMatch(/has lost its tables/);
  await using newcomer = await createSqlLockProvider(empty);
  expect((await failure(newcomer.tryAcquire('a'))).message).toMatch(/has lost its tables/);
});

test.concurrent('a provider that connects late in a hold-off waits out its ttl, also if that began with a first use', async () => {
  const empty = await emptyDatabase(url);
  const enter = async (...statements) => {
    await run(empty, ...statements);
    await using locks = await createSqlLockProvider(empty, { ttl: 600_000 });
    return await locks.withLock('a', () => 'entered', { wait: 0 }).catch(String);
  };
  const set = (bucket, counter) => `UPDATE anylock_buckets SET counter = ${counter} WHERE bucket = ${bucket}`;
  expect(await enter()).toBe('entered');
  expect(await enter(set(-3, Date.now() - 120_000))).toMatch(/has failed over/);
  expect(await enter(set(-4, 2))).toMatch(/was once a replica/);
  // The manual's way to end a hold-off.
  expect(await enter(set(-3, 0))).toBe('entered');
});

test.concurrent('a call that gave up while a new connection was slow leaves no claim behind', async () => {
  const [ttl, timeout] = [15_000, 3000];
  let slow = false;
  let closed: Promise<unknown> | undefined;
  // Each step of connecting stays within the timeout, but the two together do not.
  const afterCreate = (client, done) => {
    if (!slow) return done();
    const query = client.query.bind(client);
    client.query = (...args) => setTimeout(query, timeout * 0.7, ...args);
    setTimeout(done, timeout * 0.7);
    closed = once(client.stream, 'close');
    slow = false;
  };
  const config = { client: 'mysql2', connection: await emptyDatabase(url), pool: { afterCreate } };
  await using locks = await createSqlLockProvider(config, { ttl, timeout });
  await sleep(ttl / 5);
  slow = true;
  await failure(locks.tryAcquire('a'));
  await closed;
  await locks.withLock('b', () => {});
  expect((await locks.inspect('a')).holders).toEqual([]);
});

test('a read-only server is refused, and commits that skip the disk are reported', async () => {
  await run(url, "CREATE USER writer IDENTIFIED BY 'hunter2'", 'GRANT ALL ON anylock.* TO writer');
  await using locks = await createSqlLockProvider(
    withParts(url, { username: 'writer', password: 'hunter2' }),
  );
  await run(url, 'SET GLOBAL read_only = 1, GLOBAL innodb_flush_log_at_trx_commit = 2');
  try {
    expect((await failure(locks.tryAcquire('a'))).message).toMatch(/primary/);
    expect((await diagnose(locks)).findings.filter(({ fix }) => fix)).toMatchObject([
      { subject: 'durability' },
    ]);
  } finally {
    await run(url, 'SET GLOBAL read_only = 0, GLOBAL innodb_flush_log_at_trx_commit = 1');
  }
});
