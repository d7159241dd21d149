import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Trial } from '../kit/trial.js';
import { cases, LONG_TTL, Room, rivals, times } from './case.js';

/** Starts this many processes at once, each of which takes one name a few times. `Trial.run` checks the history. */
export async function startTogether(trial: Trial, processes: number): Promise<void> {
  const rounds = 5;
  await Promise.all(
    times(processes, async () => {
      // So many starting at once can starve each other of processor time.
      const worker = await trial.spawn({ ttl: LONG_TTL, timeout: 30_000 });
      await worker.call(
        'churn',
        times(2, () => ({ name: 'a', hold: 4, rounds })),
      );
    }),
  );
  assert.equal(trial.holds.size, processes * 2 * rounds);
}

export const exclusion = [
  ...cases([], {
    async 'the provider states the guarantees that the suite holds it to'(trial) {
      assert.deepEqual({ ...(await trial.connect()).guarantees }, trial.target.guarantees);
    },

    async 'fifty callers of one provider go in one at a time'(trial) {
      const locks = await trial.connect();
      const room = new Room();
      await Promise.all(times(50, () => locks.withLock('a', () => room.visit(() => sleep(1)))));
      assert.equal(room.most, 1);
    },

    async 'tokens rise across providers, also after the name has been idle'(trial) {
      const providers = await Promise.all(times(3, () => trial.connect()));
      const tokens: number[] = [];
      for (let round = 0; round < 3; round++) {
        const calls = providers.flatMap((locks) =>
          times(5, () => locks.withLock('a', (lock) => tokens.push(lock.token))),
        );
        await Promise.all(calls);
      }
      assert.ok(tokens.every(Number.isSafeInteger));
      assert.deepEqual(
        tokens,
        [...new Set(tokens)].sort((a, b) => a - b),
      );
    },

    async 'tokenOffset is added to tokens'(trial) {
      const [plain, offset] = await Promise.all([trial.connect(), trial.connect({ tokenOffset: 4e15 })]);
      const before = await plain.withLock('a', (lock) => lock.token);
      assert.ok((await offset.withLock('a', (lock) => lock.token)) > before + 4e15);
    },

    async 'the watchdog keeps a hold and a place in the queue for longer than the ttl'(trial) {
      const [locks, rival] = await rivals(trial, { ttl: trial.ttl });
      let renewals = 0;
      locks.on('renewed', () => renewals++);
      const lock = await locks.acquire('a');
      const next = rival.withLock('a', (second) => [lock.held, second.token > lock.token]);
      await sleep(trial.ttl * 2.2);
      assert.ok(lock.held && !lock.signal.aborted);
      assert.ok(lock.remaining > 0 && lock.remaining < trial.ttl);
      assert.ok(renewals >= 2);
      await trial.untilClaims('a', 1, 1);
      await lock.release();
      assert.deepEqual(await next, [false, true]);
    },
  }),
  ...cases(['processes'], {
    async 'client clocks and time zones do not matter'(trial) {
      const [ahead, behind] = await Promise.all([
        trial.spawn({ ttl: trial.ttl, skew: 3_600_000, timeZone: 'Pacific/Kiritimati' }),
        trial.spawn({ ttl: trial.ttl, skew: -3_600_000, timeZone: 'America/St_Johns' }),
      ]);
      await Promise.all([behind.call('acquire', 'a'), ahead.call('acquire', 'b')]);
      await sleep(trial.ttl * 1.2);
      assert.equal(await ahead.call('tryAcquire', 'a'), null);
      assert.equal(await behind.call('held', 'a'), true);
      await ahead.kill();
      await behind.call('acquire', 'b', { wait: trial.ttl * 3 });
    },
  }),
];

export const crowds = [
  ...cases([], {
    async 'a thousand names taken at once are each held, and none twice'(trial) {
      const [locks, rival] = await rivals(trial);
      const held = await Promise.all(times(1000, (index) => locks.acquire(`name-${index}`)));
      const tries = await Promise.all(held.map((lock) => rival.tryAcquire(lock.name)));
      assert.deepEqual(new Set(tries), new Set([null]));
      await Promise.all(held.map((lock) => lock.release()));
      assert.deepEqual(await trial.violations(), []);
    },
  }),
  ...cases(['processes'], {
    async 'processes that start together take turns'(trial) {
      await startTogether(trial, 4);
    },
  }),
];
