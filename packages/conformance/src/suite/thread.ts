import assert from 'node:assert/strict';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { LockProvider } from '@anylock/core';
import type { Block } from '../kit/commands.js';
import { hostTime } from '../kit/history.js';
import type { Worker } from '../kit/worker.js';
import { cases, isLost, isUnsupported, LONG_TTL, rejectsWith } from './case.js';

const threaded = { thread: true };

/** Keeps the holder of `a` blocked until its rival has entered, and checks that it could tell in time. */
async function blockUntilLost(
  holder: Worker,
  rival: LockProvider,
  how: { ms?: number; cut?: boolean },
): Promise<Block> {
  const folder = await mkdtemp(join(tmpdir(), 'anylock-gate-'));
  try {
    const gate = join(folder, 'open');
    const blocked = holder.call('block', 'a', { ...how, gate });
    const enteredAt = await rival.withLock('a', hostTime);
    await writeFile(gate, '');
    const block = await blocked;
    assert.deepEqual([block.held, block.aborted], [false, true]);
    assert.ok(block.heldUntil < enteredAt);
    return block;
  } finally {
    await rm(folder, { recursive: true });
  }
}

export const thread = [
  ...cases(['thread', 'processes'], {
    async 'with a thread, a hold and a place in a queue outlast a block of three ttls'(trial) {
      const [locks, worker] = await Promise.all([trial.connect({ ttl: LONG_TTL }), trial.spawn(threaded)]);
      const [other] = await Promise.all([locks.acquire('b'), worker.call('acquire', 'a')]);
      const queued = worker.call('acquire', 'b');
      const rival = locks.withLock('a', hostTime);
      await Promise.all([trial.untilClaims('a', 1, 1), trial.untilClaims('b', 1, 1)]);
      const place = (await locks.inspect('b')).waiters;
      const { held, aborted, heldUntil } = await worker.call('block', 'a', { ms: trial.ttl * 3 });
      assert.deepEqual({ held, aborted }, { held: true, aborted: false });
      assert.deepEqual((await locks.inspect('b')).waiters, place);
      await Promise.all([worker.call('release', 'a'), other.release(), queued]);
      assert.ok((await rival) > heldUntil);
    },

    async 'with a thread, renewal stops after maxBlock, and the loss says so'(trial) {
      const maxBlock = trial.ttl * 0.6;
      const [locks, holder] = await Promise.all([trial.connect(), trial.spawn({ ...threaded, maxBlock })]);
      await holder.call('acquire', 'a');
      const { from, heldUntil } = await blockUntilLost(holder, locks, {});
      assert.ok(heldUntil - from > maxBlock);
      await isLost(holder.call('release', 'a'), /maxBlock/);
      await holder.call('acquire', 'a');
      await holder.call('nextRenewal');
      await holder.call('release', 'a');
    },

    async 'with a thread, a crash of that thread ends its holds and waits, and the next call works'(trial) {
      const [locks, worker] = await Promise.all([trial.connect({ ttl: LONG_TTL }), trial.spawn(threaded)]);
      const [{ token }] = await Promise.all([worker.call('acquire', 'a'), locks.acquire('b')]);
      const queued = worker.call('acquire', 'b');
      await trial.untilClaims('b', 1, 1);
      assert.equal(await worker.call('crashThread'), 1);
      assert.equal(await worker.call('held', 'a'), false);
      await rejectsWith(queued, 'LOCK_UNAVAILABLE', /thread/);
      await isLost(worker.call('release', 'a'), /thread/);
      assert.ok((await worker.call('acquire', 'a')).token > token);
      assert.equal(await worker.close(), 0);
    },

    async 'with a thread, a frozen process still loses its lock, and knows as soon as it runs'(trial) {
      const [locks, holder] = await Promise.all([trial.connect({ ttl: LONG_TTL }), trial.spawn(threaded)]);
      await holder.call('acquire', 'a');
      await trial.freeze(holder);
      const lock = await locks.acquire('a');
      const held = holder.call('held', 'a');
      holder.resume();
      assert.equal(await held, false);
      await isLost(holder.call('release', 'a'));
      assert.equal(await holder.call('tryAcquire', 'a'), null);
      await lock.release();
    },
  }),
  ...cases(['thread', 'network'], {
    async 'with a thread, a partition during a block makes held false before any await'(trial) {
      const [locks, holder] = await Promise.all([trial.connect(), trial.spawn({ ...threaded, proxy: true })]);
      await holder.call('acquire', 'a');
      const { from, heldUntil } = await blockUntilLost(holder, locks, { ms: trial.ttl, cut: true });
      assert.ok(heldUntil - from > trial.ttl);
      await isLost(holder.call('release', 'a'), /backend was silent/);
    },
  }),
  ...cases(['no thread'], {
    async 'an adapter that cannot run on a thread says so'(trial) {
      await isUnsupported(trial.connect(threaded), /thread/);
    },
  }),
];
