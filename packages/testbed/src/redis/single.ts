import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import { type Image, type Server, startServer, type Topology } from '../server.js';
import { RedisNode } from './node.js';

export const REDIS_IMAGE: Image = {
  name: 'redis:7',
  port: 6379,
  readyLog: /Ready to accept connections/,
  url: (address) => `redis://${address}`,
};

/** Its URL says that it is a throw-away server, so that no test waits a ttl for it. Add parameters with `&`. */
export async function startRedis(): Promise<Server> {
  const server = await startServer('ANYLOCK_TEST_REDIS_URL', REDIS_IMAGE, () => RedisNode.start());
  const url = `${server.url}${server.url.includes('?') ? '&' : '?'}lock.strict=false`;
  return { url, stop: () => server.stop() };
}

export async function startRestartableRedis(): Promise<Topology> {
  const node = await RedisNode.start();
  return {
    url: node.url,
    stop: () => node.stop(),
    faults: {
      'empty restart': () => node.restart('empty'),
      async 'restart from a stale snapshot'() {
        await until('no background save is in the way', () => node.call('SAVE'));
        await sleep(500);
        await node.restart('snapshot');
      },
      async 'frozen server'(length = 2500) {
        node.daemon.freeze();
        await sleep(length);
        node.daemon.resume();
      },
      async 'killed connections'() {
        for (const type of ['normal', 'pubsub']) await node.call('CLIENT', 'KILL', 'TYPE', type);
      },
      'flushed scripts': async () => void (await node.call('SCRIPT', 'FLUSH')),
    },
  };
}
