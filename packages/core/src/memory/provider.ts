import { systemClock } from '../clock.js';
import { invalid, quote } from '../errors.js';
import { createLockProvider } from '../provider.js';
import { readSettings } from '../settings.js';
import type { LockProvider, ProviderOptions } from '../types.js';
import { parseLockUrl } from '../url.js';
import { MemoryServer } from './server.js';
import { MemoryStore } from './store.js';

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
  const server = servers.get(key) ?? new MemoryServer(systemClock);
  servers.set(key, server);
  return createLockProvider((host) => new MemoryStore(server, host), settings);
}
