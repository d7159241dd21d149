import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '@anylock/conformance';
import { RELEASES } from '@anylock/testbed';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BACKENDS } from './support/backends.js';
import { sideBySide } from './support/versions.js';

const AWKWARD = ['a', 'A', 'a ', 'a/b', '..', '{x}y', '}{', '%_*', "'; --", 'a\0\n', '😀', 'é'.repeat(256)];
const OWNER = 'o\'w"n,e:r/ \\ 😀';
const SHARED = { mode: 'shared' };
const PERMITS = { permits: 2 };
const HOUR = { remember: 3_600_000 };
const DONE = { ran: false, reason: 'done' };
/** Core checks a waiter unasked this long after it has queued, and no sooner. */
const PERIODIC_CHECK = 1000;

const idle = () => {};
const tokenOf = (lock) => lock.token;
const described = (claims) => claims.map(({ owner, mode }) => `${owner} ${mode}`);

/** Runs `step` with each version in each role. */
const bothWays = (old, today, step) =>
  Promise.all([step(old, today, 'old first'), step(today, old, 'today first')]);

async function listed(locks, prefix?) {
  const states = {};
  for await (const state of locks.list(prefix)) states[state.name] = state;
  return states;
}

async function readsHoldsAndQueues(old, today) {
  const { fifo, permits } = old.target.guarantees;
  const [holder, writer, reader] = await Promise.all(
    [OWNER, 'writer', 'reader'].map((owner) => old.spawn({ owner })),
  );
  const held = [
    ...AWKWARD.map((name) => [holder, name]),
    [holder, 'queue'],
    ...[holder, reader].map((worker) => [worker, 'readers', SHARED]),
    ...(permits ? [holder, reader] : []).map((worker) => [worker, 'pool', PERMITS]),
  ];
  for (const [worker, name, options] of held) await worker.call('acquire', name, options);
  const writing = writer.call('acquire', 'queue');
  await old.untilClaims('queue', 1, 1);
  const reading = reader.call('acquire', 'queue', SHARED);
  await old.untilClaims('queue', 1, 2);
  const witness = await old.connect();
  const stored = await listed(witness);
  expect(Object.keys(stored).sort()).toEqual([...new Set(held.map(([, name]) => name))].sort());

  const locks = await today.connect();
  // Today's code may add fields of its own.
  const found = await listed(locks);
  expect(Object.keys(found).sort()).toEqual(Object.keys(stored).sort());
  expect(found).toMatchObject(stored);
  expect(Object.keys(await listed(locks, 'a')).sort()).toEqual(['a', 'a\0\n', 'a ', 'a/b']);
  for (const name of Object.keys(stored)) {
    expect(await locks.inspect(name)).toMatchObject(stored[name]);
    expect(await locks.tryAcquire(name), name).toBeNull();
  }
  expect(described(found.queue.holders)).toEqual([`${OWNER} exclusive`]);
  expect(described(found.queue.waiters)).toEqual(fifo ? ['writer exclusive', 'reader shared'] : []);
  await locks.withLock('readers', idle, { ...SHARED, wait: 0 });
  if (permits) expect(await locks.tryAcquire('pool', PERMITS)).toBeNull();
  expect(await listed(witness)).toEqual(stored);

  const late = await today.spawn({ owner: OWNER });
  const grants = new Map(Object.keys(stored).map((name) => [name, late.call('acquire', name)]));
  await old.untilClaims('queue', 1, 3);
  // Releasing a claim that is gone rejects, so this also shows that each old hold has lasted.
  for (const [worker, name] of held) await worker.call('release', name);
  const takeTurn = (worker, grant) =>
    grant.then(async ({ at }) => {
      await worker.call('release', 'queue');
      return at;
    });
  const turns = await Promise.all([
    takeTurn(writer, writing),
    takeTurn(reader, reading),
    takeTurn(late, grants.get('queue')),
  ]);
  if (fifo) expect(turns).toEqual(turns.toSorted((a, b) => a - b));
  await Promise.all(grants.values());
  for (const name of AWKWARD)
    expect(described((await witness.inspect(name)).holders)).toEqual([`${OWNER} exclusive`]);
}

