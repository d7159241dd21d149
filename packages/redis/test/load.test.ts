import { FaultProxy, until } from '@anylock/conformance';
import type { LockProvider } from '@anylock/core';
import type { RedisNode } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';
import { imitate } from './imitation.js';
import {
  openThrowAwayRedis,
  openThrowAwayRedlock,
  proxyTo,
  scoped,
  settledNode,
  untilWaiting,
} from './support.js';

const [node, second, volatile] = await Promise.all([
  settledNode(),
  settledNode(),
  settledNode('maxmemory-policy volatile-lru'),
]);
afterAll(() => Promise.all([node, second, volatile].map((server) => server.stop())));
/** Redlock's third node is dead, so that each grant needs the first. */
const dead = await proxyTo(node);
dead.refuse();
afterAll(() => dead.close());

function times<T>(count: number, make: (index: number) => Promise<T>): Promise<T[]> {
  return Promise.all(Array.from({ length: count }, (_, index) => make(index)));
}

/** Providers also check their claims once a second, so a count of reads would depend on how long the work takes. */
const WRITES = /^cmdstat_(?:set|del|hset|hdel|hincrby|pexpire|zadd|zrem|publish):calls=(\d+)/gm;
/** The one command whose cost grows with a queue. */
const WHOLE_READS = /^cmdstat_hgetall:calls=(\d+)/gm;

async function costOf(server: RedisNode, work: () => Promise<unknown>) {
  await server.call('CONFIG', 'RESETSTAT');
  await work();
  const stats = await server.call('INFO', 'commandstats');
  const count = (commands: RegExp) =>
    [...stats.matchAll(commands)].reduce((sum, [, calls]) => sum + Number(calls), 0);
  return {
    writes: count(WRITES),
    wholeReads: count(WHOLE_READS),
    wakeUps: count(/^cmdstat_publish:calls=(\d+)/gm),
  };
}

async function scriptsRunOn(server: RedisNode): Promise<number> {
  return Number(/cmdstat_evalsha:calls=(\d+)/.exec(await server.call('INFO', 'commandstats'))?.[1]);
}

async function expectLinear(
  server: RedisNode,
  size: number,
  work: (size: number) => Promise<unknown>,
): Promise<void> {
  const few = await costOf(server, () => work(size));
  const many = await costOf(server, () => work(10 * size));
  expect(many.writes).toBeLessThan(15 * few.writes);
  expect(many.wholeReads).toBeLessThan(20);
}

describe.for([
  ['Redis', (url: string, options: object) => openThrowAwayRedis(url, options)],
  ['Redlock', (url: string, options: object) => openThrowAwayRedlock([url, second.url, dead.url], options)],
] as const)('%s', ([backend, open]) => {
  const options = (name: string, more?: object) => ({ namespace: `${backend}-${name}`, ...more });

  test('20,000 holds at 100 ms a round trip are renewed side by side, and none is lost', async () => {
    let sent = 0;
    const far = await FaultProxy.start(async (client) => {
      client.on('data', (data) => {
        sent += String(data).match(/\r\nr{512}n?\r\n/g)?.length ?? 0;
      });
      return { host: '127.0.0.1', port: node.port };
    });
    await using _ = scoped({ stop: () => far.close() });
    await using locks = await open(`redis://127.0.0.1:${far.port}`, options('holds'));
    const holds = await times(20_000, (index) => locks.acquire(`name-${index}`));
    far.delay(50);
    const sentByAnswer: number[] = [];
    let renewed = 0;
    locks.on('renewed', ({ claims }) => {
      sentByAnswer.push(sent);
      renewed += claims;
    });
    await until('all have been renewed', () => renewed >= holds.length, 60_000);
    expect(sentByAnswer[0]).toBeGreaterThan(4);
    expect(holds.filter(({ held }) => !held)).toHaveLength(0);
  });

  test('a release is among the first batches after 100,000 calls', async () => {
    const batches: string[] = [];
    await using watched = await imitate(node, (command, next) => {
      if (command[0] === 'evalsha') batches.push(command[Number(command[2]) + 6] ?? '');
      return next(command);
    });
    await using locks = await open(watched.url, options('backlog', { ttl: 600_000 }));
    const holder = await locks.acquire('older');
    for (let index = 0; index < 100_000; index++) locks.acquire(`name-${index}`).catch(() => {});
    await holder.release();
    expect(batches.slice(0, 12).join()).toContain('w');
  });

  test('thousands of done-marks go in batches, so that no renewal finds them all ahead of it', async () => {
    await using locks = await open(node.url, options('marks', { timeout: 30_000 }));
    await node.call('CONFIG', 'RESETSTAT');
    const run = (index: number) => locks.runOnce(`job-${index}`, () => index, { remember: '1h', keep: true });
    await times(2000, run);
    expect(await times(2000, run)).toEqual(
      Array.from({ length: 2000 }, (_, value) => ({ ran: false, reason: 'done', value })),
    );
    expect(await scriptsRunOn(node)).toBeLessThan(1000);
  });

  test('50,000 calls at once are all granted', async () => {
    await using locks = await open(node.url, options('burst'));
    expect(await times(50_000, (index) => locks.withLock(`name-${index}`, () => true))).not.toContain(false);
  });

  test('ten times the readers on one name cost at most 15 times as much', async () => {
    await using locks = await open(node.url, options('readers', { ttl: 600_000 }));
    await expectLinear(node, 1000, (size) => shareOneName(locks, size, () => ({ mode: 'shared' })));
  });

  test('readers on one name go to the server together', async () => {
    await using locks = await open(node.url, options('together', { ttl: 600_000 }));
    await node.call('CONFIG', 'RESETSTAT');
    await times(1000, () => locks.acquire('a', { mode: 'shared' }));
    expect(await scriptsRunOn(node)).toBeLessThan(200);
  });
});

