import { conformanceTests, GUARANTEES, type Target, until } from '@anylock/conformance';
import type { RedisNode } from '@anylock/testbed';
import { Redis } from 'ioredis';
import { test } from 'vitest';

export function targetAt(url: string, overrides?: Partial<Target>): Target {
  const guarantees = url.startsWith('redlock') ? GUARANTEES.redlock : GUARANTEES.redis;
  return { url, module: `${__dirname}/../../connect`, guarantees, ...overrides };
}

export function runSuite(target: Target): void {
  for (const { name, run } of conformanceTests(target)) test.concurrent(name, run);
}

/** A namespace's keys on these servers, less its markers. */
export function storedOn(urls: readonly string[]): (namespace: string) => Promise<string[]> {
  return async (namespace) => {
    const clients = urls.map((url) => new Redis(url));
    const keys = await Promise.all(clients.map((client) => client.keys(`${namespace}:*`)));
    for (const client of clients) client.disconnect();
    return keys.flat().filter((key) => !key.endsWith('}:marker'));
  };
}

/** Waits until these servers are past the age at which a new namespace holds off. */
export async function untilSettled(...nodes: readonly RedisNode[]): Promise<void> {
  for (const node of nodes)
    await until('the server is not new', async () => Number(await node.info('uptime_in_seconds')) >= 3);
}
