import type { LockProvider, ProviderOptions } from '@anylock/core';
import {
  createLockProvider,
  flag,
  invalid,
  readSettings,
  type Settings,
  type StoreHost,
} from '@anylock/core/adapter';
import { readTarget, type SqlTarget, withCredentials } from './config.js';
import type { Database } from './database.js';
import { MysqlDatabase } from './mysql/database.js';
import { readSchema } from './postgres/config.js';
import { PostgresDatabase } from './postgres/database.js';
import { SqliteDatabase } from './sqlite/database.js';
import { SqlStore } from './store.js';

export interface SqlLockOptions extends ProviderOptions {
  /** PostgreSQL only. Whether a promoted standby grants nothing for one ttl. Default true. */
  holdOff?: boolean;
  /** PostgreSQL only. The schema of the tables. By default it follows from the search path. */
  schema?: string;
}

/**
 * Locks in PostgreSQL, MySQL, MariaDB or SQLite. Given a pool of pg or mysql2, or a knex instance or config,
 * it opens connections of its own with the same settings, and never uses or closes the caller's.
 */
export async function createSqlLockProvider(
  target: SqlTarget,
  options?: SqlLockOptions,
): Promise<LockProvider> {
  const source = readTarget(target);
  const origin = { folder: () => __dirname, name: 'createSqlLockProvider', target, options };
  const provide = (
    settings: Settings,
    createDatabase: (host: StoreHost) => Database,
  ): Promise<LockProvider> =>
    createLockProvider((host) => new SqlStore(createDatabase(host), host), { ...settings, origin });
  if (source.dialect === 'sqlite') {
    const settings = readSettings(options, source.url);
    if (settings.credentials) throw invalid('SQLite has no log-in. Leave credentials out.');
    return provide(settings, (host) => new SqliteDatabase(source.loadDriver(), source.file, host));
  }
  if (source.dialect === 'mysql') {
    const settings = readSettings(options, source.url);
    return provide(
      settings,
      (host) => new MysqlDatabase(withCredentials(source, settings.credentials), host),
    );
  }
  const settings = readSettings(options, source.url, { holdOff: flag(true), schema: readSchema });
  const server = withCredentials(source, settings.credentials);
  return provide(settings, (host) => new PostgresDatabase(server, settings, host));
}
