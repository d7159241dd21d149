import { randomUUID } from 'node:crypto';
import { until } from '@anylock/conformance';
import { connect } from '@anylock/connect';
import { RedisNode, startLocalMariaDb } from '@anylock/testbed';
import fc from 'fast-check';
import mysql from 'mysql2/promise';
import { afterAll, describe, expect, test } from 'vitest';
import { anylock, launch } from './command.js';

const nodes = await Promise.all(
  [1, 2, 3].map(() => RedisNode.start({ password: 'hunter2', config: ['requirepass hunter2'] })),
);
const [node] = nodes;
const url = `${node.url}?db=1&lock.strict=false`;
afterAll(() => Promise.all(nodes.map((each) => each.stop())));

/** An application with a namespace of its own, and the command pointed at it. */
function application(onTestFinished, at = url) {
  const namespace = `app-${randomUUID()}`;
  return {
    namespace,
    async start(owner) {
      const locks = await connect(at, { namespace, owner });
      onTestFinished(() => locks.close({ grace: 0 }));
      return locks;
    },
    command: (args, input = '') => anylock([...args, '--namespace', namespace], { url: at, input }),
  };
}

async function queue(locks, name, options?) {
  const { length } = (await locks.inspect(name)).waiters;
  locks.acquire(name, options).catch(() => {});
  await until('it waits', async () => (await locks.inspect(name)).waiters.length > length);
}

describe.concurrent('status and release', () => {
  test('say where they looked, with no password, and take the namespace', async ({ onTestFinished }) => {
    const app = application(onTestFinished);
    await (await app.start('web')).acquire('a');
    const place = (namespace) => `in namespace "${namespace}" at redis://${node.address}?db=1.\n`;
    const byParameter = `redis://${node.address}?db=1&password=hunter2`;
    expect((await anylock(['status'], { url: byParameter })).stdout).toBe(
      `No locks are held ${place('anylock')}`,
    );
    expect(await anylock(['status', '--json'], { url })).toMatchObject({
      stdout: '[]\n',
      stderr: `anylock: No locks are held ${place('anylock')}`,
    });
    expect((await anylock(['release', 'a'], { url })).stdout).toBe(`"a" is not held ${place('anylock')}`);
    expect((await app.command(['status'])).stdout).toContain(`Looked ${place(app.namespace)}`);
    const { stdout } = await app.command(['release', 'a', '--yes']);
    expect(stdout).toContain(`Released "a" from 1 holder ${place(app.namespace)}`);
  });

  test('show labels, tokens, weights, detached claims and who waits', async ({ onTestFinished }) => {
    const app = application(onTestFinished);
    const [web, worker] = [await app.start('web'), await app.start('worker')];
    const { token } = await web.acquire('gpu', { permits: 4, weight: 3, label: 'render\x1b 7' });
    await queue(worker, 'gpu', { permits: 4, weight: 2, label: 'render 8' });
    await (await web.acquire('order')).detach({ ttl: '1m' });
    const { stdout } = await app.command(['status']);
    expect(stdout).toMatch(
      new RegExp(`^gpu +shared, 3 of 4 +web +${token} .* ago +1 +render\\\\u001b 7$`, 'm'),
    );
    expect(stdout).toMatch(/^order +exclusive +web \(detached\) /m);
    expect(stdout).toMatch(/^WAITING FOR.*\ngpu +shared, 2 of 4 +worker +\d+ .* ago +render 8$/m);
    expect((await app.command(['release', 'gpu'])).stdout).toMatch(/3 of 4.*render.*worker/s);
  });

  test('call a time of asking no age, and a part of a queue not the whole', async ({ onTestFinished }) => {
    const app = application(onTestFinished);
    const [holder, crowd] = [await app.start('holder'), await app.start('crowd')];
    await holder.acquire('a');
    for (let index = 0; index < 500; index++) crowd.acquire('a').catch(() => {});
    await until('they wait', async () => (await holder.inspect('a')).waiters.length === 32);
    const { stdout } = await app.command(['status']);
    expect(stdout).toMatch(/ASKED +WAITERS.*\n.* ago +32 or more\n/);
    expect(stdout).not.toMatch(/\bAGE\b/);
    expect(stdout.match(/ crowd /g)).toHaveLength(10);
    expect(stdout).toContain('Only the first 10 waiters');
  });

  test('do not say that nobody waits where waiters cannot be seen', async ({ onTestFinished }) => {
    const redlock = `redlock://:hunter2@${nodes.map((each) => each.address)}?lock.strict=false`;
    const app = application(onTestFinished, redlock);
    await (await app.start('web')).acquire('a');
    expect((await app.command(['status'])).stdout).toMatch(/ ago +unknown\n.*keeps no queue/s);
  });

  test('status points out owners that wait for each other', async ({ onTestFinished }) => {
    const app = application(onTestFinished);
    const [one, two, three] = await Promise.all(['one', 'two', 'three'].map(app.start));
    await Promise.all([one.acquire('a'), two.acquire('b'), three.acquire('c')]);
    await queue(one, 'b');
    await queue(one, 'a');
    await queue(three, 'a');
    expect((await app.command(['status'])).stdout).not.toContain('deadlock');
    await queue(two, 'a');
    expect((await app.command(['status'])).stdout).toContain(
      'Possible deadlock:\n  "one" waits for "b", held by "two"\n  "two" waits for "a", held by "one"\n\n',
    );
    const states = JSON.parse((await app.command(['status', '--json'])).stdout);
    expect(states.map((state) => state.possibleDeadlock)).toEqual([true, true, undefined]);
  });
});

