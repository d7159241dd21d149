import { notInstalled } from '@anylock/core/adapter';
import type { Cluster, Redis, RedisOptions } from 'ioredis';

const UTF8 = { replyEncoding: 'utf8' } as const;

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

/** As `redis.call`, which would flatten and convert the arguments. That takes longer than sending them. */
export function sendStrings(redis: Redis, name: string, args: string[]): Promise<unknown> {
  const command = new (loadDriver().Command)(name, [], UTF8);
  command.args = args;
  redis.sendCommand(command);
  return command.promise;
}

/** The driver has no public way to read the nodes of a client that has not connected. */
export function startupNodesOf(client: Cluster): (string | number | RedisOptions)[] {
  return (client as unknown as { startupNodes: (string | number | RedisOptions)[] }).startupNodes;
}
