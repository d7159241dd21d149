import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy, Trial, until } from '@anylock/conformance';
import { countAdmitted } from '@anylock/core/adapter';
import { createSqlLockProvider } from '@anylock/sql';
import { startLocalPostgres } from '@anylock/testbed';
import fc from 'fast-check';
import { Client } from 'pg';
import { afterAll, describe, expect, test } from 'vitest';
import { toNewClaim } from '../src/layout.js';
import { emptyDatabase, knexIn, targetFor, withParts } from './support.js';

const server = await startLocalPostgres();
afterAll(() => server.stop());
const { url } = server;
const port = Number(new URL(url).port);
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const LONG = { ttl: 600_000, timeout: 60_000 };

/** A way to the server that counts what passes. */
async function meter({ onTestFinished }) {
  const seen = { bytes: 0, requests: [], replies: [], renewing: 0, mostRenewing: 0 };
  const proxy = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: '127.0.0.1', noDelay: true }).on('error', () => {});
    let renewing = false;
    client.on('error', () => {}).on('close', () => upstream.destroy());
    client.on('data', (data) => {
      seen.bytes += data.length;
      seen.requests.push(String(data));
      if (data.includes('anylock2_renew(')) {
        renewing = true;
        seen.mostRenewing = Math.max(seen.mostRenewing, ++seen.renewing);
      }
    });
    upstream.on('data', (data) => {
      seen.bytes += data.length;
      seen.replies.push(String(data));
      if (renewing) seen.renewing--;
      renewing = false;
    });
    client.pipe(upstream).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  return Object.assign(seen, { url: withParts(url, { port: String(proxy.address().port) }) });
}

async function delayed({ onTestFinished }, target, roundTrip) {
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(target).port) });
  onTestFinished(() => proxy.close());
  proxy.delay(roundTrip / 2);
  return withParts(target, { port: String(proxy.port) });
}

/** Scaled to this many requests, since the number of checks that were sent besides depends on the time taken. */
function bytesPerRequest(seen, requests) {
  const ids = seen.requests.join().match(/[\da-f]{16}-[\da-z]+/g) ?? [];
  return (seen.bytes / ids.length) * requests;
}

test.for([
  ['readers', () => ({ mode: 'shared' }), 1],
  ['permits, with as many callers waiting', (count) => ({ permits: count }), 2],
])('ten times the %s cost at most 15 times the bytes', async ([, optionsFor, callers], context) => {
  const cost = async (count) => {
    const seen = await meter(context);
    await using locks = await createSqlLockProvider(seen.url, LONG);
    Object.assign(seen, { bytes: 0, requests: [] });
    const all = Array.from({ length: count * callers }, () =>
      locks.acquire(`crowd-${count}`, { ...optionsFor(count), wait: 120_000 }),
    );
    await Promise.all(all.slice(0, count));
    await Promise.all(all.map(async (call) => (await call).release()));
    return bytesPerRequest(seen, count);
  };
  expect((await cost(5000)) / (await cost(500))).toBeLessThan(15);
});

test('readers join thousands of others without the server passing over those again', async (context) => {
  const seen = await meter(context);
  const locks = await createSqlLockProvider(seen.url, LONG);
  context.onTestFinished(() => locks.close({ grace: 0 }));
  await times(3000, () => locks.acquire('joined', { mode: 'shared' }));
  const adding = seen.requests.filter((text) => text.includes('{shared'));
  const byToken = adding.filter((text) => /'\{anylock\/joined\}','\{\d{16}\}'\)/.test(text));
  expect(byToken.length).toBeGreaterThan(adding.length * 0.8);
});

