import { until } from '@anylock/conformance';
import type { LockProvider } from '@anylock/core';
import { type Claim, doneMarks } from '@anylock/core/adapter';
import { releasedModule, startLocalZooKeeper } from '@anylock/testbed';
import fc from 'fast-check';
import { afterAll, expect, type TestContext, test } from 'vitest';
import { claimData, claimPrefix, Layout, parseClaim, parseQueue } from '../dist/layout.js';
import { sweep } from '../dist/sweep.js';
import { Admin, dial, open } from './support.js';

const [server, released] = await Promise.all([startLocalZooKeeper(), releasedModule()]);
afterAll(() => server.stop());

async function both({ task, onTestFinished }: TestContext) {
  const options = {
    namespace: task.id.replace(/\W/g, '').padStart(20, 'n'),
    owner: 'me too',
    timeout: 30_000,
  };
  const old: LockProvider = await require(released).connect(server.url, options);
  const locks = await open(server.url, options);
  onTestFinished(async () => void (await Promise.all([old, locks].map((each) => each.close({ grace: 0 })))));
  return { old, locks, namespace: options.namespace };
}

test('a claim reads back as it was written', () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 });
  const sharing = fc.oneof(
    fc.constant({ mode: 'exclusive', permits: undefined }),
    fc.record({
      mode: fc.constant('shared'),
      permits: fc.option(fc.integer({ min: 1 }), { nil: undefined }),
    }),
    fc.record({
      mode: fc.constant('shared'),
      permits: fc.integer({ min: 2 }),
      weight: fc.integer({ min: 2 }),
    }),
  );
  const rest = fc.record({ owner: text, since: fc.nat(), label: text }, { requiredKeys: ['owner', 'since'] });
  fc.assert(
    fc.property(sharing, rest, (shared, others) => {
      const claim = { id: '0123456789abcdef-1of2', token: 7, ...shared, ...others } as Claim;
      const entries = parseQueue([`${claimPrefix(claim)}0000000012`, 'stranger']);
      expect(entries.map((entry) => parseClaim(entry, claimData(claim), 7))).toEqual([claim]);
    }),
    { seed: 1 },
  );
});

test.concurrent('0.1.0 waits for a weighted claim, shows its owner, and can evict it', async (context) => {
  const { old, locks } = await both(context);
  const light = await old.acquire('a', { permits: 4 });
  const heavy = await locks.acquire('a', { permits: 4, weight: 3, label: 'ÿ 😀', wait: 0 });
  expect(await old.tryAcquire('a', { permits: 4 })).toBeNull();
  expect(await locks.tryAcquire('a', { permits: 4 })).toBeNull();
  const { holders } = await locks.inspect('a');
  expect(holders).toMatchObject([{ token: light.token }, { token: heavy.token, weight: 3, label: 'ÿ 😀' }]);
  await light.release();
  expect((await old.inspect('a')).holders).toMatchObject([{ owner: 'me too', since: holders[1]?.since }]);
  const next = old.acquire('a', { permits: 4 });
  await heavy.release();
  await (await next).release();

  const evicted = await locks.acquire('a', { permits: 4, weight: 2 });
  expect(await old.forceRelease('a')).toBe(1);
  await until('its holder is told', () => !evicted.held);
});

test.concurrent('the smallest limit counts, also when it is that of 0.1.0', async (context) => {
  const { old, locks } = await both(context);
  await old.acquire('a', { permits: 2 });
  await locks.acquire('a', { permits: 5, wait: 0 });
  expect(await locks.tryAcquire('a', { permits: 5 })).toBeNull();
  expect(await old.tryAcquire('a', { permits: 2 })).toBeNull();
});

test.concurrent('to 0.1.0 a mark with a result is done, and ends when it should', async (context) => {
  const { old, locks } = await both(context);
  const kept = { remember: 600_000, keep: true };
  const value = 'é'.repeat(32_000);
  await locks.runOnce('job', () => value, kept);
  expect(await old.runOnce('job', () => {}, { remember: 1 })).toEqual({ ran: false, reason: 'done' });
  expect(await locks.runOnce('job', () => '', kept)).toEqual({ ran: false, reason: 'done', value });
  expect(await locks.forget('job')).toBe(true);
  expect((await old.runOnce('job', () => {}, { remember: 1 })).ran).toBe(true);

  await locks.runOnce('brief', () => 'stale', { remember: 1, keep: true });
  await until('it has ended', async () => (await old.runOnce('brief', () => {}, { remember: 600_000 })).ran);
  expect(await locks.runOnce('brief', () => '', kept)).toEqual({ ran: false, reason: 'done' });
  const names: string[] = [];
  for await (const { name } of doneMarks(locks, 'b')) names.push(name);
  expect(names).toEqual(['brief']);
});

test.concurrent('a forgotten result goes at once, and an expired one with its mark', async (context) => {
  const { locks, namespace } = await both(context);
  await using admin = await Admin.connect(server.url);
  const layout = new Layout('', namespace);
  await locks.runOnce('forgotten', () => 1, { remember: 600_000, keep: true });
  await locks.forget('forgotten');
  expect(await admin.below(layout.mark('forgotten'))).toEqual([]);
  await locks.runOnce('expired', () => 1, { remember: 1, keep: true });
  const sweeper = await dial(server.port);
  await until('nothing is left', async () => {
    await sweep(sweeper, layout, 0);
    return (await admin.stored(namespace)).length === 0;
  });
  await sweeper.endSession();
});

test.concurrent('a sweep that stalls spares a mark that was forgotten and made again', async (context) => {
  const { locks, namespace } = await both(context);
  const layout = new Layout('', namespace);
  const run = (remember: number) => locks.runOnce('job', () => {}, { remember });
  await run(1);
  const slow = await dial(server.port);
  const write = slow.write.bind(slow);
  let overtaken = false;
  slow.write = async (operations) => {
    if (operations.some(({ path }) => path === layout.mark('job'))) {
      await run(600_000);
      await locks.forget('job');
      overtaken = (await run(600_000)).ran;
    }
    return write(operations);
  };
  await until('the sweep has been overtaken', () =>
    run(1).then(() => sweep(slow, layout, 0).then(() => overtaken)),
  );
  expect(await run(1)).toEqual({ ran: false, reason: 'done' });
  await slow.endSession();
});
