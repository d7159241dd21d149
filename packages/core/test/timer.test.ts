import { expect, test } from 'vitest';
import { lazyTimers } from '../src/util/timer.js';
import { FakeClock } from './support/fake-clock.js';

/** `holding` has the real timers that keep the process alive. */
function start() {
  const clock = new FakeClock();
  const holding = new Set();
  const limit = lazyTimers({
    now: () => clock.now(),
    after(ms, task) {
      const real = clock.after(ms, () => {
        holding.delete(real);
        task();
      });
      holding.add(real);
      return {
        cancel: () => holding.delete(real) && real.cancel(),
        holdProcess: (keep) => (keep ? holding.add(real) : holding.delete(real)),
      };
    },
  });
  return { clock, holding, limit };
}

test('time limits share one timer, which holds the process only while one of them is set', () => {
  const { clock, holding, limit } = start();
  for (const _ of [1, 2]) {
    const timers = Array.from({ length: 100 }, () => limit(1000, () => {}));
    for (const timer of [...timers.slice(1), ...timers.slice(1)]) timer.cancel();
    expect([clock.tasks.length, holding.size]).toEqual([1, 1]);
    timers[0].cancel();
    expect(holding.size).toBe(0);
  }
});

test('a time limit is never early, and is on time if it is short or knows when it was set', async () => {
  const { clock, holding, limit } = start();
  const fired = {};
  const set = (name, ms, from?) => limit(ms, () => Object.assign(fired, { [name]: clock.now() }), from);
  set('short', 5);
  set('long', 1000);
  set('dated', 1000, clock.now());
  set('cancelled early', 1000).cancel();
  const late = set('cancelled late', 1000);
  await clock.advance(500);
  late.cancel();
  expect(holding.size).toBe(2);
  await clock.advance(1000);
  expect(fired).toEqual({ short: 5, dated: 1000, long: 1010 });
});
