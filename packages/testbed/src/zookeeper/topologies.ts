import type { Topology } from '../server.js';
import { startZooKeeperEnsemble } from './ensemble.js';
import { startLocalZooKeeper } from './standalone.js';

export const zooKeeperTopologies: Record<string, () => Promise<Topology>> = {
  'zookeeper standalone': startLocalZooKeeper,
  'zookeeper ensemble': startZooKeeperEnsemble,
};
