import { setImmediate as nextTurn } from 'node:timers/promises';
import { ServerProof } from '@anylock/core/adapter';
import { expect, test } from 'vitest';

function setUp(hostName?: string) {
  const host = { ttl: 30_000, renewTimeout: 5000, time: 10_000, now: () => host.time };
  const dials: ((sameServer: boolean) => void)[] = [];
  const proof = new ServerProof(host, hostName, () => new Promise((resolve) => dials.push(resolve)));
  return { host, dials, proof };
}

test.for([
  [undefined, 10_000],
  ['10.0.0.1', 10_000],
  ['db.example.com', 5000],
] as const)('behind %s, a lease counts from the dial less any allowance', async ([hostName, from]) => {
  const { host, dials, proof } = setUp(hostName);
  const refreshed = proof.refresh(host.time);
  host.time += 100;
  dials[0](true);
  await refreshed;
  expect([proof.lease(host.time).from, proof.lease(1000).from]).toEqual([from, 1000]);
});

test('callers share a dial until it has hung for as long as a renewal may take', async () => {
  const { host, dials, proof } = setUp();
  void proof.refresh(0);
  void proof.refresh(0);
  expect(dials).toHaveLength(1);
  host.time += host.renewTimeout;
  const retry = proof.refresh(0);
  dials[1](true);
  await retry;
  expect(proof.provenAt).toBe(host.time);
});

test('a slow dial that is recent enough serves those who wait for a later one', async () => {
  const { host, dials, proof } = setUp();
  void proof.refresh(0);
  host.time += host.renewTimeout;
  const retry = proof.refresh(0).then(() => 'served');
  dials[0](true);
  expect(await Promise.race([retry, nextTurn('waiting')])).toBe('served');
});

test('a hung dial that succeeds after a later one has reached another server is no evidence', async () => {
  const { host, dials, proof } = setUp();
  const hung = proof.refresh(0);
  host.time += host.renewTimeout;
  const retry = proof.refresh(0);
  dials[1](false);
  await retry;
  dials[0](true);
  await hung;
  expect(proof).toMatchObject({ replaced: true, provenAt: -Infinity });
});

test('once a dial has reached another server, no evidence counts', async () => {
  const { host, dials, proof } = setUp();
  proof.reached(1);
  const refreshed = proof.refresh(host.time);
  dials[0](false);
  await refreshed;
  proof.reached(host.time);
  proof.vouched(host.time);
  expect(proof).toMatchObject({ replaced: true, provenAt: 1 });
});