test('readers who join a crowd wait for a writer that came since, and keep to the permits', () =>
  Trial.run(targetFor(url), async (trial) => {
    const [locks, other] = await Promise.all([trial.connect(LONG), trial.connect(LONG)]);
    for (const [name, options, between] of [
      ['writer', { mode: 'shared' }, {}],
      ['smaller limit', { permits: 1000 }, { permits: 301 }],
      ['weight', { permits: 1000 }, { permits: 1000, weight: 700 }],
    ]) {
      const crowd = await times(300, () => locks.acquire(name, options));
      const rival = other.acquire(name, between);
      await trial.untilClaims(name, between.permits ? 301 : 300, between.permits ? 0 : 1);
      const late = locks.acquire(name, options);
      await trial.untilClaims(name, between.permits ? 301 : 300, between.permits ? 1 : 2);
      expect(await Promise.race([late, locks.inspect(name).then(() => 'waits')])).toBe('waits');
      await Promise.all(crowd.map((lock) => lock.release()));
      await (await rival).release();
      await (await late).release();
    }
  }));

test('a provider that joins a queue reads no more of it behind ten times the waiters', async (context) => {
  const knex = knexIn(context, url);
  const cost = async (waiters) => {
    const seen = await meter(context);
    await using locks = await createSqlLockProvider(seen.url, LONG);
    const others = `SELECT 'anylock/line-${waiters}', i || '-0', i, 'exclusive', 1, '', 0, now() + interval '1 hour'`;
    await knex.raw(`INSERT INTO anylock.anylock_claims ${others} FROM generate_series(1, ${waiters}) i`);
    seen.bytes = 0;
    expect(await locks.tryAcquire(`line-${waiters}`)).toBeNull();
    return seen.bytes;
  };
  expect(await cost(1000)).toBeLessThan(1.1 * (await cost(100)));
});

const pushesIn = ({ replies }) => replies.join().match(/anylock_[\da-f]{16}\0/g) ?? [];

test('ten times the waiting providers cost at most 15 times the bytes, and one push each', async (context) => {
  const cost = async (count) => {
    const seen = await meter(context);
    let bytes;
    await Trial.run(targetFor(seen.url), async (trial) => {
      const holder = await (await trial.connect(LONG)).acquire('line');
      const all = await times(count, () => trial.connect(LONG));
      await times(count, (index) => all[index].withLock(`warm-${index}`, () => {}));
      // On a busy machine, one may have taken the server for a distant one, and still be opening a connection.
      await until('all is quiet', async () => {
        const { bytes } = seen;
        await sleep(300);
        // After a stall, timers run before what has arrived is read.
        await setImmediate();
        return seen.bytes === bytes;
      });
      Object.assign(seen, { bytes: 0, requests: [], replies: [] });
      const turns = times(count, (index) => all[index].withLock('line', () => {}, { wait: 120_000 }));
      await until('all wait', () => seen.replies.filter((text) => text.includes('/line')).length >= count);
      await holder.release();
      await turns;
      expect(pushesIn(seen).length).toBeLessThanOrEqual(count);
      bytes = bytesPerRequest(seen, count);
    });
    return bytes;
  };
  expect((await cost(20)) / (await cost(2))).toBeLessThan(15);
});

test('a long line of providers is served in order, and those far back with no NOTIFY', async (context) => {
  const seen = await meter(context);
  await Trial.run(targetFor(seen.url), async (trial) => {
    const [first, ...all] = await times(25, () => trial.connect(LONG));
    for (const permits of [1, 2]) {
      // A turn that a busy machine makes slow is pushed after all.
      await until('a round saves most of those', async () => {
        const held = await times(permits, () => first.acquire('long', { permits }));
        const tokens = [];
        let [inside, most] = [0, 0];
        const work = async ({ token }) => {
          tokens.push(token);
          most = Math.max(most, ++inside);
          await setImmediate();
          inside--;
        };
        const turns = Promise.all(all.map((locks) => locks.withLock('long', work, { permits })));
        await trial.untilClaims('long', permits, all.length);
        expect.soft(tokens).toEqual([]);
        seen.replies = [];
        await Promise.all([...held.map((lock) => lock.release()), turns]);
        expect.soft(most).toBeLessThanOrEqual(permits);
        if (permits === 1) expect.soft(tokens).toEqual(tokens.toSorted((a, b) => a - b));
        return pushesIn(seen).length <= all.length - 6;
      });
    }
  });
});

