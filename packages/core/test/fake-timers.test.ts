import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import * as vitest from 'vitest';

const require = createRequire(import.meta.url);

// Core is first loaded while the timers are faked. The cases under Jest start in the same way.
require('./fake-timers/cases.cjs')(vitest, vitest.vi, () => require('../dist/index.js'));

vitest.test('the same cases pass under Jest', async () => {
  const config = { rootDir: `${import.meta.dirname}/fake-timers`, testRegex: 'jest.cjs', transform: {} };
  const args = [
    require.resolve('jest/bin/jest'),
    '--config',
    JSON.stringify(config),
    '--json',
    '--runInBand',
  ];
  const { stdout } = await promisify(execFile)(process.execPath, [
    ...args,
    '--testTimeout=30000',
    '--no-watchman',
  ]);
  vitest.expect(JSON.parse(stdout)).toMatchObject({ success: true, numPassedTests: 16 });
});
