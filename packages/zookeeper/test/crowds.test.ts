import { seededRandom, until } from '@anylock/conformance';
import type { AcquireOptions, Lock, LockProvider } from '@anylock/core';
import { releasedModule, startLocalZooKeeper } from '@anylock/testbed';
import { afterAll, expect, test, vi } from 'vitest';
import { Connection } from '../dist/connection.js';
import { aliasOf, boardOf, formatNote, Layout, parseQueue } from '../dist/layout.js';
import { Admin, failureOf, open, Tap, times } from './support.js';

const CROWD = 48;
const settings = { namespace: 'crowds', ttl: 120_000, timeout: 60_000 };
const [server, released] = await Promise.all([startLocalZooKeeper({ forceSync: 'no' }), releasedModule()]);
const admin = await Admin.connect(server.url);
const old: LockProvider = await require(released).connect(server.url, settings);
const providers = await Promise.all(
  times(CROWD, (index) => open(server.url, { ...settings, owner: `owner-${index}` })),
);
afterAll(async () => {
  await Promise.all([old, ...providers].map((locks) => locks.close({ grace: 0 })));
  await admin[Symbol.asyncDispose]();
  await server.stop();
});

const WRITER = {};
const READER = { mode: 'shared' } as const;
const PERMIT = { permits: 3 };

interface Call {
  readonly options: AcquireOptions;
  readonly giveUp: AbortController;
  /** The calls that came before it. */
  readonly ahead: readonly Call[];
  /** Version 0.1.0 shares only with claims like its own, so it may wait longer than the rule says. */
  readonly strict: boolean;
  ended?: Promise<unknown>;
  lock?: Lock;
  left?: boolean;
}

/** The rule as the manual words it. */
function mayEnter(call: Call): boolean {
  const all = [...call.ahead.filter(({ left }) => !left), call].map(({ options }) => options);
  if (all.length === 1) return true;
  const limits = all.map(({ mode, permits }) => permits ?? (mode === 'shared' ? Infinity : 0));
  return all.reduce((sum, { weight = 1 }) => sum + weight, 0) <= Math.min(...limits);
}

/** Calls on one name, in a known order. Each grant is checked against the rule as it comes. */
class Line {
  calls: Call[] = [];
  readonly path: string;
  readonly #name: string;
  readonly #early: string[] = [];

  constructor(name: string) {
    this.#name = name;
    this.path = new Layout('', settings.namespace).queue(name);
  }

  async keys(): Promise<string[]> {
    return parseQueue(await admin.call<string[]>('getChildren', this.path).catch(() => [])).map(
      ({ key }) => key,
    );
  }

  async join(options: AcquireOptions, locks = providers[this.calls.length]): Promise<Call> {
    const call: Call = { options, giveUp: new AbortController(), ahead: this.calls, strict: locks === old };
    this.calls = [...this.calls, call];
    call.ended = locks?.acquire(this.#name, { ...options, signal: call.giveUp.signal }).then(
      (lock) => {
        call.lock = lock;
        if (!mayEnter(call)) this.#early.push(JSON.stringify(options));
      },
      () => {},
    );
    await this.#stored();
    return call;
  }

  async fill(kinds: AcquireOptions[]): Promise<void> {
    for (const options of kinds) await this.join(options);
    await this.settle();
  }

  /** `meddle` may first remove their nodes. */
  async leave(leaving: readonly Call[], meddle?: () => Promise<unknown>): Promise<void> {
    for (const call of leaving) call.left = true;
    this.calls = this.calls.filter(({ left }) => !left);
    await meddle?.();
    await Promise.all(
      leaving.map(async (call) => {
        call.giveUp.abort();
        await call.ended;
        await call.lock?.release().catch(() => {});
      }),
    );
    await this.#stored();
    await this.settle();
  }

  /** Holders leave together, until nobody but `staying` is left. */
  async drain(staying?: Call): Promise<void> {
    while (this.calls.some((call) => call !== staying))
      await this.leave(this.calls.filter((call) => call.lock && call !== staying));
    if (staying) await this.leave([staying]);
  }

  async settle(): Promise<void> {
    const isOverdue = (call: Call, place: number) =>
      !call.lock && (call.strict ? place === 0 : mayEnter(call));
    await soon('all have entered that may', () => !this.calls.some(isOverdue));
    expect(this.#early).toEqual([]);
  }

  #stored(): Promise<void> {
    return soon('the queue is as expected', async () => (await this.keys()).length === this.calls.length);
  }
}

