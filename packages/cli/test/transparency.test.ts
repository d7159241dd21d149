import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { until } from '@anylock/conformance';
import { connect } from '@anylock/connect';
import { scratchFolder } from '@anylock/testbed';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { alive, anylock, BIN, launch, onTerminal, start } from './command.js';

const folder = scratchFolder('transparency');
const url = `sqlite:${folder}/locks.db`;
const locks = await connect(url);
afterAll(() => locks.close());

const sh = (script) => ['--', 'sh', '-c', script];
const run = (args, options?) => anylock(['run', ...args], { url, ...options });
const offTerminal = (line, options?) => start('sh', ['-c', line], { input: '', ...options });
const ANYLOCK = `"${process.execPath}" "${BIN}"`;
let serial = 0;

describe.concurrent.each([
  ['off a terminal', offTerminal],
  ['on a terminal', onTerminal],
])('%s', (_, shell) => {
  /** Runs a shell line in a folder of its own. `RUN` in it stands for `prefix`. */
  async function play(line, prefix = `${ANYLOCK} run job-${++serial} --`) {
    const place = `${folder}/${++serial}`;
    mkdirSync(place);
    const { stdout, stderr } = await shell(`cd ${place}; ${line.replaceAll('RUN', prefix)}`, { url }).done;
    return (stdout + stderr).replaceAll('\r', '').replaceAll(place, '.');
  }
  async function expectUnchanged(line, sample) {
    const plain = await play(line, '');
    expect(plain).toMatch(sample);
    expect(await play(line)).toBe(plain);
  }

  test.each([6, 15, 32, 34, 35, 64])('death by signal %i is a failure, and is not marked', async (signal) => {
    const prefix = `${ANYLOCK} run job-${++serial} --once 1h --`;
    expect(await play(`RUN sh -c 'kill -${signal} $$'; echo status $?; RUN echo again`, prefix)).toMatch(
      new RegExp(`status ${128 + signal}\nagain\n$`),
    );
  });

  test.each([9, 33, 35])('signal %i to the whole group is a failure', async (signal) => {
    expect(await play(`RUN sh -c 'kill -${signal} 0'; echo status $?`)).toMatch(/status 1\d\d\n/);
  });

  test('the environment is exact, whatever a shell would make of it', async () => {
    const odd = `a.b=1 1=one __proto__=p 'x y= \${HOME} \\c #' 'BASH_FUNC_f%%=() { :; }' é=\uFFFD E= 'L=a\nb\n'`;
    const special = 'IFS=x OPTIND=7 PS1=p PPID=0 PWD=/nowhere OLDPWD=/gone SHLVL=9 _=u status=s';
    await expectUnchanged(
      `env -i ANYLOCK_URL=${url} ${odd} ${special} NODE_OPTIONS=--no-warnings RUN /usr/bin/env >out; grep -Ev '^ANYLOCK_(NAME|TOKEN)=' out`,
      /a\.b=1\n1=one\n.*status=s/s,
    );
  });

  test('inherited descriptors are passed on, and no others', async () => {
    await expectUnchanged(
      `echo in | RUN bash --norc -c 'echo three >&3; cat <&4; echo nine >&9; ls /proc/$$/fd; :' 3>a 4<&0 9>>a 5</dev/null >out; cat a out`,
      /^three\nnine\nin\n0\n.*\n5\n.*9\n/s,
    );
    await expectUnchanged(
      `bash --norc -c 'RUN cat <(echo high) /dev/fd/12 12< <(echo low)'`,
      /^high\nlow\n$/,
    );
  });

  test('the umask, argv[0] and signal handling are as from a shell', async () => {
    await expectUnchanged(
      `umask 027; RUN grep -E '^(Umask|SigIgn|SigBlk)' /proc/self/status; RUN cat /proc/self/cmdline`,
      /0027.*cat\0/s,
    );
  });

  test('a script runs with no #! line, and with "=" in its path', async () => {
    await expectUnchanged(
      `echo 'echo "$0" "$1" "$A"' >plain; chmod +x plain; cp plain day=1; A=a RUN ./plain x; A=b RUN ./day=1 y`,
      /plain x a\n.*day=1 y b\n/,
    );
  });

  test.each([
    ['an argument', `RUN touch ran "$(printf 'caf\\351')"`, /argument "caf.*not UTF-8/i],
    ['a variable', `OLD="$(printf 'hunter2\\351')" RUN touch ran`, /"OLD" is not UTF-8/],
    ['a variable that would be lost', 'cp /bin/touch a=b; env a.b=hunter2 RUN ./a=b ran', /"a\.b"/],
    ['every low descriptor', 'RUN touch ran 3>a 4>a 5>a 6>a 7>a 8>a 9>a', /descriptors/],
  ])('refuses what it cannot pass on: %s', async (_, line, message) => {
    const output = await play(`${line}; echo status $?; ls`);
    expect(output).toMatch(message);
    expect(output).toContain('status 64');
    expect(output).not.toMatch(/\bran\b|hunter2/);
  });

  test('the command leads its process group, so it can signal that, and setsid leaves a daemon behind', async () => {
    expect(await play(`RUN sh -c 'kill -TERM -$$'; echo status $?`)).toMatch(/status 143\n$/);
    const daemon = `timeout 20 sh -c 'until [ -e over ]; do sleep 0.1; done'`;
    expect(await play(`RUN setsid ${daemon}; echo status $?; touch over`)).toBe('status 0\n');
  });

  test('a command that makes a group of its own is stopped all the same', async () => {
    const name = `job-${++serial}`;
    const line = `${ANYLOCK} run ${name} -- timeout 60 sh -c 'echo pid $$; exec sleep 60'; echo status $?`;
    const session = shell(line, { url });
    const [, pid] = await session.printed(/pid (\d+)\s/);
    await locks.forceRelease(name);
    await session.printed(/status 76/);
    expect(alive(pid)).toBe(false);
  });
});

describe.concurrent('the command', () => {
  test('gets any text as arguments and variables, and no variable shows in a list of processes', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a \t\n\\\'"$#{}-=%é😀\uFFFD') });
    const args = fc.sample(text, { seed: 1, numRuns: 200 });
    const env = Object.fromEntries(
      args.map((value, index) => [`${value.replaceAll('=', '')}${index}`, value]),
    );
    const script = `console.log(JSON.stringify([process.argv.slice(1), fs.readFileSync('/proc/self/environ', 'utf8'),
      fs.readFileSync('/proc/' + process.ppid + '/cmdline', 'utf8')]))`;
    const { stdout } = await run(['text', '--', process.execPath, '-e', script, '--', ...args], {
      env: { ...env, 'db.password': 'hunter2' },
    });
    const [seen, environ, parent] = JSON.parse(stdout);
    expect(seen).toEqual(args);
    expect(environ.split('\0')).toEqual(
      expect.arrayContaining(Object.entries(env).map((one) => one.join('='))),
    );
    expect(parent).not.toContain('hunter2');
  });

  test('gets oddly named variables where env has no -S', async () => {
    const { throughShell } = await import('../dist/run/environment.js');
    const { words, env } = throughShell(
      ['/usr/bin/env'],
      new Map([
        ['a.b', '$x "y'],
        ['-', ''],
        ['PLAIN', '1'],
      ]),
    );
    const printed = execFileSync('/bin/sh', ['-c', 'exec "$@"', 'sh', ...words], { env, encoding: 'utf8' });
    const lines = printed
      .trim()
      .split('\n')
      .filter((line) => !/^(PATH|PWD|SHLVL|_)=/.test(line));
    expect(lines.sort()).toEqual(['-=', 'PLAIN=1', 'a.b=$x "y']);
  });

  test('gets blocking streams, and nothing is added to them when it is killed', async () => {
    const script = 'cat /proc/$$/fdinfo/[012] | grep flags; kill -TERM $$';
    expect(await run(['streams', ...sh(script)])).toEqual({
      status: 143,
      stdout: 'flags:\t02\n'.repeat(3),
      stderr: '',
    });
  });

  test("gets both ends of a pipe, as from make's job server", async () => {
    const script = `$^F = 9; pipe R, W; system @ARGV, 'echo token >&' . fileno(W) . '; head -1 <&' . fileno(R)`;
    const command = [process.execPath, BIN, 'run', 'make', '--', 'sh', '-c'];
    expect((await start('perl', ['-e', script, ...command], { url }).done).stdout).toBe('token\n');
  });

  test('may end before the daemon that it started has left its group', async () => {
    const script = '(while kill -0 $$; do :; done; sleep 0.05; exec setsid echo daemon) &';
    expect(await run(['daemon', ...sh(script)])).toMatchObject({ status: 0, stdout: 'daemon\n' });
  });

  test('outlives a hang-up under nohup', async () => {
    const script = 'echo ready; read line; kill -HUP $$; echo lived';
    const session = start('bash', ['--norc', '-c', `nohup ${ANYLOCK} run nohup -- sh -c '${script}'`], {
      url,
    });
    await session.printed(/ready/);
    session.child.kill('SIGHUP');
    session.child.stdin.end('\n');
    expect(await session.done).toMatchObject({ status: 0, stdout: expect.stringMatching(/lived/) });
  });

  test.each(['ALRM', 'USR1'])('gets %s from the wrapper', async (signal) => {
    const wrapper = launch(['run', signal, ...sh(`trap 'exit 7' ${signal}; echo ready; sleep 60 & wait`)], {
      url,
    });
    await wrapper.printed(/ready/);
    wrapper.child.kill(`SIG${signal}`);
    expect((await wrapper.done).status).toBe(7);
  });
});

