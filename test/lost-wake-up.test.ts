import { createRequire } from 'node:module';
import { Trial, until } from '@anylock/conformance';
import { expect, test } from 'vitest';

// A fault on the wire cannot lose a wake-up alone: the adapter notices it, reconnects and looks again. So real
// stores are given a host that does not listen, which leaves only core's periodic check.
const require = createRequire(`${import.meta.dirname}/../packages/connect/`);
const adapter = require('@anylock/core/adapter');
const lost = new Set();

function deafened(host) {
  const lose = () => void lost.add(host.namespace);
  return { ...host, wake: lose, grant: lose, wakeAll() {} };
}

require.cache[require.resolve('@anylock/core/adapter')].exports = {
  ...adapter,
  createLockProvider: (createStore, ...rest) =>
    adapter.createLockProvider((host) => createStore(deafened(host)), ...rest),
};

// Only now, since any adapter that it loads must find the module above.
const { BACKENDS, TODAY } = await import('./support/backends.js');

// A renewal also finds a grant, so none may fall due during the test.
const ttl = 120_000;
const PUSHING = BACKENDS.filter(
  ({ name, guarantees }) => guarantees.wake === 'push' && name !== 'Redis Cluster',
);

test.concurrent.for(PUSHING)(
  'a lost wake-up costs a moment, not a ttl, on $name',
  async ({ start, guarantees }, { onTestFinished }) => {
    const server = await start();
    onTestFinished(() => server.stop());
    await Trial.run({ url: server.url, module: TODAY, guarantees, ttl }, async (trial) => {
      const [locks, rival] = await Promise.all([trial.connect(), trial.connect()]);
      // More than once, since a store may poll until its first subscription is open.
      for (let round = 0; round < 3; round++) {
        const lock = await locks.acquire('a');
        let token;
        const waiting = rival.withLock('a', (next) => {
          token = next.token;
        });
        waiting.catch(() => {});
        await trial.untilClaims('a', 1, 1);
        // By the time this is answered, so is the call above.
        expect(await rival.tryAcquire('a')).toBeNull();
        await lock.release();
        await until('the waiter has entered', () => token, 5000);
        await waiting;
        expect(token).toBeGreaterThan(lock.token);
      }
      expect(lost).toContain(trial.namespace);
    });
  },
);
