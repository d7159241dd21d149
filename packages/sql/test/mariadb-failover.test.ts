import { setTimeout as sleep } from 'node:timers/promises';
import { Fleet, hostTime, Trial, until } from '@anylock/conformance';
import type { Lock, LockProvider } from '@anylock/core';
import { createSqlLockProvider, schemaSql } from '@anylock/sql';
import { freePort, MariaDbNode, type MariaDbPair, releasedModule, startMariaDbPair } from '@anylock/testbed';
import { describe, expect, type TestContext, test } from 'vitest';
import { failure, knexIn, targetFor, withParts } from './support.js';

/** Well above every fixed time in the adapter that could pass for a hold-off. */
const TTL = 6000;
/** For tests in which no lease may run out. */
const LONG = { ttl: 60_000 };

async function onPair(
  { onTestFinished }: TestContext,
  body: (trial: Trial, pair: MariaDbPair) => Promise<void>,
  parts: Partial<URL> = {},
): Promise<void> {
  const pair = await startMariaDbPair();
  onTestFinished(() => pair.stop());
  await Trial.run({ ...targetFor(withParts(pair.url, parts)), ttl: TTL }, (trial) => body(trial, pair));
}

async function killAndPromote(pair: MariaDbPair): Promise<void> {
  await pair.primary.daemon.stop();
  await pair.promote();
}

/** A process that holds `a`, and then hears nothing more. */
async function cutOffHolder(trial: Trial, ready?: () => Promise<void>) {
  const holder = await trial.spawn({ proxy: true });
  await ready?.();
  const { token } = await holder.call('acquire', 'a');
  const told = holder.call('told', 'a');
  await holder.call('link', 'silence');
  return async (rival: LockProvider): Promise<void> => {
    const lock = await rival.acquire('a');
    const enteredAt = hostTime();
    expect(await told).toBeLessThan(enteredAt);
    expect(lock.token).toBeGreaterThan(token);
  };
}

/** A provider whose packets each wait for `before`. */
function intercepted(url: string, options: object, before: (sql: string, client) => unknown) {
  const afterCreate = (client, done) => {
    const query = client.query.bind(client);
    client.query = (request, callback) =>
      void Promise.resolve(before(request.sql, client)).then(() => void query(request, callback), callback);
    done();
  };
  return createSqlLockProvider({ client: 'mysql2', connection: url, pool: { afterCreate } }, options);
}

const holdOffOf = async (locks: LockProvider): Promise<string> =>
  (await failure(locks.acquire('free', { wait: 1 }))).message;

