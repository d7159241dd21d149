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

/** A store that answers each request after `delay` ms, until `state.fault` is set. The name "busy" is never free. */
async function distant(delay, { size = 1, clock = new FakeClock() } = {}) {
  const state = { delay, fault: undefined, isDone: false, stored: new Set() };
  const after = async (answer) => {
    if (state.delay > 0) await clock.sleep(state.delay);
    return state.fault ? state.fault() : answer();
  };
  const answer = ({ op, claim: { name } }) => {
    if (op !== 'withdraw' && name === 'busy') return { state: 'busy' };
    if (op === 'withdraw') state.stored.delete(name);
    else state.stored.add(name);
    return op === 'withdraw' ? { state: 'withdrawn' } : { state: 'granted', token: 1 };
  };
  const store = {
    batching: { size, inFlight: 1 },
    apply: (requests) => after(() => requests.map(answer)),
    marked: () => after(() => state.isDone),
    mark: () => after(() => {}),
  };
  return { ...(await scripted({ ttl: 30_000, timeout: 1000 }, store, clock)), state };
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
    expect(state.stored).toContain('a');
    state.fault = fault;
    await clock.advance(1005 - from);
    expect(call.error?.code).toBe('LOCK_UNAVAILABLE');
  });

  test('ends in time as a runOnce that is reading its mark', async () => {
    const { locks, clock, state } = await distant(20);
    const call = watch(locks.runOnce('job', () => {}, { remember: '1h' }));
    await clock.advance(21);
    expect(state.stored).toContain('job');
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
    expect(state.stored).not.toContain('a');
  });

  test('confirms the release on the healthy half of a bridge', async () => {
    const old = await distant(100);
    const next = await distant(20, { clock: old.clock });
    next.state.fault = fault;
    const attempt = bridge(old.locks, next.locks).tryAcquire('a');
    const left = watch(attempt.catch(() => [...old.state.stored]));
    await old.clock.advance(1300);
    expect(left.value).toEqual([]);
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
  const left = watch(call.catch(({ code }) => [code, ...state.stored]));
  await clock.advance(3000);
  expect(left.value).toEqual(['LOCK_TIMEOUT']);
});

test('a failure that was bypassed hurries no later release', async () => {
  const old = await distant(20);
  const next = await distant(200, { clock: old.clock });
  old.state.fault = FAULTS.resets;
  const lenient = switchable(old.locks, () => 'bypass-on-outage');
  next.state.isDone = true;
  const call = bridge(lenient, next.locks).runOnce('job', () => {}, { remember: '1h' });
  const left = watch(call.then(() => [...next.state.stored]));
  await old.clock.advance(5000);
  expect(left.value).toEqual([]);
});
