import { setTimeout as sleep } from 'node:timers/promises';
import { type Image, type Server, startServer, type Topology } from '../server.js';
import { createMember, SETTINGS, type ZooKeeperMember } from './member.js';

const IMAGE: Image = {
  name: 'zookeeper:3.8',
  port: 2181,
  environment: {
    ZOO_CFG_EXTRA: Object.entries(SETTINGS)
      .map(([key, value]) => `${key}=${value}`)
      .join(' '),
  },
  readyLog: /Using checkIntervalMs/,
  url: (address) => `zookeeper://${address}`,
};

export interface LocalZooKeeper extends Topology, ZooKeeperMember {}

export function startZooKeeper(): Promise<Server> {
  return startServer('ANYLOCK_TEST_ZOOKEEPER_URL', IMAGE, startLocalZooKeeper);
}

/** `settings` are lines of `zoo.cfg`. */
export async function startLocalZooKeeper(
  settings?: Record<string, string | number | boolean>,
): Promise<LocalZooKeeper> {
  const member = await createMember({ settings });
  const daemon = await member.daemon.start();
  return {
    ...member,
    url: `zookeeper://127.0.0.1:${member.port}`,
    stop: () => daemon.stop(),
    faults: {
      async restart() {
        await daemon.stop();
        await daemon.start();
      },
      async 'frozen server'(length = 2500) {
        daemon.freeze();
        await sleep(length);
        daemon.resume();
      },
    },
  };
}
