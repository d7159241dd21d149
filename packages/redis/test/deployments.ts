import { once } from 'node:events';
import { until } from '@anylock/conformance';
import { freePort, RedisNode, startSecureRedis } from '@anylock/testbed';
import { expect } from 'vitest';
import { openThrowAwayRedis, scoped } from './support.js';

/** With certificates, it has a TLS port too. */
export async function startNode(files, ...config) {
  const options = { config, sentinel: config.some((line) => line.startsWith('sentinel ')) };
  return scoped(await (files ? startSecureRedis(files, options) : RedisNode.start(options)));
}

/** A Cluster of one node, which announces itself as 127.0.0.1. */
export async function startSmallCluster(files?) {
  const config = ['cluster-enabled yes', `cluster-port ${await freePort()}`, 'cluster-announce-ip 127.0.0.1'];
  const node = await startNode(files, ...config, ...(files ? ['tls-cluster yes'] : []));
  await node.call('CLUSTER', 'ADDSLOTS', ...Array(16_384).keys());
  await until('the cluster is up', async () =>
    (await node.call('CLUSTER', 'INFO')).includes('cluster_state:ok'),
  );
  return node;
}

export function startSentinelOf(master, files?) {
  return startNode(files, `sentinel monitor main 127.0.0.1 ${files ? master.tlsPort : master.port} 1`);
}

/** A server of the test's own, on loopback. */
export async function listening(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: server.address().port,
    address: `127.0.0.1:${server.address().port}`,
    async [Symbol.asyncDispose]() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Both targets lead to the same locks. */
export async function expectSameLocks(one, other = one, open = openThrowAwayRedis) {
  const name = crypto.randomUUID();
  await using locks = await open(one);
  await using rival = await open(other);
  await locks.acquire(name);
  expect(await rival.tryAcquire(name)).toBeNull();
}

/** Ends a user's connections, as a service does when a token has run out, and waits until the hold is renewed. */
export async function expectHoldThroughReconnect(locks, lock, nodes, user) {
  for (const node of nodes) expect(await node.call('CLIENT', 'KILL', 'USER', user)).toBeGreaterThan(0);
  // The first may have been under way.
  for (const _ of [1, 2]) {
    lock.signal.throwIfAborted();
    await new Promise((resolve, reject) => {
      locks.on('renewed', resolve);
      lock.signal.onabort = () => reject(lock.signal.reason);
    });
  }
  await lock.release();
}
