import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { QuickPool } from '../src/quick-pool.js';

function poolOfOne() {
  const ended = [];
  const pool = new QuickPool(
    1,
    async () => ({ valid: true }),
    ({ valid }) => valid,
    (resource) => ended.push(resource),
  );
  return { pool, ended };
}

test('a released resource is at hand for one taker, and is ended with the pool', async () => {
  const { pool, ended } = poolOfOne();
  const resource = await pool.acquire().promise;
  pool.release(resource);
  expect([pool.take(), pool.take()]).toEqual([resource, undefined]);
  pool.release(resource);
  await pool.destroy();
  expect(ended).toEqual([resource]);
});

test('a caller that waits gets a released resource before any taker', async () => {
  const { pool } = poolOfOne();
  const resource = await pool.acquire().promise;
  const waiting = pool.acquire();
  pool.release(resource);
  expect(pool.take()).toBeUndefined();
  expect(await waiting.promise).toBe(resource);
});

test('a resource that went bad at hand makes room for a new one', async () => {
  const { pool, ended } = poolOfOne();
  const resource = await pool.acquire().promise;
  pool.release(resource);
  resource.valid = false;
  expect(pool.take()).toBeUndefined();
  expect(await pool.acquire().promise).toMatchObject({ valid: true });
  expect(ended).toEqual([resource]);
});

