import {
  type Address,
  flag,
  integer,
  invalid,
  type LockUrl,
  parseLockUrl,
  quote,
} from '@anylock/core/adapter';
import type { Cluster, Redis, RedisOptions } from 'ioredis';
import { addressOf, type Endpoint } from './connection.js';
import { startupNodesOf } from './driver.js';

export type RedisTarget = string | URL | RedisOptions | Redis | Cluster;
export type RedlockTarget = string | URL | readonly (string | URL | RedisOptions | Redis)[];

export interface RedlockSettings {
  /** Grants nothing until a server that started empty is one ttl old. Default true; false is for a throw-away server. */
  readonly strict: boolean;
  /** Uses a server that can evict keys, at the risk of two holders. Default false. */
  readonly allowEviction: boolean;
}

export interface RedisSettings extends RedlockSettings {
  /** Believes a master only while there is evidence that it has not been replaced. Default true. */
  readonly replicaAck: boolean;
}

export const REDLOCK_READERS = { strict: flag(true), allowEviction: flag(false) };
export const REDIS_READERS = { ...REDLOCK_READERS, replicaAck: flag(true) };

interface Discovered {
  /** How to reach the servers that are discovered. */
  readonly login: Endpoint;
  readonly natMap: RedisOptions['natMap'];
}

export interface SentinelTarget extends Discovered {
  readonly kind: 'sentinel';
  readonly sentinels: readonly Endpoint[];
  readonly name: string;
}

export interface ClusterTarget extends Discovered {
  readonly kind: 'cluster';
  readonly seeds: readonly Endpoint[];
}

export type Target =
  | { readonly kind: 'single'; readonly endpoint: Endpoint }
  | SentinelTarget
  | ClusterTarget;

const REDIS_PORT = 6379;
const SENTINEL_PORT = 26_379;
const SENTINEL_LOGIN = 'It is a Sentinel, whose log-in goes in sentinelPassword and sentinelUsername.';
const MIN_REDLOCK_NODES = 3;

export function readTarget(given: RedisTarget): { target: Target; url?: LockUrl } {
  if (typeof given !== 'object' || given === null || given instanceof URL) {
    const url = parseLockUrl(given);
    return { target: fromUrl(url), url };
  }
  if (isClient(given))
    return { target: given.isCluster ? fromCluster(given as Cluster) : fromOptions(given.options) };
  const isSettings = Object.getPrototypeOf(given) === Object.prototype;
  if (isSettings && (given.host || given.port || given.path || given.sentinels))
    return { target: fromOptions(given) };
  throw invalid(
    'A Redis URL, an ioredis client, or ioredis options with a host, port, path or sentinels is needed. ' +
      'For a client of another library, pass its URL.',
  );
}

export function readRedlockTarget(given: RedlockTarget): { nodes: Endpoint[]; url?: LockUrl } {
  const url = Array.isArray(given) ? undefined : parseLockUrl(given);
  const nodes = url ? redlockNodes(url) : (given as RedisTarget[]).map(redlockNode);
  if (nodes.length < MIN_REDLOCK_NODES) {
    throw invalid(
      `Redlock needs at least ${MIN_REDLOCK_NODES} independent servers, not ${nodes.length}. For one, use redis://.`,
    );
  }
  const twice = nodes.map(addressOf).find((address, index, all) => all.indexOf(address) < index);
  if (twice) throw invalid(`Redlock needs independent servers, but ${twice} is listed twice.`);
  return { nodes, url };
}

/** By shape, since the application may have its own copy of the driver. */
export function isClient(given: unknown): given is Redis | Cluster {
  return typeof (given as Redis | undefined)?.defineCommand === 'function' && 'options' in (given as Redis);
}

function redlockNodes(url: LockUrl): Endpoint[] {
  if (!/^redlocks?$/.test(url.scheme)) throw invalid(`Redlock takes a redlock:// URL, not ${url.scheme}://.`);
  const login = loginOf(optionsOf(url, url.scheme === 'redlocks', url.path));
  return url.hosts.map((address) => at(address, REDIS_PORT, login));
}

function redlockNode(given: RedisTarget): Endpoint {
  const { target, url } = readTarget(given);
  if (target.kind !== 'single')
    throw invalid(`A Redlock node must be one server, not a ${target.kind} deployment.`);
  if (url?.lockParams.size)
    throw invalid("With a list of nodes, give lock settings as options, not in a node's URL.");
  return target.endpoint;
}

