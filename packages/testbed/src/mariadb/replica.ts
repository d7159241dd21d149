import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import { MovableAddress } from '../movable-address.js';
import type { Topology } from '../server.js';
import { MariaDbNode, mariaDbUrl, PASSWORD } from './node.js';

/** For how long a replica misses what is written before it is promoted. */
const LAG = 600;
/** How long a replaced primary runs on by default, unless its clients have all left before. */
const LINGER = 5000;
const READ_ONLY_FOR = 2000;

export interface MariaDbPair extends Topology {
  /** What `url` names. Its user is no superuser. */
  readonly address: MovableAddress;
  readonly primary: MariaDbNode;
  /** After `promote`, the former primary. */
  readonly replica: MariaDbNode;
  /** Lets the replica catch up, and then keeps from it all that is written. */
  stallReplication(): Promise<void>;
  /** Makes the replica writable and moves the address to it. The old primary is left as it is. */
  promote(): Promise<void>;
  /** Makes the pair whole again: the other server gets a copy of the primary's data, and follows it. */
  rejoin(): Promise<void>;
}

/** A primary and an asynchronous replica, behind an address that moves as a DNS name or a floating IP does. */
export async function startMariaDbPair(): Promise<MariaDbPair> {
  const start = (id: number): Promise<MariaDbNode> =>
    MariaDbNode.start([
      `--server-id=${id}`,
      '--log-bin=binlog',
      '--relay-log=relay',
      '--sync-binlog=1',
      '--read-only',
    ]);
  let [primary, replica] = await Promise.all([start(1), start(2)]);
  await primary.query('SET GLOBAL read_only = 0');
  const address = await MovableAddress.start(primary.port);

  const pair: MariaDbPair = {
    url: mariaDbUrl(`127.0.0.1:${address.port}`, 'app'),
    address,
    get primary() {
      return primary;
    },
    get replica() {
      return replica;
    },
    async stallReplication() {
      const [written] = await primary.query('SELECT @@gtid_binlog_pos AS position');
      const wait = `SELECT MASTER_GTID_WAIT('${written?.position}', 1) AS late`;
      await until(
        'the replica has caught up',
        async () => (await replica.query(wait))[0]?.late === 0,
        60_000,
      );
      await replica.query('STOP SLAVE');
    },
    async promote() {
      await replica.query('STOP SLAVE; RESET SLAVE ALL; SET GLOBAL read_only = 0');
      [primary, replica] = [replica, primary];
      address.moveTo(primary.port);
    },
    async rejoin() {
      if (!replica.daemon.running) await replica.daemon.start();
      await replica.query(`
        SET GLOBAL read_only = 1; SET sql_log_bin = 0; STOP SLAVE; RESET MASTER;
        ${await primary.dump()}
        CHANGE MASTER TO master_host = '127.0.0.1', master_port = ${primary.port}, master_user = 'root',
          master_password = '${PASSWORD}', master_use_gtid = slave_pos, master_connect_retry = 1;
        START SLAVE`);
    },
    async stop() {
      await Promise.all([address.close(), primary.daemon.stop(), replica.daemon.stop()]);
    },
    faults: {
      async 'killed primary, promoted replica that lags'() {
        await pair.stallReplication();
        await sleep(LAG);
        await primary.daemon.stop();
        await pair.promote();
        await pair.rejoin();
      },
      async 'promoted replica, old primary runs on'(length = LINGER) {
        await pair.stallReplication();
        await pair.promote();
        const end = performance.now() + length;
        while (address.connectionsTo(replica.port) > 0 && performance.now() < end) await sleep(50);
        await pair.rejoin();
      },
      'restarted replica': () => replica.restart('SIGTERM'),
      async 'read-only server at the address'(length = READ_ONLY_FOR) {
        address.moveTo(replica.port);
        address.dropConnections();
        await sleep(length);
        address.moveTo(primary.port);
      },
    },
  };
  await pair.rejoin();
  return pair;
}