describe.concurrent('a promoted replica that missed a grant', () => {
  test("admits nobody until the holder is told, though the rival's ttl is shorter", (context) =>
    onPair(context, async (trial, pair) => {
      const entersAfterHolder = await cutOffHolder(trial, pair.stallReplication);
      await killAndPromote(pair);
      const rival = await trial.connect({ ttl: 1000 });
      expect(await holdOffOf(rival)).toMatch(/has failed over/);
      await entersAfterHolder(rival);
    }));

  test.for([
    ['has never applied a transaction', false],
    ['has restarted since its promotion', true],
  ] as const)('holds off even if it missed the tables too, and %s', ([, restarted], context) =>
    onPair(context, async (trial, pair) => {
      if (restarted) await pair.primary.query('CREATE TABLE anylock.orders (id INT)');
      await pair.stallReplication();
      const entersAfterHolder = await cutOffHolder(trial);
      await killAndPromote(pair);
      if (restarted) await pair.primary.restart('SIGTERM');
      await pair.primary.query('SET GLOBAL read_only = 0');
      const rival = await trial.connect();
      expect(await holdOffOf(rival)).toMatch(/was once a replica/);
      await entersAfterHolder(rival);
    }),
  );

  test("holds off on tables that 0.1.0 made, for a user with no more than that version's rights", (context) =>
    onPair(context, async (trial, pair) => {
      const released = new Trial({ ...trial.target, module: await releasedModule() });
      await (await released.connect()).close();
      const grants = ['claims', 'marks', 'buckets', 'meta'].map(
        (table) => `GRANT SELECT, INSERT, UPDATE, DELETE ON anylock.anylock_${table} TO 'app'@'127.0.0.1'`,
      );
      await pair.primary.query(`REVOKE ALL ON anylock.* FROM 'app'@'127.0.0.1'; ${grants.join(';')}`);
      const entersAfterHolder = await cutOffHolder(trial, pair.stallReplication);
      await killAndPromote(pair);
      await entersAfterHolder(await trial.connect());
      await (await released.connect()).withLock('a', () => {}).finally(() => released.end());
    }));

  test('refuses a try and stores nothing of it, keeps the holds that it knows, and ends the others', (context) =>
    onPair(context, async (trial, pair) => {
      const locks = await trial.connect(LONG);
      const kept = await locks.acquire('kept');
      await pair.stallReplication();
      const { signal } = await locks.acquire('missed');
      await killAndPromote(pair);
      expect(await failure(locks.tryAcquire('missed'))).toMatchObject({
        code: 'LOCK_UNAVAILABLE',
        outage: false,
        message: expect.stringMatching(/failed over/),
      });
      expect(await locks.inspect('missed')).toMatchObject({ holders: [], waiters: [] });
      await until('the holder is told', () => signal.aborted);
      await kept.release();
    }));

  test('learns from a provider that arrives with claims of a ttl that it had missed', (context) =>
    onPair(context, async (trial, pair) => {
      const rival = await trial.connect({ ttl: 1000 });
      await pair.stallReplication();
      const { signal } = await (await trial.connect(LONG)).acquire('a');
      await killAndPromote(pair);
      await until('the holder has arrived', () => signal.aborted);
      expect(await holdOffOf(rival)).toMatch(/ 5\d{4} ms|\b5\d(\.\d+)? s/);
    }));

  test('counts the ttl of a provider that rested, and whose waking it missed', (context) =>
    onPair(context, async (trial, pair) => {
      const holder = await trial.spawn({ proxy: true });
      await until('it rests', () => pair.address.connectionsTo(pair.primary.port) <= 1, 3 * TTL);
      // What a sweep would do some minutes later.
      await pair.primary.query(
        'DELETE FROM anylock.anylock_marks WHERE expires < (UNIX_TIMESTAMP() + 600) * 1e6',
      );
      await pair.stallReplication();
      await holder.call('acquire', 'a');
      const told = holder.call('told', 'a');
      await holder.call('link', 'silence');
      await killAndPromote(pair);
      await (await trial.connect({ ttl: 1000 })).acquire('a');
      const enteredAt = hostTime();
      expect(await told).toBeLessThan(enteredAt);
    }));

  test('counts a long ttl of a provider that rested after a claim, until it closes', (context) =>
    onPair(context, async (trial, pair) => {
      const [hour, day] = [{ ttl: 3_600_000 }, { ttl: 86_400_000 }];
      const [worker, closed] = await Promise.all(
        [hour, day, day].map((options) => trial.connect({ ...options, timeout: 30_000 })),
      );
      await Promise.all([worker, closed].map((locks) => locks.withLock('a', () => {})));
      await until('all rest', () => pair.address.connectionsTo(pair.primary.port) <= 3, 60_000);
      await closed.close();
      // What a sweep would do some minutes later.
      await pair.primary.query(
        'DELETE FROM anylock.anylock_marks WHERE expires < (UNIX_TIMESTAMP() + 600) * 1e6',
      );
      const records = await pair.primary.query('SELECT name FROM anylock.anylock_marks');
      expect(records.map(({ name }) => Number(name.split('/').at(-1)))).toEqual([hour.ttl]);
      await pair.stallReplication();
      await worker.acquire('a');
      await killAndPromote(pair);
      const rival = await trial.connect({ ttl: 1000 });
      expect(await failure(rival.acquire('a', { wait: 3000 }))).toMatchObject({
        message: expect.stringMatching(/has failed over/),
      });
    }));

  test('lets nobody adopt a lock a second time, if it missed the first', (context) =>
    onPair(context, async (trial, pair) => {
      const locks = await trial.connect();
      const ticket = await (await locks.acquire('a')).detach({ ttl: '1h' });
      await pair.stallReplication();
      await locks.adopt(ticket);
      await killAndPromote(pair);
      const late = await trial.connect();
      await late.withLock('other', () => {});
      expect(await failure(late.adopt(ticket))).toMatchObject({ code: 'LOCK_LOST' });
      await late.withLock('a', () => {});
    }));

  test('counts no ttl under which nothing can be held', (context) =>
    onPair(context, async (trial, pair) => {
      const day = { ttl: 86_400_000 };
      const [closed, idle] = await Promise.all([trial.connect(day), trial.connect(day)]);
      await closed.withLock('a', () => {});
      await closed.close();
      await (await trial.connect({ ...day, namespace: 'other' })).acquire('a');
      await pair.stallReplication();
      await killAndPromote(pair);
      const locks = await trial.connect({ ttl: 2000 });
      await idle.inspect('a');
      await (await trial.connect(day)).inspect('a');
      await locks.withLock('a', () => {}, { wait: 10_000 });
    }));
});

