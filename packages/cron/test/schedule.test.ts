import { randomUUID } from 'node:crypto';
import { createMemoryLockProvider, switchable } from '@anylock/core';
import { lockTraitsOf } from '@anylock/core/adapter';
import { schedule } from '@anylock/cron';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
let url;

beforeEach(() => {
  url = `memory:${randomUUID()}`;
  vi.useFakeTimers({ now: new Date('2027-01-01T00:00:30Z'), toFake: ['setTimeout', 'clearTimeout', 'Date'] });
});
afterEach(() => void vi.useRealTimers());

/** Sets the clock a minute at a time, as a host's is after a sleep, which is quicker than firing every timer. */
async function pass(ms) {
  for (let left = ms; left > 0; left -= MINUTE) {
    vi.setSystemTime(Date.now() + MINUTE - 2000);
    await vi.advanceTimersByTimeAsync(2000);
  }
}

async function replica({
  expression = '* * * * *',
  job = () => {},
  wrap = (locks) => locks,
  ...options
} = {}) {
  const locks = wrap(await createMemoryLockProvider(url));
  onTestFinished(() => locks.close({ grace: 0 }));
  const seen = { runs: [], errors: [], skips: [] };
  const time = (tick) => tick.toISOString().slice(11, 16);
  const record = (run) => {
    seen.runs.push(time(run.tick));
    return job(run);
  };
  const ended = schedule(locks, 'job', expression, record, {
    onError: (error, { tick }) => seen.errors.push([time(tick), error.code ?? error.message]),
    onSkip: ({ tick, reason }) => seen.skips.push([time(tick), reason]),
    ...options,
  });
  return { locks, ended, ...seen };
}

const untilAborted = ({ signal }) =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

describe('in Berlin, with replicas that start before and during the change', () => {
  // In UTC both changes are at 01:00.
  test.each([
    ['spring', '30 2 * * *', ['01:00']],
    ['spring', '0 * * * *', ['00:00', '01:00', '02:00']],
    ['spring', '15,45 2 * * *', ['01:00']],
    ['autumn', '30 2 * * *', ['00:30']],
    ['autumn', '30 2,14 * * *', ['00:30']],
    ['autumn', '0 * * * *', ['00:00', '01:00', '02:00']],
  ])('in %s, %s runs at %j UTC', async (season, expression, expected) => {
    vi.setSystemTime(season === 'spring' ? '2027-03-27T23:50:30Z' : '2027-10-30T23:50:30Z');
    const replicas = [];
    for (const length of [45, 30, 90]) {
      replicas.push(await replica({ expression, timezone: 'Europe/Berlin' }));
      await pass(length * MINUTE);
    }
    expect(replicas.flatMap(({ runs }) => runs).sort()).toEqual(expected);
    expect(replicas.flatMap(({ skips, errors }) => [...skips, ...errors])).toEqual([]);
  });
});

test("the default time zone is UTC, whatever the host's", async () => {
  vi.stubEnv('TZ', 'Asia/Kolkata');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { runs } = await replica({ expression: '0/5 0 * * *' });
  await pass(10 * MINUTE);
  expect(runs).toEqual(['00:05', '00:10']);
});

test('a job that throws is reported, no other replica repeats its tick, and the schedule goes on', async () => {
  const job = () => Promise.reject(new Error('boom'));
  const both = [await replica({ job }), await replica({ job })];
  await pass(2 * MINUTE);
  expect(both.flatMap(({ runs }) => runs).sort()).toEqual(['00:01', '00:02']);
  expect(both.flatMap(({ errors }) => errors).sort()).toEqual([
    ['00:01', 'boom'],
    ['00:02', 'boom'],
  ]);
});

test('with no listener a report is a warning, as is a listener that throws', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const { locks } = await replica({
    job: () => Promise.reject(new Error('boom')),
    onError: undefined,
    onSkip: () => Promise.reject(new Error('bang')),
  });
  await pass(MINUTE);
  await locks.acquire('job');
  await pass(MINUTE);
  expect(warn.mock.calls.flat()).toEqual([
    'Tick 2027-01-01T00:01:00.000Z of "job" failed: boom',
    'Tick 2027-01-01T00:02:00.000Z of "job" had a listener that threw: bang',
  ]);
});

test('a job that stops for the signal hands its tick to another replica', async () => {
  const stop = new AbortController();
  const first = await replica({ job: untilAborted, signal: stop.signal });
  const second = await replica();
  await pass(MINUTE);
  expect([first.runs, second.runs]).toEqual([['00:01'], []]);
  stop.abort();
  await first.ended;
  await vi.waitFor(() => expect(second.runs).toEqual(['00:01']));
  expect(first.errors).toEqual([]);
});

test('a replica that starts during a run stands by for it, as in a rolling deploy', async () => {
  const old = await replica({ expression: '1 * * * *', job: untilAborted });
  await pass(10 * MINUTE);
  const fresh = await replica({ expression: '1 * * * *' });
  await pass(MINUTE);
  expect([old.runs, fresh.runs]).toEqual([['00:01'], []]);
  await old.locks.close({ grace: 0 });
  await vi.waitFor(() => expect(fresh.runs).toEqual(['00:01']));
});

test('close lets a running job finish, and its tick is done', async () => {
  let finish;
  let run;
  const job = (given) => new Promise((resolve) => ([run, finish] = [given, resolve]));
  const [first, second] = [await replica({ job }), await replica()];
  await pass(MINUTE);
  const closed = first.locks.close();
  await vi.advanceTimersByTimeAsync(5000);
  expect(run).toMatchObject({ held: true, token: run.lock.token, lock: { name: 'job' } });
  finish();
  await Promise.all([closed, first.ended]);
  await pass(MINUTE);
  expect([first.runs, second.runs, first.errors]).toEqual([['00:01'], ['00:02'], []]);
});

