import { createMemoryLockProvider, LockError, type LockProvider, type ProviderOptions } from '@anylock/core';
import { invalid, parseLockUrl } from '@anylock/core/adapter';

/** Beside these, an adapter takes settings of its own, and refuses any that it does not know. */
export type ConnectOptions = ProviderOptions & { [adapterSetting: string]: unknown };

type Constructor = (url: string, options?: ConnectOptions) => Promise<LockProvider>;

// Each `require` is a literal, directly inside `try`: that is how a bundler knows to include what is
// installed and to tolerate what is not.

function redis(name: 'createRedisLockProvider' | 'createRedlockProvider'): Constructor {
  try {
    return require('@anylock/redis')[name];
  } catch (error) {
    throw notInstalled(error, '@anylock/redis', 'ioredis');
  }
}

function zookeeper(): Constructor {
  try {
    return require('@anylock/zookeeper').createZooKeeperLockProvider;
  } catch (error) {
    throw notInstalled(error, '@anylock/zookeeper', 'node-zookeeper-client@1.1.3');
  }
}

function etcd(): Constructor {
  try {
    return require('@anylock/etcd').createEtcdLockProvider;
  } catch (error) {
    throw notInstalled(error, '@anylock/etcd', 'etcd3');
  }
}

function sql(driver: string): Constructor {
  try {
    return require('@anylock/sql').createSqlLockProvider;
  } catch (error) {
    throw notInstalled(error, '@anylock/sql', `knex ${driver}`);
  }
}

const LOADERS = new Map<string, () => Constructor>([
  ['redis', () => redis('createRedisLockProvider')],
  ['rediss', () => redis('createRedisLockProvider')],
  ['redis+sentinel', () => redis('createRedisLockProvider')],
  ['rediss+sentinel', () => redis('createRedisLockProvider')],
  ['redis+cluster', () => redis('createRedisLockProvider')],
  ['rediss+cluster', () => redis('createRedisLockProvider')],
  ['redlock', () => redis('createRedlockProvider')],
  ['redlocks', () => redis('createRedlockProvider')],
  ['zookeeper', zookeeper],
  ['etcd', etcd],
  ['etcds', etcd],
  ['postgres', () => sql('pg')],
  ['postgresql', () => sql('pg')],
  ['mysql', () => sql('mysql2')],
  ['mariadb', () => sql('mysql2')],
  ['sqlite', () => sql('libsql')],
  ['memory', () => createMemoryLockProvider],
]);

/** Opens the backend that the URL names. A missing URL is an error, never a quiet fall back to a local lock. */
export async function connect(
  url: string | URL | undefined,
  options?: ConnectOptions,
): Promise<LockProvider> {
  const { scheme } = parseLockUrl(url);
  const load = LOADERS.get(scheme);
  if (load === undefined) {
    throw invalid(`No backend has the URL scheme "${scheme}". Known: ${[...LOADERS.keys()].join(', ')}.`);
  }
  return load()(String(url), options);
}

function notInstalled(error: unknown, adapter: string, drivers: string): unknown {
  const missing =
    error instanceof Error && /(?:Cannot find module|require of) ['"]([^'"]+)/.exec(error.message)?.[1];
  if (!missing) return error;
  const packages = missing === adapter ? `the package ${adapter}, then run` : 'its driver';
  return new LockError(
    'LOCK_UNSUPPORTED',
    `This backend is not installed. Add ${packages}: npm install ${drivers}`,
    {
      cause: error,
    },
  );
}
