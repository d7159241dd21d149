import { setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy } from '@anylock/conformance';
import { MovableAddress } from '../movable-address.js';
import type { Topology } from '../server.js';
import { RedisNode, stopNodes } from './node.js';
import { PROMPT_SYNC, untilFollowing } from './replication.js';

const OUTAGE = 2500;
/** How much the lagging replica misses. */
const LAG = 600;

/** A master and a replica behind one address, as a managed service has them. Nobody can be asked which is which. */
export class MovableRedis implements Topology {
  readonly address: MovableAddress;
  /** The replica follows the master through this, so that it can be made to lag. */
  readonly #replication: FaultProxy;
  readonly #roles: { master: RedisNode; replica: RedisNode };

  readonly faults = {
    'replaced master that runs on': async (length = 2 * OUTAGE): Promise<void> => {
      await this.promote();
      await sleep(length);
      await this.follow();
    },
    'killed master with a replica that lags': async (): Promise<void> => {
      this.stallReplication();
      await sleep(LAG);
      await this.master.stop();
      await this.promote();
      await this.#restartReplica();
    },
    'stopped replica': async (length = OUTAGE): Promise<void> => {
      await this.replica.daemon.stop('SIGTERM');
      await sleep(length);
      await this.#restartReplica();
    },
    'stalled replica': async (length = OUTAGE): Promise<void> => {
      this.replica.daemon.freeze();
      await sleep(length);
      this.replica.daemon.resume();
      await untilFollowing(this.replica, this.master);
    },
    'replaced replica': async (): Promise<void> => {
      await this.replica.stop();
      this.#roles.replica = await startNode();
      await this.follow();
    },
  };

  private constructor(
    roles: { master: RedisNode; replica: RedisNode },
    address: MovableAddress,
    replication: FaultProxy,
  ) {
    this.#roles = roles;
    this.address = address;
    this.#replication = replication;
  }

  static async start(): Promise<MovableRedis> {
    const [master, replica] = await Promise.all([startNode(), startNode()]);
    const roles = { master, replica };
    const replication = await FaultProxy.start(async () => ({ host: '127.0.0.1', port: roles.master.port }));
    const topology = new MovableRedis(roles, await MovableAddress.start(master.port), replication);
    await topology.follow();
    return topology;
  }

  get url(): string {
    return `redis://127.0.0.1:${this.address.port}`;
  }

  get master(): RedisNode {
    return this.#roles.master;
  }

  /** Between `promote` and `follow` this is the old master. */
  get replica(): RedisNode {
    return this.#roles.replica;
  }

  /** The replica misses all that is written from now on. */
  stallReplication(): void {
    this.#replication.silence();
  }

  /** Promotes the replica and moves the address to it. The old master is not told, and keeps its connections. */
  async promote(): Promise<void> {
    const { master, replica } = this.#roles;
    await replica.call('REPLICAOF', 'NO', 'ONE');
    this.#replication.reset();
    Object.assign(this.#roles, { master: replica, replica: master });
    this.address.moveTo(replica.port);
  }

  /** Makes the pair whole: the other node follows the master. */
  async follow(): Promise<void> {
    this.#replication.heal();
    await this.replica.call('REPLICAOF', '127.0.0.1', this.#replication.port);
    await untilFollowing(this.replica, this.master);
  }

  async stop(): Promise<void> {
    await Promise.all([
      this.address.close(),
      this.#replication.close(),
      stopNodes([this.master, this.replica]),
    ]);
  }

  async #restartReplica(): Promise<void> {
    await this.replica.restart('empty');
    await this.follow();
  }
}

function startNode(): Promise<RedisNode> {
  return RedisNode.start({ config: [PROMPT_SYNC] });
}