describe('a circle of owners', () => {
  const { findCircles } = require('../dist/deadlock.js');
  const claim = (owner, more?) => ({ owner: String(owner), mode: 'exclusive', ...more });

  test('is found whenever there is one, and is always a real one', () => {
    const owner = fc.nat(6);
    const property = fc.property(fc.array(fc.tuple(owner, owner), { maxLength: 12 }), (edges) => {
      const states = edges.map(([from, to], name) => ({
        name,
        holders: [claim(to)],
        waiters: [claim(from)],
      }));
      // What is left once every wait for someone who waits for nobody has ended.
      let stuck = edges.filter(([from, to]) => from !== to);
      for (const _ of edges) stuck = stuck.filter(([, to]) => stuck.some(([from]) => from === to));
      const circles = findCircles(states);
      expect(circles.length > 0).toBe(stuck.length > 0);
      for (const circle of circles) {
        for (const [index, { waiter, name, holder }] of circle.entries()) {
          expect(edges[name].map(String)).toEqual([waiter, holder]);
          expect(holder).toBe(circle[(index + 1) % circle.length].waiter);
        }
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  test('is not made by a busy semaphore or a detached claim, but is by readers that both want to write', () => {
    const sharers = [1, 2].map((owner) => claim(owner, { mode: 'shared' }));
    expect(findCircles([{ name: 'a', holders: sharers, waiters: sharers }])).toEqual([]);
    expect(findCircles([{ name: 'a', holders: sharers, waiters: [claim(1), claim(2)] }])).toHaveLength(1);
    const detached = { name: 'a', holders: [claim(1, { detached: true })], waiters: [claim(2)] };
    expect(findCircles([detached, { name: 'b', holders: [claim(2)], waiters: [claim(1)] }])).toEqual([]);
  });
});

describe.concurrent('done-marks', () => {
  test('are listed by prefix, and cleared one by one or, after a yes, together', async ({
    onTestFinished,
  }) => {
    const app = application(onTestFinished);
    const locks = await app.start('web');
    const run = (name, key?) => locks.runOnce(name, () => 'private', { remember: '2h', key, keep: true });
    for (const [name, key] of [['backup'], ['backup', 'mon'], ['backup', 'tue'], ['other']])
      await run(name, key);
    const { stdout } = await app.command(['marks', 'back']);
    expect(stdout).toMatch(
      /^NAME +KEY +ENDS IN\nbackup +[\d.]+ h\nbackup +mon .*\nbackup +tue .*\n\nLooked in/,
    );

    expect((await app.command(['forget', 'backup', '--key', 'mon'])).stdout).toMatch(/^Cleared/);
    expect((await app.command(['forget', 'backup', '--key', 'mon'])).stdout).toMatch(
      /^There is no.*namespace/,
    );
    expect((await app.command(['marks', 'back', '--clear'], 'n\n')).status).toBe(1);
    expect(JSON.parse((await app.command(['marks', 'back', '--json'])).stdout)).toEqual([
      { name: 'backup', remaining: expect.any(Number) },
      { name: 'backup', key: 'tue', remaining: expect.any(Number) },
    ]);
    expect((await app.command(['marks', 'back', '--clear'], 'y\n')).stdout).toContain(
      'Cleared 2 done-marks.',
    );
    const ran = [await run('backup'), await run('backup', 'tue'), await run('other')];
    expect(ran.map((result) => result.ran)).toEqual([true, true, false]);
  });
});

describe.concurrent('run', () => {
  test.for([[[]], [['--once', '1h']]])(
    'shows its label in its namespace: %j',
    async ([flags], { onTestFinished }) => {
      const { namespace, start } = application(onTestFinished);
      const options = [...flags, '--label', 'release 1.2', '--namespace', namespace];
      const command = launch(['run', 'a', ...options, '--', 'sh', '-c', 'echo ready; cat'], { url });
      await command.printed(/ready/);
      expect((await (await start('web')).inspect('a')).holders).toMatchObject([{ label: 'release 1.2' }]);
      command.child.stdin.end();
      expect((await command.done).status).toBe(0);
    },
  );

  test('names --single-transaction when a dump blocks its own renewals, and that mends it', async ({
    onTestFinished,
  }) => {
    const server = await startLocalMariaDb();
    onTestFinished(() => server.stop());
    const admin = await mysql.createConnection(server.url.replace(/^mariadb/, 'mysql'));
    await admin.query(
      'CREATE TABLE a_large_one (filler TEXT) SELECT REPEAT("x", 50000) filler FROM seq_1_to_100',
    );
    await admin.end();
    const { port, username, password, pathname } = new URL(server.url);
    const login = ['--no-defaults', '-h127.0.0.1', `-P${port}`, `-u${username}`, `--password=${password}`];
    const dump = (name, ...flags) => {
      // A slow reader keeps the dump going for longer than the ttl.
      const slowly = ['sh', '-c', '"$@" | { sleep 7; cat; } >/dev/null', 'sh', 'mariadb-dump'];
      const args = ['run', name, '--', ...slowly, ...login, ...flags, pathname.slice(1)];
      return anylock(args, { url: `${server.url}?lock.ttl=5s` });
    };
    expect(await dump('gentle', '--single-transaction')).toMatchObject({ status: 0 });
    expect(await dump('locking')).toMatchObject({
      status: 76,
      stderr: expect.stringContaining('give mysqldump --single-transaction'),
    });
  });
});
