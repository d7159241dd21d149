import { describe, expect, test, vi } from 'vitest';
import { statistics } from '../src/api/traits.js';
import { bridge } from '../src/recipes/bridge.js';
import { withLocks } from '../src/recipes/with-locks.js';
import { FakeClock } from './support/fake-clock.js';
import { scripted, watch } from './support/scripted.js';

const REMEMBER = { remember: '1h' };
const kinds = (outcomes) => [...new Set(outcomes)].sort();
const outcomeOf = (error) => (/behind this provider's/.test(error.message) ? 'backlog' : error.code);

/** Answers `size` claims, and two other requests, in each round trip. The timeout is 1 s. */
function distant({
  roundTrip = 50,
  size = 2,
  state = 'granted',
  timeout = 1000,
  clock = new FakeClock(),
} = {}) {
  const later = (answer) => clock.sleep(roundTrip).then(() => answer);
  const answer = ({ op, claim }) => {
    if (op === 'withdraw') return { state: 'withdrawn' };
    return state === 'waiting' && !claim.queue ? { state: 'busy' } : { state, token: 1 };
  };
  const store = {
    batching: { size, inFlight: 1, asking: 2 },
    apply: (requests) => later(requests.map(answer)),
    renew: async (claims) => claims.map(() => ({ state, token: 1 })),
    read: () => later([]),
    marked: () => later(false),
    mark: () => later(),
  };
  return scripted({ ttl: 600_000, timeout }, store, clock);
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
    ends,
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
    for (let wave = 0; wave < 1000; wave++) {
      calls.burst(1);
      await clock.advance(20);
    }
    await clock.advance(2000);
    // In these ten seconds the store has time for at least 100.
    expect(calls.ends.slice(400, 900).filter(({ how }) => how === 'entered').length).toBeGreaterThan(65);
    expect(calls.longest()).toBeLessThanOrEqual(1000);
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

  test('on one busy name have all ended in time', async () => {
    const { locks, clock } = await distant({ ...FAST, timeout: 40, size: 100, state: 'waiting' });
    const calls = timing(clock, (_, work) => locks.withLock('a', work, { wait: 500 }));
    calls.burst(8000);
    await clock.advance(1000);
    expect(calls.outcomes()).toEqual(['LOCK_TIMEOUT', 'backlog']);
    expect(calls.longest()).toBeLessThanOrEqual(540);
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
