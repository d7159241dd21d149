import { join } from 'node:path';
import { FaultProxy, until } from '@anylock/conformance';
import { createSqlLockProvider } from '@anylock/sql';
import { MariaDbNode, scratchFolder } from '@anylock/testbed';
import Database from 'libsql';
import { afterAll, describe, expect, test } from 'vitest';
import { emptyDatabase, knexIn, withParts } from './support.js';

const server = await MariaDbNode.start([]);
afterAll(() => server.daemon.stop());
const CALM = { ttl: 600_000, timeout: 60_000, wait: 120_000 };
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

async function opened({ onTestFinished }, target, options = {}) {
  const locks = await createSqlLockProvider(target, { ...CALM, ...options });
  onTestFinished(() => locks.close({ grace: 0 }));
  return locks;
}

/** A new database, and a count of the characters in the rows that its providers have read. */
const metered = {
  async MariaDB() {
    const meter = { read: 0, sent: [] };
    const afterCreate = (client, done) => {
      const query = client.query.bind(client);
      client.query = (options, callback) => {
        meter.sent.push(options.sql);
        return query(options, (error, reply, fields) => {
          meter.read += JSON.stringify(reply ?? '').length;
          callback(error, reply, fields);
        });
      };
      done();
    };
    const url = await emptyDatabase(server.url);
    return { meter, url, target: { client: 'mysql2', connection: url, pool: { afterCreate } } };
  },
  async SQLite() {
    const meter = { read: 0, queries: 0, sums: 0 };
    class Metered extends Database {
      prepare(sql) {
        const statement = super.prepare(sql);
        const get = (parameters) => {
          const row = statement.get(parameters);
          meter.read += row.result.length;
          meter.queries++;
          if (sql.includes('total(')) meter.sums++;
          return row;
        };
        return { get, run: (parameters) => statement.run(parameters) };
      }
    }
    class Client {}
    Object.assign(Client.prototype, {
      dialect: 'sqlite3',
      driverName: 'better-sqlite3',
      _driver: () => Metered,
    });
    return { meter, target: { client: Client, connection: join(scratchFolder('sqlite'), 'locks.db') } };
  },
};

describe.each(Object.entries(metered))('on %s', (_, start) => {
  test.for([
    ['readers', (locks) => locks.acquire('a', { mode: 'shared' })],
    ['tries for a permit', (locks) => locks.tryAcquire('a', { permits: 5000 })],
  ])('ten times the %s read at most 15 times as much', async ([, take], context) => {
    const cost = async (count) => {
      const { meter, target } = await start();
      const locks = await opened(context, target);
      meter.read = 0;
      const held = await times(count, () => take(locks));
      const { read } = meter;
      await Promise.all(held.map((lock) => lock.release()));
      return read;
    };
    expect((await cost(3000)) / (await cost(300))).toBeLessThan(15);
  });

  test('50,000 calls at once are all served', async (context) => {
    const { target } = await start();
    const locks = await opened(context, target, { ttl: undefined, timeout: undefined });
    const calls = await times(50_000, (index) =>
      locks.withLock(`name-${index}`, () => 'served').catch(String),
    );
    expect([...new Set(calls)]).toEqual(['served']);
  });

  test('a waiter reads no more of a queue that is ten times as long', async (context) => {
    const cost = async (count) => {
      const { meter, target } = await start();
      const [holders, waiter] = [await opened(context, target), await opened(context, target)];
      await times(count, () => holders.acquire('a', { mode: 'shared' }));
      meter.read = 0;
      expect(await waiter.tryAcquire('a')).toBeNull();
      const before = meter.read;
      expect(await waiter.tryAcquire('a')).toBeNull();
      return meter.read - before;
    };
    expect((await cost(1000)) / (await cost(100))).toBeLessThan(2);
  });

  test('a long queue admits by every weight and limit in it, however far ahead', async (context) => {
    const { target } = await start();
    const [one, two] = [await opened(context, target), await opened(context, target)];
    const [tight, heavy] = [
      await one.acquire('a', { permits: 110 }),
      await one.acquire('a', { permits: 500, weight: 5 }),
    ];
    await times(100, () => one.acquire('a', { permits: 500 }));
    const tries = await times(6, () => two.tryAcquire('a', { permits: 500 }));
    expect(tries.map(Boolean)).toEqual([true, true, true, true, false, false]);

    const waiter = two.acquire('a', { permits: 500, weight: 6 });
    await until('it has queued', async () => (await one.inspect('a')).waiters.length === 1);
    await heavy.release();
    expect(await two.tryAcquire('a', { permits: 500 })).toBeNull();
    expect(await Promise.race([waiter, 'waiting'])).toBe('waiting');
    await tight.release();
    await waiter;
  });
});

