import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createServer } from 'node:tls';
import { inspect, promisify } from 'node:util';
import { FaultProxy, until } from '@anylock/conformance';
import { makeCertificates, startRedis, startSecureZooKeeper } from '@anylock/testbed';
import { createClient, Permission } from 'node-zookeeper-client';
import { afterAll, describe, expect, test } from 'vitest';
import { NO_AUTH, OK } from '../dist/errors.js';
import { OP } from '../dist/records.js';
import { Admin, failureOf, open, rightsOf, rootOf, Tap } from './support.js';

const certificates = makeCertificates();
const server = await startSecureZooKeeper(certificates);
afterAll(() => server.stop());
const { ca, cert, key } = certificates;
const secure = `127.0.0.1:${server.securePort}`;
const mine = `tls.cert=${cert}&tls.key=${key}`;
const timeout = 30_000;

describe.concurrent('TLS', () => {
  test.each<[string, Parameters<typeof open>[0]]>([
    ['an address', `zookeepers://ann:pw@${secure}/a?tls.ca=${ca}&${mine}`],
    ['a name', `zookeepers://ann:pw@localhost:${server.securePort}/a?tls.ca=${ca}&${mine}`],
    ['no verification', `zookeepers://ann:pw@${secure}/a?tls.rejectUnauthorized=false&${mine}`],
    [
      'settings',
      {
        connectionString: `${secure}/a`,
        username: 'ann',
        password: 'pw',
        tls: { ca: readFileSync(ca), cert: readFileSync(cert), key: readFileSync(key) },
      },
    ],
  ])('with %s, it shares its locks with the plain port', async (name, target) => {
    await using locks = await open(target, { timeout });
    await using plain = await open(`zookeeper://ann:pw@127.0.0.1:${server.port}/a`, { timeout });
    const lock = await plain.acquire(name);
    expect(await locks.tryAcquire(name)).toBeNull();
    const next = locks.acquire(name);
    await lock.release();
    expect((await next).token).toBeGreaterThan(lock.token);
  });

  test.each([
    ['an unknown authority', `zookeepers://ann:hunter2@${secure}?${mine}`, /tls\.ca/],
    ['another name', `zookeepers://${secure}?tls.ca=${ca}&${mine}&tls.servername=other`, /tls\.servername/],
    ['no client certificate', `zookeepers://ann:hunter2@${secure}?tls.ca=${ca}`, /tls\.cert and tls\.key/],
    ['plain text on the TLS port', `zookeeper://ann:hunter2@${secure}`, /zookeepers:\/\//],
    ['TLS on the plain port', `zookeepers://127.0.0.1:${server.port}?tls.ca=${ca}`, /secureClientPort/],
  ])('%s gets its fix, and is no outage', async (_, url, fix) => {
    const error = await failureOf(open(url, { timeout }));
    expect(error).toMatchObject({
      code: 'LOCK_UNAVAILABLE',
      outage: false,
      message: expect.stringMatching(fix),
    });
    expect(inspect(error)).not.toContain('hunter2');
  });

  test('a TLS port with no server behind it is an outage', async ({ onTestFinished }) => {
    const proxy = await FaultProxy.start({ host: '127.0.0.1', port: server.securePort });
    onTestFinished(() => proxy.close());
    proxy.refuse();
    const url = `zookeepers://127.0.0.1:${proxy.port}?tls.ca=${ca}&${mine}`;
    expect(await failureOf(open(url, { timeout }))).toMatchObject({ outage: true });
  });

  test('an endpoint that routes by name is sent the name, and is an outage when its server is down', async ({
    onTestFinished,
  }) => {
    let up = true;
    const router = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (near) => {
      near.on('error', () => {});
      if (!up || Reflect.get(near, 'servername') !== 'localhost') near.destroy();
      else near.pipe(connect(server.port, '127.0.0.1').on('error', () => {})).pipe(near);
    });
    await once(router.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void router.close());
    const { port } = router.address() as AddressInfo;
    const urls = [`localhost:${port}?`, `127.0.0.1:${port}?tls.servername=localhost&`].map(
      (place) => `zookeepers://${place}tls.ca=${ca}`,
    );
    for (const url of urls) {
      await using locks = await open(url, { timeout });
      expect(await locks.withLock('routed', ({ held }) => held)).toBe(true);
    }
    up = false;
    expect(await failureOf(open(String(urls[0]), { timeout }))).toMatchObject({ outage: true });
  });
});

test.concurrent('the address of a Redis server gets its fix, and is no outage', async ({
  onTestFinished,
}) => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  expect(await failureOf(open(`zookeeper://${new URL(redis.url).host}`, { timeout }))).toMatchObject({
    outage: false,
    message: expect.stringMatching(/redis:\/\//),
  });
});

