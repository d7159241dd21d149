import { inspect } from 'node:util';
import { FaultProxy } from '@anylock/conformance';
import { LockError } from '@anylock/core';
import { freePort, startLocalEtcd } from '@anylock/testbed';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { explain, fromGrpc } from '../dist/errors.js';
import { clientOf, failureOf, open } from './support.js';

const server = await startLocalEtcd();
afterAll(() => server.stop());
const { address } = server;

test("a URL, etcd3's options and a client reach the same locks, and the client stays open", async () => {
  const client = clientOf(server.url);
  await using holder = await open(
    ` ETCD://${address}/?grpc.keepalive_time_ms=60000&grpc.max_send_message_length=1&grpc.max_receive_message_length=1 `,
  );
  await holder.acquire('a');
  for (const target of [new URL(server.url), { hosts: address }, { hosts: [`http://${address}`] }, client]) {
    await using locks = await open(target);
    expect(await locks.tryAcquire('a')).toBeNull();
  }
  expect(await client.get('anylock/format').string()).toBe('1');
  client.close();
});

test('a password does no harm while authentication is off', async () => {
  await using locks = await open(`etcd://app:secret@${address}`);
  expect(await locks.withLock('b', (lock) => lock.held)).toBe(true);
});

test('a dead address in the list is passed over', async () => {
  await using locks = await open(`etcd://127.0.0.1:${await freePort()},${address}`);
  expect(await locks.withLock('c', (lock) => lock.held)).toBe(true);
});

test('an unreachable server is an outage, reported before the timeout and without the password', async () => {
  const url = `etcd://app:secret@127.0.0.1:${await freePort()}`;
  const error = await failureOf(open(url, { timeout: 600_000 }));
  expect(error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: true });
  expect(error.message).toMatch(/ECONNREFUSED/);
  expect(inspect(error)).not.toContain('secret');
});

test("an outage is not taken for a TLS refusal because of the host's name", () => {
  const endpoint = 'etcd.certificates.invalid:2379';
  const explained = (details: string): Error =>
    explain(fromGrpc(Object.assign(new Error(details), { code: 14 }), endpoint), 'anylock/');
  expect(explained(`Name resolution failed for target dns:${endpoint}`)).not.toBeInstanceOf(LockError);
  expect(explained('unable to verify the first certificate')).toBeInstanceOf(LockError);
});

test('etcds:// to a server without TLS is refused with its fix, and is no outage', async () => {
  expect(await failureOf(open(`etcds://${address}`))).toMatchObject({
    code: 'LOCK_UNAVAILABLE',
    outage: false,
    message: expect.stringContaining('etcds://'),
  });
});

test.each(['etcd', 'etcds'])('with %s://, a proxy whose server is down is an outage', async (scheme) => {
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port: await freePort() });
  onTestFinished(() => proxy.close());
  expect(await failureOf(open(`${scheme}://127.0.0.1:${proxy.port}`))).toMatchObject({ outage: true });
});

test.each<[unknown, RegExp]>([
  [undefined, /URL/],
  ['etcd://', /needs a host/],
  [`http://${address}`, /starts with etcd:\/\//],
  [`etcd://app:secret@${address}/prefix`, /lock\.namespace/],
  [`etcd://:secret@${address}`, /needs a user/],
  [`etcd://${address}?ttl=5s`, /lock\.ttl/],
  [`etcd://${address}?password=secret`, /Unknown URL parameter "password"/],
  [`etcd://${address}?cacert=ca.pem`, /etcds:\/\//],
  [`etcds://${address}?key=secret`, /Cannot read.*ENOENT/],
  [`etcds://${address}?cacert=${__filename.replace(/test.config.*/, 'package.json')}`, /PEM/],
  [`etcd://${address}?tls.servername=etcd`, /etcds:\/\//],
  [`etcds://${address}?tls.rejectUnauthorized=false`, /Unknown URL parameter/],
  [`etcd://${address}?grpc.enable_http_proxy=1`, /always turns grpc.enable_http_proxy off/],
  [{}, /Etcd3 client/],
  [new Map(), /Etcd3 client/],
  [clientOf(server.url).namespace('app/'), /namespace option/],
  [{ hosts: [] }, /"hosts"/],
  [{ hosts: address, ttl: 5000 }, /second argument/],
  [{ hosts: address, auth: { password: 'secret' } }, /"auth"/],
  [{ hosts: [`https://${address}`, `http://${address}`] }, /mixes/],
])('a bad target is invalid, and the message names the cause (%#)', async (target, message) => {
  const error = await failureOf(open(target as string));
  expect(error).toMatchObject({ code: 'LOCK_INVALID', message: expect.stringMatching(message) });
  expect(inspect(error)).not.toContain('secret');
});
