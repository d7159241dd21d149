import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { createMemoryLockProvider, type Lock, type LockProvider } from '@anylock/core';
import { hostTime } from '../kit/history.js';
import { until } from '../kit/until.js';
import { cases, isInvalid, isLost, isUnsupported, LONG_TTL, PROMPTLY, rivals, times } from './case.js';
import { link, rivalAndProxied } from './proxied.js';

const TEN_MINUTES = 600_000;

/** Waits for the lock, and notes whether it has been let in. */
function queueFor(locks: LockProvider, name: string): { entered: boolean; lock: Promise<Lock> } {
  const waiter = { entered: false, lock: locks.acquire(name) };
  waiter.lock.then(
    () => Object.assign(waiter, { entered: true }),
    () => {},
  );
  return waiter;
}

export const handOver = [
  ...cases(['transfer', 'processes'], {
    async "a detached lock outlives its giver, and its adopter's death frees it after one ttl"(trial) {
      const [locks, giver, adopter] = await Promise.all([trial.connect(), trial.spawn(), trial.spawn()]);
      const { token } = await giver.call('acquire', 'a');
      const waiter = queueFor(locks, 'a');
      const ticket = await giver.call('detach', 'a', TEN_MINUTES);
      assert.equal(await giver.close(), 0);
      await sleep(trial.ttl * 1.3); // Past any lease of the giver's.
      assert.equal((await adopter.call('adopt', ticket)).token, token);
      assert.equal(waiter.entered, false);
      await adopter.kill();
      await until('the waiter has entered', () => waiter.entered, trial.ttl * 2 + 500);
      assert.ok((await waiter.lock).token > token);
    },
  }),
  ...cases(['transfer'], {
    async 'no waiter slips in while a lock is detached and adopted again and again'(trial) {
      const [one, two] = await rivals(trial);
      let lock = await one.acquire('a');
      const { token } = lock;
      // The giver's own waiter is the one that a release would hand the lock to.
      const waiters = [queueFor(one, 'a')];
      await trial.untilClaims('a', 1, 1);
      waiters.push(queueFor(two, 'a'));
      await trial.untilClaims('a', 1, 2);
      let used: string | undefined;
      for (const adopter of [two, one, one, two, two, one, two]) {
        const given = lock;
        const ticket = await given.detach({ ttl: TEN_MINUTES });
        await given.release();
        assert.deepEqual([given.held, given.signal.aborted], [false, false]);
        if (used) await isLost(adopter.adopt(used));
        lock = await adopter.adopt(ticket);
        used = ticket;
        assert.equal(lock.token, token);
      }
      await sleep(trial.ttl * 1.1); // Only a renewed hold outlasts this.
      assert.deepEqual([lock.held, ...waiters.map(({ entered }) => entered)], [true, false, false]);
      await lock.release();
      await Promise.all(waiters.map(async (waiter) => (await waiter.lock).release()));
      assert.deepEqual(await trial.violations(), []);
    },

    async 'of several adopters at once, exactly one gets the lock'(trial) {
      const [one, two] = await rivals(trial, { ttl: LONG_TTL });
      const race = async (name: string): Promise<void> => {
        const ticket = await (await one.acquire(name)).detach({ ttl: TEN_MINUTES });
        const outcomes = await Promise.allSettled([one, two, two].map((locks) => locks.adopt(ticket)));
        const codes = outcomes.flatMap((each) => (each.status === 'rejected' ? [each.reason.code] : []));
        assert.deepEqual(codes, ['LOCK_LOST', 'LOCK_LOST']);
        assert.equal(await one.tryAcquire(name), null);
        for (const each of outcomes) if (each.status === 'fulfilled') await each.value.release();
        await isLost(two.adopt(ticket));
      };
      await Promise.all(times(10, (index) => race(`name-${index}`)));
      assert.deepEqual(await trial.violations(PROMPTLY), []);
    },

    async 'a detached lock ends after its own ttl and no sooner, and a late adopter is told'(trial) {
      const [giver, rival] = await rivals(trial, { ttl: LONG_TTL });
      const [unwanted, wanted] = await Promise.all([giver.acquire('unwanted'), giver.acquire('wanted')]);
      const lapsed = await unwanted.detach({ ttl: 700 });
      const detachedAt = hostTime();
      const ticket = await wanted.detach({ ttl: 1000 });
      const next = await rival.acquire('wanted', { wait: PROMPTLY * 2 });
      assert.ok(hostTime() - detachedAt > 990 && next.token > wanted.token);
      await trial.untilClaims('unwanted', 0, 0, PROMPTLY);
      await Promise.all([isLost(giver.adopt(ticket)), isLost(rival.adopt(lapsed))]);
      await next.release();
    },

    async 'forceRelease ends a detached lock, and one that was forced out cannot be detached'(trial) {
      const [locks, operator] = await rivals(trial, { ttl: LONG_TTL });
      const ticket = await (await locks.acquire('a')).detach({ ttl: '30d' });
      assert.equal((await operator.inspect('a')).holders[0]?.detached, true);
      assert.equal(await operator.forceRelease('a'), 1);
      await isLost(locks.adopt(ticket));
      const evicted = await locks.acquire('a');
      await operator.forceRelease('a');
      await isLost(evicted.detach({ ttl: TEN_MINUTES }));
      assert.deepEqual(await trial.violations(PROMPTLY), []);
    },

    async 'a malformed ticket or ttl is invalid, and harms no lock'(trial) {
      const locks = await trial.connect({ ttl: LONG_TTL });
      const lock = await locks.acquire('a');
      for (const ttl of [0, -1, NaN, Infinity, 'soon', undefined])
        await isInvalid(lock.detach({ ttl: ttl as number }));
      const ticket = await lock.detach({ ttl: TEN_MINUTES });
      for (const bad of ['', 'a', ticket.slice(0, -1), ticket.replace('.', '.A'), undefined, 7])
        await isInvalid(locks.adopt(bad as string));
      await (await locks.adopt(ticket)).release();
    },
  }),
  ...cases(['transfer', 'permits', 'weights', 'labels'], {
    async "a hand-over keeps a claim's share, label and place, and shows its new owner"(trial) {
      const [giver, adopter] = await Promise.all([
        trial.connect({ ttl: LONG_TTL }),
        trial.connect({ ttl: LONG_TTL, owner: 'adopter' }),
      ]);
      const heavy = await giver.acquire('a', { permits: 5, weight: 3, label: 'job 7' });
      await giver.acquire('a', { permits: 5 });
      const [first, second] = (await giver.inspect('a')).holders;
      const ticket = await heavy.detach({ ttl: TEN_MINUTES });
      assert.deepEqual((await adopter.inspect('a')).holders, [{ ...first, detached: true }, second]);
      assert.equal(await adopter.tryAcquire('a', { permits: 5, weight: 2 }), null);
      const adopted = await adopter.adopt(ticket);
      const [now, next] = (await giver.inspect('a')).holders;
      assert.deepEqual([{ ...now, since: first?.since }, next], [{ ...first, owner: 'adopter' }, second]);
      assert.equal(await giver.tryAcquire('a', { permits: 5, weight: 2 }), null);
      await adopted.release();
      assert.ok(await giver.tryAcquire('a', { permits: 5, weight: 4 }));
    },
  }),
  ...cases(['transfer', 'network'], {
    async 'a hand-over goes through when the reply to detach is lost, and the reply to adopt'(trial) {
      const [locks, worker] = await rivalAndProxied(trial, { ttl: LONG_TTL, timeout: LONG_TTL });
      const { token } = await worker.call('acquire', 'a');
      const waiter = queueFor(locks, 'a');
      /** Slows the link, and cuts it once the step shows in the store. That may take the adapter several requests. */
      const loseReply = async <T>(send: () => Promise<T>, detached: true | undefined, delay: number) => {
        await worker.call('link', 'delay', delay);
        let answered = false;
        const call = send().finally(() => {
          answered = true;
        });
        call.catch(() => {});
        const landed = async (): Promise<boolean> =>
          answered || (await locks.inspect('a')).holders[0]?.detached === detached;
        await until('the step has taken effect', landed);
        await link(worker, 'reset');
        const lost = !answered;
        await link(worker, 'heal');
        return { lost, value: await call };
      };
      // On a busy machine the reply can be quicker than the cut, and then the fault must be staged again.
      const staged = { detach: false, adopt: false };
      for (let delay = 150; delay < 1000 && !(staged.detach && staged.adopt); delay *= 1.5) {
        const given = await loseReply(() => worker.call('detach', 'a', TEN_MINUTES), true, delay);
        const taken = await loseReply(() => worker.call('adopt', given.value), undefined, delay);
        staged.detach ||= given.lost;
        staged.adopt ||= taken.lost;
        assert.deepEqual([taken.value.token, waiter.entered], [token, false]);
        await trial.untilClaims('a', 1, 1);
      }
      assert.deepEqual(staged, { detach: true, adopt: true });
      await worker.call('release', 'a');
      await until('the waiter has entered', () => waiter.entered, PROMPTLY);
    },
  }),
  ...cases(['no transfer'], {
    async 'a backend that cannot hand a lock over says so, and the hold goes on'(trial) {
      const [locks, rival] = await rivals(trial, { ttl: LONG_TTL });
      const lock = await locks.acquire('a');
      await isUnsupported(lock.detach({ ttl: TEN_MINUTES }), /detach/);
      assert.deepEqual([lock.held, await rival.tryAcquire('a')], [true, null]);
      await lock.release();
      await using elsewhere = await createMemoryLockProvider('memory:', { namespace: trial.namespace });
      const ticket = await (await elsewhere.acquire('a')).detach({ ttl: 100 });
      await isUnsupported(locks.adopt(ticket), /detached/);
    },
  }),
];
