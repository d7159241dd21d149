import { setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy, hostTime, Trial, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { createSqlLockProvider } from '@anylock/sql';
import {
  freePort,
  mariaDbTopologies,
  postgresTopologies,
  type Server,
  startLocalMariaDb,
  startLocalPostgres,
  startPgBouncer,
  startPostgresPair,
} from '@anylock/testbed';
import { createPool } from 'mysql2';
import { Pool } from 'pg';
import { describe, expect, type TestContext, test } from 'vitest';
import { emptyDatabase, failure, knexIn, run, survive, targetFor, withParts } from './support.js';

async function started<T extends Server>(
  start: () => Promise<T>,
  { onTestFinished }: TestContext,
): Promise<T> {
  const server = await start();
  onTestFinished(() => server.stop());
  return server;
}

test.for(Object.entries({ ...postgresTopologies, ...mariaDbTopologies }))(
  '%s keeps one holder through each fault, under load',
  async ([, start], context) => survive(await started(start, context)),
);

test.concurrent.for([
  ['PostgreSQL', startLocalPostgres],
  ['MariaDB', startLocalMariaDb],
] as const)('on %s a hold and a place in the queue outlive every fault', async ([, start], context) => {
  const server = await started(start, context);
  await Trial.run(targetFor(server.url), async (trial) => {
    const options = { ttl: 60_000, timeout: 20_000 };
    const [locks, rival] = await Promise.all([trial.connect(options), trial.connect(options)]);
    const lock = await locks.acquire('a');
    const waiter = rival.acquire('a');
    await trial.untilClaims('a', 1, 1);
    for (const fault of Object.values(server.faults)) await fault();
    expect(await locks.tryAcquire('a')).toBeNull();
    await lock.release();
    expect((await waiter).token).toBeGreaterThan(lock.token);
  });
});

describe.concurrent.for([
  ['PostgreSQL', startLocalPostgres, 'pg', 'UPDATE anylock.anylock_meta SET promoted = now()'],
  ['MariaDB', startLocalMariaDb, 'mysql2', 'UPDATE anylock_buckets SET counter = -1 WHERE bucket = -1'],
] as const)('new connections to %s', ([, start, client, startHoldOff]) => {
  test('that all fail let the place of a waiter lapse, so that it blocks nobody', async (context) => {
    const { url } = await started(start, context);
    let failing = false;
    const afterCreate = (_, done) => done(failing ? new Error('no new connections') : undefined);
    await using rival = await createSqlLockProvider(url);
    const config = { client, connection: url, pool: { afterCreate } };
    await using locks = await createSqlLockProvider(config, { ttl: 3000 });
    await using _lock = await rival.acquire('a');
    const stop = new AbortController();
    const waiting = locks.acquire('a', { signal: stop.signal, wait: 600_000 }).catch(String);
    await locks.withLock('b', () => new Promise((resolve) => locks.on('renewed', resolve)));
    const waiters = async () => (await rival.inspect('a')).waiters.length;
    expect(await waiters()).toBe(1);
    failing = true;
    await until('its place has lapsed', async () => (await waiters()) === 0, 15_000).finally(() =>
      stop.abort(),
    );
    await waiting;
  });

  test('that find a hold-off void a grant that was on its way', async (context) => {
    const url = await emptyDatabase((await started(start, context)).url);
    const sockets = [];
    const afterCreate = (driver, done) => {
      sockets.push(driver.stream ?? driver.connection.stream);
      done();
    };
    const config = { client, connection: url, pool: { afterCreate } };
    await using locks = await createSqlLockProvider(config, { ttl: 600_000, timeout: 60_000 });
    for (const socket of sockets) socket.pause();
    const trying = locks.tryAcquire('a').then((lock) => lock?.release().then(() => 'granted'), String);
    const admin = knexIn(context, url);
    await until('the server has granted it', async () => (await admin('anylock_claims')).length);
    await run(url, startHoldOff);
    // The only connection for requests is busy, so this opens another.
    await locks.inspect('a');
    for (const socket of sockets) socket.resume();
    expect(await trying).toMatch(/failed over/);
  });
});

describe.each([
  {
    name: 'PostgreSQL',
    start: startLocalPostgres,
    lockTables: ['BEGIN', 'LOCK TABLE anylock.anylock_claims'],
    unlock: 'COMMIT',
    addUser: ["CREATE USER rotating SUPERUSER PASSWORD 'first'"],
    rotate: "ALTER USER rotating PASSWORD 'second'",
    pools: (url) => {
      const { hostname: host, port, pathname } = new URL(url);
      const pool = new Pool({ host, port, database: pathname.slice(1), user: 'rotating', password: 'first' });
      return [pool, [pool], pool.options];
    },
  },
  {
    name: 'MariaDB',
    start: startLocalMariaDb,
    lockTables: ['LOCK TABLES anylock_claims READ'],
    unlock: 'UNLOCK TABLES',
    addUser: ["CREATE USER rotating IDENTIFIED BY 'first'", 'GRANT ALL ON anylock.* TO rotating'],
    rotate: "ALTER USER rotating IDENTIFIED BY 'second'",
    pools: (url) => {
      const pool = createPool(withParts(url, { username: 'rotating', password: 'first' }));
      return [pool, [pool, pool.promise()], pool.config.connectionConfig];
    },
  },
])('on $name', ({ start, lockTables, unlock, addUser, rotate, pools }) => {
  test.concurrent('a locked table is no outage, however short the wait', async (context) => {
    const { url } = await started(start, context);
    const admin = knexIn(context, url, { pool: { min: 1, max: 1 } });
    for (const [timeout, wait] of [
      [5000, 1500],
      [1300, 900],
    ]) {
      await using locks = await createSqlLockProvider(url, { timeout });
      await locks.withLock('a', () => {});
      for (const statement of lockTables) await admin.raw(statement);
      const error = await failure(locks.acquire('b', { wait })).finally(() => admin.raw(unlock));
      expect(error).toMatchObject({ outage: false, message: expect.stringMatching(/tables locked/) });
    }
  });

  test.concurrent('a connection that went stale before its first use fails no call', async (context) => {
    const { url } = await started(start, context);
    const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(url).port) });
    context.onTestFinished(() => proxy.close());
    let gate: Promise<unknown> | undefined;
    const afterCreate = (_, done) => void Promise.resolve(gate).then(() => done());
    await using locks = await createSqlLockProvider({
      client: url.startsWith('postgres') ? 'pg' : 'mysql2',
      connection: withParts(url, { port: String(proxy.port) }),
      pool: { afterCreate },
    });
    // Those that these reads have dialled are ready only when the older ones have served them all.
    gate = Promise.all(['a', 'b', 'c'].map((name) => locks.inspect(name)));
    await gate;
    await until('the new connections are ready', async () => {
      const { bytes } = proxy.traffic();
      await sleep(300);
      return proxy.traffic().bytes === bytes;
    });
    proxy.forget();
    expect((await locks.inspect('a')).holders).toEqual([]);
  });

  test.concurrent("a hold outlives a rotation and a reconnect, by credentials or an application's pool", async (context) => {
    const server = await started(start, context);
    await run(server.url, ...addUser);
    const [pool, targets, settings] = pools(server.url);
    context.onTestFinished(() => pool.end());
    const options = { ttl: 9000 };
    const credentials = async () => ({ username: 'rotating', password: settings.password });
    const providers = [
      await createSqlLockProvider(withParts(server.url, { password: 'hunter2' }), {
        ...options,
        credentials,
      }),
    ];
    for (const target of targets) providers.push(await createSqlLockProvider(target, options));
    const held = await Promise.all(providers.map((locks, index) => locks.acquire(`name-${index}`)));

    await run(server.url, rotate);
    settings.password = 'second';
    await server.faults['killed connections']();
    await Promise.all(providers.map((locks) => new Promise((resolve) => locks.on('renewed', resolve))));
    await Promise.all(held.map((lock) => lock.release()));
    await Promise.all(providers.map((locks) => locks.close()));
  });

  test.concurrent('a credentials function that fails or hangs is no outage', async () => {
    const url = `${start === startLocalMariaDb ? 'mysql' : 'postgres'}://app@127.0.0.1:${await freePort()}/shop`;
    const credentials = () => Promise.reject(new Error('the vault is sealed'));
    expect(await failure(createSqlLockProvider(url, { credentials, timeout: 500 }))).toMatchObject({
      outage: false,
      message: expect.stringMatching(/vault is sealed/),
    });
    const hangs = { credentials: () => new Promise(() => {}), timeout: 2000 };
    expect(await failure(createSqlLockProvider(url, hangs))).toMatchObject({ outage: false });
  });
});

