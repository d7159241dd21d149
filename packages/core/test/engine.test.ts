import { describe, expect, test } from 'vitest';
import { doneMarks } from '../src/api/traits.js';
import { notNow, refused, unreachable } from '../src/util/errors.js';
import { scripted, watch } from './support/scripted.js';

const granted = { state: 'granted', token: 1 };
const waiting = { state: 'waiting', token: 1 };

describe('batching', () => {
  test('a lone call goes out with no delay, and what gathers meanwhile goes as one batch', async () => {
    const { locks, clock, calls, reply } = await scripted();
    for (const name of ['a', 'b', 'c', 'd', 'e']) {
      watch(locks.acquire(name));
      await clock.advance(0);
    }
    expect(calls).toHaveLength(2);
    expect([await reply(granted), await reply(granted)]).toEqual([['add a'], ['add b']]);
    expect(await reply(granted)).toEqual(['add c', 'add d', 'add e']);
    expect(clock.now()).toBe(0);
  });

  test('an add never overtakes a withdrawal for its name', async () => {
    const { locks, clock, calls, reply } = await scripted();
    const first = watch(locks.acquire('a'));
    await reply(granted);
    first.value.release();
    await clock.advance(0);
    watch(locks.tryAcquire('a'));
    await clock.advance(0);
    expect(calls).toHaveLength(1);
    expect([await reply({ state: 'withdrawn' }), await reply(granted)]).toEqual([['withdraw a'], ['add a']]);
  });

  test('one refused claim does not fail its batch', async () => {
    const { locks, reply } = await scripted();
    const [bad, good] = [watch(locks.acquire('bad')), watch(locks.acquire('good'))];
    await reply(({ claim }) => (claim.name === 'bad' ? refused('No.') : granted));
    expect(bad.error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false });
    expect(good.value.held).toBe(true);
  });

  test('a renewal does not wait behind unanswered acquires', async () => {
    const { locks, clock, calls, reply } = await scripted({ timeout: 5000 });
    watch(locks.acquire('held'));
    await reply(granted);
    for (const name of ['a', 'b', 'c']) {
      watch(locks.acquire(name));
      await clock.advance(1);
    }
    await clock.advance(1000);
    expect(calls.map(({ requests }) => requests[0].op)).toEqual(['add', 'add', 'renew']);
  });
});

describe('the deadline', () => {
  test('counts from the request, less a tenth, and needs no reply', async () => {
    const { locks, clock, reply } = await scripted();
    const events = [];
    for (const event of ['renewFailed', 'expiring', 'lost']) locks.on(event, () => events.push(event));
    const call = watch(locks.acquire('a'));
    await clock.advance(400);
    await reply(granted);
    expect(call.value.remaining).toBe(2300);
    const { signal } = call.value;
    await clock.advance(2250);
    expect(signal.aborted).toBe(false);
    await clock.advance(50);
    expect(signal.reason).toMatchObject({ code: 'LOCK_LOST', cause: { outage: true } });
    expect([...new Set(events)]).toEqual(['renewFailed', 'expiring', 'lost']);
  });

  test('is not moved by a wake-up, so a grant with little time left is renewed before delivery', async () => {
    const { locks, clock, calls, host, reply } = await scripted();
    const call = watch(locks.acquire('a'));
    await clock.advance(0);
    const { id } = calls[0].requests[0].claim;
    await reply(waiting);
    await clock.advance(2500);
    host.grant(id, 1);
    await clock.advance(0);
    expect(call).toEqual({});
    const renewal = calls.findLast(({ requests }) => requests[0].op === 'renew');
    renewal.resolve([granted]);
    await clock.advance(0);
    expect(call.value.remaining).toBeGreaterThan(2000);
  });

  test('brings the next renewal forward when a grant or a renewal comes with an old lease', async () => {
    const { locks, clock, calls, reply } = await scripted();
    const old = () => ({ ...granted, lease: { from: clock.now() - 1000, ttl: 3000 } });
    watch(locks.acquire('a'));
    await reply(old);
    for (const answer of [old, granted]) {
      await clock.advance(499);
      expect(calls).toEqual([]);
      await clock.advance(1);
      expect(await reply(answer)).toEqual(['renew a']);
    }
  });

  test('follows a shared lease, and the ttl that the server granted', async () => {
    const lease = { from: -500, ttl: 2000 };
    const { locks, reply } = await scripted({}, { keepAlive: async () => lease });
    const call = watch(locks.acquire('a'));
    await reply({ ...granted, lease });
    expect(call.value.remaining).toBe(1300);
  });

  test('a pushed grant for another token is ignored', async () => {
    const { locks, clock, calls, host, reply } = await scripted();
    const call = watch(locks.acquire('a'));
    await clock.advance(0);
    const { id } = calls[0].requests[0].claim;
    host.grant(id, 1);
    await reply({ state: 'waiting', token: 2 });
    host.grant(id, 1);
    await clock.advance(0);
    expect(call).toEqual({});
  });
});

