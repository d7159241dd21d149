export type { RedisClient, RedisTarget, RedlockTarget } from './config.js';
export { type Fence, fencedCall, fencedSet } from './fence.js';
export {
  createRedisLockProvider,
  createRedlockProvider,
  type RedisLockOptions,
  type RedlockOptions,
} from './provider.js';