describe.concurrent('credentials', () => {
  async function admit(namespace: string, as: string, ...logins: string[]): Promise<void> {
    await using admin = await Admin.connect(server.url, as);
    const acl = logins.map((login) => rightsOf(login));
    for (const path of [rootOf(namespace), ...(await admin.below(rootOf(namespace)))])
      await admin.call('setACL', path, acl);
  }

  test('a hold outlives a rotation and a reconnect, though no ACL has the new password yet', async ({
    onTestFinished,
  }) => {
    const proxy = await FaultProxy.start({ host: '127.0.0.1', port: server.port });
    onTestFinished(() => proxy.close());
    const given: string[] = [];
    let password = 'one';
    const credentials = async () => ({ password: given[given.push(password) - 1] as string });
    const options = { namespace: 'rotated', timeout, credentials };
    await using locks = await open(`zookeeper://ann@127.0.0.1:${proxy.port}`, options);
    const lock = await locks.acquire('a');
    password = 'two';
    proxy.reset();
    await until('it has asked again', () => given.includes('two'));
    expect((await locks.inspect('a')).holders).toMatchObject([{ token: lock.token }]);
    await lock.release();
  });

  test('a password is replaced in the ACL while providers run', async () => {
    let password = 'one';
    const credentials = async () => ({ username: 'ann', password });
    const options = { namespace: 'replaced', ttl: 12_000, timeout };
    await using locks = await open(server.url, { ...options, credentials });
    const lock = await locks.acquire('a');
    await admit('replaced', 'ann:one', 'ann:one', 'ann:two');
    await using newcomer = await open(`zookeeper://ann:two@127.0.0.1:${server.port}`, options);
    let turn = 0;
    await until('new nodes admit the new password', () => {
      const name = `b${turn++}`;
      return locks.withLock(name, () => newcomer.inspect(name));
    });
    password = 'two';
    await admit('replaced', 'ann:two', 'ann:two');
    await locks.withLock('c', () => {});
    expect(await newcomer.tryAcquire('a')).toBeNull();
    await lock.release();
  });

  test('a function that fails or hangs is named, and is no outage', async () => {
    const sources = [
      () => Promise.reject(new Error('the vault is shut')),
      () => new Promise<never>(() => {}),
    ];
    for (const credentials of sources) {
      expect(await failureOf(open(server.url, { credentials, timeout: 2000 }))).toMatchObject({
        outage: false,
        message: expect.stringMatching(/credentials function/),
      });
    }
  });

  test("a client's credentials are read afresh", async () => {
    const options = { namespace: 'afresh', timeout };
    const client = createClient(`127.0.0.1:${server.port}`);
    client.addAuthInfo('digest', Buffer.from('ann:one'));
    await using locks = await open(client, options);
    const lock = await locks.acquire('a');
    client.addAuthInfo('digest', Buffer.from('ann:two'));
    await admit('afresh', 'ann:one', 'ann:two');
    await lock.release();
    expect((await locks.inspect('a')).holders).toEqual([]);
  });

  test('the right to create is enough on a chroot, also where a stat needs the right to read', async () => {
    await using admin = await Admin.connect(server.url, 'root:pw');
    await admin.call('create', '/teams', null, [rightsOf('root:pw'), rightsOf('ann:pw', Permission.CREATE)]);
    using tap = await Tap.start(server.port);
    let denied = 0;
    // As ZooKeeper does from 3.8.4 and 3.9.2.
    tap.rewrite = (request, reply) => {
      const asked = request.readInt32BE(8) === OP.EXISTS && request.toString('utf8', 16, request.length - 1);
      if (asked !== '/teams' || reply.readInt32BE(16) !== OK) return reply;
      denied++;
      reply.writeInt32BE(16, 0);
      reply.writeInt32BE(NO_AUTH, 16);
      return reply.subarray(0, 20);
    };
    await using locks = await open(`${tap.url.replace('//', '//ann:pw@')}/teams/shop`, { timeout });
    expect((await locks.acquire('a')).held).toBe(true);
    expect(denied).toBe(1);
  });
});

describe.concurrent('an idle provider', () => {
  test('gives its session up, sends nothing, and then locks as before', async () => {
    const ttl = 3000;
    using tap = await Tap.start(server.port);
    await using locks = await open(tap.url, { namespace: 'idle', ttl, timeout });
    await using rival = await open(server.url, { namespace: 'idle', timeout });
    await locks.withLock('a', () => {});
    await until('it has hung up', () => tap.open === 0);
    const { connections } = tap;
    await sleep(ttl);
    expect(tap.connections).toBe(connections);

    const lock = await rival.acquire('a');
    expect(await locks.tryAcquire('a')).toBeNull();
    const next = locks.acquire('a');
    await lock.release();
    const held = await next;
    await sleep(ttl * 1.2);
    expect(held.held).toBe(true);
    await rival.forceRelease('a');
    await until('it is told', () => !held.held);
  });

  test('lets its process end, though it was never closed', async () => {
    const script = `require(process.argv[1]).connect(process.argv[2], { ttl: 120_000, timeout: ${timeout} })
      .then((locks) => locks.withLock('exit', () => {}))
      .then(() => setImmediate(() => console.log(process.getActiveResourcesInfo().filter((it) => /TCP|TLS/.test(it)))))`;
    const url = `zookeepers://${secure}?tls.ca=${ca}&${mine}`;
    const args = ['-e', script, `${__dirname}/../../connect`, url];
    expect((await promisify(execFile)(process.execPath, args)).stdout.trim()).toBe('[]');
  });
});
