import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseLockUrl } from '@anylock/core/adapter';
import { ExecutionError, type Lock, Redlock } from '@sesamecare-oss/redlock';
import { Redis } from 'ioredis';
import { Mutex } from 'redis-semaphore';
import { type Opener, POLL, TTL } from './contender.js';
import { verrou } from './verrou.js';

export const semaphore: Opener = async (url) => {
  const redis = new Redis(url);
  const options = { lockTimeout: TTL, acquireTimeout: Infinity, retryInterval: POLL };
  return {
    async cycle(name, work) {
      const mutex = new Mutex(redis, name, options);
      await mutex.acquire();
      if (work) await work();
      await mutex.release();
    },
  };
};

export const verrouOnRedis: Opener = async (url) => {
  const { redisStore } = await import('@verrou/core/drivers/redis');
  return verrou(redisStore({ connection: new Redis(url) as never }).factory());
};

export const redlock: Opener = async (url) => {
  const clients = url.startsWith('redlock')
    ? parseLockUrl(url).hosts.map(({ host, port }) => new Redis({ host, port }))
    : [new Redis(url)];
  // Its own retry keeps a minority of nodes meanwhile, so a split vote lasts a whole ttl. A failed call lets go.
  const locks = new Redlock(clients, { retryCount: 0 });
  const acquire = async (name: string): Promise<Lock> => {
    for (;;) {
      try {
        return await locks.acquire([name], TTL);
      } catch (error) {
        if (!(error instanceof ExecutionError)) throw error;
        await sleep(POLL * (0.5 + Math.random()));
      }
    }
  };
  return {
    async cycle(name, work) {
      const lock = await acquire(name);
      if (work) await work();
      // Under contention it can report a release as failed although the lock is free, which costs it nothing here.
      await lock.release().catch(() => {});
    },
  };
};

const RELEASE = `
if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end
return 0`;

/** The floor of the protocol: no queue, token, renewal or loss signal. */
export const bare: Opener = async (url) => {
  const redis = new Redis(url);
  const release = String(await redis.script('LOAD', RELEASE));
  const prefix = randomUUID();
  let serial = 0;
  return {
    async cycle(name, work) {
      const id = prefix + serial++;
      while (!(await redis.set(name, id, 'PX', TTL, 'NX'))) await sleep(POLL);
      if (work) await work();
      await redis.evalsha(release, 1, name, id);
    },
  };
};
