import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { doneMarks } from '@anylock/core/adapter';
import { hasFeature } from '../kit/target.js';
import { collect } from '../kit/trial.js';
import { until } from '../kit/until.js';
import { cases, PROMPTLY, rejectsWith, rivals } from './case.js';
import { link, proxied } from './proxied.js';

export const observing = [
  ...cases(['labels'], {
    async 'inspect and list show each label as given, and the token that each claim has or will get'(trial) {
      const [one, two] = await rivals(trial, { tokenOffset: 1000, owner: 'é'.repeat(128) });
      for (const [index, label] of ['l\'a"b,e:l/ \\ 😀\0\n?%|', '😀'.repeat(64), '0', undefined].entries()) {
        const name = `name-${index}`;
        const lock = await one.acquire(name, { label });
        const waiter = two.acquire(name, { label: 'next' });
        await trial.untilClaims(name, 1, 1);
        const state = await two.inspect(name);
        assert.deepEqual(await collect(one.list(name)), [state]);
        await lock.release();
        const next = await waiter;
        assert.deepEqual(
          [...state.holders, ...state.waiters].map((claim) => [claim.label, claim.token]),
          [[label, lock.token], ...(trial.target.guarantees.fifo ? [['next', next.token]] : [])],
        );
        await next.release();
      }
    },
  }),
  ...cases(['no labels'], {
    async 'an adapter that stores no labels still grants a call that has one, and shows no wrong token'(
      trial,
    ) {
      const locks = await trial.connect();
      const lock = await locks.acquire('a', { label: 'request 7' });
      const { holders } = await locks.inspect('a');
      assert.deepEqual(
        holders.map(({ label = 'request 7', token = lock.token }) => [label, token]),
        [['request 7', lock.token]],
      );
    },
  }),
  ...cases([], {
    async 'watch shows the state now and each change of holders, and takes no place in the queue'(trial) {
      const [first, second] = await Promise.all([
        trial.connect({ owner: 'first' }),
        trial.connect({ owner: 'second' }),
      ]);
      const lock = await first.acquire('a');
      const stop = new AbortController();
      const seen: string[] = [];
      const watching = (async () => {
        for await (const { holders } of second.watch('a', { signal: stop.signal }))
          seen.push(holders.map(({ owner }) => owner).join());
      })();
      const shows = (owner: string) => until(`watch shows "${owner}"`, () => seen.at(-1) === owner, PROMPTLY);
      await shows('first');
      assert.deepEqual((await first.inspect('a')).waiters, []);
      await lock.release();
      await shows('');
      await second.acquire('a');
      await shows('second');
      stop.abort();
      await watching;
      assert.deepEqual(seen, ['first', '', 'second']);
    },

    async 'check resolves on a sound backend, leaves nothing, and rejects after close'(trial) {
      const [one, two] = await rivals(trial);
      await one.withLock('first', () => {});
      await Promise.all([one.check(), one.check(), two.check()]);
      assert.deepEqual(await trial.violations(0), []);
      if (hasFeature(trial.target, 'results')) assert.deepEqual(await collect(doneMarks(one)), []);
      await one.close();
      await rejectsWith(one.check(), 'LOCK_CLOSED');
    },
  }),
  ...cases(['network'], {
    async 'check and the connection events follow an outage, and watch goes on after it'(trial) {
      const [locks, worker] = await Promise.all([
        trial.connect({ owner: 'leader' }),
        proxied(trial, { timeout: 2000 }),
      ]);
      const following = worker.call('follow', 'a');
      const sees = (what: 'events' | 'holders', last: unknown): Promise<unknown> =>
        until(`the last of the ${what} is ${JSON.stringify(last)}`, async () =>
          isDeepStrictEqual((await worker.call('seen'))[what].at(-1), last),
        );
      await sees('holders', []);
      await link(worker, 'refuse');
      await Promise.all([
        rejectsWith(worker.call('check'), 'LOCK_UNAVAILABLE'),
        sees('events', 'disconnected'),
        locks.acquire('a'),
      ]);
      await link(worker, 'heal');
      await Promise.all([sees('events', 'connected'), sees('holders', ['leader'])]);
      await worker.call('check');
      const { events, holders } = await worker.call('seen');
      assert.deepEqual(holders, [[], ['leader']]);
      assert.ok(
        events.every((event, index) => event !== events[index - 1]),
        events.join(),
      );
      await worker.call('stop');
      await following;
    },
  }),
];
