import {
  type Address,
  type CredentialSource,
  flag,
  integer,
  invalid,
  type LockUrl,
  parseLockUrl,
} from '@anylock/core/adapter';
import type { RedisOptions } from 'ioredis';
import { readClient } from './clients.js';
import { addressOf, type Endpoint } from './connection.js';
import { type Login, type Options, schemeFor } from './options.js';
import { readRedisUrl, readRedlockUrl } from './url.js';

/** A client of ioredis, iovalkey or node-redis: for one server, for Sentinel or for a Cluster. */
export interface RedisClient {
  eval(...args: never[]): unknown;
}

export type RedisTarget = string | URL | RedisOptions | RedisClient;
export type RedlockTarget = string | URL | readonly RedisTarget[];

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
const MIN_REDLOCK_NODES = 3;

/** Undefined for a client, options or a list. */
export function urlOf(given: RedisTarget | RedlockTarget): LockUrl | undefined {
  return typeof given !== 'object' || given === null || given instanceof URL
    ? parseLockUrl(given)
    : undefined;
}

export function readTarget(given: RedisTarget, credentials: CredentialSource | undefined): Target {
  const url = urlOf(given);
  return toTarget(url ? () => readRedisUrl(url) : () => readClient(given as object), credentials);
}

export function readRedlockTarget(
  given: RedlockTarget,
  credentials: CredentialSource | undefined,
): Endpoint[] {
  const url = Array.isArray(given) ? undefined : parseLockUrl(given);
  // Even with no host, a wrong scheme is the first thing to say.
  if (url) readRedlockUrl(url);
  const targets = url
    ? url.hosts.map((address) => toTarget(() => ({ ...readRedlockUrl(url), ...address }), credentials))
    : (given as RedisTarget[]).map((node) => {
        if (urlOf(node)?.lockParams.size)
          throw invalid("With a list of nodes, give lock settings as options, not in a node's URL.");
        return readTarget(node, credentials);
      });
  const nodes = targets.map((target) => {
    if (target.kind === 'single') return target.endpoint;
    throw invalid(`A Redlock node must be one server, not a ${target.kind} deployment.`);
  });
  if (nodes.length < MIN_REDLOCK_NODES) {
    const scheme = schemeFor('standalone', url?.scheme === 'redlocks' || nodes.some((node) => node.secure));
    throw invalid(
      `Redlock needs at least ${MIN_REDLOCK_NODES} independent servers, not ${nodes.length}. For one, use ${scheme}.`,
    );
  }
  const twice = nodes.map(addressOf).find((address, index, all) => all.indexOf(address) < index);
  if (twice) throw invalid(`Redlock needs independent servers, but ${twice} is listed twice.`);
  return nodes;
}

/** Where the locks live is read once. The log-in and the certificates are read for each connection. */
function toTarget(read: () => Options, credentials: CredentialSource | undefined): Target {
  const first = read();
  const {
    host = 'localhost',
    port,
    path,
    Connector,
    sentinels,
    seeds,
    name,
    natMap,
    family,
    keepAlive,
  } = first;
  const latest = lastGood(read, first);
  const access = (mode: Endpoint['mode'], loginOf: (options: Options) => Login): Endpoint => {
    const { tls } = loginOf(first);
    const login = (): Login => {
      const now = loginOf(latest());
      return { ...now, tls: tls && (now.tls || tls) };
    };
    return { mode, family, keepAlive, secure: Boolean(tls), login, answered: new Set() };
  };
  const data = {
    ...access(seeds ? 'cluster' : 'standalone', (options) => ({
      username: options.username,
      password: options.password,
      credentials: credentials ?? options.credentials,
      tls: sentinels && !options.enableTLSForSentinelMode ? undefined : options.tls,
    })),
    db: integer(0, 0, 2 ** 31)(first.db ?? undefined, 'db'),
  };

  if (seeds) {
    if (data.db) throw invalid('A Redis Cluster has only database 0.');
    if (seeds.length === 0) throw invalid('A Redis Cluster needs at least one node to start from.');
    const login = { ...data, announcedBy: seeds.map((seed) => seed.host) };
    return { kind: 'cluster', seeds: seeds.map((seed) => at(seed, REDIS_PORT, data)), login, natMap };
  }
  if (!sentinels)
    return { kind: 'single', endpoint: { ...at({ host, port }, REDIS_PORT, data), path, Connector } };
  if (!name || sentinels.length === 0)
    throw invalid("Sentinel options need the master's name and at least one Sentinel.");
  const addresses = sentinels.map(({ host = 'localhost', port }) => ({ host, port }));
  const sentinel = access('sentinel', (options) => ({
    username: options.sentinelUsername,
    password: options.sentinelPassword,
    credentials: options.sentinelCredentials,
    tls: options.sentinelTLS,
  }));
  return {
    kind: 'sentinel',
    sentinels: addresses.map((address) => at(address, SENTINEL_PORT, sentinel)),
    name,
    natMap,
    login: { ...data, announcedBy: addresses.map((address) => address.host) },
  };
}

/** A certificate's files may be half replaced, or gone, at the moment that they are read. */
function lastGood(read: () => Options, first: Options): () => Options {
  let last = first;
  return () => {
    try {
      last = read();
    } catch {}
    return last;
  };
}

function at({ host, port }: Address, defaultPort: number, access: Endpoint): Endpoint {
  return { ...access, host, port: integer(defaultPort, 1, 65_535)(port, 'port') };
}
