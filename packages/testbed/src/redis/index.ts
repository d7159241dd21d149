import type { Topology } from '../server.js';
import { ClusterTopology } from './cluster.js';
import { MovableRedis } from './movable.js';
import { startRedlock } from './redlock.js';
import { SentinelTopology } from './sentinel.js';
import { startRestartableRedis } from './single.js';

export { RedisNode } from './node.js';
export { startReplica } from './replication.js';
export { certificateFor, startSecureRedis } from './secure.js';
export { startRedis } from './single.js';
export { ClusterTopology, MovableRedis, SentinelTopology, startRedlock };

export const redisTopologies: Record<string, () => Promise<Topology>> = {
  redis: startRestartableRedis,
  'redis with replica': MovableRedis.start,
  'redis sentinel': () => SentinelTopology.start(),
  'redis cluster': () => ClusterTopology.start(),
  redlock: startRedlock,
};