/** There are thousands of these waits, and most need one round trip. */
async function soon(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  for (let attempt = 0; attempt < 20; attempt++) {
    if (await holds()) return;
    await admin.call('exists', '/');
  }
  await until(what, holds, 20_000);
}

/** How many nodes the providers list in this queue meanwhile. */
async function listedDuring(line: Line, scene: () => Promise<unknown>): Promise<number> {
  const { list } = Connection.prototype;
  let listed = 0;
  using _ = vi.spyOn(Connection.prototype, 'list').mockImplementation(async function (
    this: Connection,
    path,
  ) {
    const listing = await list.call(this, path);
    if (path === line.path) listed += listing.nodes.length;
    return listing;
  });
  await scene();
  return listed;
}

/** Providers that have met no short queue, which would have them send a listing along. */
async function withFresh(count: number, scene: (fresh: LockProvider[]) => Promise<void>): Promise<void> {
  const fresh = await Promise.all(times(count, () => open(server.url, settings)));
  await scene(fresh).finally(() => Promise.all(fresh.map((locks) => locks.close({ grace: 0 }))));
}

/** The first 20 found a short queue, and would list it however long it has grown. */
async function giveUpInOrder(line: Line): Promise<void> {
  for (const call of line.calls.slice(20)) await line.leave([call]);
  await line.drain();
}

test.each<[string, AcquireOptions, AcquireOptions, (line: Line) => Promise<void>]>([
  ['wait for permits', PERMIT, PERMIT, (line) => line.drain()],
  ['pass a holder of one permit that stays', PERMIT, PERMIT, (line) => line.drain(line.calls[0])],
  ['wait as readers', WRITER, READER, (line) => line.drain()],
  ['give up in order', WRITER, WRITER, giveUpInOrder],
])('providers that %s do not each list the queue', (name, first, rest, finish) =>
  withFresh(CROWD, async (fresh) => {
    const line = new Line(name);
    const listed = await listedDuring(line, async () => {
      for (const [index, locks] of fresh.entries()) await line.join(index === 0 ? first : rest, locks);
      await line.settle();
      await finish(line);
    });
    // A listing for each would come to half the square at least.
    expect(listed).toBeLessThan(CROWD ** 2 / 2);
  }),
);

test.each<[string, AcquireOptions, string]>([
  ['a writer', WRITER, ''],
  ['permits', PERMIT, ' and 2 more'],
])(
  'a timeout in a long queue names %s from one listing, and then the next holder',
  async (name, kind, more) => {
    const line = new Line(`timeouts of ${name}`);
    await line.fill(times(20, () => kind));
    const timeOut = (locks?: LockProvider) =>
      failureOf(Promise.resolve(locks?.acquire(`timeouts of ${name}`, { wait: 1 })));
    const heldBy = (index: number) => ({ message: expect.stringContaining(`"owner-${index}"${more};`) });
    const listed = await listedDuring(line, async () => {
      for (const locks of providers.slice(20)) expect(await timeOut(locks)).toMatchObject(heldBy(0));
    });
    expect(listed).toBeLessThan(200);
    await line.leave(line.calls.slice(0, 1));
    expect(await timeOut(providers.at(-1))).toMatchObject(heldBy(1));
    await admin.call('setData', boardOf(line.path), Buffer.from('pending'));
    expect(await timeOut(providers.at(-1))).toMatchObject(heldBy(1));
    await line.leave(line.calls);
  },
);

test('readers that come at once behind writers share a listing', () =>
  withFresh(CROWD, async (fresh) => {
    const line = new Line('at once');
    await line.fill(times(8, () => WRITER));
    const writers = line.calls;
    let reads: Promise<boolean>[] = [];
    const listed = await listedDuring(line, async () => {
      reads = fresh.map((locks) =>
        locks.withLock('at once', () => writers.every(({ left }) => left), READER),
      );
      await until('all are stored', async () => (await line.keys()).length === CROWD + 8);
      await until('the hint is there', async () => /^writers/.test(await admin.call('getData', line.path)));
      for (let trip = 0; trip < 2; trip++) await Promise.all(fresh.map((locks) => locks.inspect('other')));
    });
    for (const writer of writers) {
      await writer.ended;
      writer.left = true;
      await writer.lock?.release();
    }
    expect(await Promise.all(reads)).not.toContain(false);
    expect(listed).toBeLessThan(CROWD ** 2 / 2);
  }));

