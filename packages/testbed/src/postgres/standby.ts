import { setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy, until } from '@anylock/conformance';
import { MovableAddress } from '../movable-address.js';
import type { Topology } from '../server.js';
import { PostgresNode, postgresUrl } from './node.js';

/** For how long a standby misses what is written before it is promoted. */
const LAG = 500;

export interface PostgresPair extends Topology {
  /** What `url` names. */
  readonly address: MovableAddress;
  readonly primary: PostgresNode;
  /** Read-only. From a promotion until `addStandby`, the former primary. */
  readonly standby: PostgresNode;
  /** Lets the standby catch up, and then keeps from it all that is written. */
  stallReplication(): Promise<void>;
  /** Promotes the standby, and moves `url` to it. The old primary is crashed first, unless it `runsOn`. */
  promote(options?: { runsOn?: boolean }): Promise<void>;
  /** Makes the pair whole again after `promote`. */
  addStandby(): Promise<void>;
}

/** A primary and an asynchronous standby, behind an address that moves as a DNS name or a floating IP does. */
export async function startPostgresPair(): Promise<PostgresPair> {
  let primary = await PostgresNode.primary();
  const address = await MovableAddress.start(primary.port);
  const replication = await FaultProxy.start(async () => ({ host: '127.0.0.1', port: primary.port }));
  let standby = await PostgresNode.standby(replication.port);

  const pair: PostgresPair = {
    url: postgresUrl(`127.0.0.1:${address.port}`),
    address,
    get primary() {
      return primary;
    },
    get standby() {
      return standby;
    },
    async stallReplication() {
      const [written] = await primary.query('SELECT pg_current_wal_flush_lsn() AS position');
      const replayed = `SELECT WHERE pg_last_wal_replay_lsn() >= '${written?.position}'`;
      await until('the standby has caught up', async () => (await standby.query(replayed)).length > 0);
      replication.silence();
    },
    async promote({ runsOn = false } = {}) {
      replication.refuse();
      if (!runsOn) await primary.crash();
      await standby.query('SELECT pg_promote()');
      [primary, standby] = [standby, primary];
      address.moveTo(primary.port);
    },
    async addStandby() {
      await standby.destroy();
      replication.heal();
      standby = await PostgresNode.standby(replication.port);
    },
    async stop() {
      await Promise.all([address.close(), replication.close(), primary.crash(), standby.crash()]);
    },
    faults: {
      async 'promoted standby that lags'() {
        await pair.stallReplication();
        await sleep(LAG);
        await pair.promote();
        await pair.addStandby();
      },
      async 'promoted standby, old primary runs on'(length = 4000) {
        await pair.stallReplication();
        await sleep(LAG);
        await pair.promote({ runsOn: true });
        await sleep(length);
        await pair.addStandby();
      },
      async 'read-only server at the address'(length = 2000) {
        address.moveTo(standby.port);
        address.dropConnections();
        await sleep(length);
        address.moveTo(primary.port);
      },
      'killed connections': () => primary.killConnections(),
    },
  };
  return pair;
}