test('a run that outlasts maxHold is aborted and reported, and is not repeated', async () => {
  const options = { job: untilAborted, maxHold: '30s', expression: '1 * * * *' };
  const both = [await replica(options), await replica(options)];
  await vi.advanceTimersByTimeAsync(5 * MINUTE);
  expect(both.flatMap(({ runs }) => runs)).toEqual(['00:01']);
  expect(both.flatMap(({ errors }) => errors)).toEqual([['00:01', 'LOCK_LOST']]);
});

test("a runner that loses the tick's lock just after the job's does not mark the tick as done later", async () => {
  const tickLock = 'job@2027-01-01T00:01:00.000Z';
  const wrap = (locks) => ({
    ...locks,
    runOnce: (name, work, options) =>
      locks.runOnce(name, work, options).finally(() => name === 'job' && locks.forceRelease(tickLock)),
  });
  const { locks, runs, errors } = await replica({ job: untilAborted, expression: '1 * * * *', wrap });
  await pass(MINUTE);
  await locks.forceRelease('job');
  await pass(MINUTE);
  expect(await locks.forget(tickLock)).toBe(false);
  expect([runs, errors]).toEqual([['00:01'], [['00:01', 'LOCK_LOST']]]);
});

test("a tick whose runner could not renew the job's lock alone is run again", async () => {
  let cut = false;
  const job = ({ lock }) => {
    if (!cut) lockTraitsOf(lock).expire();
    cut = true;
  };
  const both = [
    await replica({ job, expression: '1 * * * *' }),
    await replica({ job, expression: '1 * * * *' }),
  ];
  await pass(2 * MINUTE);
  expect(both.map(({ runs }) => runs)).toEqual([['00:01'], ['00:01']]);
  expect(both.flatMap(({ errors }) => errors)).toEqual([['00:01', 'LOCK_LOST']]);
});

test('a run of hours is not repeated by a replica that stood by', async () => {
  const job = () => new Promise((resolve) => setTimeout(resolve, 2 * HOUR));
  const options = { job, expression: '1,2 0 * * *' };
  const both = [await replica(options), await replica(options)];
  await vi.advanceTimersByTimeAsync(2 * HOUR + 5 * MINUTE);
  expect(both.flatMap(({ runs }) => runs)).toEqual(['00:01']);
  expect(both.flatMap(({ skips }) => skips)).toEqual([['00:02', 'overlap']]);
});

test('ticks that came while a job blocked the event loop are skipped', async () => {
  const job = vi.fn().mockImplementationOnce(() => vi.setSystemTime(Date.now() + 2 * MINUTE));
  const { runs, skips } = await replica({ job });
  await pass(2 * MINUTE);
  expect(runs).toEqual(['00:01', '00:04']);
  expect(skips.flat()).toEqual(['00:02', 'overlap', '00:03', 'overlap']);
});

test('a clock that is set back repeats nothing, and after a jump forward only the latest tick runs', async () => {
  const { runs, skips } = await replica();
  await pass(MINUTE);
  vi.setSystemTime('2026-12-31T23:59:30Z');
  await pass(3 * MINUTE);
  vi.setSystemTime('2027-01-01T00:05:30Z');
  await vi.advanceTimersByTimeAsync(1000);
  expect(runs).toEqual(['00:01', '00:02', '00:05']);
  expect(skips.flat()).toEqual(['00:03', 'missed', '00:04', 'missed']);
});

test('a tick is not started once its done-mark may have run out', async () => {
  const { runs, skips } = await replica({ expression: '1 0 1 * *' });
  vi.setSystemTime('2027-01-09T00:00:00Z');
  await pass(MINUTE);
  expect([runs, skips]).toEqual([[], [['00:01', 'missed']]]);
});

test('nothing runs while locks are bypassed', async () => {
  let policy = 'bypass';
  const { runs, errors } = await replica({ wrap: (locks) => switchable(locks, () => policy) });
  await pass(MINUTE);
  expect([runs, errors]).toEqual([[], [['00:01', 'LOCK_UNAVAILABLE']]]);
  policy = 'enforce';
  await vi.advanceTimersByTimeAsync(2000);
  expect(runs).toEqual(['00:01']);
});

test.each([
  [/Cannot read the cron expression "61 \* \* \* \*"/, 'job', '61 * * * *'],
  [/Cannot read the cron expression "daily"/, 'job', 'daily'],
  [/no time in the future/, 'job', '0 0 30 2 *'],
  [/needs a cron expression/, 'job', '2030-01-01T00:00:00'],
  [/needs a cron expression/, 'job', undefined],
  [/name/, '', '@daily'],
  [/480 UTF-8 bytes/, 'x'.repeat(481), '@daily'],
  [/Europe\/Berlin, not "Berlin"/, 'job', '@daily', { timezone: 'Berlin' }],
  [/Unknown option "timeZone"/, 'job', '@daily', { timeZone: 'UTC' }],
  [/onError must be a function/, 'job', '@daily', { onError: true }],
  [/maxHold/, 'job', '@daily', { maxHold: 'long' }],
])('a wrong argument is refused at once: %s', async (message, name, expression, options = undefined) => {
  await using locks = await createMemoryLockProvider(url);
  await expect(schedule(locks, name, expression, () => {}, options)).rejects.toMatchObject({
    code: 'LOCK_INVALID',
    message: expect.stringMatching(message),
  });
});
