import type { LockProvider, ProviderOptions } from '@anylock/core';
import { createLockProvider } from '@anylock/core/adapter';
import type { Etcd3, IOptions } from 'etcd3';
import { readTarget } from './config.js';
import { loadDriver } from './driver.js';
import { EtcdStore } from './store.js';

/**
 * Locks on etcd, from an `etcd://` or `etcds://` URL, etcd3's options, or an `Etcd3` client. Of a client
 * only the settings are read: the provider opens a connection of its own.
 */
export async function createEtcdLockProvider(
  target: string | URL | IOptions | Etcd3,
  options?: ProviderOptions,
): Promise<LockProvider> {
  const { config, settings } = readTarget(target, options);
  // Now, so that a lazy provider does not hide a missing driver.
  loadDriver();
  const origin = { folder: () => __dirname, name: 'createEtcdLockProvider', target, options };
  return createLockProvider((host) => new EtcdStore(config, host), { ...settings, origin });
}
