import { createLockProvider } from '../../src/api/provider.js';
import { readSettings } from '../../src/kit/settings.js';
import { FakeClock } from './fake-clock.js';

/** A provider over a store whose every reply the test gives by hand. */
export async function scripted(options = {}, extra = {}, clock = new FakeClock()) {
  const calls = [];
  const record = (requests) => new Promise((resolve, reject) => calls.push({ requests, resolve, reject }));
  let host;
  const store = {
    guarantees: { backend: 'scripted', fifo: true, permits: true, wake: 'push', failover: 'none' },
    batching: { size: 100, inFlight: 2 },
    open: async () => {},
    close: async () => {},
    apply: record,
    renew: (claims) => record(claims.map((claim) => ({ op: 'renew', claim }))),
    read: async () => [],
    ...extra,
  };
  const settings = readSettings({ ttl: 3000, timeout: 1000, ...options });
  const create = (given) => {
    host = given;
    return store;
  };
  const locks = await createLockProvider(create, settings, clock);

  /** Answers the oldest open call, and returns what it asked. */
  async function reply(answer) {
    await clock.advance(0);
    const call = calls.shift();
    call.resolve(call.requests.map((request) => (typeof answer === 'function' ? answer(request) : answer)));
    await clock.advance(0);
    return call.requests.map(({ op, claim }) => `${op} ${claim.name}`);
  }
  return { locks, clock, calls, host, reply };
}

/** Lets a test look at a promise without waiting for it. */
export function watch(promise) {
  const seen = {};
  promise.then(
    (value) => Object.assign(seen, { value }),
    (error) => Object.assign(seen, { error }),
  );
  return seen;
}
