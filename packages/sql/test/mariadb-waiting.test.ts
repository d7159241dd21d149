import { setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy, until } from '@anylock/conformance';
import { createSqlLockProvider } from '@anylock/sql';
import { MariaDbNode } from '@anylock/testbed';
import { afterAll, expect, test, vi } from 'vitest';
import { emptyDatabase, knexIn, run, withParts } from './support.js';

const server = await MariaDbNode.start([]);
afterAll(() => server.daemon.stop());
const CALM = { ttl: 600_000, timeout: 60_000, wait: 120_000 };
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

/** A provider, and a record of its packets. They go through `rewrite`, as through a proxy that reads SQL. */
async function watched({ onTestFinished }, url, rewrite = (sql) => sql, settings = CALM) {
  const seen = {
    sent: [],
    failed: [],
    connections: 0,
    pending: 0,
    blocked: 0,
    claimsRead: 0,
    carriers: new Map(),
  };
  const afterCreate = (client, done) => {
    const query = client.query.bind(client);
    seen.connections++;
    client.query = (options, callback) => {
      const blocks = Number(options.sql.includes('GET_LOCK'));
      seen.sent.push(options.sql);
      seen.carriers.set(options.sql, client);
      seen.pending++;
      seen.blocked += blocks;
      return query({ ...options, sql: rewrite(options.sql) }, (error, ...reply) => {
        seen.pending--;
        seen.blocked -= blocks;
        const ids = JSON.stringify(reply[0] ?? '').match(/"[0-9a-f]{16}-\w+"/g) ?? [];
        seen.claimsRead = Math.max(seen.claimsRead, ids.length);
        if (error) seen.failed.push(error.code);
        callback(error, ...reply);
      });
    };
    done();
  };
  const locks = await createSqlLockProvider(
    { client: 'mysql2', connection: url, pool: { afterCreate } },
    settings,
  );
  onTestFinished(() => locks.close({ grace: 0 }));
  Object.assign(seen, { sent: [], failed: [] });
  return Object.assign(seen, { locks });
}

const count = ({ sent }, pattern) => sent.filter((packet) => pattern.test(packet)).length;

/** Resolves once the provider has queued for `a` and has its turn. `call` is its wait. */
async function join(provider, options = {}) {
  const before = count(provider, /GET_LOCK/);
  const call = provider.locks.acquire('a', options);
  call.catch(() => {});
  await until('it has sent a blocking read', () => count(provider, /GET_LOCK/) > before);
  return { call };
}

/** A holder, a waiter, and a second waiter that is blocked on the first. */
async function line(context, rewriteSecond?, secondUrl = (url) => url, secondSettings = CALM) {
  const url = await emptyDatabase(server.url);
  const [holder, first] = [await watched(context, url), await watched(context, url)];
  const second = await watched(context, await secondUrl(url), rewriteSecond, secondSettings);
  const held = await holder.locks.acquire('a');
  const { call } = await join(first);
  await until('its lock is taken', () => count(first, /GET_LOCK/) > 1);
  return { held, first, firstCall: call, second };
}

/** The same database, for a user who may have two connections. */
async function limited(url, username) {
  await run(
    url,
    `CREATE USER ${username} IDENTIFIED BY 'hunter2' WITH MAX_USER_CONNECTIONS 2`,
    `GRANT ALL ON ${new URL(url).pathname.slice(1)}.* TO ${username}`,
  );
  return withParts(url, { username, password: 'hunter2' });
}

test('ten times the waiting providers send at most 15 times the packets', async (context) => {
  const cost = async (size) => {
    const url = await emptyDatabase(server.url);
    const all = await times(size, () => watched(context, url));
    await Promise.all(all.map(({ locks }) => locks.withLock('a', () => sleep(10))));
    return all.flatMap(({ sent }) => sent).length;
  };
  expect((await cost(20)) / (await cost(2))).toBeLessThan(15);
});

test('a provider that joins a long queue and gives up is sent only a few of its claims', async (context) => {
  const url = await emptyDatabase(server.url);
  const [one, two, last] = await times(3, () =>
    watched(context, url, undefined, { ...CALM, owner: 'crowd' }),
  );
  for (let index = 0; index < 60; index++) (index % 2 ? one : two).locks.acquire('a').catch(() => {});
  await until('all have queued', async () => (await one.locks.inspect('a')).waiters.length === 59);
  await expect(last.locks.acquire('a', { wait: 1 })).rejects.toThrow('is held by "crowd";');
  expect(last.claimsRead).toBe(9);
});