describe.concurrent('when the old primary runs on', () => {
  test.for([
    ['an IP address', '127.0.0.1'],
    ['a host name', 'localhost'],
  ])('behind %s every provider leaves it, whatever its ttl, and no holds overlap', ([, hostname], context) =>
    onPair(
      context,
      async (trial, pair) => {
        const fleets = await Promise.all(
          [TTL, TTL / 2].map((ttl) => Fleet.start(trial, { size: 1, proxy: false, ttl })),
        );
        const idle = await trial.connect();
        await pair.stallReplication();
        await pair.promote();
        fleets.push(await Fleet.start(trial, { size: 1, proxy: false, ttl: TTL / 2 }));
        const stayed = () => pair.address.connectionsTo(pair.replica.port);
        // An idle provider sends nothing, so it keeps its one silent connection until its next call.
        await until('all that are in use have left', () => stayed() <= 1, 2 * TTL);
        await idle.inspect('a');
        await until('the idle one has left', () => stayed() === 0, TTL);
        await Promise.all(fleets.map((fleet) => fleet.finish()));
        expect(await trial.violations()).toEqual([]);
      },
      { hostname },
    ),
  );

  test('a holder that cannot open a new connection is told before the new primary grants', (context) =>
    onPair(context, async (trial, pair) => {
      await pair.stallReplication();
      const lock = await (await trial.connect()).acquire('a');
      await pair.promote();
      await pair.primary.query("SET sql_log_bin = 0; ALTER USER 'app'@'127.0.0.1' ACCOUNT LOCK");
      const url = withParts(pair.url, { username: 'root' });
      await Trial.run(targetFor(url), async (other) => {
        const rival = await other.connect({ namespace: trial.namespace, ttl: TTL });
        await rival.withLock('a', () => expect(lock.held).toBe(false));
      });
    }));

  test.for([
    ['waiter', 'acquire'],
    ['try', 'tryAcquire'],
  ] as const)(
    'a %s that stays with it is not admitted in place of a holder that has moved',
    ([, method], context) =>
      onPair(context, async (trial, pair) => {
        const lock = await (await trial.connect({ ttl: TTL / 2 })).acquire('a');
        const rival = await trial.connect(LONG);
        await pair.stallReplication();
        await pair.promote();
        let entered: Lock | null = null;
        const ask = async (): Promise<void> => {
          while (entered === null) entered = await sleep(50).then(() => rival[method]('a'));
        };
        ask().catch(() => {});
        const settled = () => entered ?? pair.address.connectionsTo(pair.replica.port) === 0;
        await until('the rival has entered or moved', settled, 2 * TTL);
        expect({ entered, held: lock.held }).toEqual({ entered: null, held: true });
      }),
  );

  test('a lease from a host name, which may have been cached, ends a sixth of the ttl sooner', (context) =>
    onPair(
      context,
      async (trial, pair) => {
        const lock = await (await trial.connect()).acquire('a');
        pair.address.moveTo(await freePort());
        await sleep(TTL * (0.9 - 1 / 6));
        expect(lock.held).toBe(false);
      },
      { hostname: 'localhost' },
    ));

  test('tokens that it draws after the move are lower than those of the new primary', (context) =>
    onPair(context, async (trial, pair) => {
      const stayer = await trial.connect(LONG);
      await pair.stallReplication();
      await pair.promote();
      const mover = await trial.connect(LONG);
      mover.acquire('a').catch(() => {});
      const tokens = () => pair.primary.query('SELECT token FROM anylock.anylock_claims');
      await until('the claim is queued', async () => (await tokens()).length > 0);
      const [{ token }] = await tokens();
      const drawn = (await stayer.acquire('a')).token;
      // In µs: the oldest proof, the longest that a name may be cached, and a clock that is behind.
      expect(drawn + 80_000_000).toBeLessThan(Number(token));
    }));
});

