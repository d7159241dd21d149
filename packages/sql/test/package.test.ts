import { execFile } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createSqlLockProvider, schemaSql } from '@anylock/sql';
import { scratchFolder, startPostgres } from '@anylock/testbed';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { failure } from './support.js';

/** With no NODE_PATH, through which the workspace's packages could be found. */
async function node(cwd: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(process.execPath, args, { cwd, env: {} })).stdout;
}

test.for<[string, unknown, RegExp]>([
  ['nothing', undefined, /none was given/],
  ["another backend's URL", 'redis://127.0.0.1', /postgres:\/\//],
  ['two hosts', 'mysql://u:hunter2@127.0.0.1:1,127.0.0.1:2/db', /one host/],
  ['a bare ttl', 'postgres://u:hunter2@127.0.0.1:1/db?ttl=5', /lock\.ttl/],
  ['no database', 'mysql://u:hunter2@127.0.0.1:1', /name a database/],
  ['holdOff on MySQL', 'mysql://u:hunter2@127.0.0.1:1/db?lock.holdOff=true', /Unknown/],
  ['an unknown TLS parameter', 'mysql://u:hunter2@127.0.0.1:1/db?requireTLS=true', /ssl-mode/],
  ['an unknown TLS mode', 'mysql://u:hunter2@127.0.0.1:1/db?ssl-mode=PREFERRED', /REQUIRED/],
  ['no file', 'sqlite:', /needs a file/],
  ['a private SQLite', 'sqlite::memory:', /memory:/],
  ['an SQLite parameter', 'sqlite:locks.db?mode=memory', /"mode"/],
  ['a wrong object', new Map(), /knex/],
  ['a wrong function', () => {}, /knex/],
  ['an unsupported client', { client: 'mssql', connection: { password: 'hunter2' } }, /PostgreSQL/],
  ['a config with no connection', { client: 'pg' }, /connection/],
  ['a client and URL that differ', { client: 'pg', connection: 'mysql://127.0.0.1:1/db' }, /for mysql/],
  ['a second SQLite library', { client: 'sqlite3', connection: { filename: 'app.db' } }, /better-sqlite3/],
])('%s is invalid', async ([, target, message]) => {
  const error = await failure(createSqlLockProvider(target as string));
  expect(error).toMatchObject({ code: 'LOCK_INVALID', message: expect.stringMatching(message) });
});

test('an unknown dialect has no schema', () => {
  for (const dialect of ['oracle', 'toString'])
    expect(() => schemaSql(dialect as 'mysql')).toThrow(/postgres, mysql/);
});

test('with no driver installed the schema prints, and connecting says what to install', async () => {
  const folder = scratchFolder('bare');
  for (const name of ['core', 'sql']) {
    for (const part of ['dist', 'package.json'])
      cpSync(join(__dirname, '../..', name, part), join(folder, 'node_modules/@anylock', name, part), {
        recursive: true,
      });
  }
  const program = `
    const { createSqlLockProvider, schemaSql } = require('@anylock/sql');
    console.log(schemaSql('postgres').includes('anylock_claims'));
    for (const url of ['postgres://127.0.0.1:1/db', 'mysql://127.0.0.1:1/db', 'sqlite:locks.db'])
      createSqlLockProvider(url).catch((error) => console.log(error.code, error.message.split('Run: ')[1]));`;
  expect((await node(folder, '-e', program)).trim().split('\n')).toEqual([
    'true',
    'LOCK_UNSUPPORTED npm install knex pg',
    'LOCK_UNSUPPORTED npm install knex mysql2',
    'LOCK_UNSUPPORTED npm install libsql',
  ]);
});

test('an esbuild bundle takes a lock on PostgreSQL, with no node_modules', async ({ onTestFinished }) => {
  const server = await startPostgres();
  onTestFinished(() => server.stop());
  const folder = scratchFolder('bundle');
  const contents = `
    require('../dist/index.js').createSqlLockProvider(process.argv[2]).then(async (locks) => {
      console.log(await locks.withLock('bundled', (lock) => lock.held));
      await locks.close();
    });`;
  const outfile = join(folder, 'bundle.js');
  await build({ stdin: { contents, resolveDir: __dirname }, bundle: true, platform: 'node', outfile });
  expect(await node(folder, outfile, server.url)).toBe('true\n');
});
