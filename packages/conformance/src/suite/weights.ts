import assert from 'node:assert/strict';
import type { AcquireOptions } from '@anylock/core';
import { cases, isInvalid, isUnsupported, rivals } from './case.js';

export const weights = [
  ...cases(['permits', 'weights'], {
    async 'weights fill the permits exactly, up to the largest limit'(trial) {
      const [one, two] = await rivals(trial);
      for (const [name, permits] of [
        ['small', 8],
        ['large', 1_000_000],
      ] as const) {
        const heavy = await one.acquire(name, { permits, weight: permits - 3 });
        assert.equal(await two.tryAcquire(name, { permits, weight: 4 }), null);
        assert.ok(await two.tryAcquire(name, { permits, weight: 2 }));
        assert.ok(await one.tryAcquire(name, { permits }));
        assert.equal(await two.tryAcquire(name, { permits }), null);
        await heavy.release();
        assert.ok(await two.tryAcquire(name, { permits, weight: permits - 3 }));
        assert.equal(await one.forceRelease(name), 3);
      }
    },

    async 'while a limit changes, old and new holders share under the smaller'(trial) {
      const [before, after] = await rivals(trial);
      const old = await before.acquire('a', { permits: 2 });
      assert.ok(await after.tryAcquire('a', { permits: 4 }));
      assert.equal(await after.tryAcquire('a', { permits: 4 }), null);
      assert.equal(await after.tryAcquire('a', { mode: 'shared' }), null);
      await old.release();
      assert.ok(await after.tryAcquire('a', { permits: 4 }));
      assert.equal(await before.tryAcquire('a', { permits: 2 }), null);
      assert.ok(await after.tryAcquire('a', { mode: 'shared' }));
    },
  }),
  ...cases(['permits', 'weights', 'fifo'], {
    async 'a heavy claim is not starved, and its release makes room for several'(trial) {
      const [one, two] = await rivals(trial);
      const light = await one.acquire('a', { permits: 3 });
      const heavy = two.acquire('a', { permits: 3, weight: 3 });
      await Promise.race([heavy, trial.untilClaims('a', 1, 1)]);
      assert.equal(await one.tryAcquire('a', { permits: 3 }), null);
      const later = [1, 2].map((weight) => one.acquire('a', { permits: 3, weight }));
      await trial.untilClaims('a', 1, 3);
      await light.release();
      await (await heavy).release();
      assert.ok((await Promise.all(later)).every((lock) => lock.held));
    },
  }),
  ...cases(['permits', 'no weights'], {
    async 'an adapter that stores no weights refuses them, and overruns no limit while one changes'(trial) {
      const [one, two] = await rivals(trial);
      await isUnsupported(one.acquire('a', { permits: 3, weight: 2 }), /weight/);
      await Promise.all([one.acquire('a', { permits: 2, weight: 1 }), one.acquire('a', { permits: 2 })]);
      for (const options of [{ permits: 3 }, { mode: 'shared' }, {}] as const)
        assert.equal(await two.tryAcquire('a', options), null);
    },
  }),
  ...cases([], {
    async 'a bad weight or label is invalid, and leaves no claim'(trial) {
      const locks = await trial.connect();
      const badWeights = [0, -1, 1.5, 4, NaN, 'heavy'].map((weight) => ({ permits: 3, weight }));
      const badLabels = ['x'.repeat(257), 'é'.repeat(129), '\ud800', 7].map((label) => ({ label }));
      for (const options of [...badWeights, { weight: 2 }, ...badLabels])
        await isInvalid(locks.acquire('a', options as AcquireOptions), /weight|label/);
      assert.deepEqual(await trial.violations(0), []);
    },
  }),
];
