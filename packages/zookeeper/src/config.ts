import { type Address, invalid, type LockUrl, parseLockUrl, quote } from '@anylock/core/adapter';
import { type Credential, describeClient } from './driver.js';

export interface ZooKeeperSettings {
  /** As the driver takes it: `h1:2181,h2:2181/chroot`. */
  readonly connectionString: string;
  /** For digest authentication. Give both or neither. */
  readonly username?: string;
  readonly password?: string;
}

/** A node-zookeeper-client `Client`, connected or not. Its servers, chroot and credentials are copied. */
interface ZooKeeperClient {
  getSessionTimeout(): number;
  addAuthInfo(scheme: string, auth: Buffer): void;
}

export type ZooKeeperTarget = string | URL | ZooKeeperSettings | ZooKeeperClient;

export interface Config {
  readonly servers: readonly Address[];
  /** Empty, or a path with no trailing slash. */
  readonly chroot: string;
  readonly credentials: readonly Credential[];
}

const DEFAULT_PORT = 2181;
/** With the longest names, this keeps a full batch under the server's 1 MB limit on a request. */
const MAX_CHROOT_BYTES = 256;
/** An empty or relative segment, or a character that the server refuses in a path. */
const BAD_PATH = /\/\.{0,2}(\/|$)|[\p{Cc}\ud800-\uf8ff\ufff0-\u{10ffff}]/u;

export function readTarget(target: unknown): { config: Config; url?: LockUrl } {
  if (typeof target !== 'object' || target === null || target instanceof URL) {
    const url = parseLockUrl(target);
    return { config: fromUrl(url, digest(url.username, url.password)), url };
  }
  const client = describeClient(target);
  if (client) return { config: fromConnectionString(...client) };

  const { connectionString, username = '', password = '', ...rest } = target as Record<string, unknown>;
  if (typeof connectionString !== 'string') {
    throw invalid(
      'ZooKeeper locks need a zookeeper:// URL, settings with a connectionString, or a node-zookeeper-client client.',
    );
  }
  for (const key of Object.keys(rest))
    throw invalid(`Unknown ZooKeeper setting ${quote(key)}. Known: connectionString, username, password.`);
  if (typeof username !== 'string' || typeof password !== 'string')
    throw invalid('The ZooKeeper username and password must be strings.');
  return { config: fromConnectionString(connectionString, digest(username, password)) };
}

function fromConnectionString(text: string, credentials: readonly Credential[]): Config {
  if (/:\/\/|^[^/]*@/.test(text))
    throw invalid('A connectionString is HOST:PORT,HOST:PORT/CHROOT, with no scheme or password.');
  // The chroot is plain text here, not part of a URL.
  const [hosts = '', ...path] = text.trim().split('/');
  const url = [hosts.split(',').filter(Boolean).join(','), ...path.map(encodeURIComponent)].join('/');
  return fromUrl(parseLockUrl(`zookeeper://${url}`), credentials);
}

function fromUrl({ scheme, hosts, path, params }: LockUrl, credentials: readonly Credential[]): Config {
  if (scheme !== 'zookeeper') throw invalid(`A ZooKeeper URL starts with zookeeper://, not ${scheme}:.`);
  if (hosts.length === 0) throw invalid('The ZooKeeper URL names no server. Write zookeeper://HOST:2181.');
  for (const key of params.keys()) {
    throw invalid(
      `A zookeeper:// URL takes only lock.* parameters, not ${quote(key)}. The session timeout is lock.ttl.`,
    );
  }
  // Taken as typed, `h1/app,h2/app` would be a chroot of its own, whose locks exclude nobody under `/app`.
  if (path.includes(','))
    throw invalid('The chroot comes once, after the last server, and has no comma: HOST1,HOST2/CHROOT.');
  if (BAD_PATH.test(path) || Buffer.byteLength(path) > MAX_CHROOT_BYTES) {
    throw invalid(
      `The chroot must be a ZooKeeper path of up to ${MAX_CHROOT_BYTES} bytes, with no empty, "." or ".." part, control character or emoji.`,
    );
  }
  const servers = hosts.map(({ host, port = DEFAULT_PORT }) => ({ host, port }));
  return { servers, chroot: path, credentials };
}

function digest(username: string, password: string): Credential[] {
  if (username === '' && password === '') return [];
  if (username === '' || password === '' || username.includes(':'))
    throw invalid('ZooKeeper digest authentication needs a username with no ":" in it, and a password.');
  return [{ scheme: 'digest', auth: Buffer.from(`${username}:${password}`) }];
}
