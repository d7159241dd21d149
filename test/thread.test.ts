import { conformanceTests, Trial } from '@anylock/conformance';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BACKENDS, TODAY } from './support/backends.js';

/**
 * Each backend's own run of the suite has the cases about threads, and `install.test.ts` runs the whole suite with
 * `thread: true` on Redis. `ANYLOCK_TEST_THREAD=all` does that here on every backend.
 */
const everywhere = process.env.ANYLOCK_TEST_THREAD === 'all';

for (const { name, guarantees, start } of BACKENDS.filter(({ name }) => everywhere || name === 'SQLite')) {
  describe(`${name} with thread: true`, () => {
    const reach = name === 'SQLite' ? 'host' : 'network';
    const target = { url: '', module: TODAY, guarantees, reach, thread: true };
    let server;
    beforeAll(async () => {
      server = await start();
      // A young Redis would hold off for the longest ttl in the suite. The plain one's URL says so already.
      target.url = /Cluster|Redlock/.test(name) ? `${server.url}?lock.strict=false` : server.url;
    });
    afterAll(() => server?.stop());

    test("a trial's workers really have a thread in this mode", () =>
      Trial.run(target, async (trial) => {
        const worker = await trial.spawn();
        expect(await worker.call('stall', 'a', trial.ttl * 1.2)).toEqual({ held: true });
      }));

    if (everywhere) for (const { name, run } of conformanceTests(target)) test.concurrent(name, run);
  });
}
