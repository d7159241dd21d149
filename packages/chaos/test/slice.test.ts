import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

const MAIN = `${import.meta.dirname}/../dist/main.js`;

test.concurrent.each([
  ['redis at defaults', 'empty restart', 'silence'],
  ['redis with replica', 'runs on', 'frozen'],
  ['postgres with standby,mariadb with replica', 'lags', 'silence'],
  ['redis sentinel,redlock,zookeeper standalone,etcd', 'restart', 'lost replies'],
])('on %s, no promise breaks when "%s" meets "%s"', { timeout: 300_000 }, async (only, server, client) => {
  const faults = ['--server-fault', server, '--client-fault', client];
  const args = [MAIN, '--only', only, ...faults, '--rounds', '1', '--copies', '1', '--seed', '1'];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  expect(stdout).toContain(` ${only.split(',').length} fault pairs, 0 violations`);
});
