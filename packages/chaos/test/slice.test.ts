import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { TOPOLOGIES } from '../dist/topologies.js';

test('a seeded pair of faults on every topology, and one at the defaults, breaks no promise', async () => {
  const rows = [...Object.keys(TOPOLOGIES), 'redis at defaults'];
  const args = ['--only', rows.join(','), '--rounds', '1', '--copies', '1', '--seed', '1'];
  const { stdout } = await promisify(execFile)(process.execPath, [
    `${import.meta.dirname}/../dist/main.js`,
    ...args,
  ]);
  expect(stdout).toContain(`${rows.length - 1} fault pairs, 0 violations`);
  for (const name of rows) expect(stdout).toMatch(new RegExp(`\\| ${name} \\| 1 \\|.* 1 of \\d+ \\| 0 \\|`));
}, 600_000);
