import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Work } from '@anylock/core';
import { until } from '../kit/until.js';
import { aborted, cases, gate, isLost, rivals, times } from './case.js';

const options = { remember: 60_000 };

export const once = [
  ...cases([], {
    async 'runOnce runs one of many, and says why it skips the rest'(trial) {
      const [one, two] = await rivals(trial);
      const { opened, open } = gate();
      const runner = one.runOnce('job', () => opened.then(() => 7), options);
      await trial.untilClaims('job', 1);
      assert.deepEqual(await two.runOnce('job', () => 8, options), { ran: false, reason: 'running' });
      assert.deepEqual(await two.runOnce('job', () => 8, { ...options, wait: 50 }), {
        ran: false,
        reason: 'running',
      });
      open();
      assert.deepEqual(await runner, { ran: true, value: 7 });
      const later = await Promise.all(
        times(10, (index) => (index % 2 ? one : two).runOnce('job', () => 8, options)),
      );
      assert.deepEqual(
        later,
        times(10, () => ({ ran: false, reason: 'done' })),
      );
    },

    async 'a runner that fails leaves no mark, and one on stand-by takes over'(trial) {
      const [one, two] = await rivals(trial);
      const { opened, open } = gate();
      const runner = one.runOnce(
        'job',
        () => opened.then(() => Promise.reject(new Error('failed'))),
        options,
      );
      await trial.untilClaims('job', 1);
      const standBy = two.runOnce('job', () => 'taken over', { ...options, wait: 30_000 });
      open();
      await assert.rejects(runner, /failed/);
      assert.deepEqual(await standBy, { ran: true, value: 'taken over' });
    },

    async 'work whose lock was lost is not marked, whether or not it was told'(trial) {
      const [locks, operator] = await rivals(trial);
      const jobs: [Work<unknown>, number?][] = [
        [({ name, signal }) => operator.forceRelease(name).then(() => aborted(signal))],
        [({ name }) => operator.forceRelease(name)],
        [({ signal }) => aborted(signal), 20],
      ];
      for (const [index, [work, maxHold]] of jobs.entries()) {
        await isLost(locks.runOnce(`job-${index}`, work, { ...options, maxHold }));
        const retry = await operator.runOnce(`job-${index}`, () => 1, { ...options, wait: 10_000 });
        assert.deepEqual(retry, { ran: true, value: 1 });
      }
    },

    async 'keys of one name never overlap, and each is remembered by itself'(trial) {
      const [one, two] = await rivals(trial);
      const tick = async (key?: string, name = 'job'): Promise<string> => {
        const result = await two.runOnce(name, () => {}, { ...options, key });
        return result.ran ? 'ran' : result.reason;
      };
      assert.equal(await tick('1'), 'ran');
      const slow: Work<string[]> = async (lock) => {
        // The lock stays taken until the mark is written.
        await lock.release();
        return [await tick('1'), await tick('2'), await tick('3')];
      };
      const second = await one.runOnce('job', slow, { ...options, key: '2' });
      assert.deepEqual(second, { ran: true, value: ['done', 'running', 'running'] });
      assert.deepEqual([await tick('2'), await tick('3'), await tick()], ['done', 'ran', 'ran']);
      const long = '€'.repeat(170);
      for (const [key, name] of [
        ['2', 'other'],
        [`${long}a`, long],
        [`${long}b`, long],
      ])
        assert.deepEqual([await tick(key, name), await tick(key, name)], ['ran', 'done']);
    },

    async 'a done-mark is forgotten after remember, and no sooner'(trial) {
      const locks = await trial.connect();
      const first = await locks.runOnce('job', () => performance.now(), { remember: 700 });
      const second = await until('it runs again', async () => {
        const result = await locks.runOnce('job', () => performance.now(), options);
        return result.ran && result;
      });
      // The server's clock is not ours, and may count in whole milliseconds.
      assert.ok(first.ran && second.value - first.value > 690);
    },

    async 'runOnce never re-enters'(trial) {
      const locks = await trial.connect({ reentrant: true });
      const nested = await locks.withLock('job', () => locks.runOnce('job', () => {}, options));
      assert.deepEqual(nested, { ran: false, reason: 'running' });
    },
  }),
  ...cases(['processes'], {
    async 'a replica that fires late, after the first has exited, skips that tick and runs the next'(trial) {
      const [first, second] = await Promise.all([
        trial.spawn({ ttl: trial.ttl }),
        trial.spawn({ ttl: trial.ttl }),
      ]);
      assert.equal(await first.call('runOnce', 'tick:1', 10, 60_000), 'ran');
      await first.close();
      await sleep(Math.max(2000, trial.ttl * 1.2));
      assert.equal(await second.call('runOnce', 'tick:1', 10, 60_000), 'done');
      assert.equal(await second.call('runOnce', 'tick:2', 10, 60_000), 'ran');
    },
  }),
];
