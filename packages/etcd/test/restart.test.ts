import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { conformanceTests, FaultProxy, hostTime, until } from '@anylock/conformance';
import type { Lock, LockProvider } from '@anylock/core';
import { EtcdCluster, type LocalEtcd, releasedModule, startLocalEtcd } from '@anylock/testbed';
import { expect, test } from 'vitest';
import { clientOf, failureOf, open, runAlone, targetOf, times } from './support.js';

const QUOTA = [`--quota-backend-bytes=${2 ** 20}`];
const HOUR = 3_600_000;
const remember = 20_000;

async function restart({ daemon }: LocalEtcd): Promise<void> {
  await daemon.stop();
  await daemon.start();
}

/** Makes the leader hand over, which is an election with no pause. */
async function elect(cluster: EtcdCluster): Promise<void> {
  const [leader, follower] = [await cluster.leader(), await cluster.follower()];
  const [from, to] = [clientOf(leader.url), clientOf(follower.url)];
  await from.maintenance.moveLeader({ targetID: (await to.maintenance.status()).header.member_id });
  from.close();
  to.close();
}

/** Marks `job` from a process that then exits, and whose clock is wrong by `skew`. Says when, at least and at most. */
async function markAlone(url: string, skew: number): Promise<[number, number]> {
  const { stdout } = await runAlone(
    url,
    `const { now } = Date; Date.now = () => now() + ${skew};
    const time = () => Number(process.hrtime.bigint()) / 1e6;
    create(url, { timeout: 30_000 }).then(async (locks) => {
      const { value } = await locks.runOnce('job', time, { remember: ${remember} });
      console.log(JSON.stringify([value, time()]));
      await locks.close();
    })`,
  );
  return JSON.parse(stdout);
}

/**
 * Strikes `fault` every few seconds, and after each asks from a new provider until just before the next. The
 * answers themselves give the bounds, so a slow machine cannot fail this.
 */
async function expectEndOnTime(url: string, skew: number, fault: () => Promise<void>): Promise<void> {
  const [from, to] = await markAlone(url, skew);
  for (;;) {
    await fault();
    await using locks = await until('it connects', () => open(url, { timeout: 30_000 }));
    for (const next = performance.now() + 5000; performance.now() < next; await sleep(250)) {
      const askedAt = hostTime();
      const result = await locks.runOnce('job', hostTime, { remember: 1, wait: 60_000 });
      if (result.ran) return expect(result.value).toBeGreaterThan(from + remember);
      expect(askedAt).toBeLessThan(to + remember + 5000);
    }
  }
}

// Here, since it mostly waits, as the rest do.
test.concurrent('with several members too, a pause or a freeze of the client is no outage', async ({
  onTestFinished,
}) => {
  const cluster = await EtcdCluster.start();
  onTestFinished(() => cluster.stop());
  const cases = conformanceTests(targetOf(cluster.url)).filter(({ name }) =>
    /long freeze|stage of connecting/.test(name),
  );
  expect(cases).toHaveLength(3);
  await Promise.all(cases.map(({ run }) => run()));
});

test.concurrent('a stale connection is replaced within a call, also after an earlier outage', async ({
  onTestFinished,
}) => {
  const server = await startLocalEtcd();
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(server.url).port) });
  onTestFinished(async () => void (await Promise.all([server.stop(), proxy.close()])));
  await using locks = await open(`etcd://127.0.0.1:${proxy.port}`, { ttl: 120_000 });
  proxy.silence();
  // Long enough for two connections to be given up, which takes the limit to the whole timeout.
  for (let call = 0; call < 2; call++) await failureOf(locks.inspect('a'));
  proxy.heal();
  await until('it is served again', () => locks.inspect('a'));
  // Only reads, and more round trips than the renewal that was held up still needs.
  for (let call = 0; call < 20; call++) await locks.inspect('a');
  proxy.forget();
  expect(await locks.tryAcquire('a')).not.toBeNull();
});

test.concurrent.for([HOUR, -HOUR])(
  "a done-mark ends on time through repeated restarts, though its writer's clock is off by %i ms",
  async (skew, { onTestFinished }) => {
    const server = await startLocalEtcd();
    onTestFinished(() => server.stop());
    await expectEndOnTime(server.url, skew, () => restart(server));
  },
);

test.concurrent('a done-mark ends on time through repeated elections, with a listed member silent', async ({
  onTestFinished,
}) => {
  const cluster = await EtcdCluster.start();
  const silent = await FaultProxy.start({ host: '127.0.0.1', port: 1 });
  silent.silence();
  onTestFinished(async () => void (await Promise.all([cluster.stop(), silent.close()])));
  await expectEndOnTime(`${cluster.url},127.0.0.1:${silent.port}`, 0, () => elect(cluster));
});

