import { until } from '@anylock/conformance';
import type { Topology } from '../server.js';
import { addresses, RedisNode, startNodes, stopNodes } from './node.js';
import { PROMPT_SYNC, startReplica, untilFollowing } from './replication.js';

const NAME = 'main';

/** Sentinel's own pauses in ms, shortened so that a failover takes a second or two. */
const PACE = 'info-period 300 ping-period 200 ask-period 200 publish-period 300 tilt-period 1000'.split(' ');

/** A master, one replica and three Sentinels. */
export class SentinelTopology implements Topology {
  readonly url: string;
  readonly nodes: readonly RedisNode[];
  readonly sentinels: readonly RedisNode[];

  readonly faults = {
    'killed master': () =>
      this.failOver(
        (master) => master.stop(),
        (master) => master.restart('empty'),
      ),
    'frozen master': () =>
      this.failOver(
        ({ daemon }) => daemon.freeze(),
        ({ daemon }) => daemon.resume(),
      ),
    'manual failover': () => this.failOver(() => this.orderFailover()),
    'empty restart of the master': async () => {
      await (await this.roles()).master.restart('empty');
      await this.untilWhole();
    },
    'restarted replica': async () => {
      await (await this.roles()).replica.restart('empty');
      await this.untilWhole();
    },
  };

  private constructor(nodes: RedisNode[], sentinels: RedisNode[]) {
    this.nodes = nodes;
    this.sentinels = sentinels;
    this.url = `redis+sentinel://${addresses(sentinels)}/${NAME}`;
  }

  /** `downAfter` is how long a silent master is given before it is replaced. */
  static async start(downAfter = 1000): Promise<SentinelTopology> {
    const master = await RedisNode.start({ config: [PROMPT_SYNC] });
    const replica = await startReplica(master);
    const config = [
      `sentinel monitor ${NAME} 127.0.0.1 ${master.port} 2`,
      `sentinel down-after-milliseconds ${NAME} ${downAfter}`,
      `sentinel failover-timeout ${NAME} 2000`,
    ];
    const sentinels = await startNodes(3, { config, sentinel: true });
    await Promise.all(sentinels.map((sentinel) => sentinel.call('SENTINEL', 'DEBUG', ...PACE)));
    const topology = new SentinelTopology([master, replica], sentinels);
    await topology.untilWhole();
    return topology;
  }

  /** Waits until the Sentinels agree. */
  roles(): Promise<{ master: RedisNode; replica: RedisNode }> {
    return until('the Sentinels name one master', async () => {
      const named = await this.#ask<string[]>('GET-MASTER-ADDR-BY-NAME');
      const master = this.nodes.find((node) => named.every(([, port]) => Number(port) === node.port));
      const replica = this.nodes.find((node) => node !== master);
      return master && replica && { master, replica };
    });
  }

  async orderFailover(): Promise<void> {
    await until('a Sentinel accepts the order', () => this.sentinels[0]?.call('SENTINEL', 'FAILOVER', NAME));
  }

  async untilMaster(node: RedisNode): Promise<void> {
    await until(`${node.address} is the master`, async () => (await this.roles()).master === node, 60_000);
  }

  /** Strikes the master, waits until the replica has taken over, and makes the old master its replica. */
  async failOver(
    strike: (master: RedisNode) => unknown,
    mend?: (master: RedisNode) => unknown,
  ): Promise<void> {
    const { master, replica } = await this.roles();
    await strike(master);
    await this.untilMaster(replica);
    await mend?.(master);
    await this.untilWhole();
  }

  async untilWhole(): Promise<void> {
    const whole = async (): Promise<boolean> => {
      const { master, replica } = await this.roles();
      await untilFollowing(replica, master);
      const peers = await this.#ask<string[][]>('SENTINELS');
      const replicas = await this.#ask<string[][]>('REPLICAS');
      return (
        peers.every((others) => others.length === 2) &&
        replicas.every(([seen]) => /flags,slave,.*master-link-status,ok/.test(String(seen)))
      );
    };
    await until('the Sentinels see each other and a replica in step', whole, 60_000);
  }

  stop(): Promise<void> {
    return stopNodes([...this.sentinels, ...this.nodes]);
  }

  #ask<T>(question: string): Promise<T[]> {
    return Promise.all(this.sentinels.map((sentinel) => sentinel.call<T>('SENTINEL', question, NAME)));
  }
}
