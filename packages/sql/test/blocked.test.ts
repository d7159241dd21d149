import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { createSqlLockProvider } from '@anylock/sql';
import { scratchFolder } from '@anylock/testbed';
import { describe, expect, test } from 'vitest';

const newUrl = () => `sqlite:${scratchFolder(crypto.randomUUID())}/locks.db`;
const open = (options) => createSqlLockProvider(newUrl(), { thread: true, ...options });
const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
/** Sends the calls that were made so far, with no turn of the event loop. */
const flush = () => new Promise((resolve) => process.nextTick(resolve));
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

async function runNode(program, url) {
  const options = { cwd: import.meta.dirname, timeout: 20_000 };
  return (await promisify(execFile)(process.execPath, ['-e', program, url], options)).stdout;
}

describe('with a worker thread,', () => {
  test.for([1, 1000])('an endless loop loses its lock, though it makes calls by the %i', async (size) => {
    const locks = await open({ ttl: 2000, maxBlock: 1000 });
    const lock = await locks.acquire('a');
    for (let turn = 0; lock.held && turn < 16; turn++) {
      for (const _ of upTo(size)) locks.inspect('b').catch(() => {});
      await flush();
      block(500);
    }
    expect(lock.signal.reason?.message).toMatch(/maxBlock/);
    await locks.close({ grace: 0 });
  });

  test('short jobs that are granted one by one are no long block, and do not put off a maxHold', async () => {
    const url = newUrl();
    await using locks = await createSqlLockProvider(url, { thread: true, ttl: 3000, maxBlock: 2000 });
    const startedAt = Date.now();
    await locks.acquire('limited', { maxHold: 2500 });
    const rival = runNode(
      `require('@anylock/sql').createSqlLockProvider(process.argv[1]).then(async (locks) => {
        await locks.withLock('limited', () => console.log(String(Date.now())));
        await locks.close();
      });`,
      url,
    );
    const jobs = [];
    for (const index of upTo(80)) {
      jobs.push(locks.withLock(`job-${index}`, () => block(80) && index).catch(({ code }) => code));
      await flush();
      block(15);
    }
    expect(await Promise.all(jobs)).toEqual(upTo(80));
    const [endedAt, enteredAt] = [Date.now(), Number(await rival)];
    expect(enteredAt).toBeGreaterThanOrEqual(startedAt + 2500);
    expect(enteredAt).toBeLessThan(endedAt - 500);
  });

  test('calls that follow a block past maxBlock are served in their order', async () => {
    await using locks = await open({ maxBlock: 500 });
    const entered = [];
    block(900);
    await Promise.all(upTo(1100).map((index) => locks.withLock('a', () => void entered.push(index))));
    expect(entered).toEqual(upTo(1100));
  });

  test.for([
    ['before they are sent', { maxBlock: 60_000, before: 0, count: 900 }],
    ['past maxBlock', { maxBlock: 500, before: 900, count: 3000 }],
  ])('calls keep their timeout through a block %s', async ([, { maxBlock, before, count }]) => {
    await using locks = await open({ timeout: 4000, maxBlock });
    const use = (index) =>
      locks.withLock(`name-${index}`, () => index, { wait: 0 }).catch(({ code }) => code);
    block(before);
    const calls = upTo(count).map(use);
    block(4100);
    expect(await Promise.all(calls)).toEqual(upTo(count));
  });

  test('calls that could not all end in time never reach it, and later ones do', async () => {
    await using locks = await open({ timeout: 1000 });
    const use = (index) =>
      locks.withLock(`name-${index}`, () => 'ran', { wait: 0 }).catch(({ message }) => message);
    const calls = upTo(8600).map(use);
    // No message from the worker is read before the event loop turns.
    const early = await Promise.race([calls.at(-1), flush()]);
    expect(early).toMatch(/behind this provider's other calls/);
    await Promise.all(calls);
    expect(await use(0)).toBe('ran');
  });

  test('timers that were faked before anylock was loaded hold up no call', async () => {
    const program = `
      const { setTimeout: real } = globalThis;
      require('node:test').mock.timers.enable({ apis: ['setTimeout'] });
      const options = { thread: true, maxBlock: 200 };
      require('@anylock/sql').createSqlLockProvider(process.argv[1], options).then(async (locks) => {
        await new Promise((resolve) => real(resolve, 600));
        await locks.withLock('a', () => console.log('ran'));
        await locks.close();
      });`;
    expect(await runNode(program, newUrl())).toBe('ran\n');
  });
});
