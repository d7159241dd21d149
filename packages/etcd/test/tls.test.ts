import { readFileSync } from 'node:fs';
import { switchable } from '@anylock/core';
import { diagnose } from '@anylock/core/adapter';
import { freePort, makeCertificates, startLocalEtcd } from '@anylock/testbed';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { failureOf, open, runAlone } from './support.js';

const { ca, cert, key } = makeCertificates();
const stranger = makeCertificates();
const server = await startLocalEtcd([
  `--cert-file=${cert}`,
  `--key-file=${key}`,
  `--trusted-ca-file=${ca}`,
  '--client-cert-auth',
]);
afterAll(() => server.stop());
const url = `${server.url}?cacert=${ca}&cert=${cert}&key=${key}`;

test("TLS with a client certificate works from a URL and from etcd3's options", async () => {
  await using locks = await open(url);
  await using rival = await open({
    hosts: server.address.replace('127.0.0.1', 'localhost'),
    credentials: {
      rootCertificate: readFileSync(ca),
      certChain: readFileSync(cert),
      privateKey: readFileSync(key),
    },
  });
  const lock = await locks.acquire('a');
  expect(await rival.tryAcquire('a')).toBeNull();
  const waiter = rival.acquire('a');
  await lock.release();
  expect((await waiter).held).toBe(true);
});

test('TLS to an IP address prints nothing', async () => {
  expect(await runAlone(url, 'create(url).then((locks) => locks.close())')).toEqual({
    stdout: '',
    stderr: '',
  });
});

test.each([
  ['a server that the CA did not sign', `cacert=${stranger.ca}&cert=${cert}&key=${key}`],
  ['a server that no public CA signed', `cert=${cert}&key=${key}`],
  ['a missing client certificate', `cacert=${ca}`],
  ["a stranger's client certificate", `cacert=${ca}&cert=${stranger.cert}&key=${stranger.key}`],
])('%s is refused, and is no outage', async (_, query) => {
  const error = await failureOf(open(`${server.url}?${query}`));
  expect([error.code, error.outage, error.message]).toEqual([
    'LOCK_UNAVAILABLE',
    false,
    expect.stringMatching(/TLS with etcd failed/),
  ]);
});

test.each([
  ['asks for a client certificate', [`--trusted-ca-file=${ca}`, '--client-cert-auth']],
  ['asks for none', []],
])('etcd:// to a server with TLS that %s is refused, and never bypassed', async (_, flags) => {
  const secure = await startLocalEtcd([`--cert-file=${cert}`, `--key-file=${key}`, ...flags]);
  onTestFinished(() => secure.stop());
  const refusal = { outage: false, message: expect.stringMatching(/wrong scheme.*etcds:\/\//) };
  const dead = `127.0.0.1:${await freePort()}`;
  for (const hosts of [secure.address, `${dead},${secure.address}`, `${secure.address},${dead}`]) {
    expect(await failureOf(open(`etcd://${hosts}`))).toMatchObject(refusal);
    await using lazy = await open(`etcd://${hosts}`, { lazy: true });
    expect(await failureOf(switchable(lazy, () => 'bypass-on-outage').acquire('a'))).toMatchObject(refusal);
  }
});

test("the members' clocks are read over TLS too", async () => {
  await using locks = await open(url);
  expect((await diagnose(locks)).findings).toContainEqual({
    subject: 'clocks',
    detail: expect.stringMatching(/can be read/),
  });
});

test('a trusted certificate that does not name the address is refused', async () => {
  // The CA's own certificate names no address.
  const misnamed = await startLocalEtcd([`--cert-file=${ca}`, `--key-file=${ca.replace(/pem$/, 'key')}`]);
  onTestFinished(() => misnamed.stop());
  const error = await failureOf(open(`${misnamed.url}?cacert=${ca}`));
  expect(error.outage).toBe(false);
  expect(error.message).toMatch(/TLS with etcd failed.*127\.0\.0\.1 is not in the cert/);
});

test.each([
  ['a certificate without its key', `cert=${cert}`, /both/],
  ['a key that does not fit the certificate', `cert=${cert}&key=${stranger.key}`, /not usable/],
])('%s is invalid', async (_, query, message) => {
  const error = await failureOf(open(`${server.url}?${query}`));
  expect(error).toMatchObject({ code: 'LOCK_INVALID', message: expect.stringMatching(message) });
});

test('a handshake that never ends does not keep the process alive', async () => {
  server.daemon.freeze();
  onTestFinished(() => server.daemon.resume());
  const { stdout } = await runAlone(
    url,
    'create(url, { timeout: 300 }).catch((error) => console.log(error.code))',
  );
  expect(stdout).toBe('LOCK_UNAVAILABLE\n');
});
