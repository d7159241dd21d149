import type { StoredClaim } from '@anylock/core/adapter';
import { Batch } from './batch.js';
import { type Layout, namespacePattern, parseClaim } from './layout.js';
import { Op, type Result } from './lua/batch.js';
import type { Server } from './server.js';

export function readBatch(layout: Layout, names: readonly string[]): Batch {
  return names.reduce((batch, name) => batch.add(Op.read, layout.lock(name)), new Batch());
}

export function evictBatch(layout: Layout, name: string, ids: readonly string[]): Batch {
  return ids.reduce((batch, id) => batch.add(Op.evict, layout.lock(name), id), new Batch());
}

export function toClaims(result: Result | undefined): StoredClaim[] {
  return (result as string[]).map(parseClaim);
}

/** This shard's names among `keys` that are not in `seen`, to which they are added. */
export function newNames(layout: Layout, keys: readonly string[], seen: Set<string>): string[] {
  const names: string[] = [];
  for (const key of keys) {
    const name = layout.nameOf(key);
    if (name === undefined || seen.has(name)) continue;
    seen.add(name);
    names.push(name);
  }
  return names;
}

/** Core skips this, and takes it as a sign of life during a long scan that finds little. */
export const STILL_SCANNING = { name: '', claims: [] };

export async function purgeServer({ main }: Server, namespace: string): Promise<void> {
  for await (const keys of main.scan(namespacePattern(namespace))) {
    // One by one, since the keys of a Cluster node lie in several slots.
    await Promise.all(keys.map((key) => main.call('del', key)));
  }
}
