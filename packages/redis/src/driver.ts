import type { Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import { type Credentials, notInstalled } from '@anylock/core/adapter';
import type { Cluster, Redis, RedisOptions } from 'ioredis';

type CommandItem = Parameters<Redis['commandQueue']['push']>[0];

const lengthLine = (length: number): string => `\r\n$${length}\r\n`;
const LENGTH_LINES = Array.from({ length: 256 }, (_, length) => lengthLine(length));
const PING = '*1\r\n$4\r\nping\r\n';

let driver: typeof import('ioredis') | undefined;

/** A literal `require` directly inside `try` lets a bundler tolerate a driver that is not installed. */
export function loadDriver(): typeof import('ioredis') {
  try {
    driver ??= require('ioredis') as typeof import('ioredis');
    return driver;
  } catch (error) {
    throw notInstalled(error, 'Run: npm install ioredis');
  }
}

/**
 * As `redis.call`, for a command that leaves the connection as it was. The driver would convert and measure each
 * argument, and look the command up in several tables, which takes longer than sending it. With `ping`, the same
 * write may begin with a PING, and that hears if it fails.
 */
export function sendStrings(
  redis: Redis,
  name: string,
  args: string[],
  ping?: { reject(error: Error): void },
): Promise<unknown> {
  const { status, stream, commandQueue } = redis;
  let text = `*${args.length + 1}${lengthLine(name.length)}${name}`;
  for (const arg of args) text += (LENGTH_LINES[arg.length] ?? lengthLine(arg.length)) + arg;
  text += '\r\n';
  const isAscii = Buffer.byteLength(text) === text.length;
  if (!isAscii || status !== 'ready' || !stream.writable) return redis.call(name, args);
  return new Promise((resolve, reject) => {
    stream.write(ping ? PING + text : text, 'latin1');
    if (ping) {
      const command = {
        name: 'ping',
        args: [] as string[],
        resolve: (_: unknown) => {},
        reject: ping.reject,
      };
      commandQueue.push({ command, select: 0 } as CommandItem);
    }
    const command = { name, args, resolve: (reply: unknown) => resolve(decode(reply)), reject };
    commandQueue.push({ command, select: 0 } as CommandItem);
  });
}

function decode(reply: unknown): unknown {
  if (typeof reply === 'number') return reply;
  if (Array.isArray(reply)) return reply.map(decode);
  return Buffer.isBuffer(reply) ? reply.toString() : reply;
}

/** The driver has no public way to read the nodes of a client that has not connected. */
export function startupNodesOf(client: Cluster): (string | number | RedisOptions)[] {
  return (client as unknown as { startupNodes: (string | number | RedisOptions)[] }).startupNodes;
}

/** The driver shows its socket only once it has connected, which a TLS handshake may never do. */
export function onSocket(redis: Redis, listener: (socket: Socket) => void): void {
  const { connector } = redis as unknown as { connector: { connect(emit: unknown): Promise<Socket> } };
  const connect = connector.connect.bind(connector);
  connector.connect = async (emit) => {
    const socket = await connect(emit);
    listener(socket);
    return socket;
  };
}

/** Of ioredis or iovalkey, and no pipeline. By shape, since the application may have its own copy of the driver. */
export function isIoClient(given: unknown): given is Redis | Cluster {
  const { defineCommand, duplicate, options } = (given ?? {}) as Redis;
  return typeof defineCommand === 'function' && typeof duplicate === 'function' && options !== undefined;
}

/** A client, cluster, sentinel or pool of node-redis 4 to 6. */
export interface NodeRedis {
  eval(script: string, input: { keys: string[]; arguments: (string | Buffer)[] }): Promise<unknown>;
  duplicate?(): object;
  readonly options?: NodeRedisOptions & { legacyMode?: boolean };
  /** With `legacyMode`, the methods that return promises. */
  readonly v4: NodeRedis;
  readonly _self?: { readonly _keyPrefix?: string | Buffer };
}

export interface NodeRedisOptions {
  url?: string;
  socket?: ConnectionOptions & { tls?: boolean; family?: number; keepAlive?: unknown; signal?: unknown };
  database?: number;
  username?: string;
  password?: string;
  credentialsProvider?:
    | { type: 'async-credentials-provider'; credentials(): Promise<Partial<Credentials>> }
    | {
        type: 'streaming-credentials-provider';
        subscribe(listener: object): Promise<[Partial<Credentials>, { dispose(): void }]>;
      };
  nodeAddressMap?: RedisOptions['natMap'];
  rootNodes?: NodeRedisOptions[];
  defaults?: NodeRedisOptions;
  name?: string;
  sentinelRootNodes?: { host: string; port: number }[];
  nodeClientOptions?: NodeRedisOptions;
  sentinelClientOptions?: NodeRedisOptions;
}

/** A transaction has the commands too, but no `isOpen`. */
export function isNodeRedis(given: unknown): given is NodeRedis {
  const { EVAL, isOpen } = (given ?? {}) as Record<string, unknown>;
  return typeof EVAL === 'function' && typeof isOpen === 'boolean';
}

export function isCluster(client: Redis | Cluster | NodeRedis): boolean {
  return isIoClient(client) ? client.isCluster : 'nodeByAddress' in client;
}

export function keyPrefixOf(client: Redis | Cluster | NodeRedis): string {
  return String((isIoClient(client) ? client.options.keyPrefix : client._self?._keyPrefix) ?? '');
}

/** Stands in for a client's class, and keeps what `duplicate` would make the copy from. */
class OptionsCatcher {
  constructor(readonly options: NodeRedisOptions) {}
}

/** A cluster or a sentinel keeps its options private, but `duplicate` hands them to the class of its `this`. */
export function nodeRedisOptionsOf(client: NodeRedis): NodeRedisOptions | undefined {
  const { duplicate, _self } = client;
  if (!duplicate) return undefined;
  if ('options' in client) return client.options ?? {};
  // Version 4 has no `_self`, so an unconnected copy lends its private fields.
  const standIn = Object.setPrototypeOf(_self ? { _self } : duplicate.call(client), OptionsCatcher.prototype);
  return (duplicate.call(standIn) as OptionsCatcher).options;
}
