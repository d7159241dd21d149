import { fork } from 'node:child_process';
import { join } from 'node:path';
import { FaultProxy, scratchNamespace, until } from '@anylock/conformance';
import { connect } from '@anylock/connect';
import { schedule } from '@anylock/cron';
import { startRedis } from '@anylock/testbed';
import { afterAll, expect, test } from 'vitest';

const redis = await startRedis();
afterAll(() => redis.stop());

function urlFor(ttl) {
  const url = new URL(redis.url);
  url.searchParams.set('lock.namespace', scratchNamespace());
  url.searchParams.set('lock.ttl', ttl);
  return url;
}

/** Three processes. The run with an index in `held` lasts until its `finish`, and the others end at once. */
async function fleet({ onTestFinished }, { skews = [0, 0, 0], held = [], ttl = '30s' }) {
  const url = urlFor(ttl).href;
  const events = [];
  const of = (kind) => events.filter(({ event }) => event === kind);
  for (const skew of skews) {
    const child = fork(join(__dirname, 'replica.cjs'), [url, String(skew)], { execArgv: [] });
    onTestFinished(() => void child.kill('SIGKILL'));
    child.on('message', (message) => {
      const finish = () => child.send('finish', () => {});
      const ready = of('ready').length === skews.length;
      const index = ready && message.event === 'start' ? runs().length : undefined;
      events.push({ ...message, child, finish, counted: index !== undefined });
      if (message.event === 'start' && !held.includes(index)) finish();
    });
  }
  const runs = () => of('start').filter(({ counted }) => counted);
  await until('all are ready', () => of('ready').length === skews.length, 60_000);
  const ticks = (kind) => of(kind).map(({ tick }) => tick);
  return { of, runs, ticks };
}

const repeats = (ticks) => ticks.filter((tick, index) => ticks.indexOf(tick) !== index);

test.concurrent('three replicas with skewed clocks run each tick once', async (context) => {
  const { runs, ticks } = await fleet(context, { skews: [-2300, 0, 1600] });
  const first = await until('a run starts', () => runs()[0]);
  // The clocks are under 4 s apart, so by then even the slowest has passed the next three ticks. A count of runs would not
  // show that: after a stall, older ticks can run after the first.
  await until('eight seconds of ticks', () => runs().some(({ tick }) => tick >= first.tick + 8000), 60_000);
  await until('eight ticks have run', () => runs().length >= 8, 60_000);
  const accounted = () => [...ticks('start'), ...ticks('overlap'), ...ticks('missed')];
  for (const later of [1, 2, 3])
    await until(`tick ${later} is accounted for`, () => accounted().includes(first.tick + later * 1000));
  expect(repeats([...ticks('start'), ...ticks('overlap')])).toEqual([]);
  expect(ticks('start').filter((tick) => tick % 1000 !== 0)).toEqual([]);
  expect(ticks('error')).toEqual([]);
});

test.concurrent('ticks during a slow run are skipped, once, also by a replica that comes to them later', async (context) => {
  const { runs, ticks } = await fleet(context, { skews: [-3000, 0, 0], held: [0] });
  const slow = await until('a run starts', () => runs()[0]);
  await until('two ticks are skipped', () => ticks('overlap').filter((tick) => tick > slow.tick).length >= 2);
  expect(runs()).toHaveLength(1);
  slow.finish();
  await until('the slow clock has passed them', () => runs().length >= 6, 60_000);
  expect(repeats([...ticks('start'), ...ticks('overlap')])).toEqual([]);
  expect(runs()[1].token).toBeGreaterThan(slow.token);
});

test.concurrent('the tick of a runner that is killed is taken over by one other replica', async (context) => {
  // The third run, by when every replica's schedule is under way.
  const { runs, ticks } = await fleet(context, { held: [2], ttl: '4s' });
  const killed = await until('a run starts', () => runs()[2], 60_000);
  killed.child.kill('SIGKILL');
  const again = await until('it runs again', () =>
    runs()
      .slice(3)
      .find(({ tick }) => tick === killed.tick),
  );
  expect(again.token).toBeGreaterThan(killed.token);
  await until('the schedule goes on', () => runs().length >= runs().indexOf(again) + 3);
  expect(repeats(ticks('start'))).toEqual([killed.tick]);
});

test.concurrent('a runner that was frozen past its lease reports the loss, and does not run the tick again', async (context) => {
  const { of, runs, ticks } = await fleet(context, { held: [2], ttl: '4s' });
  const frozen = await until('a run starts', () => runs()[2], 60_000);
  frozen.child.kill('SIGSTOP');
  await until('it is taken over', () => repeats(ticks('start')).length > 0);
  frozen.child.kill('SIGCONT');
  frozen.finish();
  const loss = await until('the loss', () => of('error').find(({ tick }) => tick === frozen.tick));
  expect(loss).toMatchObject({ code: 'LOCK_LOST', child: { pid: frozen.child.pid } });
  const count = runs().length;
  await until('the schedule goes on', () => runs().length >= count + 2);
  expect(repeats(ticks('start'))).toEqual([frozen.tick]);
});

/** Two replicas in this process, behind a link that can be cut. */
async function behindLink({ onTestFinished }, expression) {
  const url = urlFor('30s');
  const proxy = await FaultProxy.start({ host: url.hostname, port: Number(url.port) });
  url.port = String(proxy.port);
  const seen = { runs: [], errors: [], missed: [] };
  const replicas = await Promise.all([0, 1].map(() => connect(url, { timeout: 1000 })));
  onTestFinished(async () => {
    await Promise.all(replicas.map((locks) => locks.close({ grace: 0 })));
    await proxy.close();
  });
  proxy.refuse();
  const pattern = expression();
  for (const locks of replicas)
    schedule(locks, 'report', pattern, ({ tick }) => seen.runs.push(tick.getTime()), {
      onError: (error, { tick }) => seen.errors.push([tick.getTime(), error.code]),
      onSkip: ({ tick, reason }) => reason === 'missed' && seen.missed.push(tick.getTime()),
    });
  return { ...seen, proxy, replicas };
}

test.concurrent('a tick that falls in an outage is reported, and runs once when the backend is back', async (context) => {
  let tick;
  const { runs, errors, proxy, replicas } = await behindLink(context, () => {
    tick = Math.ceil(Date.now() / 1000) * 1000 + 3000;
    return `${new Date(tick).getUTCSeconds()} ${new Date(tick).getUTCMinutes()} * * * *`;
  });
  await until('both have failed', () => errors.length === 2);
  expect([runs, errors]).toEqual([[], [0, 1].map(() => [tick, 'LOCK_UNAVAILABLE'])]);
  proxy.heal();
  await until('it runs', () => runs.length > 0);
  await Promise.all(replicas.map((locks) => locks.close()));
  expect(runs).toEqual([tick]);
});

test.concurrent('ticks do not pile up in a long outage', async (context) => {
  const { runs, missed, proxy } = await behindLink(context, () => '* * * * * *');
  await until('both have given up two ticks', () => repeats(missed).length >= 2);
  const givenUp = repeats(missed);
  proxy.heal();
  await until('the schedule goes on', () => runs.length >= 3);
  expect(runs.filter((tick) => givenUp.includes(tick))).toEqual([]);
  expect(repeats(runs)).toEqual([]);
});
