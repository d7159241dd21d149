import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { diagnose } from '@anylock/core/adapter';
import { createSqlLockProvider, schemaSql } from '@anylock/sql';
import { RELEASES, releasedModule, startPgBouncer } from '@anylock/testbed';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { searchPathIn } from '../src/postgres/config.js';
import { emptyDatabase, failure, knexFor, knexIn, pgDump, psql, run, withParts } from './support.js';

const server = await startPgBouncer();
afterAll(() => server.stop());
const released = createRequire(`${await releasedModule(RELEASES[0])}/`)('@anylock/sql');

const pooled = (url) => withParts(url, { port: new URL(server.url).port });
const as = (url, username) => withParts(url, { username, password: 'hunter2' });
const quoted = (name) => `"${name.replaceAll('"', '""')}"`;
const grantsOf = (script) =>
  script
    .match(/GRANT .*;/g)
    .join('')
    .replaceAll('TO app', 'TO ALICE');
const HOUR = { remember: 3_600_000 };

/** A new database, after these statements. In them `DB` is its name, and `ALICE` and `BOB` are new roles. */
async function database(...statements) {
  const url = await emptyDatabase(server.directUrl);
  const [alice, bob] = ['alice', 'bob'].map((name) => `${name}_${randomBytes(4).toString('hex')}`);
  const fill = (text) =>
    text
      .replaceAll('ALICE', alice)
      .replaceAll('BOB', bob)
      .replace(/\bDB\b/g, new URL(url).pathname.slice(1));
  const roles = ['ALICE', 'BOB'].map((role) => `CREATE USER ${role} PASSWORD 'hunter2'`);
  await run(url, ...[...roles, ...statements].map(fill));
  return { url, alice: as(url, alice), bob: as(url, bob), fill };
}

async function setsIn(url) {
  const knex = knexFor(url);
  const names = knex('pg_tables').where({ tablename: 'anylock_claims' }).pluck('schemaname');
  return (await names.finally(() => knex.destroy())).sort();
}

/** The first target holds a lock and marks a job, and all the others must see both. */
async function expectSameLocks(first, ...others) {
  const open = (target) => (typeof target === 'function' ? target() : createSqlLockProvider(target));
  await using holder = await open(first);
  await holder.runOnce('job', () => {}, HOUR);
  await using _lock = await holder.acquire('a');
  for (const target of others) {
    await using rival = await open(target);
    expect(await rival.tryAcquire('a')).toBeNull();
    expect((await rival.runOnce('job', () => {}, HOUR)).ran).toBe(false);
  }
}

