import { chunks, type StoreHost } from '@anylock/core/adapter';
import type { Cluster } from './cluster.js';
import type { KeyPool } from './keys.js';
import { decodeQueue, RANKS } from './layout.js';
import { get, rangeOf, removeEntry, transact } from './operations.js';

/** Removes the adds that landed after their own withdrawal, which would live for as long as the lease. */
export async function removeOrphans(
  cluster: Cluster,
  id: string,
  pool: KeyPool,
  host: StoreHost,
): Promise<void> {
  const { keys } = await cluster.call('leaseTimeToLive', { ID: id, keys: true });
  const stored = pool.audit();
  const reads = keys.filter((key) => !stored.has(key.toString())).map((key) => get({ key }));
  for (const some of chunks(reads, RANKS)) {
    const entries = decodeQueue((await transact(cluster, some)).flatMap((read) => rangeOf(read).kvs));
    const orphans = entries.filter((entry) => entry.leaseId === id && !host.knows(entry.id));
    if (orphans.length > 0) await transact(cluster, orphans.map(removeEntry));
  }
}