describe('the first waiter', () => {
  /** In a new database that has records of so many other providers. Says whether the server watched a waiter. */
  async function isWatched(
    context,
    others,
    { expires = '1 hour', behindOwn = false, mode = 'exclusive' } = {},
  ) {
    const seen = await meter(context);
    const own = await emptyDatabase(seen.url);
    const rival = await createSqlLockProvider(own, { ...LONG, namespace: 'fleet' });
    await knexIn(context, own).raw(`INSERT INTO anylock.anylock_ttls
      SELECT 'other-' || i, '1 s', now() + interval '${expires}' FROM generate_series(1, ${others}) i`);
    const locks = await createSqlLockProvider(own, { ...LONG, namespace: 'fleet' });
    context.onTestFinished(() => times(2, (index) => [rival, locks][index].close({ grace: 0 })));
    const held = await (behindOwn ? locks : rival).acquire('a', { mode });
    const call = locks.acquire('a');
    await until('it waits', () => seen.replies.some((text) => text.includes('fleet/a')));
    expect(await Promise.race([call, locks.inspect('a')])).toMatchObject({ waiters: [{}] });
    await held.release();
    expect((await call).token).toBeGreaterThan(held.token);
    return seen.requests.some((text) => text.includes('.anylock2_watch('));
  }

  test('is watched where a NOTIFY would wake a fleet', async (context) => {
    expect(await isWatched(context, 60)).toBe(true);
  });

  test('is watched soon after a fleet has grown around its provider, long before the next sweep', async (context) => {
    const seen = await meter(context);
    const own = await emptyDatabase(seen.url);
    const [rival, locks] = await times(2, () => createSqlLockProvider(own, { ...LONG, namespace: 'early' }));
    context.onTestFinished(() => times(2, (index) => [rival, locks][index].close({ grace: 0 })));
    await knexIn(context, own).raw(`INSERT INTO anylock.anylock_ttls
      SELECT 'other-' || i, '1 s', now() + interval '1 hour' FROM generate_series(1, 60) i`);
    const sent = (call) => seen.requests.filter((text) => text.includes(call)).length;
    const sweeps = sent('.anylock2_sweep(');
    while (sent('.anylock2_watch(') === 0 && sent('.anylock2_sweep(') === sweeps) {
      const held = await rival.acquire('a');
      const call = locks.withLock('a', () => {});
      await until('it waits', async () => (await rival.inspect('a')).waiters.length > 0);
      await held.release();
      await call;
    }
    expect(sent('.anylock2_sweep(')).toBe(sweeps);
    expect(sent(') providers') - sweeps).toBe(1);
  });

  test.for([
    ['among few providers', 40, {}],
    ['once the fleet has gone', 60, { expires: '-1 hour' }],
    ["behind its own provider's holder", 60, { behindOwn: true }],
    ['behind readers, who would make it look seldom', 60, { mode: 'shared' }],
  ])('is not watched %s', async ([, others, options], context) => {
    expect(await isWatched(context, others, options)).toBe(false);
  });
});

