import { conformanceTests } from '@anylock/conformance';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { BACKENDS, TODAY } from './support/backends.js';

/**
 * The thread is core's, so one backend shows most of what there is to see, and each backend's own run of the suite
 * has the cases about threads. `ANYLOCK_TEST_THREAD=all` runs the whole suite in this mode on every backend.
 */
const backends = BACKENDS.filter(({ name }) => name === 'Redis' || process.env.ANYLOCK_TEST_THREAD === 'all');

for (const { name, guarantees, start } of backends) {
  describe(`${name} with thread: true`, () => {
    const reach = name === 'SQLite' ? 'host' : 'network';
    const target = { url: '', module: TODAY, guarantees, reach, thread: true };
    let server;
    beforeAll(async () => {
      server = await start();
      // A young Redis would hold off for the longest ttl in the suite.
      target.url = name.startsWith('Red') ? `${server.url}?lock.strict=false` : server.url;
    });
    afterAll(() => server?.stop());
    for (const { name, run } of conformanceTests(target)) test.concurrent(name, run);
  });
}
