import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import { freePort, scratchFolder } from '../scratch.js';
import type { Topology } from '../server.js';
import { createMember, type ZooKeeperMember } from './member.js';
import { Wire } from './wire.js';

const IDS = [1, 2, 3];
/** Longer than the tests' ttl, and than the 2 s after which members give each other up. */
const OUTAGE = 3000;

export interface ZooKeeperEnsemble extends Topology {
  /** Waits until all three serve clients. */
  roles(): Promise<{ leader: ZooKeeperMember; followers: [ZooKeeperMember, ZooKeeperMember] }>;
  /** Cuts a member off from the other two. Its clients still reach it. */
  isolate(member: ZooKeeperMember): void;
  heal(): void;
}

/** Three members. Each resolves the others' names to wires of its own, so that it can be cut off alone. */
export async function startZooKeeperEnsemble(): Promise<ZooKeeperEnsemble> {
  const peers = await Promise.all(
    IDS.map(async (id) => ({ id, ports: [await freePort(), await freePort()] })),
  );
  const settings = {
    initLimit: 25,
    syncLimit: 10,
    // Below two ticks, so that a test can ask for a ttl that is not safe.
    minSessionTimeout: 100,
    ...Object.fromEntries(peers.map(({ id, ports }) => [`server.${id}`, `member${id}:${ports.join(':')}`])),
  };
  const folder = scratchFolder('zookeeper-hosts');
  const wires: { ends: number[]; wire: Wire }[] = [];
  const members: ZooKeeperMember[] = [];
  for (const id of IDS) {
    let hosts = `127.0.0.1 localhost member${id}\n`;
    for (const peer of peers.filter((other) => other.id !== id)) {
      const address = `127.0.${id}.${peer.id}`;
      hosts += `${address} member${peer.id}\n`;
      wires.push({
        ends: [id, peer.id],
        wire: await Wire.start(address, `127.0.${peer.id}.${id}`, peer.ports),
      });
    }
    const hostsFile = join(folder, String(id));
    writeFileSync(hostsFile, hosts);
    const javaOptions = [
      `-Djdk.net.hosts.file=${hostsFile}`,
      '-XX:TieredStopAtLevel=1',
      // After a long cut, a member would otherwise wait up to a minute before it asks for votes again.
      '-Dzookeeper.fastleader.maxNotificationInterval=500',
    ];
    members.push(await createMember({ id, settings, javaOptions }));
  }

  const roles: ZooKeeperEnsemble['roles'] = () =>
    until(
      'the ensemble has a leader and two followers',
      async () => {
        const modes = await Promise.all(members.map((member) => member.mode()));
        const leader = members[modes.indexOf('leader')];
        const [first, second] = members.filter((_, index) => modes[index] === 'follower');
        return (
          leader && first && second && { leader, followers: [first, second] as [typeof first, typeof second] }
        );
      },
      60_000,
    );
  const isolate = (member: ZooKeeperMember): void => {
    for (const { ends, wire } of wires) if (ends.includes(members.indexOf(member) + 1)) wire.cut();
  };
  const heal = (): void => {
    for (const { wire } of wires) wire.heal();
  };
  const stop = async (): Promise<void> => {
    await Promise.all(members.map(({ daemon }) => daemon.stop()));
    for (const { wire } of wires) wire.close();
  };

  const kill = async ({ daemon }: ZooKeeperMember, length = 0): Promise<void> => {
    await daemon.stop();
    await sleep(length);
    await daemon.start();
  };
  const blackHole = async ({ daemon }: ZooKeeperMember, length = OUTAGE): Promise<void> => {
    daemon.freeze();
    await sleep(length);
    daemon.resume();
  };
  const cutOff = async (member: ZooKeeperMember, length = OUTAGE): Promise<void> => {
    isolate(member);
    await sleep(length);
    heal();
  };
  let turn = 0;
  const strike =
    (role: 'leader' | 'follower', fault: typeof kill) =>
    async (length?: number): Promise<void> => {
      const { leader, followers } = await roles();
      await fault(role === 'leader' ? leader : followers[turn++ % 2 ? 1 : 0], length);
      await roles();
    };

  try {
    await Promise.all(members.map(({ daemon }) => daemon.start()));
    await roles();
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    url: `zookeeper://${members.map(({ port }) => `127.0.0.1:${port}`).join(',')}`,
    stop,
    roles,
    isolate,
    heal,
    faults: {
      'killed leader': strike('leader', kill),
      'killed follower': strike('follower', kill),
      'black-holed leader': strike('leader', blackHole),
      'black-holed follower': strike('follower', blackHole),
      'cut-off leader': strike('leader', cutOff),
      'cut-off follower': strike('follower', cutOff),
    },
  };
}
