import { expect, test } from 'vitest';
import { decide, reconsider } from '../src/engine/verdict.js';

/** A call that began at 0 with the defaults, and has heard nothing. */
const base = {
  startedAt: 0,
  wait: 60_000,
  timeout: 5000,
  paused: 0,
  isTry: false,
  heard: false,
  stage: 'asking',
  failure: undefined,
  storeHeardAt: -Infinity,
  turnaround: 0,
  unsent: 0,
  spent: 0,
  lead: 0,
  isBacklogged: false,
  holdOffUntil: -Infinity,
};
const aTry = { isTry: true, wait: 0 };
const silenced = { ...aTry, storeHeardAt: 1, unsent: 2, turnaround: 800 };
const queued = { heard: true, stage: 'queued' };
const wait = (until, also) => ({ do: 'wait', until, also });
const confirm = (limit) => ({ do: 'confirm-busy', limit });

// biome-ignore format: a table
test.each([
  ['a failure within the timeout is retried', { now: 4000, failure: 'own' }, wait(5000)],
  ['its own failure ends it at the timeout', { now: 5000, failure: 'own' }, { do: 'fail' }],
  ['a failed batch ends it at the timeout', { now: 5000, failure: 'batch' }, { do: 'fail' }],
  ['silence with no failed request is no outage yet', { now: 5000 }, wait(5250)],
  ['answers to others restart the timeout', { now: 5000, failure: 'batch', storeHeardAt: 3000 }, wait(8000)],
  ['but not while its own request fails', { now: 5000, failure: 'own', storeHeardAt: 3000 }, { do: 'fail' }],
  ['a backlog ends it at its wait and timeout', { now: 65_000, storeHeardAt: 64_000 }, { do: 'backlog' }],
  ['and it wakes in time to give up its claim', { ...aTry, now: 4000, storeHeardAt: 3000 }, wait(4750)],
  ['or sooner, to send no request too late', { ...aTry, now: 4000, storeHeardAt: 3000, unsent: 1 }, wait(4250)],
  ['sooner still if the store is slow', { ...aTry, now: 10, unsent: 2, turnaround: 800 }, wait(2750)],
  ['but not by more than half the timeout', { ...aTry, now: 10, unsent: 3, turnaround: 4000 }, wait(2250)],
  ['its earlier steps count', { ...aTry, now: 10, unsent: 1, spent: 3000 }, wait(1250)],
  ['a lead ends it early', { now: 44_750, storeHeardAt: 44_000, lead: 20_000 }, { do: 'backlog' }],
  ['unless the store has been silent for long', { ...silenced, now: 3000, lead: 250 }, wait(3250)],
  ['and then it looks less and less often', { ...silenced, now: 3500, lead: 250 }, wait(4250)],
  ['a lead that is mere rounding shows no crowd', { ...aTry, timeout: 200, now: 150, storeHeardAt: 1, lead: 50 }, wait(160)],
  ['but one of a large crowd cannot wait for that', { ...silenced, now: 3000, lead: 251 }, { do: 'backlog' }],
  ['a lead within the timeout leaves a queued call its wait', { ...queued, now: 10, lead: 4000 }, wait(60_000)],
  ['a longer one does not', { ...queued, now: 59_750, lead: 5000 }, { do: 'backlog' }],
  ['a pause within its wait does not put that off', { now: 65_000, storeHeardAt: 64_000, paused: 9000 }, { do: 'backlog' }],
  ['a longer pause leaves it a whole timeout', { now: 74_000, storeHeardAt: 73_000, paused: 70_000 }, wait(74_750)],
  ['a store that has gone silent is no backlog', { now: 65_000, storeHeardAt: 50_000 }, wait(65_250)],
  ['a pause of this process does not count', { now: 7000, failure: 'own', paused: 6000 }, wait(11_000)],
  ['the first answer is awaited past a short wait', { now: 100, wait: 100 }, wait(4850)],
  ['it wakes at the end of its wait', { now: 5000, wait: 6000, storeHeardAt: 3000 }, wait(6000)],
  ['a parked call has the store asked after a timeout of quiet', { now: 5000, stage: 'parked' }, wait(5250, 'probe')],
  ['a parked call whose wait is over needs proof', { now: 100, wait: 100, stage: 'parked' }, wait(4850, 'overdue')],
  ['a queued call rides out an outage', { ...queued, now: 9000, failure: 'own' }, wait(60_000)],
  ['an endless wait never ends', { ...queued, now: 1e12, wait: Infinity }, wait(Infinity)],
  ['a wait that is over is busy only if the store answers', { ...queued, now: 60_000, storeHeardAt: 59_500 }, confirm(4500)],
  ['a late answer does not put off its end', { ...queued, now: 63_000, storeHeardAt: 63_000 }, confirm(2000)],
  ['a store that has long been silent gets a second', { ...queued, now: 60_000, failure: 'own' }, confirm(1000)],
  ['or the timeout, if that is shorter', { ...queued, now: 60_000, timeout: 200 }, confirm(200)],
  ['a call that could not queue afresh is told why', { heard: true, now: 60_000, failure: 'own' }, { do: 'fail' }],
  ['a hold-off is not busy', { ...queued, now: 60_000, holdOffUntil: 61_000 }, { do: 'hold-off' }],
  ['nor is one that has ended with no answer since', { ...queued, now: 60_000, holdOffUntil: 59_990 }, { do: 'hold-off' }],
  ['a refused try is busy at once', { ...aTry, heard: true, now: 1 }, { do: 'busy' }],
  ['a try that stood by needs proof too', { ...queued, isTry: true, now: 60_000 }, confirm(1000)],
  ['a try sits out a hold-off that ends in time', { ...aTry, heard: true, now: 1, holdOffUntil: 4000 }, wait(5000)],
  ['and fails on a longer one', { ...aTry, heard: true, now: 1, holdOffUntil: 5000 }, { do: 'hold-off' }],
])('%s', (_, situation, verdict) => {
  expect(decide({ ...base, ...situation })).toEqual(verdict);
});

test.each([
  ['fail', 'confirm-busy', 'backlog'],
  ['fail', 'busy', 'backlog'],
  ['fail', 'wait', 'wait'],
  ['backlog', 'confirm-busy', 'confirm-busy'],
])('a call that was to end as %s, and at its turn as %s, has the verdict %s', (earlier, later, verdict) => {
  expect(reconsider({ do: earlier }, { do: later }).do).toBe(verdict);
});