test.each<[string, AcquireOptions, LockProvider | undefined]>([
  ['a writer', WRITER, undefined],
  ['a writer of 0.1.0', WRITER, old],
  ['a limit', { permits: 2 }, undefined],
  ['a limit of 0.1.0', { permits: 2 }, old],
])('a reader does not pass %s that came after the hint was written', (name, kind, locks) =>
  withFresh(1, async ([reader]) => {
    const line = new Line(`hinted ${name}`);
    await line.fill([READER]);
    await line.join(kind, locks);
    await line.join(READER, reader);
    await reader?.inspect('other');
    await line.drain();
  }),
);

test('a hint is not left if a writer has come since its listing', () =>
  withFresh(2, async ([lister, reader]) => {
    const line = new Line('overtaken');
    await line.fill(times(20, () => READER));
    await admin.call('setData', line.path, Buffer.alloc(0));
    const { list } = Connection.prototype;
    let overtaken: Promise<unknown> | undefined;
    using _ = vi.spyOn(Connection.prototype, 'list').mockImplementation(async function (
      this: Connection,
      path,
    ) {
      const listing = await list.call(this, path);
      if (path === line.path) overtaken ??= line.join(WRITER, old);
      await overtaken;
      return listing;
    });
    const first = await line.join(READER, lister);
    await first.ended;
    await lister?.inspect('other');
    await line.join(READER, reader);
    await reader?.inspect('other');
    await line.drain();
  }));

test('a waiter for a permit believes no note from further ahead, or from an earlier queue', () =>
  withFresh(12, async (fresh) => {
    for (const stale of [true, false]) {
      const line = new Line(`forged ${stale}`);
      for (const locks of fresh) await line.join(PERMIT, locks);
      await line.settle();
      const keys = await line.keys();
      const note = stale
        ? formatNote('left', 1, keys.slice(7, 8))
        : formatNote('left', 2 ** 40, keys.slice(0, 1));
      await admin.call('setData', boardOf(line.path), Buffer.from(note));
      // All that the last one has in view are removed, with the signal that makes it read the board.
      await line.leave(line.calls.slice(6, 11), async () => {
        const write = admin.client.transaction();
        for (const key of keys.slice(6, 11))
          write.setData(`${line.path}/${aliasOf(key)}`, Buffer.alloc(0)).remove(`${line.path}/${key}`);
        await new Promise((resolve) => write.commit(resolve));
        for (let trip = 0; trip < 2; trip++) await fresh.at(-1)?.inspect('other');
      });
      await line.drain();
    }
  }));

test('an alias that was left behind does not stand in for a holder that has none', () =>
  withFresh(2, async ([evicted, last]) => {
    const line = new Line('left behind');
    const one = { permits: 1 };
    await line.join(one, old);
    const call = await line.join(one, evicted);
    await evicted?.inspect('other');
    const alias = `${line.path}/${aliasOf((await line.keys())[1] as string)}`;
    const data = await admin.call('getData', alias);
    await line.leave([call]);
    await admin.call('create', alias, data);
    await line.join(one, last);
    await last?.inspect('other');
    await admin.call('setData', alias, data);
    await last?.inspect('other');
    await line.drain();
  }));

test('a waiter for a permit that hears of no deletion is admitted after its periodic check', async () => {
  using tap = await Tap.start(server.port);
  await using deaf = await open(tap.url, settings);
  const line = new Line('deaf');
  await line.fill(times(8, () => PERMIT));
  const call = await line.join(PERMIT, deaf);
  await deaf.inspect('other');
  tap.deaf = true;
  await line.leave(line.calls.slice(0, -1));
  await line.leave([call]);
});

const [EXISTS, GET_CHILDREN2] = [3, 12];

test.concurrent.for<[string, number, number, number, number]>([
  ['first in line', 12, 0, 1, 4],
  ['far back', 5, 12, 0, 4],
  ['behind few permits', 2, 0, 0, 5],
])(
  'the checks of a waiter that is %s do not grow with the permits',
  async ([name, permits, ahead, lists, most]) => {
    using tap = await Tap.start(server.port);
    await using locks = await open(tap.url, settings);
    await withFresh(permits + ahead, async (fresh) => {
      const line = new Line(name.replaceAll(' ', '-'));
      for (const rival of [...fresh, locks]) await line.join({ permits }, rival);
      for (let trip = 0; trip < 5; trip++) await locks.inspect('other');
      const sent: number[] = [];
      const count = (type: number) => sent.filter((other) => other === type).length;
      let checks = 0;
      tap.rewrite = (request, reply) => {
        const type = request.readInt32BE(8);
        if (checks < 3 && request.includes(line.path)) sent.push(type);
        if (type === EXISTS && !request.includes(`${line.path}/`) && request.includes(line.path)) checks++;
        return reply;
      };
      await until('it has checked three times', () => checks >= 3 || sent.length > most, 20_000);
      // Only the first check finds the queue changed, and looks further.
      expect(sent.length).toBeLessThanOrEqual(most);
      expect(count(GET_CHILDREN2)).toBeLessThanOrEqual(lists);
    });
  },
);

