import { describe, expect, test } from 'vitest';
import { switchable } from '../src/recipes/switchable.js';
import { withLocks } from '../src/recipes/with-locks.js';
import { notNow, unreachable } from '../src/util/errors.js';
import { scripted, watch } from './support/scripted.js';

const granted = { state: 'granted', token: 1 };
const byOp = ({ op }) => (op === 'withdraw' ? { state: 'withdrawn' } : granted);

describe('a call that the store has put off', () => {
  /** A store that takes one request at a time, and fails adds with `fault.add` and all else with `fault.rest`. */
  async function faulty(holds, options = {}) {
    const fault = { add: undefined, rest: undefined, delay: 0 };
    const apply = async (requests) => {
      const error = requests[0].op === 'add' ? fault.add : fault.rest;
      if (error) throw error;
      if (fault.delay) await rig.clock.sleep(fault.delay);
      return requests.map(byOp);
    };
    const read = async () => (fault.rest ? Promise.reject(fault.rest) : []);
    const store = { batching: { size: 1, inFlight: 1 }, apply, read };
    const rig = await scripted({ ttl: 30_000, ...options }, store);
    const held = Array.from({ length: holds }, (_, index) => watch(rig.locks.acquire(`held ${index}`)));
    await rig.clock.advance(0);
    return { ...rig, fault, held };
  }

  /** A store that is slow and puts off adds once `disk.isFull` is set. */
  async function filling(holds) {
    const disk = { isFull: false };
    const apply = async (requests) => {
      if (disk.isFull) await clock.sleep(200);
      return requests.map((request) =>
        disk.isFull && request.op === 'add' ? notNow('the disk is full') : byOp(request),
      );
    };
    const { locks, clock } = await scripted({ ttl: 30_000 }, { batching: { size: 1, inFlight: 2 }, apply });
    const held = Array.from({ length: holds }, (_, index) => watch(locks.acquire(`held ${index}`)));
    await clock.advance(1);
    return { locks, clock, disk, held };
  }

  test.for([500, 2000])(
    'ends with that error after a wait of %i ms, though releases succeed',
    async (wait) => {
      const { locks, clock, fault, held } = await faulty(wait / 10);
      fault.add = notNow('the disk is full');
      watch(locks.acquire('first', { wait: 20_000 }));
      const call = watch(locks.acquire('free', { wait }));
      for (const { value: lock } of held) {
        await clock.advance(9);
        watch(lock.release());
        await clock.advance(1);
      }
      expect(call.error?.message).toMatch(/the disk is full/);
    },
  );

  test.for([
    ['behind the adds of other names', (index) => `ahead ${index}`],
    ['parked behind calls on its own', () => 'free'],
  ])('ends so by its timeout if it is a try %s', async ([, nameOf]) => {
    const { locks, clock, fault, held } = await faulty(50);
    fault.add = notNow('the disk is full');
    for (let index = 0; index < 32; index++) watch(locks.acquire(nameOf(index), { wait: 60_000 }));
    await clock.advance(5);
    const call = watch(locks.tryAcquire('free'));
    for (const { value: lock } of held) {
      await clock.advance(19);
      watch(lock.release());
      await clock.advance(1);
    }
    expect(call.error?.message).toMatch(/the disk is full/);
  });

  test('does not call the name busy if the store recovers too late', async () => {
    const { locks, clock, fault } = await faulty(1);
    fault.add = notNow('the disk is full');
    for (let index = 0; index < 50; index++) watch(locks.acquire(`ahead ${index}`, { wait: 20_000 }));
    const call = watch(locks.acquire('free', { wait: 2000 }));
    await clock.advance(1100);
    Object.assign(fault, { add: undefined, delay: 50 });
    await clock.advance(2000);
    expect(call.error?.message).toMatch(/the disk is full/);
  });

  test('reports an outage that has followed', async () => {
    const { locks, clock, fault } = await faulty(1);
    fault.add = notNow('a row is locked');
    watch(locks.acquire('first', { wait: 60_000 }));
    const call = watch(locks.acquire('free', { wait: 10_000 }));
    await clock.advance(1100);
    fault.add = fault.rest = unreachable('ECONNREFUSED');
    await clock.advance(12_000);
    expect(call.error).toMatchObject({ outage: true, message: expect.stringMatching(/ECONNREFUSED/) });
  });

  test('reports it too if its own add was put off, and is stuck behind another', async () => {
    let apply = async (requests) => requests.map(() => notNow('a row is locked'));
    const store = { batching: { size: 1, inFlight: 1 }, apply: (requests) => apply(requests) };
    const { locks, clock } = await scripted({ ttl: 30_000 }, store);
    watch(locks.acquire('first', { wait: 60_000 }));
    const call = watch(locks.acquire('free', { wait: 10_000 }));
    await clock.advance(1100);
    apply = () => Promise.reject(unreachable('ECONNREFUSED'));
    await clock.advance(12_000);
    expect(call.error).toMatchObject({ outage: true, message: expect.stringMatching(/ECONNREFUSED/) });
  });

  test('takes no single broken request for an outage', async () => {
    const { locks, clock, fault, held } = await faulty(1);
    await clock.advance(600);
    fault.add = notNow('a row is locked');
    const call = watch(locks.acquire('free', { wait: 2000 }));
    await clock.advance(1999);
    fault.rest = unreachable('ECONNRESET');
    watch(held[0].value.release());
    await clock.advance(1);
    expect(call.error?.outage).toBe(false);
  });

  test('takes none for an outage either if that was its own', async () => {
    const { locks, clock, fault } = await faulty(0);
    fault.add = notNow('a row is locked');
    const call = watch(locks.acquire('free', { wait: 2000 }));
    await clock.advance(1700);
    fault.add = unreachable('ECONNRESET');
    await clock.advance(300);
    expect(call.error).toMatchObject({ outage: false, message: expect.stringMatching(/ECONNRESET/) });
  });

  test.for(['its own read', 'the adds of others'])(
    'is not bypassed as a runOnce while the store puts off %s',
    async (what) => {
      const putOff = () => Promise.reject(notNow('the tables are locked'));
      const hang = () => new Promise(() => {});
      let hasBroken = false;
      const marked = () => {
        if (what !== 'its own read' || hasBroken) return hang();
        hasBroken = clock.now() >= startedAt + 750;
        return hasBroken ? Promise.reject(unreachable('ECONNRESET')) : putOff();
      };
      const { locks, clock } = await scripted(
        { ttl: 30_000 },
        { apply: putOff, marked, mark: async () => {} },
      );
      const startedAt = clock.now();
      if (what !== 'its own read') watch(locks.acquire('other', { wait: 9000 }));
      const lenient = switchable(locks, () => 'bypass-on-outage');
      const call = watch(lenient.runOnce('job', () => 'ran', { remember: '1h', key: 'today' }));
      await clock.advance(1100);
      expect(call).toMatchObject({ error: { code: 'LOCK_UNAVAILABLE', outage: false } });
    },
  );

  test('does not keep a withLocks waiting past its timeout for the names that it has', async () => {
    const { locks, clock, disk, held } = await filling(10);
    const call = watch(withLocks(locks, ['a', 'b'], () => {}, { wait: 0 }));
    locks.acquire('beside a').then(() => {
      disk.isFull = true;
      for (let index = 0; index < 30; index++) watch(locks.acquire(`ahead ${index}`, { wait: 9000 }));
    });
    for (const { value: lock } of held) {
      await clock.advance(100);
      watch(lock.release());
    }
    await clock.advance(5);
    expect(call.error?.message).toMatch(/the disk is full/);
  });

  test('is not sent so late that it ends after its timeout', async () => {
    const { locks, clock, disk, held } = await filling(5);
    disk.isFull = true;
    for (let index = 0; index < 5; index++) watch(locks.acquire('free', { wait: 3000 }));
    await clock.advance(5);
    const call = watch(locks.tryAcquire('free'));
    for (const { value: lock } of held) {
      await clock.advance(199);
      watch(lock.release());
      await clock.advance(1);
    }
    expect(call.error?.code).toBe('LOCK_UNAVAILABLE');
  });

  test('is tried again at once if only a release has failed before', async () => {
    const { locks, clock, fault, held } = await faulty(1, { timeout: 5000 });
    fault.rest = unreachable('ECONNREFUSED');
    watch(held[0].value.release());
    await clock.advance(4000);
    fault.rest = undefined;
    await clock.advance(1000);
    fault.add = notNow('a deadlock');
    const call = watch(locks.acquire('free', { wait: 100 }));
    await clock.advance(0);
    fault.add = undefined;
    await clock.advance(100);
    expect(call.value?.held).toBe(true);
  });

  test.for([
    ['waits in the store', 0],
    ['is parked behind calls that wait there', 32],
  ])('still times out on a busy name if it %s', async ([, ahead]) => {
    let isLocked = true;
    const answer = ({ op, claim }) => {
      if (op === 'withdraw') return { state: 'withdrawn' };
      if (claim.name !== 'other') return { state: 'waiting', token: 1 };
      return isLocked ? notNow('a row is locked') : granted;
    };
    const store = { apply: async (requests) => requests.map(answer), read: async () => [] };
    const { locks, clock } = await scripted({ ttl: 30_000, timeout: 500 }, store);
    for (let index = 0; index < ahead; index++) watch(locks.acquire('hot', { wait: 20_000 }));
    await clock.advance(10);
    const call = watch(locks.acquire('hot', { wait: 900 }));
    await clock.advance(495);
    watch(locks.acquire('other'));
    await clock.advance(6);
    isLocked = false;
    await clock.advance(3000);
    expect(call.error?.code).toBe('LOCK_TIMEOUT');
  });
});

