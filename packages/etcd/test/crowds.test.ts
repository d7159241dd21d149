import { cpSync, rmSync } from 'node:fs';
import { FaultProxy, scratchNamespace, until } from '@anylock/conformance';
import type { Lock, LockProvider } from '@anylock/core';
import { releasedModule, scratchFolder, startLocalEtcd } from '@anylock/testbed';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { checkByHand, clientOf, open, times, untilStored, withoutPeriodicChecks } from './support.js';

const server = await startLocalEtcd();
const client = clientOf(server.url);
afterAll(() => {
  client.close();
  return server.stop();
});

async function connectTwo(url = server.url, limits = { timeout: 60_000, wait: Infinity }) {
  const settings = { namespace: scratchNamespace(), ttl: 600_000, ...limits };
  const [locks, rival] = await Promise.all([open(url, settings), open(url, settings)]);
  onTestFinished(async () => void (await Promise.all([locks, rival].map((one) => one.close({ grace: 0 })))));
  return { locks, rival, settings, namespace: settings.namespace };
}

/** Changes the first claim that is stored with this weight, as no provider would. */
async function rewrite(namespace: string, weight: number, change: object): Promise<void> {
  const { kvs } = await client.getAll().prefix(`${namespace}/claims/a/~${weight}of`).limit(1).exec();
  for (const { key, value } of kvs)
    await client
      .put(key)
      .value(JSON.stringify({ ...JSON.parse(`${value}`), ...change }))
      .ignoreLease();
}

describe('among many claims of mixed weights', () => {
  const permits = 200;
  /** Takes 180 permits, with too many of each weight for a count to decide. */
  const fill = (locks: LockProvider): Promise<Lock[]> =>
    Promise.all(times(120, (index) => locks.acquire('a', { permits, weight: 1 + (index % 2) })));

  type Scene = Awaited<ReturnType<typeof connectTwo>> & { held: Lock[] };
  const changes: [string, number, (scene: Scene) => Promise<unknown>][] = [
    ['nothing else', 20, async () => {}],
    ["a rival's heavy claim", 5, ({ rival }) => rival.acquire('a', { permits, weight: 15 })],
    ["a rival's lower limit", 4, ({ rival }) => rival.acquire('a', { permits: 185 })],
    [
      'a writer that waits',
      0,
      ({ rival, namespace }) => {
        rival.acquire('a').catch(() => {});
        return untilStored(client, namespace, 'a', 121);
      },
    ],
    [
      'a writer in the same batch as the newest',
      0,
      ({ locks }) => {
        const newest = locks.acquire('a', { permits });
        locks.acquire('a').catch(() => {});
        return newest;
      },
    ],
    ['releases', 26, ({ held }) => Promise.all(held.slice(0, 4).map((lock) => lock.release()))],
    [
      'a key that is used again, and a compaction',
      5,
      async ({ locks, rival }) => {
        await rival.withLock('a', () => {}, { permits, weight: 14 });
        await locks.acquire('a', { permits });
        await rival.acquire('a', { permits, weight: 14 });
        const { header } = await client.get('any').exec();
        await client.kv.compact({ revision: header.revision, physical: true });
      },
    ],
    [
      'a hand-over of the oldest and the newest',
      20,
      async ({ rival, held }) => {
        for (const lock of [held[0], held[119]] as Lock[])
          await rival.adopt(await lock.detach({ ttl: 60_000 }));
      },
    ],
    ['a claim that is rewritten in place', 10, ({ namespace }) => rewrite(namespace, 2, { weight: 12 })],
    [
      'a claim of 0.1.0 with a lower limit',
      0,
      async ({ settings, namespace }) => {
        const old: LockProvider = await require(await releasedModule()).connect(server.url, settings);
        onTestFinished(() => old.close());
        old.acquire('a', { permits: 150 }).catch(() => {});
        await untilStored(client, namespace, 'a', 121);
      },
    ],
  ];

  describe.each(['tries', 'waiting calls'])('%s get exactly the room that is left', (kind) => {
    test.each(changes)('after %s', async (_, room, change) => {
      withoutPeriodicChecks();
      const scene = await connectTwo();
      await change({ ...scene, held: await fill(scene.locks) });
      const take = (): Promise<Lock | null> =>
        kind === 'tries'
          ? scene.locks.tryAcquire('a', { permits })
          : scene.locks.acquire('a', { permits, wait: 1 }).catch(() => null);
      let taken = 0;
      while (taken <= room && (await take())) taken++;
      expect(taken).toBe(room);
    });
  });

  test('a claim is not admitted on what was read before the cluster was restored', async () => {
    const [data, copy] = [scratchFolder('etcd'), scratchFolder('etcd')];
    const own = await startLocalEtcd([`--data-dir=${data}`]);
    const plain = clientOf(own.url);
    onTestFinished(() => {
      plain.close();
      return own.stop();
    });
    const replace = async (to: string, from: string): Promise<void> => {
      await own.daemon.stop();
      rmSync(to, { recursive: true });
      cpSync(from, to, { recursive: true });
      await own.daemon.start();
    };
    const advance = async (revisions: number): Promise<void> => {
      for (let done = 0; done < revisions; done++)
        await until('a put', () =>
          plain
            .put('other')
            .value('')
            .options({ deadline: Date.now() + 10_000 })
            .exec(),
        );
    };
    // Or the holders would soon find their claims gone, and what was read would go with them.
    using _ = vi
      .spyOn(require('../../core/dist/engine/claims.js').Claims.prototype, 'wake')
      .mockImplementation(() => {});
    const { locks, rival } = await connectTwo(own.url, { timeout: 20_000, wait: 20_000 });
    await replace(copy, data);
    await advance(5);
    await fill(locks);
    await replace(data, copy);
    await rival.acquire('a', { permits, weight: permits });
    await advance(30);
    expect(await locks.tryAcquire('a', { permits })).toBeNull();
  });
});