test('behind PgBouncer a wrong password is refused, and the pooler is reported', async (context) => {
  const { url } = await started(startPgBouncer, context);
  const error = await failure(createSqlLockProvider(withParts(url, { password: 'hunter2' })));
  expect(error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false });
  await using locks = await createSqlLockProvider(url);
  expect((await diagnose(locks)).findings.filter(({ fix }) => fix)).toMatchObject([{ subject: 'pooler' }]);
});

describe.concurrent('a promoted standby that missed a grant', () => {
  test.for([
    ['the claim', true],
    ['the tables too', false],
  ] as const)(
    'missing %s, admits nobody until the holder is told, and tokens rise',
    async ([, known], context) => {
      const pair = await started(startPostgresPair, context);
      await Trial.run(targetFor(pair.url), async (trial) => {
        // A rival with a shorter ttl must wait out the holder's, if the standby has heard of it.
        const rival = await trial.connect({ ttl: known ? 1000 : 4000, lazy: true });
        const holder = await trial.spawn({ ttl: 4000, proxy: true, lazy: !known });
        await pair.stallReplication();
        // More tokens than the sequence logs ahead.
        await holder.call('churn', [{ name: 'b', hold: 0, rounds: 40 }]);
        const { token } = await holder.call('acquire', 'a');
        const told = holder.call('told', 'a');
        await holder.call('link', 'silence');
        await pair.promote();
        let holdOff = 0;
        rival.on('holdOff', ({ remaining }) => {
          holdOff ||= remaining;
        });
        const lock = await rival.acquire('a');
        const enteredAt = hostTime();
        expect(await told).toBeLessThan(enteredAt);
        expect(lock.token).toBeGreaterThan(token);
        expect(holdOff).toBeGreaterThan(1000);
        expect(holdOff).toBeLessThanOrEqual(4000);
      });
    },
  );

  test('refuses a try as unavailable, keeps the holds that it knows, and ends those that it does not', async (context) => {
    const pair = await started(startPostgresPair, context);
    await Trial.run(targetFor(pair.url), async (trial) => {
      const locks = await trial.connect({ ttl: 60_000 });
      const kept = await locks.acquire('kept');
      await pair.stallReplication();
      const { signal } = await locks.acquire('missed');
      expect((await failure(createSqlLockProvider(pair.standby.url))).message).toMatch(/primary/);
      await pair.promote();
      const error = await failure(locks.tryAcquire('missed'));
      expect(error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false });
      expect(error.message).toMatch(/failed over/);
      await until('the holder is told', () => signal.aborted);
      await kept.release();
    });
  });

  test('with holdOff off, grants at once and says so', async (context) => {
    const pair = await started(startPostgresPair, context);
    const url = `${pair.url}?lock.holdOff=false`;
    await using holder = await createSqlLockProvider(url);
    await using rival = await createSqlLockProvider(url);
    expect(holder.guarantees.failover).toBe('none');
    await pair.stallReplication();
    expect((await diagnose(holder)).findings.filter(({ fix }) => fix)).toMatchObject([
      { subject: 'replicas' },
    ]);
    await holder.acquire('a');
    await pair.promote();
    expect(await rival.tryAcquire('a')).not.toBeNull();
  });
});
