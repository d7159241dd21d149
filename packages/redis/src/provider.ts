import type { LockProvider, ProviderOptions } from '@anylock/core';
import { createLockProvider, readSettings } from '@anylock/core/adapter';
import {
  REDIS_READERS,
  REDLOCK_READERS,
  type RedisSettings,
  type RedisTarget,
  type RedlockSettings,
  type RedlockTarget,
  readRedlockTarget,
  readTarget,
  urlOf,
} from './config.js';
import { loadDriver } from './driver.js';
import { RedlockStore } from './redlock/store.js';
import { RedisStore } from './store.js';

export type RedisLockOptions = ProviderOptions & Partial<RedisSettings>;
export type RedlockOptions = ProviderOptions & Partial<RedlockSettings>;

/**
 * Locks on one Redis server, on Sentinel or on Cluster. From a client of ioredis, iovalkey or node-redis it takes
 * only the settings: it opens connections of its own, and never uses or closes the client.
 */
export async function createRedisLockProvider(
  given: RedisTarget,
  options?: RedisLockOptions,
): Promise<LockProvider> {
  const settings = readSettings(options, urlOf(given), REDIS_READERS);
  const target = readTarget(given, settings.credentials);
  loadDriver();
  const origin = { folder: () => __dirname, name: 'createRedisLockProvider', target: given, options };
  return createLockProvider((host) => new RedisStore(host, target, settings), { ...settings, origin });
}

/** Locks held by a majority of three or more independent Redis servers. */
export async function createRedlockProvider(
  given: RedlockTarget,
  options?: RedlockOptions,
): Promise<LockProvider> {
  const settings = readSettings(options, urlOf(given), REDLOCK_READERS);
  const nodes = readRedlockTarget(given, settings.credentials);
  loadDriver();
  const origin = { folder: () => __dirname, name: 'createRedlockProvider', target: given, options };
  return createLockProvider((host) => new RedlockStore(host, nodes, settings), { ...settings, origin });
}
