import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { hostTime } from '../kit/history.js';
import { until } from '../kit/until.js';
import { aborted, cases, isLost, LONG_TTL, rivals, times } from './case.js';

export const loss = [
  ...cases([], {
    async 'release clears held before it sends, and a second release does nothing'(trial) {
      const locks = await trial.connect({ ttl: LONG_TTL });
      const lock = await locks.acquire('a');
      const released = lock.release();
      assert.equal(lock.held, false);
      await released;
      {
        await using next = await locks.acquire('a');
        await lock.release();
        assert.equal(await locks.tryAcquire('a'), null);
        assert.ok(next.held && !lock.signal.aborted);
      }
      assert.deepEqual(await locks.inspect('a'), { name: 'a', holders: [], waiters: [] });
    },

    async 'forceRelease tells the holder long before a renewal would, and keeps the waiters'(trial) {
      const [[locks, rival], operator] = await Promise.all([
        rivals(trial, { ttl: LONG_TTL }),
        trial.connect({ ttl: LONG_TTL }),
      ]);
      const lock = await locks.acquire('a');
      const { signal } = lock;
      const waiter = rival.acquire('a');
      await trial.untilClaims('a', 1, 1);
      assert.equal(await operator.forceRelease('a'), 1);
      await until('the holder is told', () => signal.aborted, 2000);
      assert.equal(signal.reason.code, 'LOCK_LOST');
      const next = await waiter;
      assert.ok(next.token > lock.token);
      assert.throws(() => lock.extend(1000), { code: 'LOCK_LOST' });
      await isLost(lock.release());
      await lock.release();
      assert.equal(await operator.tryAcquire('a'), null);
      assert.equal(await operator.forceRelease('unused'), 0);
    },

    async 'a release that finds its claim gone is a loss'(trial) {
      const [locks, operator] = await rivals(trial, { ttl: LONG_TTL });
      await isLost(locks.withLock('a', () => operator.forceRelease('a')));
    },

    async "the work's own error comes before a loss, and frees the lock"(trial) {
      const locks = await trial.connect({ ttl: LONG_TTL });
      const failure = new Error('from the work');
      await assert.rejects(
        locks.withLock('a', () => Promise.reject(failure)),
        failure,
      );
      const loseAndFail = async (): Promise<void> => {
        await locks.forceRelease('a');
        throw failure;
      };
      await assert.rejects(locks.withLock('a', loseAndFail, { wait: 0 }), failure);
    },

    async 'maxHold aborts the signal and then frees the lock, unless it is extended'(trial) {
      const [locks, rival] = await Promise.all([
        trial.connect({ ttl: LONG_TTL }),
        trial.connect({ ttl: LONG_TTL }),
      ]);
      const extended = await locks.acquire('b', { maxHold: 500 });
      extended.extend(60_000);
      const { signal } = await locks.acquire('a', { maxHold: 600 });
      assert.equal(await rival.withLock('a', () => signal.aborted, { wait: LONG_TTL / 2 }), true);
      assert.ok(extended.held);
      await isLost(
        locks.withLock('c', (lock) => aborted(lock.signal), { maxHold: 20 }),
        /maxHold/,
      );
    },
  }),
  ...cases(['processes'], {
    async "a killed holder's lock returns after one ttl, however many waiters died with it"(trial) {
      const [locks, holder, crowd] = await Promise.all([trial.connect(), trial.spawn(), trial.spawn()]);
      const { token } = await holder.call('acquire', 'a');
      for (const worker of [holder, crowd]) times(10, () => worker.call('acquire', 'a'));
      await trial.untilClaims('a', 1, 20);
      await Promise.all([holder.kill(), crowd.kill()]);
      const lock = await locks.acquire('a', { wait: trial.ttl * 2 + 500 });
      assert.ok(lock.token > token);
    },

    async 'a frozen holder is told as soon as it runs, and its renewal creates nothing'(trial) {
      const [locks, holder] = await Promise.all([trial.connect(), trial.spawn()]);
      await holder.call('acquire', 'a');
      await trial.freeze(holder);
      await locks.withLock('a', () => {});
      holder.resume();
      assert.equal(await holder.call('held', 'a'), false);
      await holder.call('told', 'a');
      const watchUntil = hostTime() + trial.ttl / 2;
      for (; hostTime() < watchUntil; await sleep(50))
        assert.deepEqual((await locks.inspect('a')).holders, []);
      await isLost(holder.call('release', 'a'));
    },

    async 'after a blocked event loop, held is false before any await and the call is lost'(trial) {
      const worker = await trial.spawn({ thread: false });
      const { message = '', ...seen } = await worker.call('stall', 'a', trial.ttl * 2);
      assert.deepEqual(seen, { held: false, code: 'LOCK_LOST' });
      const blocked = Number(/event loop was blocked.* (\d+) ms.*thread: true/.exec(message)?.[1]);
      assert.ok(blocked > trial.ttl * 1.5, message);
      await worker.call('acquire', 'a');
    },
  }),
  ...cases(['processes', 'fifo'], {
    async 'a waiter whose lease ended never enters on its dead claim, and queues afresh'(trial) {
      const [locks, sleeper] = await Promise.all([trial.connect({ ttl: LONG_TTL }), trial.spawn()]);
      const first = await locks.acquire('a');
      const late = sleeper.call('acquire', 'a');
      await trial.untilClaims('a', 1, 1);
      await trial.freeze(sleeper);
      await trial.untilClaims('a', 1, 0);
      const [second] = await Promise.all([locks.acquire('a'), first.release()]);
      sleeper.resume();
      await trial.untilClaims('a', 1, 1);
      const releasedAt = hostTime();
      await second.release();
      const grant = await late;
      assert.ok(grant.at > releasedAt && grant.token > second.token);
    },
  }),
];
