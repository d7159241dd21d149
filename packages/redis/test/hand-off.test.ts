import { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import type { LockProvider } from '@anylock/core';
import { Redis } from 'ioredis';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { openThrowAwayRedis as connect, proxyTo, settledNode, untilWaiting } from './support.js';

const node = await settledNode();
afterAll(() => node.stop());

const { Server } = require('../dist/server.js');
const { systemClock } = require('../../core/dist/util/clock.js');

/**
 * Fixes the round trip and stops core's clock, since a busy machine could make the server seem distant, or a hand-off
 * long ago. Returns the way to move the clock.
 */
function seemNear(): (ms: number) => void {
  let now = Math.ceil(systemClock.now());
  const clock = vi.spyOn(systemClock, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const spy = vi.spyOn(Server.prototype, 'noteRoundTrip').mockImplementation(function (this: object) {
    Object.assign(this, { roundTrip: 0.1 });
  });
  onTestFinished(() => spy.mockRestore());
  return (ms) => {
    now += ms;
  };
}

/** For each release that the server has run since, the command before it on its connection. */
async function watchReleases(): Promise<(count: number) => Promise<string[]>> {
  const monitor = await new Redis(node.url, { lazyConnect: true }).monitor();
  onTestFinished(() => monitor.disconnect());
  const last = new Map<string, string>();
  const before: string[] = [];
  monitor.on('monitor', (_, words: string[], source: string) => {
    if (words[0] === 'evalsha' && words.at(-2) === 'w') before.push(String(last.get(source)));
    last.set(source, String(words[0]));
  });
  return (count) => until('the releases have run', () => before.length >= count && before);
}

/** Two releases: of a lock that was free, and of one that was handed on. */
async function handOn(from: LockProvider, to: LockProvider, name: string): Promise<void> {
  const held = await from.acquire(name);
  const next = to.acquire(name);
  await untilWaiting(from, name, 1);
  await held.release();
  const lock = await next;
  // In case a check has found the grant before its news came.
  await to.inspect(name);
  await setImmediate();
  await lock.release();
}

test('close to the server, the release of a lock that was handed on follows a ping', async () => {
  seemNear();
  await using one = await connect(node.url, { namespace: 'near' });
  await using other = await connect(node.url, { namespace: 'near' });
  const releases = await watchReleases();
  await handOn(one, other, 'a');
  await (await other.acquire('a')).release();
  expect((await releases(3)).map((command) => command === 'ping')).toEqual([false, true, false]);
});

test('no release follows a ping while no other provider hands this one a lock', async () => {
  seemNear();
  await using locks = await connect(node.url, { namespace: 'alone' });
  const releases = await watchReleases();
  await handOn(locks, locks, 'a');
  expect(await releases(2)).not.toContain('ping');
});

test('for a second after a hand-off from another provider, those inside this one follow a ping, on any name', async () => {
  const advance = seemNear();
  await using one = await connect(node.url, { namespace: 'lately' });
  await using other = await connect(node.url, { namespace: 'lately' });
  await handOn(one, other, 'a');
  const releases = await watchReleases();
  for (const ms of [999, 1]) {
    advance(ms);
    await handOn(other, other, 'b');
  }
  expect((await releases(4)).map((command) => command === 'ping')).toEqual([false, true, false, false]);
});

test('further from the server no release follows a ping', async () => {
  await using route = await proxyTo(node);
  route.delay(2);
  await using one = await connect(route.url, { namespace: 'far' });
  await using other = await connect(route.url, { namespace: 'far' });
  const releases = await watchReleases();
  await handOn(one, other, 'a');
  expect(await releases(2)).not.toContain('ping');
});

test('a user that may not ping releases all the same, and tries that only once', async () => {
  seemNear();
  await node.call('ACL', 'SETUSER', 'mute', 'on', '>hunter2', '~*', '&*', '+@all', '-ping');
  const url = `redis://mute:hunter2@${node.address}`;
  await using one = await connect(node.url, { namespace: 'mute' });
  await using other = await connect(url, { namespace: 'mute' });
  const writes = vi.spyOn(Socket.prototype, 'write');
  onTestFinished(() => writes.mockRestore());
  for (const name of ['a', 'b', 'c']) await handOn(one, other, name);
  expect(writes.mock.calls.filter(([chunk]) => /\nping\r.*\nevalsha\r/s.test(`${chunk}`))).toHaveLength(1);
  expect(await one.tryAcquire('c')).not.toBeNull();
});