describe("a waiter directly behind its own provider's holder", () => {
  async function pair(options, secondsOptions) {
    const stored = [];
    const { locks, clock, calls, host, reply } = await scripted({}, { read: async () => stored });
    const first = watch(locks.acquire('a', options));
    await clock.advance(0);
    const { id } = calls[0].requests[0].claim;
    await reply(granted);
    const second = watch(locks.acquire('a', secondsOptions));
    await reply({ state: 'waiting', token: 2, behind: id });
    stored.push(
      { id, mode: 'exclusive', owner: 'first' },
      { id: 'next', mode: 'exclusive', owner: 'second' },
    );
    return { locks, holder: first.value, second, clock, calls, evict: () => host.evicted(id) };
  }

  test('enters on the release, with no reply from the store', async () => {
    const { locks, holder, second, clock } = await pair();
    holder.release();
    await clock.advance(0);
    expect([holder.held, second.value.token]).toEqual([false, 2]);
    expect(await locks.inspect('a')).toMatchObject({ holders: [{ owner: 'second' }], waiters: [] });
  });

  test('is not handed the lock by a listener of the signal that has just cancelled it', async () => {
    const shutdown = new AbortController();
    shutdown.signal.addEventListener('abort', () => holder.release());
    const { holder, second, clock } = await pair({}, { signal: shutdown.signal });
    shutdown.abort('stop');
    await clock.advance(1000);
    expect(second).toEqual({ error: 'stop' });
  });

  test('does not turn a release that was made in time into a loss, by blocking before it is sent', async () => {
    const { holder, clock, calls } = await pair();
    const released = watch(holder.release());
    clock.time += 3000;
    await clock.advance(0);
    const call = calls.find(({ requests }) => requests[0].op === 'withdraw');
    call.resolve(call.requests.map(() => ({ state: 'gone' })));
    await clock.advance(0);
    expect(released).toEqual({ value: undefined });
  });

  async function chain() {
    const { locks, clock, calls, reply } = await scripted({}, { batching: { size: 100, inFlight: 1 } });
    const takers = Array.from({ length: 32 }, () => watch(locks.acquire('a')));
    await clock.advance(0);
    const ids = calls[0].requests.map(({ claim }) => claim.id);
    await reply(({ claim }) => {
      const token = ids.indexOf(claim.id) + 1;
      return token === 1 ? granted : { state: 'waiting', token, behind: ids[token - 2] };
    });
    /** Releases each lock as it comes, and says how many have come. */
    async function drain() {
      for (const taker of takers) {
        taker.value?.release().catch(() => {});
        await clock.advance(0);
      }
      return takers.filter(({ value }) => value).length;
    }
    return { drain, reply, takers, ids };
  }

  test('is at most one grant ahead of what the store has confirmed', async () => {
    const { drain, reply } = await chain();
    expect(await drain()).toBe(2);
    await reply({ state: 'withdrawn' });
    expect(await drain()).toBe(3);
  });

  test('is handed nothing more once a withdrawal finds its claim gone', async () => {
    const { drain, reply } = await chain();
    expect(await drain()).toBe(2);
    await reply({ state: 'gone' });
    await reply({ state: 'gone' });
    expect(await drain()).toBe(2);
  });

  test('is handed nothing by a reply that confirms its predecessor, and then shows it gone', async () => {
    const { drain, reply, takers, ids } = await chain();
    await Promise.race([takers[0].value.release(), new Promise(setImmediate)]);
    takers[1].value.release().catch(() => {});
    const asked = await reply(({ claim }) => ({ state: claim.id === ids[0] ? 'withdrawn' : 'gone' }));
    expect(asked).toEqual(['withdraw a', 'withdraw a']);
    expect(await drain()).toBe(2);
  });

  test('waits for the store if that holder was shared, since others may hold too, or was lost', async () => {
    const [shared, lost] = [await pair({ mode: 'shared' }), await pair()];
    shared.holder.release();
    lost.evict();
    for (const { clock, second } of [shared, lost]) {
      await clock.advance(0);
      expect(second).toEqual({});
    }
  });
});

