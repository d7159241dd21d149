import { expect, test } from 'vitest';
import { simulate } from './support/simulation.js';

const first = Number(process.env.SIMULATION_SEED ?? 1);
const count = Number(process.env.SIMULATION_RUNS ?? (process.env.SIMULATION_SEED ? 1 : 3000));

test(`every promise holds in ${count} schedules of delays, drops, repeats, freezes and cuts`, async () => {
  let grants = 0;
  let losses = 0;
  for (let seed = first; seed < first + count; seed++) {
    const replay = `Replay with: SIMULATION_SEED=${seed} npm test -- simulation`;
    const run = await simulate(seed).catch((error) => ({ faults: [error], grants: 0, losses: 0 }));
    expect(run.faults, replay).toEqual([]);
    grants += run.grants;
    losses += run.losses;
  }
  if (count < 100) return;
  expect(grants).toBeGreaterThan(count * 10);
  expect(losses).toBeGreaterThan(count / 10);
}, 600_000);

test('a seed replays the same schedule', async () => {
  expect(await simulate(7)).toEqual(await simulate(7));
});

test('the simulation catches a lease that is counted from the reply instead of the request', async () => {
  const fromReply = (answer, host) => ({ ...answer, lease: { from: host.now(), ttl: host.ttl } });
  const found = new Set();
  for (let seed = 1; seed <= 3000 && !found.has('overlap'); seed++) {
    for (const fault of (await simulate(seed, fromReply)).faults) found.add(fault);
  }
  expect(found).toContain('overlap');
});
