import { describe, expect, test, vi } from 'vitest';
import { statistics } from '../src/api/traits.js';
import { ErrandWindow } from '../src/engine/errand-window.js';
import { elect } from '../src/recipes/elect.js';
import { packError, unpackError } from '../src/thread/messages.js';
import { systemClock } from '../src/util/clock.js';
import { notNow, Overtaken, refused, unreachable } from '../src/util/errors.js';
import { scripted, watch } from './support/scripted.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => watch(make(`name-${index}`)));
const outcomes = (calls) => [...new Set(calls.map(outcome))].sort();
const REMEMBER = { remember: '1h' };

function outcome({ value, error }) {
  if (error === undefined) return value === undefined ? 'pending' : 'answered';
  if (error.outage) return 'outage';
  return /behind this provider's/.test(error.message) ? 'backlog' : error.code;
}

/** Fifty calls a second. */
async function stream({ clock }, count, make) {
  const calls = [];
  while (calls.length < count) {
    calls.push(watch(make(`name-${calls.length}`)));
    await clock.advance(20);
  }
  return calls;
}

/** A store that serves the requests outside its batches one at a time, in 50 ms each, and takes two at once. */
async function narrow(extra = {}, state = 'granted', options = {}) {
  const [stored, marks, asked] = [new Map(), new Set(), []];
  const link = { freeAt: 0, takes: 50, serve: (_) => undefined };
  const serve = (what, answer) => async (name) => {
    asked.push(`${what} ${name}`);
    await link.serve(name);
    link.freeAt = Math.max(link.freeAt, rig.clock.now()) + link.takes;
    await rig.clock.sleep(link.freeAt - rig.clock.now());
    return answer(name);
  };
  const answer = ({ op, claim }) => {
    if (op === 'add') stored.set(claim.name, [claim]);
    return op === 'withdraw' ? { state: 'withdrawn' } : { state, token: 1 };
  };
  const rig = await scripted(
    { ttl: 600_000, ...options },
    {
      batching: { size: 100, inFlight: 1, asking: 2 },
      apply: async (requests) => requests.map(answer),
      renew: async (claims) => claims.map(() => ({ state, token: 1 })),
      read: serve('read', (name) => stored.get(name) ?? []),
      async *list(prefix) {
        yield await serve('list', (name) => ({ name, claims: [] }))(prefix);
      },
      marked: serve('marked', (name) => marks.has(name)),
      mark: serve('mark', (name) => void marks.add(name)),
      detach: (claim) => serve('detach', () => true)(claim.name),
      ...extra,
    },
  );
  return { ...rig, marks, asked, link };
}