describe('new tables', () => {
  test('go into the schema anylock, and leave nothing in public', async (context) => {
    const { url } = await database();
    await expectSameLocks(url, pooled(url));
    expect(await setsIn(url)).toEqual(['anylock']);
    const inPublic = `SELECT FROM pg_depend WHERE refobjid = 'public'::regnamespace`;
    expect((await knexIn(context, url).raw(inPublic)).rows).toEqual([]);
  });

  test('go beside the first schema of the search path in every spelling, pooled or not', async () => {
    const { url } = await database('CREATE SCHEMA "Shop"');
    const afterCreate = (client, done) => client.query('SET search_path = "Shop", public', done);
    const spellings = (url) => [
      ...[
        'schema=Shop',
        'search_path="Shop",public',
        'currentSchema="Shop"',
        'options=-c search_path="Shop",public',
        'options=-csearch_path%3D"Shop"',
        'options=-c work_mem=8MB --search-path="Shop",\\ public',
      ].map((query) => `${url}?${query}`),
      { client: 'pg', connection: url, searchPath: 'Shop' },
      { client: 'pg', connection: url, searchPath: ['Shop', 'public'] },
      { client: 'pg', connection: () => ({ connectionString: url, options: '-c search_path="Shop"' }) },
      { client: 'pg', connection: url, pool: { afterCreate } },
    ];
    await expectSameLocks(...spellings(url), ...spellings(pooled(url)));
    expect(await setsIn(url)).toEqual(['Shop_anylock']);
  });

  test.for([
    ['a default of the database', 'ALTER DATABASE DB SET search_path = SHOP, public', 'shop_anylock'],
    ['a default of the role', 'ALTER ROLE ALICE SET search_path = "a,b", public', 'a,b_anylock'],
    ['"$user" alone', 'ALTER ROLE ALICE SET search_path = "$user"', 'ALICE_anylock'],
    ['an empty path', "ALTER ROLE ALICE SET search_path = ''", 'anylock'],
    [
      'a path that starts with the catalogue',
      'ALTER ROLE ALICE SET search_path = pg_catalog, public',
      'anylock',
    ],
  ])('follow %s, pooled or not, and so does the script', async ([, setting, schema]) => {
    const { url, alice, fill } = await database('GRANT CREATE ON DATABASE DB TO ALICE', setting);
    expect(await psql(alice, schemaSql('postgres'))).toContain(fill(schema));
    await run(url, `DROP SCHEMA ${quoted(fill(schema))} CASCADE`);
    await expectSameLocks(pooled(alice), alice);
    expect(await setsIn(url)).toEqual([fill(schema)]);
  });

  test('do not wait for the first migration, and stay where they are after it', async () => {
    const { url } = await database();
    const shop = `${url}?search_path=shop,public`;
    await expectSameLocks(shop, async () => {
      await run(url, 'CREATE SCHEMA shop', 'CREATE SCHEMA postgres', 'DROP SCHEMA public CASCADE');
      return createSqlLockProvider(shop);
    });
    expect(await setsIn(url)).toEqual(['shop_anylock']);
  });

  test('are shared by roles that each have a schema of their own', async () => {
    const { url, alice, bob } = await database(
      ...['ALICE', 'BOB'].flatMap((role) => [
        `ALTER ROLE ${role} SUPERUSER`,
        `CREATE SCHEMA AUTHORIZATION ${role}`,
      ]),
    );
    await expectSameLocks(alice, bob, url);
    expect(await setsIn(url)).toEqual(['anylock']);
  });

  test('are not displaced by a later set further up the path', async () => {
    const { url } = await database();
    const both = `${url}?search_path=shop,public`;
    await expectSameLocks(url, both, async () => {
      await using shop = await createSqlLockProvider(`${url}?schema=shop`);
      const { findings } = await diagnose(shop);
      expect(findings.find(({ subject }) => subject === 'tables').detail).toMatch(/are in anylock;/);
      return createSqlLockProvider(both);
    });
  });

  test('are not displaced by a later set in a schema on the path, nor by the order of a restore', async () => {
    const { url } = await database();
    const both = `${url}?search_path=shop,public`;
    await expectSameLocks(both, async () => {
      for (const query of ['lock.schema=public', 'schema=public&lock.schema=anylock'])
        await (await createSqlLockProvider(`${url}?${query}`)).close();
      return createSqlLockProvider(both);
    });
    const copy = await emptyDatabase(url);
    await psql(copy, await pgDump(url));
    expect(await psql(copy, schemaSql('postgres', { url: both }))).toContain('shop_anylock');
  });

  test('in the schema of one role get no second set from others, who must name it', async () => {
    const { url, alice, bob, fill } = await database(
      ...['ALICE', 'BOB'].map((role) => `CREATE SCHEMA AUTHORIZATION ${role}`),
    );
    const named = (target) => fill(`${target}?lock.schema=ALICE`);
    await expectSameLocks(alice, named(url));
    const message = expect.stringMatching(fill('schema ALICE.*lock.schema'));
    for (const target of [url, bob])
      expect(await failure(createSqlLockProvider(target))).toMatchObject({ outage: false, message });
    await expect(psql(url, schemaSql('postgres'))).rejects.toMatchObject({ stderr: message });
    expect((await failure(createSqlLockProvider(named(bob)))).message).toMatch(/permission denied.*GRANT/);
    expect(await setsIn(url)).toEqual([fill('ALICE')]);
  });

  test('are not displaced by a set off the path that claims to be older and to stand in for them', async () => {
    const { url, bob, fill } = await database('CREATE SCHEMA AUTHORIZATION BOB');
    await expectSameLocks(url, async () => {
      await psql(bob, schemaSql('postgres', { schema: fill('BOB') }));
      await run(
        bob,
        "COMMENT ON TABLE anylock_meta IS 'In place of schema anylock'",
        'ALTER SEQUENCE anylock_tokens START 2',
      );
      return createSqlLockProvider(url);
    });
    expect(await psql(url, schemaSql('postgres'))).toContain('in schema anylock.');
  });

  test('work when their rows are gone, as after a dump of the schema alone', async () => {
    const { url } = await database();
    await (await createSqlLockProvider(url)).close();
    const copy = await emptyDatabase(url);
    await psql(copy, await pgDump(url, '--schema-only'));
    await expectSameLocks(copy, pooled(copy));
  });

  test('take no notice of a schema that is undefined in the settings', async () => {
    const { url } = await database();
    await expectSameLocks(url, { client: 'pg', connection: { connectionString: url, schema: undefined } });
  });

  test.for(['a"b', "it's $$ $script$ \\ ?", 'two\nlines; --', 'Ünï 😀', 'é'.repeat(31), '%I %s'])(
    'can be in or beside a schema named %j',
    async (name, context) => {
      const { url } = await database();
      const [fixed, beside] = ['lock.schema', 'schema'].map(
        (key) => `${url}?${key}=${encodeURIComponent(name)}`,
      );
      await expectSameLocks(beside, pooled(beside));
      await psql(url, schemaSql('postgres', { url: beside }));
      await knexIn(context, url).raw(schemaSql('postgres', { schema: name }));
      await psql(url, schemaSql('postgres', { url: fixed }));
      await expectSameLocks(fixed, () => createSqlLockProvider(pooled(url), { schema: name }));
      expect(await setsIn(url)).toEqual([name, `${name.slice(0, 27)}_anylock`].sort());
    },
  );

  test('go where lock.schema says, whatever is on the path', async () => {
    const { url } = await database();
    await (await released.createSqlLockProvider(url)).close();
    await expectSameLocks(`${url}?lock.schema=locks&schema=shop`, `${url}?lock.schema=locks`);
    expect(await setsIn(url)).toEqual(['locks', 'public']);
  });

  test.for(['', 'pg_temp', '$user', 'x'.repeat(64), 'a\0', 7])(
    'cannot be in a schema named %j',
    async (schema) => {
      const error = await failure(createSqlLockProvider(server.url, { schema }));
      expect(error).toMatchObject({
        code: 'LOCK_INVALID',
        message: expect.stringMatching(/name of a schema/),
      });
      expect(() => schemaSql('postgres', { schema })).toThrow(/name of a schema/);
    },
  );
});

