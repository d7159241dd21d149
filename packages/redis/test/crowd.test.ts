import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import type { LockProvider } from '@anylock/core';
import { Redis } from 'ioredis';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { BATCH } from '../src/lua/batch.js';
import { EXCERPT } from '../src/lua/info.js';
import { BOOK_TURNS, LOOK } from '../src/lua/turns.js';
import { Turns } from '../src/redlock/turns.js';
import { imitate, type Quirk } from './imitation.js';
import {
  failure,
  openThrowAwayRedis,
  openThrowAwayRedlock,
  proxyTo,
  scoped,
  settledNode,
  storedOn,
  untilWaiting,
} from './support.js';

const nodes = await Promise.all([settledNode(), settledNode(), settledNode()]);
const [node] = nodes;
const urls = nodes.map(({ url }) => url);
afterAll(() => Promise.all(nodes.map((server) => server.stop())));

async function crowdOf(count: number, open: () => Promise<LockProvider>) {
  const providers = await Promise.all(Array.from({ length: count }, open));
  const close = async () => void (await Promise.all(providers.map((locks) => locks.close({ grace: 0 }))));
  return Object.assign(providers, { [Symbol.asyncDispose]: close });
}

async function callsOf(command: string, server = node): Promise<number> {
  const stats = await server.call('INFO', 'commandstats');
  return Number(new RegExp(`cmdstat_${command}:calls=(\\d+)`).exec(stats)?.[1] ?? 0);
}

/** Each draws a token. */
const attempts = () => callsOf('hincrby');
const bookings = async () =>
  (await Promise.all(nodes.map((server) => callsOf('pttl', server)))).reduce((sum, calls) => sum + calls);

test('a call that times out behind a long queue names the holders of the moment, and reads no waiter', async () => {
  const options = { namespace: 'front', ttl: 600_000 };
  await using route = await proxyTo(node);
  await using locks = await openThrowAwayRedis(route.url, options);
  await using holders = await openThrowAwayRedis(node.url, { ...options, owner: 'holder' });
  await using waiters = await crowdOf(4, () =>
    openThrowAwayRedis(node.url, { ...options, owner: 'w'.repeat(250) }),
  );
  const take = (label: string) => holders.acquire('a', { permits: 3, label });
  const held = await Promise.all(['first', 'second', 'third'].map(take));
  const fourth = take('fourth');
  await untilWaiting(holders, 'a', 1);
  for (const waiter of waiters)
    for (let call = 0; call < 30; call++) waiter.acquire('a', { wait: '10m' }).catch(() => {});
  await untilWaiting(holders, 'a', 121);

  const timeOut = () => failure(locks.acquire('a', { wait: 1 }));
  const before = route.traffic().replyBytes;
  expect(await timeOut()).toMatch(/^LOCK_TIMEOUT: .* held by "holder" for "first" and 2 more;/);
  expect(route.traffic().replyBytes - before).toBeLessThan(15_000);

  const wholeReads = await callsOf('hgetall');
  for (let call = 0; call < 40; call++) await timeOut();
  // Each greeting reads the marker in the same way.
  expect((await callsOf('hgetall')) - wholeReads).toBeLessThan(20);

  await held[0].release();
  await fourth;
  expect(await timeOut()).toMatch(/for "second" and 2 more;/);
  await Promise.all([held[1].release(), held[2].release()]);
  expect(await timeOut()).toMatch(/for "fourth"; gave up/);
});

test('a provider that waits does not fetch the whole INFO each second', async () => {
  await using route = await proxyTo(node);
  await using locks = await openThrowAwayRedis(route.url, { namespace: 'beats' });
  await locks.acquire('a');
  const [before, pings] = [route.traffic().replyBytes, await callsOf('ping')];
  await until('it has had three heartbeats', async () => (await callsOf('ping')) >= pings + 3);
  expect(route.traffic().replyBytes - before).toBeLessThan((await node.call('INFO')).length);
});

test('a provider that is often handed a lock reads INFO in one write with a request, and sends no ping by itself', async () => {
  await using providers = await crowdOf(2, () => openThrowAwayRedis(node.url, { namespace: 'handed' }));
  const [single, gathered] = [vi.spyOn(Socket.prototype, '_write'), vi.spyOn(Socket.prototype, '_writev')];
  onTestFinished(() => void vi.restoreAllMocks());
  const joint = () =>
    gathered.mock.calls
      .map(([parts]) => parts.map(({ chunk }) => chunk).join())
      .filter((text) => text.includes(EXCERPT.sha) && text.includes(BATCH.sha)).length;
  let isDone = false;
  const contend = async (locks: LockProvider) => {
    while (!isDone) await locks.withLock('a', () => sleep(20));
  };
  const contest = Promise.all(providers.map(contend));
  await until('ten heartbeats have gone with a request', () => joint() >= 10, 30_000).finally(() => {
    isDone = true;
    return contest;
  });
  expect(single.mock.calls.filter(([chunk]) => String(chunk).endsWith('\nping\r\n')).length).toBeLessThan(5);
});

