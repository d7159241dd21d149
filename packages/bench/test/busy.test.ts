import { expect, test } from 'vitest';
import { busyTime } from '../src/busy.js';

const stat = (totals) => `cpu  ${totals}\ncpu0 1 2 3 4 5 6 7 8 0 0\ncpu1 1 2 3 4 5 6 7 8 0 0\nintr 9\n`;

test('busy time is what idling, the disk and the host leave, whatever the kernel sampled', () => {
  const before = busyTime(stat('100 0 50 800 10 0 5 35 0 0'), 5000);
  const after = busyTime(stat('101 0 50 920 30 0 5 40 0 0'), 6000);
  expect(after - before).toBe(2 * 1000 - 1200 - 200 - 50);
});

test('a system that does not report its times gives no figure', () => {
  expect(busyTime('', 5000)).toBeNaN();
});
