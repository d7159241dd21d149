import { expect, test } from 'vitest';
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
