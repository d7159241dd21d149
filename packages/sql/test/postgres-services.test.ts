import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { FaultProxy, Trial, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { createSqlLockProvider } from '@anylock/sql';
import {
  freePort,
  makeCertificates,
  startLocalPostgres,
  startPgBouncer,
  startPostgresPair,
} from '@anylock/testbed';
import fc from 'fast-check';
import { Client, Pool } from 'pg';
import { afterAll, describe, expect, test } from 'vitest';
import { postgresSettingsOf } from '../dist/postgres/config.js';
import { routesOf } from '../dist/postgres/routes.js';
import { emptyDatabase, failure, knexIn, run, targetFor, withParts } from './support.js';

// No managed service is reached here. Each is imitated on a real server, by what is known to differ.

const tls = makeCertificates();
const [server, bouncer] = await Promise.all([startLocalPostgres(tls), startPgBouncer()]);
afterAll(() => Promise.all([server.stop(), bouncer.stop()]));
const { url } = server;
const plainUrl = bouncer.directUrl;
const portOf = (url) => Number(new URL(url).port);
const at = (url, port) => withParts(url, { port: String(port) });
const next = (locks, event) => new Promise((resolve) => locks.on(event, resolve));
const refusal = (words) => ({ outage: false, message: expect.stringMatching(words) });

async function listening({ onTestFinished }, onSocket) {
  const sockets = [];
  const listener = createServer((socket) =>
    onSocket(sockets[sockets.push(socket.on('error', () => {})) - 1]),
  );
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    listener.close();
  });
  return listener.address().port;
}

/** Its port. `edit` may change what the server sends. */
function proxyTo(context, url, edit) {
  return listening(context, (client) => {
    const upstream = connect({ port: portOf(url), host: '127.0.0.1', noDelay: true }).on('error', () => {});
    client
      .setNoDelay()
      .on('close', () => upstream.destroy())
      .pipe(upstream);
    upstream.on('data', (data) => client.write(edit(data))).on('close', () => client.end());
  });
}

/** The functions of a database's catalogue are its own, so other databases keep theirs. */
async function without(functions, code) {
  const own = await emptyDatabase(url);
  for (const [name, args, type] of functions) {
    await run(own, `ALTER FUNCTION ${name} RENAME TO former_${name}`);
    const body = `BEGIN RAISE 'Function ${name}() is currently not supported' USING ERRCODE = '${code}'; END`;
    if (code !== '42883')
      await run(
        own,
        `CREATE FUNCTION pg_catalog.${name}(${args}) RETURNS ${type} LANGUAGE plpgsql AS $$${body}$$`,
      );
  }
  return own;
}

const WAL_FUNCTIONS = [
  ['pg_walfile_name', 'pg_lsn', 'text'],
  ['pg_last_xact_replay_timestamp', '', 'timestamptz'],
];

describe('Aurora', () => {
  test.for(['0A000', '55000', '42883'])(
    'locks at once where the WAL functions fail with %s',
    async (code) => {
      const aurora = await without(WAL_FUNCTIONS, code);
      await run(aurora, "CREATE FUNCTION pg_catalog.aurora_version() RETURNS text RETURN '15.4.1'");
      await using locks = await createSqlLockProvider(aurora);
      await using rival = await createSqlLockProvider(aurora);
      await using _lock = await locks.acquire('a', { wait: 0 });
      expect(await rival.tryAcquire('a')).toBeNull();
      const { findings } = await diagnose(locks);
      expect(findings.filter(({ unseen }) => unseen)).toMatchObject([{ subject: 'replicas' }]);

      // As when the tables have come from another kind of server.
      await run(aurora, "UPDATE anylock.anylock_meta SET timeline = '00000001'");
      expect((await failure(rival.tryAcquire('b'))).message).toMatch(/failed over/);
    },
  );

  test('can pause, since an idle provider ends every session', async (context) => {
    const aurora = await without(WAL_FUNCTIONS, '0A000');
    await run(aurora, "CREATE FUNCTION pg_catalog.aurora_version() RETURNS text RETURN '15.4.1'");
    await using _locks = await createSqlLockProvider(`${aurora}?application_name=paused`, { ttl: 2000 });
    const knex = knexIn(context, url);
    const sessions = () => knex('pg_stat_activity').where({ application_name: 'paused' });
    await until('it has hung up', async () => (await sessions()).length === 0);
  });

  test.for(['55000', '42883'])('is not taken for another server that fails with %s', async (code) => {
    const other = await without(WAL_FUNCTIONS, code);
    expect(await failure(createSqlLockProvider(other))).toMatchObject(
      refusal(/pg_walfile_name.*holdOff=false/),
    );
    await using locks = await createSqlLockProvider(other, { holdOff: false });
    expect(await locks.tryAcquire('a').then((lock) => lock.release().then(() => lock.token))).toBeGreaterThan(
      0,
    );
  });
});

