import type { Topology } from '../server.js';
import { startLocalMariaDb } from './launch.js';
import { startMariaDbPair } from './replica.js';

export { startLocalMariaDb, startMariaDb } from './launch.js';
export { MariaDbNode } from './node.js';
export { type MariaDbPair, startMariaDbPair } from './replica.js';

export const mariaDbTopologies: Record<string, () => Promise<Topology>> = {
  mariadb: startLocalMariaDb,
  'mariadb with replica': startMariaDbPair,
};
