import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { FaultProxy, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { scratchFolder, startLocalEtcd } from '@anylock/testbed';
import { Etcd3, Range } from 'etcd3';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { clientOf, failureOf, open } from './support.js';

const TOKEN_LIFE = 2000;
const PASSWORD = 'p@ss/w:rd?';

const folder = scratchFolder('jwt');
const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
writeFileSync(join(folder, 'public'), publicKey.export({ type: 'spki', format: 'pem' }));
writeFileSync(join(folder, 'private'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
const server = await startLocalEtcd([
  `--auth-token=jwt,pub-key=${folder}/public,priv-key=${folder}/private,sign-method=RS256,ttl=${TOKEN_LIFE}ms`,
  '--bcrypt-cost=4',
]);
afterAll(() => server.stop());

const setUp = clientOf(server.url);
await (await setUp.user('root').create('root')).addRole(await setUp.role('root').create());
const role = await setUp.role('locks').create();
await role.grant({ permission: 'Readwrite', range: Range.prefix('shop/') });
await (await setUp.user('app').create(PASSWORD)).addRole(role);
await setUp.auth.authEnable();
setUp.close();

const url = `etcd://app:${encodeURIComponent(PASSWORD)}@${server.address}?lock.namespace=shop`;

test("a user who may touch only the namespace's prefix can do everything", async () => {
  await using locks = await open(url);
  await using rival = await open(
    { hosts: server.address, auth: { username: 'app', password: PASSWORD } },
    { namespace: 'shop' },
  );
  await locks.acquire('a');
  const waiter = rival.acquire('a');
  expect((await locks.list()[Symbol.asyncIterator]().next()).value.name).toBe('a');
  expect(await rival.forceRelease('a')).toBe(1);
  await (await waiter).release();
  expect((await locks.runOnce('job', () => {}, { remember: 60_000 })).ran).toBe(true);
  expect((await rival.runOnce('job', () => {}, { remember: 60_000 })).ran).toBe(false);
  expect((await diagnose(locks)).findings.map(({ subject }) => subject)).toContain('compaction');
});

test('holds are renewed, and new watches made, after the auth token has expired', async () => {
  await using locks = await open(url, { ttl: 4000 });
  await using rival = await open(url, { ttl: 60_000 });
  const lock = await locks.acquire('b');
  await sleep(TOKEN_LIFE * 2.2);
  const waiter = rival.acquire('b');
  const watches = (): Promise<number> => server.metric('etcd_debugging_mvcc_watcher_total');
  await until('two providers and one waiter watch', async () => (await watches()) === 3);
  await lock.release();
  expect((await waiter).held).toBe(true);
});

test('a token is replaced when a change to the users makes it stale', async () => {
  await using locks = await open(url);
  const lock = await locks.acquire('c');
  const root = clientOf(server.url, { username: 'root', password: 'root' });
  await root.user('other').create('other');
  root.close();
  await lock.release();
  expect((await locks.inspect('c')).holders).toEqual([]);
});

test.each(['credentials', 'a client'])(
  'with %s, a hold outlives a new password and a reconnect',
  async (source) => {
    const root = clientOf(server.url, { username: 'root', password: 'root' });
    const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(server.url).port) });
    const hosts = `127.0.0.1:${proxy.port}`;
    const username = source.replace(' ', '-');
    let [password, asked] = ['first', 0];
    const auth = {
      username,
      get password() {
        asked++;
        return password;
      },
    };
    const client = new Etcd3({ hosts, auth });
    onTestFinished(() => {
      for (const each of [root, client]) each.close();
      return proxy.close();
    });
    const user = await (await root.user(username).create(password)).addRole('locks');
    await using locks = await (source === 'credentials'
      ? open(`etcd://${username}@${hosts}`, {
          namespace: 'shop',
          credentials: async () => ({ password: auth.password }),
        })
      : open(client, { namespace: 'shop' }));
    const lock = await locks.acquire(username);
    const before = asked;
    proxy.reset();
    await locks.inspect(username);
    expect(asked).toBeGreaterThan(before);
    await user.setPassword('second');
    password = 'second';
    proxy.reset();
    await new Promise((resolve) => locks.on('renewed', resolve));
    await lock.release();
  },
);

test('credentials that fail, or name no user, are no outage', async () => {
  const failing = () => Promise.reject(new Error('the vault is sealed'));
  expect(await failureOf(open(url, { credentials: failing, timeout: 1000 }))).toMatchObject({
    outage: false,
    message: expect.stringMatching(/credentials function failed: the vault is sealed/),
  });
  expect(
    await failureOf(open(server.url, { credentials: async () => ({ password: PASSWORD }) })),
  ).toMatchObject({
    code: 'LOCK_INVALID',
    message: expect.stringMatching(/needs a user/),
  });
});

test.each([
  ['a wrong password', `etcd://app:wr0ng@${server.address}`, /Check the user and the password/],
  ['no user', server.url, /USER:PASSWORD@/],
  ['another prefix', url.replace('=shop', '=bank'), /grant-permission ROLE --prefix readwrite bank\//],
])('%s is refused with its fix, and is no outage', async (_, target, message) => {
  const error = await failureOf(open(target, { timeout: 600_000 }));
  expect(error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false });
  expect(error.message).toMatch(message);
  expect(inspect(error)).not.toMatch(/wr0ng|p@ss|p%40ss/);
});
