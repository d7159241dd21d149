import type { Topology } from '../server.js';
import { ClusterTopology } from './cluster.js';
import { startRedlock } from './redlock.js';
import { SentinelTopology } from './sentinel.js';
import { startRestartableRedis } from './single.js';

export { RedisNode } from './node.js';
export { startReplica } from './replication.js';
export { startRedis } from './single.js';
export { ClusterTopology, SentinelTopology, startRedlock };

export const redisTopologies: Record<string, () => Promise<Topology>> = {
  redis: startRestartableRedis,
  'redis sentinel': () => SentinelTopology.start(),
  'redis cluster': () => ClusterTopology.start(),
  redlock: startRedlock,
};
