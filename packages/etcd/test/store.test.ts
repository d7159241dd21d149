import { setTimeout as sleep } from 'node:timers/promises';
import { Trial, until } from '@anylock/conformance';
import { diagnose, purge, within } from '@anylock/core/adapter';
import { startLocalEtcd } from '@anylock/testbed';
import { afterAll, expect, test, vi } from 'vitest';
import { clientOf, failureOf, storedClaim, targetOf, times, untilStored } from './support.js';

// A server of its own, and one test at a time: they count its revisions, leases and watches.
const server = await startLocalEtcd();
const client = clientOf(server.url);
afterAll(() => {
  client.close();
  return server.stop();
});

const LONG = { ttl: 20_000 };

function trialTest(name: string, body: (trial: Trial) => Promise<void>): void {
  test(name, () => Trial.run(targetOf(server.url), body));
}

async function revision(): Promise<number> {
  return Number((await client.get('any').exec()).header.revision);
}

async function leaseCount(): Promise<number> {
  return (await client.leaseClient.leaseLeases()).leases.length;
}

function untilWatches(count: number): Promise<unknown> {
  const matches = async (): Promise<boolean> =>
    (await server.metric('etcd_debugging_mvcc_watcher_total')) === count;
  return until(`etcd has ${count} watches`, matches);
}

trialTest('close gives back the lease and the watches', async (trial) => {
  const locks = await trial.connect(LONG);
  expect(await leaseCount()).toBe(1);
  await untilWatches(1);
  await locks.close();
  await until('the lease is gone', async () => (await leaseCount()) === 0, LONG.ttl / 2);
  await untilWatches(0);
});

trialTest("the application's keys are untouched, also beside the locks and by a purge", async (trial) => {
  const keys = ['a', 'a/b', trial.namespace, `${trial.namespace}/a`, `${trial.namespace}/claims`];
  for (const key of keys) await client.put(key).value('mine');
  const locks = await trial.connect();
  await locks.withLock('a', () => locks.runOnce('a/b', () => {}, { remember: 1000 }));
  await locks.acquire('a');
  await locks.forceRelease('a');
  await purge(locks);
  for (const key of keys) expect(await client.get(key).string()).toBe('mine');
  expect(await client.getAll().prefix(trial.namespace).count()).toBe(3);
});

trialTest('a newer stored format is refused, at connect and by a running provider', async (trial) => {
  const locks = await trial.connect();
  const lock = await locks.acquire('a');
  const { lease } = await storedClaim(client, trial.namespace, 'a');
  await client.put(`${trial.namespace}/format`).value('2');
  expect(await failureOf(trial.connect())).toMatchObject({
    code: 'LOCK_UNAVAILABLE',
    outage: false,
    message: expect.stringMatching(/format 2.*Upgrade anylock/),
  });
  await until('the holder is told', () => !lock.held);
  // It may have run out by itself.
  await client.leaseClient.leaseRevoke({ ID: lease }).catch(() => {});
  expect((await failureOf(locks.acquire('a'))).message).toMatch(/format 2/);
});

