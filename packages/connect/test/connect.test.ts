import { execFile } from 'node:child_process';
import { inspect, promisify } from 'node:util';
import { connect } from '@anylock/connect';
import { freePort, scratchFolder } from '@anylock/testbed';
import { expect, test } from 'vitest';

const port = await freePort();
const closed = `127.0.0.1:${port}`;
const DRIVERS = ['ioredis', 'node-zookeeper-client', 'etcd3', 'knex', 'pg', 'mysql2', 'libsql'];

test.each([
  [undefined, /none was given/],
  ['  ', /it is empty/],
  ['localhost:6379', /must start with a scheme/],
  ['mongodb://u:hunter2@h', /scheme "mongodb"/],
  ['redis://u:hunter2/x@h', /percent-encode/],
  ['redis://h:99999', /bad host or port/],
  [`etcd://${closed}?ttl=10s`, /lock\.ttl/],
  [`postgres://u:hunter2@${closed}/db?lock.tl=1`, /lock\.tl/],
])('%j is invalid', async (url, message) => {
  const error = await connect(url).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'LOCK_INVALID', message: expect.stringMatching(message) });
  expect(inspect(error)).not.toContain('hunter2');
});

test.concurrent.each(['redis', 'redis+cluster', 'zookeeper', 'etcd', 'postgres', 'mysql'])(
  'an unreachable %s server is an outage: at connect, or with lazy at the first call',
  async (scheme) => {
    const url = `${scheme}://user:hunter2@${closed}${scheme.endsWith('sql') || scheme === 'postgres' ? '/db' : ''}`;
    await using lazy = await connect(url, { lazy: true, timeout: 1000 });
    for (const call of [() => connect(url), () => lazy.tryAcquire('a')]) {
      const error = await call().catch((thrown) => thrown);
      expect(error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: true });
      expect(inspect(error, { depth: 9 })).not.toContain('hunter2');
    }
  },
);

test.each([
  ['memory:', []],
  [`redis://${closed}`, ['ioredis']],
  [`zookeeper://${closed}`, ['node-zookeeper-client']],
  [`etcd://${closed}`, ['etcd3']],
  [`postgres://${closed}/db`, ['knex', 'pg']],
  [`mariadb://${closed}/db`, ['knex', 'mysql2']],
  [`sqlite:${scratchFolder('connect')}/locks.db`, ['knex', 'libsql']],
])('a URL loads no driver but its own (%#)', async (url, allowed) => {
  const script = `
    require(process.argv[1]).connect(process.argv[2]).then((locks) => locks.close(), () => {})
      .then(() => console.log(Object.keys(require.cache).join('\\n')));`;
  const { stdout } = await promisify(execFile)(process.execPath, [
    '-e',
    script,
    `${import.meta.dirname}/..`,
    url,
  ]);
  const loaded = DRIVERS.filter((driver) => stdout.includes(`/node_modules/${driver}/`));
  expect(allowed).toEqual(expect.arrayContaining(loaded));
  expect(loaded.at(-1)).toBe(allowed.at(-1));
});
