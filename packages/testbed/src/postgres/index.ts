import type { Topology } from '../server.js';
import { startLocalPostgres, startPgBouncer } from './launch.js';
import { startPostgresPair } from './standby.js';

export { startLocalPostgres, startPgBouncer, startPooler, startPostgres } from './launch.js';
export { type PostgresPair, startPostgresPair } from './standby.js';

export const postgresTopologies: Record<string, () => Promise<Topology>> = {
  postgres: startLocalPostgres,
  'postgres with pgbouncer': startPgBouncer,
  'postgres with standby': startPostgresPair,
};