describe('a hold-off', () => {
  test('voids a grant that was pushed or is not yet delivered, since that came from the former server', async () => {
    for (const pushedAfter of [undefined, 2500]) {
      const { locks, clock, calls, host, reply } = await scripted();
      const call = watch(locks.acquire('a'));
      await clock.advance(0);
      const { id } = calls[0].requests[0].claim;
      if (pushedAfter) await reply(waiting).then(() => clock.advance(pushedAfter));
      host.grant(id, 1);
      await clock.advance(0);
      calls.findLast(({ requests }) => requests[0].op !== 'check').resolve([{ ...waiting, holdOff: 3000 }]);
      await clock.advance(0);
      expect(call).toEqual({});
    }
  });

  test('is not ended by a push, which may be a late one from the former server', async () => {
    const { locks, clock, calls, host, reply } = await scripted();
    const call = watch(locks.acquire('a'));
    await clock.advance(0);
    const { id } = calls[0].requests[0].claim;
    await reply({ ...waiting, holdOff: 3000 });
    host.grant(id, 1);
    await clock.advance(0);
    expect(call).toEqual({});
    expect(await reply(granted)).toEqual(['check a']);
    expect(call.value.held).toBe(true);
  });

  test('is sat out by a try if it ends within the timeout', async () => {
    const { locks, clock, reply } = await scripted();
    const seen = [];
    locks.on('holdOff', (event) => seen.push(event));
    const call = watch(locks.tryAcquire('a'));
    await reply({ state: 'busy', holdOff: 600, holdOffReason: 'has restarted' });
    await clock.advance(600);
    await reply(granted);
    expect(call.value.held).toBe(true);
    expect(seen).toEqual([{ remaining: 600, reason: 'scripted has restarted' }]);
  });

  test('that outlasts the call is neither busy nor an outage', async () => {
    const { locks, clock, reply } = await scripted();
    const calls = [watch(locks.tryAcquire('a')), watch(locks.acquire('b', { wait: 100 }))];
    await reply(({ claim }) => ({
      ...(claim.queue ? waiting : { state: 'busy' }),
      holdOff: 2500,
      holdOffReason: 'was promoted',
    }));
    await clock.advance(100);
    expect(await reply({ state: 'withdrawn' })).toEqual(['withdraw b']);
    const message = expect.stringMatching(/^scripted was promoted\. It grants no lock for 2[45]00 ms/);
    for (const { error } of calls)
      expect(error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false, message });
  });
});

