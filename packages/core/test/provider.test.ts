import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { getEventListeners, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { MAX_PENDING_CALLS } from '../src/engine/callers.js';
import { bridge, createMemoryLockProvider, elect, stripe, switchable, withLocks } from '../src/index.js';
import { readSettings } from '../src/kit/settings.js';
import { parseLockUrl } from '../src/kit/url.js';
import { refused, toLockError, unreachable } from '../src/util/errors.js';
import { scripted, watch } from './support/scripted.js';

async function memory(url = `memory:${randomUUID()}?lock.reentrant=true`) {
  const locks = await createMemoryLockProvider(url);
  onTestFinished(() => locks.close({ grace: 0 }));
  return locks;
}

describe('settings', () => {
  const read = (query, options) => readSettings(options, parseLockUrl(`redis://h?${query}`));

  test('are read from a URL as people type them, and an argument wins', () => {
    expect(
      read('lock.ttl=10S&LOCK.Wait=1.5+m&lock.timeout=2000&lock.lazy=TRUE&lock.tokenoffset=7'),
    ).toMatchObject({
      ttl: 10_000,
      wait: 90_000,
      timeout: 2000,
      lazy: true,
      tokenOffset: 7,
    });
    expect(read('lock.ttl=10s', { ttl: '5s' }).ttl).toBe(5000);
    expect(read('lock.wait=Infinity').wait).toBe(Infinity);
  });

  test.each([
    ['ttl=10s', /write lock\.ttl/],
    ['Namespace=x', /write lock\.namespace/],
    ['lock.tll=10s', /lock\.tll.*lock\.ttl/],
    ['lock.ttl=10', /ttl must be at least 100 ms, not 10 ms/],
    ['lock.ttl=ten', /ttl must be a duration/],
    ['lock.ttl=', /ttl must be a duration/],
    ['lock.namespace=a/b', /namespace must be/],
    ['lock.lazy=maybe', /true or false/],
  ])('%s is refused with its cause', (query, message) => {
    expect(() => read(query)).toThrow(message);
  });

  test('an unknown option is refused', () => {
    expect(() => read('', { retries: 3 })).toThrow(/Unknown provider option "retries"/);
  });
});

test("an error keeps a driver's message and code, and none of its secrets", () => {
  const driverError = Object.assign(new Error('cannot open redis://u:hunter2@h'), {
    code: 'EIO',
    args: ['hunter2'],
  });
  const error = toLockError(driverError, 'redis');
  expect(inspect(error, { depth: 9 })).not.toContain('hunter2');
  expect(error.cause).toMatchObject({ code: 'EIO', message: 'cannot open redis://***@h' });
});

describe('events', () => {
  test('tell the story of each call', async () => {
    const locks = await memory();
    const story = [];
    for (const event of ['acquired', 'released', 'failed', 'expiring', 'lost']) {
      locks.on(event, ({ name, depth, error }) =>
        story.push([event, name, depth ?? error?.code].join(' ').trim()),
      );
    }
    await locks.withLock('a', async () => {
      await locks.withLock('a', () => {});
      await locks.tryAcquire('a', { reentrant: false });
      await locks.acquire('a', { reentrant: false, wait: 1 }).catch(() => {});
    });
    expect(story.splice(0)).toEqual([
      'acquired a 1',
      'acquired a 2',
      'released a 2',
      'failed a',
      'failed a LOCK_TIMEOUT',
      'released a 1',
    ]);
  });

  test('expiring comes before the end of maxHold', async () => {
    const { locks, clock, reply } = await scripted();
    const seen = [];
    locks.on('expiring', (event) => seen.push(event));
    watch(locks.acquire('a', { maxHold: 500 }));
    await reply({ state: 'granted', token: 1 });
    await clock.advance(499);
    expect(seen).toEqual([{ name: 'a', token: 1, remaining: 100, limit: 'maxHold' }]);
  });

  test('a listener that throws disturbs neither the lock nor other listeners', async () => {
    const locks = await memory();
    let heard = 0;
    locks.on('acquired', () => Promise.reject(new Error('async')));
    locks.on('acquired', () => expect.unreachable());
    const stop = locks.on('acquired', () => heard++);
    expect(await locks.withLock('a', () => 'done')).toBe('done');
    stop();
    await locks.withLock('a', () => {});
    expect(heard).toBe(1);
    expect(() => locks.on('aquired', () => {})).toThrow(/Unknown event/);
  });

  test('a listener never joins the hold of whichever call set it off', async () => {
    const locks = await memory();
    const other = await locks.acquire('other');
    let attempt;
    other.signal.addEventListener('abort', () => {
      attempt = locks.tryAcquire('a');
    });
    await locks.withLock('a', async () => {
      await locks.forceRelease('other');
      expect(await attempt).toBeNull();
    });
  });
});

describe('re-entry', () => {
  test('that nobody asks for starts no async context', async () => {
    const run = vi.spyOn(AsyncLocalStorage.prototype, 'run');
    onTestFinished(() => run.mockRestore());
    const locks = await memory(`memory:${randomUUID()}`);
    await withLocks(locks, ['a', 'b'], () => locks.runOnce('c', () => {}, { remember: 1 }));
    expect(run).not.toHaveBeenCalled();
    await locks.withLock('a', () => {}, { reentrant: true });
    expect(run).toHaveBeenCalled();
  });

  test("reaches into runOnce's work and a leader's term", async () => {
    const locks = await memory();
    const depth = (name) => locks.withLock(name, (lock) => lock.depth, { wait: 0 });
    expect(await locks.runOnce('job', () => depth('job'), { remember: 1 })).toEqual({ ran: true, value: 2 });
    await expect(elect(locks, 'leader', async () => Promise.reject(await depth('leader')))).rejects.toBe(2);
  });

  test('a call that waits for its turn ends with the hold', async () => {
    const locks = await memory();
    const outer = locks.withLock('a', async () => {
      locks.withLock('a', () => new Promise(() => {}));
      await Promise.all([
        locks.withLock('a', () => {}, { wait: Infinity }),
        sleep(1).then(() => locks.forceRelease('a')),
      ]);
    });
    await expect(outer).rejects.toMatchObject({ code: 'LOCK_LOST' });
  });

  test('a turn is not passed on while unawaited work nested in it still runs', async () => {
    const locks = await memory();
    const order = [];
    await locks.withLock('a', () =>
      Promise.all([
        locks.withLock(
          'a',
          () => void locks.withLock('a', () => sleep(20).then(() => order.push('grandchild'))),
        ),
        locks.withLock('a', () => order.push('sibling')),
      ]),
    );
    expect(order).toEqual(['grandchild', 'sibling']);
  });

  test('a wait for a turn ends with its wait or signal, and keeps no reference', async () => {
    const locks = await memory();
    await locks.withLock('a', async () => {
      const busy = locks.withLock('a', () => sleep(100));
      await expect(locks.withLock('a', () => {}, { wait: 5 })).rejects.toMatchObject({
        code: 'LOCK_TIMEOUT',
      });
      await expect(locks.withLock('a', () => {}, { signal: AbortSignal.timeout(5) })).rejects.toThrow(
        /timeout/,
      );
      await busy;
    });
    expect(await locks.tryAcquire('a')).not.toBeNull();
  });
});

test('many calls can share one signal with no listener left behind', async () => {
  const locks = await memory();
  const { signal } = new AbortController();
  const calls = Array.from({ length: 100 }, () => locks.withLock('a', () => {}, { signal }));
  expect(getEventListeners(signal, 'abort')).toHaveLength(1);
  await Promise.all(calls);
  expect(getEventListeners(signal, 'abort')).toHaveLength(0);
});

test('a call past the limit on pending calls is refused at once', async () => {
  const timer = { cancel() {}, holdProcess() {} };
  const { locks, clock } = await scripted();
  clock.after = () => timer;
  for (let index = 0; index < MAX_PENDING_CALLS; index++) locks.acquire('a');
  await expect(locks.acquire('b')).rejects.toMatchObject({ code: 'LOCK_UNAVAILABLE', message: /its limit/ });
});

describe('recipes', () => {
  test('stripe is FNV-1a, as documented', () => {
    // The published 32-bit FNV-1a values of "a" and "foobar".
    expect([stripe('s', 'a', 2 ** 32), stripe('s', 'foobar', 2 ** 32)]).toEqual([
      `s:${0xe40c292c}`,
      `s:${0xbf9cf968}`,
    ]);
    expect(stripe('s', 1001, 8)).toBe(stripe('s', '1001', 8));
    for (const count of [0, 1.5, NaN]) expect(() => stripe('s', 'a', count)).toThrow(/count/);
  });

  test('withLocks takes names in UTF-8 byte order, which is not the order of JavaScript strings', async () => {
    const locks = await memory();
    const order = [];
    locks.on('acquired', ({ name }) => order.push(name));
    await withLocks(locks, ['😀', '\uffff', 'a'], () => {});
    expect(order).toEqual(['a', '\uffff', '😀']);
  });

  test('withLocks does not start work if an earlier name was lost while it waited', async () => {
    const locks = await memory();
    const blocker = await locks.acquire('b');
    const call = withLocks(locks, ['a', 'b'], () => expect.unreachable());
    await expect.poll(async () => (await locks.inspect('b')).waiters).toHaveLength(1);
    await locks.forceRelease('a');
    await Promise.all([expect(call).rejects.toMatchObject({ code: 'LOCK_LOST' }), blocker.release()]);
  });

  test('a leader that loses its lock campaigns again', async () => {
    const locks = await memory();
    const stop = new AbortController();
    const tokens = [];
    const lead = async ({ token, signal }) => {
      if (tokens.push(token) === 2) return stop.abort();
      await Promise.all([once(signal, 'abort'), locks.forceRelease('leader')]);
      signal.throwIfAborted();
    };
    await elect(locks, 'leader', lead, { signal: stop.signal });
    expect(tokens[1]).toBeGreaterThan(tokens[0]);
  });

  test('a leader whose lead meets the loss first also campaigns again', async () => {
    const { locks, clock, reply } = await scripted();
    const campaign = watch(
      elect(locks, 'leader', () => {
        clock.time += 10_000;
        throw new Error('a refused write');
      }),
    );
    await reply({ state: 'granted', token: 1 });
    expect(campaign).toEqual({});
    watch(locks.close());
    await expect.poll(() => campaign).toEqual({ value: undefined });
  });

  test("a bridge's events tell of the whole call, and its forceRelease keeps a bridged waiter", async () => {
    const [oldUrl, nextUrl] = [`memory:${randomUUID()}`, `memory:${randomUUID()}`];
    const nextOnly = await createMemoryLockProvider(nextUrl, { owner: 'moved' });
    const both = bridge(await memory(oldUrl), await createMemoryLockProvider(nextUrl, { tokenOffset: 1000 }));
    const seen = [];
    for (const event of ['acquired', 'released', 'lost'])
      both.on(event, ({ token }) => seen.push([event, token]));
    await nextOnly.acquire('a');
    const waiter = both.withLock('a', (lock) => lock.token);
    await expect.poll(async () => (await nextOnly.inspect('a')).waiters).toHaveLength(1);
    expect(await both.forceRelease('a')).toBe(1);
    const token = await waiter;
    expect(seen).toEqual([
      ['acquired', token],
      ['released', token],
    ]);
    await Promise.all([both.close(), nextOnly.close()]);
  });

  test("a term's signal and held are right straight after a pause", async () => {
    for (const look of [(term) => term.signal.aborted, (term) => !term.held]) {
      const { locks, clock, reply } = await scripted();
      const seen = [];
      const lead = (term) => {
        seen.push(look(term));
        clock.time += 10_000;
        seen.push(look(term));
      };
      watch(elect(locks, 'leader', lead));
      await reply({ state: 'granted', token: 1 });
      expect(seen).toEqual([false, true]);
      watch(locks.close());
    }
  });

  test('an election ends on a refusal, but not on an outage or the reject policy', async () => {
    const refusing = await scripted(
      { lazy: true },
      { open: () => Promise.reject(refused('Wrong password.')) },
    );
    const down = await scripted({ lazy: true }, { open: () => Promise.reject(unreachable('down')) });
    const providers = [refusing.locks, down.locks, switchable(await memory(), () => 'reject')];
    const campaigns = providers.map((locks) => watch(elect(locks, 'leader', () => {})));
    for (const { clock } of [refusing, down]) await clock.advance(2000);
    expect(campaigns).toEqual([{ error: expect.objectContaining({ message: 'Wrong password.' }) }, {}, {}]);
    watch(down.locks.close());
  });

  test('withLocks meets an outage once, not once for each name', async () => {
    const names = [...'abcdefgh'];
    const down = await scripted({}, { apply: () => Promise.reject(unreachable('down')) });
    const locks = switchable(down.locks, () => 'bypass-on-outage');
    const bypassed = [];
    locks.on('bypassed', ({ name }) => bypassed.push(name));
    const call = watch(withLocks(locks, names, ({ held }) => held));
    await down.clock.advance(1000);
    expect([call, bypassed]).toEqual([{ value: false }, names]);

    const silent = await scripted({ ttl: 60_000 });
    const release = watch(withLocks(silent.locks, names, ({ held }) => held));
    for (const _ of names) await silent.reply({ state: 'granted', token: 1 });
    await silent.clock.advance(1000);
    expect(release).toEqual({ value: true });
  });

  test("a bridge's forceRelease evicts readers and keeps a waiter, though all have the same owner", async () => {
    const [oldUrl, nextUrl] = [`memory:${randomUUID()}`, `memory:${randomUUID()}`];
    const nextOnly = await memory(nextUrl);
    const both = bridge(await memory(oldUrl), await memory(nextUrl));
    const holders = [await nextOnly.acquire('a', { permits: 2 })];
    // Claims are paired by when they were asked for, in whole milliseconds.
    await sleep(2);
    holders.push(await both.acquire('a', { permits: 2 }));
    const waiter = both.acquire('a', { permits: 2 });
    await expect.poll(async () => (await nextOnly.inspect('a')).waiters).toHaveLength(1);
    expect(await both.inspect('a')).toMatchObject({ holders: [{}, {}], waiters: [{}] });
    expect(await both.forceRelease('a')).toBe(2);
    expect((await waiter).held).toBe(true);
    await expect.poll(() => holders.map(({ held }) => held)).toEqual([false, false]);
  });

  test('an election outlasts a fault that may pass, and campaigns again', async () => {
    let faulty = true;
    const apply = async (requests) => {
      if (faulty) throw new Error('deadlock detected');
      return requests.map(({ op }) => (op === 'add' ? { state: 'granted', token: 1 } : { state: 'gone' }));
    };
    const { locks, clock } = await scripted({}, { apply });
    const terms = [];
    const campaign = watch(elect(locks, 'leader', (term) => terms.push(term)));
    await clock.advance(1500);
    faulty = false;
    await expect.poll(() => clock.advance(100).then(() => terms.length), { timeout: 10_000 }).toBe(1);
    expect(campaign).toEqual({});
    watch(locks.close());
  });

  test('a candidate that is queued gives up after a minute of refusals', async () => {
    let answer = { state: 'waiting', token: 1 };
    const reply = async (requests) => requests.map(() => answer);
    const { locks, clock } = await scripted({ ttl: 30_000 }, { apply: reply, renew: reply });
    const campaign = watch(elect(locks, 'leader', () => {}));
    await clock.advance(100);
    answer = refused('Wrong password.');
    await clock.advance(59_000);
    expect(campaign).toEqual({});
    await clock.advance(4000);
    expect(campaign.error.message).toBe('Wrong password.');
  });

  test("maxHold frees both sides of a bridge from runOnce's work, released early or not", async () => {
    const [old, next] = [await memory(), await memory()];
    for (const early of [false, true]) {
      const hang = (lock) => Promise.all([early && lock.release(), new Promise(() => {})]);
      watch(bridge(old, next).runOnce('job', hang, { remember: 1000, maxHold: 20 }));
      for (const side of [old, next]) await side.withLock('job', () => {}, { wait: 5000 });
    }
  });

  test('a bridge says why a job was lost, and reports an early release when it happens', async () => {
    const both = bridge(await memory(), await memory());
    const job = both.runOnce('job', ({ signal }) => once(signal, 'abort'), { remember: 1000, maxHold: 20 });
    await expect(job).rejects.toThrow(/maxHold/);
    const released = [];
    both.on('released', ({ name }) => released.push(name));
    expect(await both.withLock('a', (lock) => lock.release().then(() => [...released]))).toEqual(['a']);
  });

  test('a bridge spares no holder that looks like its waiter', async () => {
    const [oldUrl, nextUrl] = [`memory:${randomUUID()}`, `memory:${randomUUID()}`];
    const [oldOnly, nextOnly] = [await memory(oldUrl), await memory(nextUrl)];
    const both = bridge(await memory(oldUrl), await memory(nextUrl));
    await nextOnly.acquire('a');
    const reader = await oldOnly.acquire('a', { mode: 'shared' });
    watch(both.acquire('a', { mode: 'shared' }));
    await expect.poll(async () => (await nextOnly.inspect('a')).waiters).toHaveLength(1);
    await both.forceRelease('a');
    await expect.poll(() => reader.held).toBe(false);
  });

  test('a job that is known to be running is not bypassed when its mark cannot be read', async () => {
    const { locks, clock, reply } = await scripted({}, { marked: () => Promise.reject(unreachable('down')) });
    const job = switchable(locks, () => 'bypass-on-outage').runOnce('job', () => {}, { remember: 1000 });
    await reply({ state: 'busy' });
    await clock.advance(1000);
    expect(await job).toEqual({ ran: false, reason: 'running' });
  });

  test("runOnce's lock cannot be extended once the call has ended", async () => {
    const { value: lock } = await (await memory()).runOnce('job', (lock) => lock, { remember: 1000 });
    expect(() => lock.extend('1h')).toThrow(/was released/);
  });

  test('nobody leads under a bypass', async () => {
    const locks = switchable(await memory(), () => 'bypass');
    await expect(
      elect(locks, 'leader', () => expect.unreachable(), { signal: AbortSignal.timeout(50) }),
    ).resolves.toBeUndefined();
  });

  test('bypass-on-outage bypasses an unreachable backend, and never repeats work', async () => {
    const down = await scripted({}, { apply: () => Promise.reject(unreachable('down')) });
    const locks = switchable(down.locks, () => 'bypass-on-outage');
    const seen = [];
    locks.on('bypassed', ({ name, error }) => seen.push([name, error.outage]));
    const call = watch(locks.withLock('a', (lock) => lock.bypassed));
    await down.clock.advance(1000);
    expect([call, seen]).toEqual([{ value: true }, [['a', true]]]);

    let runs = 0;
    const work = () => {
      runs++;
      throw toLockError(unreachable('another backend'), 'redis');
    };
    await expect(switchable(await memory(), () => 'bypass-on-outage').withLock('a', work)).rejects.toThrow(
      /another/,
    );
    expect(runs).toBe(1);
  });

  test('no policy is enforce, and an unknown one is invalid', async () => {
    expect((await switchable(await memory(), () => undefined).acquire('a')).held).toBe(true);
    await expect(switchable(await memory(), () => 'off').acquire('a')).rejects.toMatchObject({
      code: 'LOCK_INVALID',
    });
  });

  test('a bridge re-enters, and honours and sets done-marks on both sides', async () => {
    const [old, next] = [await memory(), await memory()];
    const both = bridge(old, next);
    const options = { remember: 60_000 };
    expect(await both.withLock('a', () => both.withLock('a', (lock) => lock.depth))).toBe(2);
    await next.runOnce('done-on-next', () => {}, options);
    expect(await both.runOnce('done-on-next', () => {}, options)).toEqual({ ran: false, reason: 'done' });
    const running = await next.acquire('job');
    expect(await both.runOnce('job', () => {}, options)).toEqual({ ran: false, reason: 'running' });
    await running.release();
    expect(await both.runOnce('job', () => 1, options)).toEqual({ ran: true, value: 1 });
    for (const side of [old, next])
      expect((await side.runOnce('job', () => {}, options)).reason).toBe('done');
  });
});