describe.concurrent('failing back to a primary that missed claims', () => {
  test.for(['busy', 'idle'])(
    'holds off for a newcomer, since a provider that left it told it so (%s)',
    (state, context) =>
      onPair(context, async (trial, pair) => {
        const holder = await trial.spawn({ proxy: true });
        if (state === 'busy') await holder.call('acquire', 'first');
        else await until('it rests', () => pair.address.connectionsTo(pair.primary.port) <= 1, 3 * TTL);
        await pair.stallReplication();
        await pair.promote();
        if (state === 'busy')
          await until('it has left', () => pair.address.connectionsTo(pair.replica.port) === 0, 2 * TTL);
        const grant = await holder.call('acquire', 'b');
        const told = holder.call('told', 'b');
        await holder.call('link', 'silence');
        pair.address.moveTo(pair.replica.port);
        const lock = await (await trial.connect()).acquire('b');
        const enteredAt = hostTime();
        expect(await told).toBeLessThan(enteredAt);
        expect(lock.token).toBeGreaterThan(grant.token);
      }),
  );

  test('holds off after its restart, once a provider comes from the other server', (context) =>
    onPair(context, async (trial, pair) => {
      const idle = await trial.connect();
      await pair.stallReplication();
      await killAndPromote(pair);
      await idle.inspect('a');
      const entersAfterHolder = await cutOffHolder(trial);
      await pair.replica.daemon.start();
      await pair.replica.query('SET GLOBAL read_only = 0');
      pair.address.moveTo(pair.replica.port);
      pair.address.dropConnections();
      await entersAfterHolder(idle);
    }));

  test('holds off for such a provider too if another has just begun a hold-off that dates from the restart', (context) =>
    onPair(context, async (_, pair) => {
      const overtakers: string[] = [];
      await using idle = await intercepted(
        pair.url,
        LONG,
        (sql) =>
          sql.includes('START TRANSACTION') && overtakers.length > 0 && pair.replica.query(overtakers.pop()),
      );
      await killAndPromote(pair);
      await idle.inspect('a');
      await pair.replica.daemon.start();
      await pair.replica.query('SET GLOBAL read_only = 0, GLOBAL sync_binlog = 0');
      const restartedBy = `(SELECT 1000 * (UNIX_TIMESTAMP() - variable_value + 1)
        FROM information_schema.global_status WHERE variable_name = 'Uptime')`;
      overtakers.push(
        `UPDATE anylock.anylock_buckets SET counter = IF(bucket = -3, ${restartedBy}, 1) WHERE bucket IN (-3, -4)`,
      );
      pair.address.moveTo(pair.replica.port);
      pair.address.dropConnections();
      await idle.inspect('a');
      expect(overtakers).toEqual([]);
      await using newcomer = await createSqlLockProvider(pair.url, LONG);
      expect(await holdOffOf(newcomer)).toMatch(/has failed over/);
    }));
});