describe('on a store that gives out turns', () => {
  /** Every attempt loses. Gives the times of those in the first ten seconds. */
  async function attemptsOf(wait, untilTurn) {
    const attempts = [];
    const { locks, clock } = await scripted(
      {},
      {
        guarantees: { backend: 'scripted', fifo: false, wake: 'poll' },
        apply: async (requests) => {
          attempts.push(clock.now());
          return requests.map(() => ({ state: 'busy' }));
        },
        untilTurn: () => untilTurn(clock.now()),
      },
    );
    watch(locks.acquire('a', { wait }));
    await clock.advance(10_000);
    return attempts;
  }

  test('a waiter retries often at first, or it would seldom get in between the brief holds of a rival', async () => {
    const attempts = await attemptsOf(Infinity, () => 0);
    expect(attempts.filter((time) => time < 100).length).toBeGreaterThan(10);
    expect(attempts.filter((time) => time >= 9000).length).toBeLessThan(30);
  });

  test('a waiter retries in its turn, also if that is brought forward', async () => {
    expect((await attemptsOf(Infinity, (now) => 5000 - now))[1]).toBe(5000);
    expect((await attemptsOf(Infinity, (now) => (now < 500 ? 5000 : 2000) - now))[1]).toBe(2000);
  });

  test('a waiter whose turn would come too late makes a last attempt', async () => {
    const [, last] = await attemptsOf(3000, (now) => 5000 - now);
    expect(last).toBeGreaterThan(2900);
    expect(last).toBeLessThan(3000);
  });
});

