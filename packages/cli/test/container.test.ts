import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { until } from '@anylock/conformance';
import { connect } from '@anylock/connect';
import { scratchFolder } from '@anylock/testbed';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { BIN, start } from './command.js';

const url = `sqlite:${scratchFolder('container')}/locks.db`;
const locks = await connect(url);
afterAll(() => locks.close({ grace: 0 }));

const UNSHARE = ['--user', '--map-root-user', '--pid', '--fork', '--kill-child'];
const allowed = spawnSync('unshare', [...UNSHARE, '--mount-proc', 'true']).status === 0;
beforeEach(({ skip }) => skip(!allowed, 'this host does not let unshare make a PID namespace'));

const childrenOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);

/** The command as process 1 of a PID namespace. `signal` comes from outside, as that of `docker stop` does. */
function asProcessOne(args, onTestFinished, flags = ['--mount-proc']) {
  const outer = start('unshare', [...UNSHARE, ...flags, process.execPath, BIN, ...args], { url });
  onTestFinished(() => void outer.child.kill('SIGKILL'));
  const pid = () => Number(childrenOf(outer.child.pid)[0]);
  return { ...outer, signal: (name) => process.kill(pid(), name) };
}

const ORPHAN = `trap 'sleep 0.5; echo tidied; exit' TERM; sleep 600 & wait`;

/** The command leaves a zombie, and an orphan that takes a while to tidy up. */
async function outlastsOrphan(name, flags, onTestFinished, starter = 'sh -c') {
  const script = `(true &); ${starter} "$0" & sleep 0.2`;
  const args = ['run', name, '--grace', '1h', '--', 'sh', '-c', script, ORPHAN];
  expect(await asProcessOne(args, onTestFinished, flags).done).toMatchObject({
    status: 0,
    stdout: 'tidied\n',
  });
  expect((await locks.inspect(name)).holders).toEqual([]);
}

describe.concurrent('as process 1 of a container', () => {
  test.for([
    ['SIGTERM', 143],
    ['SIGINT', 130],
  ])('status --watch ends on %s', async ([signal, status], { onTestFinished }) => {
    const command = asProcessOne(['status', 'none', '--watch'], onTestFinished);
    await command.printed(/No locks/);
    command.signal(signal);
    expect((await command.done).status).toBe(status);
  });

  test('run forwards TERM, waits for the command, and releases', async ({ onTestFinished }) => {
    const script = `trap 'sleep 0.2; exit 7' TERM; echo ready; sleep 600 & wait`;
    const command = asProcessOne(['run', 'term', '--', 'sh', '-c', script], onTestFinished);
    await command.printed(/ready/);
    command.signal('SIGTERM');
    expect((await command.done).status).toBe(7);
    expect((await locks.inspect('term')).holders).toEqual([]);
  });

  test('run leaves the queue on TERM', async ({ onTestFinished }) => {
    await locks.acquire('queue');
    const command = asProcessOne(['run', 'queue', '--', 'true'], onTestFinished);
    await until('it waits', async () => (await locks.inspect('queue')).waiters.length === 1);
    command.signal('SIGTERM');
    expect((await command.done).status).toBe(143);
    expect((await locks.inspect('queue')).waiters).toEqual([]);
  });

  test.for([
    ['its own', ['--mount-proc']],
    ["the host's", []],
  ])(
    'an orphan gets its grace, and once it has ended does not keep the lock, with %s /proc',
    ([name, flags], { onTestFinished }) => outlastsOrphan(name, flags, onTestFinished),
  );

  test("another container's processes with the same ids do not keep the lock", async ({ onTestFinished }) => {
    const groups = 'for _ in $(seq 100); do setsid sleep 600 & done; echo ready; wait';
    const neighbour = start('unshare', [...UNSHARE, 'sh', '-c', groups]);
    onTestFinished(() => void neighbour.child.kill('SIGKILL'));
    await neighbour.printed(/ready/);
    await outlastsOrphan('neighbour', [], onTestFinished);
  });

  test('a read of /proc that hangs keeps the lock only for the grace', async ({ onTestFinished }) => {
    // On the newest process, which is read first.
    const script = `mkfifo "$1"; sh -c "$0" & sleep 0.5; sleep 600 & mount --bind "$1" /proc/$!/stat`;
    const fifo = `${scratchFolder('stuck')}/fifo`;
    const args = ['run', 'stuck', '--grace', '4s', '--', 'sh', '-ec', script, ORPHAN, fifo];
    const startedAt = performance.now();
    expect(await asProcessOne(args, onTestFinished).done).toMatchObject({ status: 0, stdout: 'tidied\n' });
    expect(performance.now() - startedAt).toBeGreaterThan(5000);
    expect((await locks.inspect('stuck')).holders).toEqual([]);
  });

  test('an orphan in a PID namespace of its own gets its grace', ({ onTestFinished }) =>
    outlastsOrphan('nested', [], onTestFinished, `unshare --pid sh -c 'sh -c "$0" &'`));
});
