import { createRequire } from 'node:module';
import { inspect } from 'node:util';
import { GUARANTEES, type Target } from '@anylock/conformance';
import type { LockError } from '@anylock/core';
import createKnex, { type Knex } from 'knex';
import { expect } from 'vitest';

const load = createRequire(__filename);

/** knex's better-sqlite3 dialect on libsql, which has the same API. */
export class LibsqlClient extends load('knex/lib/dialects/better-sqlite3') {
  _driver(): unknown {
    return load('libsql');
  }
}

export function dialectOf(url: string): 'postgres' | 'mysql' | 'sqlite' {
  if (url.startsWith('sqlite:')) return 'sqlite';
  return url.startsWith('postgres') ? 'postgres' : 'mysql';
}

/** An application's own knex on the same database. */
export function knexFor(url: string, config?: Knex.Config): Knex {
  const dialect = dialectOf(url);
  if (dialect !== 'sqlite') {
    const client = dialect === 'postgres' ? 'pg' : 'mysql2';
    return createKnex({ client, connection: url, pool: { min: 0 }, log: { warn() {} }, ...config });
  }
  return createKnex({
    client: LibsqlClient as unknown as typeof Knex.Client,
    connection: { filename: url.slice('sqlite:'.length) },
    useNullAsDefault: true,
    pool: {
      afterCreate(db: { exec(sql: string): void }, done: () => void) {
        db.exec('PRAGMA busy_timeout = 5000');
        done();
      },
    },
  });
}

export function targetFor(url: string, knex?: Knex): Target {
  const dialect = dialectOf(url);
  const namesIn = (table: string, namespace: string): Promise<string[]> =>
    (knex as Knex)(table).where('name', 'like', `${namespace}/%`).pluck('name');
  return {
    url,
    module: `${__dirname}/../../connect`,
    guarantees: GUARANTEES[dialect],
    reach: dialect === 'sqlite' ? 'host' : 'network',
    stored:
      knex &&
      (async (namespace) => [
        ...(await namesIn('anylock_claims', namespace)),
        ...(await namesIn('anylock_marks', namespace)),
      ]),
  };
}

/** The same server, with some parts of the URL changed. */
export function withParts(url: string, parts: Partial<URL>): string {
  return Object.assign(new URL(url), parts).href;
}

/** The error that a call must fail with, having checked that it does not show the password. */
export async function failure(call: Promise<unknown>, password = 'hunter2'): Promise<LockError> {
  const error = await call.then(
    () => expect.unreachable('the call succeeded'),
    (thrown: LockError) => thrown,
  );
  expect(inspect(error, { depth: 10, showHidden: true })).not.toContain(password);
  return error;
}
