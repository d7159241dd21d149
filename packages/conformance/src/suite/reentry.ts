import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Lock } from '@anylock/core';
import { cases, gate, isInvalid, isLost, Room, rejectsWith, times } from './case.js';

const REENTRANT = { reentrant: true };

export const reentry = [
  ...cases([], {
    async "by default a listener does not join its emitter's hold, and loses no update"(trial) {
      const locks = await trial.connect();
      let balance = 100;
      const change = async (by: number): Promise<void> => {
        balance = await sleep(10, balance + by);
      };
      let credit: Promise<void> | undefined;
      const bus = new EventEmitter().on('debit', () => {
        credit = locks.withLock('account', () => change(1));
      });
      await locks.withLock('account', () => Promise.all([bus.emit('debit'), change(-30)]));
      await credit;
      assert.equal(balance, 71);
    },

    async 'a call joins only if both it and the hold ask for it, and a timeout says so'(trial) {
      const locks = await trial.connect();
      const nest = (outer: object, inner: object): Promise<number> =>
        locks.withLock('a', () => locks.withLock('a', (lock) => lock.depth, { wait: 20, ...inner }), outer);
      assert.equal(await nest(REENTRANT, REENTRANT), 2);
      await rejectsWith(nest(REENTRANT, {}), 'LOCK_TIMEOUT', /same provider.*reentrant/);
      await rejectsWith(nest({}, REENTRANT), 'LOCK_TIMEOUT', /same provider.*reentrant/);
    },

    async 'a nested call joins the hold, and the last reference releases'(trial) {
      const [locks, rival] = await Promise.all([trial.connect(REENTRANT), trial.connect()]);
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

    async 'nested calls that run side by side take turns, unless the hold is shared'(trial) {
      const locks = await trial.connect(REENTRANT);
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

    async 'a task that outlives its scope queues like a stranger'(trial) {
      const locks = await trial.connect(REENTRANT);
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

    async 'a nested call that could only deadlock is invalid at once'(trial) {
      const locks = await trial.connect(REENTRANT);
      const misuse = async (): Promise<void> => {
        for (const options of [{}, { permits: 2 }, { mode: 'shared', maxHold: 1000 }] as const) {
          await isInvalid(locks.acquire('a', options));
        }
      };
      await locks.withLock('a', misuse, { mode: 'shared' });
    },

    async 'a lost hold cannot be re-entered'(trial) {
      const locks = await trial.connect(REENTRANT);
      let nested: Promise<void> | undefined;
      const work = async (): Promise<void> => {
        await locks.forceRelease('a');
        nested = isLost(locks.withLock('a', () => assert.fail('it ran')));
      };
      await isLost(locks.withLock('a', work));
      await nested;
    },
  }),
  ...cases(['permits'], {
    async 'nested calls keep to permits, re-entrant or not'(trial) {
      const locks = await trial.connect();
      for (const reentrant of [false, true]) {
        const [room, options] = [new Room(), { permits: 2, reentrant }];
        const nested = (): Promise<void> => locks.withLock('a', () => room.visit(() => sleep(2)), options);
        const handle = async (): Promise<void> => {
          await using _ = await locks.acquire('a', options);
          await room.visit(() => sleep(2));
        };
        await locks.withLock('a', () => Promise.all([...times(10, nested), ...times(10, handle)]), options);
        assert.equal(room.most, 1);
      }
    },
  }),
];
