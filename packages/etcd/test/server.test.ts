import { FaultProxy, Trial, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { startLocalEtcd } from '@anylock/testbed';
import { test } from 'vitest';
import { clientOf, failureOf, open, targetOf, times, untilStored } from './support.js';

test.concurrent('holds, the queue and watches survive a crash of the server', async ({
  expect,
  onTestFinished,
}) => {
  const server = await startLocalEtcd();
  onTestFinished(() => server.stop());
  await Trial.run(targetOf(server.url), async (trial) => {
    const [locks, rival] = await Promise.all([
      trial.connect({ ttl: 60_000 }),
      trial.connect({ ttl: 60_000 }),
    ]);
    const lock = await locks.acquire('a');
    const waiter = rival.acquire('a');
    const client = clientOf(server.url);
    await untilStored(client, trial.namespace, 'a', 2).finally(() => client.close());
    await server.daemon.stop();
    await server.daemon.start();
    const watches = (): Promise<number> => server.metric('etcd_debugging_mvcc_watcher_total');
    await until('two providers and one waiter watch again', async () => (await watches()) === 3);
    expect(await rival.tryAcquire('a')).toBeNull();
    await lock.release();
    expect((await waiter).token).toBeGreaterThan(lock.token);
  });
});

test.concurrent('a full quota refuses new locks with its fix, and holds can still be kept, seen and released', async ({
  expect,
  onTestFinished,
}) => {
  const server = await startLocalEtcd([`--quota-backend-bytes=${2 ** 20}`]);
  const client = clientOf(server.url);
  onTestFinished(() => {
    client.close();
    return server.stop();
  });
  await Trial.run(targetOf(server.url), async (trial) => {
    const locks = await trial.connect({ ttl: 4000 });
    const [lock, stuck] = await Promise.all([locks.acquire('a'), locks.acquire('stuck')]);
    const idle = await trial.connect({ ttl: 2000 });
    const refusal = {
      code: 'LOCK_UNAVAILABLE',
      outage: false,
      message: expect.stringMatching(/quota is full.*--auto-compaction-retention/),
    };
    const watches = (): Promise<number> => server.metric('etcd_debugging_mvcc_watcher_total');
    // Nothing compacts, so the history of ordinary use fills it.
    const use = (): Promise<unknown> =>
      Promise.all(times(100, (index) => locks.withLock(String(index).padEnd(500), () => {})));
    expect(await until('a lock is refused', () => failureOf(use()))).toMatchObject(refusal);
    await until('only the holder is awake', async () => (await watches()) === 1);
    const operator = await trial.connect();
    for (const provider of [idle, operator]) {
      expect((await provider.inspect('stuck')).holders).toHaveLength(1);
      expect(await failureOf(provider.acquire('b'))).toMatchObject(refusal);
    }
    expect(await operator.forceRelease('stuck')).toBe(1);
    await until('its holder is told', () => !stuck.held);
    expect((await diagnose(operator)).findings).toContainEqual(
      expect.objectContaining({ detail: expect.stringMatching(/NOSPACE/), fix: expect.any(String) }),
    );
    await new Promise((resolve) => locks.on('renewed', resolve));
    await lock.release();
    expect((await locks.inspect('a')).holders).toEqual([]);

    const { header } = await client.get('any').exec();
    await client.kv.compact({ revision: header.revision, physical: true });
    await client.maintenance.defragment();
    for (const { memberID, alarm } of (await client.maintenance.alarm({ action: 'Get' })).alarms)
      await client.maintenance.alarm({ action: 'Deactivate', memberID, alarm });
    for (const provider of [locks, idle, operator])
      expect(await provider.withLock('b', ({ held }) => held)).toBe(true);
  });
});

test.concurrent('members that answer more slowly than a quarter of the timeout keep their longer limit', async ({
  expect,
  onTestFinished,
}) => {
  const server = await startLocalEtcd();
  const proxy = await FaultProxy.start({ host: '127.0.0.1', port: Number(new URL(server.url).port) });
  onTestFinished(async () => void (await Promise.all([server.stop(), proxy.close()])));
  // Two addresses, since a new connection to a lone member is given longer anyway.
  await using locks = await open(`etcd://127.0.0.1:${proxy.port},localhost:${proxy.port}`);
  // Well over the first limit of 1,250 ms for a round trip, since late timers stretch that on a busy machine.
  proxy.delay(850);
  const use = (name: string): Promise<boolean> => locks.withLock(name, (lock) => lock.held);
  let tries = 0;
  await until('the limit has grown', () => use(`a${tries++}`), 60_000);
  expect([await use('b'), await use('c')]).toEqual([true, true]);
});
