import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { FaultProxy, until } from '@anylock/conformance';
import { connect } from '@anylock/connect';
import { freePort, scratchFolder, startRedis } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';
import { alive, anylock, launch, onTerminal } from './command.js';

const server = await startRedis();
const url = `${server.url}${server.url.includes('?') ? '&' : '?'}lock.ttl=3s&lock.namespace=cli-${randomUUID()}`;
const locks = await connect(url, { owner: 'the test' });
await locks.withLock('past the hold-off', () => {});
afterAll(async () => {
  await locks.close();
  await server.stop();
});

const run = (args, options?) => anylock(['run', ...args], { url, ...options });
const sh = (script) => ['--', 'sh', '-c', script];

/** Starts a script whose grandchild ignores TERM, and returns once that is running. */
async function stubborn(name, grace, options?) {
  const script = `trap 'echo got TERM' TERM; sh -c 'trap "" TERM; echo pid $$; exec sleep 60' & wait`;
  const wrapper = launch(['run', name, '--grace', grace, ...sh(script)], { url, ...options });
  const [, pid] = await wrapper.printed(/pid (\d+)/);
  return { ...wrapper, pid };
}

describe.concurrent('the command', () => {
  test('gets its arguments untouched, the streams, the name and the token, and its status passes through', async () => {
    const args = ['$HOME; *', '', '--wait', '--', "a'b"];
    const script = 'printf "[%s]" "$@" "$ANYLOCK_NAME" "$(cat)"; echo "$ANYLOCK_TOKEN" >&2; exit 42';
    const result = await run(['a b', ...sh(script), 'sh', ...args], { input: 'from stdin' });
    expect(result).toMatchObject({ status: 42, stdout: "[$HOME; *][][--wait][--][a'b][a b][from stdin]" });
    expect(await locks.withLock('a b', (lock) => lock.token, { wait: 0 })).toBeGreaterThan(
      Number(result.stderr),
    );
    expect(Number(result.stderr)).toBeGreaterThan(0);
  });

  test("has a shell's status when it is missing, cannot be run, or dies of a signal", async () => {
    const plain = `${scratchFolder('cli')}/plain`;
    writeFileSync(plain, '');
    expect(await run(['status', '--', 'no-such-command'])).toMatchObject({
      status: 127,
      stderr: expect.stringMatching(/not found/),
    });
    expect((await run(['status', '--', plain])).status).toBe(126);
    expect((await run(['status', ...sh('kill -KILL $$')])).status).toBe(137);
  });

  test('gets the signals that the wrapper gets', async () => {
    const wrapper = launch(['run', 'signals', ...sh("trap 'exit 7' HUP; echo ready; sleep 60 & wait")], {
      url,
    });
    await wrapper.printed(/ready/);
    wrapper.child.kill('SIGHUP');
    expect((await wrapper.done).status).toBe(7);
  });

  test('keeps its lock past the ttl', async () => {
    expect((await run(['long', '--', 'sleep', '4'])).status).toBe(0);
  });

  test('leaves nothing of its group running without the lock', async () => {
    const { status, stdout } = await run(['leftover', '--grace', '200ms', ...sh('sleep 60 & echo $!')]);
    expect([status, alive(stdout.trim())]).toEqual([0, false]);
  });
});

describe.concurrent('the whole process group', () => {
  test('gets TERM and then KILL when the lock is taken away', async () => {
    const { done, pid } = await stubborn('evicted', '500ms');
    await locks.forceRelease('evicted');
    expect(await done).toMatchObject({ status: 76, stdout: expect.stringMatching(/got TERM/) });
    expect(alive(pid)).toBe(false);
  });

  test('is dead before a rival enters when renewals fail, even with a grace longer than the ttl', async () => {
    const { hostname, port, host } = new URL(server.url);
    const proxy = await FaultProxy.start({ host: hostname, port: Number(port) });
    const { done, pid } = await stubborn('cut', '1m', {
      url: `${url.replace(host, `127.0.0.1:${proxy.port}`)}&lock.timeout=2s`,
    });
    proxy.silence();
    expect(await locks.withLock('cut', () => alive(pid))).toBe(false);
    expect(await done).toMatchObject({ status: 76, stdout: expect.stringMatching(/got TERM/) });
    await proxy.close();
  });

  test.each(['SIGKILL', 'SIGSTOP'])(
    'is dead before a rival enters when the wrapper gets %s',
    async (signal) => {
      const { child, pid } = await stubborn(signal, '1m');
      child.kill(signal);
      expect(await locks.withLock(signal, () => alive(pid))).toBe(false);
      child.kill('SIGKILL');
    },
  );
});

