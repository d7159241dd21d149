import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { connect } from '@anylock/connect';
import { fenceSchemaSql, schemaSql } from '@anylock/sql';
import { scratchFolder, startEtcd } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';
import { anylock, BIN, launch, onTerminal, start } from './command.js';

const server = await startEtcd();
const url = `${server.url}?lock.namespace=cli-${randomUUID()}`;
const locks = await connect(url, { owner: 'web\x1b[31m-1' });
afterAll(async () => {
  await locks.close({ grace: 0 });
  await server.stop();
});

describe.concurrent('status', () => {
  test('lists holders and waiters by prefix, with control characters escaped and no colour in a pipe', async () => {
    const name = 'list:\n\x9b\u202e';
    await locks.acquire(name);
    await locks.acquire('other');
    locks.acquire(name).catch(() => {});
    await expect.poll(async () => (await locks.inspect(name)).waiters).toHaveLength(1);

    const { stdout } = await anylock(['status', 'list:'], { url });
    expect(stdout).toMatch(
      /^NAME .*\nlist:\\u000a\\u009b\\u202e +exclusive +web\\u001b\[31m-1 +\d+ +[\d.]+ m?s ago +1\n\nWAITING FOR /,
    );
    expect(stdout).toMatch(/^[ -~\n]+$/);
    const json = await anylock(['status', 'list:', '--json', '--url', ` ${url.replace('etcd', 'ETCD')} `]);
    expect(JSON.parse(json.stdout)).toEqual(JSON.parse(JSON.stringify([await locks.inspect(name)])));
    expect(json.stdout).toMatch(/^[ -~]+\n$/);
    expect((await onTerminal('anylock status list:', { url }).done).stdout).toContain('\x1b[1mNAME');
  });

  test('--watch follows changes', async () => {
    const watcher = launch(['status', 'watch:', '--watch'], { url });
    await watcher.printed(/No locks are held/);
    await locks.acquire('watch:1');
    await watcher.printed(/watch:1/);
    watcher.child.kill();
  });
});

describe.concurrent('release', () => {
  test('shows the holder, and acts only on a yes', async () => {
    const lock = await locks.acquire('asked');
    for (const input of ['', 'n\n']) {
      expect(await anylock(['release', 'asked'], { url, input })).toMatchObject({
        status: 1,
        stdout: expect.stringMatching(/web/),
      });
    }
    expect((await locks.inspect('asked')).holders).toHaveLength(1);
    expect((await anylock(['release', 'asked'], { url, input: 'Y\n' })).status).toBe(0);
    await expect(lock.release()).rejects.toMatchObject({ code: 'LOCK_LOST' });
    await locks.acquire('asked');
    expect(
      JSON.parse((await anylock(['release', 'asked', '--yes', '--json'], { url })).stdout).released,
    ).toBe(1);
    expect(await anylock(['release', 'asked'], { url })).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^"asked" is not held in namespace "cli-/),
    });
  });

  test('does not evict a holder that came after the question', async () => {
    const first = await locks.acquire('changed');
    const command = launch(['release', 'changed'], { url });
    await command.printed(/HOLDER/);
    await first.release();
    const second = await locks.acquire('changed');
    command.child.stdin.end('y\n');
    expect((await command.done).status).toBe(75);
    await second.release();
  });
});

test.concurrent('schema prints the SQL of a dialect, named or taken from the URL', async () => {
  expect((await anylock(['schema', 'MariaDB'])).stdout).toBe(`${schemaSql('mysql')}\n`);
  expect((await anylock(['schema', 'mysql', '--fence'])).stdout).toBe(`${fenceSchemaSql('mysql')}\n`);
  const { stdout } = await anylock(['schema', '--json'], { url: 'postgresql://db/app' });
  expect(JSON.parse(stdout)).toEqual({ dialect: 'postgres', sql: schemaSql('postgres') });
});

test.concurrent("schema puts PostgreSQL's tables where the URL or --schema says", async () => {
  const printed = async (url, ...args) => (await anylock(['schema', 'postgres', ...args], { url })).stdout;
  expect(await printed('postgres://db/app?lock.schema=from_url')).toContain('from_url');
  expect(await printed('postgres://db/app', '--schema', 'typed')).toBe(
    `${schemaSql('postgres', { schema: 'typed' })}\n`,
  );
  expect(await printed('redis://cache')).toBe(`${schemaSql('postgres')}\n`);
});

describe.concurrent('usage', () => {
  test.each(['run', 'status', 'release', 'marks', 'forget', 'schema', 'compare', 'verify', 'demo'])(
    '%s --help has an example',
    async (name) => {
      expect(await anylock([name, '--help'])).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(`Example:\n  anylock ${name}`),
      });
    },
  );

  test.each([
    [['status'], /--url.*ANYLOCK_URL/],
    [['verify'], /--url.*ANYLOCK_URL/],
    [['status', '--url', 'memory:'], /excludes nobody/],
    [['status', '--url', 'mongodb://u:hunter2@h'], /scheme "mongodb"/],
    [['status', '--ulr=redis://u:hunter2@h'], /unknown option/],
    [['redis://u:hunter2@h'], /unknown command/],
    [['status', '--uri=postgres://me@srv:hunter2@h/db?password=hunter2'], /unknown option/],
    [['run', 'a'], /command/],
    [['run', 'a', 'node', '--version'], /before the "--"/],
    [['run', '--', 'nice', 'true'], /before the "--"/],
    [['run', 'a', '--once', '3600', '--', 'true'], /needs a unit/],
    [['run', 'a', '--wait', '30', '--', 'true'], /needs a unit/],
    [['run', 'a', '--wait', 'soon', '--', 'true'], /--wait must be a duration/],
    [['run', 'a', '--permits', '0', '--', 'true'], /permits must be/],
    [['run', 'a', '--once', '1h', '--shared', '--', 'true'], /--once.*--shared/],
    [['run', 'a', '--label', '--shared', '--', 'true'], /--label needs a value/],
    [['schema', 'postgres', '--schema', '--fence'], /--schema needs a value/],
    [['compare', '--html', '--no/such/folder'], /--html needs a value/],
    [['marks', '', '--clear', '--yes'], /prefix is empty/],
    [['status', '--url', 'redis://127.0.0.1:1', '--namespace', 'a b'], /namespace must be/],
    [['verify', 'redis://127.0.0.1:1', '--duration', '0'], /more than 0/],
    [['schema', 'oracle'], /Name a dialect/],
    [['compare', '--html', '/no/such/folder/page.html'], /Cannot write/],
  ])('%j is one line and status 64', async (args, message) => {
    const { status, stderr } = await anylock(args);
    expect(status).toBe(64);
    expect(stderr).toMatch(/^anylock: .*\n$/);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain('hunter2');
  });
});

test.concurrent.each([
  [['run', 'loads', '--', 'true'], false],
  [['status'], false],
  [['compare'], true],
])('%j loads the conformance package: %s', async (args, expected) => {
  const preload = `${scratchFolder('loads')}/list.cjs`;
  writeFileSync(preload, "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));");
  const { status, stderr } = await start(process.execPath, ['-r', preload, BIN, ...args], { url }).done;
  expect([status, /conformance\/dist/.test(stderr)]).toEqual([0, expected]);
});
