import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { until } from '@anylock/conformance';
import { createSqlLockProvider, fencedUpdate } from '@anylock/sql';
import { scratchFolder, startMariaDb, startPostgres } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';
import { knexFor } from './support.js';

const [postgres, mariadb] = await Promise.all([startPostgres(), startMariaDb()]);
afterAll(() => Promise.all([postgres.stop(), mariadb.stop()]));

const holder = (token: number): { name: string; token: number } => ({ name: 'account', token });
const STALE = { code: 'LOCK_LOST', message: expect.stringMatching(/token 5 was refused because token 7/) };

describe.each([
  ['SQLite', `sqlite:${join(scratchFolder('sqlite'), 'app.db')}`],
  ['PostgreSQL', postgres.url],
  ['MariaDB', mariadb.url],
])('on %s', (database, url) => {
  const knex = knexFor(url);
  const tables: string[] = [];
  afterAll(async () => {
    for (const table of tables) await knex.schema.dropTable(table);
    await knex.destroy();
  });

  /** A table with one row for each of these fences. Ids count from 1. */
  async function accounts(fences: (number | null)[], column = 'fence'): Promise<string> {
    const table = `accounts_${randomBytes(4).toString('hex')}`;
    await knex.schema.createTable(table, (columns) => {
      columns.integer('id').primary();
      columns.integer('balance');
      columns.bigInteger(column);
    });
    tables.push(table);
    await knex(table).insert(fences.map((fence, index) => ({ id: index + 1, balance: 0, [column]: fence })));
    return table;
  }

  const balances = (table: string): Promise<number[]> => knex(table).orderBy('id').pluck('balance');

  test('a holder may write twice, even the same values, and an earlier holder is refused', async () => {
    const table = await accounts([null]);
    const row = knex(table).where({ id: 1 });
    expect(await fencedUpdate(row, holder(5), { balance: 1 })).toBe(1);
    expect(await fencedUpdate(row, holder(7), { balance: 2 })).toBe(1);
    expect(await fencedUpdate(row, holder(7), { balance: 2 })).toBe(1);
    await expect(fencedUpdate(row, holder(5), { balance: 3 })).rejects.toMatchObject(STALE);
    expect(await balances(table)).toEqual([2]);
  });

  test('the greatest tokens are compared exactly, in a column of any name', async () => {
    const table = await accounts([0], 'lock token');
    const write = (token: number): Promise<number> =>
      fencedUpdate(
        knex(table),
        holder(token),
        { balance: knex.raw('balance + 1') },
        { column: 'lock token' },
      );
    await write(Number.MAX_SAFE_INTEGER);
    await expect(write(Number.MAX_SAFE_INTEGER - 1)).rejects.toMatchObject({ code: 'LOCK_LOST' });
    expect(await balances(table)).toEqual([1]);
  });

  test('a missing row is not mistaken for a stale token', async () => {
    const table = await accounts([7]);
    expect(await fencedUpdate(knex(table).where({ id: 2 }), holder(5), { balance: 1 })).toBe(0);
  });

  test('an OR cannot escape the guard, and of several rows all are written or none', async () => {
    const table = await accounts([7, null, 9]);
    const queries = [
      knex(table).where({ id: 1 }).orWhere({ id: 2 }),
      knex(table).whereRaw('id = ? or id = ?', [1, 2]),
    ];
    for (const query of queries)
      await expect(fencedUpdate(query, holder(5), { balance: 1 })).rejects.toMatchObject(STALE);
    expect(await balances(table)).toEqual([0, 0, 0]);
    for (const query of queries) expect(await fencedUpdate(query, holder(7), { balance: 2 })).toBe(2);
    expect(await balances(table)).toEqual([2, 2, 0]);
  });

  test("the write is part of the caller's transaction", async () => {
    const table = await accounts([null, 7]);
    const transfer = knex.transaction(async (trx) => {
      for (const id of [1, 2]) await fencedUpdate(trx(table).where({ id }), holder(5), { balance: 1 });
    });
    await expect(transfer).rejects.toMatchObject(STALE);
    expect(await balances(table)).toEqual([0, 0]);
  });

  if (database !== 'SQLite') {
    test('an earlier holder that races a later one for some of its rows writes none', async () => {
      const table = await accounts([null, null]);
      const later = await knex.transaction();
      await fencedUpdate(later(table).where({ id: 2 }), holder(7), { balance: 2 });
      const refused = expect(
        fencedUpdate(knex(table).whereIn('id', [1, 2]), holder(5), { balance: 1 }),
      ).rejects.toMatchObject(STALE);
      const running =
        database === 'PostgreSQL'
          ? ['pg_stat_activity', 'query']
          : ['information_schema.processlist', 'info'];
      await until('it has started', () =>
        knex(running[0]).where(running[1], 'like', `update _${table}%in (%`).first(),
      );
      await later.commit();
      await refused;
      expect(await balances(table)).toEqual([0, 2]);
    });

    test("a later holder's write is seen from a transaction that began before it", async () => {
      const table = await accounts([5]);
      const late = knex.transaction(async (trx) => {
        await trx(table).select();
        await fencedUpdate(knex(table).where({ id: 1 }), holder(7), { balance: 2 });
        await fencedUpdate(trx(table).where({ id: 1 }), holder(5), { balance: 1 });
      });
      await expect(late).rejects.toMatchObject(STALE);
    });
  }

  test('a misuse is invalid and writes nothing', async () => {
    const table = await accounts([null]);
    const values = { balance: 1 };
    const calls = [
      fencedUpdate(table as never, holder(1), values),
      fencedUpdate(knex(table), 7 as never, values),
      fencedUpdate(knex(table), holder(NaN), values),
      fencedUpdate(knex(table), holder(1), undefined as never),
      fencedUpdate(knex(table), holder(1), { fence: 9 }),
      fencedUpdate(knex(table), holder(1), values, { column: '' }),
      fencedUpdate(knex(table), holder(1), values, { colum: 'x' } as never),
    ];
    await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject({ code: 'LOCK_INVALID' })));
    expect(await balances(table)).toEqual([0]);
  });

  test('the late write of a holder frozen past its ttl is refused', async ({ onTestFinished }) => {
    const table = await accounts([null]);
    const child = spawn(process.execPath, [join(__dirname, 'late-writer.cjs'), url, table], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    expect((await lines.next()).value).toBe('freezing');
    await using locks = await createSqlLockProvider(url, { namespace: table });
    await locks.withLock('account', (lock) =>
      fencedUpdate(knex(table).where({ id: 1 }), lock, { balance: 20 }),
    );
    child.kill('SIGCONT');
    expect((await lines.next()).value).toBe('LOCK_LOST');
    expect(await balances(table)).toEqual([20]);
  });
});
