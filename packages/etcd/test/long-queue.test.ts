import { scratchNamespace, until } from '@anylock/conformance';
import type { Lock, LockProvider } from '@anylock/core';
import { startLocalEtcd } from '@anylock/testbed';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Cluster as EtcdCluster } from '../src/cluster.js';
import type { GrpcStream, StreamListener } from '../src/driver.js';
import type { TxnReply } from '../src/messages.js';
import { checkByHand, clientOf, failureOf, open, times } from './support.js';

const server = await startLocalEtcd();
const client = clientOf(server.url);
afterAll(() => {
  client.close();
  return server.stop();
});

type Options = { mode?: 'shared'; permits?: number };

/** Two providers, with no periodic checks. What `locks` reads and hears is counted. */
async function setUp() {
  const check = checkByHand();
  const namespace = scratchNamespace();
  const settings = { namespace, ttl: 600_000, timeout: 60_000, wait: Infinity };
  const seen = { claims: 0, deletions: 0, wholeWatches: 0, keyWatches: 0, bareConditions: 0 };
  /** If set, the next reply to a transaction of `locks` is kept back until this has run. */
  const replies: { meanwhile?: () => Promise<unknown> } = {};
  /** If set, each request of `locks` to watch a whole queue is put here, to be sent by hand. */
  const late: { watches?: (() => void)[] } = {};

  const { Cluster } = require('../dist/cluster.js');
  const { WatchStream } = require('../dist/watch-stream.js');
  const { call, callAny, watch } = Cluster.prototype;
  const { add } = WatchStream.prototype;
  // The first of each to be used is that of `locks`.
  const ours: { cluster?: unknown; stream?: unknown; listener?: StreamListener; outage?: Promise<unknown> } =
    {};
  const counted = (send: typeof call) =>
    async function (this: unknown, ...args: unknown[]) {
      ours.cluster ??= this;
      if (this === ours.cluster && args[0] === 'txn' && !('success' in (args[1] as object)))
        seen.bareConditions++;
      const reply: Partial<TxnReply> & { kvs?: unknown[] } = await send.apply(this, args);
      if (this !== ours.cluster) return reply;
      for (const range of [reply, ...(reply.responses ?? []).map((result) => result.response_range)])
        seen.claims +=
          range?.kvs?.filter((kv) => `${(kv as { key: Buffer }).key}`.includes('/claims/')).length ?? 0;
      if (!reply.responses?.length) return reply;
      const { meanwhile } = replies;
      replies.meanwhile = undefined;
      await meanwhile?.();
      return reply;
    };
  const spies = [
    vi.spyOn(Cluster.prototype, 'call').mockImplementation(counted(call)),
    vi.spyOn(Cluster.prototype, 'callAny').mockImplementation(counted(callAny)),
    vi.spyOn(Cluster.prototype, 'watch').mockImplementation(async function (this: unknown, listener) {
      if (this === ours.cluster) {
        await ours.outage;
        ours.listener = listener as StreamListener;
      }
      const stream: GrpcStream = await watch.call(this, listener);
      if (this !== ours.cluster) return stream;
      const write = stream.write.bind(stream);
      stream.write = (request) => {
        if (late.watches && request.create_request?.range_end) late.watches.push(() => write(request));
        else write(request);
      };
      return stream;
    }),
    vi.spyOn(WatchStream.prototype, 'add').mockImplementation(function (this: unknown, ...args) {
      ours.stream ??= this;
      const [request, listener] = args as [{ key: Buffer; range_end?: Buffer }, (events: unknown[]) => void];
      return add.call(this, request, (events: unknown[]) => {
        if (this === ours.stream) seen.deletions += events.length;
        if (this === ours.stream && request.range_end && events.length === 0) seen.wholeWatches++;
        if (
          this === ours.stream &&
          !request.range_end &&
          events.length === 0 &&
          `${request.key}`.includes('/claims/')
        )
          seen.keyWatches++;
        listener(events);
      });
    }),
  ];
  const locks = await open(server.url, settings);
  const rival = await open(server.url, { ...settings, owner: 'rival' });
  onTestFinished(async () => {
    await Promise.all([locks, rival].map((one) => one.close({ grace: 0 })));
    for (const spy of spies) spy.mockRestore();
  });

  let others = 0;
  /** One by one, so that each has a revision of its own. */
  const queueUp = async (provider: LockProvider, count: number, options?: Options) => {
    const turns: Promise<Lock>[] = [];
    while (turns.length < count) {
      turns.push(provider.acquire('a', options));
      turns.at(-1)?.catch(() => {});
      // A provider's calls are answered in order.
      await provider.tryAcquire(`other-${++others}`);
    }
    return turns;
  };
  const during = async (task: () => Promise<unknown>): Promise<typeof seen> => {
    Object.assign(seen, { claims: 0, deletions: 0, wholeWatches: 0, keyWatches: 0, bareConditions: 0 });
    await task();
    return { ...seen };
  };
  /** Ends the watch stream of `locks`, and lets it open another once `task` has run. */
  const whileDeaf = (task: () => Promise<unknown>): Promise<unknown> => {
    ours.listener?.onEnd();
    ours.outage = task();
    return ours.outage;
  };
  const cluster = ours.cluster as EtcdCluster;
  return { locks, rival, ours, cluster, namespace, check, seen, replies, late, queueUp, during, whileDeaf };
}