test.for([
  'SET search_path TO tenant',
  'SET ROLE BOB',
  'SET ROLE ALICE',
  'CREATE TEMPORARY TABLE anylock_meta (); CREATE TEMPORARY TABLE anylock_claims ()',
])("behind PgBouncer, another client's %s changes nothing", async (statement) => {
  const { url, fill } = await database(
    'CREATE SCHEMA tenant',
    'CREATE SCHEMA postgres',
    'CREATE SCHEMA AUTHORIZATION BOB',
    'ALTER ROLE BOB SUPERUSER',
    'ALTER DATABASE DB SET search_path = "$user"',
  );
  await run(pooled(url), fill(statement));
  await expectSameLocks(pooled(url), url, async () => {
    await run(pooled(url), 'SET search_path TO tenant');
    return createSqlLockProvider(pooled(url));
  });
  expect((await setsIn(url)).filter((name) => !name.startsWith('pg_temp'))).toEqual(['postgres_anylock']);
});

test("behind PgBouncer, another client's SET ROLE changes nothing for a provider with a hook", async () => {
  const { url, fill } = await database(
    'ALTER ROLE BOB SUPERUSER',
    'ALTER DATABASE DB SET search_path = "$user"',
  );
  await run(pooled(url), fill('SET ROLE BOB'));
  const afterCreate = (client, done) => client.query("SET timezone = 'UTC'", done);
  await expectSameLocks({ client: 'pg', connection: pooled(url), pool: { afterCreate } }, url);
  expect(await setsIn(url)).toEqual(['postgres_anylock']);
});

