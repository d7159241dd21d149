import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { createSqlLockProvider } from '@anylock/sql';
import { startLocalMariaDb, startPgBouncer } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';
import { emptyDatabase, knexIn, run, withParts } from './support.js';

const [pooled, mariaDb] = await Promise.all([startPgBouncer(), startLocalMariaDb()]);
const postgres = { url: pooled.directUrl };
afterAll(() => Promise.all([pooled.stop(), mariaDb.stop()]));

/** No request runs out of time within a test, so whatever is kept back stays so. */
const PATIENT = { ttl: 600_000, timeout: 600_000, wait: 600_000 };

describe.concurrent.each([
  {
    title: 'PostgreSQL',
    server: postgres,
    stuck: `SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`,
  },
  {
    title: 'MariaDB',
    server: mariaDb,
    stuck: `SELECT id FROM information_schema.processlist WHERE db = database() AND info LIKE 'DELETE FROM anylock_marks%'`,
  },
])('on $title a release', ({ server, stuck }) => {
  async function opened({ onTestFinished }, url, options = {}) {
    const locks = await createSqlLockProvider(url, { ...PATIENT, ...options });
    onTestFinished(() => locks.close({ grace: 0 }));
    return locks;
  }

  /** Releases the lock while deletions of done-marks are stuck on so many connections, and more wait for one. */
  async function releaseBesideStuck(context, url, locks, lock, connections) {
    const jobs = ['job-1', 'job-2', 'job-3', 'job-4'];
    for (const job of jobs) await locks.runOnce(job, () => {}, { remember: '1h' });
    const knex = knexIn(context, url);
    const blocker = await knex.transaction({ isolationLevel: 'read committed' });
    let forgotten = Promise.resolve([]);
    try {
      await blocker('anylock_marks').where('name', 'like', '%/job-%').forUpdate();
      forgotten = Promise.all(jobs.map((job) => locks.forget(job)));
      await until('they are stuck', async () => {
        const reply = await knex.raw(stuck);
        return (reply.rows ?? reply[0]).length >= connections;
      });
      expect(
        await Promise.race([lock.release(), sleep(10_000, 'unconfirmed', { ref: false })]),
      ).toBeUndefined();
    } finally {
      await blocker.commit();
      await forgotten;
    }
  }

  test('passes requests that have taken all the usual connections', async (context) => {
    const url = await emptyDatabase(server.url);
    const [locks, rival] = [await opened(context, url), await opened(context, url)];
    await releaseBesideStuck(context, url, locks, await locks.acquire('old'), 3);
    expect(await rival.tryAcquire('old')).not.toBeNull();
  });

  test('passes them while its provider waits for the same name again, behind a rival', async (context) => {
    const url = await emptyDatabase(server.url);
    const [locks, rival] = [await opened(context, url), await opened(context, url)];
    // With a hold that depends on it, the connection for renewals is not lent out.
    await locks.acquire('other');
    const lock = await locks.acquire('old');
    const queued = (count) =>
      until('it is queued', async () => (await rival.inspect('old')).waiters.length === count);
    const next = rival.acquire('old');
    await queued(1);
    locks.acquire('old').catch(() => {});
    await queued(2);
    // On MariaDB, that waiter has one of the three.
    await releaseBesideStuck(context, url, locks, lock, 2);
    expect((await next).held).toBe(true);
  });

  /** A provider that can open no connection between `shut()` and the call of what that returns. */
  async function gated(context, url, options, delay = 0) {
    const { hostname: host, port } = new URL(url);
    let gate = Promise.resolve();
    const proxy = await FaultProxy.start(() => gate.then(() => ({ host, port: Number(port) })));
    context.onTestFinished(() => proxy.close());
    proxy.delay(delay);
    const locks = await opened(context, withParts(url, { port: String(proxy.port) }), options);
    const shut = () => {
      let open;
      gate = new Promise((resolve) => (open = resolve));
      return open;
    };
    return { locks, shut, proxy };
  }

  // Only there does a provider keep a connection that neither requests nor renewals need.
  if (server === postgres)
    test('passes a request on the only connection for those, before another is open', async (context) => {
      const url = await emptyDatabase(server.url);
      const [{ locks, shut }, rival] = [await gated(context, url), await opened(context, url)];
      const lock = await locks.acquire('old');
      const open = shut();
      await releaseBesideStuck(context, url, locks, lock, 1).finally(open);
      expect(await rival.tryAcquire('old')).not.toBeNull();
    });

  // PostgreSQL's listening connection would stand in for the spare one, but a pooler leaves it none.
  const withNoListener = (url) =>
    server === postgres ? withParts(url, { port: new URL(pooled.url).port }) : url;

  test('far from the server, passes a request on the only connection for those, and needs no new one', async (context) => {
    const url = await emptyDatabase(server.url);
    const rival = await opened(context, url);
    // On a busy machine, a provider may learn of the distance only at a later sweep.
    const { locks, shut, lock } = await until(
      'one has a spare connection at once',
      async () => {
        const far = await gated(context, withNoListener(url), {}, 40);
        const lock = await far.locks.acquire('old');
        if (far.proxy.traffic().connections > (server === postgres ? 3 : 2)) return { ...far, lock };
        await far.locks.close({ grace: 0 });
      },
      60_000,
    );
    const open = shut();
    await releaseBesideStuck(context, url, locks, lock, 1).finally(open);
    expect(await rival.tryAcquire('old')).not.toBeNull();
  });

  test.for([
    ['has no connection kept open for it near the server', 0, 1],
    ['has a connection kept open for it far from the server', 15, 2],
  ])('%s', async ([, delay, expected], context) => {
    const { url } = await behindProxy(context, await emptyDatabase(server.url), delay);
    const pinged = [];
    const afterCreate = (client, done) => {
      const query = client.query.bind(client);
      client.query = (...args) => {
        if (/^(DO|SELECT) 1$/.test(args[0].sql ?? args[0].text ?? args[0])) pinged.push(client);
        return query(...args);
      };
      done();
    };
    const config = { client: server === postgres ? 'pg' : 'mysql2', connection: url, pool: { afterCreate } };
    const locks = await opened(context, config, { ttl: 1000 });
    const pingsOf = (client) => pinged.filter((each) => each === client).length;
    // Again if need be, since the first answers may be slow at any distance, and a stall may replace connections.
    const isAsExpected = async () => {
      pinged.length = 0;
      await until('it has swept three times', async () => {
        await locks.inspect('in use');
        return pinged.some((client) => pingsOf(client) >= 3);
      });
      return new Set(pinged).size === expected && pinged.every((client) => pingsOf(client) >= 2);
    };
    await until(`${expected} are pinged`, isAsExpected);
  });

  // Only there does a diagnosis open a connection.
  if (server === mariaDb)
    test('gives up its spare connection when the server is full', async (context) => {
      const url = await emptyDatabase(server.url);
      // Three for requests, one for renewals, and one more.
      await run(
        url,
        "CREATE USER five IDENTIFIED BY 'hunter2' WITH MAX_USER_CONNECTIONS 5",
        `GRANT ALL ON ${new URL(url).pathname.slice(1)}.* TO five`,
      );
      const locks = await opened(context, withParts(url, { username: 'five', password: 'hunter2' }));
      await releaseBesideStuck(context, url, locks, await locks.acquire('old'), 3);
      const stillFull = sleep(5000, 'no room', { ref: false });
      expect(await Promise.race([diagnose(locks), stillFull])).toMatchObject({ ttl: PATIENT.ttl });
    });

  // On PostgreSQL the usual connections are all dialled before the distance is known.
  if (server === mariaDb)
    test('far from the server, leaves its last place to the connection for requests', async (context) => {
      const direct = await emptyDatabase(server.url);
      await run(
        direct,
        "CREATE USER two IDENTIFIED BY 'hunter2' WITH MAX_USER_CONNECTIONS 2",
        `GRANT ALL ON ${new URL(direct).pathname.slice(1)}.* TO two`,
      );
      const knex = knexIn(context, direct);
      let admitted = 0;
      const admittedAtEachDial = [];
      const proxy = await FaultProxy.start(async () => {
        admittedAtEachDial.push(admitted);
        return { host: '127.0.0.1', port: Number(new URL(direct).port) };
      });
      context.onTestFinished(() => proxy.close());
      proxy.delay(40);
      const connection = withParts(direct, {
        username: 'two',
        password: 'hunter2',
        port: String(proxy.port),
      });
      const afterCreate = (_, done) => done(void admitted++);
      await until(
        'one tries a spare connection at once',
        async () => {
          [admitted, admittedAtEachDial.length] = [0, 0];
          const locks = await opened(context, { client: 'mysql2', connection, pool: { afterCreate } });
          try {
            await (await locks.acquire('old')).release();
            if (admittedAtEachDial.length >= 3) return true;
          } finally {
            await locks.close({ grace: 0 });
          }
          await until(
            'its places are free',
            async () => (await knex('information_schema.processlist').where({ user: 'two' })).length === 0,
          );
        },
        60_000,
      );
      expect(admittedAtEachDial.slice(0, 3)).toEqual([0, 1, 2]);
    });

  async function behindProxy(context, url, delay = 0) {
    const { hostname: host, port } = new URL(url);
    const proxy = await FaultProxy.start({ host, port: Number(port) });
    context.onTestFinished(() => proxy.close());
    proxy.delay(delay);
    return { proxy, url: withParts(url, { port: String(proxy.port) }) };
  }

  async function proxied(context, direct) {
    const { proxy, url } = await behindProxy(context, direct);
    return { proxy, locks: await opened(context, url) };
  }

  /** Sends the release in one batch with the call, which must take a round trip more. */
  async function expectAnsweredBefore(lock, proxy, call) {
    proxy.delay(50);
    let isOver = false;
    const outcome = call().finally(() => (isOver = true));
    await lock.release();
    await nextTurn();
    expect(isOver).toBe(false);
    proxy.heal();
    return outcome;
  }

  test('resolves before an add in its batch has read a long queue', async (context) => {
    const url = await emptyDatabase(server.url);
    const [{ locks, proxy }, rival] = [await proxied(context, url), await opened(context, url)];
    const [name, shared] = ['long'.repeat(100), { permits: 1000 }];
    await Promise.all(Array.from({ length: 100 }, () => rival.acquire(name, shared)));
    // PostgreSQL folds a long queue, and reads again only if a batch is about very many.
    const names = server === postgres ? Array.from({ length: 40 }, (_, index) => name + index) : [name];
    if (server === postgres) await Promise.all(names.map((each) => rival.acquire(each, shared)));
    const call = () => Promise.race(names.map((each) => locks.acquire(each, shared)));
    expect((await expectAnsweredBefore(await locks.acquire('old'), proxy, call)).held).toBe(true);
  });

  test('resolves before a try in its batch has removed a lapsed claim', async (context) => {
    const url = await emptyDatabase(server.url);
    const [{ locks, proxy }, rival] = [await proxied(context, url), await opened(context, url)];
    const lock = await locks.acquire('old');
    const parked = await rival.acquire('lapsed');
    await parked.detach({ ttl: 100 });
    await until('it has lapsed', async () => (await rival.inspect('lapsed')).holders.length === 0);
    expect((await expectAnsweredBefore(lock, proxy, () => locks.tryAcquire('lapsed')))?.held).toBe(true);
  });

  test('has a spare connection opened for it by a backlog', async (context) => {
    const { locks, proxy } = await proxied(context, await emptyDatabase(server.url));
    await locks.acquire('old');
    // One batch is full, and the other takes a second connection.
    await Promise.all(Array.from({ length: 512 }, (_, index) => locks.acquire(`name-${index}`)));
    const usual = server === postgres ? 3 : 2;
    await until('there is a third', () => proxy.traffic().connections >= usual + 2, 5000);
  });

  test('resolves, and lets the rival in, before an add in its batch has the new connection that it needs', async (context) => {
    const url = await emptyDatabase(server.url);
    // An add needs a connection from the last fifth of a ttl.
    const ttl = 30_000;
    const rival = await opened(context, url);
    const { locks, shut } = await gated(context, url, { ttl });
    const lock = await locks.acquire('old');
    const open = shut();
    await sleep(ttl / 4);

    let isAdded = false;
    const released = lock.release();
    const both = Promise.all([released, locks.acquire('new').then(() => (isAdded = true))]);
    try {
      await rival.acquire('old', { wait: 8000 });
      expect(await Promise.race([released, sleep(8000, 'unconfirmed', { ref: false })])).toBeUndefined();
      expect(isAdded).toBe(false);
    } finally {
      open();
      await both;
    }
  });
});
