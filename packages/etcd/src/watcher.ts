import { blockers, countAdmitted, QueueWatcher, type StoreHost } from '@anylock/core/adapter';
import type { Entry, Layout } from './layout.js';
import { NO_PUT, type Watch, type WatchStream } from './watch-stream.js';

/** With fewer waiters than this ahead of its first, a provider watches the whole queue. */
const NEAR = 32;
const WHOLE_QUEUE = '';

export type Waker = Pick<StoreHost, 'wake' | 'knows'>;

/**
 * Near the front, a provider hears of every deletion in a queue. Further back it watches only the claims that
 * block its first waiter, so a release reaches a bounded number of providers.
 */
export function watchQueues(
  stream: WatchStream,
  layout: Layout,
  host: Waker,
  admit: (waiter: Entry) => void,
): QueueWatcher<Entry> {
  /** By name, and then by key or `WHOLE_QUEUE`. */
  const byName = new Map<string, Map<string, Watch>>();

  const watchOnly = (name: string, keys: readonly string[]): void => {
    const watches = byName.get(name) ?? new Map<string, Watch>();
    for (const [key, watch] of watches) if (!keys.includes(key) && watches.delete(key)) stream.remove(watch);
    for (const key of keys) {
      if (watches.has(key)) continue;
      const range = key === WHOLE_QUEUE ? layout.queue(name) : { key: Buffer.from(key) };
      const watch: Watch = stream.add({ ...range, filters: [NO_PUT] }, (events) => {
        const deletions = events.map(({ kv }) => ({ key: `${kv.key}`, revision: Number(kv.mod_revision) }));
        watcher.report(name, deletions, watch.since);
      });
      watches.set(key, watch);
    }
    if (keys.length > 0) byName.set(name, watches);
    else byName.delete(name);
  };

  const watcher = new QueueWatcher<Entry>(host, {
    watch(name, queue, place) {
      const ahead = place - countAdmitted(queue) < NEAR ? [] : blockers(queue, place);
      const whole = ahead.length === 0 || ahead.length > NEAR;
      watchOnly(name, whole ? [WHOLE_QUEUE] : ahead.map(({ key }) => key));
      return whole ? queue.slice(0, place) : ahead;
    },
    unwatch: (name) => watchOnly(name, []),
    covers: (name, _, revision) => (byName.get(name)?.get(WHOLE_QUEUE)?.since ?? Infinity) <= revision,
    refresh: (_, { id }) => host.wake(id),
    admit,
  });
  return watcher;
}
