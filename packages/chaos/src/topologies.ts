import { join } from 'node:path';
import * as testbed from '@anylock/testbed';

export const TOPOLOGIES: Record<string, () => Promise<testbed.Topology>> = {
  ...testbed.redisTopologies,
  ...testbed.zooKeeperTopologies,
  ...testbed.etcdTopologies,
  ...testbed.postgresTopologies,
  ...testbed.mariaDbTopologies,
  sqlite: async () => ({
    url: `sqlite:${join(testbed.scratchFolder('chaos'), 'locks.db')}`,
    faults: {},
    stop: async () => {},
  }),
};