async function outlastsItsWriter(old, today) {
  const brief = 3000;
  const jobs = new Map([
    [old, AWKWARD],
    [today, AWKWARD.map((name) => `+${name.slice(0, 255)}`)],
  ]);
  const done = new Set();
  let token = 0;
  for (const version of [old, today, old, today]) {
    await using locks = await version.connect();
    for (const name of new Set([...done, ...jobs.get(version)])) {
      expect(await locks.runOnce(name, idle, HOUR), name).toEqual(done.has(name) ? DONE : { ran: true });
      done.add(name);
    }
    const next = await locks.withLock('idle', tokenOf);
    expect(next).toBeGreaterThan(token);
    token = next;
  }
  await bothWays(old, today, async (first, second, name) => {
    const [one, two] = await Promise.all([first.connect(), second.connect()]);
    const startedAt = performance.now();
    const { value } = await one.runOnce(name, () => two.runOnce(name, idle, HOUR), { remember: brief });
    expect(value).toEqual({ ran: false, reason: 'running' });
    await until('the brief mark has ended', async () => (await two.runOnce(name, idle, HOUR)).ran);
    expect(performance.now() - startedAt).toBeGreaterThan(brief * 0.99);
  });
}

async function wakesAndEvicts(old, today) {
  const providers = new Map([
    [old, await old.connect()],
    [today, await today.connect()],
  ]);
  await bothWays(old, today, async (first, second, name) => {
    const [one, two] = [providers.get(first), providers.get(second)];
    // A busy machine can make a hand-off late, but only wake-ups can make several in a row early.
    let early = 0;
    const handOff = async () => {
      const lock = await one.acquire(name);
      const askedAt = performance.now();
      const entered = two.withLock(name, () => performance.now());
      await old.untilClaims(name, 1, 1);
      // Lets a check that follows the opening of a watch go by.
      await sleep(100);
      await lock.release();
      early = (await entered) - askedAt < PERIODIC_CHECK * 0.9 ? early + 1 : 0;
      return early === 3;
    };
    await until(`three hand-offs in a row (${name}) have come before the periodic check`, handOff, 30_000);

    const lock = await one.acquire(name);
    const { signal } = lock;
    const waiter = one.withLock(name, tokenOf);
    await old.untilClaims(name, 1, 1);
    expect(await two.forceRelease(name)).toBe(1);
    await until('the holder is told', () => signal.aborted, old.ttl / 4);
    expect(await waiter).toBeGreaterThan(lock.token);
  });
}

async function sharesOneQueue(old, today) {
  // The release sets the database up, since on PostgreSQL it would not find the tables of a later version.
  await old.connect();
  const versions = [today, today, today, today, old, today, today, old, old, today, today, today];
  const [holder, ...waiters] = await Promise.all(versions.map((version) => version.connect()));
  const lock = await holder.acquire('queue');
  const quitters = new Map([3, 4, 9].map((place) => [place, new AbortController()]));
  const [turns, order] = [[], []];
  for (const [place, locks] of waiters.entries()) {
    const work = async () => {
      order.push(place);
      await sleep(5);
      order.push(place);
    };
    const signal = quitters.get(place)?.signal;
    const turn = locks.withLock('queue', work, { signal, wait: 60_000 });
    turns.push(turn.catch((error) => (signal?.aborted ? undefined : error)));
    await old.untilClaims('queue', 1, place + 1);
  }
  for (const quitter of quitters.values()) quitter.abort();
  await old.untilClaims('queue', 1, waiters.length - quitters.size);
  expect(order).toEqual([]);
  await lock.release();
  expect((await Promise.all(turns)).filter(Boolean)).toEqual([]);
  expect(order).toEqual([0, 1, 2, 5, 6, 7, 8, 10].flatMap((place) => [place, place]));
}

async function honoursLeases(old, today) {
  const ttl = 3000;
  await old.connect();
  await bothWays(old, today, async (first, second, name) => {
    const [holder, rival] = await Promise.all([first.spawn({ ttl }), second.connect({ ttl })]);
    const { token } = await holder.call('acquire', name);
    await expect(rival.acquire(name, { wait: ttl * 1.5 })).rejects.toMatchObject({ code: 'LOCK_TIMEOUT' });
    expect(await holder.call('held', name)).toBe(true);
    await holder.kill();
    expect(await rival.withLock(name, tokenOf, { wait: ttl * 3 })).toBeGreaterThan(token);
  });
}