test('a timeout counts every holder, however many', async (context) => {
  const url = await emptyDatabase(server.url);
  const [readers, writer] = await times(2, () => watched(context, url));
  await times(64, () => readers.locks.acquire('a', { mode: 'shared' }));
  await expect(writer.locks.acquire('a', { wait: 1 })).rejects.toThrow(' and 63 more;');
});

test('in a semaphore, waiters far back block, and any holder makes room for the first', async (context) => {
  const url = await emptyDatabase(server.url);
  const [holder, ...waiters] = await times(9, () => watched(context, url));
  const held = await times(2, () => holder.locks.acquire('a', { permits: 2 }));
  const calls = [];
  for (const waiter of waiters) {
    calls.push(waiter.locks.acquire('a', { permits: 2 }));
    await until(
      'it has queued',
      async () => (await holder.locks.inspect('a')).waiters.length === calls.length,
    );
  }
  await until('the last is blocked', () => waiters.at(-1).blocked > 0);
  // The first permit stays taken throughout.
  await held[1].release();
  for (const call of calls) await (await call).release();
  // A holder that is busy or frozen may still have its user-level lock, so nobody must wait for that.
  const [holderId] = holder.sent.join().match(/[0-9a-f]{16}-/);
  expect(waiters.flatMap(({ sent }) => sent).join()).not.toContain(`GET_LOCK('anylock:${holderId}`);
  expect(waiters.flatMap(({ failed }) => failed)).toEqual([]);
});

test.for([
  [1, 70],
  [3, 95],
])(
  'a long line of blocked providers is not taken for a deadlock, with %i permits',
  async ([permits, size], context) => {
    const url = await emptyDatabase(server.url);
    const [holder, ...waiters] = await times(size, () => watched(context, url));
    const options = permits > 1 ? { permits } : {};
    const held = await times(permits, () => holder.locks.acquire('a', options));
    // The first waiters for a permit poll.
    const calls = waiters.splice(0, permits).map(({ locks }) => locks.withLock('a', () => {}, options));
    await until('they have queued', async () => (await holder.locks.inspect('a')).waiters.length === permits);
    for (const waiter of waiters)
      calls.push((await join(waiter, options)).call.then((lock) => lock.release()));
    await Promise.all(held.map((lock) => lock.release()));
    await Promise.all(calls);
    expect(waiters.flatMap(({ failed }) => failed)).toEqual([]);
  },
);

test('a release reads nothing if it hands the lock on, and otherwise wakes the next provider first', async (context) => {
  const url = await emptyDatabase(server.url);
  const [holder, own, other] = await times(3, () => watched(context, url));
  const held = await holder.locks.acquire('a');
  const calls = [];
  for (const { locks } of [own, own, other, own]) {
    calls.push(locks.acquire('a'));
    await until('it has queued', async () => (await locks.inspect('a')).waiters.length === calls.length);
  }
  await until('all have been answered', () => own.pending === own.blocked);
  await held.release();
  for (const call of calls) await (await call).release();
  const [handsOn, endsTurn] = own.sent.filter((packet) => packet.startsWith('DELETE'));
  expect(handsOn).not.toMatch(/SELECT/);
  expect(endsTurn).toMatch(/^DELETE[^;]*;DO RELEASE_LOCK[^;]*;SELECT/);
});

/** A waiter behind another provider's turn, whose last release is stuck before its commit until `gate` ends. */
async function behindSlowCommit(context, claims, mode) {
  const url = await emptyDatabase(server.url);
  const [holder, own, waiter] = await times(3, () => watched(context, url));
  await run(
    url,
    'CREATE TABLE gate (id VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin PRIMARY KEY)',
    `CREATE TRIGGER slow AFTER DELETE ON anylock_claims FOR EACH ROW
      IF EXISTS (SELECT 1 FROM gate WHERE id = OLD.id FOR UPDATE) THEN SIGNAL SQLSTATE '45000'; END IF`,
  );
  const held = await holder.locks.acquire('a');
  const calls = Array.from({ length: claims }, () => own.locks.acquire('a'));
  await until('its lock is taken', () => count(own, /GET_LOCK/) > 1);
  const [turnLock] = own.sent.find((packet) => packet.includes('GET_LOCK')).match(/'anylock:.*?'/);
  const knex = knexIn(context, url);
  const { id } = await knex('anylock_claims').orderBy('token', 'desc').first();
  const gate = await knex.transaction();
  context.onTestFinished(() => gate.isCompleted() || gate.rollback());
  await gate('gate').insert({ id });
  const { call } = await join(waiter, { mode });
  await held.release();
  for (const earlier of calls.slice(0, -1)) await (await earlier).release();
  void (await calls.at(-1)).release();

  const isStuck = async (pattern) =>
    (await server.query(`SELECT 1 FROM information_schema.processlist WHERE info LIKE "${pattern}"`)).length >
    0;
  const turnIsOver = async () =>
    (await server.query(`SELECT IS_USED_LOCK(${turnLock}) AS id`))[0].id === null;
  await until('the turn is over', turnIsOver, 5000);
  await until('the waiter awaits the commit', () => isStuck(`DO (SELECT %'${id}'%`), 5000);
  return { waiter, call, gate, knex };
}