describe('Neon', () => {
  test('pushes grants through a proxy that makes up process ids and pools nothing', async (context) => {
    const port = await proxyTo(context, plainUrl, (data) => {
      const key = data.indexOf('K\0\0\0\x0c', 0, 'latin1');
      if (key >= 0) data.writeInt32BE(0x7fff_0000, key + 5);
      return data;
    });
    await Trial.run({ ...targetFor(at(plainUrl, port)), ttl: 30_000 }, async (trial) => {
      const [holder, waiter] = await Promise.all([trial.connect(), trial.connect()]);
      expect(waiter.guarantees.wake).toBe('push');
      const lock = await holder.acquire('a');
      const waiting = waiter.acquire('a');
      await trial.untilClaims('a', 1, 1);
      await lock.release();
      expect((await waiting).held).toBe(true);
    });
  });

  test('polls through its pooler, also when many providers try at once', () =>
    Trial.run(targetFor(bouncer.url), async (trial) => {
      const all = await Promise.all(Array.from({ length: 12 }, () => trial.connect({ ttl: 30_000 })));
      expect(new Set(all.map(({ guarantees }) => guarantees.wake))).toEqual(new Set(['poll']));
    }));

  test('is not told to turn on fsync, nor said to be durable', async () => {
    await using locks = await createSqlLockProvider(`${url}?options=-c%20neon.timeline_id%3D1`);
    const { findings } = await diagnose(locks);
    expect(findings.filter(({ unseen, fix }) => unseen || fix)).toMatchObject([
      { subject: 'durability', unseen: true },
    ]);
  });

  test('can sleep: an idle provider leaves one silent session, and listens again after its next call', async (context) => {
    await using locks = await createSqlLockProvider(`${url}?application_name=idle`, { ttl: 2000 });
    const knex = knexIn(context, url);
    const sessions = () => knex('pg_stat_activity').where({ application_name: 'idle' }).pluck('query');
    await until('it has hung up', async () => (await sessions()).length === 1);
    await locks.withLock('idle', async () =>
      expect(await sessions()).toContainEqual(expect.stringMatching(/^LISTEN/)),
    );
    await until('it has hung up again', async () => (await sessions()).length === 1);
  });
});

describe('Supabase', () => {
  test('gives the roles of its API no right to the tables', async (context) => {
    const own = await emptyDatabase(url);
    await run(
      own,
      'CREATE ROLE anon; CREATE USER "owner.ref" PASSWORD \'hunter2\'',
      `GRANT CREATE ON DATABASE ${new URL(own).pathname.slice(1)} TO "owner.ref"`,
      'ALTER DEFAULT PRIVILEGES FOR ROLE "owner.ref" GRANT ALL ON TABLES TO anon',
    );
    const owner = withParts(own, { username: 'owner.ref', password: 'hunter2' });
    await using locks = await createSqlLockProvider(`${owner}?supa=base-pooler.x&pgbouncer=true`);
    expect(await locks.withLock('a', ({ held }) => held)).toBe(true);
    expect(
      await knexIn(context, own)('information_schema.table_privileges').where({ grantee: 'anon' }),
    ).toEqual([]);
  });
});

