import type { LockProvider, ProviderOptions } from '@anylock/core';
import { createLockProvider } from '@anylock/core/adapter';
import { readTarget, type ZooKeeperTarget } from './config.js';
import { ZooKeeperStore } from './store.js';

/**
 * Locks on ZooKeeper, from `zookeeper://user:password@h1,h2/chroot`, from settings, or from a
 * node-zookeeper-client client. The provider has a session of its own, and leaves the client alone.
 */
export async function createZooKeeperLockProvider(
  target: ZooKeeperTarget,
  options?: ProviderOptions,
): Promise<LockProvider> {
  const { config, settings } = readTarget(target, options);
  const origin = { folder: () => __dirname, name: 'createZooKeeperLockProvider', target, options };
  return createLockProvider((host) => new ZooKeeperStore(config, host), { ...settings, origin });
}
