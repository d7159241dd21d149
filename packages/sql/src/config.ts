import { resolve } from 'node:path';
import { callbackify } from 'node:util';
import { type CredentialSource, invalid, type LockUrl, parseLockUrl, quote } from '@anylock/core/adapter';
import {
  type DriverSettings,
  knexSettingsOf,
  loadBetterSqlite3,
  loadLibsql,
  poolSettingsOf,
  sqliteDriverOf,
} from './driver.js';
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

/** A `Pool` of pg. */
export interface PgPool {
  readonly totalCount: number;
  connect(): unknown;
}

/** A `Client` of pg. */
export interface PgClient {
  escapeIdentifier(name: string): string;
}

/** A pool of mysql2 or mysql2/promise. */
export interface Mysql2Pool {
  getConnection(...args: never[]): unknown;
}

export type SqlTarget = string | URL | KnexConfig | KnexInstance | PgPool | PgClient | Mysql2Pool;

export interface ServerSource {
  readonly dialect: 'postgres' | 'mysql';
  readonly url?: LockUrl;
  /** Asked for each new connection. */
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
  const pool = poolSettingsOf(target as object);
  if (pool) return fromPool(pool.dialect, pool.read);
  const { client } = target as KnexConfig;
  if (typeof target === 'function' && hasConfig(client)) return fromKnex(client.config, client);
  const config = target as KnexConfig;
  return fromKnex(config, typeof client === 'function' ? client.prototype : undefined);
}

/** The same source, with a user and password that are asked for each new connection. */
export function withCredentials(
  source: ServerSource,
  credentials: CredentialSource | undefined,
): ServerSource {
  if (credentials === undefined) return source;
  const settings = async (): Promise<DriverSettings> => {
    const [given, { username, password }] = await Promise.all([source.settings(), credentials()]);
    const login = { ...(username !== undefined && { user: username }), password };
    const { connectionString, password1: _, passwordSha1: __, ...rest } = given;
    if (typeof connectionString !== 'string') return { ...rest, ...login };
    // pg lets its URL override all other settings, and the last parameter override the rest of the URL.
    const separator = connectionString.includes('?') ? '&' : '?';
    return { ...rest, ...login, connectionString: connectionString + separator + new URLSearchParams(login) };
  };
  return { ...source, settings };
}

/** knex's way for a connection function to say that its last answer is out of date. */
export function hasExpired({ expirationChecker }: DriverSettings): boolean {
  return typeof expirationChecker === 'function' && expirationChecker();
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
  if (dialect === 'mysql' && url.hosts.length > 1)
    throw invalid('A MySQL URL takes one host. Give an address that always leads to the primary.');
  const settings = dialect === 'postgres' ? postgresSettingsOf(url) : mysqlSettingsOf(url);
  return { dialect, url, settings: async () => settings, searchPath: takeSchemas(url) };
}

function fromPool(dialect: ServerSource['dialect'], read: () => DriverSettings): Source {
  const url = parseLockUrl(`${dialect}://?${ourParams(read())}`);
  const { onConnect } = read();
  return {
    dialect,
    url,
    settings: async () => withPassword(read()),
    searchPath: takeSchemas(url),
    afterCreate:
      typeof onConnect === 'function' ? callbackify(async (client: unknown) => onConnect(client)) : undefined,
  };
}

/** knex and pg hide the password from a spread. */
const withPassword = (given: DriverSettings): DriverSettings => ({ ...given, password: given.password });

function fromKnex(config: KnexConfig, client: KnexClient | undefined): Source {
  const name = config.client ?? config.dialect;
  const dialect = DIALECTS.get(client?.dialect ?? name);
  const { connection, searchPath, pool } = config;
  if (dialect === undefined) {
    throw invalid(
      'A URL is needed, or a pool of pg or mysql2, or a knex instance or config for PostgreSQL, MySQL, MariaDB or SQLite.',
    );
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
  const settings =
    typeof connection === 'function'
      ? askingFunction(async () => connection())
      : async () => withPassword(knexSettingsOf(client) ?? (config.connection as DriverSettings));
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

/** An answer is used again only for as long as its own `expirationChecker` allows. */
function askingFunction(ask: () => Promise<DriverSettings>): ServerSource['settings'] {
  let last: DriverSettings | undefined;
  return async () => {
    if (last?.expirationChecker && !hasExpired(last)) return last;
    const given = await ask();
    if (ourParams(given).size > 0)
      throw invalid(
        'lock.* and schema cannot come from a connection function. Pass options, and searchPath.',
      );
    last = withPassword(given);
    return last;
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
