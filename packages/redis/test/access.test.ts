import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { GUARANTEES, until } from '@anylock/conformance';
import { diagnose, purge } from '@anylock/core/adapter';
import { createRedlockProvider } from '@anylock/redis';
import { freePort, RedisNode, scratchFolder } from '@anylock/testbed';
import { Redis } from 'ioredis';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { openThrowAwayRedis as connect, failure, proxyTo, scoped, untilSettled } from './support.js';

const password = 'p@ss/w:rd?#%';
const socket = `${scratchFolder('socket')}/redis.sock`;
const node = await RedisNode.start({
  password,
  config: [`requirepass "${password}"`, `unixsocket ${socket}`],
});
afterAll(() => node.stop());
await untilSettled(node);

/** The rights that docs/redis.md lists. */
const LEAST_RIGHTS = /^ACL SETUSER locks on >PASSWORD (.*)$/m
  .exec(readFileSync(`${__dirname}/../../../docs/redis.md`, 'utf8'))?.[1]
  .split(' ') as string[];

async function urlFor(user: string, ...rights: string[]): Promise<string> {
  await node.call('ACL', 'SETUSER', user, 'on', '>secret', ...rights);
  return `redis://${user}:secret@${node.address}`;
}

async function handOff(url: string): Promise<void> {
  await using locks = await connect(url);
  await using rival = await connect(url);
  const holder = await locks.acquire('a');
  const waiter = rival.withLock('a', (lock) => lock.token);
  await until('it waits', async () => (await locks.inspect('a')).waiters.length === 1);
  await holder.release();
  expect(await waiter).toBeGreaterThan(holder.token);
}

async function fixesFor(url: string): Promise<string> {
  await using locks = await connect(url, { strict: true });
  return (await diagnose(locks)).findings.map(({ fix }) => fix ?? '').join('');
}

test('the documented rights are enough for everything', async () => {
  const url = await urlFor('least', ...LEAST_RIGHTS);
  await handOff(url);
  expect(await fixesFor(url)).toBe('');
  await using locks = await connect(`${url}/1`);
  expect(locks.guarantees).toEqual(GUARANTEES.redis);
  await locks.runOnce('job', () => locks.forceRelease('other'), { remember: 60_000 });
  await purge(locks);
});

test('a user with no channel rights polls, and says so', async () => {
  const url = await urlFor('deaf', '~*', 'resetchannels', '+@all');
  await using locks = await connect(url);
  expect(locks.guarantees).toEqual({ ...GUARANTEES.redis, wake: 'poll' });
  await handOff(url);
  expect(await fixesFor(url)).toContain('&anylock:*');
});

test('a user with no INFO works, and says that a failover is not covered', async () => {
  const url = await urlFor('blind', '~*', '&*', '+@all', '-@dangerous');
  await using locks = await connect(url);
  expect(locks.guarantees).toEqual({ ...GUARANTEES.redis, failover: 'none' });
  await handOff(url);
  expect(await fixesFor(url)).toContain('+info');
});

test.for(['-hdel', '-pexpire', '-time', '-evalsha', 'resetkeys'])(
  'a user with %s is refused at connect, before a script can stop half-way',
  async (lack) => {
    const url = await urlFor(`lacks${lack}`, ...LEAST_RIGHTS, lack);
    expect(await failure(connect(url))).toMatch(/^refused: .*docs\/redis\.md/);
  },
);

test('a wrong or missing password is refused, and is in no error', async () => {
  for (const login of [':hunter2@', 'default:hunter2@', 'nobody:hunter2@', '']) {
    const error = await connect(`redis://${login}${node.address}`).catch((thrown) => thrown);
    expect(await failure(Promise.reject(error))).toMatch(/^refused: .*user name and password/);
    expect(inspect(error, { depth: null, showHidden: true })).not.toContain('hunter2');
  }
});

test('a password that the server does not need is accepted without a warning', async () => {
  await using open = scoped(await RedisNode.start());
  const warn = vi.spyOn(console, 'warn');
  onTestFinished(() => warn.mockRestore());
  await (await connect(`redis://:unneeded@${open.address}`)).close();
  expect(warn).not.toHaveBeenCalled();
});

test('a URL can name a Unix socket and no host', async () => {
  await handOff(`redis:///?${new URLSearchParams({ path: socket, password })}`);
});

test('a database that does not exist is refused, not swapped for database 0', async () => {
  expect(await failure(connect(`${node.url}/99`))).toMatch(/^refused: .*no database 99/);
});