describe('the check of a waiter for a large semaphore', () => {
  const permits = 50;
  const fill = (locks: LockProvider, count = permits): Promise<Lock[]> =>
    Promise.all(times(count, () => locks.acquire('a', { permits })));

  /** Resolves once the call has been told to wait. */
  async function join(locks: LockProvider, check: () => Promise<string[]>, weight = 1) {
    const { length } = await check();
    const entered = locks.acquire('a', { permits, weight });
    entered.catch(() => {});
    await until('it waits', async () => (await check()).length > length);
    return { entered };
  }

  function silenceWatches(): void {
    const spy = vi
      .spyOn(require('../dist/watch-stream.js').WatchStream.prototype, 'add')
      .mockImplementation(() => ({ id: 0, since: Infinity }));
    onTestFinished(() => spy.mockRestore());
  }

  test('finds its turn though no watch reports, and newcomers keep the count the same', async () => {
    silenceWatches();
    const check = checkByHand();
    const { locks, rival } = await connectTwo();
    const held = await fill(rival);
    for (let waiter = 0; waiter < 2; waiter++) await join(locks, check);
    for (const lock of held.slice(0, 2)) {
      await join(rival, check);
      await lock.release();
      const [first, ...rest] = await check();
      expect([first, new Set(rest)]).toEqual(['granted', new Set(['waiting'])]);
    }
  });

  test('finds its turn though no watch reports, when one heavy claim has made the room', async () => {
    silenceWatches();
    const check = checkByHand();
    const { locks, rival } = await connectTwo();
    const heavy = await rival.acquire('a', { permits, weight: 7 });
    await fill(rival, permits - 7);
    await join(locks, check, 5);
    await heavy.release();
    expect(await check()).toEqual(['granted']);
  });

  test.for(['checked', 'sent again'])(
    'finds its turn though it is %s apart from those that came with it',
    async (how) => {
      silenceWatches();
      const check = checkByHand();
      const { locks, rival } = await connectTwo();
      const held = await fill(rival);
      using apply = vi.spyOn(require('../dist/store.js').EtcdStore.prototype, 'apply');
      for (const [more, count] of [
        [10, 10],
        [8, 18],
      ]) {
        fill(locks, more).catch(() => {});
        await until('they wait', async () => (await check()).length === count);
      }
      const requests = apply.mock.calls.flat(2) as { claim: unknown }[];
      const claims = [...new Set(requests.map(({ claim }) => claim))];
      // As when the queue is due to be read, or a reply was lost, and the batch is cut after 16.
      const due = vi
        .spyOn(require('../dist/shortfalls.js').Shortfalls.prototype, 'has')
        .mockReturnValue(false);
      const store = apply.mock.contexts[0] as Record<
        'renew' | 'apply',
        (batch: unknown[]) => Promise<unknown>
      >;
      const first = claims.slice(0, 16) as object[];
      const adds = first.map((claim) => ({ op: 'add', claim: { ...claim, token: undefined } }));
      await (how === 'checked' ? store.renew(first) : store.apply(adds)).finally(() => due.mockRestore());
      await Promise.all(held.slice(0, 16).map((lock) => lock.release()));
      expect(await check()).toEqual(times(18, (index) => (index < 16 ? 'granted' : 'waiting')));
    },
  );

  test('finds that its own claim is gone, though no watch reports', async () => {
    silenceWatches();
    const check = checkByHand();
    const { locks, rival, namespace } = await connectTwo();
    await fill(rival);
    for (let waiter = 0; waiter < 3; waiter++) await join(locks, check);
    const last = client.getAll().prefix(`${namespace}/claims/`).sort('Create', 'Descend').limit(1);
    for (const key of await last.keys()) await client.delete().key(key);
    expect((await check())[2]).toBe('gone');
  });

  test('leaves it watching again after a broken connection', async () => {
    const check = checkByHand();
    const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(server.url).port) });
    onTestFinished(() => proxy.close());
    const { locks, rival } = await connectTwo(`etcd://127.0.0.1:${proxy.port}`);
    const [lock] = await fill(rival);
    const { entered } = await join(locks, check);
    using update = vi.spyOn(require('@anylock/core/adapter').QueueWatcher.prototype, 'update');
    proxy.reset();
    await until('the queue is read', () => update.mock.calls.length > 0);
    await lock?.release();
    await entered;
  });

  test('in time meets a detached claim that is overdue, and removes it', async () => {
    const check = checkByHand();
    const { locks, rival, namespace } = await connectTwo();
    await fill(rival);
    await rewrite(namespace, 1, { parked: { term: 0, endsAt: 1, spare: 0 } });
    const { entered } = await join(locks, check);
    await check(2000);
    await untilStored(client, namespace, 'a', permits);
    await entered;
  });

  test('removes an overdue claim also if it is made as a renewal', async () => {
    const check = checkByHand();
    const { locks, rival, namespace } = await connectTwo();
    await fill(rival);
    await rewrite(namespace, 1, { parked: { term: 0, endsAt: 1, spare: 0 } });
    const { entered } = await join(locks, check);
    const { prototype } = require('../dist/store.js').EtcdStore;
    const asRenewal = vi.spyOn(prototype, 'apply').mockImplementation(function (this: unknown, batch) {
      return prototype.renew.call(
        this,
        (batch as { claim: unknown }[]).map(({ claim }) => claim),
      );
    });
    await check(2000).finally(() => asRenewal.mockRestore());
    await untilStored(client, namespace, 'a', permits);
    await entered;
  });

  test('reads the queue after an election, and for as long as a claim from before it is detached', async () => {
    silenceWatches();
    const check = checkByHand();
    const own = await startLocalEtcd();
    onTestFinished(() => own.stop());
    const { locks, rival } = await connectTwo(own.url);
    const [lock] = await fill(rival);
    const ticket = await (lock as Lock).detach({ ttl: 600_000 });
    await join(locks, check);
    using seen = vi.spyOn(require('../dist/shortfalls.js').Shortfalls.prototype, 'seenIn');
    const readingsIn = async (checks: number): Promise<number> => {
      seen.mockClear();
      for (let done = 0; done < checks; done++) await check();
      return seen.mock.calls.length;
    };
    expect(await readingsIn(3)).toBe(0);
    await own.daemon.stop();
    await own.daemon.start();
    for (const each of [locks, rival]) await each.inspect('a');
    expect(await readingsIn(3)).toBe(3);
    await rival.adopt(ticket);
    expect(await readingsIn(3)).toBe(1);
  });
});

test('hand-offs do not read a long queue in which each provider has two waiters apart', async () => {
  withoutPeriodicChecks();
  const { locks, settings, namespace } = await connectTwo();
  const providers = await Promise.all(times(30, () => open(server.url, settings)));
  onTestFinished(async () => void (await Promise.all(providers.map((one) => one.close({ grace: 0 })))));
  const lock = await locks.acquire('a');
  const turns: Promise<Lock>[] = [];
  for (const provider of [...providers, ...providers])
    await untilStored(client, namespace, 'a', 1 + turns.push(provider.acquire('a')));
  // By the time these are answered, so are the calls above.
  await Promise.all(providers.map((provider) => provider.tryAcquire('b')));
  using update = vi.spyOn(require('@anylock/core/adapter').QueueWatcher.prototype, 'update');
  await lock.release();
  for (const turn of turns) await (await turn).release();
  const longerThanWindow = update.mock.calls.filter(([, queue]) => (queue as unknown[]).length > 24);
  expect(longerThanWindow.length).toBe(0);
});
