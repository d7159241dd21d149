import type { LockStore } from '@anylock/core/adapter';
import { lockPattern, nameOf, namespacePattern } from './layout.js';
import type { Server } from './server.js';

/** Reads from `store` each lock whose key is on one of the servers. */
export async function* listLocks(
  store: Pick<LockStore, 'read'>,
  servers: Promise<Iterable<Server>>,
  namespace: string,
  prefix: string,
): ReturnType<LockStore['list']> {
  const seen = new Set<string>();
  for (const { main } of await servers) {
    for await (const keys of main.scan(lockPattern(namespace, prefix))) {
      // Core skips this, and takes it as a sign of life during a long scan that finds little.
      yield { name: '', claims: [] };
      const names = keys.map(nameOf).filter((name) => !seen.has(name) && seen.add(name));
      yield* await Promise.all(names.map(async (name) => ({ name, claims: await store.read(name) })));
    }
  }
}

export async function purgeKeys(servers: Iterable<Server>, namespace: string): Promise<void> {
  for (const { main } of servers) {
    // One by one, since the keys of a Cluster node lie in several slots.
    for await (const keys of main.scan(namespacePattern(namespace)))
      await Promise.all(keys.map((key) => main.call('del', key)));
  }
}
