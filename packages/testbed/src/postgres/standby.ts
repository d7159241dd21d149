import { setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy, until } from '@anylock/conformance';
import type { Topology } from '../server.js';
import { PostgresNode, postgresUrl } from './node.js';

export interface PostgresPair extends Topology {
  /** Reaches the standby itself, which is read-only. */
  readonly standbyUrl: string;
  /** Lets the standby catch up, and then keeps from it all that is written. */
  stallReplication(): Promise<void>;
  /** Crashes the primary, promotes the standby, and moves `url` to it. */
  promote(): Promise<void>;
  /** Makes the pair whole again after `promote`. */
  addStandby(): Promise<void>;
}

/** A primary and an asynchronous standby. `url` follows the primary, as a virtual address would. */
export async function startPostgresPair(): Promise<PostgresPair> {
  let primary = await PostgresNode.primary();
  const toPrimary = async (): Promise<{ host: string; port: number }> => ({
    host: '127.0.0.1',
    port: primary.port,
  });
  const [front, replication] = await Promise.all([FaultProxy.start(toPrimary), FaultProxy.start(toPrimary)]);
  let standby = await PostgresNode.standby(replication.port);

  const pair: PostgresPair = {
    url: postgresUrl(`127.0.0.1:${front.port}`),
    get standbyUrl() {
      return standby.url;
    },
    async stallReplication() {
      const [written] = await primary.query('SELECT pg_current_wal_flush_lsn() AS position');
      const replayed = `SELECT WHERE pg_last_wal_replay_lsn() >= '${written?.position}'`;
      await until('the standby has caught up', async () => (await standby.query(replayed)).length > 0);
      replication.silence();
    },
    async promote() {
      replication.refuse();
      await primary.destroy();
      await standby.query('SELECT pg_promote()');
      primary = standby;
    },
    async addStandby() {
      replication.heal();
      standby = await PostgresNode.standby(replication.port);
    },
    async stop() {
      await Promise.all([front.close(), replication.close(), primary.crash(), standby.crash()]);
    },
    faults: {
      async 'promoted standby that lags'() {
        await pair.stallReplication();
        await sleep(300);
        await pair.promote();
        await pair.addStandby();
      },
      'killed connections': () => primary.killConnections(),
    },
  };
  return pair;
}