describe('rights', () => {
  const defaults = (scope, grantee) =>
    ['TABLES', 'SEQUENCES'].map(
      (kind) => `ALTER DEFAULT PRIVILEGES FOR ROLE ALICE ${scope} GRANT ALL ON ${kind} TO ${grantee}`,
    );

  test.for([
    ['in public', 'DATABASE DB', defaults('IN SCHEMA public', 'BOB'), 'anylock'],
    [
      'everywhere',
      'DATABASE DB',
      [...defaults('', 'PUBLIC'), 'ALTER DEFAULT PRIVILEGES FOR ROLE ALICE GRANT ALL ON SCHEMAS TO BOB'],
      'anylock',
    ],
    [
      'in public, where this role alone may create',
      'SCHEMA public',
      defaults('IN SCHEMA public', 'BOB, PUBLIC'),
      'public',
    ],
  ])('default grants %s give a stranger nothing', async ([, mayCreateIn, grants, schema], context) => {
    const { url, alice, bob } = await database(`GRANT CREATE ON ${mayCreateIn} TO ALICE`, ...grants);
    await expectSameLocks(alice, url);
    expect(await setsIn(url)).toEqual([schema]);
    const stranger = knexIn(context, bob);
    for (const statement of [
      ...['claims', 'marks', 'ttls', 'meta'].map((table) => `DELETE FROM ${schema}.anylock_${table}`),
      `SELECT setval('${schema}.anylock_tokens', 1)`,
      `CREATE TABLE ${schema}.planted ()`,
    ])
      await expect(stranger.raw(statement)).rejects.toThrow(/permission denied/);
  });

  test('running the script again keeps the grants that an administrator has made', async () => {
    const { url, alice, fill } = await database();
    const script = schemaSql('postgres');
    await psql(url, script + fill(grantsOf(script)) + script);
    await expectSameLocks(alice, url);
  });

  test('a role without rights to the tables is refused, and makes no second set', async () => {
    const { url, bob } = await database('GRANT CREATE ON SCHEMA public TO BOB');
    await (await createSqlLockProvider(url)).close();
    expect((await failure(createSqlLockProvider(bob))).message).toMatch(/permission denied.*GRANT/);
    expect(await setsIn(url)).toEqual(['anylock']);
  });

  test.for([0, 1])(
    'roles with different rights that set up at once make one set, order %d',
    async (order, context) => {
      const { url, bob } = await database('GRANT CREATE ON SCHEMA public TO BOB');
      const knex = knexIn(context, url);
      const waiting = async () =>
        (await knex('pg_locks').where({ locktype: 'advisory', granted: false })).length;
      const opening = [];
      await knex.transaction(async (trx) => {
        await trx.raw('SELECT pg_advisory_xact_lock(1634629996, -1)');
        for (const target of order ? [url, bob] : [bob, url]) {
          opening.push(
            createSqlLockProvider(target, { timeout: 60_000 }).then((locks) => locks.close(), String),
          );
          await expect.poll(waiting, { timeout: 20_000 }).toBe(opening.length);
        }
      });
      expect(await Promise.all(opening)).toEqual([
        undefined,
        order ? expect.stringMatching(/GRANT/) : undefined,
      ]);
      expect(await setsIn(url)).toEqual([order ? 'anylock' : 'public']);
    },
  );
});