test.for([
  ['a writer behind one claim', 1, 'exclusive'],
  ['a writer behind two claims', 2, 'exclusive'],
  ['a reader behind two claims', 2, 'shared'],
])(
  '%s is woken before the release commits, and needs no further packet',
  async ([, claims, mode], context) => {
    const { waiter, call, gate } = await behindSlowCommit(context, claims, mode);
    const reads = count(waiter, /GET_LOCK/);
    expect(await Promise.race([call, 'waiting'])).toBe('waiting');
    await gate.rollback();
    expect((await call).held).toBe(true);
    expect(count(waiter, /GET_LOCK/)).toBe(reads);
  },
);

test('a waiter that is woken by a release that then fails does not enter', async (context) => {
  const { waiter, call, gate, knex } = await behindSlowCommit(context, 1, 'exclusive');
  const reads = count(waiter, /GET_LOCK/);
  await gate.commit();
  await until('it has read again', () => count(waiter, /GET_LOCK/) > reads + 1);
  expect(await Promise.race([call, 'waiting'])).toBe('waiting');
  await knex('gate').delete();
  expect((await call).held).toBe(true);
});

test('a release that hands the lock to a reader reads, since more may enter', async (context) => {
  const url = await emptyDatabase(server.url);
  const [holder, own] = await times(2, () => watched(context, url));
  const held = await holder.locks.acquire('a');
  const [writer, ...readers] = ['exclusive', 'shared', 'shared'].map((mode) =>
    own.locks.acquire('a', { mode }),
  );
  await until('all have queued', async () => (await holder.locks.inspect('a')).waiters.length === 3);
  await held.release();
  await (await writer).release();
  await Promise.all(readers);
  expect(own.sent.find((packet) => packet.startsWith('DELETE'))).toMatch(/SELECT/);
});

