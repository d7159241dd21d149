import { type ConnectionOptions, createSecureContext } from 'node:tls';
import {
  type Address,
  invalid,
  type LockUrl,
  parseLockUrl,
  quote,
  readSettings,
  type Settings,
  takeTlsParams,
  toError,
} from '@anylock/core/adapter';
import { describeClient } from './driver.js';
import { digest, type Login, rotatingLogin } from './login.js';

export interface ZooKeeperSettings {
  /** As the driver takes it: `h1:2181,h2:2181/chroot`. */
  readonly connectionString: string;
  /** For digest authentication. Give both or neither. */
  readonly username?: string;
  readonly password?: string;
  /** `true`, or options for Node's `tls.connect`. */
  readonly tls?: boolean | ConnectionOptions;
}

/** A node-zookeeper-client `Client`, connected or not. It lends its servers, chroot and credentials. */
interface ZooKeeperClient {
  getSessionTimeout(): number;
  addAuthInfo(scheme: string, auth: Buffer): void;
}

export type ZooKeeperTarget = string | URL | ZooKeeperSettings | ZooKeeperClient;

export interface Config {
  readonly servers: readonly Address[];
  /** Empty, or a path with no trailing slash. */
  readonly chroot: string;
  readonly tls: ConnectionOptions | undefined;
  readonly login: Login;
}

const DEFAULT_PORT = 2181;
/** With the longest names, this keeps a full batch under the server's 1 MB limit on a request. */
const MAX_CHROOT_BYTES = 256;
/** An empty or relative segment, or a character that the server refuses in a path. */
const BAD_PATH = /\/\.{0,2}(\/|$)|[\p{Cc}\ud800-\uf8ff\ufff0-\u{10ffff}]/u;

export function readTarget(target: unknown, options?: object): { config: Config; settings: Settings } {
  const { url, tls = tlsOf(url), lent } = describe(target);
  const settings = readSettings(options, url);
  return {
    config: { ...placeOf(url), tls: tls && withContext(tls), login: loginOf(url, settings, lent) },
    settings,
  };
}

/** Each form of target as a URL, and what a URL cannot say. */
function describe(target: unknown): { url: LockUrl; tls?: ConnectionOptions; lent?: Login } {
  if (typeof target !== 'object' || target === null || target instanceof URL)
    return { url: parseLockUrl(target) };
  const client = describeClient(target);
  if (client) return { url: fromConnectionString(client[0]), lent: client[1] };

  const {
    connectionString,
    username = '',
    password = '',
    tls = false,
    ...rest
  } = target as Record<string, unknown>;
  if (typeof connectionString !== 'string') {
    throw invalid(
      'ZooKeeper locks need a zookeeper:// URL, settings with a connectionString, or a node-zookeeper-client client.',
    );
  }
  for (const key of Object.keys(rest))
    throw invalid(
      `Unknown ZooKeeper setting ${quote(key)}. Known: connectionString, username, password, tls.`,
    );
  if (typeof username !== 'string' || typeof password !== 'string')
    throw invalid('The ZooKeeper username and password must be strings.');
  if (tls === null || (typeof tls !== 'boolean' && typeof tls !== 'object'))
    throw invalid('The ZooKeeper setting tls must be true, false, or options for tls.connect.');
  const url = { ...fromConnectionString(connectionString), username, password };
  return { url, tls: tls === true ? {} : tls || undefined };
}

function fromConnectionString(text: string): LockUrl {
  if (/:\/\/|^[^/]*@/.test(text))
    throw invalid('A connectionString is HOST:PORT,HOST:PORT/CHROOT, with no scheme or password.');
  if (/^[^/]*\?/.test(text)) throw invalid('A connectionString takes no parameters. Give them as options.');
  // The chroot is plain text here, not part of a URL.
  const [hosts = '', ...path] = text.trim().split('/');
  const url = [hosts.split(',').filter(Boolean).join(','), ...path.map(encodeURIComponent)].join('/');
  return parseLockUrl(`zookeeper://${url}`);
}

function tlsOf({ scheme, params }: LockUrl): ConnectionOptions | undefined {
  if (scheme !== 'zookeeper' && scheme !== 'zookeepers')
    throw invalid(`A ZooKeeper URL starts with zookeeper:// or zookeepers://, not ${scheme}:.`);
  return takeTlsParams(params, scheme === 'zookeepers', 'zookeepers');
}

/** Reads the certificates once, so that a bad one is reported at once. */
function withContext(tls: ConnectionOptions): ConnectionOptions {
  try {
    return { ...tls, secureContext: tls.secureContext ?? createSecureContext(tls) };
  } catch (error) {
    throw invalid(`The TLS certificate or key cannot be used: ${toError(error).message}. Give them as PEM.`);
  }
}

function loginOf({ username, password }: LockUrl, { credentials, timeout }: Settings, lent?: Login): Login {
  if (credentials) return rotatingLogin(credentials, username, timeout);
  const fixed = digest(username, password);
  return lent ?? (() => fixed);
}

function placeOf({ hosts, path, params }: LockUrl): Pick<Config, 'servers' | 'chroot'> {
  if (hosts.length === 0) throw invalid('The ZooKeeper URL names no server. Write zookeeper://HOST:2181.');
  for (const key of params.keys()) {
    const hint = /ssl|tls|secure/i.test(key)
      ? 'For TLS, start it with zookeepers://.'
      : 'A chroot is its path, and the session timeout is lock.ttl.';
    throw invalid(`A ZooKeeper URL takes only lock.* and tls.* parameters, not ${quote(key)}. ${hint}`);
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
  return { servers, chroot: path };
}
