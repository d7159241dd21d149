import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { Row } from '../dist/row.js';
import { Run } from '../dist/run.js';

test.concurrent('a topology that cannot start or stop fails the run, and costs no other its results', async () => {
  const [broken, sound] = [new Row('redis'), new Row('sqlite')];
  const { start } = sound;
  const fail = () => Promise.reject(new Error('broken on purpose'));
  broken.start = fail;
  sound.start = async () => ({ ...(await start()), stop: fail });
  const run = new Run([broken, sound], {
    seed: 1,
    filter: { server: '', client: 'clock jump' },
    ttls: [4000],
    time: Infinity,
    grants: 0,
    pairs: 0,
    rounds: 1,
    copies: 1,
    parallel: 1,
    module: `${import.meta.dirname}/../../connect`,
    released: false,
  });
  await run.play();
  expect(run.shortfalls).toEqual(['sqlite did not stop', 'redis was given up', 'no round on redis']);
  expect([sound.strikes.length, sound.grants > 0, sound.violations]).toEqual([1, true, 0]);
});

test.concurrent('a run that is interrupted reports what it has checked, and fails', async () => {
  const args = ['--only', 'sqlite', '--client-fault', 'clock jump', '--time', '80s'];
  const child = spawn(process.execPath, [`${import.meta.dirname}/../dist/main.js`, ...args]);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].on('data', (data) => {
      output[name] += data;
      if (!child.killed && / s: [1-9]\d* grants/.test(output.stderr)) child.kill('SIGINT');
    });
  expect(await once(child, 'close')).toEqual([1, null]);
  expect(output.stdout).toMatch(/^[1-9]\d* grants, .* 0 violations/m);
  expect(output.stderr).toContain('it was ended by SIGINT');
});
