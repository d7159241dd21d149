import { seededRandom, until } from '@anylock/conformance';
import type { Lock } from '@anylock/core';
import { countAdmitted, purge } from '@anylock/core/adapter';
import { afterAll, expect, test } from 'vitest';
import { openThrowAwayRedis as connect, settledNode, storedOn } from './support.js';

const node = await settledNode();
afterAll(() => node.stop());

const SHARINGS = [
  { mode: 'exclusive', permits: undefined },
  { mode: 'shared', permits: undefined },
  { mode: 'shared', permits: 2 },
  { mode: 'shared', permits: 3 },
] as const;

test.for([1, 2, 3])('random arrivals and departures are admitted by the one rule (seed %i)', async (seed) => {
  const namespace = `model-${seed}`;
  await using locks = await connect(node.url, { namespace });
  const random = seededRandom(seed);
  const queue: ((typeof SHARINGS)[number] & { leave: AbortController; lock?: Lock })[] = [];
  let sharing: (typeof SHARINGS)[number] = SHARINGS[0];
  for (let step = 0; step < 300; step++) {
    if (random() < 0.3) sharing = SHARINGS[Math.floor(random() * SHARINGS.length)];
    if (queue.length < 12 && random() < 0.55) {
      const claim: (typeof queue)[number] = { ...sharing, leave: new AbortController() };
      queue.push(claim);
      locks.acquire('a', { ...sharing, signal: claim.leave.signal }).then(
        (lock) => Object.assign(claim, { lock }),
        () => {},
      );
    } else {
      const [claim] = queue.splice(Math.floor(random() * queue.length), 1);
      claim?.leave.abort();
      await claim?.lock?.release();
    }
    await until('the store and the callers agree with the rule', async () => {
      const { holders, waiters } = await locks.inspect('a');
      expect([...holders, ...waiters].map(({ mode }) => mode)).toEqual(queue.map(({ mode }) => mode));
      expect(queue.map(({ lock }) => lock !== undefined)).toEqual(
        queue.map((_, at) => at < countAdmitted(queue)),
      );
      return true;
    });
  }
  await locks.close({ grace: 0 });
  expect(await storedOn([node.url])(namespace)).toEqual([]);
});

async function commandsDuring(work: () => Promise<unknown>): Promise<number> {
  await node.call('CONFIG', 'RESETSTAT');
  await work();
  const calls = (await node.call('INFO', 'commandstats')).matchAll(
    /^cmdstat_(?:h\w+|mget|set|del):calls=(\d+)/gm,
  );
  return [...calls].reduce((sum, [, count]) => sum + Number(count), 0);
}

test('a hand-off does not step through the places of waiters that have left', async () => {
  await using locks = await connect(node.url, { namespace: 'gaps' });
  const holder = await locks.acquire('a');
  const first = locks.acquire('a');
  for (let round = 0; round < 30; round++)
    await Promise.allSettled(Array.from({ length: 30 }, () => locks.acquire('a', { wait: 1 })));
  const last = locks.acquire('a');
  await until('two wait', async () => (await locks.inspect('a')).waiters.length === 2);
  await holder.release();
  const lock = await first;
  expect(await commandsDuring(() => lock.release().then(() => last))).toBeLessThan(100);
});

test('an evicted holder among 20,000 is told by a push, long before its turn to be checked', async () => {
  await using locks = await connect(node.url, { namespace: 'crowd', ttl: 600_000 });
  await using operator = await connect(node.url, { namespace: 'crowd' });
  const holds = await Promise.all(
    Array.from({ length: 20_000 }, (_, index) => locks.acquire(`name-${index}`)),
  );
  const { signal, name } = holds[19_999];
  await operator.forceRelease(name);
  await until('it is told', () => signal.aborted, 2000);
  await locks.close({ grace: 0 });
});

test('a flushed script cache costs nothing but a reload', async () => {
  await using locks = await connect(node.url, { namespace: 'flush' });
  const holder = await locks.acquire('a');
  await node.call('SCRIPT', 'FLUSH');
  await holder.release();
});

test("an application's keys are untouched by locking and by a purge, which leaves nothing of its own", async () => {
  const theirs = ['a', 'a/b', 'tidy', 'tidy:a', 'tidy:lock:a'];
  for (const key of theirs) await node.call('SET', key, 'data');
  await using locks = await connect(node.url, { namespace: 'tidy' });
  for (const name of theirs) await locks.runOnce(name, () => {}, { remember: 60_000 });
  await purge(locks);
  expect(await node.call('MGET', ...theirs)).toEqual(theirs.map(() => 'data'));
  expect(await node.call('KEYS', 'tidy:{*')).toEqual([]);
});
