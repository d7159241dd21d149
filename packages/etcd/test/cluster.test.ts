import { Fleet, Trial, until } from '@anylock/conformance';
import type { LockProvider } from '@anylock/core';
import { EtcdCluster, type LocalEtcd } from '@anylock/testbed';
import { Etcd3 } from 'etcd3';
import { afterAll, expect, test } from 'vitest';
import { open, targetOf } from './support.js';

const cluster = await EtcdCluster.start();
afterAll(() => cluster.stop());

/** A provider that tries these members, in this order. */
function connectTo(members: readonly LocalEtcd[], ttl: number): Promise<LockProvider> {
  return open({ hosts: members.map(({ address }) => address) }, { ttl });
}

function allBut(member: LocalEtcd): LocalEtcd[] {
  return cluster.members.filter((other) => other !== member);
}

test.each(['leader', 'follower'] as const)(
  'a holder that reaches only a cut-off %s gains no time from it, and is told before its rival enters',
  async (role) => {
    const ttl = 3000;
    const member = await cluster[role]();
    await using locks = await connectTo([member], ttl);
    await using rival = await connectTo(allBut(member), 20_000);
    const lock = await locks.acquire(role);
    const { signal } = lock;
    const toldFirst = rival.withLock(role, () => signal.aborted);
    await until('the rival waits', async () => (await rival.inspect(role)).waiters.length > 0);
    await cluster.cutOff(member, async () => {
      const cutAt = performance.now();
      let certainUntil = 0;
      await until('the holder is told', () => {
        const now = performance.now();
        if (lock.held) certainUntil = now + lock.remaining;
        return signal.aborted;
      });
      expect(certainUntil).toBeLessThan(cutAt + ttl * 0.9);
      expect(await toldFirst).toBe(true);
    });
  },
);

test.each([
  ['a black-holed', 'blackHole'],
  ['a cut-off', 'cutOff'],
] as const)('calls and watches move from %s follower to another member', async (_, fault) => {
  const member = await cluster.follower();
  const order = [member, ...allBut(member)];
  await using locks = await connectTo(order, 6000);
  await using rival = await connectTo(order, 6000);
  const lock = await locks.acquire(fault);
  const waiter = rival.acquire(fault);
  await until('the rival waits', async () => (await rival.inspect(fault)).waiters.length > 0);
  await cluster[fault](member, async () => {
    await using latecomer = await connectTo(order, 30_000);
    expect(await latecomer.tryAcquire(fault)).toBeNull();
    const watches = async (): Promise<number> => {
      const counts = allBut(member).map((other) => other.metric('etcd_debugging_mvcc_watcher_total'));
      return (await Promise.all(counts)).reduce((sum, count) => sum + count);
    };
    await until('three providers and one waiter watch elsewhere', async () => (await watches()) === 4);
    await lock.release();
    expect((await waiter).held).toBe(true);
  });
});

test('a hold, a place in the queue and a done-mark outlive the leader', async () => {
  const leader = await cluster.leader();
  await using locks = await connectTo([leader, ...allBut(leader)], 20_000);
  await using rival = await connectTo(allBut(leader), 20_000);
  await locks.runOnce('job', () => {}, { remember: 60_000 });
  const lock = await locks.acquire('a');
  const waiter = rival.acquire('a');
  await until('the rival waits', async () => (await rival.inspect('a')).waiters.length > 0);
  await cluster.kill(leader, async () => {
    const later = await until('there is a new leader', () => locks.tryAcquire('b'));
    await lock.release();
    expect((await waiter).token).toBeLessThan(later.token);
    expect(await rival.runOnce('job', () => {}, { remember: 60_000 })).toEqual({
      ran: false,
      reason: 'done',
    });
  });
});

test('after an election, a deposed leader that revokes the leases it knew evicts nobody', async () => {
  const leader = await cluster.leader();
  const others = allBut(leader);
  const client = new Etcd3({ hosts: others.map(({ address }) => address) });
  await using locks = await connectTo(others, 15_000);
  const lock = await locks.acquire('moved');
  const waiter = locks.acquire('moved');
  const leases = async (): Promise<string[]> =>
    (await client.getAll().prefix('anylock/claims/moved/').exec()).kvs.map(({ lease }) => lease);
  const [known] = await until(
    'both claims are stored',
    async () => (await leases()).length === 2 && leases(),
  );
  await cluster.kill(leader, () =>
    until('the claims have moved', async () => !(await leases()).includes(known), 40_000),
  );
  await client.leaseClient.leaseRevoke({ ID: known });
  expect(await leases()).toHaveLength(2);
  await lock.release();
  expect((await waiter).token).toBeGreaterThan(lock.token);
  client.close();
});

test('there is one holder through each fault of the cluster in turn, under load', { timeout: 180_000 }, () =>
  Trial.run(targetOf(cluster.url), async (trial) => {
    const fleet = await Fleet.start(trial, { size: 2 });
    for (const fault of Object.values(cluster.faults)) {
      await fault();
      await fleet.progress();
    }
    expect(await fleet.finish()).toEqual([]);
  }),
);
