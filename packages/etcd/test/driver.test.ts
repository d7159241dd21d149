import { createRequire } from 'node:module';
import { createEtcdLockProvider } from '@anylock/etcd';
import { startLocalEtcd } from '@anylock/testbed';
import { Etcd3 } from 'etcd3';
import { describe, expect, onTestFinished, test, vi } from 'vitest';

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
  const server = await startLocalEtcd();
  onTestFinished(() => server.stop());
  const { Client } = createRequire(require.resolve('etcd3'))('@grpc/grpc-js');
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
