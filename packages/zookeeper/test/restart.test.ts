import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FaultProxy, Trial, until } from '@anylock/conformance';
import { startLocalZooKeeper } from '@anylock/testbed';
import { createZooKeeperLockProvider } from '@anylock/zookeeper';
import { afterAll, expect, test } from 'vitest';
import { Layout } from '../dist/layout.js';
import { Admin, rootOf, targetOf, times } from './support.js';

const server = await startLocalZooKeeper({ enforceQuota: true });
afterAll(() => server.stop());
const target = targetOf(server.url);

test('a hold and a place in the queue survive a restart', () =>
  Trial.run(targetOf(server.url, 60_000), async (trial) => {
    const [locks, rival] = await Promise.all([trial.connect(), trial.connect()]);
    const lock = await locks.acquire('a');
    const next = rival.acquire('a');
    await trial.untilClaims('a', 1, 1);
    const before = await rival.inspect('a');
    await server.faults.restart?.();
    expect(await rival.inspect('a')).toEqual(before);
    await lock.release();
    expect((await next).token).toBeGreaterThan(lock.token);
  }));

test('a restart neither lengthens a done-mark nor, with a full quota, ends a hold', () =>
  Trial.run(targetOf(server.url, 30_000), async (trial) => {
    const locks = await trial.connect({ timeout: 30_000 });
    const lock = await locks.acquire('a');
    const remember = 8000;
    const earliest = performance.now() + remember;
    await locks.runOnce('job', () => {}, { remember });
    const latest = performance.now() + remember + 100;
    const quota = `/zookeeper/quota${rootOf(trial.namespace)}`;
    const limit = async (count: number): Promise<void> => {
      await using admin = await Admin.connect(server.url);
      const limits = Buffer.from(`count=-1,bytes=-1=;countHardLimit=${count}`);
      await admin.call('mkdirp', `${quota}/zookeeper_limits`, limits);
      await admin.call('mkdirp', `${quota}/zookeeper_stats`, Buffer.from('count=0,bytes=0'));
      await admin.call('setData', `${quota}/zookeeper_limits`, limits);
    };
    await limit(1);
    await server.faults.restart?.();
    await expect(locks.acquire('b')).rejects.toThrow(/quota/);
    await limit(1_000_000);
    for (let ran = false; !ran; await sleep(100)) {
      const askedAt = performance.now();
      const result = await locks.runOnce('job', () => performance.now(), { remember: 1 });
      if (result.ran) expect(result.value).toBeGreaterThan(earliest);
      else expect(askedAt).toBeLessThan(latest);
      ran = result.ran;
    }
    await limit(1);
    await new Promise((resolve) => locks.on('renewed', resolve));
    await lock.release();
  }));

test('a claim that was given up during a long outage is removed, although its session lives on', () =>
  Trial.run(target, async (trial) => {
    const locks = await trial.connect();
    const lock = await locks.acquire('a');
    await server.daemon.stop();
    await until('the holder is told', () => !lock.held);
    // Core stops withdrawing after one ttl. A restart gives every session a whole ttl again.
    await sleep(trial.ttl * 1.2);
    await server.daemon.start();
    expect((await locks.acquire('a', { wait: trial.ttl * 5 })).token).toBeGreaterThan(lock.token);
  }));

test('a provider recovers from a server that has lost its data, and its holder is told', () =>
  Trial.run(target, async (trial) => {
    const locks = await trial.connect();
    const lock = await locks.acquire('a');
    await server.daemon.stop();
    server.wipe();
    await server.daemon.start();
    await until('it can lock again', () => locks.tryAcquire('a'));
    expect(lock.held).toBe(false);
  }));

test('a holder is told at once when a server with lower limits shortens its session', async ({
  onTestFinished,
}) => {
  const changing = await startLocalZooKeeper();
  onTestFinished(() => changing.stop());
  await using locks = await createZooKeeperLockProvider(changing.url, { ttl: 120_000 });
  const lock = await locks.acquire('a');
  changing.configure('maxSessionTimeout', 4000);
  await changing.faults.restart?.();
  await until('it no longer counts on the long ttl', () => !lock.held, 30_000);
  await locks.withLock('a', ({ token }) => expect(token).toBeGreaterThan(lock.token));
});

