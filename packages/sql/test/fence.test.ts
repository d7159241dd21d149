import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { until } from '@anylock/conformance';
import { bridge, createMemoryLockProvider, elect, switchable, withLocks } from '@anylock/core';
import { createSqlLockProvider, fence, fenceSchemaSql } from '@anylock/sql';
import { scratchFolder, startMariaDb, startPostgres } from '@anylock/testbed';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { dialectOf, emptyDatabase, knexFor, run, withParts } from './support.js';

const libraries = createRequire(__filename)('./libraries.cjs');
const generated = scratchFolder('prisma');

async function generatePrismaClient(provider) {
  const schema = join(generated, `${provider}.prisma`);
  writeFileSync(
    schema,
    `generator client {\n provider = "prisma-client-js"\n output = "./${provider}"\n}
    datasource db {\n provider = "${provider}"\n}
    model Unused {\n id Int @id\n}`,
  );
  // Only migrations use the schema engine. Naming any program in its place keeps Prisma from downloading it.
  const env = { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' };
  const cli = join(generated, 'node_modules/prisma/build/index.js');
  await promisify(execFile)(process.execPath, [cli, 'generate', '--no-hints', '--schema', schema], {
    cwd: generated,
    env,
  });
}

symlinkSync(join(__dirname, '../node_modules'), join(generated, 'node_modules'));
const [postgres, mariadb] = await Promise.all([
  startPostgres(),
  startMariaDb(),
  ...['postgresql', 'mysql'].map(generatePrismaClient),
]);
afterAll(() => Promise.all([postgres.stop(), mariadb.stop()]));

const sqliteFile = () => `sqlite:${join(scratchFolder('sqlite'), 'app.db')}`;
const SERVERS = { PostgreSQL: postgres.url, MariaDB: mariadb.url, SQLite: sqliteFile() };
const unique = () => randomBytes(6).toString('hex');
const holder = (name, token) => ({ namespace: 'anylock', name, token });
const STALE = { code: 'LOCK_LOST', message: expect.stringMatching(/token 5 was refused because token 7/) };
const invalid = (wording) => ({ code: 'LOCK_INVALID', message: expect.stringMatching(wording) });

async function withFenceTable(server, options = undefined) {
  const url = await emptyDatabase(server);
  await run(url, fenceSchemaSql(dialectOf(url), options));
  return url;
}

function knexOn(url, config = undefined) {
  const knex = knexFor(url, config);
  onTestFinished(() => knex.destroy());
  return knex;
}

const fenceOnce = (knex, lock, options = undefined) => knex.transaction((trx) => fence(trx, lock, options));

describe.each([
  ['pg', 'PostgreSQL'],
  ['mysql2', 'MariaDB'],
  ['mysql2 with callbacks', 'MariaDB'],
  ...['knex', 'Kysely'].flatMap((library) => Object.keys(SERVERS).map((server) => [library, server])),
  ...['Drizzle', 'Prisma'].flatMap((library) => ['PostgreSQL', 'MariaDB'].map((server) => [library, server])),
])('with %s on %s', (library, server) => {
  let url;
  let app;
  const fenced = (lock) => app.transaction((tx) => fence(tx, lock));
  beforeAll(async () => {
    url = await withFenceTable(SERVERS[server]);
    await run(url, 'CREATE TABLE payments (name VARCHAR(20), amount INT)');
    app = await libraries[library](url, generated);
    return app.close;
  });

  test("a frozen holder's late transaction is refused whole", async () => {
    const [name, lockUrl] = [unique(), sqliteFile()];
    const script = join(__dirname, 'late-transaction.cjs');
    const child = spawn(process.execPath, [script, library, url, generated, lockUrl, name], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    expect((await lines.next()).value).toBe('freezing');

    await using locks = await createSqlLockProvider(lockUrl);
    await locks.forceRelease(name);
    await locks.withLock(name, (lock) =>
      app.transaction(async (tx, send) => {
        await fence(tx, lock);
        await send(`INSERT INTO payments VALUES ('${name}', 2)`);
      }),
    );
    // Repeated, since the child prints before it stops.
    const thaw = setInterval(() => child.kill('SIGCONT'), 20);
    onTestFinished(() => clearInterval(thaw));
    expect((await lines.next()).value).toBe('LOCK_LOST');
    expect(await knexOn(url)('payments').where({ name }).orderBy('amount').pluck('amount')).toEqual([1, 2]);
  });

  test('a holder may fence again, any name is only text, and the largest token is exact', async () => {
    const name = `'"; -- ? $1 :x \\ % ü ${'é'.repeat(240)}`;
    for (const token of [5, 7, 7]) await fenced(holder(name, token));
    await expect(fenced(holder(name, 5))).rejects.toMatchObject(STALE);
    await fenced(holder(name.toUpperCase(), 5));
    await fenced(holder(name, Number.MAX_SAFE_INTEGER));
    await expect(fenced(holder(name, Number.MAX_SAFE_INTEGER - 1))).rejects.toMatchObject({
      code: 'LOCK_LOST',
    });
  });

  test('a transaction that is rolled back raises nothing', async () => {
    const name = unique();
    const undone = app.transaction(async (tx) => {
      await fence(tx, holder(name, 7));
      throw new Error('undo');
    });
    await expect(undone).rejects.toThrow('undo');
    await expect(fenced(holder(name, 5))).resolves.toBeUndefined();
  });

  test('what is not in a transaction is refused', async () => {
    for (const client of app.outside)
      await expect(fence(client, holder(unique(), 1))).rejects.toMatchObject(invalid(/the open transaction/));
  });

  test('a missing table is named, with the command that makes it', async () => {
    const bare = await libraries[library](await emptyDatabase(SERVERS[server]), generated);
    onTestFinished(bare.close);
    await expect(bare.transaction((tx) => fence(tx, holder('a', 1)))).rejects.toMatchObject(
      invalid(`anylock schema ${dialectOf(url)} --fence`),
    );
  });
});

describe.each(['PostgreSQL', 'MariaDB'])('between two transactions on %s', (server) => {
  let url;
  beforeAll(async () => {
    url = await withFenceTable(SERVERS[server]);
  });
  const WAITING = {
    PostgreSQL: 'pg_locks WHERE NOT granted',
    MariaDB:
      "information_schema.processlist WHERE db = DATABASE() AND info LIKE '%INSERT INTO anylock_%' AND id <> CONNECTION_ID()",
  }[server];

  test.each([
    ['a later holder waits for the commit of an earlier one', 5, 7, 'passed'],
    ['an earlier holder waits for a later one, and is then refused', 7, 5, 'LOCK_LOST'],
  ])('%s', async (_, first, second, expected) => {
    const [knex, name] = [knexOn(url), unique()];
    const open = await knex.transaction();
    await fence(open, holder(name, first));
    let outcome;
    const ended = fenceOnce(knex, holder(name, second)).then(
      () => (outcome = 'passed'),
      (error) => (outcome = error.code),
    );
    await until('it waits', async () => (await knex.select(knex.raw('1')).fromRaw(WAITING)).length > 0);
    expect(outcome).toBeUndefined();
    await open.commit();
    expect(await ended).toBe(expected);
  });

  test.each(
    ['read committed', 'repeatable read', 'serializable'].flatMap((level) => [
      [level, true],
      [level, false],
    ]),
  )(
    'a snapshot from before the later holder is refused under %s (row existed: %s)',
    async (level, existed) => {
      const [knex, name] = [knexOn(url), unique()];
      await run(url, 'CREATE TABLE IF NOT EXISTS other (id INT)');
      if (existed) await fenceOnce(knex, holder(name, 5));
      const late = knex.transaction(
        async (trx) => {
          await trx('other');
          await fenceOnce(knex, holder(name, 7));
          await fence(trx, holder(name, 5));
        },
        { isolationLevel: level },
      );
      const unserializable = server === 'PostgreSQL' && level !== 'read committed';
      await expect(late).rejects.toMatchObject(unserializable ? { code: '40001' } : STALE);
      await expect(fenceOnce(knex, holder(name, 5))).rejects.toMatchObject(STALE);
    },
  );
});

describe.each(Object.keys(SERVERS))('the table on %s', (server) => {
  test('comes with the tables of the locks', async () => {
    const url = await emptyDatabase(SERVERS[server]);
    await using locks = await createSqlLockProvider(url);
    const knex = knexOn(url);
    const earlier = await locks.withLock('a', (lock) => lock);
    await locks.withLock('a', (lock) => fenceOnce(knex, lock));
    await expect(fenceOnce(knex, earlier)).rejects.toMatchObject({ code: 'LOCK_LOST', lockName: 'a' });
  });

  test("is pruned by the manual's statement, which spares a name in use", async () => {
    const url = await withFenceTable(SERVERS[server]);
    const knex = knexOn(url);
    await run(url, fenceSchemaSql(dialectOf(url)));
    for (const name of ['idle', 'busy']) await fenceOnce(knex, holder(name, 7));
    await knex('anylock_fences').update({ written: '2001-01-01 00:00:00' });
    await fenceOnce(knex, holder('busy', 7));
    const manual = readFileSync(join(__dirname, '../../../docs/fencing.md'), 'utf8');
    await knex.raw(new RegExp(`^(DELETE .*); +-- .*${server}`, 'm').exec(manual)[1]);
    expect(await knex('anylock_fences').pluck('name')).toEqual(['anylock/busy']);
  });
});

describe("PostgreSQL's table", () => {
  const count = async (knex, schema) => (await knex.raw(`TABLE ${schema}.anylock_fences`)).rowCount;

  test('stays the same whatever a client has SET, and when a newer one appears', async () => {
    const url = await withFenceTable(postgres.url);
    await fenceOnce(knexOn(url), holder('a', 7));
    await run(url, ...['tenant', 'public'].map((schema) => fenceSchemaSql('postgres', { schema })));
    for (const searchPath of [undefined, ['tenant']])
      await expect(fenceOnce(knexOn(url, { searchPath }), holder('a', 5))).rejects.toMatchObject(STALE);
  });

  test("is found beside the URL's search path", async () => {
    const plain = await withFenceTable(postgres.url);
    const url = withParts(plain, { search: '?options=-c%20search_path%3Dshop' });
    await run(url, fenceSchemaSql('postgres', { url }));
    const knex = knexOn(url);
    await fenceOnce(knex, holder('a', 1));
    expect([await count(knex, 'shop_anylock'), await count(knex, 'anylock')]).toEqual([1, 0]);
  });

  test('is found off the path if there is one, and must be named if there are two', async () => {
    const schema = 'odd "name"? \\ ü';
    const url = await withFenceTable(postgres.url, { schema });
    const knex = knexOn(url);
    await fenceOnce(knex, holder('a', 7));
    await run(url, fenceSchemaSql('postgres', { schema: 'second' }));
    await expect(fenceOnce(knex, holder('a', 5))).rejects.toMatchObject(invalid(/"second".*\{ schema \}/));
    await expect(fenceOnce(knex, holder('a', 5), { schema })).rejects.toMatchObject(STALE);
    await expect(fenceOnce(knex, holder('a', 5), { schema: 'third' })).rejects.toMatchObject(
      invalid(/schema "third" has none/),
    );
  });

  test('is closed to roles that get rights by default, and a second run takes no grant back', async () => {
    const url = await emptyDatabase(postgres.url);
    const [knex, role] = [knexOn(url), `anon_${unique()}`];
    const script = fenceSchemaSql('postgres', { schema: 'public' });
    const mayWrite = async () =>
      (await knex.raw(`SELECT has_table_privilege('${role}', 'public.anylock_fences', 'UPDATE') AS may`))
        .rows[0].may;
    await run(url, `CREATE ROLE ${role}`, `ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO ${role}`, script);
    expect(await mayWrite()).toBe(false);
    await run(url, `GRANT UPDATE ON public.anylock_fences TO ${role}`, script);
    expect(await mayWrite()).toBe(true);
  });

  test("needs only the rights that the script names, and another role's off the path is not used unasked", async () => {
    const url = await withFenceTable(postgres.url, { schema: 'elsewhere' });
    const [app, other] = [`app_${unique()}`, `other_${unique()}`];
    await run(
      url,
      `CREATE ROLE ${app} LOGIN PASSWORD 'secret'; CREATE ROLE ${other}`,
      `GRANT USAGE ON SCHEMA elsewhere TO ${app}`,
      `GRANT SELECT, INSERT, UPDATE ON elsewhere.anylock_fences TO ${app}`,
    );
    const knex = knexOn(withParts(url, { username: app, password: 'secret' }));
    await fenceOnce(knex, holder('a', 7));
    await run(url, `ALTER TABLE elsewhere.anylock_fences OWNER TO ${other}`);
    await expect(fenceOnce(knex, holder('a', 5))).rejects.toMatchObject(invalid(/\{ schema \}/));
    await expect(fenceOnce(knex, holder('a', 5), { schema: 'elsewhere' })).rejects.toMatchObject(STALE);
  });
});

describe('the lock', () => {
  test('may be what runOnce, an election, withLocks or a bridge gives', async () => {
    const knex = knexOn(await withFenceTable(SERVERS.SQLite));
    await using locks = await createMemoryLockProvider(`memory:${unique()}`);
    const bridged = bridge(
      switchable(locks, () => 'enforce'),
      await createMemoryLockProvider(`memory:${unique()}`),
    );
    const given = [];
    const work = (held) => {
      given.push(held);
      return fenceOnce(knex, held);
    };
    const resign = new AbortController();
    await locks.runOnce('b', work, { remember: '1m' });
    const lead = (term) => work(term).then(() => resign.abort());
    await elect(locks, 'b', lead, { signal: resign.signal });
    await withLocks(locks, ['b', 'a'], work);
    await bridged.withLock('b', work);
    await locks.withLock('b', (lock) => fenceOnce(knex, lock));
    expect(given).toHaveLength(4);
    for (const held of given)
      await expect(fenceOnce(knex, held)).rejects.toMatchObject({ code: 'LOCK_LOST', lockName: 'b' });
    await bridged.close();
  });

  test('of a bridge between namespaces meets the later holders of either side', async () => {
    const knex = knexOn(await withFenceTable(SERVERS.SQLite));
    const old = await createMemoryLockProvider('memory:', { namespace: 'old' });
    const next = await createMemoryLockProvider('memory:', { namespace: 'next', tokenOffset: 2e15 });
    await using both = bridge(old, next);
    for (const [name, side] of Object.entries({ old, next })) {
      const late = await both.withLock(name, (lock) => lock);
      await side.withLock(name, (lock) => fenceOnce(knex, lock));
      await expect(fenceOnce(knex, late)).rejects.toMatchObject({ code: 'LOCK_LOST' });
    }
  });

  test('is fenced within its namespace, also when only its parts were sent', async () => {
    const knex = knexOn(await withFenceTable(SERVERS.SQLite));
    await using shop = await createMemoryLockProvider('memory:', { namespace: 'shop', tokenOffset: 1e9 });
    await using plain = await createMemoryLockProvider('memory:');
    const { token } = await shop.withLock('a', async (lock) => {
      await fenceOnce(knex, lock);
      return lock;
    });
    await plain.withLock('a', (lock) => fenceOnce(knex, lock));
    await expect(fenceOnce(knex, { namespace: 'shop', name: 'a', token: token - 1 })).rejects.toMatchObject({
      code: 'LOCK_LOST',
    });
  });

  test('is refused if it was bypassed or is no lock, as are a wrong client and a wrong option', async () => {
    const knex = knexOn(await withFenceTable(SERVERS.SQLite));
    await using locks = switchable(await createMemoryLockProvider('memory:'), () => 'bypass');
    for (const [lock, wording, options] of [
      [await locks.acquire('a'), /bypassed/],
      [null, /needs a lock/],
      [Promise.resolve(), /needs a lock/],
      [await withLocks(locks, ['a', 'b'], (held) => held), /bypassed/],
      [{ locks: [] }, /needs a lock/],
      [{ tick: new Date(), token: 1 }, /needs the lock itself/],
      [holder('a', '1; DROP TABLE x'), /needs a lock/],
      [holder('', 1), /name/],
      [{ name: 'a', token: 1 }, /namespace/],
      [{ ...holder('a', 1), namespace: "'" }, /namespace/],
      [holder('a', 1), /Unknown option "shema"/, { shema: 'a' }],
      [holder('a', 1), /Only PostgreSQL/, { schema: 'a' }],
    ])
      await expect(fenceOnce(knex, lock, options)).rejects.toMatchObject(invalid(wording));
    for (const tx of [
      undefined,
      null,
      'tx',
      {},
      { query() {} },
      Promise.resolve(),
      knex('a'),
      holder('a', 1),
    ])
      await expect(fence(tx, holder('a', 1))).rejects.toMatchObject(invalid(/transaction of pg, mysql2/));
  });
});
