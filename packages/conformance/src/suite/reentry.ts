import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Lock } from '@anylock/core';
import { type Case, gate, Room, rejectsWith, times } from './case.js';

export const reentry: Case[] = [
  {
    name: 'a nested call joins the hold, and the last reference releases',
    async run(trial) {
      const [locks, rival] = await Promise.all([trial.connect(), trial.connect()]);
      const kept = await locks.withLock('a', async (outer) => {
        const seen = await locks.withLock('b', () =>
          locks.withLock('a', (inner) => [inner.token, inner.depth]),
        );
        assert.deepEqual([outer.depth, seen], [1, [outer.token, 2]]);
        await (await locks.tryAcquire('a', { mode: 'shared' }))?.release();
        assert.ok(outer.held);
        assert.equal(await rival.tryAcquire('a'), null);
        assert.equal(await locks.tryAcquire('a', { reentrant: false }), null);
        return locks.acquire('a');
      });
      assert.ok(kept.held);
      assert.equal(await rival.tryAcquire('a'), null);
      await kept.release();
      assert.ok(await rival.tryAcquire('a'));
    },
  },
  {
    name: 'nested calls that run side by side take turns, unless the hold is shared',
    async run(trial) {
      const locks = await trial.connect();
      for (const [mode, most] of [
        ['exclusive', 1],
        ['shared', 5],
      ] as const) {
        const room = new Room();
        const nested = (): Promise<void> =>
          locks.withLock('a', () => locks.withLock('a', () => room.visit(() => sleep(5)), { mode }), {
            mode,
          });
        await locks.withLock('a', () => Promise.all(times(5, nested)), { mode });
        assert.equal(room.most, most);
      }
    },
  },
  {
    name: 'a task that outlives its scope queues like a stranger',
    async run(trial) {
      const locks = await trial.connect();
      const { opened, open } = gate();
      let task: Promise<Lock | null> | undefined;
      const kept = await locks.withLock('a', () => {
        task = opened.then(() => locks.tryAcquire('a'));
        return locks.acquire('a');
      });
      open();
      assert.equal(await task, null);
      await kept.release();
    },
  },
  {
    name: 'a nested call that could only deadlock is invalid at once',
    async run(trial) {
      const locks = await trial.connect();
      const misuse = async (): Promise<void> => {
        for (const options of [{}, { permits: 2 }, { mode: 'shared', maxHold: 1000 }] as const) {
          await rejectsWith(locks.acquire('a', options), 'LOCK_INVALID');
        }
      };
      await locks.withLock('a', misuse, { mode: 'shared' });
    },
  },
  {
    name: 'a lost hold cannot be re-entered',
    async run(trial) {
      const locks = await trial.connect();
      let nested: Promise<void> | undefined;
      const work = async (): Promise<void> => {
        await locks.forceRelease('a');
        nested = rejectsWith(
          locks.withLock('a', () => assert.fail('it ran')),
          'LOCK_LOST',
        );
      };
      await rejectsWith(locks.withLock('a', work), 'LOCK_LOST');
      await nested;
    },
  },
];
