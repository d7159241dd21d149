import { createMemoryLockProvider, type LockProvider, type ProviderOptions } from '@anylock/core';
import { invalid, notInstalled, parseLockUrl } from '@anylock/core/adapter';

/** An adapter refuses the settings of another. */
export interface ConnectOptions extends ProviderOptions {
  /** Redis and Redlock. False lets a throw-away server that has just started grant at once. Default true. */
  strict?: boolean;
  /** Redis and Redlock. Uses a server that can evict any key, at the risk of two holders. Default false. */
  allowEviction?: boolean;
  /** Redis. Believes a master only while there is evidence that it has not been replaced. Default true. */
  replicaAck?: boolean;
  /** PostgreSQL. Whether a promoted standby grants nothing for one ttl. Default true. */
  holdOff?: boolean;
  /** PostgreSQL. The schema of the tables. By default it follows from the search path. */
  schema?: string;
}

type Constructor = (url: string, options?: ConnectOptions) => Promise<LockProvider>;

function redis(name: 'createRedisLockProvider' | 'createRedlockProvider'): Constructor {
  try {
    return require('@anylock/redis')[name];
  } catch (error) {
    throw notInstalled(error, 'Add the package @anylock/redis.');
  }
}

function zookeeper(): Constructor {
  try {
    return require('@anylock/zookeeper').createZooKeeperLockProvider;
  } catch (error) {
    throw notInstalled(error, 'Add the package @anylock/zookeeper.');
  }
}

function etcd(): Constructor {
  try {
    return require('@anylock/etcd').createEtcdLockProvider;
  } catch (error) {
    throw notInstalled(error, 'Add the package @anylock/etcd.');
  }
}

function sql(): Constructor {
  try {
    return require('@anylock/sql').createSqlLockProvider;
  } catch (error) {
    throw notInstalled(error, 'Add the package @anylock/sql.');
  }
}

const LOADERS = new Map<string, () => Constructor>([
  ['redis', () => redis('createRedisLockProvider')],
  ['rediss', () => redis('createRedisLockProvider')],
  ['redis+sentinel', () => redis('createRedisLockProvider')],
  ['rediss+sentinel', () => redis('createRedisLockProvider')],
  ['redis+cluster', () => redis('createRedisLockProvider')],
  ['rediss+cluster', () => redis('createRedisLockProvider')],
  ['valkey', () => redis('createRedisLockProvider')],
  ['valkeys', () => redis('createRedisLockProvider')],
  ['valkey+sentinel', () => redis('createRedisLockProvider')],
  ['valkeys+sentinel', () => redis('createRedisLockProvider')],
  ['valkey+cluster', () => redis('createRedisLockProvider')],
  ['valkeys+cluster', () => redis('createRedisLockProvider')],
  ['redlock', () => redis('createRedlockProvider')],
  ['redlocks', () => redis('createRedlockProvider')],
  ['zookeeper', zookeeper],
  ['zookeepers', zookeeper],
  ['etcd', etcd],
  ['etcds', etcd],
  ['postgres', sql],
  ['postgresql', sql],
  ['mysql', sql],
  ['mariadb', sql],
  ['sqlite', sql],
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
