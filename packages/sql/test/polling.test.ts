import { expect, test } from 'vitest';
import { Polling } from '../src/polling.js';
import { QueueView } from '../src/queue-view.js';

/** Gives a waiter's pause at a time when it has `ahead` claims before it. */
function waiter() {
  let now = 0;
  const claim = { id: 'ours' };
  const polling = new Polling({ now: () => now, knows: (id) => id === claim.id });
  return (time, ahead) => {
    now = time;
    const ids = [...Array(ahead).keys(), claim.id];
    const view = new QueueView({ rows: ids.map((id, at) => ['a', String(id), at + 1, 1, 1000]), holdOff: 0 });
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
