import type { Opener } from './contender.js';

/** Each is loaded only in its own process, so that no library's code or async hooks weigh on another. */
export const CONTENDERS = {
  anylock: () => require('./anylock.js').acquire,
  'anylock withLock': () => require('./anylock.js').withLock,
  'anylock thread': () => require('./anylock.js').threaded,
  'redis-semaphore': () => require('./redis.js').semaphore,
  'verrou on Redis': () => require('./redis.js').verrouOnRedis,
  '@sesamecare-oss/redlock': () => require('./redis.js').redlock,
  'bare SET NX': () => require('./redis.js').bare,
  'plain recipe': () => require('./zookeeper.js').recipe,
  'etcd3 lock()': () => require('./etcd.js').etcd3Lock,
  'verrou on knex': () => require('./verrou.js').verrouOnKnex,
} satisfies Record<string, () => Opener>;

export type ContenderName = keyof typeof CONTENDERS;
