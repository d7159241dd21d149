import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '@anylock/core/adapter';
import { aborted, cases, isLost, LONG_TTL, rejectsWith } from './case.js';

export const closing = [
  ...cases([], {
    async 'close rejects waiters, and gives a handle its grace before it aborts and releases it'(trial) {
      const [locks, rival] = await Promise.all([
        trial.connect({ ttl: LONG_TTL }),
        trial.connect({ ttl: LONG_TTL }),
      ]);
      const lock = await locks.acquire('a');
      const waiter = rejectsWith(locks.acquire('a'), 'LOCK_CLOSED');
      await trial.untilClaims('a', 1, 1);
      const job = await locks.tryAcquire('job');
      const closed = locks.close({ grace: '60s' });
      await waiter;
      assert.deepEqual([await rival.tryAcquire('job'), job?.held], [null, true]);
      await job?.release();
      assert.ok(lock.held);
      await Promise.all([closed, locks.close({ grace: 50 })]);
      assert.equal(lock.signal.reason.code, 'LOCK_LOST');
      assert.ok(await rival.tryAcquire('a'));
      await rejectsWith(locks.tryAcquire('b'), 'LOCK_CLOSED');
      await rejectsWith(locks.inspect('b'), 'LOCK_CLOSED');
    },

    async 'close is not refused inside a hold'(trial) {
      const locks = await trial.connect({ reentrant: true });
      const { closed } = await locks.withLock('a', () => ({ closed: locks.close({ grace: '60s' }) }));
      await closed;
    },

    async 'running work gets its grace, still renewed, and is then aborted'(trial) {
      const locks = await trial.connect();
      const finishing = locks.withLock('a', (lock) => sleep(trial.ttl * 1.2).then(() => lock.held));
      const endless = isLost(
        locks.withLock('b', (lock) => aborted(lock.signal)),
        /closed/,
      );
      await Promise.all([
        locks.withLock('c', () => {}),
        trial.untilClaims('a', 1),
        trial.untilClaims('b', 1),
      ]);
      await locks.withLock('c', () => {});
      await Promise.all([locks.close({ grace: trial.ttl * 1.6 }), endless]);
      assert.equal(await finishing, true);
      assert.deepEqual(await trial.violations(0), []);
    },
  }),
  ...cases(['processes'], {
    async 'after close nothing keeps the process alive'(trial) {
      const worker = await trial.spawn({ ttl: LONG_TTL });
      await worker.call('acquire', 'a');
      worker.call('acquire', 'a');
      await trial.untilClaims('a', 1, 1);
      assert.equal(await within(4000, worker.close()), 0);
    },
  }),
  ...cases(['network'], {
    async 'close ends also while the backend is silent'(trial) {
      const worker = await trial.spawn({ proxy: true, ttl: LONG_TTL, timeout: 2000 });
      await worker.call('acquire', 'a');
      await worker.call('link', 'silence');
      assert.equal(await within(9000, worker.close()), 0);
    },
  }),
];
