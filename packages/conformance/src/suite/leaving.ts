import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { type Case, LONG_TTL } from './case.js';

/** Each call rejects, and the process stops dead in the same turn, as a serverless function does. */
const CALLS = {
  'an aborted wait': `const stop = new AbortController();
    locks.acquire('taken', { signal: stop.signal }).catch(end);
    while (locks.guarantees.fifo && (await locks.inspect('taken')).waiters.length === 0)
      await timers.promises.setTimeout(5);
    stop.abort();`,
  'a hold past maxHold': `locks.withLock('free', (lock) => events.once(lock.signal, 'abort'), { maxHold: 50 }).catch(end);`,
};

export const leaving: Case[] = Object.entries(CALLS).map(([what, call]) => ({
  name: `the claim of ${what} is gone before the call rejects`,
  needs: ['processes'],
  async run(trial) {
    const locks = await trial.connect();
    await locks.acquire('taken');
    const { module, url } = trial.target;
    const options = { ...trial.options, ttl: LONG_TTL, timeout: 60_000 };
    const program = `const [path, url, options] = JSON.parse(process.env.TARGET);
      const end = (error) => { fs.writeSync(1, String(error)); process.exit(0); };
      require(path).connect(url, options).then(async (locks) => { ${call} });`;
    const env = { ...process.env, TARGET: JSON.stringify([module, url, options]) };
    const { stdout } = await promisify(execFile)(process.execPath, ['-e', program], { env });
    assert.match(stdout, /^AbortError|maxHold/);
    const [taken, free] = await Promise.all([locks.inspect('taken'), locks.inspect('free')]);
    assert.deepEqual([taken.waiters, free.holders], [[], []]);
  },
}));
