import { describe, expect, test } from 'vitest';
import { bridge } from '../src/recipes/bridge.js';
import { switchable } from '../src/recipes/switchable.js';
import { withLocks } from '../src/recipes/with-locks.js';
import { notNow, unreachable } from '../src/util/errors.js';
import { FakeClock } from './support/fake-clock.js';
import { scripted, watch } from './support/scripted.js';

const FAULTS = {
  resets: () => Promise.reject(unreachable('ECONNRESET')),
  'puts everything off': () => Promise.reject(notNow('the server is read-only')),
  'falls silent': () => new Promise(() => {}),
};

/** A store that answers each request after `delay` ms, until `state.fault` is set. `state.busy` is never free. */
async function distant(delay, { size = 1, clock = new FakeClock(), timeout = 1000 } = {}) {
  const state = { delay, fault: undefined, isDone: false, busy: 'busy', stored: new Map() };
  const after = async (answer) => {
    if (state.delay > 0) await clock.sleep(state.delay);
    return state.fault ? state.fault() : answer();
  };
  const answer = ({ op, claim: { name, id } }) => {
    if (op !== 'withdraw' && name === state.busy) return { state: 'busy' };
    if (op === 'withdraw') return { state: state.stored.delete(name) ? 'withdrawn' : 'gone' };
    state.stored.set(name, id);
    return { state: 'granted', token: 1 };
  };
  const store = {
    batching: { size, inFlight: 1 },
    apply: (requests) => after(() => requests.map(answer)),
    read: (name) => after(() => (state.stored.has(name) ? [{ id: state.stored.get(name) }] : [])),
    marked: () => after(() => state.isDone),
    mark: () => after(() => {}),
  };
  return { ...(await scripted({ ttl: 30_000, timeout }, store, clock)), state };
}

describe.for(Object.entries(FAULTS))('a call that holds a lock when the store %s', ([, fault]) => {
  test.for([
    { size: 1, ahead: 300, from: 700 },
    { size: 100, ahead: 30, from: 1 },
    { size: 1, ahead: 0, from: 1 },
  ])('ends in time as a withLocks behind other calls, %o', async ({ size, ahead, from }) => {
    const { locks, clock, state } = await distant(0, { size });
    const stop = locks.on('acquired', () => {
      stop();
      state.delay = 20;
      for (let index = 0; index < ahead; index++) watch(locks.acquire(`ahead ${index}`, { wait: 9000 }));
    });
    const call = watch(withLocks(locks, ['a', 'b'], () => {}, { wait: 0 }));
    await clock.advance(from);
    expect(state.stored.has('a')).toBe(true);
    state.fault = fault;
    await clock.advance(1005 - from);
    expect(call.error?.code).toBe('LOCK_UNAVAILABLE');
  });

  test('ends in time as a runOnce that is reading its mark', async () => {
    const { locks, clock, state } = await distant(20);
    const call = watch(locks.runOnce('job', () => {}, { remember: '1h' }));
    await clock.advance(21);
    expect(state.stored.has('job')).toBe(true);
    state.fault = fault;
    await clock.advance(1029);
    expect(call.error?.code).toBe('LOCK_UNAVAILABLE');
  });

  test('still releases it once the store is back', async () => {
    const { locks, clock, state } = await distant(20);
    const call = watch(withLocks(locks, ['a', 'b'], () => {}, { wait: 0 }));
    await clock.advance(21);
    state.fault = fault;
    await clock.advance(1029);
    expect(call.error).toBeDefined();
    state.fault = undefined;
    await clock.advance(2000);
    expect(state.stored.has('a')).toBe(false);
  });

  test('confirms the release on the healthy half of a bridge', async () => {
    const old = await distant(100);
    const next = await distant(20, { clock: old.clock });
    next.state.fault = fault;
    const attempt = bridge(old.locks, next.locks).tryAcquire('a');
    const left = watch(attempt.catch(() => [...old.state.stored.keys()]));
    await old.clock.advance(1300);
    expect(left.value).toEqual([]);
  });

  test('waits only once for the other half of a bridge, however many names it holds there', async () => {
    const old = await distant(20);
    const next = await distant(20, { clock: old.clock });
    const call = watch(withLocks(bridge(old.locks, next.locks), ['a', 'b'], () => {}, { wait: 0 }));
    await old.clock.advance(61);
    expect([...old.state.stored.keys()]).toEqual(['a', 'b']);
    old.state.fault = next.state.fault = fault;
    await old.clock.advance(1300);
    expect(call.error?.code).toBe('LOCK_UNAVAILABLE');
  });

  test('does not spend a second timeout on a bridge whose halves both fail', async () => {
    const old = await distant(20);
    const next = await distant(20, { clock: old.clock });
    const call = watch(bridge(old.locks, next.locks).tryAcquire('a'));
    await old.clock.advance(21);
    old.state.fault = next.state.fault = fault;
    await old.clock.advance(1300);
    expect(call.error?.code).toBe('LOCK_UNAVAILABLE');
  });
});

