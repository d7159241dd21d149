import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { inspect } from 'node:util';
import { FaultProxy, startTogether, Trial, until } from '@anylock/conformance';
import { switchable } from '@anylock/core';
import { diagnose, purge } from '@anylock/core/adapter';
import { freePort, startLocalZooKeeper } from '@anylock/testbed';
import type { ZooKeeperTarget } from '@anylock/zookeeper';
import { createClient, Permission } from 'node-zookeeper-client';
import { afterAll, expect, test } from 'vitest';
import { Admin, failureOf, open, rightsOf, rootOf, targetOf } from './support.js';

const server = await startLocalZooKeeper({ enforceQuota: true });
afterAll(() => server.stop());
const address = `127.0.0.1:${server.port}`;

test('twenty processes that start together on an empty server take turns', () =>
  Trial.run(targetOf(`${server.url}/not/there/yet`), (trial) => startTogether(trial, 20)));

test("an application's nodes are untouched, whatever the names and the namespace", async () => {
  await using admin = await Admin.connect(server.url);
  await admin.call('mkdirp', '/app/a/b', Buffer.from('mine'));
  const before = await admin.call('getData', '/app/a');
  await using locks = await open(`${server.url}/app`, { namespace: 'a' });
  for (const name of ['a', 'a/b', '..', '../../../a', '/app/a']) {
    await locks.runOnce(name, () => {}, { remember: 60_000 });
    await locks.acquire(name);
    await locks.forceRelease(name);
  }
  await purge(locks);
  expect(await admin.below('/app')).toEqual(['/app/a', '/app/a/b']);
  expect(await admin.call('getData', '/app/a')).toEqual(before);
});

test('two chroots are two sets of locks', async () => {
  await using one = await open(`${server.url}/one/`);
  await using two = await open(`${server.url}/tw%C3%B6`);
  await using same = await open({ connectionString: `${address}/twö` });
  await Promise.all([one.acquire('a', { wait: 0 }), two.acquire('a', { wait: 0 })]);
  expect(await same.tryAcquire('a')).toBeNull();
});

test('a password keeps strangers from reading, adding or removing any node', async () => {
  const options = { namespace: 'private' };
  await using locks = await open(`zookeeper://ann:s%2Fe:cret@${address}`, options);
  await locks.runOnce('job', () => {}, { remember: 60_000 });
  const lock = await locks.acquire('a');
  await using owner = await Admin.connect(server.url, 'ann:s/e:cret');
  await using stranger = await Admin.connect(server.url);
  expect(await owner.stored('private')).toHaveLength(3);
  for (const path of await owner.below(rootOf('private'))) {
    for (const call of [
      ['getData', path],
      ['create', `${path}/x`],
      ['remove', path],
    ] as const)
      await expect(stranger.call(call[0], call[1])).rejects.toMatchObject({ name: 'NO_AUTH' });
  }
  await lock.release();

  for (const credentials of ['', 'ann:hunter2@', 'bob:hunter2@']) {
    const error = await failureOf(open(`zookeeper://${credentials}${address}`, options));
    expect(error).toMatchObject({
      code: 'LOCK_UNAVAILABLE',
      outage: false,
      message: expect.stringMatching(/password/),
    });
    expect(inspect(error)).not.toContain('hunter2');
  }
});

test("a second user in the namespace's ACL shares its locks, and needs all rights", async () => {
  const options = { namespace: 'team' };
  const entry = (user: string, rights: number) => rightsOf(`${user}:pw`, rights);
  const as = (username: string) => open({ connectionString: address, username, password: 'pw' }, options);
  await (await as('ann')).close();
  await using admin = await Admin.connect(server.url, 'ann:pw');
  const acl = [
    entry('ann', Permission.ALL),
    entry('bob', Permission.ALL),
    entry('eve', Permission.ALL - Permission.ADMIN),
  ];
  for (const path of [rootOf('team'), ...(await admin.below(rootOf('team')))])
    await admin.call('setACL', path, acl);

  await using ann = await as('ann');
  await using bob = await as('bob');
  await ann.acquire('a');
  expect(await bob.tryAcquire('a')).toBeNull();
  expect(await bob.forceRelease('a')).toBe(1);
  await expect(as('eve')).rejects.toMatchObject({ outage: false, message: expect.stringMatching(/cdrwa/) });
});

test('a client lends its servers, chroot and credentials, and is not closed', async () => {
  await using owner = await open(`zookeeper://ann:pw@${address}/lent`);
  await owner.acquire('a');
  await using admin = await Admin.connect(`${server.url}/lent`, 'ann:pw');
  const locks = await open(admin.client);
  expect(await locks.tryAcquire('a')).toBeNull();
  await locks.close();
  expect(await admin.stored('anylock')).toHaveLength(2);
});

