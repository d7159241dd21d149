import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LockProvider } from '@anylock/core';
import { within } from '@anylock/core/adapter';
import type { Trial } from '../kit/trial.js';
import type { Worker } from '../kit/worker.js';
import { cases, LONG_TTL } from './case.js';
import { link } from './proxied.js';

/** Its own lease is not what is tested, so a stall of this process must not end it. */
const rivalIn = (trial: Trial): Promise<LockProvider> => trial.connect({ ttl: LONG_TTL });

/** Waits in a queue and writes a mark, so that every connection and chore of the adapter has started. */
async function useFully(trial: Trial, rival: LockProvider, worker: Worker): Promise<void> {
  const lock = await rival.acquire('a');
  assert.equal(await worker.call('tryAcquire', 'a'), null);
  const queued = worker.call('acquire', 'a');
  const entered = (): never =>
    assert.fail(`It entered before the release. The rival's held is ${lock.held}.`);
  await Promise.race([trial.untilClaims('a', 1, 1), queued.then(entered)]);
  await lock.release();
  assert.ok((await queued).token > lock.token);
  await worker.call('release', 'a');
  assert.equal(await worker.call('runOnce', `job ${lock.token}`, 0, 60_000), 'ran');
}

async function freezeBetweenCalls(trial: Trial, dropsSockets: boolean): Promise<void> {
  const [locks, worker] = await Promise.all([rivalIn(trial), trial.spawn({ proxy: dropsSockets })]);
  await useFully(trial, locks, worker);
  if (dropsSockets) await link(worker, 'forget');
  await trial.freeze(worker);
  await sleep(trial.ttl * 1.5); // Past any session of its own.
  worker.resume();
  await useFully(trial, locks, worker);
}

export const idle = [
  ...cases(['network', 'rest'], {
    async 'an idle provider sends nothing, not even after a hang-up, and its next call works'(trial) {
      const [locks, worker] = await Promise.all([rivalIn(trial), trial.spawn({ proxy: true })]);
      await useFully(trial, locks, worker);
      await sleep(trial.ttl);
      const before = await worker.call('traffic');
      assert.ok(before.bytes > 0);
      await sleep(trial.ttl * 0.6);
      await link(worker, 'reset');
      await sleep(trial.ttl * 0.6);
      assert.deepEqual(await worker.call('traffic'), before);
      await useFully(trial, locks, worker);
      await worker.call('acquire', 'a');
      await worker.call('nextRenewal');
      await worker.call('release', 'a');
    },
  }),
  ...cases(['processes', 'rest'], {
    async 'a provider with no claim lets its process exit, though nobody closed it'(trial) {
      const [locks, worker] = await Promise.all([rivalIn(trial), trial.spawn({ ttl: LONG_TTL })]);
      await useFully(trial, locks, worker);
      assert.equal(await within(4000, worker.leave()), 0);
    },
  }),
  ...cases(['processes'], {
    'a process that is frozen between calls carries on with every guarantee': (trial) =>
      freezeBetweenCalls(trial, false),
  }),
  ...cases(['processes', 'network'], {
    'a process that is frozen between calls carries on, though its sockets were dropped silently': (trial) =>
      freezeBetweenCalls(trial, true),
  }),
  ...cases(['no rest'], {
    async 'an adapter that never rests works after an idle time'(trial) {
      const [locks, rival] = await Promise.all([trial.connect(), trial.connect()]);
      await locks.withLock('a', () => {});
      await Promise.all([rival.acquire('a'), sleep(trial.ttl)]);
      assert.equal(await locks.tryAcquire('a'), null);
      assert.ok(await locks.tryAcquire('b'));
    },
  }),
];
