import { until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { createRedisLockProvider as connect } from '@anylock/redis';
import { RedisNode, startReplica } from '@anylock/testbed';
import { expect, test } from 'vitest';
import {
  expectToldFirst,
  failure,
  holdOffsOf,
  proxyTo,
  scoped,
  settledNode,
  switchTo,
  untilSettled,
} from './support.js';

const PROMPT_SYNC = 'repl-diskless-sync-delay 0';
const OPTIONS = { ttl: 3000, timeout: 2000 };

/** A master and a replica, with a proxy on the link between them. */
async function startPair() {
  const master = await RedisNode.start({ config: [PROMPT_SYNC] });
  const link = await proxyTo(master);
  const replica = await RedisNode.start({ config: [PROMPT_SYNC, `replicaof 127.0.0.1 ${link.port}`] });
  await until('the replica is in step', async () => (await master.info('slave0'))?.includes('online'));
  await untilSettled(master, replica);
  const promote = (): Promise<unknown> => replica.call('REPLICAOF', 'NO', 'ONE');
  const stop = async (): Promise<void> =>
    void (await Promise.all([master.stop(), replica.stop(), link.close()]));
  return scoped({ master, replica, link, promote, stop });
}

test.concurrent('a promoted replica that missed the grant holds off until the holder is told', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.master.url, { ...OPTIONS, replicaAck: false });
  await until('the replica has the marker', () => pair.replica.call('EXISTS', 'anylock:{db}:marker'));
  pair.link.silence();
  const holder = await locks.acquire('a');
  await Promise.all([pair.master.stop(), pair.promote()]);
  await using rival = await connect(pair.replica.url, { ttl: 2000 });
  await expectToldFirst(holder, rival);
});

test.concurrent('a promoted replica that missed the marker too holds off', async () => {
  await using pair = await startPair();
  pair.link.refuse();
  await until('the master is alone', async () => (await pair.master.info('connected_slaves')) === '0');
  await using locks = await connect(pair.master.url, OPTIONS);
  const holder = await locks.acquire('a');
  await Promise.all([pair.master.stop(), pair.promote()]);
  await using rival = await connect(pair.replica.url, OPTIONS);
  await expectToldFirst(holder, rival);
});

test.concurrent('a master that runs on after its replica was promoted stops renewing and granting', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.master.url, OPTIONS);
  const holder = await locks.acquire('a');
  pair.link.silence();
  await pair.promote();
  await using rival = await connect(pair.replica.url, OPTIONS);
  const toldFirst = expectToldFirst(holder, rival);
  await new Promise((resolve) => locks.on('renewFailed', resolve));
  await using newcomer = await connect(pair.master.url, { ...OPTIONS, timeout: 1500 });
  await expect(newcomer.tryAcquire('b')).rejects.toMatchObject({ code: 'LOCK_UNAVAILABLE' });
  await toldFirst;
});

test.concurrent('a replaced master gives a waiter with a long ttl no lock whose holder has moved on', async () => {
  await using pair = await startPair();
  await using patient = await connect(pair.master.url, { ttl: 600_000, timeout: 2000 });
  await patient.withLock('warm', () => {});
  await using route = await switchTo(pair.master);
  await using locks = await connect(route.url, OPTIONS);
  const holder = await locks.acquire('a');
  await until('the replica has the claim', () => pair.replica.call('EXISTS', 'anylock:{db}:lock:a'));
  await pair.promote();
  route.to(pair.replica);
  await until(
    'it has lapsed on the old master',
    async () => !(await pair.master.call('EXISTS', 'anylock:{db}:lock:a')),
  );
  expect(await failure(patient.tryAcquire('a'))).toMatch(/^refused/);
  expect(holder.held).toBe(true);
});

test.concurrent('a provider that has taken no lock yet still misses a promoted replica', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.master.url, { timeout: 2000 });
  await pair.promote();
  await until('it has seen the master alone', async () =>
    (await diagnose(locks)).findings.some(({ detail }) => detail.includes('no replica')),
  );
  expect(await failure(locks.tryAcquire('a'))).toMatch(/^refused/);
});

test.concurrent('an idle provider ends a doubt once the replica is back', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.master.url, { ttl: 20_000, timeout: 3000 });
  const doubted = (): Promise<number> => pair.master.call('HEXISTS', 'anylock:{db}:marker', 'doubtedAt');
  pair.link.silence();
  expect(await failure(locks.tryAcquire('a'))).toMatch(/^refused/);
  expect(await doubted()).toBe(1);
  pair.link.heal();
  await until('the doubt is off the record', async () => (await doubted()) === 0, 10_000);
});

test.concurrent('locking resumes after a replica has gone for good', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.master.url, OPTIONS);
  const holder = await locks.acquire('a');
  await pair.replica.stop();
  await expectToldFirst(holder, locks);
});

test.concurrent('with replicaAck off, the loss of a replica disturbs no hold', async () => {
  await using pair = await startPair();
  await using locks = await connect(`${pair.master.url}?lock.replicaAck=false`, OPTIONS);
  const holder = await locks.acquire('a');
  await pair.replica.stop();
  for (let round = 0; round < 3; round++) await new Promise((resolve) => locks.on('renewed', resolve));
  await holder.release();
});

test.concurrent('a done-mark has reached the replica when runOnce returns', async () => {
  await using pair = await startPair();
  await using locks = await connect(pair.master.url);
  pair.link.delay(100);
  await locks.runOnce('job', () => {}, { remember: 60_000 });
  expect(await pair.replica.call('EXISTS', 'anylock:{db}:done:job')).toBe(1);
});

test.concurrent('a new namespace does not hold off on a master that was promoted long ago', async () => {
  await using first = await settledNode(PROMPT_SYNC);
  await using promoted = scoped(await startReplica(first));
  await promoted.call('REPLICAOF', 'NO', 'ONE');
  await using _replica = scoped(await startReplica(promoted));
  await until('that is a ttl ago', async () =>
    /age=[3-9]/.test(await promoted.call('CLIENT', 'LIST', 'TYPE', 'replica')),
  );
  await using locks = await connect(promoted.url, { ttl: 2000 });
  const holdOffs = holdOffsOf(locks);
  await locks.withLock('a', () => {});
  expect(holdOffs).toEqual([]);
});

test.concurrent('a URL that leads to a replica is refused, and is no outage', async () => {
  await using master = scoped(await RedisNode.start({ config: [PROMPT_SYNC] }));
  await using replica = scoped(await startReplica(master));
  expect(await failure(connect(replica.url))).toMatch(/^refused: .*is a replica/);
});
