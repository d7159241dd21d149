import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { statistics } from '../src/api/traits.js';
import { Callers } from '../src/engine/callers.js';
import { Claims } from '../src/engine/claims.js';
import { Endings } from '../src/engine/endings.js';
import { RenewalPace } from '../src/engine/renewal-pace.js';
import { inbox } from '../src/thread/inbox.js';
import { outbox } from '../src/thread/messages.js';
import { notNow, unreachable } from '../src/util/errors.js';
import { scripted, watch } from './support/scripted.js';

const granted = { state: 'granted', token: 1 };
const byOp = ({ op }) => (op === 'withdraw' ? { state: 'withdrawn' } : granted);

/** A store that answers each call after `delay`, and counts the calls that it has open. */
async function distant(options, batching, delay) {
  const open = { now: 0, most: 0 };
  const later = async (requests, counted) => {
    if (counted) open.most = Math.max(open.most, ++open.now);
    await rig.clock.sleep(delay);
    if (counted) open.now--;
    return requests.map(byOp);
  };
  const store = { batching, apply: (requests) => later(requests), renew: (claims) => later(claims, true) };
  const rig = await scripted(options, store);
  return { ...rig, open };
}

const acquireMany = (locks, count, options) =>
  Array.from({ length: count }, (_, index) => watch(locks.acquire(`name-${index}`, options)));