describe('beside a name that the store keeps putting off, while releases succeed', () => {
  async function beside() {
    const stored = new Set();
    const answer = ({ op, claim: { name } }) => {
      if (name === 'other' && op === 'add') return notNow('a row is locked');
      if (op === 'withdraw') stored.delete(name);
      else stored.add(name);
      return name === 'hot' && op !== 'withdraw' ? { state: 'waiting', token: 1 } : byOp({ op });
    };
    const apply = async (requests) => {
      if (requests.some(({ op }) => op === 'withdraw')) await rig.clock.sleep(2);
      return requests.map(answer);
    };
    const rig = await scripted({ ttl: 30_000 }, { apply, read: async () => [] });
    const held = Array.from({ length: 200 }, (_, index) => watch(rig.locks.acquire(`held ${index}`)));
    await rig.clock.advance(1);
    async function run(time) {
      await rig.clock.advance(3);
      watch(rig.locks.acquire('other', { wait: 60_000 }));
      for (const { value: lock } of held.slice(0, time / 10)) {
        await rig.clock.advance(6);
        watch(lock.release());
        await rig.clock.advance(4);
      }
    }
    return { ...rig, stored, run };
  }

  test('a parked call on a busy name times out', async () => {
    const { locks, run } = await beside();
    for (let index = 0; index < 32; index++) watch(locks.acquire('hot', { wait: 60_000 }));
    const call = watch(locks.acquire('hot', { wait: 1500 }));
    await run(2000);
    expect(call.error?.code).toBe('LOCK_TIMEOUT');
  });

  test('an aborted call rejects only once its claim has gone', async () => {
    const { locks, clock, stored, run } = await beside();
    const abort = new AbortController();
    const call = watch(
      locks.acquire('hot', { wait: 9000, signal: abort.signal }).catch(() => stored.has('hot')),
    );
    await run(600);
    abort.abort();
    await clock.advance(500);
    expect(call.value).toBe(false);
  });
});