describe('behind a long queue', () => {
  /** A holder of the name `a` in a new database, with 100 claims of nobody's behind it. */
  async function crowded(context) {
    const seen = await meter(context);
    const own = await emptyDatabase(seen.url);
    const knex = knexIn(context, withParts(own, { port: String(port) }), { pool: { min: 0, max: 50 } });
    const [holder, locks] = await times(2, () => createSqlLockProvider(own, { ...LONG, owner: 'first' }));
    context.onTestFinished(() => times(2, (index) => [holder, locks][index].close({ grace: 0 })));
    const held = await times(3, () => holder.acquire('a', { permits: 3, label: 'work' }));
    await knex.raw(`INSERT INTO anylock.anylock_claims
      SELECT 'anylock/a', 'x-' || i, nextval('anylock.anylock_tokens'), 'shared', 3, '', 0, now() + interval '1 hour'
      FROM generate_series(1, 100) i`);
    const thin = () => knex('anylock_claims').whereLike('id', 'x-%').delete();
    const release = () => Promise.all(held.map((lock) => lock.release()));
    return { seen, knex, locks, thin, release };
  }

  test('a timeout names the holders, and reads no others', async (context) => {
    const { seen, locks } = await crowded(context);
    await expect(locks.acquire('a', { wait: 1 })).rejects.toThrow(
      'is held by "first" for "work" and 2 more;',
    );
    expect(new Set(seen.replies.join().match(/"x-\d+"/g)).size).toBeLessThanOrEqual(1);
  });

  test.for([
    ['has given up', 'SELECT', /anylock2_watch.*false/s],
    ['has failed', 'DROP FUNCTION anylock.anylock2_watch', /does not exist/],
  ])('a waiter whose watch %s is pushed its grant', async ([, statement, reply], context) => {
    const { seen, knex, locks, thin, release } = await crowded(context);
    await knex.raw(statement);
    Object.assign(seen, { requests: [], replies: [] });
    const call = locks.acquire('a');
    await until('the watch is over', () => seen.replies.some((text) => reply.test(text)));
    if (statement !== 'SELECT')
      await until('it listens again', () => seen.replies.some((text) => text.includes('LISTEN')));
    await thin();
    await release();
    await call;
    await until('it was pushed', () => pushesIn(seen).length === 1);
    expect(seen.requests.filter((text) => text.includes('_watch('))).toHaveLength(1);
  });

  /** Watches a claim, as its provider would. */
  const watch = async (knex, id = 'x-100') => {
    const { rows } =
      await knex.raw(`SELECT anylock.anylock2_watch('anylock', '1 minute', 7, name, token, 3, token - 1)
      AS admitted FROM anylock.anylock_claims WHERE id = '${id}'`);
    return rows[0].admitted;
  };

  test.for([
    ['a release', `anylock2_free('anylock', '1 minute', 7, 'anylock/a', 'x-1')`],
    ['a watch', `anylock2_watch('anylock', '1 minute', 7, 'anylock/a', :token, 3, 0)`],
    ['a look at the holders', `anylock2_front('anylock/a')`],
  ])('%s at the front passes over none of those behind', async ([, call], context) => {
    const { knex, release } = await crowded(context);
    await release();
    const { token } = await knex('anylock_claims').where({ id: 'x-3' }).first('token');
    await knex.transaction(async (trx) => {
      const fetched = async () =>
        (await trx('pg_stat_xact_user_tables').where({ relname: 'anylock_claims' }).first()).idx_tup_fetch;
      const before = await fetched();
      await trx.raw(`SELECT anylock.${call}`, { token });
      const rows = (await fetched()) - before;
      expect(rows).toBeGreaterThanOrEqual(3);
      expect(rows).toBeLessThan(10);
    });
  });

  test('a release that lets a crowd in takes only a few advisory locks', async (context) => {
    const { knex } = await crowded(context);
    await knex('anylock_claims').whereLike('id', 'x-%').update({ capacity: 100 });
    await knex.transaction(async (trx) => {
      await trx.raw(`WITH gone AS (DELETE FROM anylock.anylock_claims claim WHERE id NOT LIKE 'x-%' RETURNING claim)
        SELECT set_config('search_path', 'anylock', true), set_config('test.gone', array_agg(claim)::text, true) FROM gone`);
      const { rows } = await trx.raw(
        `SELECT anylock2_announce(current_setting('test.gone')::anylock_claims[]) AS told`,
      );
      expect(rows[0].told).toBe(true);
      const taken = await trx('pg_locks').where({ locktype: 'advisory' }).whereRaw('pid = pg_backend_pid()');
      expect(taken.length).toBeLessThanOrEqual(8);
    });
  });

  test('a watch that gives up sees a release that was under way', async (context) => {
    const { knex } = await crowded(context);
    let watching;
    await knex.transaction(async (trx) => {
      await trx.raw('SELECT pg_advisory_xact_lock(1634629996, 7)');
      await trx('anylock_claims').whereNot({ id: 'x-100' }).delete();
      watching = watch(knex);
      await until('it waits for the bucket', () =>
        knex('pg_locks').where({ objid: 7, granted: false }).first(),
      );
    });
    expect(await watching).toBe(true);
  });

  test('watches that run out of time together leave no lock behind', async (context) => {
    const { knex } = await crowded(context);
    await times(40, () => knex.raw('SELECT pg_sleep(0.1)'));
    await times(40, (index) => watch(knex, `x-${61 + index}`));
    const ours = 'database = (SELECT oid FROM pg_database WHERE datname = current_database())';
    expect(await knex('pg_locks').where({ locktype: 'advisory' }).whereRaw(ours)).toEqual([]);
  });

  test('a watch admits nobody behind a lapsed claim, or in a hold-off', async (context) => {
    const { knex } = await crowded(context);
    const others = () => knex('anylock_claims').whereNot({ id: 'x-100' });
    await others().update({ expires: new Date(0) });
    expect(await watch(knex)).toBe(false);
    await others().delete();
    expect(await watch(knex)).toBe(true);
    await knex.raw('UPDATE anylock.anylock_meta SET promoted = now()');
    expect(await watch(knex)).toBe(false);
  });

  test('a provider that has waited for two names at once keeps listening', async (context) => {
    const { seen, locks } = await crowded(context);
    await locks.acquire('b');
    locks.acquire('b').catch(() => {});
    await until('it waits', () => seen.replies.some((text) => text.includes('/b"')));
    await expect(locks.acquire('a', { wait: 100 })).rejects.toMatchObject({ code: 'LOCK_TIMEOUT' });
    expect(seen.requests.filter((text) => text.includes('.anylock2_watch('))).toEqual([]);
  });
});