test('credentials of a scheme that the server lacks are refused', async () => {
  const client = createClient(address);
  client.addAuthInfo('unknown', Buffer.from('hunter2'));
  const error = await failureOf(open(client));
  expect(error).toMatchObject({ outage: false, message: expect.stringMatching(/credentials/) });
  expect(inspect(error)).not.toContain('hunter2');
});

test('a server that admits only authenticated sessions refuses a stranger, and that is no outage', async ({
  onTestFinished,
}) => {
  const strict = await startLocalZooKeeper({
    'enforce.auth.enabled': true,
    'enforce.auth.schemes': 'digest',
  });
  onTestFinished(() => strict.stop());
  await using locks = await open(`zookeeper://ann:pw@127.0.0.1:${strict.port}`);
  expect((await locks.acquire('a')).held).toBe(true);
  expect(await failureOf(open(strict.url))).toMatchObject({
    code: 'LOCK_UNAVAILABLE',
    outage: false,
    message: expect.stringMatching(/USER:PASSWORD@/),
  });
});

test.each<[unknown, RegExp]>([
  [undefined, /URL/],
  [`redis://${address}`, /zookeeper:\/\//],
  ['zookeeper://', /no server/],
  ['zookeeper://ann:hunter2@127.0.0.1:99999', /port/],
  [`zookeeper://:hunter2@${address}`, /username/],
  [`zookeeper://ann@${address}`, /password/],
  [`zookeeper://ann:hunter2@${address}/a/../b`, /chroot/],
  [`zookeeper://${address}/a//b`, /chroot/],
  [`zookeeper://${address}/app,${address}/app`, /once, after the last server/],
  [{ connectionString: `${address}/app,${address}/app` }, /once, after the last server/],
  [`zookeeper://${address}/😀`, /chroot/],
  [`zookeeper://${address}/${'x'.repeat(256)}`, /256 bytes/],
  [`zookeeper://${address}?sessionTimeout=5000`, /lock\.ttl/],
  [`zookeeper://${address}?ttl=5s`, /lock\.ttl/],
  [{ connectionString: `ann:hunter2@${address}` }, /no scheme or password/],
  [{ connectionString: address, pasword: 'hunter2' }, /pasword/],
  [new Map(), /client/],
  [`zookeeper://${address}?chroot=/app`, /chroot is its path/],
  [`zookeeper://${address}?ssl=true`, /zookeepers:/],
  [`zookeeper://${address}?tls.servername=zk`, /zookeepers:/],
  [`zookeepers://${address}?tls.cert=${__filename}&tls.key=${__filename}`, /PEM/],
  [{ connectionString: address, tls: 'yes' }, /tls must be/],
])('bad target %# is invalid, with its cause and no password', async (target, message) => {
  const error = await failureOf(open(target as ZooKeeperTarget));
  expect(error).toMatchObject({ code: 'LOCK_INVALID', message: expect.stringMatching(message) });
  expect(inspect(error)).not.toContain('hunter2');
});

test('a server that is down fails connect without waiting for the timeout', async () => {
  const url = `zookeeper://ann:hunter2@127.0.0.1:${await freePort()}`;
  const error = await failureOf(open(url, { timeout: '1h' }));
  expect(error).toMatchObject({
    code: 'LOCK_UNAVAILABLE',
    outage: true,
    message: expect.stringMatching(/ECONNREFUSED/),
  });
  expect(inspect(error)).not.toContain('hunter2');
});

test.each([
  ['a short frame', Buffer.from([0, 0, 0, 1, 7])],
  ['text', Buffer.from('HTTP/1.1 400 Bad Request\r\n\r\n')],
])('a reply that is not from ZooKeeper (%s) is an error, and no outage', async (_, reply) => {
  const impostor = createServer((socket) =>
    socket.on('error', () => {}).once('data', () => socket.end(reply)),
  );
  await once(impostor.listen(0, '127.0.0.1'), 'listening');
  const url = `zookeeper://127.0.0.1:${(impostor.address() as AddressInfo).port}`;
  await expect(open(url)).rejects.toMatchObject({
    outage: false,
    message: expect.stringMatching(/client port/),
  });
  impostor.close();
});

test('a server that has its fill of connections from this host is no outage, and is never bypassed', async ({
  onTestFinished,
}) => {
  const full = await startLocalZooKeeper({ maxClientCnxns: 1 });
  onTestFinished(() => full.stop());
  await using holder = await until('the one connection is free', () => open(full.url));
  await holder.acquire('a');
  const refusal = { outage: false, message: expect.stringMatching(/maxClientCnxns/) };
  const url = `${full.url},127.0.0.1:${await freePort()}`;
  // Many times, since the reset can meet the client at any step, and each starts at a random server.
  for (let turn = 0; turn < 20; turn++) expect(await failureOf(open(url))).toMatchObject(refusal);
  await using lazy = await open(full.url, { lazy: true, timeout: 2000 });
  expect(await failureOf(switchable(lazy, () => 'bypass-on-outage').acquire('a'))).toMatchObject(refusal);
});

test('standalone servers in one URL are refused, since each would have its own holder', async ({
  onTestFinished,
}) => {
  const other = await startLocalZooKeeper();
  onTestFinished(() => other.stop());
  // Each starts at a random server. The first finds the namespace on one, and later ones on both.
  for (let turn = 0; turn < 8; turn++) {
    expect(await failureOf(open(`${other.url},${address}`, { namespace: 'split' }))).toMatchObject({
      outage: false,
      message: expect.stringMatching(/standalone.*ensemble/),
    });
  }
});

test('a proxy whose server is down is an outage', async ({ onTestFinished }) => {
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port: server.port });
  onTestFinished(() => proxy.close());
  proxy.refuse();
  for (let turn = 0; turn < 5; turn++)
    expect(await failureOf(open(`zookeeper://127.0.0.1:${proxy.port}`))).toMatchObject({ outage: true });
});