test.concurrent('a run that a script starts with "&" leaves the terminal to that script', async () => {
  const [started, over] = [`${folder}/started`, `${folder}/over`];
  const awaitFile = (file) => `until [ -e ${file} ]; do sleep 0.1; done`;
  const line = `${ANYLOCK} run background -- sh -c 'touch ${started}; ${awaitFile(over)}' &
    ${awaitFile(started)}; read answer; touch ${over}; wait $!; echo "status $? after $answer"`;
  const session = onTerminal(line, { url });
  session.child.stdin.write('yes\n');
  expect((await session.done).stdout).toContain('status 0 after yes');
});

describe.concurrent('--once', () => {
  test.each([
    ['the wrapper was told to stop', 0, ({ child }) => child.kill('SIGTERM')],
    ['its lock was taken away', 76, (_, name) => locks.forceRelease(name)],
  ])('does not mark a command that exits 0 after %s', async (name, status, interrupt) => {
    const script = "trap 'exit 0' TERM; echo ready; sleep 60 & wait";
    const wrapper = launch(['run', name, '--once', '1h', ...sh(script)], { url });
    await wrapper.printed(/ready/);
    await interrupt(wrapper, name);
    expect(await wrapper.done).toMatchObject({ status, stderr: expect.stringContaining(name) });
    expect((await run([name, '--once', '1h', '--', 'echo', 'again'])).stdout).toBe('again\n');
  });

  test('with --key runs each tick once, and never beside another', async () => {
    const tick = (key, script) => ['run', 'cron', '--once', '1h', '--key', key, ...sh(script)];
    const slow = launch(tick('1', 'echo ready; read line'), { url });
    await slow.printed(/ready/);
    const skipped = (why) => ({ status: 0, stdout: '', stderr: expect.stringMatching(why) });
    expect(await anylock(tick('2', 'echo ran'), { url })).toEqual(skipped(/running/));
    slow.child.stdin.end('\n');
    expect((await slow.done).status).toBe(0);
    expect(await anylock(tick('1', 'echo ran'), { url })).toEqual(skipped(/already succeeded/));
    expect((await anylock(tick('2', 'echo ran'), { url })).stdout).toBe('ran\n');
  });
});