describe.for(['acquire', 'tryAcquire'])('a crowd of permits on SQLite, by %s', (method) => {
  test('is not summed up again for each batch that joins it', async (context) => {
    const { meter, target } = await metered.SQLite();
    const locks = await opened(context, target);
    expect(await times(2000, () => locks[method]('a', { permits: 2000 }))).not.toContain(null);
    expect(meter.sums).toBeLessThan(10);
  });

  test('keeps out a writer of the same provider', async (context) => {
    const locks = await opened(context, (await metered.SQLite()).target);
    await times(100, () => locks[method]('a', { permits: 110 }));
    if (method === 'acquire')
      await expect(locks.acquire('a', { wait: 1 })).rejects.toMatchObject({ code: 'LOCK_TIMEOUT' });
    expect(await locks.tryAcquire('a')).toBeNull();
  });

  test("counts another provider's claims, and the room that releases make", async (context) => {
    const { target } = await metered.SQLite();
    const [locks, other] = await times(2, () => opened(context, target));
    const take = async (count) => {
      const options = { permits: 110, ...(method === 'acquire' && { wait: 1 }) };
      return (await times(count, () => locks[method]('a', options).catch(() => null))).filter(Boolean);
    };
    const held = await times(100, () => locks[method]('a', { permits: 110 }));
    await other.acquire('a', { permits: 110, weight: 8 });
    expect(await take(5)).toHaveLength(2);
    await Promise.all(held.slice(0, 20).map((lock) => lock.release()));
    expect(await take(15)).toHaveLength(15);
    expect(await take(15)).toHaveLength(5);
  });
});

describe('behind a long queue on SQLite', () => {
  /** Two providers hold three permits between them, and have 60 claims waiting. */
  async function crowded(context) {
    const { meter, target } = await metered.SQLite();
    const [one, two] = await times(2, () =>
      opened(context, `sqlite:${target.connection}`, { owner: 'crowd' }),
    );
    const held = await times(3, () => one.acquire('a', { permits: 3, label: 'work' }));
    const calls = times(60, (index) => (index % 2 ? one : two).withLock('a', () => {}, { permits: 3 }));
    calls.catch(() => {});
    await until('all have queued', async () => (await one.inspect('a')).waiters.length === 60);
    const last = await opened(context, target);
    Object.assign(meter, { read: 0, queries: 0 });
    return { meter, held, last };
  }

  test('a waiter learns its place from one short reply, and enters in its turn', async (context) => {
    const { meter, held, last } = await crowded(context);
    const call = last.acquire('a');
    await until('it has polled', () => meter.queries > 3);
    expect(meter.read / meter.queries).toBeLessThan(150);
    await Promise.all(held.slice(1).map((lock) => lock.release()));
    await until('it is next', async () => (await last.inspect('a')).waiters.length === 1);
    expect(await Promise.race([call, 'waiting'])).toBe('waiting');
    await held[0].release();
    await call;
  });

  test('a timeout names the holders, and reads no others', async (context) => {
    const { meter, last } = await crowded(context);
    await expect(last.acquire('a', { wait: 1 })).rejects.toThrow('is held by "crowd" for "work" and 2 more;');
    expect(meter.read).toBeLessThan(2000);
  });
});

test('on MariaDB, the first look at a long queue costs one more round trip', async (context) => {
  const { meter, target, url } = await metered.MariaDB();
  const [locks, others] = [await opened(context, target), await opened(context, url)];
  await times(100, () => others.acquire('a', { mode: 'shared' }));
  await locks.acquire('a', { mode: 'shared' });
  expect(meter.sent.filter((packet) => packet.includes("'anylock/a'"))).toHaveLength(2);
});

test('on MariaDB, tries for many names share a few statements, and each is judged by its own queue', async (context) => {
  const { meter, target, url } = await metered.MariaDB();
  const [locks, others] = [await opened(context, target), await opened(context, url)];
  // Every third pair is taken, by one of two names that differ only in case.
  const name = (index) => `${index % 2 ? 'N' : 'n'}ame-${index >> 1}`;
  await times(100, (index) => others.acquire(name(6 * index), { permits: 3, weight: index % 2 ? 1 : 2 }));
  const tries = await times(600, (index) => locks.tryAcquire(name(index), { permits: 4, weight: 2 }));
  expect(tries.map(Boolean)).toEqual(tries.map((_, index) => index % 12 !== 0));
  expect(meter.sent.join().match(/INSERT INTO anylock_claims/g).length).toBeLessThan(10);
});

