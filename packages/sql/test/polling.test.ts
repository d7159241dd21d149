import { expect, test } from 'vitest';
import { UNLIMITED } from '../src/layout.js';
import { Polling } from '../src/polling.js';
import { QueueView } from '../src/queue-view.js';

/** Gives a waiter's pause at a time when it has `ahead` claims before it. */
function waiter(permits = 1) {
  let now = 0;
  const claim = { id: 'ours' };
  const polling = new Polling({ now: () => now, knows: (id) => id === claim.id });
  return (time, ahead) => {
    now = time;
    const ids = [...Array(ahead).keys(), claim.id];
    const view = new QueueView({
      rows: ids.map((id, at) => ['a', String(id), at + 1, permits, 1000]),
      holdOff: 0,
    });
    return polling.pause(claim, view.entries.get(claim.id), view);
  };
}

/** The pauses of a waiter with `ahead` claims before it, of which one leaves every `turn` ms. */
function pauses(ahead, turn) {
  const pauseAt = waiter();
  let [now, polls] = [0, 0];
  for (let left = ahead; left > 0; left = ahead - Math.floor(now / turn)) {
    now += pauseAt(now, left);
    polls++;
  }
  return { polls, late: now - ahead * turn };
}

test('a waiter polls less than twice as often in a moving queue that is ten times as long, and is not late', () => {
  const [short, long] = [pauses(20, 8), pauses(200, 8)];
  expect(long.polls).toBeLessThan(Math.min(20, 2 * short.polls));
  expect(long.late).toBeLessThanOrEqual(2);
});

test('one slow turn does not make the waiters behind it sleep through theirs', () => {
  const pauseAt = waiter();
  pauseAt(0, 6);
  expect(pauseAt(50, 5)).toBeLessThanOrEqual(15);
});

test.for([
  ['by their weight', [100, 1000, 10 * 50]],
  ['by their weight, behind a writer', [1, 1000, 1 + 8 * 50]],
  ['behind many light holders', [100, 1000, 90 + 8 * 50, 98]],
  ['by their number, behind a writer', [1, 1000, 1 + 8 * 50, 9]],
])('heavy claims that were folded into one row count as few turns: %s', ([, fold]) => {
  const claim = { id: 'ours' };
  const rows = [
    ['a', '', 0, ...fold],
    ['a', claim.id, 11, 100, 1000, 50],
  ];
  const view = new QueueView({ rows, holdOff: 0 });
  const polling = new Polling({ now: () => 0, knows: (id) => id === claim.id });
  expect(polling.pause(claim, view.entries.get(claim.id), view)).toBeLessThanOrEqual(10);
});

test('a waiter far back in a brisk queue sleeps through most of it, and is not late', () => {
  const { polls, late } = pauses(100, 2);
  expect(polls).toBeLessThanOrEqual(7);
  expect(late).toBeLessThanOrEqual(2);
});

test.for([3, 8])(
  'a waiter for one of %i permits does not sleep as if they were taken one at a time',
  (permits) => {
    const pauseAt = waiter(permits);
    const ahead = 41 * permits - 1;
    expect(pauseAt(0, ahead)).toBe(40);
    // One slow turn.
    expect(pauseAt(100, ahead - permits)).toBe(3 * 39);
  },
);

test('waiters for one of very many permits do not all poll as if they were next', () => {
  expect(waiter(1000)(0, 1000 + 399)).toBe(50);
});

test('in a semaphore that stands still, a waiter far back polls as seldom as in a mutex', () => {
  const pausesOf = (permits) => {
    const pauseAt = waiter(permits);
    return [0, 60_000].map((time) => pauseAt(time, permits + 99));
  };
  expect(pausesOf(4)[1]).toBe(pausesOf(1)[1]);
});

test.for([
  ['the next in a semaphore', [3, 1], [3, 1], 3, 1],
  ['a heavy claim', [8, 4], [8, 4], 2 + 39, 20],
  ['a weight that does not divide', [8, 3], [8, 3], 2 + 39, 20],
  ['a permit behind writers', [1, 1], [4, 1], 40, 10],
  ['a reader behind writers', [1, 1], [UNLIMITED, 1], 40, 40],
])('the first pause of %s', ([, theirs, ours, ahead, pause]) => {
  const claim = { id: 'ours' };
  const row = (id, token, [permits, weight]) => ['a', id, token, permits, 1000, weight];
  const rows = Array.from({ length: ahead }, (_, at) => row(String(at), at + 1, theirs));
  const view = new QueueView({ rows: [...rows, row(claim.id, ahead + 1, ours)], holdOff: 0 });
  const polling = new Polling({ now: () => 0, knows: (id) => id === claim.id });
  expect(polling.pause(claim, view.entries.get(claim.id), view)).toBe(pause);
});
