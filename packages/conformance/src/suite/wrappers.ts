import assert from 'node:assert/strict';
import { bridge, createMemoryLockProvider, type LockProvider, switchable } from '@anylock/core';
import type { Trial } from '../kit/trial.js';
import { cases, isUnsupported } from './case.js';

const keep = { remember: 60_000, keep: true };

/** Each puts a recipe in front of a new provider of the backend. */
const WRAPPERS: Record<string, (trial: Trial) => Promise<LockProvider>> = {
  switchable: async (trial) => switchable(await trial.connect(), () => 'bypass-on-outage'),
  'a bridge': async (trial) =>
    bridge(
      await trial.connect(),
      await createMemoryLockProvider('memory:next', { namespace: trial.namespace }),
    ),
};

export const wrappers = [
  ...Object.entries(WRAPPERS).flatMap(([what, wrap]) => [
    ...cases(['results', 'labels'], {
      async [`results, labels, watch and check pass through ${what}`](trial) {
        const plain = await trial.connect();
        await using wrapped = await wrap(trial);
        assert.deepEqual(await wrapped.runOnce('job', () => 7, keep), { ran: true, value: 7 });
        for (const locks of [plain, wrapped])
          assert.deepEqual(await locks.runOnce('job', () => 8, keep), {
            ran: false,
            reason: 'done',
            value: 7,
          });
        assert.equal(await wrapped.forget('job'), true);
        assert.deepEqual(await wrapped.runOnce('job', () => 8, keep), { ran: true, value: 8 });
        await wrapped.check();
        await using lock = await wrapped.acquire('a', { label: 'request 7' });
        const states = wrapped.watch('a')[Symbol.asyncIterator]();
        const { holders } = (await states.next()).value;
        await states.return?.();
        assert.deepEqual([holders.length, holders[0].label, holders[0].token], [1, 'request 7', lock.token]);
      },
    }),
    ...cases(['permits', 'weights'], {
      async [`a weight passes through ${what}`](trial) {
        const plain = await trial.connect();
        await using wrapped = await wrap(trial);
        await using _heavy = await wrapped.acquire('a', { permits: 3, weight: 2 });
        for (const locks of [plain, wrapped])
          assert.equal(await locks.tryAcquire('a', { permits: 3, weight: 2 }), null);
        await wrapped.withLock('a', () => {}, { permits: 3, wait: 0 });
      },
    }),
  ]),
  ...cases(['transfer'], {
    async 'a hand-over passes through switchable, and a bridge refuses it and harms nothing'(trial) {
      const [switched, bridged] = await Promise.all(Object.values(WRAPPERS).map((wrap) => wrap(trial)));
      assert.ok(switched && bridged);
      const given = await switched.acquire('a');
      const ticket = await given.detach({ ttl: '10m' });
      await isUnsupported(bridged.adopt(ticket), /bridge/);
      const adopted = await switched.adopt(ticket);
      assert.equal(adopted.token, given.token);
      await adopted.release();
      await bridged.withLock('a', (lock) => isUnsupported(lock.detach({ ttl: '10m' }), /bridge/));
      await bridged.close();
    },
  }),
];