describe('a name that one provider takes again and again on MariaDB', () => {
  /** Runs until the last round took one statement to acquire, and one to release. */
  async function warmUp(locks, meter) {
    await until('a round takes two statements', async () => {
      for (let round = 0; round < 5; round++) await locks.withLock('a', () => {});
      return meter.sent.slice(-2).every((packet) => !packet.includes(';'));
    });
  }

  test('takes one statement each way, with tokens that rise past those of others', async (context) => {
    const { meter, target, url } = await metered.MariaDB();
    const [locks, rival] = [await opened(context, target), await opened(context, url)];
    await warmUp(locks, meter);
    const tokens = [];
    for (let round = 0; round < 200; round++)
      await (round === 150 ? rival : locks).withLock('a', ({ token }) => tokens.push(token));
    expect(tokens).toEqual([...new Set(tokens)].sort((a, b) => a - b));
  });

  test.for([
    ['another provider has taken it', (_, rival) => rival.acquire('a')],
    ['it has been handed over', async (locks) => (await locks.acquire('a')).detach({ ttl: '1m' })],
    ['it holds it still', (locks) => locks.acquire('a')],
  ])('is busy once %s', async ([, take], context) => {
    const { meter, target, url } = await metered.MariaDB();
    const [locks, rival] = [await opened(context, target), await opened(context, url)];
    await warmUp(locks, meter);
    await take(locks, rival);
    expect(await locks.tryAcquire('a')).toBeNull();
  });
});

describe.concurrent('far from MariaDB', () => {
  async function distant(context, roundTrip) {
    const proxy = await FaultProxy.start({ host: '127.0.0.1', port: server.port });
    context.onTestFinished(() => proxy.close());
    proxy.delay(roundTrip / 2);
    const near = await emptyDatabase(server.url);
    return { proxy, near, url: withParts(near, { port: String(proxy.port) }) };
  }

  test('a first provider connects and locks at 700 ms a round trip', async (context) => {
    await using locks = await createSqlLockProvider((await distant(context, 700)).url);
    expect(await locks.withLock('a', () => 'entered')).toBe('entered');
  });

  test('a provider that closes as it rests takes its ttl off the record', async (context) => {
    const { url, near } = await distant(context, 150);
    const admin = knexIn(context, near, { pool: { min: 1, max: 1 } });
    const locks = await opened(context, url, { ttl: 5000 });
    const others = admin('information_schema.processlist').whereRaw(
      'db = DATABASE() AND id <> CONNECTION_ID()',
    );
    await until('it rests', async () => (await others.clone()).length <= 1, 30_000);
    expect(await admin('anylock_marks')).toHaveLength(1);
    await locks.close();
    expect(await admin('anylock_marks')).toEqual([]);
  });

  test('several batches of renewals are on their way at once', async (context) => {
    let [flying, most] = [0, 0];
    const afterCreate = (client, done) => {
      const query = client.query.bind(client);
      client.query = (options, callback) => {
        if (!options.sql.startsWith('UPDATE anylock_claims')) return query(options, callback);
        most = Math.max(most, ++flying);
        return query(options, (...reply) => {
          flying--;
          callback(...reply);
        });
      };
      done();
    };
    const config = { client: 'mysql2', connection: (await distant(context, 100)).url, pool: { afterCreate } };
    const locks = await opened(context, config, { ttl: 12_000 });
    const held = await times(2000, (index) => locks.acquire(`name-${index}`));
    await until('four are', () => most >= 4, 30_000);
    expect(held.filter((lock) => !lock.held)).toEqual([]);
  });

  test('a release overtakes a backlog of adds', async (context) => {
    const { url, near } = await distant(context, 100);
    const [locks, rival] = [await opened(context, url), await opened(context, near)];
    const lock = await locks.acquire('old');
    const stop = new AbortController();
    let granted = 0;
    const backlog = times(5000, (index) =>
      locks.withLock(`name-${index}`, () => granted++, { signal: stop.signal }).catch(() => {}),
    );
    await until('the backlog moves', () => granted > 0);
    const before = granted;
    await lock.release();
    expect(granted - before).toBeLessThanOrEqual(4 * 256);
    expect(await rival.tryAcquire('old')).not.toBeNull();
    stop.abort();
    await backlog;
  });
});