trialTest('a foreign key in a queue is named, and fails no other name in the batch', async (trial) => {
  const locks = await trial.connect();
  await client.put(`${trial.namespace}/claims/a/x`).value('not JSON');
  const [error, lock] = await Promise.all([failureOf(locks.acquire('a')), locks.acquire('b')]);
  expect(error.message).toMatch(/claims\/a\/x" in etcd is not a claim/);
  expect(lock.held).toBe(true);
});

trialTest('the ttl is rounded up to what etcd grants', async (trial) => {
  for (const [asked, granted] of [
    [100, 2000],
    [2500, 3000],
  ]) {
    expect((await diagnose(await trial.connect({ ttl: asked }))).ttl).toBe(granted);
  }
});

trialTest('claims added in one transaction have distinct tokens, in call order', async (trial) => {
  const locks = await trial.connect(LONG);
  const before = await revision();
  const readers = await Promise.all(times(12, () => locks.acquire('a', { mode: 'shared' })));
  expect(await revision()).toBe(before + 1);
  const tokens = readers.map(({ token }) => token);
  expect(tokens).toEqual([...new Set(tokens)].sort((a, b) => a - b));
});

trialTest('full batches of the longest names and owner fit in a transaction', async (trial) => {
  const locks = await trial.connect({ ...LONG, owner: '\0'.repeat(256) });
  const held = await Promise.all(times(256, (index) => locks.acquire(String(index).padEnd(512, '/'))));
  await Promise.all(held.map((lock) => lock.release()));
  expect(await trial.violations()).toEqual([]);
});

trialTest('a refused try writes nothing, so it turns nobody else away', async (trial) => {
  const [locks, rival] = await Promise.all([trial.connect(LONG), trial.connect(LONG)]);
  await locks.acquire('a');
  const before = await revision();
  const tries = times(10, (index) => rival.tryAcquire('a', { mode: index % 2 ? 'shared' : 'exclusive' }));
  expect(await Promise.all(tries)).toEqual(times(10, () => null));
  expect(await revision()).toBe(before);
});

trialTest('tries and waiters in one batch take effect in call order', async (trial) => {
  const locks = await trial.connect(LONG);
  const options = { permits: 3 };
  await locks.acquire('a', options);
  const tries = times(3, () => locks.tryAcquire('a', options));
  locks.acquire('a').catch(() => {});
  expect((await Promise.all(tries)).map((lock) => lock?.held)).toEqual([true, true, undefined]);
  await trial.untilClaims('a', 3, 1);
});

trialTest('a name that is taken again and again adds one key to the index', async (trial) => {
  const locks = await trial.connect(LONG);
  const keys = new Set<string>();
  for (let turn = 0; turn < 20; turn++) {
    const { key } = await locks.withLock('a', () => storedClaim(client, trial.namespace, 'a'));
    keys.add(key.toString());
  }
  expect(keys.size).toBe(1);
});

trialTest('a release never removes a later claim that has the same key', async (trial) => {
  const lock = await (await trial.connect(LONG)).acquire('a');
  const { key, value } = await storedClaim(client, trial.namespace, 'a');
  await client.delete().key(key);
  await client.put(key).value(value);
  expect((await failureOf(lock.release())).code).toBe('LOCK_LOST');
  expect(await client.get(key).exists()).toBe(true);
});

trialTest('an add that lands after its withdrawal is removed, though its lease lives on', async (trial) => {
  const [locks, rival] = await Promise.all([trial.connect({ ttl: 4000 }), trial.connect()]);
  const kept = await locks.acquire('b');
  const { key, value, lease } = await locks.withLock('a', () => storedClaim(client, trial.namespace, 'a'));
  await client.kv.put({ key, value, lease });
  await rival.withLock('a', () => {}, { wait: 4000 });
  expect(kept.held).toBe(true);
});

trialTest('a late add is removed also while tries for its name keep its key in use', async (trial) => {
  const locks = await trial.connect({ ttl: 4000 });
  const kept = await locks.acquire('b');
  const { key, value, lease } = await locks.withLock('a', () => storedClaim(client, trial.namespace, 'a'));
  await client.kv.put({ key, value, lease });
  const signal = AbortSignal.timeout(12_000);
  // With no pause, so that there is always a try on its way.
  while (!(await locks.tryAcquire('a', { signal })));
  expect(kept.held).toBe(true);
});

trialTest('a new claim does not take a late add on its key for its own', async (trial) => {
  const locks = await trial.connect(LONG);
  const { key, value, lease } = await locks.withLock('a', () => storedClaim(client, trial.namespace, 'a'));
  await client.kv.put({ key, value, lease });
  await locks.acquire('a', { wait: LONG.ttl });
  expect((await storedClaim(client, trial.namespace, 'a')).value).not.toEqual(value);
});

trialTest('a waiter whose lease is revoked never enters on its dead claim', async (trial) => {
  const [a, b, c] = await Promise.all([trial.connect(LONG), trial.connect(LONG), trial.connect(LONG)]);
  const first = await a.acquire('a');
  const holder = await storedClaim(client, trial.namespace, 'a');
  const entered: string[] = [];
  const visit = (who: string) => async (): Promise<void> => {
    entered.push(who);
    await sleep(50);
    entered.push(who);
  };
  const second = b.withLock('a', visit('b'));
  await trial.untilClaims('a', 1, 1);
  const { kvs } = await client.getAll().prefix(`${trial.namespace}/claims/`).exec();
  const dead = kvs.find(({ lease }) => lease !== holder.lease);
  await client.leaseClient.leaseRevoke({ ID: dead?.lease });
  const third = c.withLock('a', visit('c'));
  await first.release();
  await Promise.all([second, third]);
  expect(['bbcc', 'ccbb']).toContain(entered.join(''));
});

trialTest('a revoked lease ends its holds, and is replaced for the next call', async (trial) => {
  const locks = await trial.connect(LONG);
  const lock = await locks.acquire('a');
  const { lease } = await storedClaim(client, trial.namespace, 'a');
  await client.leaseClient.leaseRevoke({ ID: lease });
  expect((await locks.tryAcquire('b'))?.held).toBe(true);
  await until('the holder is told', () => !lock.held, LONG.ttl / 4);
});

trialTest('a holder whose key is deleted is told, though its keep-alives succeed', async (trial) => {
  const lock = await (await trial.connect(LONG)).acquire('a');
  await client.delete().prefix(`${trial.namespace}/claims/`);
  await until('the holder is told', () => !lock.held, LONG.ttl / 4);
});

trialTest('an evicted holder among ten thousand is told within two seconds', async (trial) => {
  const [locks, operator] = await Promise.all([trial.connect({ ttl: 60_000 }), trial.connect()]);
  const held = await Promise.all(times(10_000, (index) => locks.acquire(`name-${index}`)));
  // Far apart, so that core's own audit cannot reach them all in time.
  for (const lock of held.filter((_, index) => index % 3333 === 0)) {
    await operator.forceRelease(lock.name);
    await until('the holder is told', () => !lock.held, 2000);
  }
  expect(held.filter((lock) => lock.held)).toHaveLength(9996);
});

trialTest('list shows each name once and whole, also where a page ends inside a queue', async (trial) => {
  const locks = await trial.connect(LONG);
  await Promise.all(times(1200, (index) => locks.acquire(`name-${index % 4}`, { mode: 'shared' })));
  const sizes: number[] = [];
  for await (const { holders } of locks.list()) sizes.push(holders.length);
  expect(sizes).toEqual([300, 300, 300, 300]);
});

trialTest(
  'a release does not reach a provider far down the queue, which still gets its turn',
  async (trial) => {
    const [holder, crowd, more, last] = await Promise.all([
      trial.connect(LONG),
      trial.connect(LONG),
      trial.connect(LONG),
      trial.connect(LONG),
    ]);
    // A provider with no claim would rest, and end its watch.
    for (const locks of [holder, crowd, more, last]) await locks.acquire('awake', { mode: 'shared' });
    const first = await holder.acquire('a');
    const leaver = new AbortController();
    const calls: Promise<unknown>[] = [failureOf(crowd.acquire('a', { signal: leaver.signal }))];
    calls.push(...times(24, () => crowd.withLock('a', () => {})));
    await untilStored(client, trial.namespace, 'a', 26);
    calls.push(...times(25, () => more.withLock('a', () => {})));
    await untilStored(client, trial.namespace, 'a', 51);
    calls.push(last.withLock('a', () => {}));
    await untilStored(client, trial.namespace, 'a', 52);
    // One for evictions in each provider, and one in each of the three that wait.
    await untilWatches(7);

    const events = (): Promise<number> => server.metric('etcd_debugging_mvcc_events_total');
    const before = await events();
    leaver.abort();
    await untilStored(client, trial.namespace, 'a', 51);
    await until('the two near the front have heard', async () => (await events()) >= before + 2);
    expect(await events()).toBe(before + 2);

    await first.release();
    await Promise.all(calls);
    await untilWatches(4);
  },
);

trialTest(
  "a provider's next waiter enters without a round trip, but never past a stranger",
  async (trial) => {
    const [locks, rival] = await Promise.all([
      trial.connect({ ttl: 60_000 }),
      trial.connect({ ttl: 60_000 }),
    ]);
    const first = await locks.acquire('a');
    const second = locks.acquire('a');
    await untilStored(client, trial.namespace, 'a', 2);
    const stranger = rival.acquire('a');
    await untilStored(client, trial.namespace, 'a', 3);
    await untilWatches(4);
    let lastEntered = false;
    const last = locks.withLock('a', () => {
      lastEntered = true;
    });
    await untilStored(client, trial.namespace, 'a', 4);
    // Answered in turn, so by now the provider has read the queue with its watch in place.
    expect(await locks.tryAcquire('a')).toBeNull();

    server.daemon.freeze();
    try {
      const releases = [first.release(), (await within(10_000, second)).release()];
      await sleep(100);
      server.daemon.resume();
      await Promise.all(releases);
    } finally {
      server.daemon.resume();
    }
    const lock = await stranger;
    expect(lastEntered).toBe(false);
    await lock.release();
    await last;
  },
);

trialTest('a waiter enters also when history is compacted under it', async (trial) => {
  const [locks, rival] = await Promise.all([trial.connect(LONG), trial.connect(LONG)]);
  const compaction = async () =>
    (await diagnose(locks)).findings.find(({ subject }) => subject === 'compaction');
  const lock = await locks.acquire('a');
  const waiter = rival.acquire('a', { wait: LONG.ttl / 2 });
  await trial.untilClaims('a', 1, 1);
  expect(await compaction()).toMatchObject({ detail: expect.stringMatching(/none yet/), unseen: true });
  await client.kv.compact({ revision: await revision(), physical: true });
  expect(await compaction()).toEqual({ subject: 'compaction', detail: 'history has been compacted' });
  await lock.release();
  expect((await waiter).token).toBeGreaterThan(lock.token);
});

trialTest('diagnose says that one member is too few', async (trial) => {
  const { findings } = await diagnose(await trial.connect());
  expect(findings.filter(({ fix }) => fix)).toEqual([
    { subject: 'members', detail: '1 voting, 1 in the URL', fix: expect.stringMatching(/three members/) },
  ]);
});

trialTest('done-marks share a few leases, whatever their lengths', async (trial) => {
  const locks = await trial.connect(LONG);
  await Promise.all(
    times(200, (index) => locks.runOnce(`job-${index}`, () => {}, { remember: 60_000 + index * 300 })),
  );
  const { kvs } = await client.getAll().prefix(`${trial.namespace}/done/`).exec();
  expect(kvs).toHaveLength(200);
  expect(new Set(kvs.map(({ lease }) => lease)).size).toBeLessThan(10);
});

trialTest('a done-mark on a lease that is already running lasts its full time', async (trial) => {
  const locks = await trial.connect(LONG);
  const remember = 1500;
  const run = (name: string) => locks.runOnce(name, () => performance.now(), { remember });
  const lengths = times(6, async (index) => {
    await sleep(index * 400);
    const first = await run(`job-${index}`);
    const again = await until('it runs again', async () => {
      const result = await run(`job-${index}`);
      return result.ran && result;
    });
    return first.ran ? again.value - first.value : 0;
  });
  expect(Math.min(...(await Promise.all(lengths)))).toBeGreaterThanOrEqual(remember);
});

trialTest("a jump in the writer's clock changes no done-mark's length", async (trial) => {
  const locks = await trial.connect(LONG);
  const hour = 3_600_000;
  /** For how many ms the mark will count, by etcd's own figures. */
  const lengthOf = async (name: string): Promise<number> => {
    await locks.runOnce(name, () => {}, { remember: 24 * hour });
    const [mark] = (await client.get(`${trial.namespace}/done/${name}`).exec()).kvs;
    const { TTL } = await client.leaseClient.leaseTimeToLive({ ID: mark?.lease });
    return (Number(TTL) + 1 - Number(mark?.value)) * 1000;
  };
  const { now } = Date;
  for (const jump of [0, hour, -hour]) {
    using _ = vi.spyOn(Date, 'now').mockImplementation(() => now() + jump);
    const startedAt = performance.now();
    const late = (await lengthOf(`job${jump}`)) - 24 * hour;
    expect(late).toBeLessThanOrEqual(3000);
    expect(late).toBeGreaterThanOrEqual(startedAt - performance.now());
  }
});

trialTest("a done-mark is saved also after the marks' lease was revoked", async (trial) => {
  const locks = await trial.connect(LONG);
  const run = async (name: string): Promise<boolean> =>
    (await locks.runOnce(name, () => {}, { remember: 60_000 })).ran;
  await run('a');
  const { kvs } = await client.get(`${trial.namespace}/done/a`).exec();
  await client.leaseClient.leaseRevoke({ ID: kvs[0]?.lease });
  expect([await run('b'), await run('b')]).toEqual([true, false]);
});

/** Alters etcd's next report of a lease's time, since no fault can be aimed at the moment in which it errs. */
function misreportNextLease(fields: object) {
  const { prototype } = require('../dist/cluster.js').Cluster;
  const { call } = prototype;
  const spy = vi.spyOn(prototype, 'call').mockImplementation(async function (this: unknown, ...args) {
    const [method, request] = args as [string, { keys?: boolean }];
    const reply = await call.call(this, method, request);
    if (method !== 'leaseTimeToLive' || request.keys) return reply;
    spy.mockRestore();
    return { ...reply, ...fields };
  });
  return { [Symbol.dispose]: () => spy.mockRestore(), happened: () => prototype.call === call };
}

trialTest(
  'a done-mark counts although a leader that is behind does not know its lease yet',
  async (trial) => {
    const locks = await trial.connect(LONG);
    const run = () => locks.runOnce('a', () => {}, { remember: 60_000 });
    await run();
    using report = misreportNextLease({ TTL: '-1', grantedTTL: '0' });
    expect(await run()).toEqual({ ran: false, reason: 'done' });
    expect(report.happened()).toBe(true);
  },
);

trialTest(
  'a done-mark is not measured by a deposed leader, which gives every lease centuries',
  async (trial) => {
    const locks = await trial.connect(LONG);
    const run = (name: string) => locks.runOnce(name, () => {}, { remember: 60_000 });
    await run('a');
    // When its clocks disagree, the provider asks etcd how long the marks' lease has left.
    const { now } = Date;
    using _ = vi.spyOn(Date, 'now').mockImplementation(() => now() + 1000);
    using report = misreportNextLease({ TTL: '9223372036' });
    await run('b');
    expect(report.happened()).toBe(true);
    expect(await run('b')).toEqual({ ran: false, reason: 'done' });
  },
);