describe('work is not bypassed just after a "not now"', () => {
  const putOff = () => Promise.reject(notNow('the server is read-only'));
  const hang = () => new Promise(() => {});
  const lenient = (locks) => switchable(locks, () => 'bypass-on-outage');
  const refusal = { error: { code: 'LOCK_UNAVAILABLE', outage: false } };

  test('from opening the store', async () => {
    let open = putOff;
    const store = { open: () => open(), marked: hang, mark: hang };
    const { locks, clock } = await scripted({ lazy: true }, store);
    const call = watch(lenient(locks).runOnce('job', () => 'ran', { remember: '1h', key: 'today' }));
    await clock.advance(550);
    open = async () => {
      open = () => Promise.reject(unreachable('ECONNRESET'));
      return putOff();
    };
    await clock.advance(1000);
    expect(call).toMatchObject(refusal);
  });

  test.for([
    ['as a whole', putOff],
    ['to each request', () => [notNow('the server is read-only')]],
  ])('that came late to a batch, %s', async ([, answer]) => {
    let batches = 0;
    const apply = () => (batches++ > 0 ? hang() : clock.sleep(1200).then(answer));
    const { locks, clock } = await scripted({}, { apply });
    watch(locks.tryAcquire('a'));
    await clock.advance(300);
    const call = watch(lenient(locks).withLock('b', () => 'ran', { wait: 0 }));
    await clock.advance(3000);
    expect(call).toMatchObject(refusal);
  });

  test.for([
    ['as a whole', putOff],
    ['to its claim', () => [notNow('the server is read-only')]],
  ])('that came late to a renewal, %s', async ([, answer]) => {
    let [batches, renewals] = [0, 0];
    const apply = async (requests) => (batches++ > 0 ? hang() : requests.map(byOp));
    const renew = () => (renewals++ > 0 ? hang() : clock.sleep(700).then(answer));
    const { locks, clock } = await scripted({}, { apply, renew });
    watch(locks.acquire('a'));
    await clock.advance(900);
    const call = watch(lenient(locks).withLock('b', () => 'ran', { wait: 0 }));
    await clock.advance(1500);
    expect(call).toMatchObject(refusal);
  });

  test('to a later step of a listing', async () => {
    async function* list() {
      yield { name: 'a', claims: [] };
      await clock.sleep(800);
      await putOff();
    }
    const { locks, clock } = await scripted({}, { apply: hang, list });
    const listing = async () => {
      for await (const _ of locks.list());
    };
    watch(listing());
    const call = watch(lenient(locks).withLock('b', () => 'ran', { wait: 0 }));
    await clock.advance(1500);
    expect(call).toMatchObject(refusal);
  });

  test('to a renewal', async () => {
    let batches = 0;
    const apply = async (requests) => (batches++ > 0 ? hang() : requests.map(byOp));
    const { locks, clock } = await scripted({}, { apply, renew: putOff });
    watch(locks.acquire('a'));
    await clock.advance(800);
    const call = watch(lenient(locks).withLock('b', () => 'ran', { wait: 0 }));
    await clock.advance(1500);
    expect(call).toMatchObject(refusal);
  });
});