test('connect passes over a server that is down and one that never finishes the handshake', async () => {
  const silent = await FaultProxy.start({ host: '127.0.0.1', port: server.port });
  silent.silence();
  const url = `zookeeper://127.0.0.1:${silent.port},127.0.0.1:${await freePort()},${address}`;
  // Each starts at a random server.
  const providers = await Promise.all(Array.from({ length: 12 }, () => open(url)));
  for (const locks of providers) await locks.withLock('a', () => {}).then(() => locks.close());
  await silent.close();
});

test("a newer stored format, or somebody else's node, is refused", async () => {
  await using admin = await Admin.connect(server.url);
  await admin.call('create', rootOf('newer'), Buffer.from('anylock format 2'));
  await admin.call('create', rootOf('foreign'));
  await expect(open(server.url, { namespace: 'newer' })).rejects.toThrow(/format 2.*Upgrade/);
  await expect(open(server.url, { namespace: 'foreign' })).rejects.toThrow(/not made by anylock/);
});

test('the ttl that the server grants is the one that counts', async () => {
  await using locks = await open(server.url, { ttl: '1h' });
  expect((await locks.acquire('clamped')).remaining).toBeLessThan(120_000);
  expect((await diagnose(locks)).findings).toContainEqual(
    expect.objectContaining({ subject: 'ttl', fix: expect.stringContaining('120000') }),
  );
});

test('diagnose finds a standalone server, and a namespace that is open to all', async () => {
  await using exposed = await open(server.url, { namespace: 'exposed' });
  await using guarded = await open(`zookeeper://ann:pw@${address}`, { namespace: 'guarded' });
  const toFix = async (locks: typeof exposed): Promise<string[]> =>
    (await diagnose(locks)).findings.filter(({ fix }) => fix).map(({ subject }) => subject);
  expect(await toFix(exposed)).toEqual(['ensemble', 'access']);
  expect(await toFix(guarded)).toEqual(['ensemble']);
});

test('a full quota, whose error code the driver does not know, refuses a claim and spares the rest', async () => {
  await using locks = await open(server.url, { namespace: 'quota' });
  await using admin = await Admin.connect(server.url);
  const held = await locks.acquire('a');
  const quota = `/zookeeper/quota${rootOf('quota')}`;
  await admin.call('mkdirp', quota);
  await admin.call('create', `${quota}/zookeeper_limits`, Buffer.from('count=-1,bytes=-1=;countHardLimit=1'));
  await admin.call('create', `${quota}/zookeeper_stats`, Buffer.from('count=0,bytes=0'));
  const [error] = await Promise.all([failureOf(locks.acquire('b')), held.release()]);
  expect(error).toMatchObject({
    code: 'LOCK_UNAVAILABLE',
    outage: false,
    message: expect.stringMatching(/quota/),
  });
  await until('nothing is left', async () => (await admin.stored('quota')).length === 0);
});

test('a provider goes on after its namespace is purged', async () => {
  await using locks = await open(server.url, { namespace: 'purged' });
  await using cleaner = await open(server.url, { namespace: 'purged' });
  const lock = await locks.acquire('a');
  await purge(cleaner);
  await until('the holder is told', () => !lock.held);
  expect((await locks.acquire('a')).token).toBeGreaterThan(lock.token);
});
