import { once } from 'node:events';
import { FaultProxy, until } from '@anylock/conformance';
import { switchable } from '@anylock/core';
import { createSqlLockProvider } from '@anylock/sql';
import { MariaDbNode, scratchFolder, startLocalPostgres } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';
import { withParts } from './support.js';

const [postgres, mariadb] = await Promise.all([startLocalPostgres(), MariaDbNode.start([])]);
afterAll(() => Promise.all([postgres.stop(), mariadb.daemon.stop()]));

/** Three connections at this distance answer 150 requests within the default timeout. */
const [ROUND_TRIP, CALLS] = [100, 400];
const times = (make) => Promise.all(Array.from({ length: CALLS }, (_, index) => make(`name-${index}`)));
const kinds = (outcomes) => [...new Set(outcomes)].sort();
const outcomeOf = (error) => (/behind this provider's/.test(error.message) ? 'backlog' : error.message);

describe.for([
  ['PostgreSQL', postgres.url, false],
  ['MariaDB, from a worker thread,', mariadb.url, true],
])('a burst on a distant %s', { concurrent: true }, ([, url, thread]) => {
  /** A provider at a distance, which would run work with no lock in an outage, and a rival nearby. */
  async function pair({ onTestFinished }) {
    const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(url).port) });
    const namespace = crypto.randomUUID();
    const rival = await createSqlLockProvider(url, { namespace });
    const far = withParts(url, { port: String(proxy.port) });
    const locks = await createSqlLockProvider(far, { namespace, thread });
    proxy.delay(ROUND_TRIP / 2);
    onTestFinished(async () => {
      await Promise.all([locks.close({ grace: 0 }), rival.close({ grace: 0 })]);
      await proxy.close();
    });
    return { locks: switchable(locks, () => 'bypass-on-outage'), rival };
  }

  test('of runOnce marks all work that ran, and is no outage', async ({ expect, onTestFinished }) => {
    const { locks, rival } = await pair({ onTestFinished });
    const options = { remember: '1h' };
    const ran = [];
    const run = (name) => locks.runOnce(name, () => void ran.push(name), options);
    const outcomes = await times((name) => run(name).then(() => 'ran', outcomeOf));
    expect(kinds(outcomes)).toEqual(['backlog', 'ran']);
    const again = await Promise.all(ran.map((name) => rival.runOnce(name, () => {}, options)));
    expect(kinds(again.map(({ reason }) => reason))).toEqual(['done']);
  });

  test('of waits that run out on busy names is no outage', async ({ expect, onTestFinished }) => {
    const { locks, rival } = await pair({ onTestFinished });
    await times((name) => rival.acquire(name));
    const enter = (name) => locks.withLock(name, () => 'two holders', { wait: 2000 });
    expect(kinds(await times((name) => enter(name).catch(({ code }) => code)))).toEqual(['LOCK_TIMEOUT']);
  });

  test('of inspections is passed by a release', async ({ expect, onTestFinished }) => {
    const { locks, rival } = await pair({ onTestFinished });
    const lock = await locks.acquire('older');
    let answered = 0;
    const burst = times((name) => locks.inspect(name).then(() => ++answered && 'seen', outcomeOf));
    await lock.release();
    expect(answered).toBeLessThan(30);
    expect((await rival.inspect('older')).holders).toEqual([]);
    expect(kinds(await burst)).toEqual(['backlog', 'seen']);
  });
});

test.concurrent.for([
  ['PostgreSQL', postgres.url],
  ['MariaDB', mariadb.url],
])(
  'on %s, a slow new connection holds back no renewal, and they count once it is there',
  async ([, url], { expect }) => {
    let [dialling, connect] = [undefined, undefined];
    const { username, password } = new URL(url);
    const credentials = async () => (await dialling) ?? { username, password };
    const options = { namespace: crypto.randomUUID(), ttl: 6000, credentials };
    const locks = await createSqlLockProvider(url, options);
    const lock = await locks.acquire('a');
    const renewal = () => new Promise((resolve) => locks.on('renewed', resolve));
    // The first round opens the connection for renewals.
    await renewal();
    dialling = new Promise((resolve) => {
      connect = resolve;
    });
    // Until a renewal has been answered that gave it no time.
    do await Promise.race([renewal(), once(lock.signal, 'abort')]);
    while (lock.remaining > 4500);
    const before = lock.remaining;
    expect(before).toBeGreaterThan(0);
    connect();
    await until('the lease has grown', () => lock.remaining > before);
    await locks.close({ grace: 0 });
  },
);

test('a worker thread ends a crowd that it cannot serve, and frees what it had', async () => {
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(postgres.url).port) });
  const namespace = crypto.randomUUID();
  const far = withParts(postgres.url, { port: String(proxy.port) });
  const locks = await createSqlLockProvider(far, { namespace, thread: true, timeout: 3000 });
  proxy.delay(ROUND_TRIP / 2);
  const run = (name) => locks.runOnce(name, () => {}, { key: 'key', remember: '1h', wait: 500 });
  const outcomes = await times((name) => run(name).then(() => 'ran', outcomeOf));
  await locks.close();
  await proxy.close();
  await using rival = await createSqlLockProvider(postgres.url, { namespace });
  const left = await rival.list()[Symbol.asyncIterator]().next();
  expect([kinds(outcomes), left.done]).toEqual([['backlog', 'ran'], true]);
});

test('each call that a worker thread ends with one error gets its own, about its own lock', async () => {
  const locks = await createSqlLockProvider(`sqlite:${scratchFolder('ended')}/locks.db`, { thread: true });
  await times((name) => locks.acquire(name));
  const ended = times((name) => locks.acquire(name).catch(({ code, lockName }) => `${code} ${lockName}`));
  await locks.close({ grace: 0 });
  expect(await ended).toEqual(await times((name) => `LOCK_CLOSED ${name}`));
});

test('a worker thread serves a burst of several slices, and the aborts that follow it', async () => {
  const locks = await createSqlLockProvider(`sqlite:${scratchFolder('burst')}/locks.db`, { thread: true });
  const abort = new AbortController();
  const calls = Array.from({ length: 3000 }, (_, index) =>
    locks.acquire(`name-${index}`, { signal: index % 2 ? abort.signal : undefined }).catch(String),
  );
  abort.abort('enough');
  const outcomes = await Promise.all(calls);
  const stored = await until('the aborted claims have left', async () => {
    const names = [];
    for await (const { name } of locks.list()) names.push(name);
    return names.length <= 1500 && names;
  });
  await locks.close({ grace: 0 });
  const held = outcomes.filter((outcome) => outcome !== 'enough').map(({ name }) => name);
  expect([held.length, stored.sort()]).toEqual([1500, held.sort()]);
});
