import { expect, test } from 'vitest';
import { Polling } from '../src/polling.js';
import { QueueView } from '../src/queue-view.js';

/** The pauses of a waiter with `ahead` claims before it, of which one leaves every `turn` ms. */
function pauses(ahead, turn) {
  let now = 0;
  const claim = { id: 'ours' };
  const polling = new Polling({ now: () => now, knows: (id) => id === claim.id });
  const all = [];
  for (let left = ahead; left > 0; left = ahead - Math.floor(now / turn)) {
    const ids = [...Array(left).keys(), claim.id];
    const view = new QueueView({ rows: ids.map((id, at) => ['a', String(id), at + 1, 1, 1000]), holdOff: 0 });
    all.push(polling.pause(claim, view.entries.get(claim.id), view));
    now += all.at(-1);
  }
  return { polls: all.length, late: now - ahead * turn };
}

test('a waiter polls less than twice as often in a moving queue that is ten times as long, and is not late', () => {
  const [short, long] = [pauses(20, 8), pauses(200, 8)];
  expect(long.polls).toBeLessThan(Math.min(20, 2 * short.polls));
  expect(long.late).toBeLessThanOrEqual(2);
});
