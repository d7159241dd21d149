import {
  conformanceTests,
  FaultProxy,
  Fleet,
  GUARANTEES,
  type Target,
  Trial,
  until,
} from '@anylock/conformance';
import type { Lock, LockProvider } from '@anylock/core';
import { createRedisLockProvider, createRedlockProvider } from '@anylock/redis';
import { RedisNode, type Topology } from '@anylock/testbed';
import { Redis } from 'ioredis';
import { expect, test } from 'vitest';

/** Its providers end their holds at once when they go out of scope. */
function opener<T, O>(create: (target: T, options?: O) => Promise<LockProvider>, defaults: O) {
  return async (target: T, options?: O): Promise<LockProvider> => {
    const locks = await create(target, { ...defaults, ...options });
    return Object.assign(locks, { [Symbol.asyncDispose]: () => locks.close({ grace: 0 }) });
  };
}

export const openRedis = opener(createRedisLockProvider, {});
export const openRedlock = opener(createRedlockProvider, {});
/** For tests that would otherwise begin by waiting until their server is a ttl old. */
export const openThrowAwayRedis = opener(createRedisLockProvider, { strict: false });
export const openThrowAwayRedlock = opener(createRedlockProvider, { strict: false });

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

/** Waits until these servers are past the age at which a new namespace holds off, unless it is `strict`. */
export async function untilSettled(...nodes: readonly RedisNode[]): Promise<void> {
  for (const node of nodes)
    await until('the server is not new', async () => Number(await node.info('uptime_in_seconds')) >= 3);
}

/** Stops at the end of an `await using` scope. */
export function scoped<T extends { stop(): Promise<void> }>(server: T): T & AsyncDisposable {
  return Object.assign(server, { [Symbol.asyncDispose]: () => server.stop() });
}

export async function settledNode(...config: string[]): Promise<RedisNode & AsyncDisposable> {
  const node = scoped(await RedisNode.start({ config }));
  await untilSettled(node);
  return node;
}

export async function proxyTo({ port }: RedisNode): Promise<FaultProxy & AsyncDisposable & { url: string }> {
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port });
  return Object.assign(proxy, {
    url: `redis://127.0.0.1:${proxy.port}`,
    [Symbol.asyncDispose]: () => proxy.close(),
  });
}

/** The time left at the start of each hold-off that the provider meets from now on. */
export function holdOffsOf(locks: LockProvider): number[] {
  const holdOffs: number[] = [];
  locks.on('holdOff', ({ remaining }) => holdOffs.push(remaining));
  return holdOffs;
}

/** The rival gets the holder's lock, but only once the holder has been told, and with a greater token. */
export async function expectToldFirst(holder: Lock, rival: LockProvider): Promise<void> {
  const { signal } = holder;
  const entered = await rival.withLock(holder.name, ({ token }) => ({ told: signal.aborted, token }));
  expect(entered.told).toBe(true);
  expect(entered.token).toBeGreaterThan(holder.token);
}

/** Strikes each fault in turn while processes take locks, and checks their history. */
export function expectOneHolderThrough(
  { url }: Topology,
  faults: Topology['faults'][string][],
): Promise<void> {
  return Trial.run(targetAt(url), async (trial) => {
    const fleet = await Fleet.start(trial, { size: 2, proxy: false });
    for (const fault of faults) {
      await fault();
      await fleet.progress();
    }
    expect(await fleet.finish()).toEqual([]);
  });
}

/** How a call failed, as `outage`, `refused` or its code, and then its message. */
export function failure(call: Promise<unknown>): Promise<string> {
  return call.then(
    () => 'no failure',
    ({ code, outage, message }) => {
      const unavailable = outage ? 'outage' : 'refused';
      return `${code === 'LOCK_UNAVAILABLE' ? unavailable : code}: ${message}`;
    },
  );
}

/** One address that can be made to lead to another server. Moving it ends its connections. */
export async function switchTo(
  first: RedisNode,
): Promise<AsyncDisposable & { url: string; to(node: RedisNode): void }> {
  let { port } = first;
  const proxy = await FaultProxy.start(async () => ({ host: '127.0.0.1', port }));
  return {
    url: `redis://127.0.0.1:${proxy.port}`,
    to(node) {
      port = node.port;
      proxy.reset();
    },
    [Symbol.asyncDispose]: () => proxy.close(),
  };
}

export async function untilWaiting(locks: LockProvider, name: string, count: number): Promise<void> {
  await until(`${count} wait`, async () => (await locks.inspect(name)).waiters.length === count);
}
