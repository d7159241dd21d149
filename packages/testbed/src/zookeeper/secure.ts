import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Certificates } from '../certificates.js';
import { freePort, scratchFolder } from '../scratch.js';
import { type LocalZooKeeper, startLocalZooKeeper } from './standalone.js';

/** It has a plain port, and a TLS one that wants a client certificate. */
export async function startSecureZooKeeper({
  ca,
  cert,
  key,
}: Certificates): Promise<LocalZooKeeper & { readonly securePort: number }> {
  const securePort = await freePort();
  const keyStore = join(scratchFolder('zookeeper-keys'), 'server.pem');
  writeFileSync(keyStore, `${readFileSync(key)}${readFileSync(cert)}`);
  const server = await startLocalZooKeeper({
    serverCnxnFactory: 'org.apache.zookeeper.server.NettyServerCnxnFactory',
    secureClientPortAddress: '127.0.0.1',
    secureClientPort: securePort,
    'ssl.keyStore.location': keyStore,
    'ssl.trustStore.location': ca,
  });
  return { ...server, securePort };
}