describe('more requests outside the batches than the store can answer', () => {
  test('end by their timeout, as a backlog and not as an outage', async () => {
    const { locks, clock, asked } = await narrow();
    const calls = times(100, (name) => locks.inspect(name));
    await clock.advance(790);
    expect(outcomes(calls)).toEqual(['answered', 'pending']);
    await clock.advance(210);
    expect(outcomes(calls)).toEqual(['answered', 'backlog']);
    expect(asked.length).toBeLessThan(25);
    expect(calls.at(-1).error.lockName).toBe('name-99');
  });

  test.for([undefined, 'key'])('are sat out by a runOnce for as long as its wait (key: %s)', async (key) => {
    const { locks, clock } = await narrow();
    const calls = times(100, (name) => locks.runOnce(name, () => {}, { ...REMEMBER, key, wait: 30_000 }));
    await clock.advance(30_000);
    expect(outcomes(calls)).toEqual(['answered']);
  });

  test('keep no work that has run from being marked, however long that takes', async () => {
    const { locks, clock, marks } = await narrow();
    const endsAt = clock.now() + 6000;
    const work = () => clock.sleep(endsAt - clock.now());
    const calls = times(100, (name) => locks.runOnce(name, work, { ...REMEMBER, wait: 5000 }));
    await clock.advance(20_000);
    expect([outcomes(calls), marks.size]).toEqual([['answered'], 100]);
  });

  test('let all of a burst run if its reads fit into the timeout', async () => {
    const { locks, clock } = await narrow();
    const calls = times(7, (name) => locks.runOnce(name, () => {}, { ...REMEMBER, key: 'key' }));
    await clock.advance(5000);
    expect(outcomes(calls)).toEqual(['answered']);
  });

  test('are passed after one timeout, if they can wait, by a holder, its mark and a call that cannot', async () => {
    const { locks, clock } = await narrow();
    const patient = { ...REMEMBER, wait: Infinity };
    const burst = times(200, (name) => locks.runOnce(name, () => {}, { ...patient, key: 'key' }));
    await clock.advance(5000);
    const later = [watch(locks.runOnce('holder', () => {}, patient)), watch(locks.inspect('a'))];
    await clock.advance(3000);
    expect([outcomes(later), outcome(burst.at(-1))]).toEqual([['answered'], 'pending']);
  });

  test.for([0, 200, 2000, 12_000])(
    'let calls with a wait of %i through, although they keep coming',
    async (wait) => {
      const rig = await narrow();
      // Each request takes 40 to 60 ms. That is room for 50 calls in ten seconds, and some goes to reads in vain.
      rig.link.serve = () => (rig.link.takes = 40 + ((rig.asked.length * 8) % 21));
      const calls = await stream(rig, 3000, (name) =>
        rig.locks.runOnce(name, () => {}, { ...REMEMBER, key: 'key', wait }),
      );
      await rig.clock.advance(20_000);
      expect(outcomes(calls.slice(2000, 2500))).toEqual(['answered', 'backlog']);
      expect(calls.slice(2000, 2500).filter(({ value }) => value).length).toBeGreaterThan(10);
    },
  );

  test.for([undefined, 'key'])('are not sent once their call is aborted (key: %s)', async (key) => {
    const { locks, clock, asked } = await narrow();
    const abort = new AbortController();
    times(100, (name) =>
      locks.runOnce(name, () => {}, { ...REMEMBER, key, wait: Infinity, signal: abort.signal }),
    );
    await clock.advance(10);
    abort.abort();
    await clock.advance(9000);
    expect(asked).toHaveLength(2);
  });

  test('start no work after close, and leave its grace to the marks', async () => {
    const { locks, clock, marks } = await narrow();
    const ran = [];
    const calls = times(100, (name) =>
      locks.runOnce(name, () => void ran.push(name), { ...REMEMBER, wait: Infinity }),
    );
    await clock.advance(110);
    void locks.close({ grace: 600 });
    await clock.advance(2000);
    expect(outcomes(calls)).toEqual(['LOCK_CLOSED', 'answered']);
    expect([...marks]).toEqual(ran);
  });

  test("leave a runOnce's work its whole maxHold", async () => {
    const { locks, clock, marks } = await narrow();
    const options = { ...REMEMBER, wait: Infinity, maxHold: 1000 };
    times(40, (name) => locks.runOnce(name, () => clock.sleep(800), options));
    const tooLong = watch(locks.runOnce('too long', () => clock.sleep(1001), options));
    await clock.advance(20_000);
    expect([marks.size, outcome(tooLong)]).toEqual([40, 'LOCK_LOST']);
  });

  test('are not failed by the refusal of another', async () => {
    const mark = async (name, _, value) => {
      await rig.clock.sleep(50);
      if (value !== undefined) throw refused('There is no room.');
      rig.marks.add(name);
    };
    const rig = await narrow({ mark, readMark: async () => undefined });
    rig.link.takes = 0;
    times(100, (name) =>
      rig.locks.runOnce(name, () => rig.clock.sleep(100).then(() => 1), { ...REMEMBER, keep: true }),
    );
    await rig.clock.advance(20_000);
    expect(rig.marks.size).toBe(100);
  });

  test('show no outage while the store answers others, and a mark is then tried again', async () => {
    const { locks, clock, link, marks } = await narrow({ batching: { size: 100, inFlight: 1, asking: 9 } });
    const job = watch(locks.runOnce('stuck', () => clock.sleep(100), REMEMBER));
    await clock.advance(100);
    const endsAt = clock.now() + 900;
    link.serve = (name) => (name === 'stuck' && clock.now() < endsAt ? new Promise(() => {}) : undefined);
    const call = watch(locks.inspect('stuck'));
    await clock.advance(800);
    watch(locks.inspect('other'));
    await clock.advance(1000);
    expect([outcome(call), outcome(job), marks.size]).toEqual(['LOCK_UNAVAILABLE', 'answered', 1]);
  });

  test('are not tried again once their caller has been told of an outage', async () => {
    const { locks, clock, link, asked } = await narrow();
    link.serve = () => Promise.reject(unreachable('refused'));
    const calls = times(2, (name) => locks.inspect(name));
    await clock.advance(100);
    calls.push(watch(locks.inspect('late')));
    await clock.advance(1010);
    expect(outcomes(calls)).toEqual(['outage']);
    asked.length = 0;
    await clock.advance(2000);
    expect(asked).toEqual([]);
  });

  test.for([undefined, 'key'])('starve no call that can wait (key: %s)', async (key) => {
    const { locks, clock } = await narrow();
    times(10, async (name) => {
      for (;;) await locks.inspect(name);
    });
    const call = watch(locks.runOnce('job', () => {}, { ...REMEMBER, key, wait: Infinity }));
    await clock.advance(3000);
    expect(outcome(call)).toBe('answered');
  });

  test('do not keep a runOnce that is aborted before its work, or its lock', async () => {
    const { locks, clock } = await narrow();
    const abort = new AbortController();
    const options = { ...REMEMBER, wait: Infinity, signal: abort.signal };
    const calls = times(100, (name) => locks.runOnce(name, () => {}, options));
    await clock.advance(10);
    abort.abort('enough');
    await clock.advance(10);
    expect([calls.map(({ error }) => error), statistics(locks).held]).toEqual([Array(100).fill('enough'), 0]);
  });

  test.for([
    ['from the start', 0],
    ['all of a sudden', 300],
  ])('lose no mark and show no outage on a store that is slow %s', async ([, slowFrom]) => {
    const { locks, clock, link, marks } = await narrow({ batching: { size: 1000, inFlight: 1 } });
    const [startedAt, ran, outages] = [clock.now(), [], []];
    locks.on('disconnected', (event) => outages.push(event));
    link.serve = () => (link.takes = clock.now() - startedAt < slowFrom ? 0.1 : 5);
    const calls = times(1500, (name) =>
      locks.runOnce(name, () => void ran.push(name), { ...REMEMBER, wait: 60_000 }),
    );
    await clock.advance(60_000);
    expect(ran.length).toBeGreaterThan(1000);
    expect([marks.size, outages]).toEqual([ran.length, []]);
    expect(outcomes(calls)).not.toContain('outage');
  });

  test('show by their answers that an add which gets none has met no outage', async () => {
    const { locks, clock } = await narrow({ apply: () => new Promise(() => {}) });
    times(100, (name) => locks.runOnce(name, () => {}, { ...REMEMBER, key: 'key', wait: 5000 }));
    const call = watch(locks.acquire('a'));
    await clock.advance(1500);
    expect(call.error).toMatchObject({
      outage: false,
      message: expect.stringContaining('others were answered'),
    });
  });

  test('do not keep close from ending, once its grace is over', async () => {
    const { locks, clock } = await narrow({
      guarantees: { backend: 'scripted', fifo: true, transfer: true },
    });
    const endsAt = clock.now() + 6000;
    times(100, (name) =>
      locks.runOnce(name, () => clock.sleep(endsAt - clock.now()), { ...REMEMBER, wait: 9000 }),
    );
    const lock = watch(locks.acquire('a'));
    await clock.advance(6010);
    const [ticket, closing] = [
      lock.value.detach({ ttl: '1h' }),
      locks.close({ grace: 0 }).then(() => true),
    ].map(watch);
    await clock.advance(500);
    expect(outcomes([ticket, closing])).toEqual(['answered']);
  });

  test('do not keep an abort from a runOnce that found its name busy', async () => {
    const { locks, clock } = await narrow({}, 'busy');
    const abort = new AbortController();
    const calls = times(100, (name) => locks.runOnce(name, () => {}, { ...REMEMBER, signal: abort.signal }));
    await clock.advance(10);
    abort.abort('enough');
    await clock.advance(10);
    expect(calls.at(-1)).toEqual({ error: 'enough' });
  });

  test('end no detach', async () => {
    const { locks, clock } = await narrow({
      guarantees: { backend: 'scripted', fifo: true, transfer: true },
    });
    const calls = times(100, async (name) => (await locks.acquire(name)).detach({ ttl: '1h' }));
    await clock.advance(5100);
    expect(outcomes(calls)).toEqual(['answered']);
  });

  test('include the steps of listings', async () => {
    const { locks, clock } = await narrow();
    const calls = times(100, (name) => locks.list(name)[Symbol.asyncIterator]().next());
    await clock.advance(3000);
    expect(outcomes(calls)).toEqual(['answered', 'backlog']);
  });

  test.for(['mark', 'readMark'])('carry about 2 MB of results at once, in %s', async (method) => {
    const result = 'x'.repeat(65_000);
    const out = { now: 0, most: 0 };
    const carry = async (name) => {
      if (name === 'name-0') return undefined;
      out.most = Math.max(out.most, ++out.now);
      await rig.clock.sleep(500);
      out.now--;
      return { value: JSON.stringify(result) };
    };
    const rig = await narrow(
      { batching: { size: 1000, inFlight: 1 }, readMark: async () => undefined, [method]: carry },
      'granted',
      { timeout: 60_000 },
    );
    const work = () => rig.clock.sleep(100).then(() => result);
    rig.link.takes = 0;
    const calls = times(200, (name) => rig.locks.runOnce(name, work, { ...REMEMBER, keep: true }));
    await rig.clock.advance(9000);
    expect(outcomes(calls)).toEqual(['answered']);
    expect(out.most).toBeLessThan(35);
  });

  test('do not turn a slow "not now" into an outage', async () => {
    const { locks, clock, link } = await narrow();
    link.serve = () => clock.sleep(500).then(() => Promise.reject(notNow('The tables are locked.')));
    const calls = times(12, (name) => locks.inspect(name));
    await clock.advance(2100);
    expect(outcomes(calls)).toEqual(['LOCK_UNAVAILABLE', 'backlog']);
  });

  test('are served again once an outage is over, although they keep coming', async () => {
    const { locks, clock, link } = await narrow();
    const endsAt = clock.now() + 1500;
    link.serve = () => (clock.now() < endsAt ? new Promise(() => {}) : clock.sleep(150));
    const calls = await stream({ clock }, 400, (name) => locks.inspect(name));
    await clock.advance(2000);
    expect(outcomes(calls.slice(200))).toEqual(['answered', 'backlog']);
  });

  test('are not failed with an error from before they began', async () => {
    let steps = 0;
    const open = async () => {
      if (steps === 0) throw unreachable('refused');
      for (; steps > 0; steps--) await rig.clock.sleep(700).then(() => rig.host.progress());
    };
    const rig = await narrow({ open }, 'granted', { lazy: true });
    const early = times(1, (name) => rig.locks.inspect(name));
    await rig.clock.advance(60_000);
    steps = 3;
    const calls = times(20, (name) => rig.locks.inspect(name));
    await rig.clock.advance(5000);
    expect(outcomes(early)).toEqual(['outage']);
    expect(outcomes(calls)).toEqual(['answered', 'backlog']);
  });

  test('do not make a busy name look like an outage', async () => {
    const { locks, clock } = await narrow({}, 'waiting');
    const calls = times(100, (name) => locks.acquire(name, { wait: 100 }));
    await clock.advance(1200);
    expect(outcomes(calls)).toEqual(['LOCK_TIMEOUT']);
  });

  test('do not keep a wait past its timeout when its first answer came late', async () => {
    const apply = async (requests) => {
      if (requests[0].op === 'add') await rig.clock.sleep(1500);
      return requests.map(({ op }) =>
        op === 'withdraw' ? { state: 'withdrawn' } : { state: 'waiting', token: 1 },
      );
    };
    const rig = await narrow({ apply, read: () => new Promise(() => {}) }, 'waiting', { timeout: 3000 });
    const call = watch(rig.locks.acquire('a', { wait: 100 }));
    await rig.clock.advance(3110);
    expect(outcome(call)).toBe('LOCK_TIMEOUT');
  });

  test.for([
    ['is silent', () => new Promise(() => {})],
    ['cannot be reached', () => Promise.reject(unreachable('refused'))],
  ])('all end as an outage by their timeout if the store %s', async ([, serve]) => {
    const { locks, clock, link } = await narrow();
    link.serve = serve;
    const calls = times(100, (name) => locks.inspect(name));
    await clock.advance(990);
    expect(outcomes(calls)).toEqual(['pending']);
    await clock.advance(150);
    expect(outcomes(calls)).toEqual(['outage']);
  });

  test("do not spread one partition's outage to another", async () => {
    const { locks, clock, link } = await narrow({ partition: (name) => Number(name === 'other') });
    link.serve = (name) => (name === 'other' ? undefined : new Promise(() => {}));
    times(100, (name) => locks.inspect(name));
    const other = watch(locks.inspect('other'));
    await clock.advance(50);
    expect(outcome(other)).toBe('answered');
  });

  test('prove to a wait whose withdrawal is slow that the store answers', async () => {
    const apply = async ([{ op }]) =>
      op === 'add' ? [{ state: 'waiting', token: 1 }] : new Promise(() => {});
    const { locks, clock } = await narrow({ apply }, 'waiting', { timeout: 3000 });
    const call = watch(locks.acquire('a', { wait: 100 }));
    await clock.advance(3050);
    expect(outcome(call)).toBe('LOCK_TIMEOUT');
  });

  test('do not make a store that takes no claims look busy', async () => {
    let isDown = false;
    const apply = async () =>
      isDown ? Promise.reject(unreachable('refused')) : [{ state: 'waiting', token: 1 }];
    const { locks, clock } = await narrow({ apply }, 'waiting');
    const call = watch(locks.acquire('a', { wait: 3000 }));
    await clock.advance(10);
    isDown = true;
    await clock.advance(5000);
    expect(call.error.code).toBe('LOCK_UNAVAILABLE');
  });

  test('end at once when the provider closes', async () => {
    const { locks, clock } = await narrow();
    const calls = times(100, (name) => locks.inspect(name));
    void locks.close();
    await clock.advance(110);
    expect(outcomes(calls)).toEqual(['LOCK_CLOSED', 'answered']);
  });
});