test("a release lets in the provider's own waiter by its reply, and wakes no listener", async (context) => {
  const seen = await meter(context);
  await Trial.run(targetFor(seen.url), async (trial) => {
    const locks = await trial.connect(LONG);
    // Core hands on only what was held exclusively.
    const reader = await locks.acquire('own', { mode: 'shared' });
    const writer = locks.acquire('own');
    await until('it waits', () => seen.replies.some((text) => text.includes('/own')));
    await reader.release();
    expect(await Promise.race([writer, setImmediate()])).toMatchObject({ held: true });
    await (await writer).release();
    expect(pushesIn(seen)).toEqual([]);
  });
});

test('a batch on free names reads no queue, and keeps its own claims in order', async (context) => {
  const seen = await meter(context);
  await Trial.run(targetFor(seen.url), async (trial) => {
    const locks = await trial.connect(LONG);
    const [first, second, third] = [2, 2, 1].map((weight) => locks.acquire('fresh', { permits: 3, weight }));
    const { token } = await first;
    expect(seen.replies.filter((text) => text.includes('/fresh'))).toEqual([]);
    expect(await Promise.race([second, third, locks.inspect('fresh')])).toMatchObject({
      holders: [{ token }],
    });
    await (await first).release();
    for (const lock of await Promise.all([second, third])) await lock.release();
  });
});

test('an uncontended lock is one statement, and its release another', async (context) => {
  const seen = await meter(context);
  await using locks = await createSqlLockProvider(seen.url, LONG);
  for (let round = 0; round < 10; round++) await locks.withLock('alone', () => {});
  seen.requests.length = 0;
  await locks.withLock('alone', () => {});
  expect(seen.requests.filter((text) => text.includes('alone'))).toEqual([
    expect.stringMatching(/^Q.{4}SELECT [^;]+_take[^;]+$/s),
    expect.stringMatching(/^Q.{4}SELECT [^;]+_free[^;]+$/s),
  ]);
});

