import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { statistics } from '../src/api/traits.js';
import { DueOrder } from '../src/engine/due-order.js';
import { Endings } from '../src/engine/endings.js';
import { Engine } from '../src/engine/engine.js';
import { ENGINE } from '../src/engine/port.js';
import { bridge } from '../src/recipes/bridge.js';
import { withLocks } from '../src/recipes/with-locks.js';
import { hrtime } from '../src/util/elapsed.js';
import { backlogged, hasCode, refused } from '../src/util/errors.js';
import { FakeClock } from './support/fake-clock.js';
import { scripted, watch } from './support/scripted.js';

const REMEMBER = { remember: '1h' };
const kinds = (outcomes) => [...new Set(outcomes)].sort();
const outcomeOf = (error) => (/behind this provider's/.test(error.message) ? 'backlog' : error.code);

/** Answers `size` claims, and two other requests, in each round trip. The timeout is 1 s. */
function distant({
  roundTrip = 50,
  size = 2,
  inFlight = 1,
  state = 'granted',
  timeout = 1000,
  clock = new FakeClock(),
  ttl = 600_000,
  extra = {},
} = {}) {
  const later = (answer) => clock.sleep(roundTrip).then(() => answer);
  const answer = ({ op, claim }) => {
    if (op === 'withdraw') return { state: 'withdrawn' };
    return state === 'waiting' && !claim.queue ? { state: 'busy' } : { state, token: 1 };
  };
  const store = {
    batching: { size, inFlight, asking: 2 },
    apply: (requests) => later(requests.map(answer)),
    renew: async (claims) => claims.map(() => ({ state, token: 1 })),
    read: () => later([]),
    marked: () => later(false),
    mark: () => later(),
    ...extra,
  };
  return scripted({ ttl, timeout }, store, clock);
}

/** Starts calls, and notes for each how and after how many ms its wait ended. `start` gets a name and the work. */
function timing(clock, start) {
  const ends = [];
  let serial = 0;
  const call = () => {
    const [startedAt, index] = [clock.now(), serial++];
    const end = (how) => {
      ends[index] ??= { how, after: clock.now() - startedAt };
    };
    ends.push(undefined);
    start(`name-${index}`, () => end('entered')).then(
      () => end('busy'),
      (error) => end(outcomeOf(error)),
    );
  };
  return {
    /** Fifty a second. */
    async stream(count) {
      while (serial < count) {
        call();
        await clock.advance(20);
      }
      await clock.advance(2000);
    },
    entered: (from, to) => ends.slice(from, to).filter(({ how }) => how === 'entered').length,
    burst: (count) => Array.from({ length: count }, call),
    outcomes: () => kinds(ends.map((end) => end?.how ?? 'pending')),
    longest: () => ends.reduce((longest, end) => Math.max(longest, end?.after ?? Infinity), 0),
  };
}

const CALLS = {
  withLock: (locks, wait) => (name, work) => locks.withLock(name, work, { wait }),
  runOnce: (locks, wait) => (name, work) => locks.runOnce(name, work, { ...REMEMBER, wait }),
  'runOnce with a key': (locks, wait) => (name, work) =>
    locks.runOnce(name, work, { ...REMEMBER, key: 'key', wait }),
  withLocks: (locks, wait) => (name, work) => withLocks(locks, [`${name}a`, `${name}b`], work, { wait }),
};

/** The recipes read the system's clock. */
const following = (clock) => vi.spyOn(performance, 'now').mockImplementation(() => clock.now());

describe.for(Object.keys(CALLS))('%s', (kind) => {
  test.for([
    [0, 2],
    [0, 100],
    [700, 2],
    [700, 100],
  ])('ends by its wait of %i and its timeout, behind batches of %i', async ([wait, size]) => {
    const { locks, clock } = await distant({ size });
    using _ = following(clock);
    const calls = timing(clock, CALLS[kind](locks, wait));
    for (let wave = 0; wave < 12; wave++) {
      calls.burst(wave === 0 ? 2 : 3 * size);
      await clock.advance(100);
    }
    calls.burst(30 * size);
    await clock.advance(20_000);
    expect(calls.outcomes()).toEqual(['backlog', 'entered']);
    expect(calls.longest()).toBeLessThanOrEqual(wait + 1000);
    expect(statistics(locks)).toMatchObject({ held: 0, waiting: 0 });
  });
});

test.for(Object.keys(CALLS))(
  '%s still gets in while more calls keep coming than the store can answer',
  async (kind) => {
    const { locks, clock } = await distant();
    const calls = timing(clock, CALLS[kind](locks, 0));
    await calls.stream(1000);
    // In these ten seconds the store has time for at least 100.
    expect(calls.entered(400, 900)).toBeGreaterThan(65);
    expect(calls.longest()).toBeLessThanOrEqual(1000);
  },
);

test.for([3, 5])('withLocks of %i names gets in as well', async (count) => {
  const { locks, clock } = await distant();
  const names = (name) => Array.from({ length: count }, (_, index) => `${name}/${index}`);
  const calls = timing(clock, (name, work) => withLocks(locks, names(name), work, { wait: 0 }));
  await calls.stream(600);
  expect(calls.entered(200, 500)).toBeGreaterThan(10);
  expect(calls.longest()).toBeLessThanOrEqual(1000);
});

test.for(['withLock', 'runOnce', 'runOnce with a key'])('%s on a bridge gets in as well', async (kind) => {
  const { locks: old, clock } = await distant();
  const { locks: next } = await distant({ clock });
  const calls = timing(clock, CALLS[kind](bridge(old, next), 0));
  await calls.stream(600);
  expect(calls.entered(200, 500)).toBeGreaterThan(30);
  expect(calls.longest()).toBeLessThanOrEqual(1000);
});

test.for(Object.keys(CALLS))(
  '%s ends in time though its withdrawal is slow and timers are late',
  async (kind) => {
    const clock = new FakeClock();
    // Only the short ones, since the pause meter would count its own as a block.
    clock.after = (ms, run) => FakeClock.prototype.after.call(clock, ms > 0 && ms < 100 ? ms + 5 : ms, run);
    let serial = 0;
    const later = (answer) => clock.sleep(serial++ % 3 === 0 ? 400 : 100).then(() => answer);
    const stored = new Set();
    const answer = ({ op, claim }) => {
      stored[op === 'withdraw' ? 'delete' : 'add'](claim.id);
      return op === 'withdraw' ? { state: 'withdrawn' } : { state: 'granted', token: 1 };
    };
    const extra = { apply: (requests) => later(requests.map(answer)), marked: () => later(false) };
    const { locks } = await distant({ clock, inFlight: 2, extra });
    using _ = following(clock);
    const calls = timing(clock, CALLS[kind](locks, 300));
    await calls.stream(300);
    expect(calls.outcomes()).toEqual(['backlog', 'entered']);
    expect(calls.longest()).toBeLessThanOrEqual(1300);
    await clock.advance(5000);
    expect([...stored]).toEqual([]);
  },
);

test('a runOnce on a busy name ends by its timeout too', async () => {
  const { locks, clock } = await distant({ state: 'waiting', size: 4 });
  const calls = timing(clock, CALLS.runOnce(locks, 0));
  calls.burst(200);
  await clock.advance(5000);
  expect(calls.outcomes()).toEqual(['backlog', 'busy']);
  expect(calls.longest()).toBeLessThanOrEqual(1000);
});

test('both halves of a bridge share one timeout behind a backlog', async () => {
  const { locks: old, clock } = await distant();
  const { locks: next } = await distant({ clock });
  using _ = following(clock);
  const calls = timing(clock, CALLS.withLock(bridge(old, next), 0));
  // A call on the same name keeps the second half from going first.
  const others = timing(clock, (name) => next.acquire(`name-${199 - name.slice(5)}`));
  others.burst(200);
  calls.burst(20);
  await clock.advance(5000);
  expect(calls.outcomes()).toEqual(['backlog']);
  expect(calls.longest()).toBeLessThanOrEqual(1000);
});

describe('so many calls that it takes a while to reject them', () => {
  const FAST = { roundTrip: 5, timeout: 100 };

  test.for(Object.keys(CALLS))('of %s have all ended in time', async (kind) => {
    const { locks, clock } = await distant({ ...FAST, size: 20 });
    using _ = following(clock);
    const calls = timing(clock, CALLS[kind](locks, 300));
    calls.burst(8000);
    await clock.advance(1000);
    expect(calls.outcomes()).toEqual(['backlog', 'entered']);
    expect(calls.longest()).toBeLessThanOrEqual(400);
  });

  test('get no stack only while the rejections are far behind', async () => {
    const { locks, clock } = await distant({ timeout: 5000 });
    const limit = Error.stackTraceLimit;
    const calls = Array.from({ length: 6000 }, (_, index) => watch(locks.tryAcquire(`name-${index}`)));
    await clock.advance(5000);
    const errors = calls.flatMap(({ error }) => error ?? []);
    const bare = errors.filter(({ stack }) => !stack.includes('\n'));
    expect(bare.length).toBeGreaterThan(0);
    expect(errors.length - bare.length).toBeGreaterThanOrEqual(3000);
    expect(bare[0]).toMatchObject({ name: 'LockError', code: 'LOCK_UNAVAILABLE', outage: false });
    expect([new Set(bare.map(({ lockName }) => lockName)).size, Error.stackTraceLimit]).toEqual([
      bare.length,
      limit,
    ]);
  });

  test('on one busy name get no stack only then, too', async () => {
    const { locks, clock } = await distant({ timeout: 5000, size: 100, state: 'waiting' });
    const calls = Array.from({ length: 6000 }, () => watch(locks.acquire('a', { wait: 500 })));
    await clock.advance(2000);
    const bare = calls.filter(({ error }) => !error.stack.includes('\n'));
    expect(bare.length).toBeGreaterThan(0);
    expect(bare.length).toBeLessThanOrEqual(3000);
    expect(kinds(calls.map(({ error }) => `${error.name} ${error.code} ${error.lockName}`))).toEqual([
      'LockError LOCK_TIMEOUT a',
    ]);
  });

  test('on one busy name make no claim once their wait is over', async () => {
    let adds = 0;
    const answer = ({ op }) => {
      if (op === 'add') adds++;
      return op === 'withdraw' ? { state: 'withdrawn' } : { state: 'waiting', token: 1 };
    };
    const extra = { apply: async (requests) => requests.map(answer) };
    const { locks, clock } = await distant({ timeout: 5000, size: 100, state: 'waiting', extra });
    const calls = timing(clock, (_, work) => locks.withLock('a', work, { wait: 500 }));
    calls.burst(6000);
    const patient = watch(locks.acquire('a', { wait: Infinity }));
    await clock.advance(2000);
    expect([calls.outcomes(), patient, adds]).toEqual([['LOCK_TIMEOUT'], {}, 32 + 1]);
  });

  test('on one busy name have all ended in time', async () => {
    const { locks, clock } = await distant({ ...FAST, timeout: 40, size: 100, state: 'waiting' });
    const calls = timing(clock, (_, work) => locks.withLock('a', work, { wait: 500 }));
    calls.burst(8000);
    await clock.advance(1000);
    expect(calls.outcomes()).toEqual(['LOCK_TIMEOUT', 'backlog']);
    expect(calls.longest()).toBeLessThanOrEqual(540);
  });

  test.for([6, 8])('on one busy name do so too if each took %i µs to start', async (took) => {
    // Time passes while the engine works, at about a real processor's pace.
    const clock = Object.assign(new FakeClock(), { now: () => (clock.time += 0.0005) });
    const { locks } = await distant({ clock, roundTrip: 1, timeout: 200, size: 100, state: 'waiting' });
    locks.on('failed', () => (clock.time += 0.012));
    const calls = timing(clock, (_, work) => {
      clock.time += took / 1000;
      return locks.withLock('a', work, { wait: 200 });
    });
    calls.burst(20_000);
    await clock.advance(1000);
    expect(calls.outcomes().filter((how) => how !== 'backlog')).toEqual(['LOCK_TIMEOUT']);
    expect(calls.longest()).toBeLessThanOrEqual(400);
  });

  test.for(['withLock', 'runOnce'])('of %s end in time if the holder is slow to look up', async (kind) => {
    const extra = { read: () => clock.sleep(990).then(() => []) };
    const { locks, clock } = await distant({ roundTrip: 5, size: 100, state: 'waiting', extra });
    using _ = following(clock);
    locks.on('failed', () => (clock.time += 0.02));
    const calls = timing(clock, (_, work) => CALLS[kind](locks, 500)('a', work));
    calls.burst(6000);
    await clock.advance(3000);
    expect(calls.outcomes()).toEqual([kind === 'runOnce' ? 'busy' : 'LOCK_TIMEOUT']);
    expect(calls.longest()).toBeLessThanOrEqual(1500);
  });

  test('on as many busy names look up only so many holders', async () => {
    const holder = { id: 'rival', owner: 'rival', mode: 'exclusive', since: 0, token: 1 };
    const read = vi.fn(() => clock.sleep(1).then(() => [holder]));
    const { locks, clock } = await distant({
      roundTrip: 1,
      size: 1000,
      state: 'waiting',
      timeout: 5000,
      extra: { read },
    });
    const calls = Array.from({ length: 6000 }, (_, index) =>
      watch(locks.acquire(`name-${index}`, { wait: 500 })),
    );
    await clock.advance(6000);
    expect(kinds(calls.map(({ error }) => error.code))).toEqual(['LOCK_TIMEOUT']);
    expect(calls.slice(0, 1000).filter(({ error }) => error.holder?.owner !== 'rival')).toEqual([]);
    expect(read.mock.calls.length).toBeLessThan(2500);
  });

  test('on as many busy names all learn of an outage, however many look-ups are out', async () => {
    const never = new Promise(() => {});
    const apply = async (requests) => (clock.now() < 400 ? requests.map(() => ({ state: 'busy' })) : never);
    const guarantees = { backend: 'scripted', fifo: false, wake: 'poll', failover: 'none' };
    const extra = { guarantees, apply, read: () => never };
    const { locks, clock } = await distant({ size: 1000, timeout: 5000, extra });
    const names = Array.from({ length: 1500 }, (_, index) => `name-${index}`);
    const calls = [...names, ...names].map((name) => watch(locks.acquire(name, { wait: 500 })));
    await clock.advance(15_000);
    expect(kinds(calls.map(({ error }) => error.code))).toEqual(['LOCK_UNAVAILABLE']);
  });

  test.for([
    ['gets no answer', 5000],
    ['is held off', 930],
  ])('make no call late that %s, if they are aborted', async ([, answerIn]) => {
    const answer = ({ op, claim }) => {
      if (op === 'withdraw') return { state: 'withdrawn' };
      return claim.name === 'name-0' ? { state: 'busy', holdOff: 60_000 } : { state: 'waiting', token: 1 };
    };
    const apply = (requests) =>
      clock.sleep(requests[0].claim.name === 'name-0' ? answerIn : 1).then(() => requests.map(answer));
    const { locks, clock } = await distant({ size: 100, inFlight: 4, state: 'waiting', extra: { apply } });
    const abort = new AbortController();
    locks.on('failed', () => (clock.time += 0.03));
    watch(locks.acquire('patient', { wait: Infinity }));
    for (let count = 0; count < 10_000; count++)
      watch(locks.acquire('a', { wait: Infinity, signal: abort.signal }));
    await clock.advance(50);
    const calls = timing(clock, CALLS.withLock(locks, 0));
    calls.burst(1);
    await clock.advance(900);
    abort.abort();
    await clock.advance(3000);
    expect(calls.longest()).toBeLessThanOrEqual(1050);
  });

  test.for(['withLock', 'runOnce'])(
    'of %s are not let in once they could not all end in time',
    async (kind) => {
      const { locks, clock } = await distant({ roundTrip: 5, timeout: 200, size: 20 });
      using _ = following(clock);
      const calls = timing(clock, CALLS[kind](locks, 800));
      calls.burst(17_000);
      const [last, patient] = [800, 60_000].map((wait) => timing(clock, CALLS[kind](locks, wait)));
      for (const each of [last, patient]) each.burst(1);
      await clock.advance(50);
      expect([last.outcomes(), patient.outcomes()]).toEqual([['backlog'], ['pending']]);
      await clock.advance(3000);
      expect([calls.outcomes(), patient.outcomes()]).toEqual([['backlog', 'entered'], ['entered']]);
      expect(calls.longest()).toBeLessThanOrEqual(1000);
    },
  );

  test.for(['withLocks', 'runOnce with a key'])('turn away no %s that has begun', async (kind) => {
    const { locks, clock } = await distant({ roundTrip: 5, timeout: 200, size: 20 });
    using _ = following(clock);
    const begun = timing(clock, CALLS[kind](locks, 800));
    begun.burst(1);
    await clock.advance(1);
    for (let index = 0; index < 17_000; index++) watch(locks.acquire(`crowd-${index}`, { wait: 700 }));
    await clock.advance(50);
    expect(begun.outcomes()).toEqual(['pending']);
  });

  test('do not all wait until their last moment for a store that has fallen silent', async () => {
    let answers = 0;
    const apply = (requests) =>
      new Promise((resolve) => {
        if (answers++ < 2)
          clock.after(5, () => resolve(requests.map(() => ({ state: 'granted', token: 1 }))));
      });
    const { locks, clock } = await distant({ extra: { apply } });
    locks.on('failed', () => (clock.time += 0.02));
    const calls = timing(clock, (name, work) => locks.tryAcquire(name).then(work));
    calls.burst(10_000);
    await clock.advance(3000);
    expect(calls.longest()).toBeLessThanOrEqual(1050);
  });

  test('end no call early that is due at another time', async () => {
    const { locks, clock } = await distant({ ...FAST, size: 100, state: 'waiting' });
    timing(clock, (_, work) => locks.withLock('a', work, { wait: 60_000 })).burst(8000);
    const calls = timing(clock, CALLS.withLock(locks, 200));
    calls.burst(1);
    await clock.advance(1000);
    expect(calls.outcomes()).toEqual(['LOCK_TIMEOUT']);
  });

  test('are not ended early once most of those ahead of them have been served', async () => {
    const { locks, clock } = await distant({ ...FAST, size: 200 });
    const calls = timing(clock, (name, work) => locks.acquire(name, { wait: 200 }).then(work));
    calls.burst(8000);
    await clock.advance(1000);
    expect(calls.outcomes()).toEqual(['entered']);
  });
});

describe('what is no backlog leaves each step its timeout:', () => {
  test.for(Object.keys(CALLS))('a slow store, for %s', async (kind) => {
    const { locks, clock } = await distant({ roundTrip: 700 });
    const calls = timing(clock, CALLS[kind](locks, 0));
    calls.burst(1);
    await clock.advance(5000);
    expect(calls.outcomes()).toEqual(['entered']);
  });

  test('many names, beside other calls', async () => {
    const { locks, clock } = await distant({ size: 100 });
    const names = Array.from({ length: 50 }, (_, index) => `many-${index}`);
    const call = watch(withLocks(locks, names, () => 'entered', { wait: 0 }));
    const others = timing(clock, CALLS.withLock(locks, 0));
    for (let wave = 0; wave < 100; wave++) {
      others.burst(3);
      await clock.advance(70);
    }
    expect(call).toEqual({ value: 'entered' });
  });

  test("many names, beside the checks of the provider's other holds", async () => {
    const { locks, clock } = await distant({ size: 10, ttl: 30_000 });
    const held = timing(clock, (name, work) => locks.acquire(name).then(work));
    held.burst(60);
    await clock.advance(1000);
    const names = Array.from({ length: 200 }, (_, index) => `many-${index}`);
    const call = watch(withLocks(locks, names, () => 'entered', { wait: 0 }));
    await clock.advance(30_000);
    expect([held.outcomes(), call]).toEqual([['entered'], { value: 'entered' }]);
  });

  test.for(['withLock', 'runOnce'])('a hold-off that ends just in time, for %s', async (kind) => {
    const apply = async ([{ op }]) => {
      await clock.sleep(1);
      if (op === 'withdraw') return [{ state: 'withdrawn' }];
      return [
        clock.now() < 4900 ? { state: 'busy', holdOff: 4900 - clock.now() } : { state: 'granted', token: 1 },
      ];
    };
    const { locks, clock } = await distant({ timeout: 5000, extra: { apply } });
    const calls = timing(clock, CALLS[kind](locks, 0));
    calls.burst(1);
    await clock.advance(6000);
    expect(calls.outcomes()).toEqual(['entered']);
  });

  test('a blocked event loop', async () => {
    const { locks, clock } = await distant({ size: 100 });
    const calls = timing(clock, (name, work) => locks.runOnce(name, work, REMEMBER));
    calls.burst(10);
    await clock.advance(10);
    clock.time += 5000;
    await clock.advance(2000);
    expect(calls.outcomes()).toEqual(['entered']);
  });
});

test('waits that ran out while the host was suspended keep no later call from the store', async () => {
  const clock = Object.assign(new FakeClock(), { slept: 0, now: () => clock.time + clock.slept });
  let state = 'busy';
  const apply = async (requests) => requests.map(() => ({ state, token: 1 }));
  const guarantees = { backend: 'scripted', fifo: false, wake: 'poll', failover: 'none' };
  const { locks } = await distant({ clock, extra: { guarantees, apply } });
  timing(clock, (_, work) => locks.withLock('a', work, { wait: 60_000 })).burst(2);
  await clock.advance(3000);
  clock.slept = 120_000;
  await clock.advance(2000);
  state = 'granted';
  const call = watch(locks.tryAcquire('a'));
  await clock.advance(10);
  expect(call.value?.name).toBe('a');
});

test('an answer from before the call does not make an outage look like a backlog', async () => {
  let answers = 1;
  const apply = () =>
    answers-- > 0 ? clock.sleep(400).then(() => [{ state: 'granted', token: 1 }]) : new Promise(() => {});
  const { locks, clock } = await distant({ extra: { apply } });
  watch(locks.acquire('first'));
  await clock.advance(400);
  const calls = Array.from({ length: 10 }, (_, index) => watch(locks.tryAcquire(`name-${index}`)));
  await clock.advance(1500);
  expect(kinds(calls.map(({ error }) => error.outage))).toEqual([true]);
});

test('a write that has been sent gets a whole timeout for its answer', async () => {
  const unmark = () => clock.sleep(900);
  const marked = () => clock.sleep(50).then(() => true);
  const { locks, clock } = await distant({ extra: { marked, unmark, readMark: marked } });
  const call = watch(locks.forget('job'));
  timing(clock, (name) => locks.inspect(name)).burst(10);
  await clock.advance(300);
  const others = timing(clock, (name) => locks.inspect(name));
  await others.stream(50);
  expect(call).toEqual({ value: true });
});

describe('the release of what a call had', () => {
  /** Withdrawals take 800 ms, and find their claims gone. The name "b" fails at first. */
  async function failing(error) {
    const log = [];
    const apply = async (requests) => {
      const isWithdrawal = requests[0].op === 'withdraw';
      await clock.sleep(isWithdrawal ? 800 : 10);
      if (isWithdrawal) log.push('withdrawn');
      return requests.map(() => (isWithdrawal ? { state: 'gone' } : { state: 'granted', token: 1 }));
    };
    const { locks, clock } = await distant({ extra: { apply } });
    vi.spyOn(locks[ENGINE], 'acquire')
      .mockImplementationOnce(Engine.prototype.acquire)
      .mockImplementationOnce((_, receiver) => queueMicrotask(() => receiver.failed(error)));
    return { locks, clock, log };
  }

  test('is not awaited for long after a backlog, except by close', async () => {
    const { locks, clock, log } = await failing(backlogged());
    withLocks(locks, ['a', 'b'], () => {})
      .catch(() => log.push('rejected') && locks.close())
      .then(() => log.push('closed'));
    await clock.advance(2000);
    expect(log).toEqual(['rejected', 'withdrawn', 'closed']);
  });

  test('is awaited after any other failure', async () => {
    const { locks, clock, log } = await failing(refused('No.'));
    withLocks(locks, ['a', 'b'], () => {}).catch(() => log.push('rejected'));
    await clock.advance(2000);
    expect(log).toEqual(['withdrawn', 'rejected']);
  });

  test('still reports a loss if a wrapper got past the backlog', async () => {
    const { locks, clock } = await failing(backlogged());
    const withLock = (...args) =>
      locks
        .withLock(...args)
        .catch((error) =>
          hasCode(error, 'LOCK_UNAVAILABLE') ? locks.withLock(...args) : Promise.reject(error),
        );
    const call = watch(withLocks({ ...locks, withLock }, ['a', 'b'], () => 'done'));
    await clock.advance(3000);
    expect(call.error?.code).toBe('LOCK_LOST');
  });
});

describe('beside a backlog', () => {
  const names = (name, count) => Array.from({ length: count }, (_, index) => `${name}/${index}`);

  test('long calls get in again once it has gone', async () => {
    const { locks, clock } = await distant({ size: 20, inFlight: 2 });
    timing(clock, CALLS.withLock(locks, 0)).burst(1500);
    const calls = timing(clock, (name, work) => withLocks(locks, names(name, 25), work, { wait: 0 }));
    for (let count = 0; count < 40; count++) {
      calls.burst(1);
      await clock.advance(700);
    }
    await clock.advance(5000);
    expect(calls.entered(10, 40)).toBe(30);
  });

  test('a long call goes on if that is soon served', async () => {
    const { locks, clock } = await distant({ size: 10 });
    const call = watch(withLocks(locks, names('many', 40), () => 'entered', { wait: 0 }));
    await clock.advance(1220);
    timing(clock, CALLS.withLock(locks, 0)).burst(40);
    await clock.advance(5000);
    expect(call).toEqual({ value: 'entered' });
  });

  test('a later step ends in time behind releases, which it cannot pass', async () => {
    const { locks, clock } = await distant({ size: 10 });
    const held = names('held', 300).map((name) => watch(locks.acquire(name, { wait: Infinity })));
    await clock.advance(5000);
    for (const name of names('patient', 60)) watch(locks.acquire(name, { wait: Infinity }));
    const calls = timing(clock, CALLS.withLocks(locks, 0));
    const releaseAll = () => held.map(({ value }) => watch(value.release()));
    locks.on('acquired', ({ name }) => name === 'name-0a' && releaseAll());
    calls.burst(1);
    await clock.advance(5000);
    expect([calls.outcomes(), held[0].value.held]).toEqual([['backlog'], false]);
    expect(calls.longest()).toBeLessThanOrEqual(1000);
  });

  test('so does one that was out of time before the releases came', async () => {
    const { locks, clock } = await distant({ size: 10 });
    const held = names('held', 300).map((name) => watch(locks.acquire(name, { wait: Infinity })));
    await clock.advance(5000);
    let taken = 0;
    locks.on('acquired', () => ++taken === 30 && held.map(({ value }) => watch(value.release())));
    const calls = timing(clock, (name, work) => withLocks(locks, names(name, 40), work, { wait: 0 }));
    calls.burst(1);
    await clock.advance(5000);
    expect([calls.outcomes(), taken]).toEqual([['backlog'], 30]);
    expect(calls.longest()).toBeLessThanOrEqual(1700);
  });

  test.for([200, 400])('several steps end in time at a round trip of %i ms', async (roundTrip) => {
    const { locks, clock } = await distant({ roundTrip });
    const calls = timing(clock, (name, work) => withLocks(locks, names(name, 3), work, { wait: 0 }));
    await calls.stream(300);
    expect(calls.longest()).toBeLessThanOrEqual(1000);
  });

  test.for(['withLock', 'runOnce with a key'])('a hold-off does not put off the end of %s', async (kind) => {
    const answer = ({ op }) => {
      if (op === 'withdraw') return { state: 'withdrawn' };
      return clock.now() < 600
        ? { state: 'busy', holdOff: 600 - clock.now() }
        : { state: 'granted', token: 1 };
    };
    const apply = (requests) => clock.sleep(50).then(() => requests.map(answer));
    const { locks, clock } = await distant({ size: 4, extra: { apply } });
    const calls = timing(clock, CALLS[kind](locks, 0));
    calls.burst(200);
    await clock.advance(5000);
    expect(calls.longest()).toBeLessThanOrEqual(1000);
  });

  test.for([
    ['adds', 100, (locks, name) => locks.acquire(name, { wait: Infinity })],
    ['reads', 64, (locks, name) => locks.inspect(name)],
  ])('few %s are sent while its rejections are far behind', async ([, usual, call]) => {
    const sent = async (areBehind) => {
      using _ = vi.spyOn(Endings.prototype, 'areBehind', 'get').mockReturnValue(areBehind);
      let count = 0;
      const ask = (requests) => new Promise(() => (count += Array.isArray(requests) ? requests.length : 1));
      const { locks, clock } = await scripted(
        {},
        { batching: { size: 100, inFlight: 1 }, apply: ask, read: ask },
      );
      for (const name of names('many', 500)) watch(call(locks, name));
      await clock.advance(1);
      return count;
    };
    expect([await sent(false), await sent(true)]).toEqual([usual, 16]);
  });

  test('an ending passes those that are due later', async () => {
    const clock = new FakeClock();
    const [endings, ended] = [new Endings(clock, 10_000), []];
    for (let index = 0; index < 5000; index++) endings.run(() => ended.push(index), 1000 + index);
    const atOnce = ended.length;
    endings.run(() => ended.push('urgent'), 900);
    const settled = watch(endings.settle().then(() => ended.length));
    expect(endings.areBehind).toBe(true);
    await clock.advance(100);
    expect([ended.indexOf('urgent'), ended.length, endings.areBehind]).toEqual([atOnce, 5001, false]);
    expect(settled).toEqual({ value: 5001 });
  });
});

test('what is due first is taken first, and otherwise what came first', () => {
  const dueAt = fc.oneof(
    fc.integer({ min: -3, max: 9 }).map((slot) => slot * 10),
    fc.constant(Infinity),
  );
  const takesInOrder = (steps) => {
    const [queue, model] = [new DueOrder(), []];
    for (const [item, at] of steps.entries()) {
      if (at === null) expect(queue.shift()).toBe(model.shift()?.item);
      else {
        queue.push(item, at);
        model.splice(model.filter((other) => other.at <= at).length, 0, { item, at });
      }
      expect(queue.size).toBe(model.length);
    }
  };
  fc.assert(fc.property(fc.array(fc.option(dueAt, { freq: 3 }), { size: 'medium' }), takesInOrder), {
    seed: 1,
  });
});

describe('a call from another thread, with a wait of 2 s,', () => {
  /** It was asked for and sent so many ms ago. Gives how it ends, and after how many ms more. */
  async function arriving({ asked, sent, state = 'granted', ahead = 0, kind = 'claim' }) {
    const { locks, clock } = await distant({ state, timeout: 10_000 });
    const other = (name) =>
      kind === 'claim' ? locks.acquire(name, { wait: Infinity }) : locks.inspect(name);
    timing(clock, other).burst(ahead);
    const step = { wait: 2000, askedAt: hrtime() - asked, parcel: { sentAt: hrtime() - sent } };
    const claim = (granted, failed) =>
      locks[ENGINE].acquire(
        { ...step, name: 'a', mode: 'exclusive', isTry: false },
        { granted: () => granted() ?? { warnOfDeadline() {} }, failed },
      );
    const read = () => locks[ENGINE].marked('a', { ...step, stage: 'asking' });
    const calls = timing(clock, (_, work) => (kind === 'claim' ? new Promise(claim) : read()).then(work));
    calls.burst(1);
    await clock.advance(15_000);
    return [...calls.outcomes(), calls.longest()];
  }

  test('waits only for what is left of that', async () => {
    const [how, after] = await arriving({ asked: 1500, sent: 1500, state: 'waiting' });
    expect([how, after <= 700]).toEqual(['LOCK_TIMEOUT', true]);
  });

  test('still gets a free lock if nothing is left', async () => {
    expect(await arriving({ asked: 60_000, sent: 60_000 })).toEqual(['entered', 50]);
  });

  test.for(['claim', 'read'])('as a %s, loses to a backlog the time behind other messages', async (kind) => {
    const [how, after] = await arriving({ asked: 9000, sent: 9000, ahead: 130, kind });
    expect([how, after <= 3000]).toEqual(['backlog', true]);
  });

  test.for(['claim', 'read'])('as a %s, keeps its timeout if its sender was blocked', async (kind) => {
    const [how] = await arriving({ asked: 9000, sent: 0, ahead: 130, kind });
    expect(how).toBe('entered');
  });
});

test('patient calls from another thread are not polled', async () => {
  const { locks, clock } = await distant({ roundTrip: 500, size: 100 });
  const crossing = { askedAt: hrtime() - 2, parcel: { sentAt: hrtime() - 1 } };
  const call = { name: 'a', mode: 'shared', wait: Infinity, isTry: false, ...crossing };
  const receiver = { granted: () => ({ warnOfDeadline() {} }), busy() {}, failed() {} };
  for (let count = 0; count < 1000; count++) locks[ENGINE].acquire(call, receiver);
  using after = vi.spyOn(clock, 'after');
  await clock.advance(3000);
  expect(after.mock.calls.length).toBeLessThan(10_000);
});

test.for([1, 100])(
  'blocks that add up to less than its wait do not put off the end of a runOnce, with %i claims to a batch',
  async (size) => {
    const batching = { size, inFlight: 1, asking: size === 1 ? 20 : 2 };
    const { locks, clock } = await distant({ extra: { batching } });
    const calls = timing(clock, (name, work) =>
      locks.runOnce(name, work, { ...REMEMBER, key: 'k', wait: 600 }),
    );
    calls.burst(500);
    await clock.advance(750);
    clock.time += 400;
    await clock.advance(3000);
    expect(calls.outcomes()).toEqual(['backlog', 'entered']);
    expect(calls.longest()).toBeLessThanOrEqual(1600);
  },
);