test.concurrent.each([
  '--url URL run job node --version',
  '--url=URL run job ls --help',
  '--url run job node --version',
  '--wait 5s run job node -V',
  '--version run job -- true',
  'rnu job node --version',
  'run job --version -- true',
  'run job -h -- true',
  'run --help -- true',
  'run job --',
  'run job extra -- true',
  'run job --url -- true',
  'run job --once 1h --key -- true',
  'run job --once 1h --key --shared -- true',
  'run job --once 1h --key= -- true',
  'run job --key 1 -- true',
])('`anylock %s` runs nothing, so it exits 64', async (line) => {
  expect(await anylock(line.replace('URL', url).split(' '), { url })).toEqual({
    status: 64,
    stdout: '',
    stderr: expect.stringMatching(/^anylock: .*\n$/),
  });
});

test.concurrent('our options work on either side of the name, and are left alone after "--"', async () => {
  const args = ['--url', url, 'run', '--wait', '5s', 'sides', '--shared', '--', 'echo', '--url', '-V', '-h'];
  expect(await anylock(args)).toEqual({ status: 0, stdout: '--url -V -h\n', stderr: '' });
  expect((await anylock(['--url', url, 'run', '--help'])).status).toBe(0);
  expect((await anylock(['--version'])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test.concurrent('the guard ends a command whose deadline passed while the host was suspended', async () => {
  // As after a suspension, the uptime leaps and the monotonic clock does not.
  const [preload, resumed] = [`${folder}/suspend.cjs`, `${folder}/resumed`];
  writeFileSync(
    preload,
    `const os = require('os'), { uptime } = os;
    os.uptime = () => uptime() + (require('fs').existsSync(${JSON.stringify(resumed)}) ? 7200 : 0);`,
  );
  const { deadlineIn } = await import('../dist/run/deadline.js');
  const command = spawn('sleep', ['60'], { detached: true });
  const guard = spawn(process.execPath, ['-r', preload, `${BIN}/../../dist/run/guard-main.js`, '5000'], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  guard.send({ deadline: deadlineIn(() => 3_600_000) });
  guard.send({ groups: [command.pid] });
  await once(guard, 'message');
  expect(alive(command.pid)).toBe(true);
  writeFileSync(resumed, '');
  await until('the command is dead', () => command.signalCode === 'SIGKILL');
});
