import { describe, expect, test } from 'vitest';
import { unreachable } from '../src/util/errors.js';
import { scripted, watch } from './support/scripted.js';

/** A provider whose `detach` has just been rejected, though the store did it. Each request takes 10 ms. */
async function failedDetach() {
  const server = { down: false, detached: new Set() };
  const answer = async (step) => {
    await rig.clock.sleep(10);
    if (server.down) throw unreachable('no route');
    return step();
  };
  const byOp = ({ op }) => (op === 'withdraw' ? { state: 'gone' } : { state: 'granted', token: 1 });
  const rig = await scripted(
    {},
    {
      guarantees: { backend: 'scripted', fifo: true, transfer: true, wake: 'push' },
      apply: (requests) => answer(() => requests.map(byOp)),
      renew: (claims) => answer(() => claims.map(byOp)),
      read: () => answer(() => [...server.detached].map((id) => ({ id }))),
      evict: (_name, [id]) => answer(() => Number(server.detached.delete(id))),
      detach(_claim, id) {
        server.detached.add(id);
        return new Promise(() => {});
      },
    },
  );
  const call = watch(rig.locks.acquire('a'));
  await rig.clock.advance(10);
  const detach = watch(call.value.detach({ ttl: '10m' }));
  while (!detach.error) await rig.clock.advance(1);
  expect([detach.error.code, server.detached.size]).toEqual(['LOCK_UNAVAILABLE', 1]);
  return { ...rig, server };
}

describe('a detached claim whose ticket was never issued', () => {
  test('is removed when the provider is closed at once', async () => {
    const { locks, clock, server } = await failedDetach();
    const closing = watch(locks.close());
    await clock.advance(100);
    expect([closing, server.detached.size]).toEqual([{ value: undefined }, 0]);
  });

  test('is removed after an outage of many ttls', async () => {
    const { clock, server, host } = await failedDetach();
    server.down = true;
    await clock.advance(30_000);
    server.down = false;
    await clock.advance(5000);
    expect([server.detached.size, host.resting]).toEqual([0, true]);
  });

  test('is given up once it has run out', async () => {
    const { clock, server, host } = await failedDetach();
    server.down = true;
    await clock.advance(610_000);
    expect(host.resting).toBe(true);
  });

  test('does not keep close waiting for the end of an outage', async () => {
    const { locks, clock, server } = await failedDetach();
    server.down = true;
    const closing = watch(locks.close());
    await clock.advance(2100);
    expect(closing).toStrictEqual({ value: undefined });
  });
});
