import { setTimeout as sleep } from 'node:timers/promises';
import { formatAddress, parseLockUrl } from '@anylock/core/adapter';
import { Etcd3, EtcdLockFailedError, type Lock } from 'etcd3';
import { type Opener, POLL, TTL } from './contender.js';

/** etcd3's `lock()` throws when the lock is busy, so it is retried. */
export const etcd3Lock: Opener = async (url) => {
  const client = new Etcd3({ hosts: parseLockUrl(url).hosts.map(formatAddress) });
  const acquire = async (name: string): Promise<Lock> => {
    for (;;) {
      try {
        return await client
          .lock(name)
          .ttl(TTL / 1000)
          .acquire();
      } catch (error) {
        if (!(error instanceof EtcdLockFailedError)) throw error;
        await sleep(POLL);
      }
    }
  };
  return {
    async cycle(name, work) {
      const lock = await acquire(name);
      if (work) await work();
      await lock.release();
    },
  };
};
