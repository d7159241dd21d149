import { setImmediate as nextTurn } from 'node:timers/promises';
import { Trial, until } from '@anylock/conformance';
import { startLocalZooKeeper } from '@anylock/testbed';
import { createZooKeeperLockProvider as open } from '@anylock/zookeeper';
import { afterAll, expect, test, vi } from 'vitest';
import { Connection } from '../dist/connection.js';
import { Hints, SHORT_QUEUE } from '../dist/hints.js';
import { Layout, parseQueue } from '../dist/layout.js';
import { create, FOR_ANYONE, remove, set } from '../dist/operations.js';
import type { Operation } from '../dist/records.js';
import { sweep } from '../dist/sweep.js';
import { Admin, dial, metric, targetOf, times } from './support.js';

const server = await startLocalZooKeeper();
afterAll(() => server.stop());
const target = targetOf(server.url);
const ttl = 20_000;

test('watches and nodes are back where they began after contention', () =>
  Trial.run(target, async (trial) => {
    const providers = await Promise.all(times(3, () => trial.connect({ ttl, timeout: 30_000 })));
    const census = () => Promise.all(['watch_count', 'znode_count'].map((name) => metric(server.port, name)));
    for (const locks of providers) await locks.inspect('a');
    const before = await census();
    const kinds = [{}, { mode: 'shared' }, { permits: 2 }, { wait: 1 }, {}] as const;
    const calls = providers.flatMap((locks) =>
      times(200, (index) => locks.withLock(`name-${index % 7}`, () => {}, kinds[index % 5])),
    );
    for (const result of await Promise.allSettled(calls))
      if (result.status === 'rejected')
        expect(result.reason.code, result.reason.message).toBe('LOCK_TIMEOUT');
    await expect.poll(census, { timeout: 5000 }).toEqual(before);
  }));

test('a hint that comes just before a second call asks for it leaves no watch', async () => {
  const connection = await dial(server.port, undefined, (path) => hints.changed(path));
  const hints = new Hints(connection, { timeout: 20_000 });
  const nodes = times(SHORT_QUEUE + 1, (index) => create(`/hinted/${index}`, FOR_ANYONE));
  await connection.write([create('/hinted', FOR_ANYONE), ...nodes, set('/hinted', 'pending')]);
  const pending = (await connection.get('/hinted')) ?? expect.unreachable();
  const ask = () => hints.writers('/hinted', pending, async () => 'used');
  const before = await metric(server.port, 'watch_count');

  const first = ask();
  await nextTurn();
  // The server uses up the first watch and sets another, before the client hears of the change.
  void connection.write([set('/hinted', 'writers 0')]);
  expect(await Promise.all([first, ask()])).toEqual([{ value: 'used' }, { value: 'used' }]);
  await connection.stat('/');
  expect(await metric(server.port, 'watch_count')).toBe(before);
  await connection.endSession();
});

test('uncontended names share their writes', () =>
  Trial.run(target, async (trial) => {
    const locks = await trial.connect({ ttl });
    const before = await metric(server.port, 'packets_received');
    await Promise.all(times(1000, (index) => locks.withLock(`name-${index}`, () => {})));
    expect((await metric(server.port, 'packets_received')) - before).toBeLessThan(500);
  }));

test('a waiter whose node was removed does not enter when its turn would have come', () =>
  Trial.run(target, async (trial) => {
    const [holder, victim, rival] = await Promise.all([
      trial.connect({ ttl }),
      trial.connect({ ttl }),
      trial.connect({ ttl }),
    ]);
    await using admin = await Admin.connect(server.url);
    await holder.acquire('a');
    const late = victim.acquire('a');
    await trial.untilClaims('a', 1, 1);
    const next = rival.acquire('a');
    await trial.untilClaims('a', 1, 2);
    const queue = new Layout('', trial.namespace).queue('a');
    const [first, second] = parseQueue(await admin.call('getChildren', queue));
    const removal = admin.client
      .transaction()
      .remove(`${queue}/${second?.key}`)
      .remove(`${queue}/${first?.key}`);
    await new Promise((resolve) => removal.commit(resolve));
    const lock = await next;
    await trial.untilClaims('a', 1, 1);
    await lock.release();
    expect((await late).token).toBeGreaterThan(lock.token);
  }));

test('a provider with 10,000 holds hears of each eviction within two seconds', () =>
  Trial.run(target, async (trial) => {
    const [locks, operator] = await Promise.all([trial.connect({ ttl: 120_000 }), trial.connect({ ttl })]);
    const held = await Promise.all(times(10_000, (index) => locks.acquire(`name-${index}`)));
    // Twice for each name, since a watch fires only once.
    let victims = held.filter((_, index) => index % 2000 === 1999);
    for (let round = 0; round < 2; round++) {
      await Promise.all(victims.map(({ name }) => operator.forceRelease(name)));
      await until('all are told', () => victims.every((lock) => !lock.held), 2000);
      victims = await Promise.all(victims.map(({ name }) => locks.acquire(name)));
    }
    expect(held.filter((lock) => lock.held)).toHaveLength(9995);

    // Also when the eviction is heard before the reply to the add has been handled.
    const { write } = Connection.prototype;
    let struck = false;
    using _ = vi.spyOn(Connection.prototype, 'write').mockImplementation(async function (
      this: Connection,
      operations,
    ) {
      const outcome = await write.call(this, operations);
      if (struck || !operations[0]?.path.endsWith('/newest')) return outcome;
      struck = true;
      expect(await operator.forceRelease('newest')).toBe(1);
      // A reply comes behind the events that are due.
      await this.stat('/');
      return outcome;
    });
    const newest = await locks.acquire('newest');
    await until('it is told', () => !newest.held, 2000);
  }));

