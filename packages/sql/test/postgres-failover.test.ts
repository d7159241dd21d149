import { Fleet, hostTime, Trial, until } from '@anylock/conformance';
import {
  freePort,
  MovableAddress,
  startLocalPostgres,
  startPooler,
  startPostgresPair,
} from '@anylock/testbed';
import { Client } from 'pg';
import { describe, expect, test } from 'vitest';
import { emptyDatabase, failure, knexIn, pgDump, psql, run, targetFor, withParts } from './support.js';

const DAY = 86_400_000;

async function started(starting, { onTestFinished }) {
  const server = await starting;
  onTestFinished(() => (server.stop ? server.stop() : server.close()));
  return server;
}

const portOf = (url) => Number(new URL(url).port);
const at = (url, port) => withParts(url, { port: String(port) });
const next = (locks, event) => new Promise((resolve) => locks.on(event, resolve));

/** The hold-off that a new call is told of. */
async function holdOffOf(locks) {
  const stop = new AbortController();
  const told = next(locks, 'holdOff');
  const call = locks.acquire('any', { signal: stop.signal }).then(() => expect.unreachable('it was granted'));
  const { remaining } = await Promise.race([told, call]);
  stop.abort();
  await call.catch(() => {});
  return remaining;
}

/** For a pair with one provider. */
function untilResting({ primary, address }) {
  const kept = "SELECT FROM anylock.anylock_ttls WHERE ttl > '0' AND expires > now() + '23 hours'";
  const rests = async () =>
    (await primary.query(kept)).length > 0 && address.connectionsTo(primary.port) <= 1;
  return until('it rests', rests, 30_000);
}

/** Keeps one of a pooler's sessions busy. */
async function takeSession(url, context) {
  const client = new Client(url).on('error', () => {});
  context.onTestFinished(() => client.end());
  await client.connect();
  const [, { rows }] = await client.query(
    "BEGIN; SELECT pg_backend_pid() AS pid, pg_walfile_name('0/1') < '00000002' AS old",
  );
  return { ...rows[0], giveBack: () => client.query('COMMIT') };
}