test('a stopped or silent server is an outage', async () => {
  expect(await failure(connect(`redis://127.0.0.1:${await freePort()}`))).toMatch(/^outage: .*ECONNREFUSED/);
  await using proxy = await proxyTo(node);
  proxy.silence();
  expect(await failure(connect(proxy.url, { timeout: 200 }))).toMatch(/^outage/);
});

test('an oddly set up client leads to the same locks as a URL, and is left open', async () => {
  const odd = { keyPrefix: 'app:', stringNumbers: true, commandTimeout: 5000, enableAutoPipelining: true };
  const client = new Redis({ path: socket, password, ...odd });
  onTestFinished(() => client.disconnect());
  await using rival = await connect(`${node.url}?connectTimeout=1&family=4`);
  {
    await using locks = await connect(client);
    expect((await locks.acquire('a')).token).toBeTypeOf('number');
    expect(await rival.tryAcquire('a')).toBeNull();
  }
  expect(await client.ping()).toBe('PONG');
});

test('a server that can evict any key is refused with the fix, unless the risk is accepted', async () => {
  await using running = await connect(node.url);
  const holder = await running.acquire('held');
  onTestFinished(async () => {
    await node.call('CONFIG', 'SET', 'maxmemory', 0);
    await node.call('CONFIG', 'SET', 'maxmemory-policy', 'noeviction');
  });
  await node.call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lru');
  await handOff(node.url);

  await node.call('CONFIG', 'SET', 'maxmemory', '1gb');
  const refusal = /^refused: .*allkeys-lru.*noeviction.*lock\.allowEviction=true/;
  expect(await failure(connect(node.url))).toMatch(refusal);
  await until('a running provider refuses too', async () =>
    refusal.test(await failure(running.withLock('b', () => {}))),
  );
  await holder.release();
  await handOff(`${node.url}?lock.allowEviction=true`);
  expect(await fixesFor(`${node.url}?lock.allowEviction=true`)).toContain('noeviction');
});

test('at the memory limit new claims are refused, while holders renew, reconnect and hand off', async () => {
  await using locks = await connect(node.url, { ttl: 3000 });
  const holder = await locks.acquire('a');
  const waiter = locks.acquire('a');
  await until('it waits', async () => (await locks.inspect('a')).waiters.length === 1);
  onTestFinished(async () => void (await node.call('CONFIG', 'SET', 'maxmemory', 0)));
  await node.call('CONFIG', 'SET', 'maxmemory', 1);
  await node.call('CLIENT', 'KILL', 'TYPE', 'normal');
  expect(await failure(locks.tryAcquire('b'))).toMatch(/^refused: .*memory limit/);
  await new Promise((resolve) => locks.on('renewed', resolve));
  await holder.release();
  await (await waiter).release();
});

test('a newer stored format is refused', async () => {
  await node.call('HSET', 'future:{db}:marker', 'format', 2);
  expect(await failure(connect(node.url, { namespace: 'future' }))).toMatch(/^refused: .*format 2.*Upgrade/);
});

test.for<[unknown, RegExp]>([
  [undefined, /none was given/],
  [{}, /ioredis options/],
  [{ url: 'redis://127.0.0.1:1' }, /ioredis options/],
  [
    new (class OtherClient {
      options = { host: '127.0.0.1' };
    })(),
    /another library/,
  ],
  [{ host: '127.0.0.1', port: 'x' }, /port/],
  [{ sentinels: [{ host: '127.0.0.1', port: 1 }] }, /master's name/],
  ['redis://', /no host/],
  ['etcd://127.0.0.1:1', /not etcd/],
  ['redis://127.0.0.1:1,127.0.0.1:2', /one host/],
  ['redis://127.0.0.1:1/cache', /database number/],
  ['redis://127.0.0.1:1?strict=true', /lock\.strict/],
  ['redis+sentinel://127.0.0.1:1', /master's name/],
  ['redis+cluster://127.0.0.1:1/2', /only database 0/],
])('%o is an invalid target', async ([target, message]) => {
  await expect(connect(target as string)).rejects.toMatchObject({
    code: 'LOCK_INVALID',
    message: expect.stringMatching(message),
  });
});

test.for<[unknown, RegExp]>([
  ['redlock://127.0.0.1:1,127.0.0.1:2', /at least 3/],
  ['redlock://127.0.0.1:1,127.0.0.1:2,127.0.0.1:1', /listed twice/],
  ['redis://127.0.0.1:1', /redlock:/],
  [['redis+cluster://127.0.0.1:1'], /one server/],
  [['redis://127.0.0.1:1?lock.ttl=5s'], /as options/],
])('%o is an invalid Redlock target', async ([target, message]) => {
  await expect(createRedlockProvider(target as string)).rejects.toMatchObject({
    code: 'LOCK_INVALID',
    message: expect.stringMatching(message),
  });
});
