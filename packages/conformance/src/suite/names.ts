import assert from 'node:assert/strict';
import type { AcquireOptions } from '@anylock/core';
import { purge } from '@anylock/core/adapter';
import { collect } from '../kit/trial.js';
import { cases, isInvalid, rejectsWith, rivals } from './case.js';

// biome-ignore format: a table
const AWKWARD_NAMES = [
  // Alike once a path, a collation or an encoding has had its way with them.
  'a', 'a/b', 'a/', 'A', 'a ', ' a', 'á', 'a\u0301', '.', '..', '/', '😀', '😁', 'a%2Fb', 'a:b', 'a\0', 'a\n',
  // Special in a hash tag, a pattern or a statement.
  '{x}y', 'a{}', '}{', '}', '%', '_', 'a_', '*', 'a*', '[a]', '?', '\\', "'; --", '"', '$1', 'a,b', '\uffff',
  // Reserved, or as long as a name may be.
  'zookeeper', '__proto__', `${'x'.repeat(511)}1`, `${'x'.repeat(511)}2`, 'é'.repeat(256),
];
const PREFIXES = ['', 'a', 'a/', 'A', '%', '_', '*', '[', '?', '\\', '{', '.', '😀', 'é', '\uffff', 'none'];

export const names = cases([], {
  async 'two different strings are two locks, and list finds each by its prefixes'(trial) {
    const [locks, rival] = await rivals(trial);
    await locks.withLock('warm', () => {});
    const held = await Promise.all(AWKWARD_NAMES.map((name) => locks.acquire(name, { wait: 0 })));
    for (const name of AWKWARD_NAMES) assert.equal(await rival.tryAcquire(name), null, name);
    for (const prefix of PREFIXES) {
      const found = (await collect(rival.list(prefix))).map(({ name }) => name);
      assert.deepEqual(found.sort(), AWKWARD_NAMES.filter((name) => name.startsWith(prefix)).sort(), prefix);
    }
    await Promise.all(held.map((lock) => lock.release()));
    for (const name of AWKWARD_NAMES)
      assert.ok((await rival.runOnce(name, () => {}, { remember: 60_000 })).ran, name);
  },

  async 'namespaces are apart, also when one is a prefix of the other or differs in case'(trial) {
    const namespaces = [trial.namespace, `${trial.namespace}.x`, trial.namespace.toUpperCase()];
    const providers = await Promise.all(namespaces.map((namespace) => trial.connect({ namespace })));
    const held = await Promise.all(providers.map((locks) => locks.acquire('a', { wait: trial.ttl * 3 })));
    for (const locks of providers) {
      assert.equal((await collect(locks.list())).length, 1);
      assert.ok((await locks.runOnce('job', () => {}, { remember: 60_000 })).ran);
    }
    for (const [index, locks] of providers.entries()) {
      await held[index]?.release();
      await purge(locks);
    }
  },

  async 'inspect shows each owner, mode and time as given'(trial) {
    const owner = 'o\'w"n,e:r/ \\ 😀\0\n?';
    const [locks, rival] = await Promise.all([trial.connect({ owner }), trial.connect({ owner: '' })]);
    const before = Date.now();
    await locks.acquire('a', { mode: 'shared' });
    rival.acquire('a').catch(() => {});
    await trial.untilClaims('a', 1, 1);
    const { holders, waiters } = await rival.inspect('a');
    assert.deepEqual(
      holders.map((claim) => [claim.owner, claim.mode]),
      [[owner, 'shared']],
    );
    assert.deepEqual(
      waiters.map((claim) => [claim.owner, claim.mode]),
      locks.guarantees.fifo ? [['', 'exclusive']] : [],
    );
    for (const { since } of [...holders, ...waiters]) assert.ok(+since >= before && +since <= Date.now());
  },

  async 'a bad name or option is invalid, never busy, and leaves no claim'(trial) {
    const locks = await trial.connect();
    for (const name of ['', 'x'.repeat(513), 'é'.repeat(257), '\ud800', undefined, 7]) {
      await isInvalid(locks.tryAcquire(name as string));
    }
    const badDurations = [-1, NaN, 'soon', null].flatMap((value) => [{ wait: value }, { maxHold: value }]);
    const badOthers = [
      { maxHold: 0 },
      { permits: 0 },
      { permits: 1.5 },
      { mode: 'read' },
      { signal: {} },
      { wiat: 1 },
    ];
    for (const options of [...badDurations, ...badOthers, { mode: 'exclusive', permits: 2 }, 5000]) {
      await isInvalid(locks.acquire('a', options as AcquireOptions));
    }
    await isInvalid(locks.acquire('a', { ttl: 1000 } as AcquireOptions), /maxHold/);
    for (const ttl of [1.5, 0, -1, NaN, 2 ** 31]) await isInvalid(trial.connect({ ttl }), /ttl/);
    assert.deepEqual(await collect(locks.list()), []);
  },

  async 'durations past the range of a timer do not overflow'(trial) {
    const locks = await trial.connect();
    const lock = await locks.acquire('a', { maxHold: 2 ** 31 });
    const waiter = locks.acquire('a', { wait: 2 ** 31 });
    await rejectsWith(locks.acquire('a', { wait: 100 }), 'LOCK_TIMEOUT');
    await lock.release();
    await waiter;
    assert.ok((await locks.runOnce('job', () => {}, { remember: 2 ** 33 })).ran);
    assert.ok(!(await locks.runOnce('job', () => {}, { remember: 1.5 })).ran);
  },
});
