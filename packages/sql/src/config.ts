import { resolve } from 'node:path';
import { invalid, type LockUrl, parseLockUrl, quote } from '@anylock/core/adapter';
import { type DriverSettings, loadBetterSqlite3, loadLibsql, sqliteDriverOf } from './driver.js';
import { mysqlSettingsOf } from './mysql/config.js';
import { postgresSettingsOf } from './postgres/config.js';
import type { SqliteDriver } from './sqlite/connection.js';

export type SqlDialect = 'postgres' | 'mysql' | 'sqlite';

/** The parts of a knex config that say how to connect. The rest is ignored. */
export interface KnexConfig {
  readonly client?: unknown;
  readonly dialect?: string;
  readonly connection?: unknown;
  readonly searchPath?: string | readonly string[];
  readonly pool?: object;
}

export interface KnexInstance {
  readonly client: { readonly config: KnexConfig };
}

export type SqlTarget = string | URL | KnexConfig | KnexInstance;

export interface ServerSource {
  readonly dialect: 'postgres' | 'mysql';
  readonly url?: LockUrl;
  /** Asked again whenever the `expirationChecker` in its answer says so, as knex does it. */
  settings(): Promise<DriverSettings>;
  readonly searchPath: readonly string[];
  readonly afterCreate?: (client: unknown, done: (error?: unknown) => void) => void;
}

export interface FileSource {
  readonly dialect: 'sqlite';
  readonly url?: LockUrl;
  readonly file: string;
  loadDriver(): SqliteDriver;
}

export type Source = ServerSource | FileSource;

interface KnexClient {
  readonly dialect?: string;
  readonly driverName?: string;
}

/** URL schemes, and the names that knex has for its clients and dialects. */
const DIALECTS = new Map<unknown, SqlDialect>([
  ['postgres', 'postgres'],
  ['postgresql', 'postgres'],
  ['pg', 'postgres'],
  ['mysql', 'mysql'],
  ['mysql2', 'mysql'],
  ['mariadb', 'mysql'],
  ['sqlite', 'sqlite'],
  ['sqlite3', 'sqlite'],
  ['better-sqlite3', 'sqlite'],
]);

export function readTarget(target: SqlTarget): Source {
  if (Object(target) !== target || target instanceof URL) return fromUrl(parseLockUrl(target));
  const { client } = target as KnexConfig;
  if (typeof target === 'function' && hasConfig(client)) return fromKnex(client.config, client);
  const config = target as KnexConfig;
  return fromKnex(config, typeof client === 'function' ? client.prototype : undefined);
}

function hasConfig(client: unknown): client is KnexClient & KnexInstance['client'] {
  return typeof client === 'object' && client !== null && 'config' in client;
}

function fromUrl(url: LockUrl): Source {
  const dialect = DIALECTS.get(url.scheme);
  if (dialect === undefined) {
    throw invalid(`An SQL URL starts with postgres://, mysql://, mariadb:// or sqlite:, not ${url.scheme}:.`);
  }
  if (dialect === 'sqlite') {
    for (const key of url.params.keys())
      throw invalid(`An sqlite: URL takes only lock.* parameters, not ${quote(key)}.`);
    return { dialect, url, file: checkFile(url.path), loadDriver: loadLibsql };
  }
  if (url.hosts.length > 1)
    throw invalid('An SQL URL takes one host. Give an address that always leads to the primary.');
  const settings = dialect === 'postgres' ? postgresSettingsOf(url) : mysqlSettingsOf(url);
  return { dialect, url, settings: async () => settings, searchPath: takeSchemas(url) };
}

function fromKnex(config: KnexConfig, client: KnexClient | undefined): Source {
  const name = config.client ?? config.dialect;
  const dialect = DIALECTS.get(client?.dialect ?? name);
  const { connection, searchPath, pool } = config;
  if (dialect === undefined) {
    throw invalid('A URL, or a knex instance or config for PostgreSQL, MySQL, MariaDB or SQLite, is needed.');
  }
  if (!connection)
    throw invalid('The knex config needs a `connection`, from which anylock opens connections of its own.');
  if (dialect === 'sqlite') {
    // Two builds of SQLite in one process cannot see each other's file locks, so it must be the same one.
    if ((client?.driverName ?? name) !== 'better-sqlite3')
      throw invalid('With SQLite, knex must use better-sqlite3. Otherwise give locks their own sqlite:FILE.');
    const file = checkFile(typeof connection === 'string' ? connection : Reflect.get(connection, 'filename'));
    return { dialect, file, loadDriver: () => sqliteDriverOf(client) ?? loadBetterSqlite3() };
  }
  const source = typeof connection === 'string' ? fromUrl(parseLockUrl(connection)) : undefined;
  if (source && source.dialect !== dialect)
    throw invalid(`The knex client is for ${dialect}, but its connection URL is for ${source.dialect}.`);
  const settings = async (): Promise<DriverSettings> => {
    const given = typeof connection === 'function' ? await connection() : connection;
    if (typeof connection === 'function' && ourParams(given).size > 0)
      throw invalid(
        'lock.* and schema cannot come from a connection function. Pass options, and searchPath.',
      );
    // knex hides the password from a spread.
    return { ...given, password: given.password };
  };
  const url = source?.url ?? parseLockUrl(`${dialect}://?${ourParams(connection)}`);
  const schemas = takeSchemas(url);
  return {
    dialect,
    url,
    settings: source?.settings ?? settings,
    searchPath: [searchPath ?? source?.searchPath ?? schemas].flat(),
    afterCreate: pool && Reflect.get(pool, 'afterCreate'),
  };
}

/** Prisma's spelling of the search path. It is taken out of the URL, where it would pass for a mistyped `lock.schema`. */
function takeSchemas({ params }: LockUrl): string[] {
  const schemas = params.getAll('schema').filter(Boolean);
  params.delete('schema');
  return schemas;
}

/**
 * The parameters that decide which locks are meant, from a `connection` object. A knex instance has spread its
 * URL's parameters into one. Unread, they would give it other locks than `connect` gets from the same URL.
 */
function ourParams(connection: object): URLSearchParams {
  const { connectionString, uri = connectionString } = connection as DriverSettings;
  const query = typeof uri === 'string' ? /\?(.*)/s.exec(uri)?.[1] : undefined;
  const all = [...new URLSearchParams(query), ...Object.entries(connection)];
  const ours = all.filter(([key, value]) => value != null && /^(lock\..*|schema|namespace|ttl)$/i.test(key));
  return new URLSearchParams(ours.map(([key, value]): [string, string] => [key, String(value)]));
}

function checkFile(file: unknown): string {
  if (typeof file !== 'string' || file === '')
    throw invalid('SQLite needs a file that all the processes share, as in sqlite:locks.db.');
  if (file.includes(':memory:'))
    throw invalid(
      'An in-memory SQLite database is shared with nobody. Name a file, or use memory: in tests.',
    );
  // Also keeps libsql from taking the name for a remote address.
  return resolve(file);
}