/** How many of `count` tries in a row are granted. */
async function grantsOf(locks, count, name, options) {
  let granted = 0;
  for (let turn = 0; turn < count; turn++) if (await locks.tryAcquire(name, options)) granted++;
  return granted;
}

async function keepsToShares(old, today) {
  const released = await old.connect();
  const locks = await today.connect({ owner: OWNER });
  const label = `${OWNER}\0\n|`;
  const names = ['labelled', 'reader'];
  await locks.acquire('labelled', { label });
  await locks.acquire('reader', { ...SHARED, label });
  expect(await released.tryAcquire('labelled', SHARED)).toBeNull();
  await released.withLock('reader', idle, { ...SHARED, wait: 0 });
  if (old.target.guarantees.permits) {
    names.push('heavy', 'lower', 'higher', 'behind');
    // The release may find each of these simply busy.
    await locks.acquire('heavy', { permits: 4, weight: 3, label });
    expect(await grantsOf(released, 3, 'heavy', { permits: 4 })).toBeLessThanOrEqual(1);
    expect(await locks.tryAcquire('heavy', { permits: 4, weight: 2 })).toBeNull();
    expect(await grantsOf(released, 2, 'heavy', { permits: 1 })).toBe(0);
    expect(await grantsOf(released, 2, 'heavy', { permits: 3 })).toBe(0);
    await locks.acquire('lower', PERMITS);
    expect(await grantsOf(released, 3, 'lower', { permits: 4 })).toBeLessThanOrEqual(1);

    await released.acquire('higher', PERMITS);
    expect(await grantsOf(locks, 3, 'higher', { permits: 4 })).toBe(1);
    expect(await released.tryAcquire('higher', PERMITS)).toBeNull();

    const light = await released.acquire('behind', { permits: 4 });
    const heavy = locks.acquire('behind', { permits: 4, weight: 4 });
    await today.untilClaims('behind', 1, 1);
    expect(await released.tryAcquire('behind', { permits: 4 })).toBeNull();
    await light.release();
    await heavy;
  }
  const found = await listed(released);
  expect(Object.keys(found).sort()).toEqual(names.toSorted());
  for (const name of names) {
    const { holders, waiters } = await released.inspect(name);
    expect(
      [...holders, ...waiters].map(({ owner }) => owner),
      name,
    ).toContain(OWNER);
    expect(await released.tryAcquire(name), name).toBeNull();
  }
  // The release has rewritten some of these queues by now.
  expect((await locks.inspect('reader')).holders).toMatchObject([{ label }]);
  expect(await released.forceRelease('labelled')).toBe(1);
}

async function seesResultsAsDone(old, today) {
  const released = await old.connect();
  const locks = await today.connect();
  const keep = { ...HOUR, keep: true };
  for (const [index, value] of [{ id: OWNER }, 0, '', null, 'x'.repeat(65_534)].entries()) {
    await locks.runOnce(`job ${index}`, () => value, keep);
    expect(await released.runOnce(`job ${index}`, idle, HOUR)).toEqual(DONE);
    expect(await locks.runOnce(`job ${index}`, idle, keep)).toEqual({ ...DONE, value });
  }
  await locks.forget('job 0');
  await locks.runOnce('brief', () => 'stale', { keep: true, remember: 300 });
  for (const name of ['job 0', 'brief']) {
    await until('the release has run it', async () => (await released.runOnce(name, idle, HOUR)).ran);
    expect(await locks.runOnce(name, idle, keep)).toEqual(DONE);
    expect(await locks.forget(name)).toBe(true);
    expect(await released.runOnce(name, idle, HOUR)).toEqual({ ran: true });
  }
  expect(await listed(released)).toEqual({});
}

