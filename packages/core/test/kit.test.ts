import { describe, expect, test } from 'vitest';
import { Rotation } from '../src/kit/rotation.js';
import { SilenceTimer, within } from '../src/kit/silence.js';
import { singleFlight } from '../src/kit/single-flight.js';
import { FakeClock } from './support/fake-clock.js';
import { watch } from './support/scripted.js';

const never = new Promise(() => {});

describe('a time limit', () => {
  test('ends on time in a process that is awake', async () => {
    const clock = new FakeClock();
    const call = watch(within(800, never, undefined, clock));
    await clock.advance(799);
    expect(call).toEqual({});
    await clock.advance(1);
    expect(call.error.message).toBe('no answer within 800 ms');
  });

  test.each([
    [0, 790],
    [0, 5000],
    [750, 5000],
  ])('leaves the server time after a pause that starts at %i ms and lasts %i ms', async (start, pause) => {
    const clock = new FakeClock();
    const call = watch(within(800, never, undefined, clock));
    await clock.advance(start);
    clock.time += pause;
    await clock.advance(Math.max(99, 690 - start));
    expect(call).toEqual({});
    await clock.advance(100);
    expect(call.error).toBeDefined();
  });

  test('on a connection restarts with each reply, and rests while none is due', async () => {
    const clock = new FakeClock();
    const silences = [];
    const timer = new SilenceTimer(
      () => 800,
      () => silences.push(clock.now()),
      clock,
    );
    timer.sent();
    timer.answered();
    await clock.advance(5000);
    expect(clock.tasks).toEqual([]);
    timer.sent();
    timer.sent();
    await clock.advance(750);
    timer.answered();
    await clock.advance(5000);
    expect(silences).toEqual([6600]);
  });
});

test('patience doubles once every server has been silent, and lasts until a prompt answer', () => {
  const servers = new Rotation({ timeout: 4000, renewTimeout: 4000 }, ['a', 'b']);
  const seen = [];
  for (let turn = 0; turn < 7; turn++) {
    seen.push(`${servers.current} ${servers.limit}`);
    servers.silent();
    servers.moveOn();
  }
  expect(seen).toEqual(['a 1000', 'b 1000', 'a 2000', 'b 2000', 'a 4000', 'b 4000', 'a 4000']);
  servers.answered(1500);
  expect(servers.limit).toBe(4000);
  servers.answered(10);
  expect(servers.limit).toBe(1000);
});

test('calls share a task that is running, and a failure is not kept', async () => {
  let runs = 0;
  const run = singleFlight(async () => (++runs === 1 ? Promise.reject(new Error('first')) : runs));
  expect((await Promise.allSettled([run(), run()])).map(({ status }) => status)).toEqual([
    'rejected',
    'rejected',
  ]);
  expect(await Promise.all([run(), run()])).toEqual([2, 2]);
});
