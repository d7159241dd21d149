import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { TOPOLOGIES } from '../dist/topologies.js';

test('a short seeded storm on every topology breaks no promise', async () => {
  const args = [`${import.meta.dirname}/../dist/main.js`, '--time', '6s', '--seed', '1', '--parallel', '2'];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  expect(stdout).toMatch(/ grants, \d\d+ faults, 0 violations/);
  for (const name of Object.keys(TOPOLOGIES))
    expect(stdout).toMatch(new RegExp(`\\| ${name} \\| [1-9][\\d,]+ \\| 0 \\|`));
}, 600_000);
