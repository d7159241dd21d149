import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  bridge,
  createMemoryLockProvider,
  elect,
  type HeldLocks,
  type Lock,
  type LockPolicy,
  type LockProvider,
  switchable,
  type Term,
  withLocks,
} from '@anylock/core';
import { hostTime } from '../kit/history.js';
import type { Trial } from '../kit/trial.js';
import { until } from '../kit/until.js';
import { aborted, cases, isInvalid, isLost, Room, rejectsWith, rivals, times } from './case.js';

/** The backend that a bridge leads to. */
function nextBackend({ namespace }: Trial): Promise<LockProvider> {
  return createMemoryLockProvider('memory:next', { namespace });
}

export const recipes = [
  ...cases([], {
    async 'withLocks makes progress in opposite orders, and does not block itself'(trial) {
      const [one, two] = await rivals(trial);
      const room = new Room();
      const visit = (): Promise<void> => room.visit(() => sleep(1));
      await Promise.all(
        times(20, (index) =>
          index % 2 ? withLocks(one, ['a', 'b'], visit) : withLocks(two, ['b', 'a'], visit),
        ),
      );
      assert.equal(room.most, 1);
      assert.deepEqual(await withLocks(one, ['b', 'a', 'b'], ({ locks }) => locks.map(({ name }) => name)), [
        'b',
        'a',
      ]);
    },

    async 'withLocks holds all or nothing'(trial) {
      const [locks, rival] = await Promise.all([trial.connect({ reentrant: true }), trial.connect()]);
      const taken = await rival.acquire('b');
      await rejectsWith(
        withLocks(locks, ['a', 'b'], () => assert.fail('it ran'), { wait: 100 }),
        'LOCK_TIMEOUT',
      );
      await (await rival.acquire('a', { wait: 0 })).release();
      await taken.release();
      await isLost(
        withLocks(locks, ['a', 'b'], ({ signal }) => rival.forceRelease('a').then(() => aborted(signal))),
      );
      await locks.withLock('b', () => isInvalid(withLocks(locks, ['a', 'b'], () => {})));
    },

    async 'a leader leads until it resigns or its provider closes, and its successor waits for it to settle'(
      trial,
    ) {
      const [one, two] = await rivals(trial);
      const room = new Room();
      const tokens: number[] = [];
      const lead = ({ token, signal }: Term): Promise<void> => {
        tokens.push(token);
        return room.visit(() => aborted(signal).then(() => sleep(100)));
      };
      const first = elect(one, 'leader', lead);
      await until('there is a leader', () => tokens.length === 1);
      const resign = new AbortController();
      const second = elect(two, 'leader', lead, { signal: resign.signal });
      await Promise.all([one.close(), first]);
      await until('there is a successor', () => tokens.length === 2);
      resign.abort();
      await second;
      assert.equal(room.most, 1);
      assert.ok(Number(tokens[1]) > Number(tokens[0]));
      await assert.rejects(
        elect(two, 'leader', () => Promise.reject(new Error('its own'))),
        /its own/,
      );
      await trial.untilClaims('leader', 0);
    },

    async 'switchable follows its policy at each call, and a busy lock is no outage'(trial) {
      let policy: LockPolicy = 'enforce';
      const locks = switchable(await trial.connect(), () => policy);
      assert.equal((await locks.acquire('a')).bypassed, false);
      policy = 'bypass-on-outage';
      await rejectsWith(locks.acquire('a', { wait: 20 }), 'LOCK_TIMEOUT');
      policy = 'bypass';
      const lock = await locks.acquire('a');
      assert.deepEqual([lock.bypassed, lock.held], [true, false]);
      assert.throws(() => lock.token, { code: 'LOCK_INVALID' });
      policy = 'reject';
      await rejectsWith(locks.acquire('b'), 'LOCK_UNAVAILABLE');
    },

    async 'a bridge excludes users of either backend, and is lost with either'(trial) {
      const [oldOnly, nextOnly] = await Promise.all([trial.connect(), nextBackend(trial)]);
      await using bridged = bridge(await trial.connect(), await nextBackend(trial));
      for (const side of [oldOnly, nextOnly]) {
        assert.equal(await side.withLock('a', () => bridged.tryAcquire('a')), null);
        const lock = await bridged.acquire('a');
        assert.equal(await side.tryAcquire('a'), null);
        await side.forceRelease('a');
        await aborted(lock.signal);
        await isLost(lock.release());
      }
      const job = bridged.runOnce('job', () => oldOnly.forceRelease('job'), { remember: 60_000 });
      await isLost(job);
      assert.equal((await nextOnly.runOnce('job', () => {}, { remember: 1 })).ran, true);
      await nextOnly.close();
    },

    async 'a bridge shows and evicts every reader, though all have the same owner'(trial) {
      const oldOnly = await trial.connect();
      await using bridged = bridge(await trial.connect(), await nextBackend(trial));
      const readers = await Promise.all(
        [oldOnly, bridged].map((side) => side.acquire('a', { mode: 'shared' })),
      );
      assert.equal((await bridged.inspect('a')).holders.length, 2);
      assert.equal(await bridged.forceRelease('a'), 2);
      await Promise.all(readers.map(({ signal }) => aborted(signal)));
    },

    async 'a signal that was taken early is right straight after a pause, from recipes too'(trial) {
      const locks = await trial.connect();
      await using bridged = bridge(await trial.connect(), await nextBackend(trial));
      const looks: ((signal: AbortSignal) => void)[] = [
        (signal) => assert.ok(signal.aborted),
        (signal) => assert.equal(signal.reason?.code, 'LOCK_LOST'),
        (signal) => assert.throws(() => signal.throwIfAborted(), { code: 'LOCK_LOST' }),
      ];
      for (const look of looks) {
        const pause = (held: Lock | HeldLocks): void => {
          const { signal } = held;
          ('locks' in held ? held.locks[1] : held)?.extend(1);
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);
          look(signal);
          assert.equal(held.held, false);
        };
        await isLost(locks.withLock('a', pause));
        await isLost(bridged.withLock('a', pause));
        await isLost(withLocks(locks, ['a', 'b'], pause));
      }
    },

    async 'a provider behind a Proxy works as it does without'(trial) {
      const locks = new Proxy(await trial.connect({ reentrant: true }), {});
      const nested = (): Promise<void> => withLocks(locks, ['a', 'b'], () => {});
      await isInvalid(locks.withLock('b', nested));
      const terms: Term[] = [];
      const campaign = elect(locks, 'leader', (term) => terms.push(term));
      await until('it leads', () => terms[0]?.held);
      await Promise.all([locks.close({ grace: '60s' }), campaign]);
      assert.equal(terms[0]?.signal.reason.code, 'LOCK_CLOSED');
    },
  }),
  ...cases(['network'], {
    async 'terms never overlap through outages shorter and longer than the ttl, and a leader emerges'(trial) {
      const candidates = await Promise.all(times(2, () => trial.spawn({ proxy: true, ttl: trial.ttl })));
      for (const candidate of candidates) candidate.call('campaign', 'leader');
      for (const ttls of [0.3, 1, 2, 0]) {
        const since = hostTime() + 200;
        await until('one leads', () =>
          [...trial.holds.values()].some((term) => !term.toldAt && term.until > since),
        );
        await Promise.all(candidates.map((candidate) => candidate.call('link', 'silence')));
        await sleep(trial.ttl * ttls);
        await Promise.all(candidates.map((candidate) => candidate.call('link', 'heal')));
      }
      assert.ok(trial.holds.size >= 2);
    },
  }),
];