test('a lock that nobody waits for takes no user-level lock', async (context) => {
  const provider = await watched(context, await emptyDatabase(server.url));
  await times(20, (index) => provider.locks.withLock(`name-${index % 10}`, () => {}));
  expect(count(provider, /_LOCK\(/)).toBe(0);
});

test('a provider that waits, gives up and closes opens no connection for it', async (context) => {
  const { second } = await line(context);
  const { connections } = second;
  const stop = new AbortController();
  const { call } = await join(second, { signal: stop.signal });
  await until('it has been checked', () => count(second, /^SELECT (name|\(SELECT COUNT)/) > 0);
  await until('it has read again', () => count(second, /GET_LOCK/) > 1);
  stop.abort();
  await call.catch(() => {});
  await second.locks.close();
  expect(second.connections).toBe(connections);
});

test('a waiting provider that adopts the hold ahead keeps its connection for renewals free', async (context) => {
  const { held, second } = await line(context);
  const ticket = await held.detach({ ttl: '1m' });
  await join(second);
  await second.locks.adopt(ticket);
  await second.locks.inspect('b');
  const carrierOf = (pattern) => second.carriers.get(second.sent.findLast((packet) => pattern.test(packet)));
  const [renewing, reading] = [carrierOf(/^UPDATE anylock_claims SET expires/), carrierOf(/anylock\/b/)];
  expect([renewing, reading]).not.toContain(undefined);
  expect(reading === renewing).toBe(false);
});

test('a long hold keeps no user-level lock', async (context) => {
  const { held, first, firstCall } = await line(context);
  const [name] = first.sent.find((packet) => packet.includes('GET_LOCK')).match(/'anylock:.*?'/);
  const isUsed = async () => (await server.query(`SELECT IS_USED_LOCK(${name}) AS id`))[0].id !== null;
  expect(await isUsed()).toBe(true);
  await held.release();
  const lock = await firstCall;
  await until('it is free', async () => !(await isUsed()));
  expect(lock.held).toBe(true);
});

test('a waiter that is woken for nothing does not enter', async (context) => {
  const { held, first, second } = await line(context);
  const { call } = await join(second);
  await first.locks.close({ grace: 0 });
  await until('it has read again', () => count(second, /GET_LOCK/) > 2);
  expect(await Promise.race([call, 'waiting'])).toBe('waiting');
  await held.release();
  await call;
});

test.for([
  ['it is first', 'DO 0', true],
  ['its row is gone', 'DELETE FROM anylock_claims WHERE id = @id', false],
  ['its row has lapsed', 'UPDATE anylock_claims SET expires = 0 WHERE id = @id', false],
  ['its row has another token', 'UPDATE anylock_claims SET token = token - 1 WHERE id = @id', false],
  [
    'another row is ahead',
    `INSERT INTO anylock_claims (name, id, token, mode, capacity, owner, since, expires)
      SELECT name, 'other', 1, mode, capacity, owner, since, expires FROM anylock_claims WHERE id = @id`,
    false,
  ],
  [
    'a hold-off has begun',
    "INSERT INTO anylock_marks (name, expires) VALUES ('!hold-off/anylock/other/1', 9e15)",
    false,
  ],
  ['another server answers', 'SET @elsewhere = 1', false],
])(
  'the short read of a waiter that is woken lets it in only if it may: %s',
  async ([, meddling, enters], context) => {
    // The server does this between the wake-up and the read, having removed the claims ahead.
    const strike = (sql) => {
      const [, id] = sql.match(/SELECT MIN\(id = ('.*?')/) ?? [];
      if (id === undefined) return sql;
      const steps = `SET @id = ${id}; DELETE FROM anylock_claims WHERE id <> @id; ${meddling}`;
      return sql
        .replace(/^DO [^;]*/, `BEGIN NOT ATOMIC ${steps}; END`)
        .replace('@@server_id', '@@server_id, @elsewhere');
    };
    const { second } = await line(context, strike);
    const { call } = await join(second);
    const readsQueue = () => count(second, /GET_LOCK/) > 1;
    const entry = vi.fn();
    call.then(entry, () => {});
    await until('it enters or reads the queue', () => entry.mock.calls.length > 0 || readsQueue());
    expect(readsQueue()).toBe(!enters);
  },
);

test('where user-level locks are refused, as on Galera, a waiter asks once and then polls', async (context) => {
  const { held, firstCall, second } = await line(context, (sql) => sql.replace('GET_LOCK', 'NO_SUCH'));
  const { call } = await join(second);
  await until('it polls', () => count(second, /^SELECT (name|\(SELECT COUNT)/) > 3);
  await held.release();
  await (await firstCall).release();
  await call;
  expect(second.failed).toHaveLength(1);
});

test.for([
  ['at about the time of its check', 1],
  ['after its check has let it in and it has left', 1.7],
])(
  'where a lock outlasts its turn, as a proxy may make it, a waiter polls from then on if its read returns %s',
  async ([, seconds], context) => {
    const url = await emptyDatabase(server.url);
    const leaky = await watched(context, url, (sql) =>
      sql.replace(/(DO |COALESCE\()RELEASE_LOCK\(.*?\)/g, (_, lead) => `${lead}0`),
    );
    const slow = (sql) => sql.replace(', 1), RELEASE_LOCK', `, ${seconds}), RELEASE_LOCK`);
    const [holder, waiter] = [await watched(context, url), await watched(context, url, slow)];
    const held = await holder.locks.acquire('a');
    const first = await join(leaky);
    await until('its lock is taken', () => count(leaky, /GET_LOCK/) > 1);
    const second = await join(waiter);
    await held.release();
    await (await first.call).release();
    await (await second.call).release();
    await until('its read has returned', () => waiter.blocked === 0);

    waiter.sent.length = 0;
    await holder.locks.acquire('a');
    await expect(waiter.locks.acquire('a', { wait: 100 })).rejects.toMatchObject({ code: 'LOCK_TIMEOUT' });
    expect(count(waiter, /GET_LOCK/)).toBe(0);
  },
);

test('a blocked provider whose sockets were dropped silently still answers a read', async (context) => {
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(server.url).port) });
  context.onTestFinished(() => proxy.close());
  const distant = (url) => withParts(url, { port: String(proxy.port) });
  const { second } = await line(context, undefined, distant, { ttl: 600_000 });
  await join(second);
  proxy.forget();
  expect((await second.locks.inspect('a')).holders).toHaveLength(1);
});

test('on a full server, a job that ends while its provider is blocked is marked as done', async (context) => {
  const { second } = await line(context, undefined, (url) => limited(url, 'marker'), { ttl: 600_000 });
  const job = () => second.locks.runOnce('job', () => join(second).then(() => {}), { remember: '1h' });
  expect([(await job()).ran, (await job()).ran]).toEqual([true, false]);
});

test('on a full server, a blocked provider still takes and releases other locks', async (context) => {
  const { held, firstCall, second } = await line(context, undefined, (url) => limited(url, 'few'));
  const { call } = await join(second);
  expect(await second.locks.withLock('b', () => 'entered', { wait: 0 })).toBe('entered');
  await held.release();
  await (await firstCall).release();
  await call;
});
