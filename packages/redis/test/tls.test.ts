import { readFileSync } from 'node:fs';
import { Trial, until } from '@anylock/conformance';
import { freePort, makeCertificates, RedisNode } from '@anylock/testbed';
import { expect, test, vi } from 'vitest';
import { openThrowAwayRedis as connect, failure, scoped, targetAt } from './support.js';

const files = makeCertificates();
// Node reads this as it starts, so workers trust the authority and this process does not.
vi.stubEnv('NODE_EXTRA_CA_CERTS', files.ca);

async function startSecure(config: string[] = [], sentinel = false) {
  const tlsPort = await freePort();
  const tls = [
    `tls-port ${tlsPort}`,
    `tls-cert-file ${files.cert}`,
    `tls-key-file ${files.key}`,
    `tls-ca-cert-file ${files.ca}`,
    'tls-auth-clients no',
    'tls-replication yes',
  ];
  const node = scoped(await RedisNode.start({ config: [...tls, ...config], sentinel }));
  return Object.assign(node, { tlsPort, secure: `127.0.0.1:${tlsPort}` });
}

function lockInWorker(url: string): Promise<void> {
  return Trial.run(targetAt(url), async (trial) => {
    const worker = await trial.spawn();
    await worker.call('acquire', 'a');
    expect(await worker.call('tryAcquire', 'a')).toBeNull();
  });
}

test.concurrent('rediss:// works with a trusted certificate, and an unknown one is no outage', async () => {
  await using node = await startSecure();
  expect(await failure(connect(`rediss://${node.secure}`))).toMatch(/^refused: .*certificate/);
  expect(await failure(connect(`redis://${node.secure}?ssl=true`))).toMatch(/^refused: .*certificate/);
  await lockInWorker(`rediss://${node.secure}`);
  await using locks = await connect({
    host: 'localhost',
    port: node.tlsPort,
    tls: { ca: readFileSync(files.ca) },
  });
  expect(await locks.tryAcquire('a')).not.toBeNull();
});

test.concurrent('rediss+sentinel:// reaches the Sentinel and the master by TLS', async () => {
  await using master = await startSecure();
  await using sentinel = await startSecure([`sentinel monitor main 127.0.0.1 ${master.tlsPort} 1`], true);
  const rights = ['+sentinel|master', '+sentinel|get-master-addr-by-name', '+sentinel|ckquorum'];
  await sentinel.call('ACL', 'SETUSER', 'ask', 'on', '>secret', ...rights);
  await lockInWorker(
    `rediss+sentinel://${sentinel.secure}/main?sentinelUsername=ask&sentinelPassword=secret`,
  );
});

test.concurrent('rediss+cluster:// reaches the nodes that it discovers by TLS', async () => {
  await using node = await startSecure([
    'cluster-enabled yes',
    'tls-cluster yes',
    `cluster-port ${await freePort()}`,
  ]);
  await node.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
  await node.call(
    'ACL',
    'SETUSER',
    'app',
    'on',
    '>secret',
    '~*',
    '&*',
    '+@all',
    '-cluster',
    '+cluster|slots',
    '+cluster|info',
  );
  await until('the cluster is up', async () =>
    (await node.call('CLUSTER', 'INFO')).includes('cluster_state:ok'),
  );
  await lockInWorker(`rediss+cluster://app:secret@${node.secure}`);
});

test.concurrent('redlocks:// reaches each node by TLS', async () => {
  await using first = await startSecure();
  await using second = await startSecure();
  await using third = await startSecure();
  await lockInWorker(`redlocks://${first.secure},${second.secure},${third.secure}`);
});
