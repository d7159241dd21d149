import type { Topology } from '../server.js';
import { startLocalMariaDb } from './launch.js';

export { startLocalMariaDb, startMariaDb } from './launch.js';

export const mariaDbTopologies: Record<string, () => Promise<Topology>> = { mariadb: startLocalMariaDb };
