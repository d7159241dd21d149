import { hostTime, Trial, until } from '@anylock/conformance';
import { diagnose } from '@anylock/core/adapter';
import { createSqlLockProvider } from '@anylock/sql';
import {
  mariaDbTopologies,
  postgresTopologies,
  type Server,
  startLocalMariaDb,
  startLocalPostgres,
  startPgBouncer,
  startPostgresPair,
} from '@anylock/testbed';
import { describe, expect, type TestContext, test } from 'vitest';
import { failure, survive, targetFor, withParts } from './support.js';

async function started<T extends Server>(
  start: () => Promise<T>,
  { onTestFinished }: TestContext,
): Promise<T> {
  const server = await start();
  onTestFinished(() => server.stop());
  return server;
}

test.for(Object.entries({ ...postgresTopologies, ...mariaDbTopologies }))(
  '%s keeps one holder through each fault, under load',
  async ([, start], context) => survive(await started(start, context)),
);

test.concurrent.for([
  ['PostgreSQL', startLocalPostgres],
  ['MariaDB', startLocalMariaDb],
] as const)('on %s a hold and a place in the queue outlive every fault', async ([, start], context) => {
  const server = await started(start, context);
  await Trial.run(targetFor(server.url), async (trial) => {
    const options = { ttl: 60_000, timeout: 20_000 };
    const [locks, rival] = await Promise.all([trial.connect(options), trial.connect(options)]);
    const lock = await locks.acquire('a');
    const waiter = rival.acquire('a');
    await trial.untilClaims('a', 1, 1);
    for (const fault of Object.values(server.faults)) await fault();
    expect(await locks.tryAcquire('a')).toBeNull();
    await lock.release();
    expect((await waiter).token).toBeGreaterThan(lock.token);
  });
});

test('behind PgBouncer a wrong password is refused, and the pooler is reported', async (context) => {
  const { url } = await started(startPgBouncer, context);
  const error = await failure(createSqlLockProvider(withParts(url, { password: 'hunter2' })));
  expect(error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false });
  await using locks = await createSqlLockProvider(url);
  expect((await diagnose(locks)).findings.filter(({ fix }) => fix)).toMatchObject([{ subject: 'pooler' }]);
});

describe.concurrent('a promoted standby that missed a grant', () => {
  test.for([
    ['the claim', true],
    ['the tables too', false],
  ] as const)(
    'missing %s, admits nobody until the holder is told, and tokens rise',
    async ([, known], context) => {
      const pair = await started(startPostgresPair, context);
      await Trial.run(targetFor(pair.url), async (trial) => {
        // A rival with a shorter ttl must wait out the holder's, if the standby has heard of it.
        const rival = await trial.connect({ ttl: known ? 1000 : 4000, lazy: true });
        const holder = await trial.spawn({ ttl: 4000, proxy: true, lazy: !known });
        await pair.stallReplication();
        // More tokens than the sequence logs ahead.
        await holder.call('churn', [{ name: 'b', hold: 0, rounds: 40 }]);
        const { token } = await holder.call('acquire', 'a');
        const told = holder.call('told', 'a');
        await holder.call('link', 'silence');
        await pair.promote();
        let holdOff = 0;
        rival.on('holdOff', ({ remaining }) => {
          holdOff ||= remaining;
        });
        const lock = await rival.acquire('a');
        const enteredAt = hostTime();
        expect(await told).toBeLessThan(enteredAt);
        expect(lock.token).toBeGreaterThan(token);
        expect(holdOff).toBeGreaterThan(1000);
        expect(holdOff).toBeLessThanOrEqual(4000);
      });
    },
  );

  test('refuses a try as unavailable, keeps the holds that it knows, and ends those that it does not', async (context) => {
    const pair = await started(startPostgresPair, context);
    await Trial.run(targetFor(pair.url), async (trial) => {
      const locks = await trial.connect({ ttl: 60_000 });
      const kept = await locks.acquire('kept');
      await pair.stallReplication();
      const { signal } = await locks.acquire('missed');
      expect((await failure(createSqlLockProvider(pair.standby.url))).message).toMatch(/primary/);
      await pair.promote();
      const error = await failure(locks.tryAcquire('missed'));
      expect(error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false });
      expect(error.message).toMatch(/failed over/);
      await until('the holder is told', () => signal.aborted);
      await kept.release();
    });
  });

  test('with holdOff off, grants at once and says so', async (context) => {
    const pair = await started(startPostgresPair, context);
    const url = `${pair.url}?lock.holdOff=false`;
    await using holder = await createSqlLockProvider(url);
    await using rival = await createSqlLockProvider(url);
    expect(holder.guarantees.failover).toBe('none');
    await pair.stallReplication();
    expect((await diagnose(holder)).findings.filter(({ fix }) => fix)).toMatchObject([
      { subject: 'replicas' },
    ]);
    await holder.acquire('a');
    await pair.promote();
    expect(await rival.tryAcquire('a')).not.toBeNull();
  });
});