// With a short ttl, one slow round of renewals would have these claims refused before they fill the session.
test('a session takes no more claims than the server can remove with it', () =>
  Trial.run(targetOf(server.url, 20_000), async (trial) => {
    const worker = await trial.spawn({ owner: '😀'.repeat(64) });
    const names = times(1500, (index) => `${index}`.padStart(512, '/'));
    const results = await Promise.allSettled(names.map((name) => worker.call('acquire', name)));
    const errors = results.flatMap((result) => (result.status === 'rejected' ? result.reason.message : []));
    expect(errors.length).toBeGreaterThan(0);
    expect(errors.length).toBeLessThan(300);
    for (const message of errors) expect(message).toMatch(/2 MB/);
    await worker.kill();
    await trial.untilClaims(String(names[0]), 0, 0, 2 * trial.ttl);
    // The server must read that transaction back from its log.
    await server.faults.restart?.();
    await trial.untilClaims(String(names[0]), 0);
  }));

test('a queue whose counter is nearly used up drains, and starts again', () =>
  Trial.run(targetOf(server.url, 60_000), async (trial) => {
    const [locks, rival] = await Promise.all([trial.connect(), trial.connect()]);
    const lock = await locks.acquire('a');
    const queue = new Layout('', trial.namespace).queue('a');
    await server.daemon.stop();
    advanceCounter(queue, 2 ** 31 - 1000);
    await server.daemon.start();

    await using admin = await Admin.connect(server.url);
    const next = rival.acquire('a');
    await until('it has been turned away', async () => {
      const stat = await admin.call<{ cversion: number }>('exists', queue);
      // A stat shows twice the counter less the children, in 32 bits.
      return stat.cversion < 0 && stat.cversion > -1990;
    });
    await lock.release();
    expect((await next).token).toBeGreaterThan(lock.token);
    const nodes = await admin.call<string[]>('getChildren', queue);
    expect(nodes.filter((node) => !/^@0{9}\d$/.test(node))).toEqual([expect.stringMatching(/_0{9}\d$/)]);
  }));

/** No request can set a node's counter, so this rewrites the logged creation of its first child. */
function advanceCounter(queue: string, value: number): void {
  const folder = join(server.dataDir, 'version-2');
  for (const file of readdirSync(folder).filter((name) => name.startsWith('log.'))) {
    const log = readFileSync(join(folder, file));
    const found = log.indexOf(`${queue}/`);
    if (found < 0) continue;
    // After the ACL come the ephemeral flag and the parent's counter.
    log.writeInt32BE(value, log.indexOf('anyone', found) + 'anyone'.length + 1);
    // After a 16-byte header, each record is a checksum (8 bytes), a length (4), the body and an end mark (1).
    let start = 16;
    while (start + 12 + log.readInt32BE(start + 8) < found) start += 13 + log.readInt32BE(start + 8);
    log.writeUInt32BE(adler32(log.subarray(start + 12, start + 12 + log.readInt32BE(start + 8))), start + 4);
    writeFileSync(join(folder, file), log);
  }
}

function adler32(bytes: Buffer): number {
  let [low, high] = [1, 0];
  for (const byte of bytes) {
    low = (low + byte) % 65_521;
    high = (high + low) % 65_521;
  }
  return high * 2 ** 16 + low;
}

test('a server that answers more slowly than a sixth of the ttl still grants locks', async () => {
  const slow = await startLocalZooKeeper();
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(slow.url).port) });
  try {
    await using locks = await createZooKeeperLockProvider(`zookeeper://127.0.0.1:${proxy.port}`, {
      ttl: 3000,
      timeout: 50_000,
    });
    proxy.delay(300);
    expect(await locks.withLock('a', (lock) => lock.held)).toBe(true);
  } finally {
    await Promise.all([proxy.close(), slow.stop()]);
  }
});
