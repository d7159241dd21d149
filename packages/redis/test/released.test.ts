import { seededRandom, until } from '@anylock/conformance';
import type { Lock } from '@anylock/core';
import { countAdmitted, type Sharing } from '@anylock/core/adapter';
import { releasedModule } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';
import { openThrowAwayRedis as connect, settledNode, storedOn, untilWaiting } from './support.js';

const released = require(await releasedModule()).connect;
const [plain, volatile] = await Promise.all([settledNode(), settledNode('maxmemory-policy volatile-lru')]);
afterAll(() => Promise.all([plain.stop(), volatile.stop()]));

const SHARINGS: Sharing[] = [
  { mode: 'exclusive', permits: undefined },
  { mode: 'shared', permits: undefined },
  { mode: 'shared', permits: 3 },
  { mode: 'shared', permits: 3 },
  { mode: 'shared', permits: 5 },
  { mode: 'shared', permits: 3, weight: 2 },
  { mode: 'shared', permits: 5, weight: 3 },
];

describe.concurrent.for([
  ['where keys expire', plain],
  ['where keys have no expiry', volatile],
] as const)('beside the released version, %s', ([, node]) => {
  test.for([1, 2])('no limit is overrun, and nobody waits for nothing (seed %i)', async (seed) => {
    const namespace = `mixed-${seed}`;
    await using locks = await connect(node.url, { namespace });
    await using old = await released(node.url, { namespace });
    const random = seededRandom(seed);
    const queue: (Sharing & { leave: AbortController; lock?: Lock })[] = [];
    for (let step = 0; step < 150; step++) {
      if (queue.length < 7 && random() < 0.55) {
        const sharing = SHARINGS[Math.floor(random() * SHARINGS.length)];
        const claim: (typeof queue)[number] = { ...sharing, leave: new AbortController() };
        queue.push(claim);
        (sharing.weight || random() < 0.5 ? locks : old)
          .acquire('a', { ...sharing, signal: claim.leave.signal })
          .then(
            (lock: Lock) => Object.assign(claim, { lock }),
            () => {},
          );
      } else {
        const [claim] = queue.splice(Math.floor(random() * queue.length), 1);
        claim?.leave.abort();
        await claim?.lock?.release();
      }
      await until('the callers hold what the rule says', async () => {
        // Each version's script gets its turn at the queue.
        await old.inspect('a');
        const { holders, waiters } = await locks.inspect('a');
        expect(holders.length + waiters.length).toBe(queue.length);
        expect(queue.map(({ lock }) => lock !== undefined)).toEqual(
          queue.map((_, at) => at < countAdmitted(queue)),
        );
        return true;
      });
    }
    await old.close({ grace: 0 });
  });

  test('a weighted holder is simply busy, and shows its owner and time', async () => {
    await using locks = await connect(node.url, { namespace: 'weighted', owner: 'new one' });
    await using old = await released(node.url, { namespace: 'weighted' });
    await locks.acquire('a', { permits: 3, weight: 2, label: 'request 1' });
    await locks.acquire('a', { permits: 3 });
    expect(await old.tryAcquire('a', { permits: 3 })).toBeNull();
    const [{ owner, since }] = (await locks.inspect('a')).holders;
    expect((await old.inspect('a')).holders).toMatchObject([{ owner, since }]);
    expect(await old.forceRelease('a')).toBe(1);
  });

  test('a detached claim outlasts the ttls around it, and is adopted ahead of its waiter', async () => {
    const options = { namespace: 'detached', ttl: 2000 };
    await using locks = await connect(node.url, options);
    await using old = await released(node.url, options);
    const holder = await locks.acquire('a', { label: 'request 1' });
    const [{ since }] = (await locks.inspect('a')).holders;
    const ticket = await holder.detach({ ttl: '30d' });
    const waiter = old.acquire('a');
    let renewals = 0;
    await old.acquire('other').then(() => old.on('renewed', () => renewals++));
    await until('more than a ttl has passed', () => renewals > 4);
    expect(await old.inspect('a')).toMatchObject({ holders: [{ since }], waiters: [{}] });
    const adopted = await locks.adopt(ticket);
    expect(await node.call('PTTL', 'detached:{db}:lock:a')).toBeLessThanOrEqual(options.ttl);
    await untilWaiting(locks, 'a', 1);
    await adopted.release();
    expect((await waiter).token).toBeGreaterThan(adopted.token);
    await old.close({ grace: 0 });
    await locks.close();
    expect((await storedOn([node.url])('detached')).filter((key) => key.includes(':lock:'))).toEqual([]);
  });

  test('a mark with a value is done, and so is a mark that it wrote', async () => {
    await using locks = await connect(node.url, { namespace: 'marks' });
    await using old = await released(node.url, { namespace: 'marks' });
    const options = { remember: 60_000 };
    await locks.runOnce('new', () => 1, { ...options, keep: true });
    await old.runOnce('old', () => 1, options);
    expect(await old.runOnce('new', () => 2, options)).toEqual({ ran: false, reason: 'done' });
    expect(await locks.runOnce('old', () => 2, { ...options, keep: true })).toEqual({
      ran: false,
      reason: 'done',
    });
    expect(await locks.forget('old')).toBe(true);
    expect(await old.runOnce('old', () => 3, options)).toMatchObject({ ran: true });
  });
});
