import { Trial, until } from '@anylock/conformance';
import type { AcquireOptions, Lock, LockProvider } from '@anylock/core';
import { startLocalZooKeeper } from '@anylock/testbed';
import { CreateMode } from 'node-zookeeper-client';
import { afterAll, expect, test, vi } from 'vitest';
import { Chain } from '../dist/chain.js';
import { pathOf } from '../dist/claims.js';
import { Connection } from '../dist/connection.js';
import { aliasOf, Layout, parseQueue, splitPath } from '../dist/layout.js';
import { Admin, Tap, targetOf } from './support.js';

const server = await startLocalZooKeeper({ forceSync: 'no' });
afterAll(() => server.stop());
const target = targetOf(server.url, 20_000);

interface Call {
  readonly locks: LockProvider;
  readonly granted: Promise<Lock>;
  readonly giveUp: AbortController;
  entered: boolean;
}

/** One provider for each of `kinds`, queued in that order on the name `a`. */
async function lineUp(trial: Trial, kinds: AcquireOptions[]): Promise<Call[]> {
  const calls: Call[] = [];
  for (const options of kinds) {
    const [locks, giveUp] = [await trial.connect(), new AbortController()];
    const granted = locks.acquire('a', { ...options, signal: giveUp.signal });
    const call = { locks, granted, giveUp, entered: false };
    granted.then(
      () => Object.assign(call, { entered: true }),
      () => {},
    );
    calls.push(call);
    await until('it is stored', async () => {
      const { holders, waiters } = await locks.inspect('a');
      return holders.length + waiters.length === calls.length;
    });
  }
  await settle(calls);
  return calls;
}

/** Its round trips come behind each provider's events, and behind the reads that those set off. */
async function settle(calls: Call[]): Promise<void> {
  for (const { locks } of calls) await locks.inspect('a');
}

async function takeTurns(calls: Call[]): Promise<void> {
  for (const [index, { granted }] of calls.entries()) {
    const lock = await granted;
    await settle(calls);
    expect(calls.slice(index + 1).filter(({ entered }) => entered)).toEqual([]);
    await lock.release();
  }
}

async function pathsOf(admin: Admin, trial: Trial, place: number) {
  const queue = new Layout('', trial.namespace).queue('a');
  const key = parseQueue(await admin.call('getChildren', queue))[place]?.key ?? '';
  return { claim: `${queue}/${key}`, alias: `${queue}/${aliasOf(key)}` };
}

const SEVEN = Array.from({ length: 7 }, () => ({}));

test.each<[string, (call: Call, admin: Admin, paths: { claim: string; alias: string }) => unknown]>([
  ['gives up', ({ giveUp }) => giveUp.abort()],
  ['ends its session', ({ locks }) => locks.close({ grace: 0 })],
  [
    'loses both its nodes at once, as when it dies',
    async ({ giveUp }, { client }, { claim, alias }) => {
      await new Promise((resolve) => client.transaction().remove(alias).remove(claim).commit(resolve));
      giveUp.abort();
    },
  ],
  [
    'is removed and its alias is left',
    (call, admin, { claim }) => admin.call('remove', claim).then(() => call.giveUp.abort()),
  ],
  [
    'has lost its alias, and gives up',
    (call, admin, { alias }) => admin.call('remove', alias).then(() => call.giveUp.abort()),
  ],
])('when a waiter in the middle %s, the rest keep their order and leave nothing', (_, leave) =>
  Trial.run(target, async (trial) => {
    await using admin = await Admin.connect(server.url);
    const calls = await lineUp(trial, SEVEN);
    await leave(calls[4] as Call, admin, await pathsOf(admin, trial, 4));
    await trial.untilClaims('a', 1, 5);
    await takeTurns(calls.toSpliced(4, 1));
    await expect.poll(() => admin.stored(trial.namespace)).toEqual([]);
  }),
);

test('a waiter does not pass a claim of its own provider that gives up, nor those ahead of it', () =>
  Trial.run(target, async (trial) => {
    const calls = await lineUp(trial, SEVEN.slice(3));
    const last = calls.pop() as Call;
    const next = { ...last, granted: last.locks.acquire('a') };
    void next.granted.then(() => Object.assign(next, { entered: true }));
    await trial.untilClaims('a', 1, 4);
    await settle([last]);
    last.giveUp.abort();
    await trial.untilClaims('a', 1, 3);
    await takeTurns([...calls, next]);
  }));

