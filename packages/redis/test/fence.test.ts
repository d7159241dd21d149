import { Trial } from '@anylock/conformance';
import { createMemoryLockProvider } from '@anylock/core';
import { fencedCall, fencedSet } from '@anylock/redis';
import { RedisNode } from '@anylock/testbed';
import { Redis } from 'ioredis';
import { afterAll, expect, test } from 'vitest';
import { failure, targetAt } from './support.js';

const node = await RedisNode.start();
const redis = new Redis(node.url);
afterAll(() => {
  redis.disconnect();
  return node.stop();
});

test('the late write of a holder that was frozen past its ttl is refused', () =>
  Trial.run(targetAt(node.url), async (trial) => {
    const [locks, holder] = await Promise.all([trial.connect(), trial.spawn()]);
    const frozen = { name: 'a', token: (await holder.call('acquire', 'a')).token };
    await fencedSet(redis, frozen, 'balance', 'first');
    await fencedSet(redis, frozen, 'balance', 'second');
    expect(await redis.get('balance')).toBe('second');
    await trial.freeze(holder);
    await locks.withLock('a', (lock) => fencedSet(redis, lock, 'balance', 'successor'));
    holder.resume();
    expect(await failure(fencedSet(redis, frozen, 'balance', 'late'))).toMatch(
      /^LOCK_LOST: .*token \d+ has written/,
    );
    expect(await redis.get('balance')).toBe('successor');
  }));

test('any command can be fenced, with a lock from any backend', async () => {
  await using locks = await createMemoryLockProvider();
  const earlier = await locks.withLock('a', (lock) => lock);
  await locks.withLock('a', async (lock) => {
    expect(await fencedCall(redis, lock, 'HINCRBY', 'stock', 'apples', 3)).toBe(3);
    await fencedSet(redis, lock, 'bytes', Buffer.from([0, 255]));
  });
  expect(await failure(fencedCall(redis, earlier, 'DEL', 'stock'))).toMatch(/^LOCK_LOST/);
  expect(await redis.getBuffer('bytes')).toEqual(Buffer.from([0, 255]));
});

test('tokens that differ by one are told apart, also between clients that spell a key differently', async () => {
  const prefixed = new Redis(node.url, { keyPrefix: 'app:', stringNumbers: true });
  const token = Number.MAX_SAFE_INTEGER;
  await fencedSet(redis, { name: 'a', token }, 'app:key', 'later');
  const outcome = await failure(fencedSet(prefixed, { name: 'a', token: token - 1 }, 'key', 'earlier'));
  prefixed.disconnect();
  expect(outcome).toMatch(new RegExp(`^LOCK_LOST: .*token ${token} has written`));
});

test('a wrong client, lock, key or value is invalid', async () => {
  const lock = { name: 'a', token: 1 };
  const calls = [
    [{}, lock, 'key', 'x'],
    [redis, undefined, 'key', 'x'],
    [redis, { name: 'a', token: NaN }, 'key', 'x'],
    [redis, lock, '', 'x'],
    [redis, lock, 'key', undefined],
    [redis, lock, 'key', { an: 'object' }],
  ] as Parameters<typeof fencedSet>[];
  for (const args of calls) expect(await failure(fencedSet(...args))).toMatch(/^LOCK_INVALID/);
});
