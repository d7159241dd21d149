import type { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { notInstalled } from '@anylock/core/adapter';
import type { Knex } from 'knex';
import type { SqliteDriver } from './sqlite/connection.js';

export type DriverSettings = Record<string, unknown>;

// Each `require` is a literal, directly inside `try`: that is how a bundler knows to include what is
// installed and to tolerate what is not.

/** Not knex's index, which requires the driver of every dialect outside `try` and so cannot be bundled. */
function loadKnexClient(): typeof Knex.Client {
  try {
    return require('knex/lib/client');
  } catch (error) {
    throw notInstalled(error, 'Run: npm install knex');
  }
}

export function loadPg(): typeof import('pg') {
  try {
    return require('pg');
  } catch (error) {
    throw notInstalled(error, 'Run: npm install knex pg');
  }
}

export function loadMysql2(): typeof import('mysql2') {
  try {
    return require('mysql2');
  } catch (error) {
    throw notInstalled(error, 'Run: npm install knex mysql2');
  }
}

export function loadLibsql(): SqliteDriver {
  try {
    return require('libsql');
  } catch (error) {
    throw notInstalled(error, 'In a bundle, mark libsql as external. Run: npm install libsql');
  }
}

export function loadBetterSqlite3(): SqliteDriver {
  try {
    return require('better-sqlite3');
  } catch (error) {
    throw notInstalled(
      error,
      'In a bundle, mark better-sqlite3 as external. Run: npm install better-sqlite3',
    );
  }
}

// All that follows reaches into the drivers' private parts. test/driver.test.ts fails if they change.

export interface KnexPool<T> {
  acquire(): { promise: Promise<T>; abort(): void };
  release(resource: T): void;
  numUsed(): number;
  numFree(): number;
  numPendingAcquires(): number;
  numPendingValidations(): number;
  destroy(): Promise<unknown>;
  on(event: 'startReaping', listener: () => void): void;
  /** The timer that ends idle resources. */
  readonly interval: NodeJS.Timeout | null;
}

/** The longest delay that Node's timers take. */
const NEVER = 2 ** 31 - 1;

/** knex's pool, without its time limits, which would count a pause of this process against the server. */
export function createKnexPool<T>(
  max: number,
  create: () => Promise<T>,
  validate: (resource: T) => boolean,
  destroy: (resource: T) => void,
): KnexPool<T> {
  const pool = { min: 0, max, createTimeoutMillis: NEVER, createRetryIntervalMillis: 20 };
  const knex = Object.assign(
    new (loadKnexClient())({ client: 'anylock', acquireConnectionTimeout: NEVER, pool }),
    {
      acquireRawConnection: create,
      validateConnection: validate,
      destroyRawConnection: destroy,
    },
  );
  knex.initializePool();
  const made = knex.pool as unknown as KnexPool<T>;
  made.on('startReaping', () => queueMicrotask(() => made.interval?.unref()));
  return made;
}

/** The socket of a connection of pg or mysql2. Their own `end` waits for a server that may never answer. */
export const socketOf = (client: object): Duplex =>
  Reflect.get(Reflect.get(client, 'connection') ?? client, 'stream');

/** Also holds once TLS has wrapped the socket. An application's own stream may have no `unref`. */
export function letProcessExit(client: object): void {
  (socketOf(client) as Partial<Socket>).unref?.();
}

/** mysql2 tells TLS no name for an IP address. Node then goes by this field of the socket, or else by `localhost`. */
export function expectCertificateFor(client: object, address: string): void {
  Reflect.set(socketOf(client), '_host', address);
}

/** An application's pool, and the way to read the settings with which it would open its next connection. */
export function poolSettingsOf(
  target: object,
): { dialect: 'postgres' | 'mysql'; read(): DriverSettings } | undefined {
  const pool = target as {
    options?: DriverSettings;
    connectionParameters?: DriverSettings;
    enableChannelBinding?: boolean;
    password?: unknown;
    config?: { connectionConfig?: DriverSettings };
    pool?: object;
  };
  if ('totalCount' in pool && pool.options) return { dialect: 'postgres', read: () => pool.options ?? {} };
  if (pool.connectionParameters) {
    const { enableChannelBinding } = pool;
    // A Client of pg keeps the rest of its settings here, and the password hidden.
    const read = (): DriverSettings => ({
      ...pool.connectionParameters,
      password: pool.password,
      enableChannelBinding,
    });
    return { dialect: 'postgres', read };
  }
  if (!('getConnection' in target)) return undefined;
  if (pool.config?.connectionConfig)
    return { dialect: 'mysql', read: () => pool.config?.connectionConfig ?? {} };
  // The pool of mysql2/promise wraps the other kind.
  return pool.pool && poolSettingsOf(pool.pool);
}

/** A knex instance connects with a copy of its config's `connection`, which an application may change. */
export const knexSettingsOf = (client: object = {}): DriverSettings | undefined =>
  Reflect.get(client, 'connectionSettings');

/** The process id that the server, or a pooler in its place, gave to a connection of pg. */
export const processIdOf = (client: object): number => Reflect.get(client, 'processID');

/** pg's time limit for queries, which settings or a URL may ask for, would count a pause of this process. */
export function removeQueryTimeout(client: object): void {
  Reflect.get(client, 'connectionParameters').query_timeout = 0;
}

interface Submittable {
  submit(connection: { query(text: string): void }): void;
}

/**
 * A simple query whose values stay text, in the form that pg takes from pg-cursor. Its own `Query` copies its config
 * and builds parsers for each result, which costs a fifth of a short call. It is a plain object, since tracers copy
 * it, change its `text` and wrap its `callback`.
 */
export function textQuery(
  text: string,
  callback: (error: Error | null, results: unknown[][][]) => void,
): Submittable {
  const results: unknown[][][] = [];
  let rows: unknown[][] = [];
  const query = {
    text,
    callback,
    submit(connection: { query(text: string): void }): void {
      connection.query(this.text);
    },
    handleRowDescription(): void {},
    handleEmptyQuery(): void {},
    handleDataRow({ fields }: { fields: unknown[] }): void {
      rows.push(fields);
    },
    handleCommandComplete(): void {
      results.push(rows);
      rows = [];
    },
    handleError(error: Error): void {
      this.callback(error, []);
    },
    handleReadyForQuery(): void {
      this.callback(null, results);
    },
  };
  return query;
}

/** pg uses channel binding only where it is offered. `onOther` is told of any other log-in, before pg answers it. */
export function watchChannelBinding(client: object, onOther: () => void): void {
  const connection: EventEmitter = Reflect.get(client, 'connection');
  let bound = false;
  const check = (): void => {
    if (Reflect.get(client, 'saslSession')?.mechanism !== 'SCRAM-SHA-256-PLUS') onOther();
  };
  connection
    .prependListener('authenticationCleartextPassword', onOther)
    .prependListener('authenticationMD5Password', onOther)
    .prependListener('authenticationSASLContinue', check)
    // pg checks the server's proof next, and fails the log-in if it is wrong.
    .prependListener('authenticationSASLFinal', () => {
      check();
      bound = true;
    })
    .prependOnceListener('readyForQuery', () => bound || onOther());
}

/** The SQLite library that a knex instance has loaded. */
export const sqliteDriverOf = (client: object = {}): SqliteDriver | undefined =>
  Reflect.get(client, '_driver')?.call(client);

/** What a knex query is made of. knex has no public way to put its conditions in brackets. */
export const statementsOf = (query: Knex.QueryBuilder): { grouping: string }[] =>
  Reflect.get(query, '_statements');