describe.concurrent('a restart', () => {
  async function onNode(
    context: TestContext,
    options: string[],
    body: (trial: Trial, node: MariaDbNode) => Promise<void>,
  ) {
    const node = await MariaDbNode.start(options);
    context.onTestFinished(() => node.daemon.stop());
    await Trial.run({ ...targetFor(node.url), ttl: TTL }, (trial) => body(trial, node));
  }

  /** A crash loses what was committed since the last table was made. */
  const LOSSY = ['--innodb-flush-log-at-trx-commit=0', '--innodb-flush-log-at-timeout=2700'];

  /** Ends just after a second has begun, and gives that second in ms. */
  async function nextSecond(): Promise<number> {
    const second = Math.ceil(Date.now() / 1000) * 1000;
    await sleep(second + 20 - Date.now());
    return second;
  }

  test.for([
    ['a grant', 'DO 0'],
    ['a grant and the marker', 'DELETE FROM anylock.anylock_buckets WHERE bucket < 0'],
  ] as const)('after a crash that lost %s admits nobody until the holder is told', ([, loseMore], context) =>
    onNode(context, LOSSY, async (trial, node) => {
      await (await trial.connect()).close();
      await node.query('CREATE TABLE anylock.orders (id INT)');
      const entersAfterHolder = await cutOffHolder(trial);
      await node.restart('SIGKILL');
      expect(await node.query('SELECT id FROM anylock.anylock_claims')).toEqual([]);
      await node.query(loseMore);
      await entersAfterHolder(await trial.connect());
    }),
  );

  test('cannot share a second with the making of the tables or the start before it, once a lock was held', (context) =>
    onNode(context, LOSSY, async (trial, node) => {
      const madeIn = await nextSecond();
      await (await trial.connect()).withLock('a', () => {}, { wait: 0 });
      expect(Date.now()).toBeGreaterThanOrEqual(madeIn + 1000);

      await node.daemon.stop('SIGTERM');
      const startedIn = await nextSecond();
      await node.daemon.start();
      await trial.connect();
      expect(Date.now()).toBeGreaterThanOrEqual(startedIn + 1000);
    }));

  test('that lost the marker holds off for a ttl from the end of its second', (context) =>
    onNode(context, LOSSY, async (trial, node) => {
      const ttl = 2000;
      await node.query(`USE anylock; ${schemaSql('mysql')}`);
      await node.daemon.stop('SIGTERM');
      const startedIn = await nextSecond();
      await node.daemon.start();
      await sleep(Math.max(0, startedIn + ttl + 100 - Date.now()));
      await (await trial.connect({ ttl })).acquire('a');
      expect(Date.now()).toBeGreaterThanOrEqual(startedIn + 1000 + ttl);
    }));

  test('that lost the marker holds each provider off, though the first to come has waited out its own ttl', (context) =>
    onNode(context, LOSSY, async (trial, node) => {
      await node.query(`USE anylock; ${schemaSql('mysql')}`);
      await nextSecond();
      await node.restart('SIGKILL');
      await sleep(2000);
      await (await trial.connect({ ttl: 1000, namespace: 'brief' })).close();
      expect(await holdOffOf(await trial.connect(LONG))).toMatch(/has restarted/);
    }));

  test('is not suspected, nor a loss of the tables, if two first connections find no marker', (context) =>
    onNode(context, [], async (_, node) => {
      // Each connection stops once it has looked for the marker. The second is the probe of the first sweep.
      const stopped: { client; resume: (_?: unknown) => void }[] = [];
      const opening = intercepted(
        node.url,
        { ttl: 1000, timeout: 60_000 },
        (sql, client) =>
          sql.includes('Uptime') &&
          stopped.length < 2 &&
          new Promise((resume) => stopped.push({ client, resume })),
      );
      await until('two connections have looked', () => stopped.length === 2);
      const [first, probe] = stopped;
      first.resume();
      await using _locks = await opening;
      probe.resume();
      await until('the probe has hung up', () => probe.client.stream.destroyed);
      const [latest] = await node.query('SELECT counter FROM anylock.anylock_buckets WHERE bucket = -3');
      expect(latest?.counter).toBe(0);
    }));

  test('holds off if the binary log is not synced, but not for a first use or a change of setting in the same run', (context) =>
    onNode(context, ['--log-bin=binlog', '--sync-binlog=0'], async (trial, node) => {
      for (const sync of [0, 1, 0]) {
        await node.query(`SET GLOBAL sync_binlog = ${sync}`);
        await (await trial.connect(LONG)).withLock('a', () => {}, { wait: 0 });
      }
      await node.restart('SIGKILL');
      expect(await holdOffOf(await trial.connect())).toMatch(/has restarted/);
    }));
});

