import { createMemoryLockProvider, LockError } from '@anylock/core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { notNow } from '../src/util/errors.js';
import { scripted, watch } from './support/scripted.js';

async function pair(options = {}) {
  const namespace = crypto.randomUUID();
  const open = (owner) => createMemoryLockProvider('memory:', { namespace, owner, ...options });
  const providers = [await open('first'), await open('second')];
  onTestFinished(() => Promise.all(providers.map((locks) => locks.close({ grace: 0 }))));
  return providers;
}

const block = (ms) => {
  for (const end = performance.now() + ms; performance.now() < end; );
};

describe('an error', () => {
  test.each([
    ['acquire', (locks) => locks.acquire('order', { wait: 5 })],
    ['withLock', (locks) => locks.withLock('order', () => {}, { wait: 5 })],
  ])("from %s has the lock's name, its holder and the caller's stack", async (_, call) => {
    const [first, second] = await pair();
    const { token } = await first.acquire('order', { label: 'request 7' });
    async function refundHandler() {
      await call(second);
    }
    const error = await refundHandler().catch((caught) => caught);
    expect(error).toMatchObject({ lockName: 'order', holder: { owner: 'first', label: 'request 7', token } });
    expect(error.message).toContain('is held by "first" for "request 7"');
    expect(error.stack).toContain('refundHandler');
  });

  test("for a loss has the lock's name and the caller's stack", async () => {
    const [first, second] = await pair();
    async function refundHandler() {
      await first.withLock('order', () => second.forceRelease('order'));
    }
    const error = await refundHandler().catch((caught) => caught);
    expect(error).toMatchObject({ code: 'LOCK_LOST', lockName: 'order' });
    expect(error.stack).toContain('refundHandler');
  });

  test('that ends several calls names the lock of each', async () => {
    const { locks, clock } = await scripted();
    const calls = ['a', 'b'].map((name) => watch(locks.acquire(name)));
    await clock.advance(3000);
    expect(calls.map(({ error }) => [error.lockName, error.outage])).toEqual([
      ['a', true],
      ['b', true],
    ]);
  });

  test.for([false, true])(
    "that ends several calls has each caller's stack (observed: %s)",
    async (observed) => {
      const [first, second] = await pair();
      const events = [];
      if (observed) second.on('failed', ({ error }) => events.push(error));
      await Promise.all(['a', 'b'].map((name) => first.acquire(name)));
      async function refundHandler() {
        await second.acquire('a');
      }
      async function stockHandler() {
        await second.withLock('b', () => {});
      }
      const calls = [refundHandler(), stockHandler()].map((call) => call.catch((error) => error));
      await second.close();
      const errors = await Promise.all(calls);
      expect(errors.map(({ lockName, stack }) => [lockName, /\w+Handler/.exec(stack)?.[0]])).toEqual([
        ['a', 'refundHandler'],
        ['b', 'stockHandler'],
      ]);
      expect(events.map(({ lockName }) => lockName)).toEqual(observed ? ['a', 'b'] : []);
    },
  );

  test("that is a signal's reason, or the work's own, is left alone", async () => {
    const [first, second] = await pair();
    const reason = new LockError('LOCK_LOST', 'about another lock');
    const { stack } = reason;
    await first.acquire('a');
    const controller = new AbortController();
    const waiting = second.acquire('a', { signal: controller.signal });
    controller.abort(reason);
    await expect(waiting).rejects.toBe(reason);
    await expect(second.withLock('b', () => Promise.reject(reason))).rejects.toBe(reason);
    expect(reason.stack).toBe(stack);
  });

  test('for a timeout never names the waiter as the holder', async () => {
    // The holder leaves as the wait ends, and the store is read before the withdrawal lands.
    let own;
    const { locks, clock, reply } = await scripted({ owner: 'waiter' }, { read: async () => [own] });
    const call = watch(locks.acquire('a', { wait: 100 }));
    await reply(({ claim }) => {
      own = claim;
      return { state: 'waiting', token: 2 };
    });
    await clock.advance(100);
    await reply({ state: 'withdrawn' });
    expect(call.error).toMatchObject({ code: 'LOCK_TIMEOUT', message: expect.stringContaining('was busy') });
    expect(call.error.holder).toBeUndefined();
  });
});

test('a wait that ends while the server says "not now" is no outage', async () => {
  const { locks, clock, reply } = await scripted({}, { read: () => new Promise(() => {}) });
  const call = watch(locks.acquire('a', { wait: 100 }));
  await reply({ state: 'waiting', token: 2 });
  await clock.advance(100);
  await reply(notNow('The tables are locked.'));
  await clock.advance(1000);
  expect(call.error).toMatchObject({ outage: false, message: 'The tables are locked.' });
});

describe('a loss says', () => {
  test('that the event loop was blocked, for how long, and what helps', async () => {
    const [locks] = await pair({ ttl: 500 });
    const error = await locks.withLock('a', () => block(800)).catch((caught) => caught);
    expect(error.message).toContain('thread: true');
    expect(Number(/blocked.* for about (\d+) ms/.exec(error.message)[1])).toBeGreaterThanOrEqual(790);
  });

  test('that the backend was silent', async () => {
    const { locks, clock, reply } = await scripted();
    const call = watch(locks.acquire('a'));
    await reply({ state: 'granted', token: 1 });
    await clock.advance(3000);
    expect(call.value.signal.reason.message).toMatch(/because the backend was silent/);
  });
});

test("a lock's methods work when destructured", async () => {
  const [first, second] = await pair();
  const { release, extend } = await first.acquire('a');
  extend('1m');
  await release();
  const { detach } = await second.acquire('a', { wait: 0 });
  expect((await first.adopt(await detach({ ttl: '1m' }))).held).toBe(true);
});

test('the state of a lock says when more wait than it lists', async () => {
  const [first, second] = await pair();
  await first.acquire('a');
  const wait = (count) => Array.from({ length: count }, () => second.acquire('a').catch(() => {}));
  wait(31);
  await expect.poll(async () => (await first.inspect('a')).waiters).toHaveLength(31);
  expect(await first.inspect('a')).not.toHaveProperty('moreWaiters');
  wait(469);
  await expect.poll(() => first.inspect('a')).toMatchObject({ moreWaiters: true });
});

test('a loop of calls on the memory store lets timers run, so other holds are kept', async () => {
  const [locks] = await pair();
  for (const call of [
    () => locks.withLock('b', () => {}),
    () => locks.inspect('b'),
    () => locks.forget('b'),
  ]) {
    let fired = false;
    setTimeout(() => (fired = true), 1);
    for (let round = 0; round < 200_000 && !fired; round++) await call();
    expect(fired).toBe(true);
  }
});
