import http2 from 'node:http2';
import { createRequire } from 'node:module';
import { until } from '@anylock/conformance';
import { createEtcdLockProvider } from '@anylock/etcd';
import { startLocalEtcd } from '@anylock/testbed';
import { Etcd3 } from 'etcd3';
import { afterAll, describe, expect, test, vi } from 'vitest';

const server = await startLocalEtcd();
afterAll(() => server.stop());
const { Channel, Client } = createRequire(require.resolve('etcd3'))('@grpc/grpc-js');

describe('etcd3 and its gRPC still have the private parts that src/driver.ts uses', () => {
  const etcd = new Etcd3({ hosts: '127.0.0.1:1' });
  const pool = Reflect.get(etcd, 'pool');
  const stub = (service: string) => pool.withConnection(service, (found) => found);

  test('the version is the one that was read', () => {
    expect(require('etcd3/package.json').version).toBe('1.1.2');
  });

  test('a client keeps its options, and is known by two of its fields', () => {
    expect(Reflect.get(etcd, 'options')).toEqual({ hosts: '127.0.0.1:1' });
    expect(Object.keys(etcd)).toEqual(expect.arrayContaining(['leaseClient', 'maintenance']));
  });

  test.each([
    ['KV', ['range', 'put', 'txn']],
    ['Lease', ['leaseGrant', 'leaseKeepAlive', 'leaseTimeToLive', 'leaseRevoke']],
    ['Auth', ['authenticate']],
    ['Cluster', ['memberList']],
    ['Maintenance', ['status']],
    ['Watch', ['watch']],
  ])("the %s stub lists each method's path and codecs", async (service, methods) => {
    const generated = { ...Object.getPrototypeOf((await stub(service)).client) };
    for (const method of methods) {
      expect({ ...generated[method] }).toMatchObject({
        path: expect.stringContaining(`/etcdserverpb.${service}/`),
        requestSerialize: expect.any(Function),
        responseDeserialize: expect.any(Function),
      });
    }
  });

  test('a call can be driven on the channel', async () => {
    const { client } = await stub('KV');
    const call = client.getChannel().createCall('/etcdserverpb.KV/Range', Infinity, null, null, null);
    for (const step of ['start', 'startRead', 'sendMessageWithContext', 'halfClose', 'cancelWithStatus'])
      expect(call[step], step).toBeTypeOf('function');
    client.close();
  });

  test("TLS credentials make a connector that shows the server's name", () => {
    const secure = new Etcd3({ hosts: 'https://127.0.0.1:1' });
    const { channelCredentials } = Reflect.get(secure, 'pool').hosts[0];
    const connector = channelCredentials._createSecureConnector({ scheme: 'dns', path: '127.0.0.1:1' }, {});
    expect(connector.connectionOptions.servername).toBe('127.0.0.1');
  });
});

test("calls take no stack trace in gRPC's client, and leave the process's limit on traces alone", async () => {
  using traced = vi.spyOn(Client.prototype, 'makeUnaryRequest');
  const limit = Object.getOwnPropertyDescriptor(Error, 'stackTraceLimit') ?? {};
  const set = vi.fn();
  Object.defineProperty(Error, 'stackTraceLimit', { get: () => limit.value, set });
  try {
    await using locks = await createEtcdLockProvider(server.url);
    // Node's own errors set it for a moment, so look only at a stretch in which none is made.
    set.mockClear();
    await locks.withLock('a', () => {});
    expect(set).not.toHaveBeenCalled();
  } finally {
    Object.defineProperty(Error, 'stackTraceLimit', limit);
  }
  expect(traced).not.toHaveBeenCalled();
});

/** Uses each kind of call: reads, a lease, transactions, and two watches on one stream. */
async function handOff(url: string): Promise<void> {
  const watches = (): Promise<number> => server.metric('etcd_debugging_mvcc_watcher_total');
  await until('no watch is left', async () => (await watches()) === 0);
  await using holder = await createEtcdLockProvider(url);
  await using waiter = await createEtcdLockProvider(url);
  const lock = await holder.acquire('hand-off');
  const turn = waiter.withLock('hand-off', () => {});
  await until('both watch for evictions, and one the queue', async () => (await watches()) === 3);
  await lock.release();
  await turn;
}

test("only a connection's first call goes through gRPC's channel", async () => {
  using created = vi.spyOn(Channel.prototype, 'createCall');
  await handOff(server.url);
  expect(new Set(created.mock.calls.map(([path]) => path))).toEqual(new Set(['/etcdserverpb.KV/Range']));
});

test("the channel carries every call if gRPC's socket cannot be found", async () => {
  const { get } = Reflect;
  using _ = vi
    .spyOn(Reflect, 'get')
    .mockImplementation((...args) => (args[1] === 'internalChannel' ? undefined : get(...args)));
  using created = vi.spyOn(Channel.prototype, 'createCall');
  await handOff(server.url);
  expect(created.mock.calls.map(([path]) => path)).toContain('/etcdserverpb.Watch/Watch');
});

test('a channel that sees no calls still pings, and keeps its socket past its idle time', async () => {
  using connect = vi.spyOn(http2, 'connect');
  await using locks = await createEtcdLockProvider(
    `${server.url}?grpc.keepalive_time_ms=400&grpc.client_idle_timeout_ms=1000`,
  );
  const lock = await locks.acquire('pings');
  const session: http2.ClientHttp2Session = connect.mock.results[0]?.value;
  // etcd would hang up on pings this frequent, so they are answered here.
  using ping = vi.spyOn(session, 'ping').mockImplementation((answer: unknown) => {
    setImmediate(answer as () => void);
    return true;
  });
  await until('it has pinged for longer than the idle time', () => ping.mock.calls.length >= 4);
  using created = vi.spyOn(Channel.prototype, 'createCall');
  await lock.release();
  expect(created).not.toHaveBeenCalled();
});
