import { setTimeout as sleep } from 'node:timers/promises';
import { checkHistory, GUARANTEES, Trial } from '@anylock/conformance';
import { startRedis } from '@anylock/testbed';
import { afterAll, describe, expect, test } from 'vitest';

const server = await startRedis();
afterAll(() => server.stop());

describe('on a written history', () => {
  const hold = (token, from, until, rest) => ({
    id: `#${token}`,
    name: 'a',
    mode: 'exclusive',
    token,
    from,
    until,
    untoldAt: from,
    ...rest,
  });
  const kinds = (...holds) => checkHistory(holds).map(({ kind }) => kind);
  const shared = { mode: 'shared' };
  const two = { mode: 'shared', permits: 2 };

  test('turns, readers together and a full semaphore pass', () => {
    expect(kinds(hold(1, 0, 5), hold(2, 6, 9), hold(3, 0, 9, { name: 'b' }))).toEqual([]);
    expect(kinds(hold(2, 0, 5, shared), hold(1, 1, 9, shared), hold(3, 10, 11))).toEqual([]);
    expect(kinds(hold(1, 0, 5, two), hold(2, 1, 9, two), hold(3, 6, 9, two))).toEqual([]);
  });

  test('weights must fit the smallest limit among those who hold at once', () => {
    const share = (permits, weight?) => ({ mode: 'shared', permits, weight });
    expect(kinds(hold(1, 0, 9, share(4, 3)), hold(2, 1, 9, share(4)))).toEqual([]);
    expect(kinds(hold(2, 0, 9, two), hold(1, 1, 9, share(5)))).toEqual([]);
    expect(kinds(hold(1, 0, 9, share(4, 3)), hold(2, 1, 9, share(4, 2)))).toEqual(['overlap']);
    expect(kinds(hold(1, 0, 9, two), hold(2, 1, 9, share(5)), hold(3, 2, 9, shared))).toEqual(['overlap']);
    expect(kinds(hold(2, 0, 1, share(4, 3)), hold(1, 2, 3, share(4, 2)))).toEqual(['token order']);
  });

  test('a hand-over keeps its token, has one adopter, and leaves no gap', () => {
    const [given, adopted] = [{ detached: true }, { adopted: true }];
    const giver = hold(1, 0, 1, given);
    expect(kinds(giver, hold(1, 3, 4, { ...given, ...adopted }), hold(1, 6, 7, adopted))).toEqual([]);
    expect(kinds(giver, hold(2, 3, 4))).toEqual([]);
    expect(kinds(giver, hold(1, 3, 4, adopted), hold(1, 6, 7, adopted))).toEqual(['adopted twice']);
    expect(kinds(giver, hold(2, 2, 3), hold(1, 5, 6, adopted))).toEqual(['overlap', 'token order']);
    const readers = [hold(1, 0, 1, { ...two, ...given }), hold(2, 2, 4, two), hold(3, 3, 4, two)];
    expect(kinds(...readers, hold(1, 5, 6, { ...two, ...adopted }))).toEqual(['overlap']);
  });

  test('each kind of violation is found', () => {
    expect(kinds(hold(1, 0, 5), hold(2, 4, 9, shared))).toEqual(['overlap']);
    expect(kinds(hold(1, 0, 9, two), hold(2, 1, 9, two), hold(3, 2, 9, two))).toEqual(['overlap']);
    expect(kinds(hold(2, 0, 1, shared), hold(1, 2, 3))).toEqual(['token order']);
    expect(kinds(hold(1, 0, 1), hold(1, 2, 3))).toEqual(['token order']);
    expect(kinds(hold(1, 0, 3, { untoldAt: 7 }), hold(2, 5, 9))).toEqual(['told late']);
    expect(checkHistory([], [{ name: 'a', holders: [{ owner: 'x' }], waiters: [] }])).toMatchObject([
      { kind: 'orphan' },
    ]);
  });
});

describe('with a holder cut off from a real Redis', () => {
  async function violations(module) {
    const trial = new Trial({
      url: server.url,
      module: `${import.meta.dirname}/../../connect`,
      guarantees: GUARANTEES.redis,
    });
    const faulty = new Trial({ ...trial.target, module: module ?? trial.target.module });
    // Sits out the hold-off of a fresh server.
    await (await trial.connect()).withLock('warm', () => {});
    await trial.end();
    const [holder, rival] = await Promise.all([faulty.spawn({ proxy: true }), faulty.spawn()]);
    await holder.call('acquire', 'a');
    await holder.call('link', 'silence');
    await rival.call('acquire', 'a');
    await sleep(500);
    await Promise.all([holder.kill(), rival.kill()]);
    return checkHistory(faulty.holds.values()).map(({ kind }) => kind);
  }

  test.concurrent('the checker catches a naive SET NX lock', async () => {
    expect(await violations(`${import.meta.dirname}/faulty/naive-lock.cjs`)).toEqual(['overlap']);
  });

  test.concurrent('the checker catches our own engine with its deadline broken', async () => {
    expect(await violations(`${import.meta.dirname}/faulty/broken-deadline.cjs`)).toEqual(['overlap']);
  });

  test.concurrent('the checker passes the engine as it is', async () => {
    expect(await violations()).toEqual([]);
  });
});
