/** The same cases for both runners. `timers` is `jest` or `vi`. */
module.exports = ({ test, expect, beforeEach, afterEach, describe }, timers, load) => {
  describe.each(['before', 'after'])('with timers faked %s connecting', (when) => {
    let locks;
    let rival;

    beforeEach(async () => {
      if (when === 'before') timers.useFakeTimers();
      const { clearMemoryLocks, createMemoryLockProvider } = load();
      clearMemoryLocks();
      [locks, rival] = [await createMemoryLockProvider(), await createMemoryLockProvider()];
      if (when === 'after') timers.useFakeTimers();
    });

    afterEach(async () => {
      await Promise.all([locks, rival].map((provider) => provider.close({ grace: 0 })));
      timers.useRealTimers();
    });

    test('calls take turns with no time passing', async () => {
      const order = [];
      const calls = [locks, locks, rival].map((provider, index) =>
        provider.withLock('a', () => order.push(index)),
      );
      await Promise.all(calls);
      expect(order).toEqual([0, 1, 2]);
    });

    test('advancing the time ends the calls that are due, however slow the machine is', async () => {
      let ended = 0;
      const slowly = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);
      setTimeout(async () => {
        for (; ended < 10; ended++) await locks.runOnce(`job:${ended}`, slowly, { remember: '1h' });
      }, 1000);
      await timers.advanceTimersByTimeAsync(1000);
      expect(ended).toBe(10);
    });

    test('many calls need nothing but promises', async () => {
      let ended = 0;
      const work = async (index) => {
        await locks.runOnce(`job:${index}`, () => {}, { remember: '1h' });
        await locks.acquire(`held:${index}`);
        ended++;
      };
      const all = Promise.all(Array.from({ length: 1500 }, (_, index) => work(index)));
      for (let hop = 0; hop < 100_000; hop++) await null;
      expect(ended).toBe(1500);
      await all;
      await locks.close({ grace: 0 });
    });

    test.each(['advanceTimersByTime', 'advanceTimersByTimeAsync'])(
      'a hold outlasts two minutes of %s',
      async (advance) => {
        await locks.withLock('a', async (lock) => {
          await timers[advance](120_000);
          expect(lock.held).toBe(true);
          expect(await rival.tryAcquire('a')).toBe(null);
        });
      },
    );

    test('running all timers ends', async () => {
      const working = locks.withLock(
        'a',
        () => new Promise((resolve) => setTimeout(resolve, 120_000, 'done')),
      );
      await timers.runAllTimersAsync();
      await timers.runAllTimersAsync();
      expect(await working).toBe('done');
    });

    test('wait and maxHold follow the faked time', async () => {
      const lock = await locks.acquire('a', { maxHold: '5m' });
      const outcome = rival.acquire('a', { wait: '2m' }).catch((error) => error.code);
      await timers.advanceTimersByTimeAsync(120_000);
      expect([await outcome, lock.held]).toEqual(['LOCK_TIMEOUT', true]);
      await timers.advanceTimersByTimeAsync(180_000);
      expect(lock.signal.reason.message).toContain('maxHold');
    });

    // The mark that each run leaves would fail the next, without a clean start.
    test('so does remember', async () => {
      const run = async () => (await locks.runOnce('job', () => {}, { remember: '1h' })).ran;
      expect([await run(), await run()]).toEqual([true, false]);
      timers.advanceTimersByTime(3_600_000);
      expect(await run()).toBe(true);
    });
  });
};