test('a withLocks that meets a busy name confirms its releases, though its round trips took more than the timeout', async () => {
  const { locks, clock, state } = await distant(100, { size: 100 });
  const names = Array.from({ length: 15 }, (_, index) => `a${index}`);
  const call = withLocks(locks, [...names, 'busy'], () => {}, { wait: 0 });
  const left = watch(call.catch(({ code }) => [code, ...state.stored.keys()]));
  await clock.advance(3000);
  expect(left.value).toEqual(['LOCK_TIMEOUT']);
});

test('a withLocks that meets a busy name after a backlog does not wait behind many releases', async () => {
  const { locks, clock, state } = await distant(0);
  const held = Array.from({ length: 200 }, (_, index) => watch(locks.acquire(`held ${index}`)));
  await clock.advance(1);
  state.delay = 20;
  for (let index = 0; index < 35; index++) watch(locks.acquire(`ahead ${index}`));
  locks.on('failed', () => held.map(({ value }) => watch(value.release())));
  const call = watch(withLocks(locks, ['a', 'busy'], () => {}, { wait: 0 }));
  await clock.advance(1000);
  expect(call.error?.code).toBe('LOCK_TIMEOUT');
});

test('a withLocks that a backlog and its round trips have made late waits only briefly behind many releases', async () => {
  const { locks, clock, state } = await distant(0);
  const held = Array.from({ length: 200 }, (_, index) => watch(locks.acquire(`held ${index}`)));
  await clock.advance(1);
  state.delay = 20;
  for (let index = 0; index < 20; index++) watch(locks.acquire(`ahead ${index}`));
  locks.on('failed', () => held.map(({ value }) => watch(value.release())));
  const names = Array.from({ length: 32 }, (_, index) => `a${index}`);
  const call = watch(withLocks(locks, [...names, 'busy'], () => {}, { wait: 0 }));
  await clock.advance(1000 + 33 * 20);
  expect(call.error?.code).toBe('LOCK_TIMEOUT');
});

test('a try on a bridge says in time that its second half is busy, though the first has fallen silent', async () => {
  const old = await distant(700);
  const next = await distant(20, { clock: old.clock });
  next.state.busy = 'a';
  const call = watch(bridge(old.locks, next.locks).tryAcquire('a'));
  await old.clock.advance(701);
  old.state.fault = FAULTS['falls silent'];
  await old.clock.advance(299);
  expect(call).toEqual({ value: null });
});

test('a bridge counts the time that its first half took against the timeout of that half', async () => {
  const old = await distant(4000, { timeout: 5000 });
  const next = await distant(20, { clock: old.clock, timeout: 200 });
  next.state.busy = 'a';
  const call = watch(bridge(old.locks, next.locks).tryAcquire('a'));
  await old.clock.advance(4001);
  old.state.fault = FAULTS['falls silent'];
  await old.clock.advance(999);
  expect(call).toEqual({ value: null });
});

test('a bridge that a backlog ends on its hasty half has time to confirm the release on the other', async () => {
  const old = await distant(50, { timeout: 5000 });
  const next = await distant(20, { clock: old.clock, timeout: 200 });
  for (let index = 0; index < 100; index++) watch(next.locks.acquire(`ahead ${index}`, { wait: 9000 }));
  const call = bridge(old.locks, next.locks).acquire('a', { wait: 100 });
  const left = watch(call.catch(({ message }) => [message, ...old.state.stored.keys()]));
  await old.clock.advance(1000);
  expect(left.value).toEqual([expect.stringContaining('ran out of time behind')]);
});

test('a runOnce on a bridge ends in time if its second half refuses it without a request', async () => {
  const old = await distant(400);
  const next = await distant(20, { clock: old.clock });
  const refusing = switchable(next.locks, () => 'reject');
  const call = watch(bridge(old.locks, refusing).runOnce('job', () => {}, { remember: '1h' }));
  await old.clock.advance(799);
  old.state.delay = 60_000;
  await old.clock.advance(201);
  expect(call.error?.code).toBe('LOCK_UNAVAILABLE');
});

