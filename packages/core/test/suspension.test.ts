import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

/** No test can suspend its host. So a child's wall clock and uptime are moved on, and its monotonic clock is not. */
async function after({ wall, uptime, maxHold = undefined }) {
  const program = `
    const os = require('node:os');
    const real = { now: Date.now, uptime: os.uptime };
    require(process.argv[1]).createMemoryLockProvider().then(async (locks) => {
      const read = await locks.acquire('read', { maxHold: ${maxHold} });
      const { signal } = await locks.acquire('listened to', { maxHold: ${maxHold} });
      let told = false;
      signal.addEventListener('abort', () => (told = true));
      Date.now = () => real.now() + ${wall};
      os.uptime = () => real.uptime() + ${uptime} / 1000;
      const { held } = read;
      setTimeout(() => setImmediate(() => {
        console.log(JSON.stringify({ held, told }));
        process.exit();
      }), 1100);
    });`;
  const core = `${import.meta.dirname}/../dist/index.js`;
  return JSON.parse((await promisify(execFile)(process.execPath, ['-e', program, core])).stdout);
}

const [lost, kept] = [
  { held: false, told: true },
  { held: true, told: false },
];

test.concurrent.each([
  ['a suspension past the deadline ends a hold', { wall: 28_000, uptime: 28_000 }, lost],
  ['so does one past maxHold', { wall: 15_000, uptime: 15_000, maxHold: 14_000 }, lost],
  ['a short suspension does not', { wall: 5000, uptime: 5000 }, kept],
  ['nor does a clock that is set forward', { wall: 3_600_000, uptime: 0 }, kept],
  ['or back', { wall: -3_600_000, uptime: 0 }, kept],
  ['a clock that is set back does not hide a suspension', { wall: -3_600_000, uptime: 28_000 }, lost],
])('%s', async (_, change, outcome) => {
  expect(await after(change)).toEqual(outcome);
});