describe('the wrong kind of endpoint gets the fix', () => {
  const fatal = (code, message) => {
    const fields = Buffer.from(`SFATAL\0C${code}\0M${message}\0\0`);
    return Buffer.concat([Buffer.from([0x45, 0, 0, 0, fields.length + 4]), fields]);
  };

  test.for([
    ["Supabase's pooler, with no project", fatal('XX000', 'Tenant or user not found'), /ROLE\.PROJECT/],
    [
      'Neon, with no TLS',
      fatal('28000', 'connection is insecure (try using `sslmode=require`)'),
      /Add sslmode/,
    ],
    [
      'RDS, with no TLS',
      fatal('28000', 'no pg_hba.conf entry for host "10.0.0.1", no encryption'),
      /Add sslmode/,
    ],
    ["a service's HTTP port", 'HTTP/1.1 400 Bad Request\r\n\r\n', /does not lead to PostgreSQL/],
    // Its length is the byte with which PostgreSQL asks for a password.
    ['MySQL', Buffer.from(`\x52\0\0\0\x0a${'11.4.2-MariaDB'.padEnd(81, '\0')}`, 'latin1'), /mysql:\/\//],
  ])('%s', async ([, reply, fix], context) => {
    const port = await listening(context, (socket) => socket.once('data', () => socket.write(reply)));
    expect(await failure(createSqlLockProvider(at(url, port)))).toMatchObject(refusal(fix));
  });

  test.for([
    ['a private authority', `${url}?sslmode=require`, /sslrootcert=FILE/],
    ['a server with no TLS', `${plainUrl}?sslmode=require`, /Turn TLS on/],
    ["PgBouncer's console", withParts(bouncer.url, { pathname: 'pgbouncer' }), /pooler's settings|console/],
    ['dbname', `${url}?dbname=other`, /in the path/],
    ['service', `${url}?service=shop`, /service file/],
    ['a standby, by name', `${url}?target_session_attrs=standby`, /need the primary/],
  ])('%s', async ([, target, fix]) => {
    expect(await failure(createSqlLockProvider(target))).toMatchObject(refusal(fix));
  });
});

describe("libpq's parameters", () => {
  const elsewhere = withParts(url, { hostname: 'elsewhere.invalid' });
  const other = makeCertificates();

  test.for([
    ['prefer takes TLS where it is offered', `${url}?sslmode=prefer&sslrootcert=${tls.ca}`, true],
    ['so does allow', `${url}?sslmode=allow&sslrootcert=${tls.ca}`, true],
    ['prefer does without TLS where there is none', `${plainUrl}?sslmode=prefer`, false],
    ['so does allow, there', `${plainUrl}?sslmode=allow`, false],
    [
      "prefer takes any certificate in pg's libpq mode",
      `${url}?sslmode=prefer&uselibpqcompat=true&sslrootcert=${other.ca}`,
      true,
    ],
    [
      "verify-ca takes another name in pg's libpq mode",
      `${elsewhere}?hostaddr=127.0.0.1&sslmode=verify-ca&uselibpqcompat=true&sslrootcert=${tls.ca}`,
      true,
    ],
    ['channel binding', `${url}?sslmode=require&channel_binding=require&sslrootcert=${tls.ca}`, true],
    [
      'the rest',
      `${url}?dbname=postgres&connect_timeout=9&keepalives=1&gssencmode=disable&target_session_attrs=any`,
      false,
    ],
  ])('%s', async ([, target, secure], context) => {
    const name = `tls-${context.task.id}`;
    await using locks = await createSqlLockProvider(`${target}&application_name=${name}`);
    await using _lock = await locks.acquire(name);
    const sessions = knexIn(
      context,
      at(url, portOf(target)),
    )('pg_stat_ssl').joinRaw('JOIN pg_stat_activity USING (pid)');
    expect(await sessions.where({ application_name: name }).distinct().pluck('ssl')).toEqual([secure]);
  });

  test.for([
    [
      'verify-full, under another name',
      `${elsewhere}?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert=${tls.ca}`,
    ],
    [
      'verify-ca, under another name',
      `${elsewhere}?hostaddr=127.0.0.1&sslmode=verify-ca&sslrootcert=${tls.ca}`,
    ],
    ['prefer, given no authority', `${url}?sslmode=prefer`],
    ['allow, given no authority', `${url}?sslmode=allow`],
    ['prefer, given another authority', `${url}?sslmode=prefer&sslrootcert=${other.ca}`],
    ['verify-ca, given another authority', `${url}?sslmode=verify-ca&sslrootcert=${other.ca}`],
    ["the system's authorities", `${url}?sslmode=verify-full&sslrootcert=system`],
  ])('a certificate is refused by %s', async ([, target]) => {
    expect(await failure(createSqlLockProvider(target))).toMatchObject(refusal(/certificate/));
  });

  test.for([
    ['prefer, given an authority', `sslmode=prefer&sslrootcert=${tls.ca}`, /Turn TLS on/],
    ['channel_binding=require', 'channel_binding=require', /without channel binding/],
    ['both prefer and that', 'sslmode=prefer&channel_binding=require', /without channel binding/],
  ])('a server with no TLS is refused by %s', async ([, query, words]) => {
    expect(await failure(createSqlLockProvider(`${plainUrl}?${query}`))).toMatchObject(refusal(words));
  });

  test.for([
    ['in the clear', 'R\0\0\0\x08\0\0\0\x03'],
    ['as MD5', 'R\0\0\0\x0c\0\0\0\x05salt'],
    ['not at all', 'R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I'],
  ])(
    'channel_binding=require tells nothing to a server that wants the password %s',
    async ([, reply], context) => {
      const later = [];
      const closed = [];
      const port = await listening(context, (socket) => {
        closed.push(new Promise((resolve) => socket.on('close', resolve)));
        socket.once('data', () => socket.on('data', (data) => later.push(data)).write(reply, 'latin1'));
      });
      const call = createSqlLockProvider(`${at(url, port)}?channel_binding=require`);
      expect(await failure(call)).toMatchObject(refusal(/without channel binding/));
      await Promise.all(closed);
      expect(later).toEqual([]);
    },
  );

  test("Prisma's URL works before its schema exists, and means the same locks after", async () => {
    const prisma = `${await emptyDatabase(url)}?schema=shop&connection_limit=1&pool_timeout=5`;
    await using before = await createSqlLockProvider(prisma);
    await using _lock = await before.acquire('migrate');
    await run(prisma.split('?')[0], 'CREATE SCHEMA shop');
    await using after = await createSqlLockProvider(prisma);
    expect(await after.tryAcquire('migrate')).toBeNull();
  });

  test('each host of any list reaches pg with its own port, and the password as it is', () => {
    const address = fc.record({
      host: fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6()),
      port: fc.option(fc.integer({ min: 1, max: 65_535 }), { nil: undefined }),
    });
    const password = fc.string({ unit: 'grapheme', minLength: 1 });
    fc.assert(
      fc.property(fc.array(address, { minLength: 1, maxLength: 4 }), password, (hosts, password) => {
        const params = new URLSearchParams('sslmode=prefer');
        const routes = routesOf(postgresSettingsOf({ hosts, username: 'u', password, path: '/db', params }));
        const read = routes
          .map(([first]) => new Client(first))
          .map(({ host, port, password }) => ({ host, port, password }));
        expect(read).toEqual(hosts.map(({ host, port = new Client().port }) => ({ host, port, password })));
      }),
      { seed: 7 },
    );
  });
});

describe.concurrent('a list of hosts', () => {
  const listOf = (...ports) =>
    `${url.replace(/@[^/]+/, `@${ports.map((port) => `127.0.0.1:${port}`)}`)}?target_session_attrs=read-write`;

  async function proxied({ onTestFinished }, port) {
    const proxy = await FaultProxy.start({ host: '127.0.0.1', port });
    onTestFinished(() => proxy.close());
    return proxy;
  }

  test('leads past a closed port, a silent host and a standby, and follows a promotion though the old primary runs on', async (context) => {
    const pair = await startPostgresPair();
    context.onTestFinished(() => pair.stop());
    const [silent, second] = await Promise.all([
      proxied(context, pair.primary.port),
      proxied(context, pair.standby.port),
    ]);
    silent.silence();
    const ports = [await freePort(), silent.port, second.port, pair.primary.port];
    expect(await failure(createSqlLockProvider(listOf(second.port, pair.standby.port)))).toMatchObject(
      refusal(/writer endpoint/),
    );
    await (await createSqlLockProvider(listOf(...ports))).close();

    await Trial.run(targetFor(listOf(pair.primary.port, second.port)), async (trial) => {
      const [holder, rival] = await Promise.all([trial.connect({ ttl: 4000 }), trial.connect({ ttl: 4000 })]);
      await pair.stallReplication();
      const lock = await holder.acquire('a');
      // So far away that the old primary always answers long before it.
      second.delay(40);
      await pair.promote({ runsOn: true });
      const moved = () =>
        rival.inspect('a').then(
          ({ holders }) => holders.length === 0,
          () => false,
        );
      await until('the rival has moved', moved);
      const successor = await rival.acquire('a', { wait: 30_000 });
      expect(lock.held).toBe(false);
      expect(await pair.primary.query('SELECT token FROM anylock.anylock_claims')).toEqual([
        { token: String(successor.token) },
      ]);

      second.refuse();
      expect((await failure(rival.tryAcquire('b'))).message).toMatch(/has been replaced/);
      second.heal();
    });
  });

  test('is refused if two unrelated hosts take writes, and is an outage if none answers', async (context) => {
    // The second must answer within the time that is left to it once the first has.
    const slow = await proxied(context, portOf(url));
    const slower = await proxied(context, portOf(plainUrl));
    for (const proxy of [slow, slower]) proxy.delay(200);
    expect(await failure(createSqlLockProvider(listOf(slow.port, slower.port)))).toMatchObject(
      refusal(/Two hosts/),
    );
    expect(
      await failure(createSqlLockProvider(listOf(await freePort(), await freePort()), { timeout: 500 })),
    ).toMatchObject({ outage: true });
  });
});

describe.concurrent('a hold outlives a new password and a reconnect', () => {
  const ways = {
    credentials: (user, current) => [
      withParts(url, { password: 'stale' }),
      { credentials: async () => ({ username: user, password: current() }) },
    ],
    "a pool's function": (user, password) => [
      new Pool({ host: '127.0.0.1', port: portOf(url), database: 'postgres', user, password }),
    ],
    "a pool's changed options": (user, current) => {
      const pool = new Pool({ host: '127.0.0.1', port: portOf(url), database: 'postgres', user });
      Object.defineProperty(pool.options, 'password', { get: current });
      return [pool];
    },
  };

  test.for(Object.keys(ways))('given by %s', async (way) => {
    const user = `rotating_${Object.keys(ways).indexOf(way)}`;
    let password = 'first &?#';
    await run(url, `CREATE USER ${user} SUPERUSER PASSWORD '${password.replace('?', '\\?')}'`);
    const [target, options] = ways[way](user, () => password);
    await using locks = await createSqlLockProvider(target, { ...options, ttl: 6000 });
    await using lock = await locks.acquire(user);
    await next(locks, 'renewed');
    await run(url, `ALTER USER ${user} PASSWORD 'second'`);
    password = 'second';
    await run(url, `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = '${user}'`);
    await next(locks, 'renewed');
    await next(locks, 'renewed');
    expect(lock.held).toBe(true);
    expect(target.totalCount ?? 0).toBe(0);
  });
});

test('a pg Client gives its settings, and is neither used nor closed', async ({ onTestFinished }) => {
  const client = new Client(`${url}?sslmode=verify-full&sslrootcert=${tls.ca}`);
  await client.connect();
  onTestFinished(() => client.end());
  await using byUrl = await createSqlLockProvider(url);
  await using _lock = await byUrl.acquire('client');
  const locks = await createSqlLockProvider(client);
  expect(await locks.tryAcquire('client')).toBeNull();
  await locks.close();
  expect((await client.query('SELECT 1 AS one')).rows).toEqual([{ one: 1 }]);
});