describe.concurrent('an old primary that runs on', () => {
  test.for([
    'directly',
    'through a pooler beside each server',
    'through one pooler that holds sessions on both',
  ])('is left by busy and idle providers that connect %s, with no second holder', async (route, context) => {
    const pair = await started(startPostgresPair(), context);
    const old = pair.primary;
    let { url } = pair;
    const heldOff = "SELECT FROM anylock.anylock_meta WHERE promoted > 'epoch'";
    const reachedNew = () =>
      until('a provider has reached the new primary', async () => (await pair.primary.query(heldOff)).length);
    let move = async () => {};
    if (route.includes('beside')) {
      const poolers = await Promise.all(
        [old, pair.standby].map((node) => started(startPooler(node), context)),
      );
      const address = await started(MovableAddress.start(portOf(poolers[0].url)), context);
      url = at(url, address.port);
      move = async () => address.moveTo(portOf(poolers[1].url));
    } else if (route.includes('both')) {
      url = (await started(startPooler(old, { upstream: pair.address.port, sessions: 100 }), context)).url;
      const stale = [await takeSession(url, context), await takeSession(url, context)];
      move = async () => {
        // With all its idle sessions taken, the pooler dials its address again.
        do stale.push(await takeSession(url, context));
        while (stale.at(-1).old);
        await stale.pop().giveBack();
        await reachedNew();
        // It hands out first the sessions that came back last.
        await Promise.all(stale.map(({ giveBack }) => giveBack()));
        const left = `SELECT FROM pg_stat_activity WHERE pid IN (${stale.map(({ pid }) => pid)})`;
        await until('one of them is ended', async () => (await old.query(left)).length < stale.length);
      };
    }
    await Trial.run({ ...targetFor(url), ttl: 4000 }, async (trial) => {
      const fleet = await Fleet.start(trial, { size: 2, proxy: false });
      const idle = await trial.connect({ ttl: 2000 });
      await fleet.progress();
      await pair.stallReplication();
      await pair.promote({ runsOn: true });
      await move();
      await reachedNew();
      // A newcomer takes the same locks on the new primary.
      const newcomer = await trial.spawn();
      await newcomer.call('acquire', 'witness');
      expect(await idle.tryAcquire('witness')).toBeNull();
      await newcomer.call('release', 'witness');
      await fleet.progress();
      const tokens = 'SELECT last_value FROM anylock.anylock_tokens';
      const before = await old.query(tokens);
      await fleet.progress();
      expect(await old.query(tokens)).toEqual(before);
      if (route === 'directly') expect(pair.address.connectionsTo(old.port)).toBe(0);
      expect(await fleet.finish()).toEqual([]);
    });
  });

  test("is not gone back to through a pooler's older session, under a role other than the log-in", async (context) => {
    const pair = await started(startPostgresPair(), context);
    const old = pair.primary;
    await run(
      old.url,
      'CREATE ROLE team',
      'GRANT CREATE ON DATABASE postgres TO team',
      "CREATE USER app PASSWORD 'hunter2' IN ROLE team",
      'ALTER ROLE app SET role = team',
    );
    const pooler = await started(startPooler(old, { upstream: pair.address.port, sessions: 100 }), context);
    const url = withParts(pooler.url, { username: 'app', password: 'hunter2' });
    await Trial.run(targetFor(url), async (trial) => {
      const locks = await trial.connect({ ttl: 60_000, timeout: 20_000 });
      await pair.stallReplication();
      await pair.promote({ runsOn: true });
      const { pid, giveBack } = await takeSession(url, context);
      const holders = async () => (await locks.inspect('a')).holders.length;
      await pair.primary.query(
        `INSERT INTO anylock.anylock_claims VALUES ('${trial.namespace}/a', 'x', 1, 'exclusive', 1, '', 0, now() + '1 h')`,
      );
      const others = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'app' AND pid <> ${pid}`;
      await old.query(others);
      await until('it has moved', holders);
      await giveBack();
      expect(await holders()).toBe(1);
      const session = `SELECT FROM pg_stat_activity WHERE pid = ${pid}`;
      await until(
        'that session is ended',
        async () => (await holders()) && !(await old.query(session)).length,
      );
    });
  });

  test('renews no hold for a provider that cannot learn where the address now leads', async (context) => {
    const pair = await started(startPostgresPair(), context);
    const own = await started(MovableAddress.start(pair.primary.port), context);
    await Trial.run({ ...targetFor(pair.url), ttl: 4000 }, async (trial) => {
      await Trial.run({ ...targetFor(at(pair.url, own.port)), ttl: 4000 }, async (cutOff) => {
        const holder = await cutOff.connect({ namespace: trial.namespace });
        await pair.stallReplication();
        const lock = await holder.acquire('a');
        own.moveTo(await freePort());
        await pair.promote({ runsOn: true });
        const rival = await trial.connect();
        expect(await rival.withLock('a', () => lock.held)).toBe(false);
      });
    });
  });

  test('admits nobody in the place of a holder that has moved, however long its own lease is', async (context) => {
    const pair = await started(startPostgresPair(), context);
    const own = await started(MovableAddress.start(pair.primary.port), context);
    await Trial.run(targetFor(pair.url), async (trial) => {
      await Trial.run(targetFor(at(pair.url, own.port)), async (cutOff) => {
        const lock = await (await trial.connect({ ttl: 5000 })).acquire('a');
        const stranded = await cutOff.connect({ namespace: trial.namespace, ttl: 600_000, timeout: 20_000 });
        const stop = new AbortController();
        const [granted, impatient] = [{}, { signal: stop.signal }].map((options) =>
          stranded.acquire('a', options).then(() => true, String),
        );
        await trial.untilClaims('a', 1, 2);
        await pair.stallReplication();
        own.moveTo(await freePort());
        await pair.promote({ runsOn: true });
        const count = async (where) =>
          (await pair.standby.query(`SELECT FROM anylock.anylock_claims ${where}`)).length;
        await until("the holder's row has lapsed there", () => count('WHERE expires < now()'));
        // A withdrawal also prunes.
        stop.abort();
        await impatient;
        await until('the withdrawal has landed', async () => (await count('')) < 3);
        expect(await count('WHERE expires < now()')).toBe(1);
        expect(lock.held).toBe(true);
        await stranded.close({ grace: 0 });
        expect(await granted).toMatch(/closed/);
      });
    });
  });

  test.for([
    ['a new process, since those that left it said so', true, false],
    ['a new process, since one that was idle as it was replaced said so on waking', true, true],
    ['a provider that comes back to it', false, false],
  ])('holds off when the address returns, for %s', async ([, farewell, idle], context) => {
    const pair = await started(startPostgresPair(), context);
    const old = pair.primary;
    await Trial.run({ ...targetFor(pair.url), ttl: 3000 }, async (trial) => {
      const holder = await trial.spawn();
      if (idle) await untilResting(pair);
      else await holder.call('acquire', 'in use');
      await pair.stallReplication();
      if (!farewell) {
        await holder.kill();
        pair.address.dropConnections();
      }
      await pair.promote({ runsOn: true });
      const mover = farewell ? holder : await trial.spawn();
      if (!idle) await until('it has moved', () => pair.address.connectionsTo(old.port) === 0);
      const { token } = await mover.call('acquire', 'a');
      if (farewell) mover.freeze();
      const frozenAt = hostTime();
      pair.address.moveTo(old.port);
      if (!farewell) await mover.call('told', 'a');
      const rival = await trial.connect();
      const told = next(rival, 'holdOff');
      expect((await rival.acquire('a')).token).toBeGreaterThan(token);
      expect(hostTime() - frozenAt).toBeGreaterThan(3000);
      await told;
    });
  });
});

describe.concurrent('the hold-off of a promoted standby', () => {
  test('leaves out the ttls of providers that have closed, died long ago or only just come', async (context) => {
    const pair = await started(startPostgresPair(), context);
    await Trial.run(targetFor(pair.url), async (trial) => {
      const [status, job] = await Promise.all([trial.connect({ ttl: DAY }), trial.connect({ ttl: DAY })]);
      await job.withLock('job', () => status.inspect('job'));
      await Promise.all([status.close(), job.close()]);
      await (await trial.spawn({ ttl: DAY / 2 })).kill();
      const aMinuteLater =
        "SET expires = expires - interval '61 s' WHERE ttl > '1 hour' AND ttl < '13 hours'";
      await pair.primary.query(`UPDATE anylock.anylock_ttls ${aMinuteLater}`);
      // Dead too, but the standby cannot know that.
      await pair.primary.query(
        `INSERT INTO anylock.anylock_ttls VALUES ('${trial.namespace}', '50 s', now() + interval '1 minute')`,
      );
      await pair.stallReplication();
      await pair.promote();
      const newcomer = await trial.connect({ ttl: DAY / 4 });
      expect(await holdOffOf(newcomer)).toBeGreaterThan(DAY / 5);
      const remaining = await holdOffOf(await trial.connect({ ttl: 2000 }));
      expect(remaining).toBeGreaterThan(20_000);
      expect(remaining).toBeLessThanOrEqual(50_000);
    });
  });

  test('lasts for the ttl of a provider that connects late, also if it began with a first use', async (context) => {
    const pair = await started(startPostgresPair(), context);
    const enter = (url) =>
      Trial.run(targetFor(url), async (trial) => {
        const locks = await trial.connect({ ttl: 600_000, timeout: 10_000 });
        return locks.withLock('a', () => 'entered', { wait: 0 }).catch(String);
      });
    expect(await enter(pair.url)).toBe('entered');
    await pair.stallReplication();
    await pair.promote();
    for (const url of [pair.url, await emptyDatabase(pair.url)]) {
      expect(await enter(url)).toMatch(/failed over/);
      await run(
        url,
        "UPDATE anylock.anylock_meta SET promoted = promoted - interval '2 min'",
        "UPDATE anylock.anylock_ttls SET since = since - interval '2 min' WHERE namespace <> '/origin'",
      );
      expect(await enter(url)).toMatch(/failed over/);
    }
  });

  test('is not cut short by a second failover', async (context) => {
    const pair = await started(startPostgresPair(), context);
    await Trial.run(targetFor(pair.url), async (trial) => {
      await (await trial.connect()).close();
      await pair.stallReplication();
      await pair.promote();
      // The record of a provider that may have taken a lock in the lag. Written now, it cannot have lapsed before that.
      await pair.primary.query(
        `INSERT INTO anylock.anylock_ttls VALUES ('${trial.namespace}', '1 hour', now() + interval '5 s')`,
      );
      const recordedAt = hostTime();
      const locks = await trial.connect({ ttl: 2000 });
      expect(await holdOffOf(locks)).toBeGreaterThan(3_000_000);
      await pair.addStandby();
      await until('the record has run out', () => hostTime() - recordedAt > 5000);
      await locks.close();
      await (await trial.connect()).close();
      await pair.stallReplication();
      await pair.promote();
      expect(await holdOffOf(await trial.connect({ ttl: 2000 }))).toBeGreaterThan(3_000_000);
    });
  });

  test('counts the ttl of a holder that it had not heard of, once that holder has reached it', async (context) => {
    const pair = await started(startPostgresPair(), context);
    await Trial.run(targetFor(pair.url), async (trial) => {
      const rival = await trial.connect({ ttl: 2000 });
      await pair.stallReplication();
      const lock = await (await trial.connect({ ttl: 60_000 })).acquire('a');
      await pair.promote();
      await until('the holder is told', () => lock.signal.aborted);
      expect(await holdOffOf(rival)).toBeGreaterThan(20_000);
    });
  });

  test('counts the ttl of a provider that woke within its lag, however long that had been idle', async (context) => {
    const pair = await started(startPostgresPair(), context);
    await Trial.run(targetFor(pair.url), async (trial) => {
      const sleeper = await trial.spawn({ ttl: 8000 });
      await untilResting(pair);
      await pair.primary.query(
        "UPDATE anylock.anylock_ttls SET expires = expires - interval '1 hour' WHERE ttl > '7 s'",
      );
      await pair.stallReplication();
      await sleeper.call('acquire', 'a');
      sleeper.freeze();
      await pair.promote();
      const promotedAt = hostTime();
      await (await trial.connect({ ttl: 1000 })).acquire('a');
      expect(hostTime() - promotedAt).toBeGreaterThan(8000);
    });
  });

  test('lets nobody adopt a claim that it knew as detached, since another may have', async (context) => {
    const pair = await started(startPostgresPair(), context);
    await Trial.run({ ...targetFor(pair.url), ttl: 4000 }, async (trial) => {
      const giver = await trial.connect();
      const ticket = await (await giver.acquire('a')).detach({ ttl: '1h' });
      await giver.close();
      const first = await trial.connect();
      await pair.stallReplication();
      const lock = await first.adopt(ticket);
      await pair.promote({ runsOn: true });
      const second = await trial.connect();
      expect(await failure(second.adopt(ticket))).toMatchObject({ code: 'LOCK_LOST' });
      const next = await second.acquire('a');
      expect(lock.held).toBe(false);
      expect((await second.adopt(await next.detach({ ttl: '1m' }))).token).toBeGreaterThan(lock.token);
    });
  });

  test('does not follow a spell in which the address led to the standby, through which calls wait', async (context) => {
    const pair = await started(startPostgresPair(), context);
    await Trial.run(targetFor(pair.url), async (trial) => {
      const locks = await trial.connect({ ttl: 60_000, timeout: 30_000 });
      await using lock = await locks.acquire('held');
      await pair.stallReplication();
      const { address } = pair;
      address.moveTo(pair.standby.port);
      address.dropConnections();
      const before = address.accepted;
      const calls = Promise.all([locks.tryAcquire('a'), locks.inspect('held')]);
      await Promise.race([
        calls,
        until('the standby has turned it away', () => address.accepted > before + 8),
      ]);
      address.moveTo(pair.primary.port);
      expect(await calls).toMatchObject([{ held: true }, { holders: [{ mode: 'exclusive' }] }]);
      expect(lock.held).toBe(true);
    });
  });
});

describe.concurrent('one server', () => {
  test('that is set read-only refuses a new provider, and one that has worked waits', async (context) => {
    const server = await started(startLocalPostgres(), context);
    const url = await emptyDatabase(server.url);
    const set = (value) =>
      run(
        server.url,
        `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET default_transaction_read_only = ${value}`,
      );
    await Trial.run(targetFor(url), async (trial) => {
      // Making the tables may take longer than the timeout that the try below waits out.
      await (await trial.connect({ timeout: 30_000 })).close();
      const locks = await trial.connect({ ttl: 60_000 });
      await set('on');
      await server.faults['killed connections']();
      expect((await failure(trial.connect())).message).toMatch(/Point the URL at the primary/);
      const waiting = locks.acquire('b');
      const refusal = { outage: false, message: expect.stringMatching(/read-only/) };
      expect(await failure(locks.tryAcquire('a'))).toMatchObject(refusal);
      await set('off');
      expect((await waiting).held).toBe(true);
    });
  });

  test('that has no room for another connection goes on renewing a hold', async (context) => {
    const { url } = await started(startLocalPostgres(), context);
    await run(url, "CREATE USER app PASSWORD 'hunter2'", 'GRANT CREATE ON DATABASE postgres TO app');
    await Trial.run(targetFor(withParts(url, { username: 'app', password: 'hunter2' })), async (trial) => {
      const locks = await trial.connect({ ttl: 6000 });
      await using lock = await locks.acquire('a');
      await run(url, 'ALTER USER app CONNECTION LIMIT 3');
      for (let round = 0; round < 4 && lock.held; round++)
        await Promise.race([next(locks, 'renewed'), next(locks, 'lost')]);
      expect(lock.held).toBe(true);
    });
  });

  test('that is reached by name says for how long it spares a lapsed claim, which is at most 30 seconds', async (context) => {
    const { url } = await started(startLocalPostgres(), context);
    await Trial.run(targetFor(withParts(url, { hostname: 'localhost' })), async (trial) => {
      const locks = await trial.connect({ ttl: 600_000, timeout: 5000 });
      await run(
        url,
        `INSERT INTO anylock.anylock_claims VALUES ('${trial.namespace}/a', 'x', 1, 'exclusive', 1, '', 0, now())`,
      );
      expect((await failure(locks.tryAcquire('a'))).message).toMatch(/takes 30000 ms more/);
    });
  });

  test.for(['a dump', 'logical replication'])(
    'that gets its tables by %s holds off once, says why, and draws greater tokens',
    async (means, context) => {
      const [source, copy] = await Promise.all([1, 2].map(() => started(startLocalPostgres(), context)));
      if (means !== 'a dump') {
        await run(source.url, 'ALTER SYSTEM SET wal_level = logical');
        await source.faults['clean restart']();
      }
      await Trial.run({ ...targetFor(source.url), ttl: 4000 }, async (before) => {
        const holder = await before.connect();
        if (means === 'a dump') await psql(copy.url, await pgDump(source.url));
        else {
          await psql(copy.url, await pgDump(source.url, '--schema-only'));
          await run(source.url, 'CREATE PUBLICATION everything FOR ALL TABLES');
          await run(copy.url, `CREATE SUBSCRIPTION copy CONNECTION '${source.url}' PUBLICATION everything`);
          const states = () => knexIn(context, copy.url)('pg_subscription_rel').pluck('srsubstate');
          await until('it has caught up', async () => (await states()).join('') === 'rrrrr', 60_000);
          await run(copy.url, 'DROP SUBSCRIPTION copy');
        }
        const { token } = await holder.acquire('a');
        await Trial.run(targetFor(copy.url), async (after) => {
          const open = () => after.connect({ namespace: before.namespace, ttl: 1000, timeout: 2000 });
          const arrivedAt = hostTime();
          const rival = await open();
          // Its own hold-off is too long for a try to wait out, however late that comes.
          const slow = await after.connect({ namespace: before.namespace, ttl: 600_000, timeout: 10_000 });
          expect((await failure(slow.tryAcquire('a'))).message).toMatch(/restored or copied/);
          expect(await rival.withLock('a', (lock) => lock.token)).toBeGreaterThan(token);
          expect(hostTime() - arrivedAt).toBeGreaterThan(4000);
          await run(copy.url, 'VACUUM (FULL, FREEZE) anylock.anylock_ttls');
          await copy.faults['crash and restart']();
          const later = await after.connect({ namespace: before.namespace, ttl: 60_000 * 60 });
          const started = () =>
            knexIn(context, copy.url)('anylock_meta').whereRaw('promoted > pg_postmaster_start_time()');
          await Promise.all([later.inspect('a'), rival.inspect('a')]);
          expect(await started()).toEqual([]);
        });
      });
    },
  );
});
