import { expect, test } from 'vitest';
import { SparePolicy } from '../dist/spare-policy.js';

function after(pings, clock = { time: 0 }) {
  const policy = new SparePolicy({ now: () => clock.time });
  for (const [server, ms] of pings) policy.pinged(server, ms);
  return policy;
}

const on = (server, ...times) => times.map((ms) => [server, ms]);

test.for([
  ['one quick answer', on('a', 1), false, false],
  ['one slow answer', on('a', 100), true, false],
  ['two slow answers that are alike', on('a', 21, 20), false, true],
  ['slow answers that differ, as on a busy machine', on('a', 136, 92, 63), false, false],
  ['two slow answers that differ by over a tenth', on('a', 100, 111), false, false],
  ['a slower answer after two that were alike', on('a', 100, 100, 150), false, true],
  ['slow answers around a quick one', on('a', 100, 19, 100, 100), false, false],
  ['one slow answer from a new server', [...on('a', 100, 100), ...on('b', 100)], true, false],
  ['a move to a distant server', [...on('a', 1), ...on('b', 100, 100)], false, true],
])('after %s', ([, pings, needsPing, keeps]) => {
  const policy = after(pings);
  expect([policy.needsPing, policy.keeps]).toEqual([needsPing, keeps]);
});

test('answers that differ show distance once all have been slow for five seconds', () => {
  const clock = { time: 100_000 };
  const policy = after(on('a', 136), clock);
  clock.time += 4999;
  policy.pinged('a', 92);
  expect(policy.keeps).toBe(false);
  clock.time += 1;
  policy.pinged('a', 63);
  expect(policy.keeps).toBe(true);
});

test('none is kept for ten minutes after the server was full', () => {
  const clock = { time: 0 };
  const policy = after(on('a', 100, 100), clock);
  policy.foundFull();
  const keepsAt = (time) => Object.assign(clock, { time }) && policy.keeps;
  expect([599_000, 601_000].map(keepsAt)).toEqual([false, true]);
});
