import { until } from '@anylock/conformance';
import { connect } from '@anylock/connect';
import { scratchFolder } from '@anylock/testbed';
import { expect, test } from 'vitest';
import { start } from '../packages/cli/test/command.js';

const freshUrl = () => `sqlite:${scratchFolder('example')}/locks.db`;
const example = (name, url = freshUrl()) =>
  start(process.execPath, [`${import.meta.dirname}/../examples/${name}.js`], { env: { LOCK_URL: url } });

test.concurrent('the flash sale sells exactly its striped stock', async () => {
  expect(await example('flash-sale').done).toEqual({
    status: 0,
    stdout: 'sold 100 of 100 to 130 buyers\n',
    stderr: '',
  });
});

test.concurrent('each cron tick runs once across three replicas, and never beside another', async () => {
  const { stdout, stderr } = await example('cron').done;
  const started = stdout.match(/^\S+(?= starts)/gm);
  expect([[...new Set(started)], stderr]).toEqual([started, '']);
  expect(stdout.replace(/^.* is skipped .*\n/gm, '')).toMatch(/^((\S+) starts.*\n\2 ends\n){3,}$/);
  expect(stdout).toContain('is skipped (overlap)');
});

test.concurrent('transfers in both directions add up', async () => {
  expect(await example('transfer').done).toEqual({ status: 0, stdout: 'a: 50\nb: 150\n', stderr: '' });
});

test.concurrent('a second candidate leads once the first steps down', async () => {
  const url = freshUrl();
  const first = example('leader', url);
  const [, firstToken] = await first.printed(/token (\d+)/);
  const second = example('leader', url);
  await second.printed(/^campaigning\n$/);
  first.child.kill('SIGTERM');
  expect(await first.done).toMatchObject({ status: 0, stdout: expect.stringMatching(/stepped down/) });
  const [, secondToken] = await second.printed(/token (\d+)/);
  expect(Number(secondToken)).toBeGreaterThan(Number(firstToken));
  second.child.kill('SIGINT');
  expect((await second.done).status).toBe(0);
});

test.concurrent('the HTTP handler stops waiting for a client that left, and finishes its work on SIGTERM', async () => {
  const url = freshUrl();
  await using locks = await connect(url);
  const server = example('http-server', url);
  const [origin] = await server.printed(/http:\S+/);
  const waiters = (count) =>
    until(`${count} wait`, async () => (await locks.inspect('order:1')).waiters.length === count);
  const blocker = await locks.acquire('order:1');
  const impatient = new AbortController();
  fetch(`${origin}/1`, { signal: impatient.signal }).catch(() => {});
  await waiters(1);
  impatient.abort();
  await Promise.all([server.printed(/the client left/), waiters(0)]);

  const queued = fetch(`${origin}/1`);
  await waiters(1);
  const working = fetch(`${origin}/2`);
  await server.printed(/refunding order:2/);
  server.child.kill('SIGTERM');
  expect([(await queued).status, await (await working).text()]).toEqual([503, 'refunded\n']);
  expect((await server.done).status).toBe(0);
  await blocker.release();
});