describe('the tables of 0.1.0', () => {
  test.for([
    ['', 'public'],
    ['?schema=shop', 'shop'],
    ['?options=-c search_path=none,shop', 'shop'],
    ['?currentSchema=shop', 'public'],
    ['?search_path=shop', 'public'],
  ])('under %j go on being used, beside its processes', async ([query, schema]) => {
    const { url } = await database('CREATE SCHEMA shop');
    const old = () => released.createSqlLockProvider(url + query);
    await expectSameLocks(old, url + query, old);
    await psql(url, schemaSql('postgres', { url: url + query }));
    await expectSameLocks(url + query, old);
    expect(await setsIn(url)).toEqual([schema]);
  });

  test.for([
    ['search_path=shop', 'public'],
    ['options=-c search_path=shop', 'shop'],
  ])('under %j are the ones that it used, whatever other sets there are', async ([query, schema]) => {
    const { url } = await database('CREATE SCHEMA shop');
    for (const other of [url, `${url}?schema=shop`])
      await (await released.createSqlLockProvider(other)).close();
    const own = `${url}?${query}`;
    await expectSameLocks(() => released.createSqlLockProvider(own), own);
    expect(await psql(url, schemaSql('postgres', { url: own }))).toContain(`in schema ${schema}.`);
  });

  test.for(['', '?search_path=shop'])(
    'under %j never part new providers from those of a set that was there first',
    async (query) => {
      const { url } = await database();
      const first = query ? 'shop_anylock' : 'anylock';
      const refusal = expect.stringMatching(`0.1.0 .* schema public.* schema ${first}\\b.*lock.schema`);
      await expectSameLocks(url + query, async () => {
        await (await released.createSqlLockProvider(url + query)).close();
        const copy = await emptyDatabase(url);
        await psql(copy, await pgDump(url));
        for (const target of [url, pooled(url), copy])
          expect(await failure(createSqlLockProvider(target + query))).toMatchObject({
            outage: false,
            message: refusal,
          });
        const script = schemaSql('postgres', { url: url + query });
        await expect(psql(url, script)).rejects.toMatchObject({ stderr: refusal });
        return createSqlLockProvider(url + query, { schema: first });
      });
      await run(url, 'DROP TABLE anylock_claims, anylock_marks, anylock_ttls, anylock_meta');
      await expectSameLocks(url + query, `${url}?lock.schema=${first}`);
    },
  );

  test('that were dropped and made again count as new, and the steps in the manual keep tokens rising', async () => {
    const { url } = await database();
    const tokenOf = async (open) => {
      await using locks = await open;
      return await locks.withLock('a', ({ token }) => token);
    };
    const steps = readFileSync(`${__dirname}/../../../docs/postgres.md`, 'utf8').match(
      /SELECT setval[^`]*/,
    )[0];
    await tokenOf(released.createSqlLockProvider(url));
    await tokenOf(createSqlLockProvider(url, { schema: 'anylock' }));
    await run(url, 'DROP SCHEMA public CASCADE', 'CREATE SCHEMA public');
    const token = await tokenOf(released.createSqlLockProvider(url));
    expect((await failure(createSqlLockProvider(url))).message).toMatch(/0\.1\.0 has made tables/);
    await psql(url, steps);
    expect(await tokenOf(createSqlLockProvider(url))).toBeGreaterThan(token);
  });

  test('are still used once a later set has been made beside them, and after a restore', async () => {
    const { url } = await database();
    const old = (url) => () => released.createSqlLockProvider(url);
    await (await old(url)()).close();
    await (await createSqlLockProvider(url, { schema: 'anylock' })).close();
    const copy = await emptyDatabase(url);
    await psql(copy, await pgDump(url));
    await expectSameLocks(old(url), url);
    expect(await psql(copy, schemaSql('postgres'))).toContain('in schema public.');
  });

  test('get no second set beside them if only a SET in the pooler led to them', async () => {
    const { url } = await database('CREATE SCHEMA shop');
    // As PgBouncer's connect_query would.
    await run(pooled(url), 'SET search_path TO shop');
    await (await released.createSqlLockProvider(`${url}?schema=shop`)).close();
    expect((await failure(createSqlLockProvider(pooled(url)))).message).toMatch(/"shop".*lock\.schema/);
    expect(await setsIn(url)).toEqual(['shop']);
  });

  test('serve a role that may not run DDL, before and after an administrator runs the new script', async () => {
    const { url, alice, fill } = await database();
    const script = released.schemaSql('postgres');
    await psql(url, script + fill(grantsOf(script)));
    const toFix = async () => {
      await using locks = await createSqlLockProvider(alice, { ttl: 1500 });
      await locks.withLock('b', () => new Promise((resolve) => locks.on('renewed', resolve)));
      await expectSameLocks(alice, pooled(alice), () => released.createSqlLockProvider(alice));
      return (await diagnose(locks)).findings.filter(({ fix }) => fix);
    };
    expect(await toFix()).toMatchObject([{ subject: 'functions' }]);
    await psql(url, schemaSql('postgres'));
    expect(await toFix()).toEqual([]);
    expect(await setsIn(url)).toEqual(['public']);
  });
});

test('any search path is read back from options as it was written', () => {
  const word = (text) => text.replace(/[\s\\]/g, '\\$&');
  const flag = fc.constantFrom('-c search_path=', '-csearch_path=', '--search_path=', '--Search-Path=');
  const text = fc.string({ unit: 'grapheme' });
  fc.assert(
    fc.property(flag, text, text, (flag, path, other) => {
      const options = `${flag}earlier  ${flag}${word(path)} -c application_name=${word(` search_path=${other}`)}`;
      expect(searchPathIn({ options })).toBe(path);
      expect(searchPathIn({ connectionString: `postgres:///?${new URLSearchParams({ options })}` })).toBe(
        path,
      );
    }),
    { seed: 7 },
  );
});