describe('failures', () => {
  test('only a lost connection counts as an outage', async () => {
    for (const [error, outage] of [
      [unreachable('reset'), true],
      [new Error('syntax'), false],
    ]) {
      const { locks, clock } = await scripted({}, { apply: () => Promise.reject(error) });
      const call = watch(locks.acquire('a'));
      await clock.advance(999);
      expect(call).toEqual({});
      await clock.advance(1);
      expect(call.error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage });
    }
  });

  test('a server that says "not now" is waited for, past the timeout, and is no outage', async () => {
    const { locks, clock } = await scripted({}, { apply: () => Promise.reject(notNow('It is read-only.')) });
    const calls = Array.from({ length: 40 }, () => watch(locks.acquire('a', { wait: 4000 })));
    const attempt = watch(locks.tryAcquire('b'));
    const error = { code: 'LOCK_UNAVAILABLE', outage: false, message: 'It is read-only.' };
    await clock.advance(3999);
    expect([attempt.error, calls.filter(({ error }) => error)]).toMatchObject([error, []]);
    await clock.advance(1);
    for (const call of calls) expect(call.error).toMatchObject(error);
  });

  test('a minute of refusals ends parked calls too', async () => {
    let answer = waiting;
    const reply = async (requests) => requests.map(() => answer);
    const { locks, clock } = await scripted({ ttl: 30_000 }, { apply: reply, renew: reply });
    const calls = Array.from({ length: 100 }, () => watch(locks.acquire('a', { wait: Infinity })));
    await clock.advance(100);
    answer = refused('Wrong password.');
    await clock.advance(63_000);
    expect(new Set(calls.map(({ error }) => error?.message))).toEqual(new Set(['Wrong password.']));
  });

  test('callers parked in memory also fail after one timeout of silence', async () => {
    const { locks, clock } = await scripted();
    const calls = Array.from({ length: 200 }, () => watch(locks.acquire('a')));
    await clock.advance(1050);
    expect(new Set(calls.map(({ error }) => error?.code))).toEqual(new Set(['LOCK_UNAVAILABLE']));
  });

  test('a waiter that could not queue afresh is told why, not that the lock was busy', async () => {
    const { locks, clock, reply } = await scripted({ ttl: 60_000 });
    const call = watch(locks.acquire('a', { wait: 1010 }));
    await reply(waiting);
    await clock.advance(1000);
    await reply({ state: 'gone' });
    await reply(({ op }) => (op === 'add' ? refused('The server is full.') : { state: 'gone' }));
    await clock.advance(10);
    expect(call.error).toMatchObject({ code: 'LOCK_UNAVAILABLE', message: 'The server is full.' });
  });

  test.each(['before', 'after'])('a pause of this process %s the send is no outage', async (when) => {
    const { locks, clock, reply } = await scripted({ ttl: 60_000 });
    const call = watch(locks.tryAcquire('a'));
    if (when === 'after') await clock.advance(0);
    clock.time += 5000;
    await reply({ state: 'busy' });
    expect(call).toEqual({ value: null });
  });

  test('a request that fails straight after a pause is sent again', async () => {
    const { locks, clock, calls, reply } = await scripted({ ttl: 60_000 });
    const call = watch(locks.acquire('a'));
    await clock.advance(0);
    clock.time += 5000;
    calls.shift().reject(unreachable('reset'));
    await clock.advance(100);
    await reply(granted);
    expect(call.value.held).toBe(true);
  });

  test('a caller parked behind idle waiters does not take their quiet for an outage', async () => {
    const { locks, clock, reply } = await scripted({ timeout: 200 });
    for (let index = 0; index < 32; index++) watch(locks.acquire('a'));
    await reply(waiting);
    await reply(waiting);
    await clock.advance(1);
    const parked = watch(locks.acquire('a'));
    await clock.advance(200);
    expect(await reply(waiting)).toEqual(['check a']);
    await clock.advance(500);
    expect(parked).toEqual({});
  });

  test('a backlog is not silence', async () => {
    const { locks, clock, reply } = await scripted({ ttl: 60_000 }, { batching: { size: 1, inFlight: 1 } });
    const calls = Array.from({ length: 5 }, (_, index) =>
      watch(locks.acquire(`name-${index}`, { maxHold: 60_000 })),
    );
    while (!calls.at(-1).value) {
      await clock.advance(600);
      await reply(granted);
      expect(calls.filter(({ error }) => error)).toEqual([]);
    }
  });

  test('an aborted call waits for its withdrawal, but only briefly', async () => {
    const { locks, clock, reply } = await scripted({ timeout: 5000 });
    const [first, second] = [new AbortController(), new AbortController()];
    const calls = [first, second].map(({ signal }) => watch(locks.acquire('a', { signal })));
    await reply(waiting);
    first.abort('stop');
    await clock.advance(100);
    expect(calls[0]).toEqual({});
    await reply({ state: 'withdrawn' });
    expect(calls[0]).toEqual({ error: 'stop' });
    second.abort('stop');
    await clock.advance(500);
    expect(calls[1]).toEqual({ error: 'stop' });
  });

  test('a token past the safe range is refused', async () => {
    const { locks, reply } = await scripted({ tokenOffset: 6e15 });
    const call = watch(locks.acquire('a'));
    await reply({ state: 'granted', token: 4e15 });
    expect(await reply({ state: 'withdrawn' })).toEqual(['withdraw a']);
    expect(call.error.message).toMatch(/tokenOffset/);
  });
});

describe.each([
  ['list', { name: 'a', claims: [{ id: 'c-0', mode: 'exclusive', owner: 'o', since: 0, token: 1 }] }],
  ['listMarks', [{ name: 'a', remaining: 1000 }]],
])('%s', (method, item) => {
  /** The store's first scan breaks after so many items. */
  async function scanBrokenAfter(items) {
    let scans = 0;
    const { locks, clock } = await scripted(
      {},
      {
        readMark: async () => undefined,
        async *[method]() {
          const breaks = scans++ === 0;
          if (!breaks || items > 0) yield item;
          if (breaks) throw unreachable('the connection was lost');
        },
      },
    );
    const names = [];
    const scan = async () => {
      for await (const { name } of method === 'list' ? locks.list() : doneMarks(locks)) names.push(name);
    };
    const outcome = watch(scan());
    await clock.advance(500);
    return { names, code: outcome.error?.code };
  }

  test('starts over after a fault in its first step', async () => {
    expect(await scanBrokenAfter(0)).toEqual({ names: ['a'], code: undefined });
  });

  test('fails after a later fault, and repeats nothing', async () => {
    expect(await scanBrokenAfter(1)).toEqual({ names: ['a'], code: 'LOCK_UNAVAILABLE' });
  });
});