describe('a caller in a hurry', () => {
  /** A full pool of one. Its spare resource is made when the test says so. */
  async function full() {
    const making = [];
    const ended = [];
    const create = () => new Promise((resolve, reject) => making.push({ resolve, reject }));
    const made = async () => {
      await vi.waitUntil(() => making.length > 0);
      return making.shift();
    };
    const pool = new QuickPool(
      1,
      create,
      (resource) => !ended.includes(resource),
      (resource) => ended.push(resource),
    );
    const first = pool.acquire(true).promise;
    (await made()).resolve({ name: 'usual' });
    const usual = await first;
    expect(making).toEqual([]);
    return { pool, usual, made, making, ended, spare: { name: 'spare' } };
  }

  test('gets a spare resource, which nobody else gets, and which ends with the pool', async () => {
    const { pool, usual, spare, made, ended } = await full();
    const [patient, hurried] = [pool.acquire().promise, pool.acquire(true).promise];
    (await made()).resolve(spare);
    pool.release(await hurried);
    expect(pool.take()).toBeUndefined();
    pool.release(usual);
    expect([await hurried, await patient]).toEqual([spare, usual]);
    pool.release(usual);
    await pool.destroy();
    expect(ended).toEqual(expect.arrayContaining([usual, spare]));
  });

  test('does not wait for the spare one to be made, and finds it next time', async () => {
    const { pool, usual, spare, made } = await full();
    const hurried = pool.acquire(true).promise;
    pool.release(usual);
    expect(await hurried).toBe(usual);
    (await made()).resolve(spare);
    expect(await pool.acquire(true).promise).toBe(spare);
  });

  test('gets the next resource that is released, ahead of those who asked before', async () => {
    const { pool, usual } = await full();
    const [patient, hurried] = [pool.acquire().promise, pool.acquire(true).promise];
    pool.release(usual);
    expect(await Promise.race([patient.then(() => 'the patient one'), hurried])).toBe(usual);
    pool.release(usual);
    expect(await patient).toBe(usual);
  });

  test('and those after it do not keep others waiting for ever', async () => {
    const { pool, usual } = await full();
    const order = [];
    const take = (who) => pool.acquire(who === 'hurried').promise.then(() => order.push(who));
    void take('patient');
    for (let turn = 1; turn <= 2; turn++) {
      void take('hurried');
      pool.release(usual);
      await vi.waitUntil(() => order.length === turn);
    }
    expect(order).toEqual(['hurried', 'patient']);
  });

  test('gets no resource that has gone bad', async () => {
    const { pool, usual, made, ended } = await full();
    const hurried = pool.acquire(true).promise;
    ended.push(usual);
    pool.release(usual);
    (await made()).resolve({ name: 'next' });
    expect((await hurried).name).toBe('next');
  });

  test('takes a spare one that was made ahead, rather than wait for a usual one to be made', async () => {
    let count = 0;
    const create = () => (count < 2 ? Promise.resolve({ number: ++count }) : new Promise(() => {}));
    const pool = new QuickPool(
      3,
      create,
      () => true,
      () => {},
    );
    await pool.acquire().promise;
    pool.readySpare();
    await vi.waitUntil(() => count === 2);
    expect(await Promise.race([pool.acquire(true).promise, sleep(5000)])).toMatchObject({ number: 2 });
  });

  test('leaves no spare one for good that came too late', async ({ onTestFinished }) => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const { pool, usual, spare, made, ended } = await full();
    const hurried = pool.acquire(true).promise;
    pool.release(usual);
    await hurried;
    (await made()).resolve(spare);
    await vi.advanceTimersByTimeAsync(60_000);
    expect(ended).toEqual([spare]);
  });

  test('waits its turn if the spare one is refused, and the next does not ask for it', async () => {
    const { pool, usual, made, making } = await full();
    const hurried = pool.acquire(true).promise;
    (await made()).reject(new Error('too many connections'));
    await sleep(50);
    pool.release(usual);
    expect(await hurried).toBe(usual);
    void pool.acquire(true);
    await sleep(50);
    expect(making).toEqual([]);
  });

  test.for(['idle', 'in use'])(
    'does without a spare one for a while that was given up when %s',
    async (state, context) => {
      vi.useFakeTimers({ toFake: ['performance'] });
      context.onTestFinished(() => void vi.useRealTimers());
      const { pool, spare, made, making, ended } = await full();
      const hurried = pool.acquire(true).promise;
      (await made()).resolve(spare);
      await hurried;
      if (state === 'idle') pool.release(spare);
      else void pool.acquire(true);
      pool.forgoSpare();
      expect(ended).toEqual(state === 'idle' ? [spare] : []);
      if (state !== 'idle') pool.release(spare);
      expect(ended).toEqual([spare]);

      vi.advanceTimersByTime(9000);
      void pool.acquire(true);
      await sleep(200);
      expect(making).toEqual([]);
      vi.advanceTimersByTime(1000);
      const later = pool.acquire(true).promise;
      (await made()).resolve({ name: 'next' });
      expect((await later).name).toBe('next');
    },
  );

  test('does not bring back one that was given up, while the pool has room', async (context) => {
    vi.useFakeTimers({ toFake: ['performance'] });
    context.onTestFinished(() => void vi.useRealTimers());
    const create = vi.fn(async () => ({ valid: true }));
    const end = (resource) => Object.assign(resource, { valid: false });
    const pool = new QuickPool(2, create, ({ valid }) => valid, end);
    pool.readySpare();
    await vi.waitUntil(() => pool.hasFree);
    pool.forgoSpare();
    vi.advanceTimersByTime(11_000);
    expect(pool.hasFree).toBe(false);
    await pool.acquire(true).promise;
    await sleep(50);
    expect(create).toHaveBeenCalledTimes(2);
  });

  test.for([
    ['in use', true],
    ['idle', false],
  ])('a spare one that broke while %s counts as free: %s', async ([when, isFree]) => {
    const pool = new QuickPool(
      1,
      async () => ({ valid: true }),
      ({ valid }) => valid,
      () => {},
    );
    const spare = await new Promise((resolve) => pool.readySpare(resolve));
    spare.valid = when === 'idle';
    pool.release(spare);
    await sleep(20);
    expect(pool.hasFree).toBe(true);
    spare.valid = false;
    expect(pool.hasFree).toBe(isFree);
  });

  test.for(['it is given up', 'another request has worked'])(
    'a spare one that failed stops counting as free once %s',
    async (event) => {
      vi.useFakeTimers({ toFake: ['performance'] });
      onTestFinished(() => void vi.useRealTimers());
      const { pool } = poolOfOne();
      const usual = await pool.acquire().promise;
      const spare = await new Promise((resolve) => pool.readySpare(resolve));
      spare.valid = false;
      pool.release(spare);
      await sleep(20);
      expect(pool.hasFree).toBe(true);
      if (event === 'it is given up') pool.forgoSpare();
      else {
        pool.release(usual);
        pool.take();
      }
      vi.advanceTimersByTime(11_000);
      expect(pool.hasFree).toBe(false);
    },
  );

  test('a spare one that failed still counts as free after another has failed too', async () => {
    const { pool } = poolOfOne();
    const usual = await pool.acquire().promise;
    const spare = await new Promise((resolve) => pool.readySpare(resolve));
    for (const resource of [spare, usual]) pool.release(Object.assign(resource, { valid: false }));
    await pool.acquire().promise;
    expect(pool.hasFree).toBe(true);
  });

  test('a spare one that fails after it was given up never counts as free', async () => {
    vi.useFakeTimers({ toFake: ['performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const { pool } = poolOfOne();
    const spare = await new Promise((resolve) => pool.readySpare(resolve));
    pool.forgoSpare();
    pool.release(Object.assign(spare, { valid: false }));
    await sleep(20);
    vi.advanceTimersByTime(11_000);
    expect(pool.hasFree).toBe(false);
  });

  test.for([0, 1, 2, 3, 4, 5, 6, 7, 8])('gives one back if both come within %i microtasks', async (gap) => {
    const { pool, usual, spare, made } = await full();
    const first = pool.acquire(true).promise;
    (await made()).resolve(spare);
    await first;
    const hurried = pool.acquire(true).promise;
    pool.release(spare);
    for (let tick = 0; tick < gap; tick++) await null;
    pool.release(usual);
    const taken = await hurried;
    await sleep(0);
    const next = pool.take() ?? (await Promise.race([pool.acquire(true).promise, sleep(1000)]));
    expect(new Set([taken, next])).toEqual(new Set([usual, spare]));
  });
});
