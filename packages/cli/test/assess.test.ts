import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { GUARANTEES, until } from '@anylock/conformance';
import {
  redisTopologies,
  scratchFolder,
  startEtcd,
  startMariaDb,
  startPostgres,
  startRedis,
  startZooKeeper,
} from '@anylock/testbed';
import { Redis } from 'ioredis';
import { describe, expect, test } from 'vitest';
import { anylock, launch } from './command.js';

/** Always a server of this test's own, since some of these tests wipe or reconfigure it. */
async function ownRedis(onTestFinished) {
  const server = await redisTopologies.redis();
  const redis = new Redis(server.url);
  onTestFinished(async () => {
    redis.disconnect();
    await server.stop();
  });
  return { url: server.url, redis };
}

describe('demo', () => {
  const locked = { stock: 100, sold: 100, oversold: 0 };

  test('oversells without a lock and not with one, on SQLite whatever ANYLOCK_URL says', async () => {
    const { status, stdout } = await anylock(['demo'], { url: 'nonsense' });
    expect(status).toBe(0);
    expect(stdout).toContain('SQLite in a temporary folder');
    expect(stdout).toMatch(/no lock +100 +\d+ +[1-9]\d*\nwith lock +100 +100 +0\n/);
  });

  test.each(Object.entries({ startRedis, startZooKeeper, startEtcd, startPostgres, startMariaDb }))(
    'sells exactly the stock after %s',
    async (_, start) => {
      const server = await start();
      const { stdout, stderr } = await anylock(['demo', server.url, '--json']).finally(() => server.stop());
      expect(stderr).toBe('');
      expect(JSON.parse(stdout).locked).toEqual(locked);
    },
  );
});

describe.concurrent('a Redis that has just started', () => {
  test.for(['redis', 'redlock'])(
    'does not hold demo off for its ttl: %s',
    async (topology, { onTestFinished }) => {
      const server = await redisTopologies[topology]();
      onTestFinished(() => server.stop());
      expect(await anylock(['demo', `${server.url}?lock.ttl=1h`])).toMatchObject({ status: 0, stderr: '' });
    },
  );

  test("does not hold verify off, which still reports on the user's own settings", async ({
    onTestFinished,
  }) => {
    const { url } = await ownRedis(onTestFinished);
    const verify = (settings) => anylock(['verify', `${url}?${settings}`, '--duration', '1s']);
    const reports = (stdout) => ({ status: 0, stderr: '', stdout: expect.stringMatching(stdout) });
    expect(await verify('lock.ttl=1h')).toEqual(reports(/grants no lock for 3\d{6} ms.*no overlap/s));
    expect(await verify('lock.strict=false')).toEqual(reports(/warn +hold-off: strict is off/));
  });
});

describe.concurrent('compare', () => {
  test('with no URL prints the guarantees that the suite checks, and leaves ANYLOCK_URL alone', async () => {
    const { backends, measurements } = JSON.parse(
      (await anylock(['compare', '--json'], { url: 'nonsense' })).stdout,
    );
    expect(backends).toMatchObject(Object.values(GUARANTEES));
    expect(measurements).toEqual([]);
    const { stdout } = await anylock(['compare']);
    expect(stdout).toMatch(/Permits +Transfer\nRedis .* yes +yes\n/);
    expect(stdout).toMatch(/Redlock +kept by a majority +none +poll +no +no\n.*Choosing/s);
  });

  test('measures each URL, writes a self-contained page, and leaves the server as it was', async ({
    onTestFinished,
  }) => {
    const { url, redis } = await ownRedis(onTestFinished);
    await redis.set('application', 'data');
    const folder = scratchFolder('compare');
    const result = await anylock([
      'compare',
      url,
      `sqlite:${folder}/<b>.db`,
      '--json',
      '--html',
      `${folder}/page.html`,
    ]);
    expect(result.stderr).toMatch(/^anylock: Wrote .*\n$/);
    const [onRedis, onSqlite] = JSON.parse(result.stdout).measurements;
    for (const key of ['latency', 'throughput', 'handOff', 'fairness'])
      expect(onRedis[key]).toBeGreaterThan(0);
    const [killed, frozen, cut] = onRedis.timelines;
    expect(killed.rivalEntered).toBeGreaterThan(0);
    expect(frozen.heldOnResuming).toBe(false);
    expect(cut.told).toBeLessThan(cut.rivalEntered);
    expect(onSqlite.timelines.map(({ fault }) => fault)).toEqual(['killed', 'frozen']);
    const page = readFileSync(`${folder}/page.html`, 'utf8');
    expect(page).toContain('&#60;b&#62;.db');
    expect(page).not.toMatch(/<script|<link|src=|url\(|NaN/);
    expect(await redis.keys('*')).toEqual(['application']);
  });

  test('cleans up after Ctrl-C', async ({ onTestFinished }) => {
    const { url, redis } = await ownRedis(onTestFinished);
    const command = launch(['compare', url]);
    await until('it has a holder', async () => (await redis.keys('*killed*')).length > 0, 60_000);
    command.child.kill('SIGINT');
    expect((await command.done).status).toBe(130);
    expect(await redis.keys('*')).toEqual([]);
  });
});

describe.concurrent('verify', () => {
  test('passes a sound server, and refuses one that evicts, with the fix', async ({ onTestFinished }) => {
    const { url, redis } = await ownRedis(onTestFinished);
    const sound = await anylock(['verify', url, '--duration', '3s']);
    expect(sound).toMatchObject({
      status: 0,
      stderr: '',
      stdout: expect.stringMatching(/ttl: .*grants through.*no overlap/s),
    });
    await redis.config('SET', 'maxmemory', '100mb', 'maxmemory-policy', 'allkeys-lru');
    expect(await anylock(['verify', url])).toMatchObject({
      status: 69,
      stdout: expect.stringMatching(/Fix: .*noeviction/),
    });
  });

  test('calls nothing safe that the server hides, and says what it did not test', async ({
    onTestFinished,
  }) => {
    const { url, redis } = await ownRedis(onTestFinished);
    await redis.acl('SETUSER', 'blind', 'on', '>secret', '~*', '&*', '+@all', '-info', '-config');
    const quoted = `"${url.replace('redis://', 'valkey://blind:secret@')}?lock.ttl=1h"`;
    const { status, stdout } = await anylock(['verify', '--duration', '1s'], { url: quoted });
    expect(status).toBe(0);
    expect(stdout).toMatch(/warn +failover: .*two holders.*Not tested: a restart, a failover/s);
    expect(stdout).not.toMatch(/ok +(eviction|replicas|failover)|secret/);
  });

  test('fails a server that forgets its locks', async ({ onTestFinished }) => {
    const { url, redis } = await ownRedis(onTestFinished);
    const command = launch(['verify', url, '--duration', '5s', '--json']);
    while (command.child.exitCode === null) {
      for (const key of await redis.keys('*long*')) await redis.del(key);
      await sleep(200);
    }
    const { status, stdout } = await command.done;
    expect(status).toBe(1);
    expect(JSON.parse(stdout).stress.violations).toContainEqual(expect.objectContaining({ kind: 'overlap' }));
  });
});