/** Stores so many claims in each transaction. Their keys run against the order of the queue. */
async function storeQueue(namespace: string, sizes: number[], options: Options): Promise<void> {
  let count = 0;
  for (const size of sizes) {
    const success = times(size, (rank) => {
      const claim = {
        id: `id-${count}`,
        rank,
        mode: 'exclusive',
        owner: `owner-${count}`,
        since: 0,
        ...options,
      };
      const kind = options.mode ? `~1of${options.permits ?? 'any'}-` : '';
      const key = Buffer.from(`${namespace}/claims/a/${kind}z${999 - count++}`);
      return { request_put: { key, value: Buffer.from(JSON.stringify(claim)) } };
    });
    await client.kv.txn({ success });
  }
}

async function takeTurns(turns: Promise<Lock>[]): Promise<void> {
  for (const turn of turns) await (await turn).release();
}

describe('a waiter that joins far back', () => {
  test.for([1, 3])('needs no reply to enter once its turn comes, with %i permits', async (permits) => {
    const options = permits > 1 ? { permits } : {};
    const { locks, rival, seen, replies, check, queueUp } = await setUp();
    const ahead = await queueUp(rival, 20, options);
    const [turn] = await queueUp(locks, 1, options);
    await takeTurns(ahead.splice(0, 20 - permits));
    await until('it watches the front', () => seen.wholeWatches > 0);
    // The second comes after any reading that was on its way.
    for (let round = 0; round < 2; round++) await check();
    replies.meanwhile = async () => turn;
    await takeTurns(ahead.slice(0, 1));
    expect((await turn)?.held).toBe(true);
  });

  test('stops watching the queue with its release, and not at some later check', async () => {
    const { locks, rival, ours, seen, queueUp } = await setUp();
    const ahead = await queueUp(rival, 20);
    const [turn] = await queueUp(locks, 1);
    await takeTurns(ahead.splice(0, 19));
    await until('it watches the front', () => seen.wholeWatches > 0);
    using remove = vi.spyOn(ours.stream as { remove(): void }, 'remove');
    await takeTurns([...ahead, turn]);
    expect(remove).toHaveBeenCalled();
  });

  test('never enters on a claim that was deleted while its reading of the front was on the way back', async () => {
    const { locks, rival, namespace, seen, replies, queueUp } = await setUp();
    const ahead = await queueUp(rival, 20);
    const [turn] = await queueUp(locks, 1);
    await takeTurns(ahead.splice(0, 18));
    const [dead] = (await client.getAll().prefix(`${namespace}/claims/a/`).sort('Create', 'Descend').exec())
      .kvs;
    replies.meanwhile = async () => {
      await until('it watches the front', () => seen.wholeWatches > 0);
      const before = seen.deletions;
      await client.delete().key(dead?.key ?? '');
      await until('it has heard', () => seen.deletions > before);
    };
    await takeTurns(ahead.splice(0, 1));
    await until('it has heard of its own claim', () => seen.deletions >= 2);
    await takeTurns(ahead);
    expect((await turn)?.token).toBeGreaterThan((Number(dead?.create_revision) + 1) * 128);
  });

  test('never enters on a claim that was deleted unheard while that reading was on the way back', async () => {
    const { locks, rival, namespace, seen, replies, queueUp, whileDeaf } = await setUp();
    const ahead = await queueUp(rival, 20);
    const [turn] = await queueUp(locks, 1);
    await takeTurns(ahead.splice(0, 18));
    const [dead] = (await client.getAll().prefix(`${namespace}/claims/a/`).sort('Create', 'Descend').exec())
      .kvs;
    replies.meanwhile = async () => {
      await until('it watches the front', () => seen.wholeWatches > 0);
      await whileDeaf(() =>
        client
          .delete()
          .key(dead?.key ?? '')
          .exec(),
      );
      await until('it watches again', () => seen.wholeWatches > 1);
      const before = seen.deletions;
      await takeTurns(ahead);
      await until('it has heard of the release', () => seen.deletions > before);
    };
    await takeTurns(ahead.splice(0, 1));
    expect((await turn)?.token).toBeGreaterThan((Number(dead?.create_revision) + 1) * 128);
  });

  test('gets its turn though that came after its reading of the front and before its watch', async () => {
    const { locks, rival, seen, replies, late, queueUp } = await setUp();
    const ahead = await queueUp(rival, 20);
    const [turn] = await queueUp(locks, 1);
    await takeTurns(ahead.splice(0, 18));
    // Not by ending the stream, since a new one has every claim checked.
    late.watches = [];
    replies.meanwhile = async () => {
      await takeTurns(ahead);
      for (const send of late.watches ?? []) send();
      late.watches = undefined;
      await until('it watches the front', () => seen.wholeWatches > 0);
    };
    await takeTurns(ahead.splice(0, 1));
    expect((await turn)?.held).toBe(true);
  });

  test('stops hearing of the queue as soon as it has left', async () => {
    const { locks, rival, queueUp, during } = await setUp();
    const first = [...(await queueUp(rival, 20)), ...(await queueUp(locks, 1))];
    const behind = await queueUp(rival, 5);
    await takeTurns(first);
    expect((await during(() => takeTurns(behind))).deletions).toBe(0);
  });

  test('soon stops hearing of the queue while it keeps a permit', async () => {
    const { locks, rival, queueUp, during } = await setUp();
    const options = { permits: 2 };
    const ahead = await queueUp(rival, 20, options);
    const [turn] = await queueUp(locks, 1, options);
    const behind = await queueUp(rival, 40, options);
    await takeTurns(ahead);
    await turn;
    const { deletions } = await during(async () => {
      for (const next of behind) await Promise.all([takeTurns([next]), locks.inspect('other')]);
    });
    expect(deletions).toBeLessThan(25);
  });

  test('gets its turn though those ahead have left before it could watch them', async () => {
    const { locks, rival, replies, queueUp } = await setUp();
    const ahead = await queueUp(rival, 20);
    replies.meanwhile = () => takeTurns(ahead);
    expect((await locks.acquire('a')).held).toBe(true);
  });

  test('gets its turn though the permit that it watches first is kept for long', async () => {
    const { locks, rival, queueUp } = await setUp();
    const ahead = await queueUp(rival, 20, { permits: 3 });
    const [turn] = await queueUp(locks, 1, { permits: 3 });
    await takeTurns(ahead.filter((_, index) => index !== 16 && index !== 17));
    expect((await turn)?.held).toBe(true);
  });

  test('gets its turn behind the many claims of one transaction, with others of its own behind it', async () => {
    const { locks, namespace, check } = await setUp();
    await storeQueue(namespace, [60], { mode: 'shared', permits: 3 });
    const turns = times(4, () => locks.acquire('a', { permits: 3 }));
    turns[3]?.catch(() => {});
    await until('they wait', async () => (await check()).length === 4);
    await client.delete().prefix(`${namespace}/claims/a/~1of3-z`);
    await Promise.all(turns.slice(0, 3));
    expect(await check()).toEqual(['waiting']);
  });

  test.for([
    ['a mutex', {}, 3],
    ['a semaphore', { permits: 3 }, 5],
    ['a reader', { mode: 'shared' }, 2],
  ] as const)('reads only what keeps it out when it comes again, for %s', async ([, options, claims]) => {
    const { locks, rival, seen, queueUp, during } = await setUp();
    const ahead = [...(await queueUp(rival, 1)), ...(await queueUp(rival, 20, options))];
    const visit = async (): Promise<number> => {
      const leaver = new AbortController();
      const left = failureOf(locks.acquire('a', { ...options, signal: leaver.signal }));
      await until('it has been answered', () => seen.claims > 0);
      leaver.abort();
      await left;
      return seen.claims;
    };
    await during(visit);
    expect((await during(visit)).claims).toBe(claims);

    // And once it has seen a short queue, it reads a whole window again.
    await takeTurns(ahead);
    await locks.withLock('a', () => {}, options);
    await queueUp(rival, 8);
    await during(() => queueUp(locks, 1, options));
    await until('it watches the queue', () => seen.wholeWatches > 0);
  });
});

