import type { LockStore } from '@anylock/core/adapter';
import { type Kind, nameOf, namespacePattern, patternOf } from './layout.js';
import type { Server } from './server.js';

/** The names that have a key of this kind on one of the servers, each once. A page may be empty. */
export async function* scanNames(
  servers: Iterable<Server>,
  namespace: string,
  kind: Kind,
  prefix: string,
): AsyncIterable<string[]> {
  const all = [...servers];
  // Core starts a listing over only until it has yielded, so a dead connection to any of them must show now.
  if (all.length > 1) await Promise.all(all.map(({ main }) => main.callIfAllowed('ping')));
  const seen = new Set<string>();
  for (const { main, escapesBraces } of all) {
    for (const escaped of escapesBraces ? [false, true] : [false]) {
      for await (const keys of main.scan(patternOf(namespace, kind, prefix, escaped)))
        yield keys.map(nameOf).filter((name) => !seen.has(name) && seen.add(name));
    }
  }
}

/** Reads from `store` each lock whose key is on one of the servers. */
export async function* listLocks(
  store: Pick<LockStore, 'read'>,
  servers: Promise<Iterable<Server>>,
  namespace: string,
  prefix: string,
): ReturnType<LockStore['list']> {
  for await (const names of scanNames(await servers, namespace, 'lock', prefix)) {
    // Core skips this, and takes it as a sign of life during a long scan that finds little.
    yield { name: '', claims: [] };
    yield* await Promise.all(names.map(async (name) => ({ name, claims: await store.read(name) })));
  }
}

export async function purgeKeys(servers: Iterable<Server>, namespace: string): Promise<void> {
  for (const { main } of servers) {
    // One by one, since the keys of a Cluster node lie in several slots.
    for await (const keys of main.scan(namespacePattern(namespace)))
      await Promise.all(keys.map((key) => main.call('del', key)));
  }
}
