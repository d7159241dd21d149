import { Socket } from 'node:net';
import { freePort, startPostgres } from '@anylock/testbed';
import knex from 'knex';
import { createConnection } from 'mysql2';
import { Client } from 'pg';
import { expect, test, vi } from 'vitest';
import {
  createKnexPool,
  processIdOf,
  removeQueryTimeout,
  socketOf,
  sqliteDriverOf,
  statementsOf,
} from '../src/driver.js';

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