/** One more address for the server. It tells the time wrongly by `skew()`, or not at all. */
async function addressWithClock({ url }: LocalEtcd, skew: () => number | undefined) {
  const front = createServer((socket) =>
    socket
      .on('error', () => {})
      .once('data', (request) => {
        if (String(request).startsWith('GET')) {
          const ms = skew();
          const date = ms === undefined ? '' : `Date: ${new Date(Date.now() + ms).toUTCString()}\r\n`;
          socket.end(`HTTP/1.1 200 OK\r\n${date}\r\n`);
          return;
        }
        const upstream = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => socket.destroy());
        upstream.write(request);
        socket.pipe(upstream).pipe(socket);
      }),
  );
  await once(front.listen(0, '127.0.0.1'), 'listening');
  return { address: `127.0.0.1:${(front.address() as AddressInfo).port}`, close: () => front.close() };
}

test.concurrent.for([
  { what: 'goes from slow to fast', written: [0, -HOUR], read: [0, HOUR], asks: 4 },
  {
    what: 'is slow, and the only one to answer the writer',
    written: [-HOUR],
    read: [undefined, 0, 0],
    asks: 3,
  },
  {
    what: 'is fast, and the only one to answer the reader',
    written: [0, 0],
    read: [undefined, undefined, HOUR],
    asks: 5,
  },
])(
  'a done-mark does not end early when one clock $what',
  async ({ written, read, asks }, { onTestFinished }) => {
    const server = await startLocalEtcd();
    onTestFinished(() => server.stop());
    let skews: (number | undefined)[] = written;
    let asked = 0;
    const members = await Promise.all(
      times(read.length, (index) =>
        addressWithClock(server, () => {
          asked++;
          return skews[index];
        }),
      ),
    );
    for (const { close } of members) onTestFinished(() => void close());
    await using locks = await open(`etcd://${members.map(({ address }) => address)}`, { timeout: 30_000 });
    const run = () => locks.runOnce('job', () => {}, { remember: HOUR / 2 });
    expect((await run()).ran).toBe(true);
    await restart(server);
    skews = read;
    expect(await run()).toEqual({ ran: false, reason: 'done' });
    expect(asked).toBeGreaterThanOrEqual(asks);
  },
);

test.concurrent('0.1.0 and this version read the marks of each other after a restart', async ({
  onTestFinished,
}) => {
  const server = await startLocalEtcd();
  onTestFinished(() => server.stop());
  await using old: LockProvider = await require(await releasedModule()).connect(server.url, {
    timeout: 30_000,
  });
  await using locks = await open(server.url, { timeout: 30_000 });
  const ran = async (provider: LockProvider, name: string): Promise<boolean> =>
    (await provider.runOnce(name, () => {}, { remember: HOUR })).ran;
  expect([await ran(old, 'old'), await ran(locks, 'new')]).toEqual([true, true]);
  await restart(server);
  expect([await ran(locks, 'old'), await ran(old, 'new')]).toEqual([false, false]);
});

async function fillQuota(locks: LockProvider): Promise<void> {
  const use = (): Promise<unknown> =>
    Promise.all(times(100, (index) => locks.withLock(String(index).padEnd(500), () => {})));
  const refusal = await until('a lock is refused', () => failureOf(use()), 60_000);
  expect(refusal.message).toMatch(/quota is full/);
}

/** Only a renewal that is sent from now on can do this. */
async function expectRenewed(lock: Lock): Promise<void> {
  const deadline = performance.now() + lock.remaining;
  await until(
    'it is renewed or lost',
    () => !lock.held || performance.now() + lock.remaining > deadline + 1000,
    60_000,
  );
  expect(lock.held).toBe(true);
}

test.concurrent('a hold and a place in the queue are kept when the quota is full and etcd restarts', async ({
  onTestFinished,
}) => {
  const server = await startLocalEtcd(QUOTA);
  onTestFinished(() => server.stop());
  await using locks = await open(server.url);
  await using rival = await open(server.url);
  const lock = await locks.acquire('a');
  const waiter = rival.acquire('a', { wait: Infinity });
  waiter.catch(() => {});
  await until('the rival waits', async () => (await rival.inspect('a')).waiters.length > 0);
  await fillQuota(locks);
  for (let round = 0; round < 2; round++) {
    await restart(server);
    await expectRenewed(lock);
  }
  await lock.release();
  expect((await waiter).token).toBeGreaterThan(lock.token);
});

test.concurrent('with a full quota a hold outlives an election, unless a former leader may be stalled', async ({
  onTestFinished,
}) => {
  const cluster = await EtcdCluster.start(QUOTA);
  onTestFinished(() => cluster.stop());
  await using locks = await open(cluster.url, { ttl: 15_000 });
  const lock = await locks.acquire('a');
  await fillQuota(locks);
  await elect(cluster);
  await expectRenewed(lock);

  // On waking it could revoke the lease, and no other lease is to be had.
  await cluster.blackHole(await cluster.leader(), () =>
    until('the holder is told', () => !lock.held, 15_000),
  );
});