test("on Redlock, one reader asks for all while a writer holds, and none passes its provider's writer", async () => {
  const asked = new Set<string>();
  let tries = 0;
  await using watched = await imitate(node, (command, next) => {
    for (const claim of command.filter((argument) => /^\S+ s \d+ /.test(argument))) {
      asked.add(claim.split(' ')[0].split('.l')[1]);
      tries++;
    }
    return next(command);
  });
  const open = () => openThrowAwayRedlock([watched.url, second.url, dead.url], { namespace: 'runs' });
  await using locks = await open();
  await using rival = await open();
  const holder = await rival.acquire('a');
  const modes = [...'rrrrwrrrwwr'];
  const entered: string[] = [];
  const served = times(modes.length, (at) =>
    locks.withLock('a', () => entered.push(modes[at]), {
      mode: modes[at] === 'r' ? 'shared' : 'exclusive',
      label: `call-${at}`,
    }),
  );
  await until('it has asked again and again', () => tries > 4);
  expect([...asked]).toEqual(['call-0']);
  await holder.release();
  await served;
  expect(entered).toEqual(modes);
});

async function shareOneName(
  locks: LockProvider,
  size: number,
  share: (index: number) => object,
): Promise<void> {
  const holds = await times(size, (index) => locks.acquire('a', share(index)));
  await Promise.all(holds.map((hold) => hold.release()));
}

test.for([
  ['expire', node],
  ['have no expiry', volatile],
] as const)(
  'ten times the permits, with mixed weights and limits, cost at most 15 times as much where keys %s',
  async ([, server]) => {
    await using locks = await openThrowAwayRedis(server.url, { namespace: 'permits', ttl: 600_000 });
    await expectLinear(server, 500, (size) =>
      shareOneName(locks, size, (index) => ({ permits: 3 * size + (index % 2), weight: 1 + (index % 3) })),
    );
  },
);

test('a release wakes one provider, however many wait', async () => {
  const options = { namespace: 'providers', ttl: 600_000 };
  await using locks = await openThrowAwayRedis(node.url, options);
  const holder = await locks.acquire('a');
  const providers = await times(100, () => openThrowAwayRedis(node.url, options));
  const served = Promise.all(providers.map((provider) => provider.withLock('a', () => {}, { wait: '2m' })));
  await untilWaiting(locks, 'a', providers.length);
  const { wakeUps } = await costOf(node, () => holder.release().then(() => served));
  await Promise.all(providers.map((provider) => provider.close()));
  expect(wakeUps).toBe(providers.length);
});