test('20,000 holds at 100 ms a round trip are all renewed, several batches at once', async (context) => {
  const seen = await meter(context);
  const locks = await createSqlLockProvider(await delayed(context, seen.url, 100), { namespace: 'far' });
  context.onTestFinished(() => locks.close({ grace: 0 }));
  const held = await times(20_000, (index) => locks.acquire(`far-${index}`, { wait: 120_000 }));
  let renewed = 0;
  locks.on('renewed', ({ claims }) => {
    renewed += claims;
  });
  await until('a whole round is renewed', () => renewed >= held.length, 60_000);
  expect(held.filter((lock) => !lock.held)).toHaveLength(0);
  expect(seen.mostRenewing).toBeGreaterThan(1);
});

test('a release goes out within three batches, however many calls are waiting to be sent', async (context) => {
  const seen = await meter(context);
  await Trial.run(targetFor(await delayed(context, seen.url, 100)), async (trial) => {
    const locks = await trial.connect(LONG);
    const older = await locks.acquire('older');
    const stop = new AbortController();
    const calls = Array.from({ length: 20_000 }, (_, index) =>
      locks.acquire(`burst-${index}`, { signal: stop.signal }).catch(() => {}),
    );
    await calls[0];
    seen.requests.length = 0;
    await older.release();
    const batches = seen.requests.filter((text) => text.includes('anylock2_change('));
    expect(batches.findIndex((text) => text.includes('/older'))).toBeOneOf([0, 1, 2, 3]);
    stop.abort();
    await Promise.all(calls);
  });
});

test('at 700 ms a round trip it sets up an empty database, and locks', async (context) => {
  await using locks = await createSqlLockProvider(await delayed(context, await emptyDatabase(url), 700));
  expect(await locks.withLock('far', ({ held }) => held)).toBe(true);
});

test('a lone release tells exactly those whom the rule lets in', async ({ onTestFinished }) => {
  const database = await emptyDatabase(url);
  await (await createSqlLockProvider(database)).close();
  const client = new Client(database);
  onTestFinished(() => client.end());
  await client.connect();
  await client.query('LISTEN anylock_x');
  const told = [];
  client.on('notification', ({ payload }) => told.push(payload.split(' ')[0]));

  const three = { mode: 'shared', permits: 3 };
  const odd = [
    { mode: 'exclusive' },
    { mode: 'shared' },
    { mode: 'shared', permits: 2 },
    { ...three, weight: 2 },
  ];
  const queues = fc.array(fc.constantFrom(three, three, three, three, ...odd), {
    minLength: 1,
    size: 'small',
  });
  const property = fc.asyncProperty(queues, fc.nat(), async (kinds, pick) => {
    const leaver = pick % kinds.length;
    const queue = kinds.map((kind, token) => ({
      ...kind,
      token,
      id: `${token === leaver ? 'y' : 'x'}-${token}`,
    }));
    const rows = queue.map((claim) => ({
      ...toNewClaim('a', { ...claim, owner: '', since: 0 }),
      name: 'a',
      token: claim.token,
      expires: 'infinity',
    }));
    await client.query('DELETE FROM anylock.anylock_claims');
    await client.query(
      'INSERT INTO anylock.anylock_claims SELECT * FROM json_populate_recordset(NULL::anylock.anylock_claims, $1)',
      [JSON.stringify(rows)],
    );
    told.length = 0;
    await client.query(`SELECT anylock.anylock2_free(NULL, '1 minute', 0, 'a', 'y-${leaver}')`);
    await client.query('SELECT');
    const rest = queue.toSpliced(leaver, 1);
    const letIn = rest.slice(0, countAdmitted(rest)).filter(({ token }) => token >= countAdmitted(queue));
    expect(told.sort()).toEqual(letIn.map(({ id }) => id).sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
