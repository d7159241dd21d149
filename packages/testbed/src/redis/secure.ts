import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import type { Certificates } from '../certificates.js';
import { program } from '../programs.js';
import { freePort, scratchFolder } from '../scratch.js';
import { RedisNode, type RedisNodeOptions } from './node.js';

export interface SecureRedis extends RedisNode {
  readonly tlsPort: number;
  /** The address of its TLS port. */
  readonly secure: string;
}

/** A certificate that lists one host name and no address. With no authority it is its own. */
export function certificateFor(name: string, authority?: Certificates): Certificates {
  const folder = scratchFolder('tls');
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const signer = authority ? ['-CA', authority.ca, '-CAkey', join(dirname(authority.ca), 'ca.key')] : [];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=${name}`;
  const output = ['-addext', `subjectAltName=DNS:${name}`, '-keyout', key, '-out', cert];
  execFileSync(program('openssl'), [...request.split(' '), ...output, ...signer], { stdio: 'pipe' });
  return { ca: authority?.ca ?? cert, cert, key };
}

/** A server with a TLS port beside its plain one, on which the test commands it. */
export async function startSecureRedis(
  files: Certificates,
  options: RedisNodeOptions = {},
): Promise<SecureRedis> {
  const tlsPort = await freePort();
  const tls = [
    `tls-port ${tlsPort}`,
    `tls-cert-file ${files.cert}`,
    `tls-key-file ${files.key}`,
    `tls-ca-cert-file ${files.ca}`,
    'tls-auth-clients no',
    'tls-replication yes',
  ];
  const node = await RedisNode.start({ ...options, config: [...tls, ...(options.config ?? [])] });
  return Object.assign(node, { tlsPort, secure: `127.0.0.1:${tlsPort}` });
}