describe('the question whether the claims that a far waiter watches are still there', () => {
  test('is not asked while they are waiting far back themselves', async () => {
    const { locks, rival, namespace, seen, replies } = await setUp();
    await storeQueue(namespace, Array(30).fill(100), { mode: 'shared', permits: 3 });
    // The watches begin at a later revision than the reading.
    replies.meanwhile = () => client.put(`${namespace}/other`).value('').exec();
    locks.acquire('a').catch(() => {});
    await until('it watches', () => seen.keyWatches > 0);
    await rival.tryAcquire('other');
    expect(seen.bareConditions).toBe(0);
  });

  test('is asked at once behind holders, for one name at a time, and not again on a new watch stream', async () => {
    const { locks, rival, namespace, seen, check, during, whileDeaf } = await setUp();
    const names = times(20, (index) => `name-${index}`);
    const join = (provider: LockProvider, options?: Options) =>
      names.map((name) => provider.acquire(name, options).catch(() => {}));
    for (let round = 0; round < 14; round++) {
      join(rival, { mode: 'shared' });
      await rival.tryAcquire(`other-${round}`);
    }
    const allWatch = () => until('they all watch', () => seen.keyWatches >= names.length);
    const { Connection } = require('../dist/connection.js');
    const { call } = Connection.prototype;
    using _ = vi.spyOn(Connection.prototype, 'call').mockImplementation(async function (
      this: unknown,
      ...args
    ) {
      if (args[0] === 'txn' && !('success' in (args[1] as object))) await allWatch();
      return call.apply(this, args);
    });
    // The watches begin at a later revision than the readings.
    await whileDeaf(async () => {
      join(locks);
      await until('they wait', async () => (await check()).length === names.length);
      await client.put(`${namespace}/other`).value('');
    });
    await allWatch();
    expect(seen.bareConditions).toBe(1);

    await check();
    const again = await during(() => whileDeaf(async () => {}).then(allWatch));
    expect(again.bareConditions).toBe(0);
  });

  test('gives way to a check, so that each of many waiters finds that those ahead have left', async () => {
    const { locks, rival, replies } = await setUp();
    const names = times(5, (index) => `name-${index}`);
    for (let round = 0; round < 14; round++) {
      for (const name of names) rival.acquire(name).catch(() => {});
      await rival.tryAcquire(`other-${round}`);
    }
    replies.meanwhile = () => rival.close({ grace: 0 });
    const held = await Promise.all(names.map(async (name) => (await locks.acquire(name)).held));
    expect(held).toEqual(names.map(() => true));
  });

  test('is not taken for a sign that a slow disk has recovered', async () => {
    const { locks, cluster, namespace } = await setUp();
    await locks.withLock('a', () => {});
    const key = Buffer.from(`${namespace}/other`);
    const { Connection } = require('../dist/connection.js');
    using call = vi.spyOn(Connection.prototype, 'call');
    using answered = vi.spyOn(require('@anylock/core/adapter').Rotation.prototype, 'answered');
    call.mockRejectedValueOnce(new Error('no answer'));
    await failureOf(cluster.call('put', { key }));
    await cluster.call('txn', { compare: [{ key, target: 'Create', create_revision: 0 }] });
    await cluster.call('txn', { success: [{ request_range: { key } }] });
    expect(answered.mock.calls).toEqual([]);
    await cluster.call('txn', { success: [{ request_put: { key } }] });
    expect(answered).toHaveBeenCalled();
  });
});