async function waitsForDetached(old, today) {
  const ttl = 3000;
  const released = await old.connect({ ttl });
  const [giver, adopter] = await Promise.all([today.connect({ ttl }), today.connect()]);
  const detach = async (name, ms, options?) => (await giver.acquire(name, options)).detach({ ttl: ms });
  const [kept, forced] = [await detach('kept', '30d'), await detach('forced', '10m')];
  await detach('heavy', '10m', { permits: 3, weight: 2 });
  const startedAt = performance.now();
  const lapsed = await detach('lapsed', ttl * 1.5);
  await giver.close();
  let entered = false;
  const waiter = released.withLock('kept', ({ token }) => {
    entered = true;
    return token;
  });
  await released.withLock('lapsed', idle);
  expect(performance.now() - startedAt).toBeGreaterThan(ttl * 1.49);
  // A provider that starts may sweep.
  const latecomer = await old.connect({ ttl });
  expect(Object.keys(await listed(latecomer)).sort()).toEqual(['forced', 'heavy', 'kept']);
  expect(await grantsOf(latecomer, 2, 'heavy', { permits: 3 })).toBeLessThanOrEqual(1);
  expect(await latecomer.forceRelease('forced')).toBe(1);
  for (const ticket of [lapsed, forced])
    await expect(adopter.adopt(ticket)).rejects.toMatchObject({ code: 'LOCK_LOST' });
  const lock = await adopter.adopt(kept);
  expect([await latecomer.tryAcquire('kept'), entered]).toEqual([null, false]);
  await lock.release();
  expect(await waiter).toBeGreaterThan(lock.token);
}

async function takesTurns(old, today) {
  // The release sets the database up, but today's code is the first in this namespace.
  await (await old.connect({ namespace: `${old.namespace}.other` })).close();
  const loops = [
    { name: 'mutex' },
    { name: 'read-write' },
    { name: 'read-write', options: SHARED },
    ...(old.target.guarantees.permits ? [PERMITS, PERMITS] : []).map((options) => ({
      name: 'pool',
      options,
    })),
  ].map((loop) => ({ ...loop, hold: 10, pause: 20 }));
  const onMixed = (...shares) =>
    old.target.guarantees.permits ? shares.map((options) => ({ ...loops[0], name: 'mixed', options })) : [];
  const own = new Map([
    [old, onMixed({ permits: 4 }, { permits: 4 }, PERMITS)],
    [today, onMixed({ permits: 4, weight: 3, label: OWNER }, { permits: 4, weight: 2 }, { permits: 3 })],
  ]);
  const running = [];
  for (const version of [today, old]) {
    const worker = await version.spawn();
    running.push({ worker, churning: worker.call('churn', [...loops, ...own.get(version)]) });
    await until('it has been granted a lock', () => version.holds.size > 0, 60_000);
  }
  const changesOfHands = (name) =>
    [...old.holds.values(), ...today.holds.values()]
      .filter((hold) => hold.name === name)
      .sort((a, b) => a.from - b.from)
      .map(({ id }) => old.holds.has(id))
      .filter((isOld, index, all) => index > 0 && isOld !== all[index - 1]).length;
  await until(
    'each name has gone from one version to the other many times',
    () => [...loops, ...own.get(old)].every(({ name }) => changesOfHands(name) >= 30),
    60_000,
  );
  await Promise.all(running.flatMap(({ worker, churning }) => [worker.call('stop'), churning]));
  expect([...(await old.violations(5000)), ...(await today.violations(5000))]).toEqual([]);
}

const PROMISES = {
  "today's code reads the release's holds and queues whole, and waits behind them": readsHoldsAndQueues,
  'done-marks and rising tokens outlast the version that wrote them, both ways': outlastsItsWriter,
  "each version wakes the other's waiters, and can force its holders out": wakesAndEvicts,
  "each version honours the other's renewals, and outlasts its dead holders": honoursLeases,
  "a released process that starts after today's takes turns with it": takesTurns,
  'the release reads labelled and weighted claims, and overruns no weight or changed limit': keepsToShares,
  'a kept result is "done" to the release, whose own marks show no stale result': seesResultsAsDone,
};

const WITH_FIFO = {
  'both versions keep their order in one queue, from which some of each give up': sharesOneQueue,
};

const WITH_TRANSFER = {
  'the release waits for a detached claim until it is adopted, lapses or is forced out': waitsForDetached,
};

for (const release of RELEASES) {
  for (const backend of BACKENDS) {
    describe.concurrent(`${backend.name} beside ${release.version} (format ${release.format})`, () => {
      let server;
      beforeAll(async () => {
        server = await backend.start();
      });
      afterAll(() => server?.stop());
      const promises = {
        ...(backend.guarantees.transfer && WITH_TRANSFER),
        ...(backend.guarantees.fifo && WITH_FIFO),
        ...PROMISES,
      };
      for (const [promise, body] of Object.entries(promises))
        test(promise, () => sideBySide(release, backend, server.url, body));
    });
  }
}
