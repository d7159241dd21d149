import { blockers, QueueWatcher, type StoreHost } from '@anylock/core/adapter';
import type { SessionClaims } from './claims.js';
import type { Connection } from './connection.js';
import { type Entry, parseQueue } from './layout.js';

/** The watches for a session's waiters on one connection. Queues go by their paths. */
export function watchQueues(
  connection: Connection,
  claims: SessionClaims,
  host: StoreHost,
): QueueWatcher<Entry> {
  const reading = new Set<string>();
  const watcher = new QueueWatcher<Entry>(host, {
    // With the claim two ahead, a waiter finds out that it is next while the lock is still held, and that read
    // is no part of the hand-off.
    watch(queue, entries, place, deleted) {
      const ahead = [...new Set([...blockers(entries, place), entries[place - 2] ?? []].flat())];
      for (const entry of [entries[place], ...ahead])
        if (entry && !deleted.has(entry.key)) connection.watch(`${queue}/${entry.key}`);
      return ahead;
    },
    covers: (queue, { key }) => connection.isWatching(`${queue}/${key}`),
    // Not left to core: its check would take up a batch, and a release would wait behind that.
    refresh(queue) {
      if (reading.has(queue)) return;
      reading.add(queue);
      connection.children(queue).then(
        (nodes) =>
          reading.delete(queue) && watcher.update(queue, parseQueue(nodes), connection.nextRevision()),
        // Core checks a waiter after a lost connection, and otherwise within a second.
        () => reading.delete(queue),
      );
    },
    admit({ id }) {
      const placement = claims.get(id);
      if (placement === undefined) return;
      placement.admitted = true;
      host.grant(id, placement.token);
    },
  });
  void connection.closed.then(watcher.close);
  return watcher;
}