test.concurrent.for<[string, AcquireOptions, AcquireOptions, number]>([
  ['a permit', { permits: 4 }, { permits: 4 }, 4],
  ['writers', WRITER, READER, 7],
])('one check finds all that have left unheard, in a wait for %s', async ([, rivals, kind, leaving]) => {
  using tap = await Tap.start(server.port);
  await using deaf = await open(tap.url, settings);
  await withFresh(7, async (fresh) => {
    const line = new Line(`unheard-${leaving}`);
    for (const rival of fresh) await line.join(rivals, rival);
    // In a long queue a reader goes by the hint.
    if (kind === READER) for (const reader of providers.slice(0, 6)) await line.join(READER, reader);
    const call = await line.join(kind, deaf);
    for (let trip = 0; trip < 5; trip++) await deaf.inspect('other');
    tap.deaf = true;
    const keys = (await line.keys()).slice(0, leaving);
    let stats = 0;
    await line.leave(line.calls.slice(0, leaving), async () => {
      const write = admin.client.transaction();
      for (const key of keys) write.remove(`${line.path}/${key}`);
      await new Promise((resolve) => write.commit(resolve));
      tap.rewrite = (request, reply) => {
        if (!call.lock && request.readInt32BE(8) === EXISTS && request.includes(line.path)) stats++;
        return reply;
      };
    });
    // One check may have been under way.
    expect(stats).toBeLessThanOrEqual(3);
    await line.leave(line.calls);
  });
});

test('an uncontended claim sends its hint once', async () => {
  using tap = await Tap.start(server.port);
  await using locks = await open(tap.url, settings);
  let sent = '';
  tap.rewrite = (request, reply) => {
    sent += request.toString();
    return reply;
  };
  await locks.withLock('alone', () => {});
  expect(sent.match(/writers/g)).toHaveLength(1);
});

const MIXES: AcquireOptions[][] = [
  [PERMIT],
  [{ permits: 1 }],
  [{ permits: 2 }, { permits: 2 }, PERMIT],
  [{ permits: 4 }, { permits: 4 }, { permits: 4, weight: 2 }],
  [READER, READER, READER, READER, READER, READER, READER, WRITER],
  [WRITER],
];

/** `CROWD_RUNS` sets how many schedules are played. */
test.each(times(Number(process.env.CROWD_RUNS ?? 2 * MIXES.length), Number))(
  'a random crowd enters by the rule, with seed %i',
  async (seed) => {
    const random = seededRandom(seed * 1000);
    const pick = <T>(choices: readonly T[]) => choices[Math.floor(random() * choices.length)] as T;
    const line = new Line(`random ${seed}`);
    const mixed = Math.floor(seed / MIXES.length) % 2 === 1;
    const mix = MIXES[seed % MIXES.length] as AcquireOptions[];
    const evict = async (call: Call, withAlias: boolean) => {
      const key = (await line.keys())[line.calls.indexOf(call)] as string;
      await line.leave([call], async () => {
        await admin.call('remove', `${line.path}/${key}`);
        if (withAlias) await admin.call('remove', `${line.path}/${aliasOf(key)}`).catch(() => {});
      });
    };

    for (let step = 0; step < 90; step++) {
      const kind = random();
      if (step < 22 || line.calls.length < 3 || kind < 0.55) {
        const options = pick(mixed && random() < 0.1 ? MIXES.flat() : mix);
        await line.join(options, mixed && !options.weight && random() < 0.06 ? old : pick(providers));
      } else if (kind < 0.8) {
        await line.settle();
        await line.leave(line.calls.filter(({ lock }) => lock && random() < 0.6));
      } else if (kind < 0.92) await line.leave([...new Set([pick(line.calls), pick(line.calls)])]);
      else await evict(pick(line.calls), random() < 0.5);
    }
    await line.settle();
    await line.drain();
  },
);
