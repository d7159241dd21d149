import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { runTime, timeOfProcess } from '../src/busy.js';

const stat = ({ name = 'node', flags = 4194560, threads = 1 }) =>
  `77 (${name}) S 1 77 77 0 -1 ${flags} 900 0 0 0 30 12 5 2 20 0 ${threads} 0 13 0 0\n`;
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

test("the kernel's own threads count nothing", () => {
  expect(runTime(stat({ name: 'kdamond.0', flags: 2129984 }), schedstat)).toBe(0);
});

test('a real process is charged for the work of a child that has ended', () => {
  const before = timeOfProcess(process.pid);
  execFileSync(process.execPath, ['-e', 'while (process.cpuUsage().user < 200_000);']);
  expect(timeOfProcess(process.pid) - before).toBeGreaterThan(150);
});