describe.concurrent('a primary that is still the primary', () => {
  test('loses no lock and holds nothing off when its replica restarts, or answers at the address for a while', (context) =>
    onPair(context, async (trial, pair) => {
      const locks = await trial.connect(LONG);
      const lock = await locks.acquire('a');
      await pair.faults['restarted replica']?.();
      const fault = pair.faults['read-only server at the address']?.();
      await locks.withLock('b', () => {}, { wait: 10_000 });
      await fault;
      await (await trial.connect(LONG)).withLock('b', () => {}, { wait: 0 });
      await lock.release();
    }));

  test('makes a call wait while it is read-only or a row is locked, for longer than the timeout', (context) =>
    onPair(context, async (trial, pair) => {
      const timeout = 2500;
      const locks = await trial.connect({ ...LONG, timeout });
      const admin = knexIn(context, pair.primary.url, { pool: { min: 1, max: 1 } });
      for (const [begin, end] of [
        [['SET GLOBAL read_only = 1'], 'SET GLOBAL read_only = 0'],
        [['SET GLOBAL tx_read_only = 1'], 'SET GLOBAL tx_read_only = 0'],
        [['BEGIN', 'SELECT * FROM anylock_buckets FOR UPDATE'], 'COMMIT'],
      ] as const) {
        for (const statement of begin) await admin.raw(statement);
        pair.address.dropConnections();
        const call = locks.withLock('a', () => 'entered').catch(String);
        expect(await Promise.race([call, sleep(timeout * 1.4, 'waiting')]), begin[0]).toBe('waiting');
        await admin.raw(end);
        expect(await call, begin[0]).toBe('entered');
      }
    }));

  test('keeps its holds when it has no room for another connection', (context) =>
    onPair(context, async (trial, pair) => {
      await pair.primary.query("ALTER USER 'app'@'127.0.0.1' WITH MAX_USER_CONNECTIONS 2");
      const locks = await trial.connect({ ttl: TTL / 2 });
      const lock = await locks.acquire('a');
      for (let round = 0; round < 4 && lock.held; round++)
        await new Promise((resolve) => {
          locks.on('renewed', resolve);
          lock.signal.addEventListener('abort', resolve);
        });
      await lock.release();
    }));

  test('is the only server that a new provider accepts, even a superuser', (context) =>
    onPair(context, async (trial, pair) => {
      await trial.connect();
      await pair.stallReplication();
      for (const username of ['app', 'root']) {
        const replica = new Trial(targetFor(withParts(pair.replica.url, { username })));
        expect(await failure(replica.connect())).toMatchObject({
          outage: false,
          message: expect.stringMatching(/read-only.*primary/),
        });
      }
    }));
});
