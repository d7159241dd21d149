import assert from 'node:assert/strict';
import { cases, LONG_TTL } from './case.js';
import { rivalAndProxied } from './proxied.js';

/** Many times what any adapter has in flight. Most of it is never sent. */
const BACKLOG = 30_000;
/** A Cluster has batches in flight for each of many shards. */
const SHARDED_BACKLOG = 120_000;
const WAIT = 50;

export const backlog = cases(['network'], {
  async 'a release overtakes a backlog of calls, and a call behind it ends by its wait and timeout'(trial) {
    const isSharded = trial.target.url.includes('+cluster:');
    const size = isSharded ? SHARDED_BACKLOG : BACKLOG;
    // A slow server is given a longer ttl, and a larger backlog takes more of the processor. The delay grows with
    // the timeout, so as few round trips fit into it.
    const timeout = Math.max(isSharded ? 5000 : 2000, trial.ttl);
    const [locks, worker] = await rivalAndProxied(trial, { ttl: LONG_TTL, timeout });
    await Promise.all([locks.acquire('taken'), worker.call('acquire', 'mine')]);
    await worker.call('link', 'delay', timeout * 0.075);
    const { release, call, took, code } = await worker.call('overtake', size, 'mine', 'taken', WAIT);
    await worker.kill();
    assert.deepEqual((await locks.inspect('mine')).holders, []);
    assert.ok(release < size / 2, `The release waited for ${release} grants`);
    // A provider at its limit refuses the whole backlog at once, and then only the time tells.
    assert.ok(call < size / 2 || took <= WAIT + timeout, `The call waited ${took} ms, for ${call} others`);
    assert.match(String(code), /^LOCK_(TIMEOUT|UNAVAILABLE)$/);
  },
});