test('a writer behind readers and permits waits for all of them, whichever leaves first', () =>
  Trial.run(target, async (trial) => {
    const calls = await lineUp(trial, [{}, {}, {}, { mode: 'shared' }, { permits: 3 }, {}, {}]);
    await takeTurns(calls.slice(0, 3));
    await (await calls[4]?.granted)?.release();
    await takeTurns(calls.slice(3).toSpliced(1, 1));
  }));

test('a waiter whose node was removed does not enter when the claim ahead passes the lock on', () =>
  Trial.run(target, async (trial) => {
    await using admin = await Admin.connect(server.url);
    const calls = await lineUp(trial, SEVEN.slice(2));
    await takeTurns(calls.slice(0, 2));
    await calls[2]?.granted;
    const [ahead, own] = [await pathsOf(admin, trial, 0), await pathsOf(admin, trial, 1)];
    const write = admin.client.transaction().remove(own.claim).setData(ahead.alias, Buffer.alloc(0));
    await new Promise((resolve) => write.remove(ahead.alias).remove(ahead.claim).commit(resolve));
    await takeTurns([calls[4], calls[3]] as Call[]);
  }));

test('a waiter that hears of no deletion is admitted after its periodic check', async () => {
  using tap = await Tap.start(server.port);
  await Trial.run(targetOf(tap.url, 20_000), async (trial) => {
    const calls = await lineUp(trial, SEVEN.slice(3));
    await takeTurns(calls.slice(0, 2));
    const lock = await calls[2]?.granted;
    tap.deaf = true;
    await lock?.release();
    await calls[3]?.granted;
  });
});

test('a claim that is removed before its add is answered leaves no alias', () =>
  Trial.run(targetOf(server.url, 4000), async (trial) => {
    await using admin = await Admin.connect(server.url);
    const [holder, locks] = [await trial.connect(), await trial.connect()];
    const lock = await holder.acquire('a');
    const { join } = Chain.prototype;
    using joins = vi.spyOn(Chain.prototype, 'join').mockImplementationOnce(async function (
      this: Chain,
      ...args
    ) {
      await admin.call('remove', pathOf(args[0]));
      return join.apply(this, args);
    });
    const turn = locks.withLock('a', () => {});
    await until('it is added again', () => joins.mock.calls.length > 1);
    await lock.release();
    await turn;
    await expect.poll(() => admin.stored(trial.namespace), { timeout: 4000 }).toEqual([]);
  }));

test.each([
  ['an alias', true],
  ['no alias', false],
])('a holder does not hand over to a claim behind a late copy of itself with %s', (_, aliased) =>
  Trial.run(target, async (trial) => {
    await using admin = await Admin.connect(server.url);
    const [holder, rival] = (await lineUp(trial, [{}, {}])) as [Call, Call];
    const prefix = (await pathsOf(admin, trial, 0)).claim.slice(0, -10);
    const [queue, data] = splitPath(prefix);
    const append = (path: string, text: string) =>
      admin.call<string>('create', path, Buffer.from(text), CreateMode.EPHEMERAL_SEQUENTIAL);
    const copies = [await append(prefix, '0 late')];
    if (aliased) copies.push(await append(`${queue}/@`, data));
    const next = { ...holder, granted: holder.locks.acquire('a'), entered: false };
    void next.granted.then(() => Object.assign(next, { entered: true }));
    await trial.untilClaims('a', 1, 3);
    await settle([holder]);
    await (await holder.granted).release();
    await takeTurns([rival]);
    expect(next.entered).toBe(false);
    for (const path of copies) await admin.call('remove', path);
    await next.granted;
  }),
);

test('a hold from a queue that was removed by hand admits nobody to the next queue', () =>
  Trial.run(target, async (trial) => {
    await using admin = await Admin.connect(server.url);
    const [first, second] = (await lineUp(trial, [{}, {}])) as [Call, Call];
    await (await first.granted).release();
    await second.granted;
    const [rival, queue] = [await trial.connect(), new Layout('', trial.namespace).queue('a')];
    // Its holder must not find out yet.
    const { stat } = Connection.prototype;
    using _ = vi.spyOn(Connection.prototype, 'stat').mockImplementation(function (this: Connection, path) {
      return stat.call(this, path.startsWith(`${queue}/`) ? '/' : path);
    });
    for (const path of [...(await admin.below(queue)), queue]) await admin.call('remove', path);
    const lock = await rival.acquire('a');
    const waiting = rival.withLock('a', () => {});
    await trial.untilClaims('a', 1, 1);
    await expect(second.locks.acquire('a', { wait: 500 })).rejects.toMatchObject({ code: 'LOCK_TIMEOUT' });
    await lock.release();
    await waiting;
  }));
