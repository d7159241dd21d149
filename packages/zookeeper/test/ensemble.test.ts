import { setTimeout as sleep } from 'node:timers/promises';
import { conformanceTests, Fleet, hostTime, Trial, until } from '@anylock/conformance';
import { diagnose, type StoreHost } from '@anylock/core/adapter';
import { freePort, startZooKeeperEnsemble, type ZooKeeperMember } from '@anylock/testbed';
import { createZooKeeperLockProvider as open } from '@anylock/zookeeper';
import { afterAll, afterEach, expect, test } from 'vitest';
import { Cluster } from '../dist/cluster.js';
import { readTarget } from '../dist/config.js';
import { enqueue, FOR_ANYONE } from '../dist/operations.js';
import { Admin, targetOf, times } from './support.js';

const ensemble = await startZooKeeperEnsemble();
afterAll(() => ensemble.stop());
afterEach(() => ensemble.heal());

function urlOf({ port }: ZooKeeperMember): string {
  return `zookeeper://127.0.0.1:${port}`;
}

test('an ensemble is told from a standalone server', async () => {
  await using locks = await open(ensemble.url);
  expect((await diagnose(locks)).findings).toContainEqual({
    subject: 'ensemble',
    detail: 'an ensemble, of which the URL names 3',
  });
});

test('a ttl under two ticks is refused, since a follower could not report in time', async () => {
  expect(await open(ensemble.url, { ttl: 399 }).catch((error) => error)).toMatchObject({
    outage: false,
    message: expect.stringMatching(/tickTime of 200 ms.*400 ms or more/),
  });
  await using locks = await open(ensemble.url);
  const ticks = (await diagnose(locks)).findings.find(({ subject }) => subject === 'ticks');
  expect(ticks).toEqual({ subject: 'ticks', detail: expect.stringContaining('200 ms') });
  await using unsure = await open(`${ensemble.url},127.0.0.1:${await freePort()}`);
  expect((await diagnose(unsure)).findings).toContainEqual(
    expect.objectContaining({ subject: 'ticks', unseen: true }),
  );
});

test('renewals that a follower confirms, but has not yet reported, do not move the lease', async () => {
  const { leader, followers } = await ensemble.roles();
  const ttl = 4000;
  const host = {
    ttl,
    timeout: 20_000,
    renewTimeout: 20_000,
    now: () => performance.now(),
    wakeAll() {},
    progress() {},
  } as StoreHost;
  const listener = { hasClaims: () => true, changed: () => {}, abandoned() {} };
  const cluster = new Cluster(readTarget(urlOf(followers[0])).config, host, '/', listener);
  await using admin = await Admin.connect(urlOf(leader));
  const { connection } = await cluster.connect();
  const { created } = await connection.write([enqueue('/probe', FOR_ANYONE, '')]);

  await sleep(ttl / 2);
  const renewedAt = host.now();
  await cluster.renew();
  const { lease } = await cluster.renew();
  ensemble.isolate(followers[0]);
  await until('the session has expired', async () => !(await admin.call('exists', created[0])));
  expect(host.now()).toBeGreaterThan(lease.from + lease.ttl);
  // A ping may have come just in time, but the client cannot know that.
  expect(lease.from).toBeLessThan(renewedAt);
  await cluster.close();
});

test('with several servers too, a pause or a freeze of the client is no outage', async () => {
  const cases = conformanceTests(targetOf(ensemble.url)).filter(({ name }) =>
    /long freeze|stage of connecting/.test(name),
  );
  expect(cases).toHaveLength(3);
  await Promise.all(cases.map(({ run }) => run()));
});

test('after a pause of most of a ttl, one renewal gives a lease that can be used', async () => {
  const ttl = 60_000;
  let paused = 0;
  const now = () => performance.now() + paused;
  const host = { ttl, timeout: 20_000, renewTimeout: 20_000, now, wakeAll() {}, progress() {} } as StoreHost;
  const listener = { hasClaims: () => false, changed: () => {}, abandoned() {} };
  const cluster = new Cluster(readTarget(ensemble.url).config, host, '/', listener);
  const { session } = await cluster.connect();
  paused = ttl * 0.8;
  const thawedAt = now();
  expect(await cluster.renew()).toBe(session);
  expect(session.lease.from).toBeGreaterThanOrEqual(thawedAt);
  await cluster.close();
});

test.each(['follower', 'leader'])(
  'holders on a %s that is cut off are told before their rivals enter',
  async (role) => {
    const { leader, followers } = await ensemble.roles();
    const victim = role === 'leader' ? leader : followers[0];
    const options = { namespace: role, ttl: 4000 };
    await using rival = await open(urlOf(followers[1]), { ...options, ttl: 60_000 });
    // Each is at another point between two renewals when the cut comes.
    const holders = await Promise.all(
      times(6, async (index) => {
        await sleep(index * 220);
        const locks = await open(urlOf(victim), options);
        const lock = await locks.acquire(`name-${index}`);
        const told = new Promise<number>((resolve) =>
          lock.signal.addEventListener('abort', () => resolve(hostTime())),
        );
        return { locks, lock, told, entered: rival.withLock(lock.name, hostTime) };
      }),
    );
    await sleep(options.ttl / 2);
    expect(holders.every(({ lock }) => lock.held)).toBe(true);
    ensemble.isolate(victim);
    for (const { told, entered } of holders) expect(await told).toBeLessThan(await entered);
    ensemble.heal();
    await Promise.all(holders.map(({ locks }) => locks.close()));
  },
);

test('holds move to another member when theirs is cut off, and outlast the death of the leader', async () => {
  const { followers } = await ensemble.roles();
  const ttl = 20_000;
  // Each starts at a random member.
  const providers = await Promise.all(times(9, () => open(ensemble.url, { namespace: 'moving', ttl })));
  const held = await Promise.all(providers.map((locks, index) => locks.acquire(`name-${index}`)));
  const renewed = async (): Promise<void> => {
    const soFar = held.map((lock) => performance.now() + lock.remaining + 100);
    await until('each lease has moved on', () =>
      held.every((lock, index) => !lock.held || performance.now() + lock.remaining > Number(soFar[index])),
    );
    expect(held.filter((lock) => !lock.held)).toEqual([]);
  };
  ensemble.isolate(followers[0]);
  await renewed();
  ensemble.heal();
  await ensemble.faults['killed leader']?.();
  await renewed();
  await Promise.all(held.map((lock) => lock.release()));
  await Promise.all(providers.map((locks) => locks.close()));
});

test(
  'there is one holder through each fault in turn, under load',
  () =>
    Trial.run(targetOf(ensemble.url), async (trial) => {
      const fleet = await Fleet.start(trial, { proxy: false });
      for (const fault of Object.values(ensemble.faults)) {
        await fault();
        await fleet.progress();
      }
      expect(await fleet.finish()).toEqual([]);
    }),
  180_000,
);
