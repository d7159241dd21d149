import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { busyTime, runTime } from '../src/busy.js';

const stat = ({ name = 'node', threads = 1 }) =>
  `77 (${name}) S 1 77 77 0 -1 4194560 900 0 0 0 30 12 5 2 20 0 ${threads} 0 13 0 0\n`;
const schedstat = '425500000 1000 20\n';

test('a process with one thread is timed exactly, and its ended children count too', () => {
  expect(runTime(stat({}), schedstat)).toBe(425.5 + 70);
});

test('a process with several threads is timed over all of them', () => {
  expect(runTime(stat({ threads: 11 }), schedstat)).toBe(420 + 70);
});

test('a name with spaces and brackets shifts no field', () => {
  expect(runTime(stat({ name: 'a) b (c' }), schedstat)).toBe(425.5 + 70);
});

const WORK = 'while (process.cpuUsage().user < 200_000);';

test('a real process is charged for the work of a child that has ended', () => {
  const before = busyTime([process.pid]);
  execFileSync(process.execPath, ['-e', WORK]);
  expect(busyTime([process.pid]) - before).toBeGreaterThan(150);
});

test("a process is charged for a child that runs on, and not for a neighbour's", async ({
  onTestFinished,
}) => {
  const start = async (code) => {
    const child = spawn(process.execPath, ['-e', `${code} console.log(); process.stdin.resume();`]);
    onTestFinished(() => void child.kill());
    await once(child.stdout, 'data');
    return child.pid;
  };
  const idle = await start('');
  const [ours, theirs] = [busyTime([process.pid]), busyTime([idle])];
  await start(WORK);
  expect(busyTime([process.pid]) - ours).toBeGreaterThan(150);
  expect(busyTime([idle]) - theirs).toBeLessThan(100);
});
