import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fleet, seededRandom } from '../kit/fleet.js';
import { hostTime } from '../kit/history.js';
import { cases, isLost, LONG_TTL, PROMPTLY, rejectsWith } from './case.js';
import { link, proxied, rivalAndProxied } from './proxied.js';

export const network = [
  ...cases(['network'], {
    async 'a cut-off holder is told before its rival enters'(trial) {
      const [locks, holder] = await rivalAndProxied(trial);
      await holder.call('holdUnwatched', 'a');
      const told = holder.call('told', 'a');
      await holder.call('nextRenewal');
      await link(holder, 'silence');
      const enteredAt = await locks.withLock('a', hostTime);
      assert.ok((await told) < enteredAt);
      await link(holder, 'heal');
      await isLost(holder.call('release', 'a'));
    },

    async 'a hold survives a reset connection and a reply cut in mid-frame'(trial) {
      const holder = await proxied(trial, { ttl: trial.ttl * 2 });
      await holder.call('acquire', 'a');
      await link(holder, 'reset');
      await holder.call('nextRenewal');
      await link(holder, 'cutMidFrame');
      await sleep(trial.ttl * 2); // A whole lease, which only a renewal after the cut can outlast.
      await holder.call('release', 'a');
      await trial.untilClaims('a', 0);
    },

    async 'an outage is never busy, every call ends, and the provider recovers by itself'(trial) {
      const [locks, worker] = await rivalAndProxied(trial, { ttl: LONG_TTL, timeout: 2000 });
      await Promise.all([locks.acquire('taken'), worker.call('acquire', 'mine')]);
      const queued = worker.call('acquire', 'taken', { wait: 3000 });
      await trial.untilClaims('taken', 1, 1);
      await link(worker, 'silence');
      await Promise.all([
        rejectsWith(queued, 'LOCK_UNAVAILABLE'),
        rejectsWith(worker.call('tryAcquire', 'a'), 'LOCK_UNAVAILABLE'),
        rejectsWith(worker.call('acquire', 'b', { wait: Infinity }), 'LOCK_UNAVAILABLE'),
        rejectsWith(worker.call('acquire', 'c', { wait: 10 }), 'LOCK_UNAVAILABLE'),
        worker.call('release', 'mine'),
      ]);
      await link(worker, 'reset', 'heal');
      await trial.untilClaims('mine', 0, 0, PROMPTLY * 2);
      await worker.call('acquire', 'a');
    },

    async 'a queued caller rides out an outage longer than its ttl'(trial) {
      const [locks, worker] = await rivalAndProxied(trial);
      const lock = await locks.acquire('a');
      const queued = worker.call('acquire', 'a');
      await trial.untilClaims('a', 1, 1);
      // By the time this is answered, so is the call above.
      assert.equal(await worker.call('tryAcquire', 'a'), null);
      await link(worker, 'refuse');
      await Promise.all([sleep(trial.ttl * 1.5), trial.untilClaims('a', 1, 0)]);
      await lock.release();
      await link(worker, 'heal');
      assert.ok((await queued).token > lock.token);
    },

    async 'a grant whose reply comes after an abort is undone at once'(trial) {
      const worker = await proxied(trial, { ttl: LONG_TTL });
      await link(worker, 'holdReplies');
      const call = worker.call('acquire', 'a');
      await trial.untilClaims('a', 1);
      await worker.call('stop');
      await assert.rejects(call, { code: 'AbortError' });
      await link(worker, 'heal');
      await trial.untilClaims('a', 0, 0, PROMPTLY);
    },

    async 'an acquire whose reply is lost makes one claim, and a release whose reply is lost is no loss'(
      trial,
    ) {
      const worker = await proxied(trial, { ttl: LONG_TTL });
      /** Says whether the request took effect before its reply was lost. */
      const loseReply = async (send: () => Promise<unknown>, holders: number): Promise<boolean> => {
        await link(worker, 'holdReplies');
        const call = send();
        const landed = await trial.untilClaims('a', holders, 0, 1500).then(
          () => true,
          () => false,
        );
        await link(worker, 'reset', 'heal');
        await call;
        await trial.untilClaims('a', holders, 0, PROMPTLY);
        return landed;
      };
      // A request is not sent while an earlier one's reply is held back, and then the fault must be staged again.
      const staged = { acquire: false, release: false };
      for (let round = 0; round < 5 && !(staged.acquire && staged.release); round++) {
        if (await loseReply(() => worker.call('acquire', 'a', { wait: PROMPTLY }), 1)) staged.acquire = true;
        if (await loseReply(() => worker.call('release', 'a'), 0)) staged.release = true;
        await worker.call('acquire', 'a');
        await worker.call('release', 'a');
      }
      assert.deepEqual(staged, { acquire: true, release: true });
    },

    async 'a failed try whose clean-up also fails is cleaned up once the backend is back'(trial) {
      const [locks, worker] = await rivalAndProxied(trial, { ttl: LONG_TTL, timeout: 2000 });
      await link(worker, 'holdReplies');
      const call = worker.call('tryAcquire', 'a');
      await trial.untilClaims('a', 1);
      await link(worker, 'refuse');
      await rejectsWith(call, 'LOCK_UNAVAILABLE');
      await worker.call('untilLink', 'refusal');
      await link(worker, 'heal');
      await locks.acquire('a', { wait: PROMPTLY });
    },
  }),
  ...cases(['network', 'fifo'], {
    async 'a waiter whose wake-up was lost with its connection enters once it has reconnected'(trial) {
      const [locks, worker] = await rivalAndProxied(trial, { ttl: LONG_TTL });
      const lock = await locks.acquire('a');
      const queued = worker.call('acquire', 'a', { wait: PROMPTLY * 1.5 });
      await trial.untilClaims('a', 1, 1);
      await link(worker, 'holdReplies');
      await lock.release();
      await Promise.all([trial.untilClaims('a', 1, 0), worker.call('untilLink', 'held reply')]);
      await link(worker, 'reset', 'heal');
      await queued;
    },
  }),
  ...cases(['processes'], {
    async 'there is one holder through each client-side fault in turn, under load'(trial) {
      const fleet = await Fleet.start(trial, { size: 2 });
      const random = seededRandom(1);
      for (const [index, fault] of Object.values(fleet.faults).entries()) {
        await fault(fleet, index % fleet.size, random);
        await fleet.progress();
      }
      assert.deepEqual(await fleet.finish(), []);
    },
  }),
];
