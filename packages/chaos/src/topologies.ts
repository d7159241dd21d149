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

/** After a topology's name, this asks for providers with no `ttl` set. */
export const AT_DEFAULTS = ' at defaults';

/** What runs unless others are named. The slice at the defaults is of those that rely on a hold-off. */
export const USUAL_ROWS = [
  ...Object.keys(TOPOLOGIES),
  ...['redis', 'redis with replica', 'postgres with standby', 'mariadb with replica'].map(
    (name) => name + AT_DEFAULTS,
  ),
];

/** Those that cost least to run, and in how many copies at first. They go on when the others have had every pair. */
export const CHEAP: Record<string, number> = { redis: 3, 'redis with replica': 3 };

/** Those with so few pairs that they can wait for another's place. */
export const SHORT = ['postgres', 'mariadb', 'zookeeper standalone', 'etcd', 'sqlite'];

/** Whether the fault can leave a server without writes that it, or the one before it, had confirmed. */
export function mayLoseMarks(fault: string): boolean {
  return /promot|failover|takeover|master|primary|empty|snapshot|flushed node|dead/.test(fault);
}

/** Whether the fault leaves a replaced server serving its open connections. */
export function runsOn(fault: string): boolean {
  return fault.includes('runs on');
}

/** Whether the fault is routine maintenance, through which a healthy client keeps its locks. */
export function costsNoLock(fault: string): boolean {
  return /^(stopped|stalled|replaced|restarted) replica$|^flushed scripts$/.test(fault);
}