test.for([
  ['Redis', (url: string, options: object) => openThrowAwayRedis(url, options)],
  ['Redlock', (url: string, options: object) => openThrowAwayRedlock([url, ...urls.slice(1)], options)],
] as const)(
  'at the default ttl, a quiet holder on %s finds a flush and a lost connection unasked',
  async ([, open]) => {
    await using server = await settledNode();
    await using locks = await open(server.url, { namespace: `quiet-${server.port}`, ttl: 30_000 });
    await locks.acquire('a');
    // Both well before its next renewal or greeting.
    const isGreeted = async () => (await server.call('KEYS', '*marker')).length > 0;
    await sleep(500);
    await server.call('FLUSHALL');
    await until('it has greeted again', isGreeted, 4000);
    const greetings = await callsOf('hgetall', server);
    await server.call('CLIENT', 'KILL', 'TYPE', 'normal');
    await until('it is back', async () => (await callsOf('hgetall', server)) > greetings, 4000);
    await locks.close({ grace: 0 });
  },
);

test('a change before the first excerpt of INFO, or a passing fault, does not end the excerpts', async () => {
  const mishaps = [
    (reply: string) => reply.replace('evicted_keys:0', 'evicted_keys:1'),
    () => '-BUSY Redis is busy running a script.\r\n',
  ];
  await Promise.all(
    mishaps.map(async (mishap) => {
      let excerpts = 0;
      const spoilsFirst: Quirk = async (command, next) => {
        const reply = await next(command);
        const isExcerpt = [EXCERPT.sha, EXCERPT.source].includes(command[1]) && reply.startsWith('*');
        return isExcerpt && ++excerpts === 1 ? mishap(reply) : reply;
      };
      await using server = await imitate(node, spoilsFirst);
      await using locks = await openThrowAwayRedis(server.url, { namespace: 'mishap' });
      await locks.acquire('a', { mode: 'shared' });
      await until('the script is run again', () => excerpts >= 2);
    }),
  );
});

test('on Redlock, each of 50 providers on one name gets in after a few attempts', async () => {
  const routes = await Promise.all(nodes.map(proxyTo));
  await using _ = scoped({
    stop: async () => void (await Promise.all(routes.map((route) => route.close()))),
  });
  const distant = routes.map(({ url }) => url);
  await using providers = await crowdOf(50, () => openThrowAwayRedlock(distant, { namespace: 'rush' }));
  for (const route of routes) route.delay(5);
  // So that each knows how far away the nodes are.
  await Promise.all(providers.map((locks, index) => locks.withLock(`own-${index}`, () => {})));
  const before = await attempts();
  await Promise.all(providers.map((locks) => locks.withLock('a', () => {}, { wait: '2m' })));
  expect((await attempts()) - before).toBeLessThan(4 * providers.length);
  await until('nothing is left', async () => (await storedOn(urls)('rush')).length === 0);
});

test('on Redlock, a provider waits for its turn, and its next call books no second one', async () => {
  const options = { namespace: 'turns', ttl: 600_000 };
  await using locks = await openThrowAwayRedlock(urls, options);
  await using rival = await openThrowAwayRedlock(urls, options);
  await rival.acquire('a');
  // As if a crowd had booked 10,000 turns.
  for (const server of nodes) await server.call('SET', 'turns:{rl}:turns:a', 1, 'PX', 10_000);
  const [attemptsBefore, bookingsBefore] = [await attempts(), await bookings()];
  for (const _ of [1, 2]) expect(await failure(locks.acquire('a', { wait: 500 }))).toMatch(/^LOCK_TIMEOUT/);
  expect((await attempts()) - attemptsBefore).toBeLessThan(16);
  expect((await bookings()) - bookingsBefore).toBe(1);
});

test.for([
  { length: 90, minutes: 100, stored: 100 },
  { length: 120, minutes: 100, stored: 100 },
  { length: 50, minutes: 50, stored: 50 },
  { length: 200, minutes: 200, stored: 200 },
])(
  'on Redlock, behind 100 minutes of turns of 100 ms, one of $length ms comes after $minutes',
  async ({ length, minutes, stored }) => {
    await node.call('SET', 'schedule', 100, 'PX', 100 * 60_000);
    const [wait] = await node.call('EVAL', BOOK_TURNS.source, 1, 'schedule', length, 1e9);
    expect(wait / 60_000).toBeCloseTo(minutes, 0);
    expect(Number(await node.call('GETDEL', 'schedule'))).toBeCloseTo(stored, 1);
  },
);