describe('a waiter near the front', () => {
  test('is not woken by the check of one ahead of it', async () => {
    const { locks, rival, seen, check, queueUp } = await setUp();
    for (const provider of [rival, locks, rival, locks]) await queueUp(provider, 1);
    await until('it watches the queue', () => seen.wholeWatches > 0);
    for (let round = 0; round < 2; round++) await check();
    await rival.tryAcquire('a later revision');
    const wake = vi.mocked(require('../../core/dist/engine/claims.js').Claims.prototype.wake);
    wake.mockClear();
    await check(0, 1);
    expect(wake).toHaveBeenCalledTimes(1);
  });

  test('is checked without a reading of the long queue behind it', async () => {
    const { locks, rival, check, queueUp, during } = await setUp();
    await queueUp(rival, 1);
    await queueUp(locks, 1);
    await queueUp(rival, 20);
    await check();
    expect((await during(check)).claims).toBeLessThan(10);
  });

  test('soon stops hearing of the queue once it has left', async () => {
    const { locks, rival, queueUp, during } = await setUp();
    const first = [...(await queueUp(rival, 1)), ...(await queueUp(locks, 1))];
    const behind = await queueUp(rival, 30);
    await takeTurns(first);
    const { deletions } = await during(async () => {
      for (const turn of behind) await Promise.all([takeTurns([turn]), locks.inspect('other')]);
    });
    expect(deletions).toBeLessThan(25);
  });
});

describe.each(['one by one', 'together'])('a call that times out behind 100 that came %s', (how) => {
  test.for([
    ['a mutex', {}, ''],
    ['a small semaphore', { permits: 3 }, ' and 2 more'],
    ['a larger semaphore', { permits: 6 }, ' and 5 more'],
    ['readers', { mode: 'shared' }, ' and 99 more'],
  ] as const)(
    'names the holders of %s, and reads the whole queue only if all hold',
    async ([, options, more]) => {
      const namespace = scratchNamespace();
      const sizes = how === 'together' ? times(4, () => 25) : [...times(10, () => 1), 30, 30, 30];
      await storeQueue(namespace, sizes, more ? { mode: 'shared', ...options } : {});
      await using locks = await open(server.url, { namespace, timeout: 60_000 });
      using callAny = vi.spyOn(require('../dist/cluster.js').Cluster.prototype, 'callAny');
      const { message } = await failureOf(locks.acquire('a', { wait: 1 }));
      expect(message).toContain(`is held by "owner-0"${more};`);
      const read = callAny.mock.settledResults.flatMap(({ value }) => value?.kvs ?? []);
      expect(read.length >= 100).toBe('mode' in options);
    },
  );
});
