import assert from 'node:assert/strict';
import { until } from '../kit/until.js';
import { cases, LONG_TTL, rejectsWith, rivals, times } from './case.js';

export const waiting = [
  ...cases([], {
    async 'a try is null while the lock is held, and leaves nothing behind'(trial) {
      const [locks, rival] = await rivals(trial);
      const lock = await locks.tryAcquire('a');
      assert.ok(lock?.held);
      assert.equal(await rival.tryAcquire('a'), null);
      assert.equal(await locks.tryAcquire('a'), null);
      assert.deepEqual((await rival.inspect('a')).waiters, []);
      await lock.release();
      assert.ok(await rival.tryAcquire('a'));
    },

    async 'a wait that runs out names the holder, and leaves nothing behind'(trial) {
      const [locks, rival] = await Promise.all([trial.connect({ owner: 'the holder' }), trial.connect()]);
      await locks.acquire('a');
      for (const wait of [0, 1.5, 150])
        await rejectsWith(rival.acquire('a', { wait }), 'LOCK_TIMEOUT', /the holder/);
      assert.deepEqual((await rival.inspect('a')).waiters, []);
    },

    async 'a signal cancels the wait, never the hold'(trial) {
      const locks = await trial.connect();
      const controller = new AbortController();
      const { signal } = controller;
      const lock = await locks.acquire('a', { signal });
      const waiter = locks.acquire('a', { signal });
      await trial.untilClaims('a', 1, 1);
      const reason = new Error('no longer needed');
      controller.abort(reason);
      await assert.rejects(waiter, (error) => error === reason);
      await assert.rejects(locks.acquire('b', { signal }), (error) => error === reason);
      await trial.untilClaims('a', 1, 0, LONG_TTL / 4);
      assert.ok(lock.held);
    },

    async "one provider's callers are served in call order, with a bounded number in the store"(trial) {
      const locks = await trial.connect();
      const first = await locks.acquire('a');
      const order: number[] = [];
      const calls = times(80, (index) => locks.withLock('a', () => order.push(index)));
      await trial.untilClaims('a', 1, 32);
      assert.equal(await locks.tryAcquire('a'), null);
      await first.release();
      await Promise.all(calls);
      assert.deepEqual(order, times(80, Number));
    },

    async 'a release lets the next provider in without the once-a-second check'(trial) {
      const [one, two] = await rivals(trial);
      let lock = await one.acquire('a');
      let slow = 0;
      for (let turn = 0; turn < 10; turn++) {
        const next = (turn % 2 === 0 ? two : one).acquire('a');
        await trial.untilClaims('a', 1, 1);
        const releasedAt = performance.now();
        await lock.release();
        lock = await next;
        if (performance.now() - releasedAt > 700) slow++;
      }
      assert.ok(slow < 5, `${slow} of 10 hand-offs waited for the periodic check`);
    },

    async 'idle names leave nothing in the store'(trial) {
      const [locks, rival] = await rivals(trial, { ttl: trial.ttl });
      await Promise.all(
        times(20, async (index) => {
          const name = `name-${index}`;
          const lock = await locks.acquire(name, { mode: index % 2 ? 'shared' : 'exclusive' });
          await rival.tryAcquire(name);
          await rejectsWith(rival.acquire(name, { wait: 20 }), 'LOCK_TIMEOUT');
          await Promise.all([rival.withLock(name, () => {}), lock.release()]);
          await locks.runOnce(name, () => {}, { remember: 50, wait: 5000 });
        }),
      );
      assert.deepEqual(await trial.violations(), []);
      const { stored } = trial.target;
      if (stored === undefined) return;
      await until('the server is empty', async () => {
        assert.deepEqual(await stored(trial.namespace), []);
        return true;
      });
    },
  }),
  ...cases(['fifo'], {
    async 'providers are served in order of arrival, also when one in the middle leaves'(trial) {
      const [holder, ...others] = await Promise.all([trial.connect(), ...times(4, () => trial.connect())]);
      const first = await holder.acquire('a');
      const leaver = new AbortController();
      const order: number[] = [];
      const calls: Promise<unknown>[] = [];
      for (const [index, locks] of others.entries()) {
        const signal = index === 1 ? leaver.signal : undefined;
        calls.push(locks.withLock('a', () => order.push(index), { signal }).catch(() => 'left'));
        await trial.untilClaims('a', 1, index + 1);
      }
      leaver.abort();
      await trial.untilClaims('a', 1, 3);
      assert.deepEqual(order, []);
      await first.release();
      await Promise.all(calls);
      assert.deepEqual(order, [0, 2, 3]);
    },

    async 'a try never jumps the queue'(trial) {
      const [locks, rival] = await rivals(trial);
      const lock = await locks.acquire('a');
      const waiter = rival.acquire('a');
      await trial.untilClaims('a', 1, 1);
      await lock.release();
      assert.equal(await locks.tryAcquire('a'), null);
      assert.ok((await waiter).held);
    },
  }),
];