test("a dead process's queues and expired marks are swept, and live ones are kept", () =>
  Trial.run(target, async (trial) => {
    const [locks, doomed] = await Promise.all([trial.connect(), trial.spawn({ skew: 3_600_000 })]);
    await using admin = await Admin.connect(server.url);
    await Promise.all(times(100, (index) => doomed.call('runOnce', `job-${index}`, 0, 50)));
    await Promise.all(times(100, (index) => doomed.call('acquire', `name-${index}`)));
    await doomed.call('runOnce', 'kept', 0, 600_000);
    await doomed.kill();
    const kept = new Layout('', trial.namespace).mark('kept');
    await expect
      .poll(() => locks.inspect('awake').then(() => admin.stored(trial.namespace)), {
        timeout: 30_000,
        interval: 300,
      })
      .toEqual([kept]);
    expect(await locks.runOnce('kept', () => {}, { remember: 1 })).toEqual({ ran: false, reason: 'done' });
  }));

test('marks are swept also where no provider lives for long', async () => {
  const options = { namespace: 'cron', ttl: 2000 };
  await using admin = await Admin.connect(server.url);
  const first = await open(server.url, options);
  await first.runOnce('tick', () => {}, { remember: 1 });
  await first.close();
  await until('the mark is gone', async () => {
    await (await open(server.url, options)).close();
    return (await admin.stored('cron')).length === 0;
  });
});

test("a mark lasts by the server's clock, whatever the writer's and the reader's say", () =>
  Trial.run(target, async (trial) => {
    const [ahead, behind] = await Promise.all([
      trial.spawn({ skew: 3_600_000 }),
      trial.spawn({ skew: -3_600_000 }),
    ]);
    await behind.call('runOnce', 'long', 0, 60_000);
    expect(await ahead.call('runOnce', 'long', 0, 60_000)).toBe('done');
    await ahead.call('runOnce', 'short', 0, 50);
    await until('it runs again', async () => (await behind.call('runOnce', 'short', 0, 50)) === 'ran');
  }));

test('a sweep that stalls does not remove a mark that was made since', async () => {
  await using locks = await open(server.url, { namespace: 'stalled', ttl: 120_000 });
  const layout = new Layout('', 'stalled');
  await locks.runOnce('job', () => {}, { remember: 1 });
  const [slow, quick] = await Promise.all([dial(server.port), dial(server.port)]);
  const write = slow.write.bind(slow);
  let overtaken = false;
  slow.write = async (operations) => {
    if (operations.some(({ path }) => path === layout.mark('job'))) {
      await sweep(quick, layout, 0);
      overtaken = (await locks.runOnce('job', () => {}, { remember: 600_000 })).ran;
    }
    return write(operations);
  };
  await until('the sweep has been overtaken', () => sweep(slow, layout, 0).then(() => overtaken));
  expect(await locks.runOnce('job', () => {}, { remember: 1 })).toEqual({ ran: false, reason: 'done' });
  await Promise.all([slow.endSession(), quick.endSession()]);
});

test('calls keep their order when their queue is removed and made again in mid-batch', () =>
  Trial.run(target, async (trial) => {
    const locks = await trial.connect({ ttl });
    const queue = new Layout('', trial.namespace).queue('a');
    const { write } = Connection.prototype;
    let struck = false;
    // On the same connection, which is the only way to land between two pipelined writes.
    using _ = vi.spyOn(Connection.prototype, 'write').mockImplementation(function (
      this: Connection,
      operations,
    ) {
      if (struck || !operations[0]?.path.startsWith(`${queue}/`)) return write.call(this, operations);
      struck = true;
      void write.call(this, [remove(queue)]);
      const outcome = write.call(this, operations);
      void write.call(this, [create(queue, FOR_ANYONE)]);
      return outcome;
    });
    const order: number[] = [];
    await Promise.all(times(4, (index) => locks.withLock('a', () => order.push(index))));
    expect({ struck, order }).toEqual({ struck: true, order: [0, 1, 2, 3] });
  }));

test('an add that lands after its own withdrawal is removed while its session lives', () =>
  Trial.run(targetOf(server.url, 4000), async (trial) => {
    const [locks, rival] = await Promise.all([trial.connect(), trial.connect()]);
    const kept = await locks.acquire('kept');
    const { write } = Connection.prototype;
    const caller = new AbortController();
    let delayed: readonly Operation[] | undefined;
    let connection: Connection | undefined;
    using _ = vi.spyOn(Connection.prototype, 'write').mockImplementation(function (
      this: Connection,
      operations,
    ) {
      if (operations[0]?.path.endsWith('/a') && delayed === undefined) {
        delayed = operations;
        caller.abort();
        this.drop(new Error('reset'));
      } else if (operations[0]?.type === remove('').type && operations[0].path.endsWith('/a'))
        connection = this;
      return write.call(this, operations);
    });
    await expect(locks.acquire('a', { signal: caller.signal })).rejects.toThrow(/abort/);
    const resumed = await until('the withdrawal has found nothing', () => connection);
    expect((await write.call(resumed, delayed ?? [])).code).toBe(0);
    await rival.acquire('a', { wait: trial.ttl * 2 });
    expect(kept.held).toBe(true);
  }));

test('the numbers of requests start again before they overflow, also while some are open', async () => {
  const connection = await dial(server.port, 2 ** 31 - 2);
  const found = await Promise.all(times(6, (index) => connection.exists(index % 2 ? '/none' : '/zookeeper')));
  expect(found).toEqual([true, false, true, false, true, false]);
  await connection.endSession();
});
