import { createLockProvider } from '../api/provider.js';
import type { LockProvider, ProviderOptions } from '../api/types.js';
import { readSettings } from '../kit/settings.js';
import { parseLockUrl } from '../kit/url.js';
import { type Clock, fakedClock, systemClock } from '../util/clock.js';
import { invalid, quote } from '../util/errors.js';
import { MemoryServer } from './server.js';
import { MemoryStore } from './store.js';

/** Under fake timers only promises are sure to run, and the times that a test sets follow its clock. */
const clock: Clock = {
  ...systemClock,
  limit: undefined,
  defer: (task) => void Promise.resolve().then(task),
  faked: fakedClock,
};

const servers = new Map<string, MemoryServer>();

/**
 * Locks for unit tests, within one process. Providers with the same URL and namespace share their locks,
 * as they would on a server; `memory:NAME` is a server apart.
 */
export async function createMemoryLockProvider(
  target: string | URL = 'memory:',
  options?: ProviderOptions,
): Promise<LockProvider> {
  const url = parseLockUrl(target);
  if (url.scheme !== 'memory') throw invalid(`The memory store takes a memory: URL, not ${url.scheme}:.`);
  const settings = readSettings(options, url);
  for (const key of url.params.keys())
    throw invalid(`A memory: URL takes only lock.* parameters, not ${quote(key)}.`);
  const key = `${settings.namespace}/${url.path.replace(/\/+$/, '')}`;
  const server = servers.get(key) ?? new MemoryServer(clock);
  servers.set(key, server);
  // Another thread could not reach this store. A lease that outlasts `maxBlock` has the same effect.
  const lease = settings.ttl + (settings.thread ? settings.maxBlock : 0);
  return createLockProvider(
    (host) => new MemoryStore(server, host, lease),
    { ...settings, thread: false },
    clock,
  );
}

/** Gives a test a clean start: removes every lock and done-mark of every `memory:` URL. Open providers go on working. */
export function clearMemoryLocks(): void {
  for (const server of servers.values()) server.clear();
}
