import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import { freePort } from '../scratch.js';
import type { Topology } from '../server.js';
import { PeerNetwork } from './peer-network.js';
import { type LocalEtcd, prepareMember, startLocalEtcd } from './server.js';

/** Longer than an election, and than a ttl of 2 s. */
const FAULT_LENGTH = 3500;

type Member = LocalEtcd & { readonly peerUrl: string };

/** Three members with etcd's default timing. */
export class EtcdCluster implements Topology {
  readonly members: readonly Member[];
  readonly #network: PeerNetwork;

  readonly faults = {
    'killed leader': async (length?: number): Promise<void> => this.kill(await this.leader(), pause(length)),
    'black-holed leader': async (length?: number): Promise<void> =>
      this.blackHole(await this.leader(), pause(length)),
    'black-holed follower': async (length?: number): Promise<void> =>
      this.blackHole(await this.follower(), pause(length)),
    'cut-off leader': async (length?: number): Promise<void> =>
      this.cutOff(await this.leader(), pause(length)),
    'cut-off follower': async (length?: number): Promise<void> =>
      this.cutOff(await this.follower(), pause(length)),
  };

  private constructor(members: Member[], network: PeerNetwork) {
    this.members = members;
    this.#network = network;
  }

  static async start(flags: readonly string[] = []): Promise<EtcdCluster> {
    const network = new PeerNetwork();
    const peers = await Promise.all(
      ['a', 'b', 'c'].map(async (name) => {
        const port = await freePort();
        return { name, port, peerUrl: await network.join(port) };
      }),
    );
    const members = await Promise.all(
      peers.map(async ({ name, port, peerUrl }) => ({
        peerUrl,
        ...(await prepareMember([
          `--name=${name}`,
          `--listen-peer-urls=http://127.0.0.1:${port}`,
          `--initial-advertise-peer-urls=${peerUrl}`,
          `--initial-cluster=${peers.map((peer) => `${peer.name}=${peer.peerUrl}`).join(',')}`,
          ...flags,
        ])),
      })),
    );
    const cluster = new EtcdCluster(members, network);
    try {
      await Promise.all(members.map(({ daemon }) => daemon.start()));
    } catch (error) {
      await cluster.stop();
      throw error;
    }
    return cluster;
  }

  get url(): string {
    return `etcd://${this.members.map(({ address }) => address).join(',')}`;
  }

  /** Waits until all three are up and one of them leads. */
  leader(): Promise<Member> {
    return until('the etcd cluster has one leader', async () => {
      const read = (name: string): Promise<number[]> =>
        Promise.all(this.members.map((member) => member.metric(name)));
      const [led, leading] = await Promise.all([
        read('etcd_server_has_leader'),
        read('etcd_server_is_leader'),
      ]);
      const leaders = this.members.filter((_, index) => leading[index] === 1);
      return !led.includes(0) && leaders.length === 1 && leaders[0];
    });
  }

  async follower(): Promise<Member> {
    const leader = await this.leader();
    const followers = this.members.filter((member) => member !== leader);
    return followers[Math.floor(Math.random() * followers.length)] as Member;
  }

  /** This and the next two keep the fault up until `during` settles, and then make the cluster whole. */
  async kill(member: Member, during = pause()): Promise<void> {
    await member.daemon.stop();
    await this.#endure(during, () => member.daemon.start());
  }

  async blackHole(member: Member, during = pause()): Promise<void> {
    member.daemon.freeze();
    await this.#endure(during, () => member.daemon.resume());
  }

  /** From the other members only: its clients still reach it. */
  async cutOff(member: Member, during = pause()): Promise<void> {
    this.#network.isolate(member.peerUrl);
    await this.#endure(during, () => this.#network.heal());
  }

  async stop(): Promise<void> {
    await Promise.all(this.members.map((member) => member.stop()));
    this.#network.close();
  }

  async #endure(during: () => Promise<unknown>, mend: () => unknown): Promise<void> {
    try {
      await during();
    } finally {
      await mend();
      await this.leader();
    }
  }
}

function pause(length = FAULT_LENGTH): () => Promise<unknown> {
  return () => sleep(length);
}

async function startRestartable(): Promise<Topology> {
  const { url, daemon, stop } = await startLocalEtcd();
  const restart = async (): Promise<void> => {
    await daemon.stop();
    await daemon.start();
  };
  return { url, stop, faults: { 'crash and restart': restart } };
}

export const etcdTopologies: Record<string, () => Promise<Topology>> = {
  etcd: startRestartable,
  'etcd cluster': EtcdCluster.start,
};
