import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import { freePort } from '../scratch.js';
import type { Topology } from '../server.js';
import { addresses, RedisNode, stopNodes } from './node.js';
import { PROMPT_SYNC, untilFollowing } from './replication.js';

const SLOTS = 16_384;
const MASTERS = 3;

type Pair = readonly [master: RedisNode, replica: RedisNode];

/** Three masters with one replica each. */
export class ClusterTopology implements Topology {
  readonly url: string;
  readonly nodes: readonly RedisNode[];
  readonly #pairs: Pair[];
  #turn = 0;

  readonly faults = {
    'killed master': () =>
      this.#failOver(
        ([master]) => master.stop(),
        ([master]) => master.restart('empty'),
      ),
    'frozen master': () =>
      this.#failOver(
        ([master]) => master.daemon.freeze(),
        ([master]) => master.daemon.resume(),
      ),
    'manual failover': () => this.#failOver(([, replica]) => replica.call('CLUSTER', 'FAILOVER')),
    takeover: () => this.#failOver(([, replica]) => replica.call('CLUSTER', 'FAILOVER', 'TAKEOVER')),
    'slot migration': () => this.migrate(this.#turn++ % MASTERS, this.#turn % MASTERS),
  };

  private constructor(pairs: Pair[]) {
    this.#pairs = pairs;
    this.nodes = pairs.flat();
    this.url = `redis+cluster://${addresses(pairs.map(([master]) => master))}`;
  }

  /** `nodeTimeout` is how long a silent master is given before it is replaced. */
  static async start(nodeTimeout = 1000): Promise<ClusterTopology> {
    const busPorts = new Map<RedisNode, number>();
    const startNode = async (): Promise<RedisNode> => {
      const busPort = await freePort();
      const config = [
        PROMPT_SYNC,
        'cluster-enabled yes',
        `cluster-port ${busPort}`,
        `cluster-node-timeout ${nodeTimeout}`,
        'cluster-replica-validity-factor 0',
        'cluster-allow-replica-migration no',
      ];
      const node = await RedisNode.start({ config });
      busPorts.set(node, busPort);
      return node;
    };
    const pairs = await Promise.all(
      Array.from({ length: MASTERS }, () => Promise.all([startNode(), startNode()])),
    );
    const topology = new ClusterTopology(pairs);
    for (const [index, [master]] of pairs.entries()) {
      const edge = (at: number): number => Math.round((at * SLOTS) / MASTERS);
      await master.call('CLUSTER', 'ADDSLOTSRANGE', edge(index), edge(index + 1) - 1);
      await master.call('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
    }
    for (const node of topology.nodes) {
      for (const [other, busPort] of busPorts)
        if (other.port > node.port) await node.call('CLUSTER', 'MEET', '127.0.0.1', other.port, busPort);
    }
    for (const [master, replica] of pairs) {
      const id = await master.call('CLUSTER', 'MYID');
      await until('the replica knows its master', () => replica.call('CLUSTER', 'REPLICATE', id));
    }
    await topology.#untilWhole();
    return topology;
  }

  stop(): Promise<void> {
    return stopNodes(this.nodes);
  }

  /** The next pair in turn, master first. */
  #nextPair(): Promise<Pair> {
    return inRoles(this.#pairs[this.#turn++ % MASTERS] as Pair);
  }

  async #failOver(strike: (pair: Pair) => unknown, mend?: (pair: Pair) => unknown): Promise<void> {
    const pair = await this.#nextPair();
    await strike(pair);
    await until('the replica has taken over', async () => (await pair[1].info('role')) === 'master', 60_000);
    await mend?.(pair);
    await this.#untilWhole();
  }

  /** Moves the slots in which one pair's master has keys to another's, a key at a time. */
  async migrate(fromPair: number, toPair: number, mostSlots = SLOTS): Promise<void> {
    const [source] = await inRoles(this.#pairs[fromPair] as Pair);
    const [target] = await inRoles(this.#pairs[toPair] as Pair);
    const [from, to] = await Promise.all([source.call('CLUSTER', 'MYID'), target.call('CLUSTER', 'MYID')]);
    const keys = await source.call<string[]>('KEYS', '*');
    const slots = new Set<number>();
    for (const key of keys) slots.add(await source.call<number>('CLUSTER', 'KEYSLOT', key));
    const moveSlot = async (slot: number): Promise<void> => {
      await target.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', from);
      await source.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', to);
      for (;;) {
        await sleep(20);
        const [key] = await source.call<string[]>('CLUSTER', 'GETKEYSINSLOT', slot, 1);
        if (key === undefined) break;
        await source.call('MIGRATE', '127.0.0.1', target.port, key, 0, 5000);
      }
      for (const node of [target, source]) await node.call('CLUSTER', 'SETSLOT', slot, 'NODE', to);
    };
    await Promise.all([...slots].slice(0, mostSlots).map(moveSlot));
    await this.#untilWhole();
  }

  async #untilWhole(): Promise<void> {
    for (const pair of this.#pairs) {
      const [master, replica] = await inRoles(pair);
      await untilFollowing(replica, master);
    }
    const agreed = async (): Promise<boolean> => {
      const views = await Promise.all(this.nodes.map(viewOf));
      return views.every((view) => view !== undefined && view === views[0]);
    };
    await until('all nodes agree that the cluster is whole', agreed, 60_000);
  }
}

function inRoles([one, other]: Pair): Promise<Pair> {
  return until('one of the pair is a replica', async (): Promise<Pair | undefined> => {
    if ((await other.info('role')) === 'slave') return [one, other];
    return (await one.info('role')) === 'slave' ? [other, one] : undefined;
  });
}

/** Each node's master and slots as this one sees them, or nothing while it sees a fault. */
async function viewOf(node: RedisNode): Promise<string | undefined> {
  const table = await node.call('CLUSTER', 'NODES');
  const healthy =
    (await node.call('CLUSTER', 'INFO')).includes('cluster_state:ok') && !/fail|handshake/.test(table);
  const rows = table.trim().split('\n');
  const roles = rows.map((row) =>
    row.split(' ').filter((_, column) => column === 0 || column === 3 || column > 7),
  );
  return healthy ? roles.sort().join('\n') : undefined;
}