test.for([
  ['withLocks', 450, 1000, (first) => withLocks(first, ['a', 'b'], () => {}, { wait: 0 })],
  ['bridge', 450, 1250, (first, second) => bridge(first, second).withLock('a', () => {}, { wait: 0 })],
  [
    'withLocks on a bridge',
    225,
    1250,
    (...both) => withLocks(bridge(...both), ['a', 'b'], () => {}, { wait: 0 }),
  ],
  ['runOnce on a bridge', 225, 1250, (...both) => bridge(...both).runOnce('a', () => {}, { remember: '1h' })],
])('a %s that loses its first lock while it takes the last ends in time', async ([, delay, limit, start]) => {
  const first = await distant(delay);
  const second = await distant(delay, { clock: first.clock });
  const call = watch(start(first.locks, second.locks));
  await first.clock.advance(899);
  first.state.delay = second.state.delay = 60_000;
  first.host.evicted(first.state.stored.get('a'));
  await first.clock.advance(limit - 899);
  expect(call.error?.code).toBe('LOCK_LOST');
});

test('a bridge gives the release on a distant half the timeout of that half', async () => {
  const old = await distant(300, { timeout: 5000 });
  const next = await distant(1, { clock: old.clock, timeout: 200 });
  next.state.busy = 'a';
  const call = bridge(old.locks, next.locks).acquire('a', { wait: 0 });
  const left = watch(call.catch(({ code }) => [code, ...old.state.stored.keys()]));
  await old.clock.advance(1000);
  expect(left.value).toEqual(['LOCK_TIMEOUT']);
});

test('a runOnce that is aborted while a silent store keeps its mark ends in time', async () => {
  const { locks, clock, state } = await distant(20);
  const abort = new AbortController();
  const call = watch(locks.runOnce('job', () => {}, { remember: '1h', signal: abort.signal }));
  await clock.advance(21);
  state.fault = FAULTS['falls silent'];
  await clock.advance(879);
  abort.abort('enough');
  await clock.advance(100);
  expect(call.error).toBe('enough');
});

test('a name that a withLocks gives back, and hears in time to be lost, is not also reported as released', async () => {
  const { locks, clock, state } = await distant(20);
  const events = [];
  for (const event of ['lost', 'released']) locks.on(event, () => events.push(event));
  watch(withLocks(locks, ['a', 'busy'], () => {}, { wait: 0 }));
  await clock.advance(21);
  state.stored.clear();
  await clock.advance(100);
  expect(events).toEqual(['lost']);
});

test.for([
  ['runOnce', (locks, _, work) => locks.runOnce('a', work, { remember: '1h' })],
  ['withLocks', (locks, _, work) => withLocks(locks, ['a', 'b'], work, { wait: 0 })],
  ['bridge', (locks, other, work) => bridge(other, locks).withLock('a', work, { wait: 0 })],
  [
    'runOnce on a bridge',
    (locks, other, work) => bridge(other, locks).runOnce('a', work, { remember: '1h' }),
  ],
  [
    'withLocks on a bridge',
    (locks, other, work) => withLocks(bridge(other, locks), ['a', 'b'], work, { wait: 0 }),
  ],
])('a %s whose work has outlasted its timeout confirms its release', async ([, call]) => {
  const { locks, clock, state } = await distant(300, { size: 100 });
  const other = await distant(0, { clock });
  const left = watch(call(locks, other.locks, () => clock.sleep(2000)).then(() => [...state.stored.keys()]));
  await clock.advance(5000);
  expect(left.value).toEqual([]);
});

test('a withLocks confirms its releases, though a wrapper gives its options to another call during the work', async () => {
  const { locks, clock, state } = await distant(300, { size: 100 });
  const shadow = await distant(0, { clock });
  let seen;
  const withLock = (name, work, options) => {
    seen = options;
    return locks.withLock(name, work, options);
  };
  const wrapper = new Proxy(locks, { get: (_, key) => (key === 'withLock' ? withLock : locks[key]) });
  const work = async () => {
    await shadow.locks.withLock('a', () => {}, seen);
    await clock.sleep(2000);
  };
  const left = watch(withLocks(wrapper, ['a'], work, { wait: 0 }).then(() => [...state.stored.keys()]));
  await clock.advance(5000);
  expect(left.value).toEqual([]);
});

test('a failure that was bypassed hurries no later release', async () => {
  const old = await distant(20);
  const next = await distant(200, { clock: old.clock });
  old.state.fault = FAULTS.resets;
  const lenient = switchable(old.locks, () => 'bypass-on-outage');
  next.state.isDone = true;
  const call = bridge(lenient, next.locks).runOnce('job', () => {}, { remember: '1h' });
  const left = watch(call.then(() => [...next.state.stored.keys()]));
  await old.clock.advance(5000);
  expect(left.value).toEqual([]);
});