describe('a request that fails while others are answered', () => {
  test('ends no campaign, however long that goes on, from a worker thread either', async () => {
    const { locks } = await narrow();
    let [now, tries] = [0, 0];
    using _ = vi.spyOn(systemClock, 'now').mockImplementation(() => now);
    const stop = new AbortController();
    const withLock = async () => {
      now += 50_000;
      if (++tries === 4) stop.abort();
      throw unpackError(packError(new Overtaken('LOCK_UNAVAILABLE', 'It failed.')));
    };
    await elect({ ...locks, withLock }, 'leader', () => {}, { signal: stop.signal });
    expect(tries).toBe(4);
  });

  test.for([
    ['a mark is tried four times', 'mark', 4],
    ['so is a detach', 'detach', 4],
    ['a read before the work is tried once', 'marked', 1],
  ])('%s', async ([, method, expected]) => {
    let tries = 0;
    const batching = { size: 100, inFlight: 1 };
    const guarantees = { backend: 'scripted', fifo: true, transfer: true };
    const rig = await narrow({ batching, guarantees, [method]: () => new Promise(() => tries++) });
    rig.link.takes = 1;
    const call = watch(
      method === 'detach'
        ? rig.locks.acquire('job').then((lock) => lock.detach({ ttl: '1h' }))
        : rig.locks.runOnce('job', () => {}, { ...REMEMBER, wait: Infinity }),
    );
    await stream(rig, 400, (name) => rig.locks.inspect(name));
    expect([outcome(call), tries]).toEqual(['LOCK_UNAVAILABLE', expected]);
  });

  test.for([200, 300, 1000])(
    'is no outage if the others were claims of the same burst of %i',
    async (count) => {
      let freeAt = 0;
      const apply = async (requests) => {
        freeAt = Math.max(freeAt, rig.clock.now()) + 6 * requests.length;
        await rig.clock.sleep(freeAt - rig.clock.now());
        return requests.map(({ op }) =>
          op === 'withdraw' ? { state: 'withdrawn' } : { state: 'granted', token: 1 },
        );
      };
      const rig = await narrow({ apply, batching: { size: 100, inFlight: 2 } });
      const calls = times(count, (name) => rig.locks.acquire(name, { wait: 5000 }));
      await rig.clock.advance(7000);
      expect(outcomes(calls)).toEqual(['LOCK_UNAVAILABLE', 'answered']);
    },
  );

  test('is no outage if the other was a renewal', async () => {
    let isStalled = false;
    const apply = async () => (isStalled ? new Promise(() => {}) : [{ state: 'granted', token: 1 }]);
    const { locks, clock } = await narrow({ apply }, 'granted', { ttl: 1200 });
    watch(locks.acquire('a'));
    await clock.advance(10);
    isStalled = true;
    const call = watch(locks.acquire('a'));
    await clock.advance(1100);
    expect(outcome(call)).toBe('LOCK_UNAVAILABLE');
  });

  test.for([
    ["is an outage if the other was the call's own earlier attempt", 'outage'],
    ['and none if another claim has been answered since', 'LOCK_UNAVAILABLE', 'other'],
  ])('%s', async ([, expected, other]) => {
    let isDown = false;
    const apply = async ([{ claim }]) => {
      if (isDown && claim.name === 'a') throw unreachable('refused');
      return [{ state: 'busy' }];
    };
    const batching = { size: 1, inFlight: 1 };
    const { locks, clock } = await narrow({
      apply,
      batching,
      guarantees: { backend: 'scripted', fifo: false },
    });
    const call = watch(locks.acquire('a', { wait: 600 }));
    await clock.advance(400);
    isDown = true;
    if (other) watch(locks.tryAcquire(other));
    await clock.advance(300);
    expect(outcome(call)).toBe(expected);
  });
});

test('timers get their turn among errands that are answered at once, and all are served', async () => {
  const askedAt = {};
  const read = async () => {
    askedAt[rig.clock.now()] = (askedAt[rig.clock.now()] ?? 0) + 1;
    return [];
  };
  const rig = await scripted({}, { read });
  const calls = times(3000, (name) => rig.locks.inspect(name));
  await rig.clock.advance(50);
  expect(outcomes(calls)).toEqual(['answered']);
  expect(Math.max(...Object.values(askedAt))).toBeLessThanOrEqual(128);
});

test('the window of errands grows while answers are quick, shrinks while they are slow, and starts over', () => {
  const window = new ErrandWindow({ after: (_, task) => task() }, 1000, () => undefined, vi.fn());
  let out = 0;
  const after = (answers, took) => {
    for (let answered = 0; ; answered++, out--) {
      for (; window.hasRoom; out++) window.sent(0);
      if (answered === answers) return out;
      window.ended(0, took);
    }
  };
  expect([after(0), after(100, 10), after(100, 400), after(900, 10), after(900, 600)]).toEqual([
    64, 164, 164, 512, 16,
  ]);
  for (; out > 0; out--) window.ended(0, 600);
  expect(after(0)).toBe(64);
});
