import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { openThrowAwayRedis as connect, proxyTo, settledNode } from './support.js';

const node = await settledNode();
afterAll(() => node.stop());

test("a call succeeds although a new provider's sockets were dropped silently", async () => {
  await using route = await proxyTo(node);
  await using locks = await connect(route.url, { timeout: 12_000 });
  route.forget();
  expect(await locks.tryAcquire('a')).not.toBeNull();
});

test('so it does after a short freeze, although the server has never yet answered promptly', async () => {
  await using route = await proxyTo(node);
  const delays = [700];
  const credentials = () => sleep(delays.shift() ?? 0, { password: 'unused' });
  await using locks = await connect(route.url, { credentials });
  route.forget();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2400);
  expect(await locks.tryAcquire('b')).not.toBeNull();
});