function fromUrl(url: LockUrl): Target {
  const { scheme, hosts, path } = url;
  const [known, secure, kind] = /^redis(s)?(?:\+(sentinel|cluster))?$/.exec(scheme) ?? [];
  if (!known)
    throw invalid(`Redis takes a redis://, redis+sentinel:// or redis+cluster:// URL, not ${scheme}://.`);
  const isSocket = kind === undefined && Boolean(url.params.get('path'));
  if (hosts.length === 0 && !isSocket)
    throw invalid(`The Redis URL names no host. Write ${scheme}://HOST:PORT.`);

  if (kind === 'sentinel') {
    const [, name, db = ''] = /^\/([^/]+)(.*)$/s.exec(path) ?? [];
    if (!name)
      throw invalid(`A Sentinel URL needs the master's name, as in ${scheme}://HOST1,HOST2/mymaster.`);
    const options = optionsOf(url, Boolean(secure), db);
    return fromOptions({
      ...options,
      name,
      sentinels: [...hosts],
      sentinelTLS: options.tls && {},
      enableTLSForSentinelMode: true,
    });
  }
  const options = optionsOf(url, Boolean(secure), path);
  if (kind === 'cluster') return cluster(hosts, options, undefined);
  if (hosts.length <= 1) return fromOptions({ ...options, ...hosts[0] });
  throw invalid(
    `${scheme}:// takes one host. For several, use redis+sentinel://, redis+cluster:// or redlock://.`,
  );
}

/** Parameters that tune the application's own client mean nothing to these connections, and are left out. */
function optionsOf({ username, password, params }: LockUrl, secure: boolean, path: string): RedisOptions {
  const param = (name: string): string | undefined => params.get(name) ?? undefined;
  if (!/^(\/\d+)?$/.test(path))
    throw invalid(`In a Redis URL, ${quote(path)} must be a database number, as in /0.`);
  return {
    path: param('path'),
    username: username || param('username'),
    password: password || param('password'),
    db: integer(0, 0, 2 ** 31)(path.slice(1) || param('db'), 'db'),
    family: integer(undefined, 0, 6)(param('family'), 'family'),
    tls: secure || ['tls', 'ssl'].some((name) => flag(false)(param(name), name)) ? {} : undefined,
    sentinelUsername: param('sentinelUsername'),
    sentinelPassword: param('sentinelPassword'),
  };
}

function fromOptions(options: RedisOptions): Target {
  const { host = 'localhost', port, path, Connector, sentinels, name, natMap, family } = options;
  const login = loginOf(options);
  if (!sentinels)
    return { kind: 'single', endpoint: { ...at({ host, port }, REDIS_PORT, login), path, Connector } };
  if (!name || sentinels.length === 0)
    throw invalid("Sentinel options need the master's name and at least one Sentinel.");
  const { sentinelUsername: username, sentinelPassword: password, sentinelTLS: tls } = options;
  return {
    kind: 'sentinel',
    sentinels: sentinels.map(({ host = 'localhost', port }) =>
      at({ host, port }, SENTINEL_PORT, { username, password, tls, family, loginFix: SENTINEL_LOGIN }),
    ),
    name,
    natMap,
    login: options.enableTLSForSentinelMode ? login : { ...login, tls: undefined },
  };
}

function fromCluster(client: Cluster): Target {
  const { redisOptions = {}, natMap, useSRVRecords } = client.options;
  if (useSRVRecords) throw invalid('SRV records are not supported. List nodes in a redis+cluster:// URL.');
  const nodes = startupNodesOf(client).map((node): RedisOptions => {
    if (typeof node === 'object') return node;
    if (/^\d+$/.test(String(node))) return { port: Number(node) };
    const url = parseLockUrl(String(node).includes('://') ? node : `redis://${node}`);
    return { ...optionsOf(url, url.scheme === 'rediss', ''), ...url.hosts[0] };
  });
  const { username, password, tls } = nodes[0] ?? {};
  const addresses = nodes.map(({ host = '127.0.0.1', port }) => ({ host, port }));
  return cluster(addresses, { username, password, tls, ...redisOptions }, natMap);
}

function cluster(
  addresses: readonly Address[],
  options: RedisOptions,
  natMap: RedisOptions['natMap'],
): Target {
  const login = loginOf(options);
  if (login.db) throw invalid('A Redis Cluster has only database 0.');
  if (addresses.length === 0) throw invalid('A Redis Cluster needs at least one node to start from.');
  return {
    kind: 'cluster',
    seeds: addresses.map((address) => at(address, REDIS_PORT, login)),
    login,
    natMap,
  };
}

function loginOf({ username, password, db, family, tls, keepAlive }: RedisOptions): Endpoint {
  return { username, password, db: Number(db ?? 0), family, tls, keepAlive };
}

function at({ host, port }: Address, defaultPort: number, login: Endpoint): Endpoint {
  return { ...login, host, port: integer(defaultPort, 1, 65_535)(port, 'port') };
}
