import { type CredentialSource, invalid, parseLockUrl, readCredentials } from '@anylock/core/adapter';
import type { Cluster, Redis, RedisOptions } from 'ioredis';
import {
  isIoClient,
  isNodeRedis,
  type NodeRedis,
  type NodeRedisOptions,
  nodeRedisOptionsOf,
  startupNodesOf,
} from './driver.js';
import type { Options } from './options.js';
import { readRedisUrl } from './url.js';

/** What the application's client, or the ioredis options for one, say at this moment. */
export function readClient(given: object): Options {
  if (isIoClient(given))
    return given.isCluster ? fromIoCluster(given as Cluster) : fromIo((given as Redis).options);
  if (isNodeRedis(given)) return fromNodeRedis(given);
  const { host, port, path, sentinels } = given as Options;
  if (Object.getPrototypeOf(given) === Object.prototype && (host || port || path || sentinels))
    return fromIo(given);
  throw invalid(
    'A Redis URL, a client of ioredis, iovalkey or node-redis, or ioredis options with a host, port, path or ' +
      'sentinels is needed. For a client of another library, pass its URL.',
  );
}

/** ioredis carries along any option that it is given, and these must not be taken for ours. */
function fromIo(options: RedisOptions): Options {
  return { ...options, seeds: undefined, credentials: undefined, sentinelCredentials: undefined };
}

function fromIoCluster(client: Cluster): Options {
  const { redisOptions = {}, natMap, useSRVRecords } = client.options;
  if (useSRVRecords) throw invalid("SRV records are not supported. List the Cluster's nodes.");
  const nodes = startupNodesOf(client).map((node): Options => {
    if (typeof node === 'object') return fromIo(node);
    if (/^\d+$/.test(String(node))) return { port: Number(node) };
    return fromUrl(String(node).includes('://') ? String(node) : `redis://${node}`);
  });
  return clusterOf(nodes, fromIo(redisOptions), natMap, '127.0.0.1');
}

function fromNodeRedis(client: NodeRedis): Options {
  const options = nodeRedisOptionsOf(client);
  if (!options)
    throw invalid(
      'A node-redis pool, and a sentinel before version 6, do not show their settings. Pass the URL.',
    );
  const { rootNodes, defaults = {}, sentinelRootNodes, name } = options;
  const natMap = options.nodeAddressMap;
  if (rootNodes) return clusterOf(rootNodes.map(fromNode), fromNode(defaults), natMap, 'localhost');
  if (!sentinelRootNodes) return fromNode(options);
  const sentinel = fromNode(options.sentinelClientOptions ?? {});
  return {
    ...fromNode(options.nodeClientOptions ?? {}),
    name,
    natMap,
    sentinels: sentinelRootNodes,
    sentinelUsername: sentinel.username,
    sentinelPassword: sentinel.password,
    sentinelCredentials: sentinel.credentials,
    sentinelTLS: sentinel.tls,
    enableTLSForSentinelMode: true,
  };
}

/** The options of one node-redis client. As in that library, the URL wins. */
function fromNode({ url, socket = {}, ...options }: NodeRedisOptions): Options {
  // node-redis reads no parameters, and writes a `unix:` URL into `socket` by itself.
  const given = url && !url.startsWith('unix:') ? fromUrl(url.replace(/[?#].*/s, '')) : {};
  // All the rest is for `tls.connect`.
  const { host, port, path, family, tls, keepAlive: _, signal: __, timeout: ___, ...rest } = socket;
  const username = options.username || given.username;
  const password = options.password || given.password;
  return {
    host: given.host ?? host,
    port: given.port ?? port,
    path,
    family,
    db: /^\w+:\/\/[^/]*\/\d/.test(url ?? '') ? given.db : options.database,
    tls: tls || given.tls ? rest : undefined,
    username,
    password,
    credentials: credentialsOf(options, password),
  };
}

function credentialsOf(
  { credentialsProvider: provider }: NodeRedisOptions,
  fallback = '',
): Options['credentials'] {
  if (!provider) return undefined;
  const ask: CredentialSource = async () => {
    const [{ username, password = fallback }, subscription] =
      provider.type === 'streaming-credentials-provider'
        ? await provider.subscribe({ onNext() {}, onError() {} })
        : [await provider.credentials()];
    subscription?.dispose();
    return { username, password };
  };
  return readCredentials(ask, 'credentialsProvider');
}

/** Every node gets the same log-in: the one that is meant for all, or else the first node's. */
function clusterOf(nodes: Options[], all: Options, natMap: Options['natMap'], defaultHost: string): Options {
  const { username, password, credentials } = all.password || all.credentials ? all : (nodes[0] ?? {});
  return {
    ...all,
    username: all.username || username,
    password,
    credentials,
    tls: all.tls || nodes.find((node) => node.tls)?.tls,
    natMap,
    seeds: nodes.map(({ host = defaultHost, port }) => ({ host, port })),
  };
}

function fromUrl(url: string): Options {
  return readRedisUrl(parseLockUrl(url));
}
