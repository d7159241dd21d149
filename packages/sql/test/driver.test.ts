import { Socket } from 'node:net';
import { createSqlLockProvider } from '@anylock/sql';
import { freePort, startPostgres } from '@anylock/testbed';
import knex from 'knex';
import { createConnection, createPool } from 'mysql2';
import { Client, Pool } from 'pg';
import { expect, test, vi } from 'vitest';
import {
  createKnexPool,
  knexSettingsOf,
  poolSettingsOf,
  processIdOf,
  removeQueryTimeout,
  socketOf,
  sqliteDriverOf,
  statementsOf,
} from '../src/driver.js';
import { emptyDatabase } from './support.js';

// A failure here means that a driver has changed a private part that src/driver.ts relies on.

test("knex's pool makes, checks and ends our resources, and sets no time limit of its own", async ({
  onTestFinished,
}) => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const ended = [];
  const slowly = () => new Promise((resolve) => setTimeout(resolve, 86_400_000, { valid: true }));
  const pool = createKnexPool(
    1,
    slowly,
    ({ valid }) => valid,
    (resource) => ended.push(resource),
  );
  const acquire = async () => {
    const { promise } = pool.acquire();
    await vi.advanceTimersByTimeAsync(86_400_010);
    return promise;
  };
  const first = await acquire();
  const abandoned = pool.acquire();
  abandoned.abort();
  await expect(abandoned.promise).rejects.toThrow();
  first.valid = false;
  pool.release(first);
  const second = await acquire();
  pool.release(second);
  await pool.destroy();
  expect(ended).toMatchObject([{ valid: false }, { valid: true }]);
});

test("the timer of knex's pool does not keep the process alive", async () => {
  const pool = createKnexPool(1, async () => ({}), Boolean, Boolean);
  pool.release(await pool.acquire().promise);
  expect(pool.interval?.hasRef()).toBe(false);
  await pool.destroy();
});

test('pools and knex show the settings of their next connection', () => {
  const settings = { host: '127.0.0.1', password: 'secret' };
  const mysql = createPool(settings);
  const seen = [new Pool(settings), mysql, mysql.promise()].map(poolSettingsOf);
  expect(seen.map((pool) => [pool?.dialect, pool?.read().password])).toEqual([
    ['postgres', 'secret'],
    ['mysql', 'secret'],
    ['mysql', 'secret'],
  ]);
  mysql.end();
  expect(knexSettingsOf(knex({ client: 'pg', connection: settings }).client)?.password).toBe('secret');
});

test('pg shows its socket and the process id that it was given, and lets its time limit be removed', async ({
  onTestFinished,
}) => {
  const server = await startPostgres();
  onTestFinished(() => server.stop());
  const client = new Client(`${server.url}?query_timeout=1`);
  removeQueryTimeout(client);
  await client.connect();
  expect(socketOf(client)).toBeInstanceOf(Socket);
  expect(processIdOf(client)).toBe((await client.query('SELECT pg_backend_pid() AS id')).rows[0].id);
  await client.query('SELECT pg_sleep(0.05)');
  await client.end();
});

test('mysql2 shows its socket', async () => {
  const client = createConnection({ host: '127.0.0.1', port: await freePort() }).on('error', () => {});
  expect(socketOf(client)).toBeInstanceOf(Socket);
  client.destroy();
});

test("knex shows a query's conditions, and the library that it has loaded", () => {
  const instance = knex({ client: 'pg' });
  expect(statementsOf(instance('a').where({ b: 1 }))).toMatchObject([{ grouping: 'where' }]);
  expect(sqliteDriverOf(instance.client)).toHaveProperty('Client');
});

test("a tracer may copy each of pg's queries to add a comment, as OpenTelemetry's does", async ({
  onTestFinished,
}) => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  let copied = 0;
  const afterCreate = (client, done) => {
    const query = client.query.bind(client);
    client.query = (given) => query({ ...given, text: `${given.text} /* ${++copied} */` });
    done();
  };
  const connection = await emptyDatabase(postgres.url);
  await using locks = await createSqlLockProvider({ client: 'pg', connection, pool: { afterCreate } });
  expect([await locks.withLock('a', (lock) => lock.held), copied > 0]).toEqual([true, true]);
});
