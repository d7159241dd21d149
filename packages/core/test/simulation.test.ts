import { expect, test } from 'vitest';
import { simulate } from './support/simulation.js';

const first = Number(process.env.SIMULATION_SEED ?? 1);
const count = Number(process.env.SIMULATION_RUNS ?? (process.env.SIMULATION_SEED ? 1 : 3000));

test(`every promise holds in ${count} schedules of delays, drops, repeats, freezes, cuts, failovers and evictions`, async () => {
  const totals = {};
  for (let seed = first; seed < first + count; seed++) {
    const replay = `Replay with: SIMULATION_SEED=${seed} npm test -- simulation`;
    const run = await simulate(seed).catch((error) => ({ faults: [error], seen: {} }));
    expect(run.faults, replay).toEqual([]);
    for (const [what, times] of Object.entries(run.seen)) totals[what] = (totals[what] ?? 0) + times;
  }
  if (count < 100) return;
  expect(totals.grants).toBeGreaterThan(count * 10);
  for (const [what, times] of Object.entries(totals)) expect(times, what).toBeGreaterThan(count / 10);
}, 600_000);

test('a seed replays the same schedule', async () => {
  expect(await simulate(7)).toEqual(await simulate(7));
});

test.each([
  [
    'a lease that is counted from the reply instead of the request',
    { tamper: (answer, host) => ({ ...answer, lease: { from: host.now(), ttl: host.ttl } }) },
  ],
  [
    'a shared lease that is counted from each request',
    { tamper: (answer) => ({ ...answer, lease: undefined }) },
  ],
  ['a hold-off that is shorter than the ttl', { holdOff: 1000 }],
])('the simulation catches %s', async (_, fault) => {
  const found = new Set();
  for (let seed = 1; seed <= 3000 && !found.has('overlap'); seed++) {
    for (const kind of (await simulate(seed, fault)).faults) found.add(kind);
  }
  expect(found).toContain('overlap');
});