describe('a backlog of adds', () => {
  test('is passed by a release', async () => {
    const { locks, reply } = await scripted({}, { batching: { size: 2, inFlight: 1 } });
    const call = watch(locks.acquire('old'));
    await reply(granted);
    acquireMany(locks, 100);
    await reply(granted);
    const released = watch(call.value.release());
    await reply(byOp);
    expect(await reply(byOp)).toEqual(['withdraw old', 'add name-4']);
    expect(released).toEqual({ value: undefined });
  });

  describe('that fills every flight', () => {
    const asked = (calls) =>
      calls.map(({ requests }) => requests.map(({ op, claim }) => `${op} ${claim.name}`));
    async function stuck(overtaking, inFlight = 1) {
      const rig = await scripted({}, { batching: { size: 2, inFlight, overtaking } });
      const held = ['a', 'b', 'c'].map((name) => watch(rig.locks.acquire(name)));
      await rig.reply(granted);
      await rig.reply(granted);
      acquireMany(rig.locks, 100);
      await rig.clock.advance(0);
      const answer = (index) => {
        const [{ requests, resolve }] = rig.calls.splice(index, 1);
        resolve(requests.map(byOp));
        return rig.clock.advance(5);
      };
      return { ...rig, answer, held: held.map(({ value }) => value) };
    }
    const adds = ['add name-0', 'add name-1'];

    test('leaves one more for releases alone', async () => {
      const { clock, calls, answer, held } = await stuck(1);
      const first = watch(held[0].release());
      await clock.advance(5);
      const second = watch(held[1].release());
      await clock.advance(50);
      expect(asked(calls)).toEqual([adds, ['withdraw a']]);
      await answer(1);
      expect(asked(calls)).toEqual([adds, ['withdraw b']]);
      await answer(1);
      expect([first, second]).toEqual([{ value: undefined }, { value: undefined }]);
      expect(asked(calls)).toEqual([adds]);
    });

    test('leaves as many as the store allows, so that releases need not wait for each other', async () => {
      const { clock, calls, answer, held } = await stuck(2);
      const releases = [];
      for (const lock of held) {
        releases.push(watch(lock.release()));
        await clock.advance(5);
      }
      expect(asked(calls)).toEqual([adds, ['withdraw a'], ['withdraw b']]);
      await answer(2);
      expect(releases).toEqual([{}, { value: undefined }, {}]);
      expect(asked(calls)).toEqual([adds, ['withdraw a'], ['withdraw c']]);
    });

    test.for([
      [1, [['withdraw a', 'withdraw b']]],
      [2, [['withdraw a', 'withdraw b'], ['withdraw c']]],
    ])(
      'is passed by no more releases at once than its %i usual batches hold',
      async ([inFlight, passing]) => {
        const { clock, calls, held } = await stuck(9, inFlight);
        for (const lock of held) watch(lock.release());
        await clock.advance(50);
        expect(asked(calls).slice(inFlight)).toEqual(passing);
      },
    );

    test('goes on beside that one, but no add passes a release of its name', async () => {
      const { locks, clock, calls, reply, answer, held } = await stuck(1);
      watch(held[0].release());
      await clock.advance(5);
      watch(locks.acquire('a'));
      await answer(0);
      while (calls.length > 1) await answer(1);
      expect(await reply(byOp)).toEqual(['withdraw a']);
      expect(asked(calls)).toEqual([['add a']]);
    });

    test('is not passed by the withdrawal of one of those adds', async () => {
      const { locks, clock, calls, reply } = await scripted(
        {},
        { batching: { size: 2, inFlight: 1, overtaking: 1 } },
      );
      const abort = new AbortController();
      watch(locks.acquire('a', { signal: abort.signal }));
      await clock.advance(0);
      abort.abort();
      await clock.advance(50);
      expect(asked(calls)).toEqual([['add a']]);
      await reply(byOp);
      expect(await reply(byOp)).toEqual(['withdraw a']);
    });

    test('is not taken to be quick because a release was', async () => {
      const { locks, clock, answer, held } = await stuck(1);
      await clock.advance(400);
      await answer(0);
      const late = watch(locks.tryAcquire('late'));
      watch(held[0].release());
      await clock.advance(5);
      await answer(1);
      // An add takes 400 ms, so one that is sent after this could not be answered within the timeout.
      await clock.advance(600);
      expect(late.error?.message).toMatch(/behind this provider's other calls/);
    });

    test('has a failed release sent again', async () => {
      const { clock, calls, answer, held } = await stuck(1);
      const released = watch(held[0].release());
      await clock.advance(5);
      calls.pop().reject(unreachable('reset'));
      await clock.advance(200);
      await answer(1);
      expect(released).toEqual({ value: undefined });
    });

    test('is passed by a release while the adds pause after a failure', async () => {
      const { clock, calls, held } = await stuck(undefined);
      calls.pop().reject(notNow('a row is locked'));
      await clock.advance(0);
      watch(held[0].release());
      await clock.advance(0);
      expect(asked(calls)).toEqual([['withdraw a']]);
      // Now the store fails releases too, so they pause.
      calls.pop().reject(notNow('a row is locked'));
      watch(held[1].release());
      await clock.advance(0);
      expect(asked(calls)).toEqual([]);
    });

    test('pauses ever longer while it fails, though releases succeed meanwhile', async () => {
      const usual = { ttl: 30_000, timeout: 5000 };
      const { locks, clock, calls, reply } = await scripted(usual, { batching: { size: 64, inFlight: 1 } });
      const held = acquireMany(locks, 40);
      await reply(granted);
      watch(locks.acquire('stuck'));
      let tries = 0;
      for (const { value: lock } of held) {
        await clock.advance(25);
        for (const { reject } of calls.splice(0)) reject(notNow(`try ${++tries} met a full disk`));
        await clock.advance(0);
        watch(lock.release());
        expect(await reply(byOp)).toEqual([`withdraw ${lock.name}`]);
      }
      expect(tries).toBeLessThan(10);
    });

    test('pauses ever longer too if releases succeed while it is being tried again', async () => {
      const usual = { ttl: 30_000, timeout: 5000 };
      const { locks, clock, calls, reply } = await scripted(usual, { batching: { size: 64, inFlight: 2 } });
      const held = acquireMany(locks, 5);
      await reply(granted);
      watch(locks.acquire('stuck'));
      for (const [failures, { value: lock }] of held.entries()) {
        await clock.advance(10 * 2 ** failures);
        const [add] = calls.splice(0);
        watch(lock.release());
        expect(await reply(byOp)).toEqual([`withdraw ${lock.name}`]);
        add.reject(notNow('the disk is full'));
      }
      await clock.advance(100);
      expect(asked(calls)).toEqual([]);
    });

    test('leaves no old failure to a later call once a release has succeeded', async () => {
      const { locks, clock, calls, reply } = await scripted({}, { batching: { size: 2, inFlight: 1 } });
      const abort = new AbortController();
      watch(locks.acquire('a', { signal: abort.signal }));
      await clock.advance(0);
      calls.pop().reject(notNow('the disk is full'));
      await clock.advance(0);
      abort.abort();
      expect(await reply(byOp)).toEqual(['withdraw a']);
      await clock.advance(200);
      const later = watch(locks.acquire('b', { wait: 10 }));
      await clock.advance(50);
      expect(later).toEqual({});
      await reply(granted);
      expect(later.value.held).toBe(true);
    });

    test('gets no more calls than the store allows', async () => {
      const { clock, calls, held } = await stuck(undefined);
      watch(held[0].release());
      await clock.advance(50);
      expect(asked(calls)).toEqual([adds]);
    });
  });

  describe('that shares a batch with', () => {
    const asked = (calls) => calls.map(({ requests }) => requests.map(({ op }) => op));
    async function sharing(op, overtaking) {
      const rig = await scripted({}, { batching: { size: 2, inFlight: 1, overtaking } });
      const call = watch(rig.locks.acquire('old'));
      await rig.reply(granted);
      const [{ id }] = rig.host.claims();
      const added = watch(rig.locks.acquire('new'));
      const released = op === 'withdraw' ? watch(call.value.release()) : rig.host.wake(id);
      await rig.clock.advance(0);
      expect(asked(rig.calls)).toEqual([[op, 'add']]);
      return { ...rig, id, added, released, lock: call.value };
    }

    test.for([true, false])(
      'a release does not keep back the answer that it was live: %s',
      async (wasLive) => {
        const { locks, host, clock, reply, id, added, released } = await sharing('withdraw');
        const onLost = vi.fn();
        locks.on('lost', onLost);
        host.withdrawn(id, wasLive);
        await clock.advance(0);
        expect([Object.keys(released).length, added]).toEqual([1, {}]);
        await reply(byOp);
        expect(added.value.held).toBe(true);
        expect(onLost).toHaveBeenCalledTimes(wasLive ? 0 : 1);
      },
    );

    test('a check is not taken for a release', async () => {
      const { host, clock, id, lock } = await sharing('check');
      const released = watch(lock.release());
      host.withdrawn(id, true);
      await clock.advance(0);
      expect(released).toEqual({});
    });

    test.for(['answered', 'refused', 'failed'])(
      'a check is passed by its release, and is then %s',
      async (fate) => {
        const { clock, calls, lock, reply } = await sharing('check', 2);
        const released = watch(lock.release());
        await clock.advance(5);
        expect(asked(calls)).toEqual([['check', 'add'], ['withdraw']]);
        const { resolve, reject } = calls.shift();
        if (fate === 'failed') reject(unreachable('reset'));
        else resolve([fate === 'answered' ? { state: 'gone' } : notNow('a row is locked'), granted]);
        await clock.advance(600);
        expect(
          asked(calls)
            .flat()
            .filter((op) => op === 'withdraw'),
        ).toHaveLength(1);
        await reply(byOp);
        expect(released).toEqual({ value: undefined });
      },
    );

    test.for(['gives up', 'enters and leaves'])(
      "a waiter's check is not passed if it %s, or a store would look after it anew",
      async (end) => {
        const batching = { size: 2, inFlight: 2, overtaking: 2 };
        const { locks, clock, calls, reply, host } = await scripted({}, { batching });
        const abort = new AbortController();
        watch(locks.withLock('old', () => {}, { signal: abort.signal }));
        await reply({ state: 'waiting', token: 1 });
        host.wakeAll();
        await clock.advance(1);
        if (end === 'gives up') abort.abort();
        else host.grant([...host.claims()][0].id, 1);
        await clock.advance(50);
        expect(asked(calls)).toEqual([['check']]);
      },
    );

    test('a check keeps its release back, on a store that takes each claim in one call at a time', async () => {
      const { locks, clock, calls, reply, host } = await scripted({}, { batching: { size: 2, inFlight: 2 } });
      const call = watch(locks.acquire('old'));
      await reply(granted);
      host.wakeAll();
      await clock.advance(0);
      watch(call.value.release());
      await clock.advance(50);
      expect(asked(calls)).toEqual([['check']]);
    });
  });

  test('is passed by a waiter that was woken', async () => {
    const { locks, reply, host, calls } = await scripted({}, { batching: { size: 2, inFlight: 1 } });
    const call = watch(locks.acquire('old'));
    await reply({ state: 'waiting', token: 1 });
    acquireMany(locks, 100);
    await reply(granted);
    host.wake([...host.claims()][0].id);
    await reply(granted);
    expect(calls).toHaveLength(1);
    expect(await reply(granted)).toEqual(['check old', 'add name-4']);
    expect(call.value.held).toBe(true);
  });

  test('keeps no call past its wait and timeout, and is no outage', async () => {
    const { locks, clock } = await distant({ ttl: 60_000 }, { size: 2, inFlight: 1 }, 100);
    const calls = acquireMany(locks, 500, { wait: 500 });
    await clock.advance(500 + 1000 + 300);
    expect(calls.filter((call) => !call.value && !call.error)).toEqual([]);
    expect(calls[0].value.held).toBe(true);
    expect(calls.at(-1).error).toMatchObject({
      code: 'LOCK_UNAVAILABLE',
      outage: false,
      lockName: 'name-499',
    });
    expect(calls.at(-1).error.message).toContain("behind this provider's other calls");
  });
});

describe('very many calls that end at one moment are rejected in slices, so that renewals get their turn', () => {
  const never = () => new Promise(() => {});
  const { left } = Callers.prototype;
  const waiting = async (requests) =>
    requests.map(({ op }) => (op === 'withdraw' ? { state: 'withdrawn' } : { state: 'waiting', token: 1 }));

  /** Starts the calls, runs `end`, and gives their errors. Few may come at one time of the clock. */
  async function rejections({ locks, clock }, count, call, end) {
    const [errors, byTime, leftByTime] = [[], new Map(), new Map()];
    const note = (counts) => counts.set(clock.now(), (counts.get(clock.now()) ?? 0) + 1);
    using _ = vi.spyOn(Callers.prototype, 'left').mockImplementation(function (...args) {
      note(leftByTime);
      left.apply(this, args);
    });
    for (let index = 0; index < count; index++)
      call(locks, index).catch((error) => {
        errors.push(error);
        note(byTime);
      });
    await clock.advance(0);
    end?.();
    await clock.advance(9000);
    // Only calls that are ended from outside must leave their queues at once.
    if (!end) expect(Math.max(...leftByTime.values())).toBeLessThanOrEqual(1000);
    expect(errors.length).toBeGreaterThan(4000);
    expect(Math.max(...byTime.values())).toBeLessThanOrEqual(1000);
    return errors;
  }
  const each = (options) => (locks, index) => locks.acquire(`name-${index}`, options);

  test('behind a backlog', async () => {
    const rig = await distant({ ttl: 60_000 }, { size: 2, inFlight: 1 }, 100);
    const errors = await rejections(rig, 5000, each({ wait: 500 }));
    expect(errors.at(-1).message).toContain("behind this provider's other calls");
  });

  test('for overload', async () => {
    const rig = await distant({}, { size: 100, inFlight: 1 }, 50);
    const [{ refuse }, refusedAt] = [Claims.prototype, {}];
    using _ = vi.spyOn(Claims.prototype, 'refuse').mockImplementation(function (claims) {
      refusedAt[rig.clock.now()] = (refusedAt[rig.clock.now()] ?? 0) + claims.length;
      refuse.call(this, claims);
    });
    const errors = await rejections(rig, 12_000, each());
    expect(Math.max(...Object.values(refusedAt))).toBeLessThanOrEqual(5000);
    expect(errors.length + statistics(rig.locks).held).toBe(12_000);
    expect(errors.at(-1).message).toContain('could not renew more in time');
    expect(new Set(errors.map(({ lockName }) => lockName)).size).toBe(errors.length);
  });

  test('for overload, on one name', async () => {
    const rig = await distant({}, { size: 100, inFlight: 1 }, 50);
    const held = acquireMany(rig.locks, 4000);
    await rig.clock.advance(4000);
    expect(held.at(-1).error.message).toContain('could not renew more in time');
    const errors = await rejections(rig, 5000, (locks) => locks.acquire('a'));
    expect(errors).toHaveLength(5000);
    expect(held.filter(({ value }) => value?.held === false)).toEqual([]);
  });

  test('in an outage', async () => {
    const errors = await rejections(await scripted({}, { apply: never }), 5000, each());
    expect([errors.length, errors.at(-1).outage]).toEqual([5000, true]);
  });

  test('on a busy name', async () => {
    const apply = (requests) => rig.clock.sleep(1).then(() => waiting(requests));
    const rig = await scripted({ ttl: 60_000 }, { apply });
    const errors = await rejections(rig, 5000, (locks) => locks.acquire('a', { wait: 500 }));
    expect([errors.length, errors.at(-1).code]).toEqual([5000, 'LOCK_TIMEOUT']);
  });

  test.for([499, 502])(
    'in a hold-off of %i ms, which does not look like "busy" once it is over',
    async (length) => {
      const apply = async (requests) => {
        const holdOff = startedAt + length - rig.clock.now();
        // So that a check which is sent as the hold-off ends is still on its way.
        if (holdOff < 10) await rig.clock.sleep(100);
        return (await waiting(requests)).map((answer) => ({ ...answer, holdOff: Math.max(holdOff, 0) }));
      };
      const renew = async (claims) =>
        claims.map(() => ({ state: 'waiting', token: 1, holdOff: startedAt + length - rig.clock.now() }));
      const rig = await scripted({ ttl: 60_000 }, { apply, renew });
      const startedAt = rig.clock.now();
      const errors = await rejections(rig, 5000, each({ wait: 500 }));
      expect(new Set(errors.map(({ code }) => code))).toEqual(new Set(['LOCK_UNAVAILABLE']));
      expect(errors.at(-1).message).toContain('ended too late for this call');
    },
  );

  test('by one signal', async () => {
    const [rig, abort] = [await scripted({}, { apply: waiting }), new AbortController()];
    const errors = await rejections(rig, 5000, each({ signal: abort.signal }), () => abort.abort('enough'));
    expect(errors).toEqual(Array(5000).fill('enough'));
  });

  test('by closing', async () => {
    const rig = await scripted({}, { apply: waiting });
    const pending = () => statistics(rig.locks).waiting;
    let closing;
    const errors = await rejections(rig, 5000, each(), () => {
      closing = rig.locks.close().then(pending);
    });
    expect(await closing).toBe(0);
    expect(errors.at(-1)).toMatchObject({ code: 'LOCK_CLOSED' });
    expect(new Set(errors.map(({ lockName }) => lockName)).size).toBe(5000);
  });
});

test('an ending that throws holds up none of those after it', () => {
  const timers = [];
  const endings = new Endings({ now: () => 0, after: (_, task) => timers.push(task) }, 1000);
  let ended = 0;
  while (timers.length === 0) endings.run(() => {});
  endings.run(() => JSON.parse('{'));
  endings.run(() => ended++);
  expect(timers.shift()).toThrow(SyntaxError);
  timers.shift()();
  expect(ended).toBe(1);
});

test('a worker thread takes a flood of calls in order and in slices, and a release or credentials pass them', async () => {
  const handled = [];
  const { take } = inbox(
    ({ slot }) => handled.push(slot),
    () => false,
  );
  const slots = Array.from({ length: 2500 }, (_, slot) => slot);
  for (const slot of slots) take({ do: 'acquire', slot });
  take({ do: 'abort', slot: 'abort' });
  take({ do: 'release', slot: 'release' });
  take({ do: 'credentials', slot: 'credentials' });
  expect(handled).toEqual([...slots.slice(0, 1000), 'release', 'credentials']);
  await nextTurn();
  expect(handled).toHaveLength(2002);
  await nextTurn();
  expect(handled.slice(1002)).toEqual([...slots.slice(1000), 'abort']);
});

test('a flood of messages leaves for the other thread in order, before it is over', async () => {
  const parcels = [];
  const send = outbox((messages) => parcels.push(messages));
  const sizes = () => parcels.map(({ length }) => length);
  const messages = Array.from({ length: 3500 }, (_, index) => index);
  for (const message of messages.slice(0, 2000)) send(message);
  expect(sizes()).toEqual([1000, 1000]);
  await nextTurn();
  for (const message of messages.slice(2000)) send(message);
  await nextTurn();
  expect([sizes(), parcels.flat()]).toEqual([[1000, 1000, 1000, 500], messages]);
});

test('a worker thread keeps calls in order while its inbox is shut, and still releases', () => {
  const handled = [];
  let isShut = true;
  const { take, resume } = inbox(
    ({ slot }) => handled.push(slot),
    () => isShut,
  );
  take({ do: 'acquire', slot: 1 });
  take({ do: 'release', slot: 'release' });
  resume();
  expect(handled).toEqual(['release']);
  isShut = false;
  take({ do: 'acquire', slot: 2 });
  resume();
  expect(handled).toEqual(['release', 1, 2]);
});

describe('renewals', () => {
  test('go side by side, so that distance loses no hold', async () => {
    const { locks, clock, open } = await distant({}, { size: 10, inFlight: 50, renewing: 25 }, 100);
    const calls = acquireMany(locks, 500);
    await clock.advance(9000);
    expect(calls.filter(({ value }) => value.held)).toHaveLength(500);
    expect(open.most).toBe(25);
  });

  test('start with the nearest deadline, so that rounds which are cut short starve no hold', async () => {
    let sent = 0;
    const renew = async (claims) => {
      if (++sent % 4 === 0) await clock.sleep(600);
      return claims.map(byOp);
    };
    const store = { batching: { size: 1, inFlight: 1 }, apply: async (all) => all.map(byOp), renew };
    const { locks, clock } = await scripted({ ttl: 3000 }, store);
    const calls = acquireMany(locks, 6);
    await clock.advance(9000);
    expect(calls.map(({ value }) => value.held)).toEqual(Array(6).fill(true));
  });

  test('are left a sixth of the ttl for a round', async () => {
    // They reach 5,000 claims in a second, and the ttl is 3 s.
    const { locks, clock } = await distant({}, { size: 100, inFlight: 1 }, 20);
    acquireMany(locks, 2000);
    await clock.advance(3000);
    const more = Array.from({ length: 2000 }, (_, index) => watch(locks.acquire(`more-${index}`)));
    await clock.advance(1000);
    expect(more.filter(({ value }) => value).length).toBe(500);
  });

  /** Renewals take 20 ms for 100 claims, so they reach 2,500 in a sixth of the ttl. */
  async function quickToAdd(addTime, inFlight = 1, extra = {}) {
    const ask = (ms) => (requests) => rig.clock.sleep(ms).then(() => requests.map(byOp));
    const store = { batching: { size: 100, inFlight }, apply: ask(addTime), renew: ask(20), ...extra };
    const rig = await scripted({}, store);
    return rig;
  }

  test.for([
    { addTime: 7, inFlight: 1, before: 1000 },
    { addTime: 2, inFlight: 1, before: 1000 },
    { addTime: 1, inFlight: 2, before: 1000 },
    { addTime: 1, inFlight: 2, before: 0 },
    { addTime: 0, inFlight: 1, before: 0 },
  ])('bound the claims, however much quicker adds are: %j', async ({ addTime, inFlight, before }) => {
    const { locks, clock } = await quickToAdd(addTime, inFlight);
    const calls = acquireMany(locks, before);
    await clock.advance(1700);
    for (let index = 0; index < 15_000; index++) calls.push(watch(locks.acquire(`more-${index}`)));
    await clock.advance(6000);
    const taken = calls.flatMap(({ value }) => value ?? []);
    expect(taken.filter(({ held }) => !held).length).toBe(0);
    expect(taken.length).toBeGreaterThanOrEqual(2500);
    expect(taken.length).toBeLessThanOrEqual(2800);
    const refused = calls.filter(({ error }) => error?.message.includes('could not renew more in time'));
    expect(taken.length + refused.length).toBe(calls.length);
  });

  test('are not trusted for many more claims than they have renewed', async () => {
    // As when the server's cache no longer holds them.
    const renew = (claims) =>
      clock.sleep(statistics(locks).held < 2000 ? 1 : 20).then(() => claims.map(byOp));
    const { locks, clock } = await quickToAdd(1, 1, { renew });
    const calls = acquireMany(locks, 20_000);
    await clock.advance(6000);
    expect(calls.filter(({ value }) => value?.held === false).length).toBe(0);
  });

  test('that can keep a burst alive hold it back only while they show that', async () => {
    const renew = (claims) => clock.sleep(1).then(() => claims.map(byOp));
    const { locks, clock } = await quickToAdd(1, 1, { renew });
    const calls = acquireMany(locks, 10_000);
    await clock.advance(170);
    expect(calls.filter(({ value }) => value?.held).length).toBe(10_000);
  });

  test('are not asked about a burst of short holds', async () => {
    const renew = vi.fn(async (claims) => claims.map(byOp));
    const { locks, clock } = await quickToAdd(1, 20, { renew });
    const calls = Array.from({ length: 10_000 }, (_, index) => watch(locks.withLock(`${index}`, () => 1)));
    await clock.advance(100);
    expect([calls.filter(({ value }) => value).length, renew.mock.calls.length]).toEqual([10_000, 0]);
  });

  test('that hang keep no call that they hold back past its timeout, and no release', async () => {
    const { locks, clock } = await quickToAdd(1, 1, { renew: () => new Promise(() => {}) });
    const calls = acquireMany(locks, 3000, { wait: 100 });
    await clock.advance(100);
    const released = watch(calls[0].value.release());
    await clock.advance(2);
    expect(released).toEqual({ value: undefined });
    await clock.advance(998);
    expect(calls.filter(({ value, error }) => !value && !error).length).toBe(0);
    expect(calls.at(-1).error.message).toContain("behind this provider's other calls");
  });

  test('that hang in one partition hold back no burst in another, and still bound it', async () => {
    const partition = (name) => Number(name === 'silent');
    const renew = (claims) =>
      claims[0].name === 'silent' ? new Promise(() => {}) : clock.sleep(20).then(() => claims.map(byOp));
    const { locks, clock } = await quickToAdd(1, 1, { partition, renew });
    watch(locks.acquire('silent'));
    await clock.advance(1010);
    const calls = acquireMany(locks, 15_000);
    await clock.advance(300);
    expect(calls.filter(({ value }) => value).length).toBeGreaterThanOrEqual(2500);
    await clock.advance(6000);
    expect(calls.filter(({ value }) => value).length).toBeLessThanOrEqual(2800);
    expect(calls.filter(({ value }) => value?.held === false).length).toBe(0);
  });

  test('that are quick in one partition make no room in another that is being measured', async () => {
    const partition = (name) => Number(name.startsWith('quick'));
    const renew = (claims) => clock.sleep(partition(claims[0].name) ? 0 : 20).then(() => claims.map(byOp));
    const { locks, clock } = await quickToAdd(1, 1, { partition, renew });
    const calls = acquireMany(locks, 15_000);
    const quick = [];
    for (let index = 0; index < 30; index++) {
      await clock.advance(12);
      quick.push(watch(locks.withLock(`quick-${index}`, () => 1)));
    }
    await clock.advance(20);
    expect(quick.filter(({ value }) => value).length).toBe(30);
    await clock.advance(6000);
    expect(calls.filter(({ value }) => value?.held === false).length).toBe(0);
    expect(calls.filter(({ value }) => value).length).toBeLessThanOrEqual(2800);
  });

  test('that were out of turn give way to a round', async () => {
    const open = { now: 0, pairs: 0 };
    const renew = async (claims) => {
      if (++open.now > 1) open.pairs++;
      await clock.sleep(20);
      open.now--;
      return claims.map(byOp);
    };
    const { locks, clock } = await quickToAdd(1, 1, { renew });
    acquireMany(locks, 999);
    await clock.advance(970);
    for (let index = 0; index < 1000; index++) watch(locks.acquire(`more-${index}`));
    await clock.advance(500);
    expect([open.pairs, statistics(locks).held]).toEqual([1, 1999]);
  });

  test('that were out of turn give no time under a shared lease, which they did not extend', async () => {
    const { locks, clock } = await quickToAdd(1, 1, { keepAlive: async () => {} });
    const calls = acquireMany(locks, 2000);
    await clock.advance(500);
    expect(statistics(locks).held).toBe(2000);
    expect(Math.max(...calls.slice(0, 1000).map(({ value }) => value.remaining))).toBeLessThan(2220);
  });

  test('that were out of turn end the holds that they find gone under a shared lease', async () => {
    const renew = (claims) => clock.sleep(1).then(() => claims.map(() => ({ state: 'gone' })));
    const { locks, clock } = await quickToAdd(1, 1, { keepAlive: async () => {}, renew });
    const calls = acquireMany(locks, 1500);
    await clock.advance(100);
    expect([calls[0].value.held, calls.at(-1).value?.held]).toEqual([false, true]);
  });

  test('that were out of turn do not give way to a small round', async () => {
    const sent = [];
    const renew = (claims) => sent.push(claims.length) && clock.sleep(20).then(() => claims.map(byOp));
    const { locks, clock } = await quickToAdd(1, 1, { renew });
    for (let index = 0; index < 150; index++) watch(locks.acquire(`old-${index}`));
    await clock.advance(900);
    acquireMany(locks, 1500);
    await clock.advance(500);
    // The trial has 1,050 claims, and the round 150.
    expect(sent.reduce((sum, length) => sum + length)).toBe(1200);
  });

  test('that were out of turn pause while a small round is being sent', async () => {
    const sent = [];
    const renew = (claims) => sent.push(claims[0].name) && clock.sleep(20).then(() => claims.map(byOp));
    const { locks, clock } = await quickToAdd(1, 1, { renew });
    for (let index = 0; index < 400; index++) watch(locks.acquire(`old-${index}`));
    await clock.advance(900);
    acquireMany(locks, 1500);
    await clock.advance(500);
    const first = sent.indexOf('old-0');
    expect(sent.slice(first, first + 5)).toEqual([
      'old-0',
      'old-100',
      'old-200',
      'old-300',
      expect.anything(),
    ]);
  });

  test.for([false, true])(
    'that were out of turn set no limit once a round has taken over (failing: %s)',
    async (fails) => {
      let sent = 0;
      const renew = async (claims) => {
        const isLate = ++sent === 11;
        await clock.sleep(isLate ? 400 : 1);
        return claims.map((claim, index) =>
          isLate && fails && index === 0 ? new Error('locked') : byOp(claim),
        );
      };
      const { locks, clock } = await quickToAdd(1, 1, { renew, keepAlive: async () => {} });
      acquireMany(locks, 950);
      await clock.advance(950);
      const more = (from, length) =>
        Array.from({ length }, (_, n) => watch(locks.acquire(`more-${from + n}`)));
      more(0, 102);
      await clock.advance(450);
      const calls = more(102, 2000);
      await clock.advance(100);
      expect(calls.filter(({ value }) => value).length).toBe(2000);
    },
  );

  test('that were out of turn set no limit by a reply that comes after their end', async () => {
    let sent = 0;
    const renew = (claims) => clock.sleep(++sent === 10 ? 800 : 1).then(() => claims.map(byOp));
    const { locks, clock } = await quickToAdd(1, 1, { renew });
    acquireMany(locks, 1001);
    await clock.advance(850);
    const calls = Array.from({ length: 2000 }, (_, index) => watch(locks.acquire(`more-${index}`)));
    await clock.advance(100);
    expect(calls.filter(({ value }) => value).length).toBe(2000);
  });

  test('do not fail for a claim that was released meanwhile', async () => {
    const renew = (claims) => clock.sleep(20).then(() => claims.map(() => new Error('its row was locked')));
    const { locks, clock } = await quickToAdd(1, 1, { renew });
    const failed = vi.fn();
    locks.on('renewFailed', failed);
    const call = watch(locks.acquire('a'));
    await clock.advance(1010);
    call.value.release();
    await clock.advance(100);
    expect(failed.mock.calls).toEqual([]);
  });

  test('bound the adds that are repeated after each has failed', async () => {
    let isDown = true;
    const apply = async (requests) =>
      requests.map((each) => (isDown ? unreachable('no quorum') : byOp(each)));
    const { locks, clock } = await quickToAdd(1, 1, { apply });
    const calls = acquireMany(locks, 15_000);
    await clock.advance(5);
    isDown = false;
    await clock.advance(6000);
    expect(calls.filter(({ value }) => value?.held === false).length).toBe(0);
    expect(calls.filter(({ value }) => value).length).toBeGreaterThanOrEqual(2500);
    expect(calls.filter(({ value, error }) => !value && !error).length).toBe(0);
  });

  test('keep no call that they hold back past its timeout when the store falls silent', async () => {
    const never = () => new Promise(() => {});
    let applied = 0;
    const apply = async (requests) => (++applied > 11 ? never() : requests.map(byOp));
    const { locks, clock } = await quickToAdd(1, 1, { apply, renew: never });
    acquireMany(locks, 1001);
    await clock.advance(1);
    const call = watch(locks.tryAcquire('late'));
    await clock.advance(1000);
    expect(call.error?.code).toBe('LOCK_UNAVAILABLE');
  });

  test('that hold calls back in an outage let them see it', async () => {
    let applied = 0;
    const fail = () => Promise.reject(unreachable('connection refused'));
    const apply = async (requests) => (++applied > 10 ? fail() : requests.map(byOp));
    const renew = vi.fn(fail);
    const { locks, clock } = await quickToAdd(1, 1, { apply, renew });
    const calls = acquireMany(locks, 1500);
    await clock.advance(1500);
    expect(calls.filter(({ error }) => error?.outage).length).toBe(500);
    expect(renew.mock.calls.length).toBeLessThan(30);
  });

  test.for(['a shared lease', 'a proof of the server'])(
    'that count from %s ride out as long a stall at their limit as one hold does',
    async (kind) => {
      async function lostIn(stall, count, phase) {
        let [from, silentUntil] = [-Infinity, 0];
        const answer = async () => {
          await rig.clock.sleep(20);
          await rig.clock.sleep(Math.max(0, silentUntil - rig.clock.now()));
        };
        const extend = async () => {
          const sentAt = rig.clock.now();
          await answer();
          from = Math.max(from, sentAt);
          return { from, ttl: 3000 };
        };
        const isShared = kind === 'a shared lease';
        const ask = async (requests) => {
          await (isShared || rig.clock.now() - from < 500 ? answer() : extend());
          return requests.map((request) => ({ ...byOp(request), lease: { from, ttl: 3000 } }));
        };
        const store = { batching: { size: 100, inFlight: 1 }, apply: ask, renew: ask };
        const rig = await scripted({ lazy: true }, isShared ? { ...store, keepAlive: extend } : store);
        const calls = acquireMany(rig.locks, count);
        await rig.clock.advance(4000 + phase);
        expect(calls.filter(({ value }) => value?.held)).toHaveLength(count);
        silentUntil = rig.clock.now() + stall;
        await rig.clock.advance(3000);
        return calls.filter(({ value }) => !value.held).length;
      }
      // With 2,400 claims, a round takes just under a sixth of the ttl.
      for (const count of [1, 2400])
        for (let phase = 0; phase < 1000; phase += 200)
          expect([count, phase, await lostIn(1500, count, phase)]).toEqual([count, phase, 0]);
    },
  );

  /** Its leases count from `provenAt`, which a proof moves once `dial` has resolved. */
  async function proving(dial) {
    const ask = async (requests) => {
      const sentAt = rig.clock.now();
      if (state.isDown) throw unreachable('connection reset');
      const fromNow = () => Math.min(sentAt, state.provenAt);
      return requests.map((request) => ({
        ...byOp(request),
        lease: { from: fromNow(), ttl: 3000, fromNow },
      }));
    };
    const prove = async () => {
      const dialledAt = rig.clock.now();
      state.proofs++;
      await dial(rig.clock);
      state.provenAt = Math.max(state.provenAt, dialledAt);
      rig.host.proven();
    };
    const rig = await scripted({}, { apply: ask, renew: ask, prove });
    const state = { provenAt: rig.clock.now(), proofs: 0 };
    return { ...rig, state };
  }

  test('that are answered before their proof of the server count once it is there', async () => {
    const { locks, clock, state } = await proving((clock) => clock.sleep(400));
    const call = watch(locks.acquire('a'));
    await clock.advance(1300);
    expect(call.value.remaining).toBe(2700 - 1300);
    await clock.advance(200);
    expect(call.value.remaining).toBe(2700 - 500);
    await clock.advance(9000);
    expect([call.value.held, state.proofs]).toEqual([true, 10]);
  });

  test('give no time while no proof can be had, and the loss names the cause', async () => {
    const { locks, clock } = await proving(() => Promise.reject(unreachable('too many clients')));
    const call = watch(locks.acquire('a'));
    await clock.advance(2700);
    expect(call.value.signal.reason.cause.message).toContain('too many clients');
  });

  test('are repeated only every tenth of the ttl while new connections are refused', async () => {
    const { locks, clock } = await proving(() => Promise.reject(unreachable('connection refused')));
    const renewed = vi.fn();
    locks.on('renewed', renewed);
    watch(locks.acquire('a'));
    await clock.advance(2600);
    expect(renewed.mock.calls.length).toBeGreaterThanOrEqual(4);
    expect(renewed.mock.calls.length).toBeLessThanOrEqual(6);
  });

  test('are repeated at once when a new connection has found another server, after many were refused', async () => {
    let movedAt;
    const { locks, clock, host, state } = await proving(async () => {
      if (movedAt !== undefined) return;
      if (state.proofs < 10) throw unreachable('connection refused');
      movedAt = clock.now();
      host.proven();
      throw unreachable('the address now leads to another server');
    });
    const call = watch(locks.acquire('a'));
    while (movedAt === undefined && clock.now() < 2600) await clock.advance(1);
    await clock.advance(25);
    expect(call.value.remaining).toBeGreaterThanOrEqual(2700 - 25);
  });

  test('do not wait for their proof after an outage, since they may have to connect as well', async () => {
    const { locks, clock, state } = await proving(async () => {
      if (state.isDown) throw unreachable('connection refused');
      await clock.sleep(400);
    });
    const renewed = vi.fn();
    locks.on('renewed', renewed);
    watch(locks.acquire('a'));
    await clock.advance(900);
    state.isDown = true;
    await clock.advance(101);
    state.isDown = false;
    expect([state.proofs, renewed.mock.calls]).toEqual([1, []]);
    await clock.advance(50);
    expect(renewed).toHaveBeenCalledTimes(1);
  });

  test('deliver a grant that had too little time, as soon as the proof is there', async () => {
    const { locks, clock, state } = await proving((clock) => clock.sleep(400));
    state.provenAt -= 2500;
    const call = watch(locks.acquire('a'));
    await clock.advance(390);
    expect(call).toEqual({});
    await clock.advance(20);
    expect(call.value.held).toBe(true);
  });

  test('go on after a round that gave no claim any time', async () => {
    let lease = { from: -Infinity, ttl: 0 };
    const ask = async (requests) => requests.map((request) => ({ ...byOp(request), lease }));
    const { locks, clock } = await scripted({}, { apply: ask, renew: ask });
    const call = watch(locks.acquire('a'));
    await clock.advance(100);
    lease = undefined;
    await clock.advance(9000);
    expect(call.value.held).toBe(true);
  });

  /** At its limit of 2,500 claims. `fault` sees each request for renewals, and the times of all are kept. */
  async function full() {
    const ask = (requests) => rig.clock.sleep(rig.delay).then(() => requests.map(byOp));
    const renew = async (claims) => {
      rig.sentAt.push(rig.clock.now());
      rig.fault?.(claims);
      return ask(claims);
    };
    const store = { batching: { size: 100, inFlight: 1 }, apply: ask, renew };
    const rig = { ...(await scripted({}, store)), delay: 20, sentAt: [], calls: [] };
    let serial = 0;
    rig.askFor = (count) => {
      const calls = Array.from({ length: count }, () => watch(rig.locks.acquire(`name-${serial++}`)));
      rig.calls.push(...calls);
      return calls;
    };
    rig.askFor(2000);
    await rig.clock.advance(3000);
    rig.askFor(2000);
    await rig.clock.advance(3000);
    expect(statistics(rig.locks).held).toBe(2500);
    return rig;
  }

  test.for([1, 20])('keep their limit when request %i of a round fails', async (failing) => {
    const rig = await full();
    let sent = 0;
    rig.fault = () => {
      if (++sent === failing) throw unreachable('reset');
    };
    for (let step = 0; step < 100; step++) {
      rig.askFor(10);
      await rig.clock.advance(20);
    }
    expect(sent).toBeGreaterThan(failing);
    expect(statistics(rig.locks).held).toBe(2500);
  });

  test.for([3, 6])('keep their limit while one request in %i cuts a round short', async (every) => {
    const rig = await full();
    let sent = 0;
    rig.fault = () => {
      if (++sent % every === 0) throw unreachable('reset');
    };
    for (let step = 0; step < 80; step++) {
      rig.askFor(10);
      await rig.clock.advance(100);
    }
    expect(statistics(rig.locks).held).toBe(2500);
    expect(rig.calls.filter(({ value }) => value && !value.held)).toHaveLength(0);
  });

  test('lift their limit once only claims are left that are too young to renew', async () => {
    const rig = await full();
    const churn = async () => {
      for (const { value } of rig.calls.splice(0)) value?.release();
      rig.askFor(1200);
      await rig.clock.advance(100);
    };
    rig.delay = 0;
    for (let step = 0; step < 12; step++) await churn();
    const calls = rig.askFor(2000);
    await rig.clock.advance(100);
    expect(calls.filter(({ value }) => value)).toHaveLength(2000);
  });

  test('lift their limit with the first quick round', async () => {
    const rig = await full();
    rig.delay = 2;
    await rig.clock.advance(1100);
    const calls = rig.askFor(500);
    await rig.clock.advance(100);
    expect(calls.filter(({ value }) => value)).toHaveLength(500);
  });

  /** The limit after each of these rounds among 1,500 claims. Each starts 600 ms after the last has ended. */
  function limitsAfter(...rounds) {
    let now = 0;
    const pace = new RenewalPace({ now: () => now }, { totalAt: () => 0 });
    return rounds.map(({ renewed, failed = false, took = 600 }) => {
      pace.begin(3000, 1500, 1500);
      now += took;
      pace.renewed(renewed);
      pace.end(failed);
      now += 600;
      return pace.capacity;
    });
  }

  test.for([{ renewed: 900 }, { renewed: 10, failed: true }])(
    'forget their limit after a ttl of rounds like %j',
    (round) => {
      expect(limitsAfter({ renewed: 1500 }, round, round, round)).toEqual([1250, 1250, 1250, Infinity]);
    },
  );

  test('prolong their limit once for each whole round that failed ones add up to', () => {
    const rounds = [900, 900, 10, 10, 10].map((renewed) => ({ renewed, failed: true }));
    expect(limitsAfter({ renewed: 1500 }, ...rounds)).toEqual([...Array(5).fill(1250), Infinity]);
  });

  test('set no lasting limit by a stall that ends in a failure', () => {
    const rounds = [1500, 900].map((renewed) => ({ renewed, failed: true }));
    expect(limitsAfter(...rounds)).toEqual([1250, Infinity]);
  });

  test('set none either while an earlier limit, since lifted, would still stand', () => {
    const stall = [1500, 900].map((renewed) => ({ renewed, failed: true }));
    const limits = limitsAfter({ renewed: 1500 }, { renewed: 1500, took: 10 }, ...stall);
    expect(limits).toEqual([1250, Infinity, 1250, Infinity]);
  });

  /** A trial among 4,000 claims, which renews so many of them in so many ms. */
  function trialOf(renewed, took) {
    let now = 0;
    const trial = new RenewalPace({ now: () => now }, { totalAt: () => 0 });
    trial.begin(3000, 4000, 4000);
    now = took;
    trial.renewed(renewed);
    trial.end(false);
    return trial;
  }

  test('make no room in a partition by the limit that a trial of others has set', () => {
    const pace = new RenewalPace({ now: () => 0 }, { totalAt: () => 0 });
    const trial = trialOf(4000, 250);
    pace.learn(trial, ['tried'], 500);
    pace.limitBy(trial, 500);
    expect([pace.capacity, pace.shownTo('tried'), pace.shownTo('left out')]).toEqual([8500, 8500, 1000]);
  });

  test('keep the room that a trial has shown while an overlapping one has shown less', () => {
    const pace = new RenewalPace({ now: () => 0 }, { totalAt: () => 0 });
    pace.learn(trialOf(4000, 10), ['tried'], 500);
    pace.learn(trialOf(100, 10), ['tried'], 500);
    expect(pace.shownTo('tried')).toBe(16_500);
  });

  test('start early by no more than the last round took', () => {
    let now = 0;
    const pace = new RenewalPace({ now: () => now }, { totalAt: () => 0 });
    pace.begin(3000, 2, 2);
    now += 50;
    for (const age of [0, 2000]) pace.leased(age);
    pace.renewed(2);
    expect(pace.headStart).toBe(50);
  });

  test('that count from their own requests start no earlier at their limit', async () => {
    const { clock, sentAt } = await full();
    sentAt.length = 0;
    await clock.advance(3000);
    expect(sentAt).toHaveLength(3 * 25);
  });

  test('at their limit have a large backlog refused, with no other traffic to drive that', async () => {
    const rig = await full();
    while (rig.clock.now() - rig.sentAt.at(-1) !== 100) await rig.clock.advance(1);
    rig.sentAt.length = 0;
    const calls = rig.askFor(6000);
    await rig.clock.advance(50);
    expect([calls.filter(({ error }) => error).length, rig.sentAt]).toEqual([6000, []]);
  });

  test('that cannot keep up refuse new claims, lose no hold, and make room again', async () => {
    const { locks, clock } = await distant({}, { size: 100, inFlight: 1 }, 50);
    const calls = acquireMany(locks, 10_000);
    await clock.advance(9000);
    const [held, refused] = [calls.filter(({ value }) => value), calls.filter(({ error }) => error)];
    expect(held.length).toBeGreaterThan(1000);
    expect(held.length + refused.length).toBe(10_000);
    expect(held.filter(({ value }) => !value.held)).toEqual([]);
    expect(refused[0].error).toMatchObject({ code: 'LOCK_UNAVAILABLE', outage: false });
    expect(refused[0].error.message).toContain('could not renew more in time');

    for (const { value } of held) value.release();
    await clock.advance(3000);
    const next = watch(locks.acquire('next'));
    await clock.advance(100);
    expect(next.value.held).toBe(true);
  });
});

test('opening may take many timeouts, while the server answers each step', async () => {
  const open = async () => {
    for (let step = 0; step < 6; step++) {
      await rig.clock.sleep(700);
      rig.host.progress();
    }
  };
  const rig = await scripted(
    { lazy: true, ttl: 30_000 },
    { open, apply: async (requests) => requests.map(byOp) },
  );
  const [call, state] = [watch(rig.locks.acquire('a')), watch(rig.locks.inspect('a'))];
  await rig.clock.advance(4300);
  expect(call.value.held).toBe(true);
  expect(state.value.holders).toEqual([]);
});

describe('an idle provider', () => {
  async function idle(extra = {}) {
    const log = [];
    const note = (entry, value) => async () => log.push(entry) && value;
    const { locks, clock, host } = await scripted(
      {},
      {
        rest: note('rest'),
        resume: note('resume'),
        keepAlive: note('keepAlive'),
        read: note('read', []),
        apply: async (requests) => log.push('apply') && requests.map(byOp),
        renew: async (claims) => claims.map(byOp),
        ...extra,
      },
    );
    return { locks, clock, host, log };
  }

  test('rests within a ttl of its last claim, never during one, and wakes for the next call', async () => {
    const { locks, clock, host, log } = await idle();
    const call = watch(locks.acquire('a'));
    await clock.advance(10_000);
    expect(log).not.toContain('rest');
    call.value.release();
    await clock.advance(2000);
    expect([log.at(-1), host.resting]).toEqual(['rest', true]);
    log.length = 0;
    await clock.advance(60_000);
    expect(log).toEqual([]);
    const next = watch(locks.acquire('a'));
    await clock.advance(0);
    expect(log).toEqual(['resume', 'keepAlive', 'apply']);
    expect(next.value.held).toBe(true);
  });

  test('is not kept awake by a listener for its connection', async () => {
    const { locks, clock, log } = await idle();
    locks.on('disconnected', () => {});
    await clock.advance(2000);
    expect(log).toContain('read');
    log.length = 0;
    await clock.advance(60_000);
    expect(log).toEqual([]);
  });

  test('rests again after a listener that came during an outage has woken it', async () => {
    let down = true;
    const read = async () => (down ? Promise.reject(unreachable('no route')) : []);
    const { locks, clock, host } = await idle({ read });
    watch(locks.inspect('a'));
    await clock.advance(5000);
    expect(host.resting).toBe(true);
    const events = [];
    locks.on('connected', () => events.push('connected'));
    down = false;
    await clock.advance(3000);
    expect([events, host.resting]).toEqual([['connected'], true]);
  });

  test('rests after an opening that ended long after its caller gave up', async () => {
    const rig = await scripted({ lazy: true }, { open: () => rig.clock.sleep(10_000) });
    watch(rig.locks.inspect('a'));
    await rig.clock.advance(13_000);
    expect(rig.host.resting).toBe(true);
  });

  test('does not rest while a call that has timed out asks who holds', async () => {
    const apply = async (requests) =>
      requests.map(({ op }) => (op === 'add' ? { state: 'waiting', token: 1 } : { state: 'withdrawn' }));
    const read = () => rig.clock.sleep(900).then(() => []);
    const rig = await scripted({ ttl: 1000 }, { apply, read });
    const call = watch(rig.locks.acquire('a', { wait: 50 }));
    await rig.clock.advance(900);
    expect([call, rig.host.resting]).toEqual([{}, false]);
    await rig.clock.advance(1000);
    expect([call.error.code, rig.host.resting]).toEqual(['LOCK_TIMEOUT', true]);
  });

  test('rests though the probes for a listener are slow', async () => {
    const rig = await scripted({}, { read: () => rig.clock.sleep(900).then(() => []) });
    rig.locks.on('disconnected', () => {});
    await rig.clock.advance(3000);
    expect(rig.host.resting).toBe(true);
  });

  test('sends nothing for a caller that gave up before the store had woken and rested again', async () => {
    const reads = [];
    let resumes = 0;
    const resume = async () => {
      await rig.clock.sleep(900);
      if (++resumes === 1) throw unreachable('no route');
    };
    const read = async () => reads.push({ resting: rig.host.resting }) && [];
    const rig = await scripted({ ttl: 1000 }, { resume, read });
    await rig.clock.advance(1000);
    watch(rig.locks.inspect('a'));
    await rig.clock.advance(3000);
    expect([resumes, reads]).toEqual([2, []]);
  });
});
