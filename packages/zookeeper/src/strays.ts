import { chunks, type StoreHost } from '@anylock/core/adapter';
import type { Connection } from './connection.js';
import { parseQueue } from './layout.js';
import type { Ledger } from './ledger.js';
import { PIPELINE } from './namespace.js';
import { NO_NODE, NOT_EMPTY, remove, succeeded } from './operations.js';
import type { Waiters } from './waiters.js';

/**
 * Removes the nodes of claims that core has given up on, and those of writes that landed late. The session
 * would keep them alive for ever.
 */
export async function removeStrays(
  connection: Connection,
  ledger: Ledger,
  waiters: Waiters,
  host: StoreHost,
): Promise<void> {
  for (const placement of ledger.all()) {
    if (placement.busy || host.knows(placement.claim.id)) continue;
    waiters.delete(placement);
    ledger.delete(placement);
    ledger.doubt(placement.queue, host.now());
  }

  const tidy = async (queue: string): Promise<void> => {
    const startedAt = host.now();
    const entries = parseQueue(await connection.children(queue));
    const strays = entries.filter(({ id, node }) => {
      const placement = ledger.get(id);
      if (placement) return placement.node !== undefined && placement.node !== node;
      return id.startsWith(host.clientId) && !host.knows(id);
    });
    const paths = strays.map(({ node }) => `${queue}/${node}`);
    if (strays.length > 0 && strays.length === entries.length) paths.push(queue);
    for (const outcome of await Promise.all(paths.map((path) => connection.write([remove(path)]))))
      succeeded(outcome, NO_NODE, NOT_EMPTY);
    if ((ledger.doubtful.get(queue) ?? 0) < startedAt) ledger.doubtful.delete(queue);
  };
  for (const queues of chunks([...ledger.doubtful.keys()], PIPELINE)) await Promise.all(queues.map(tidy));
}
