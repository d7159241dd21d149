import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../kit/until.js';
import { cases, Room, rejectsWith, rivals, times } from './case.js';

const shared = { mode: 'shared' } as const;

export const sharing = [
  ...cases([], {
    async 'readers overlap, and exclude writers both ways'(trial) {
      const [one, two] = await rivals(trial);
      const readers = await Promise.all(times(40, (index) => (index % 2 ? one : two).acquire('a', shared)));
      assert.equal((await one.inspect('a')).holders.filter(({ mode }) => mode === 'shared').length, 40);
      assert.equal(await one.tryAcquire('a'), null);
      const writer = one.acquire('a');
      await Promise.all(readers.map((reader) => reader.release()));
      const { token } = await writer;
      assert.ok(readers.every((reader) => reader.token < token));
      assert.equal(await two.tryAcquire('a', shared), null);
    },
  }),
  ...cases(['fifo'], {
    async 'a queued writer is not starved, and the readers behind it enter together'(trial) {
      const [one, two] = await rivals(trial);
      const reader = await one.acquire('a', shared);
      const writer = two.acquire('a');
      await trial.untilClaims('a', 1, 1);
      assert.equal(await one.tryAcquire('a', shared), null);
      const later = times(3, () => one.acquire('a', shared));
      await trial.untilClaims('a', 1, 4);
      await reader.release();
      await (await writer).release();
      assert.ok((await Promise.all(later)).every((lock) => lock.held));
    },
  }),
  ...cases(['processes'], {
    async 'each reader has a lease of its own'(trial) {
      const [locks, doomed] = await Promise.all([
        trial.connect({ ttl: trial.ttl }),
        trial.spawn({ ttl: trial.ttl }),
      ]);
      await doomed.call('acquire', 'a', shared);
      const reader = await locks.acquire('a', shared);
      await trial.untilClaims('a', 2);
      await doomed.kill();
      await trial.untilClaims('a', 1, 0, trial.ttl * 2);
      assert.equal(await locks.tryAcquire('a'), null);
      await reader.release();
      assert.ok(await locks.tryAcquire('a'));
    },
  }),
  ...cases(['permits'], {
    async 'a semaphore fills up, and never has one too many'(trial) {
      const providers = await Promise.all(times(3, () => trial.connect()));
      const room = new Room();
      const stay = (): Promise<unknown> =>
        until('it has been full', () => room.most >= 3).then(() => sleep(2));
      await Promise.all(
        providers.flatMap((locks) =>
          times(15, () => locks.withLock('a', () => room.visit(stay), { permits: 3 })),
        ),
      );
      assert.equal(room.most, 3);
    },
  }),
  ...cases(['permits', 'fifo'], {
    async 'any holder of a semaphore makes room for exactly one waiter'(trial) {
      const [one, two] = await rivals(trial);
      const holders = await Promise.all(times(3, () => one.acquire('a', { permits: 3 })));
      const entered: number[] = [];
      times(4, (index) =>
        two.acquire('a', { permits: 3 }).then(
          () => entered.push(index),
          () => {},
        ),
      );
      for (const [released, index] of [0, 2, 1].entries()) {
        await trial.untilClaims('a', 3, 4 - released);
        await holders[index]?.release();
        await until('the next has entered', () => entered.length > released);
        assert.deepEqual(entered, times(released + 1, Number));
      }
    },
  }),
  ...cases(['permits', 'processes'], {
    async "a dead holder's permit returns after one ttl"(trial) {
      const [locks, doomed] = await Promise.all([
        trial.connect({ ttl: trial.ttl }),
        trial.spawn({ ttl: trial.ttl }),
      ]);
      const kept = await locks.acquire('a', { permits: 2 });
      await doomed.call('acquire', 'a', { permits: 2 });
      await doomed.kill();
      await locks.acquire('a', { permits: 2, wait: trial.ttl * 2 + 500 });
      assert.ok(kept.held);
    },
  }),
  ...cases(['no permits'], {
    async 'a backend that cannot count permits says so'(trial) {
      await rejectsWith((await trial.connect()).acquire('a', { permits: 2 }), 'LOCK_UNSUPPORTED');
    },
  }),
];