describe.concurrent('the wait', () => {
  test('ends with 75 and names the holder', async () => {
    await using _ = await locks.acquire('busy');
    const { status, stdout, stderr } = await run(['busy', '--wait', '100ms', '--', 'echo', 'ran']);
    expect([status, stdout]).toEqual([75, '']);
    expect(stderr).toMatch(/^anylock: .*"the test".*\n$/);
  });

  test('is ended by a signal, and leaves no claim', async () => {
    await using _ = await locks.acquire('interrupted');
    const wrapper = launch(['run', 'interrupted', '--', 'true'], { url });
    await until('it waits', async () => (await locks.inspect('interrupted')).waiters.length === 1);
    wrapper.child.kill('SIGINT');
    expect((await wrapper.done).status).toBe(130);
    expect((await locks.inspect('interrupted')).waiters).toEqual([]);
  });

  test('shares with --shared and --permits', async () => {
    await using _reader = await locks.acquire('read', { mode: 'shared' });
    await using _first = await locks.acquire('pool', { permits: 2 });
    const attempt = async (...args) => (await run([...args, '--wait', '0', '--', 'true'])).status;
    expect([
      await attempt('read', '--shared'),
      await attempt('read'),
      await attempt('pool', '--permits', '2'),
    ]).toEqual([0, 75, 0]);
    await using _second = await locks.acquire('pool', { permits: 2 });
    expect(await attempt('pool', '--permits', '2')).toBe(75);
  });

  test('--once remembers a success, not a failure, and says why it skips', async () => {
    const once = (script) => run(['once', '--once', '1h', ...sh(script)]);
    expect(await locks.withLock('once', () => once('echo ran'))).toMatchObject({
      status: 0,
      stdout: '',
      stderr: expect.stringMatching(/running/),
    });
    expect((await once('exit 3')).status).toBe(3);
    expect(await once('echo ran')).toEqual({ status: 0, stdout: 'ran\n', stderr: '' });
    expect(await once('echo ran')).toMatchObject({
      status: 0,
      stdout: '',
      stderr: expect.stringMatching(/already succeeded/),
    });
  });

  test('ends with 69 when the backend is down', async () => {
    const result = await run(['a', '--', 'true'], { url: `redis://:hunter2@127.0.0.1:${await freePort()}` });
    expect(result.status).toBe(69);
    expect(result.stderr).toMatch(/^anylock: Cannot reach redis.*\n$/);
    expect(result.stderr).not.toContain('hunter2');
  });
});

describe.concurrent('on a terminal', () => {
  test('it says who holds the lock, and the command can prompt on /dev/tty', async () => {
    const lock = await locks.acquire('tty');
    const prompt = `sh -c 'echo ask; read answer </dev/tty; echo "got $answer" >/dev/tty; exit 5'`;
    const session = onTerminal(`anylock run tty -- ${prompt}; echo status $?; read more; echo then $more`, {
      url,
    });
    await session.printed(/Waiting for "tty", held by "the test"/);
    await lock.release();
    await session.printed(/ask/);
    session.child.stdin.write('yes\n');
    await session.printed(/got yes\s+status 5/);
    session.child.stdin.write('back\n');
    await session.printed(/then back/);
  });

  test('Ctrl-Z does not suspend a holder, and Ctrl-C reaches the command once', async () => {
    const script = `sh -c 'trap "echo resumed" CONT; trap "echo interrupted; exit 9" INT; echo ready; while :; do read line; done'`;
    const session = onTerminal(`anylock run keys -- ${script}; echo status $?`, { url });
    await session.printed(/ready/);
    session.child.stdin.write('\x1a');
    await session.printed(/resumed/);
    session.child.stdin.write('\x03');
    expect((await session.done).stdout.match(/interrupted|status \d+/g)).toEqual(['interrupted', 'status 9']);
  });

  test('the whole group stops when the lock is taken away', async () => {
    const script = `sh -c '(trap "" TERM HUP; exec sleep 60) & echo pid $!; wait'`;
    const session = onTerminal(`anylock run tty-lost --grace 200ms -- ${script}; echo status $?`, { url });
    const [, pid] = await session.printed(/pid (\d+)/);
    await locks.forceRelease('tty-lost');
    await session.printed(/status 76/);
    expect(alive(pid)).toBe(false);
  });
});