test('on Redlock, each turn begins where the last ends, also if the first was longer than the rest', async () => {
  let end = 0;
  for (const minutes of [100, ...Array(20).fill(67), 66, 70, 66]) {
    const [wait] = await node.call('EVAL', BOOK_TURNS.source, 1, 'drift', minutes * 60_000, 1e9);
    expect(wait / 60_000).toBeCloseTo(end, 0);
    end += minutes;
  }
});

test.for([
  { roundTrip: 90, due: 15_000 },
  { roundTrip: 50, due: 7500 },
])(
  'on Redlock, a turn booked at 100 ms comes early only if the nodes prove much nearer: $roundTrip ms',
  async ({ roundTrip, due }) => {
    let now = 0;
    const keeper = { shard: { roundTrip: 100 }, bookTurns: async () => [15_000] };
    const turns = new Turns({ now: () => now, ttl: 30_000 }, [keeper], () => keeper);
    await turns.book(['a']);
    keeper.shard.roundTrip = roundTrip;
    now = due - 10;
    expect(turns.until('a')).toBe(10);
  },
);

test('on Redlock, a long ttl stays on record while its provider waits for a turn, and no longer', async () => {
  await using rival = await openThrowAwayRedlock(urls, { namespace: 'record' });
  await using locks = await openThrowAwayRedlock(urls, { namespace: 'record', ttl: 600_000 });
  const isOnRecord = async () => /ttl:600000:/.test(String(await node.call('HKEYS', 'record:{rl}:marker')));
  await rival.acquire('a');
  for (const server of nodes) await server.call('SET', 'record:{rl}:turns:a', 1, 'PX', 100_000);
  const giveUp = new AbortController();
  const call = locks.acquire('a', { wait: '10m', signal: giveUp.signal }).catch(() => {});
  await sleep(3000);
  await until('its ttl is on record', isOnRecord, 15_000);
  giveUp.abort();
  await call;
  await until('it is off the record', async () => !(await isOnRecord()), 15_000);
});

test('on Redlock, a waiter that finds no crowd seldom books a turn', async () => {
  const options = { namespace: 'calm', ttl: 600_000 };
  await using locks = await openThrowAwayRedlock(urls, options);
  await using rival = await openThrowAwayRedlock(urls, options);
  await rival.acquire('a');
  const [attemptsBefore, bookingsBefore] = [await attempts(), await bookings()];
  locks.acquire('a', { wait: '10m' }).catch(() => {});
  await until('it has lost a dozen times', async () => (await attempts()) - attemptsBefore >= 12, 30_000);
  const booked = (await bookings()) - bookingsBefore;
  expect(booked).toBeLessThan(((await attempts()) - attemptsBefore) / 2);
});

test('on Redlock, turns that nobody uses keep no waiter from a lock that it could have', async () => {
  const options = { namespace: 'unused', ttl: 600_000 };
  await using rival = await openThrowAwayRedlock(urls, options);
  await using locks = await openThrowAwayRedlock(urls, options);
  await Promise.all(
    (['exclusive', 'shared'] as const).map(async (mode) => {
      const held = await rival.acquire(mode);
      const key = `unused:{rl}:turns:${mode}`;
      // As if a crowd had booked the next minute, and left.
      for (const server of nodes) await server.call('SET', key, 1, 'PX', 20_000);
      const entry = failure(locks.acquire(mode, { mode, wait: '10m' }));
      await until('it has booked', async () =>
        (await Promise.all(nodes.map((server) => server.call('GET', key)))).some((length) => length !== '1'),
      );
      await held.release();
      const others = mode === 'shared' ? [await rival.acquire(mode, { mode })] : [];
      await until('it is in', async () => (await rival.inspect(mode)).holders.length > others.length);
      expect(await entry).toBe('no failure');
    }),
  );
});

test('on Redlock, one waiter at a time gets an early turn, and none while the lock is seen in use', async () => {
  const client = new Redis(node.url);
  onTestFinished(() => client.disconnect());
  const look = (name: string) => client.eval(LOOK.source, 2, name, `${name}-looked`, 600_000);
  expect([await look('free'), await look('free')]).toEqual([1, 0]);
  await client.set('used', '1 0123456789abcdef-0 x 0 other');
  expect(await look('used')).toBe(0);
  await client.del('used');
  expect(await look('used')).toBe(0);
});
