import { blockers, countAdmitted, QueueWatcher, type StoreHost } from '@anylock/core/adapter';
import type { Entry, Layout } from './layout.js';
import { NO_PUT, type Watch, type WatchStream } from './watch-stream.js';

/** With fewer waiters than this ahead of its first, a provider watches the whole queue. */
const NEAR = 32;
/** A provider with no waiter near the front stops watching after this many deletions. */
const IDLE_DELETIONS = 16;
const WHOLE_QUEUE = '';

export type Waker = Pick<StoreHost, 'wake' | 'knows'>;

interface Deletion {
  readonly key: string;
  readonly revision: number;
}

interface Watched {
  /** By key or `WHOLE_QUEUE`. */
  readonly watches: Map<string, Watch>;
  /** What they have reported since the provider last had a waiter here. */
  readonly unheeded: Deletion[];
  /**
   * Begun for a waiter from far back. The next will probably join as far back, so it ends with that claim's withdrawal
   * at the latest, and the two requests then travel together.
   */
  readonly isEarly: boolean;
  /** No waiter here has a greater token. */
  lastToken: number;
}

/**
 * Waiters that have seen all the claims ahead of them. Near the front, a provider hears of every deletion in a queue.
 * Further back it watches only the claims that block its first waiter, so a release reaches a bounded number of providers.
 */
export class NearWaiters {
  readonly #stream: WatchStream;
  readonly #layout: Layout;
  readonly #watcher: QueueWatcher<Entry>;
  readonly #byName = new Map<string, Watched>();

  constructor(stream: WatchStream, layout: Layout, host: Waker, admit: (waiter: Entry) => void) {
    this.#stream = stream;
    this.#layout = layout;
    this.#watcher = new QueueWatcher<Entry>(host, {
      watch: (name, queue, place) => {
        const ahead = place - countAdmitted(queue) < NEAR ? [] : blockers(queue, place);
        const whole = ahead.length === 0 || ahead.length > NEAR;
        this.#watchOnly(name, whole ? [WHOLE_QUEUE] : ahead.map(({ key }) => key));
        return whole ? queue.slice(0, place) : ahead;
      },
      unwatch: (name) => this.#unwatch(name),
      covers: (name, _, revision) => this.#since(name) <= revision,
      refresh: (_, { id }) => host.wake(id),
      admit,
    });
  }

  /** A reading for `update` must reach this far, or the waiters beyond it would be taken for gone. 0 with no waiter. */
  lastToken(name: string): number {
    return this.#watcher.hasWaiters(name) ? (this.#byName.get(name)?.lastToken ?? 0) : 0;
  }

  /** A far waiter is about to read the front. A watch that began after that reading would call for another. */
  expect(name: string): void {
    if (this.#byName.has(name)) return;
    this.#begin(name, true);
    this.#watchOnly(name, [WHOLE_QUEUE]);
  }

  /**
   * Takes in a reading of a queue's front, and this provider's claims that wait in it. No waiter enters on a dead claim:
   * 1. It is admitted only under a watch on the whole queue that began no later than the reading.
   * 2. That one watch reports in order, so its own deletion comes no later than one that would have let it in.
   * 3. Deletions that overtook the reading's reply were kept, and are all passed on here, in one step.
   */
  update(name: string, queue: readonly Entry[], revision: number, waiting: readonly Entry[]): void {
    if (waiting.length === 0) {
      this.#watcher.update(name, queue, revision);
      return;
    }
    const hadWaiters = this.#watcher.hasWaiters(name);
    const watched = this.#byName.get(name) ?? this.#begin(name, false);
    for (const { token } of waiting) watched.lastToken = Math.max(watched.lastToken, token);
    const unheeded = watched.unheeded.splice(0).filter((deletion) => deletion.revision > revision);
    const since = this.#since(name);
    this.#watcher.update(name, queue, revision, waiting);
    const missedUpTo = !hadWaiters && since > revision && since < Infinity ? since : 0;
    if (unheeded.length > 0 || missedUpTo > 0) this.#watcher.report(name, unheeded, missedUpTo);
  }

  /** The claim is being withdrawn. */
  forget(name: string, id: string): void {
    this.#watcher.forget(name, id);
    this.#endEarlyWatch(name);
  }

  /** Ends the early watches that have no waiter. */
  audit(): void {
    for (const name of this.#byName.keys()) this.#endEarlyWatch(name);
  }

  close(): void {
    this.#watcher.close();
  }

  /** Unless it has a waiter. */
  #endEarlyWatch(name: string): void {
    if (this.#byName.get(name)?.isEarly && !this.#watcher.hasWaiters(name)) this.#unwatch(name);
  }

  #since(name: string): number {
    return this.#byName.get(name)?.watches.get(WHOLE_QUEUE)?.since ?? Infinity;
  }

  #begin(name: string, isEarly: boolean): Watched {
    const watched: Watched = { watches: new Map(), unheeded: [], isEarly, lastToken: 0 };
    this.#byName.set(name, watched);
    return watched;
  }

  #watchOnly(name: string, keys: readonly string[]): void {
    const { watches, unheeded } = this.#byName.get(name) ?? this.#begin(name, false);
    for (const [key, watch] of watches)
      if (!keys.includes(key) && watches.delete(key)) this.#stream.remove(watch);
    for (const key of keys) {
      if (watches.has(key)) continue;
      const range = key === WHOLE_QUEUE ? this.#layout.queue(name) : { key: Buffer.from(key) };
      const watch: Watch = this.#stream.add({ ...range, filters: [NO_PUT] }, (events) => {
        const deletions = events.map(({ kv }) => ({ key: `${kv.key}`, revision: Number(kv.mod_revision) }));
        const hadWaiters = this.#watcher.hasWaiters(name);
        if (!hadWaiters) for (const deletion of deletions) unheeded.push(deletion);
        this.#watcher.report(name, deletions, watch.since);
        if (!hadWaiters && unheeded.length > IDLE_DELETIONS) this.#unwatch(name);
      });
      watches.set(key, watch);
    }
  }

  #unwatch(name: string): void {
    for (const watch of this.#byName.get(name)?.watches.values() ?? []) this.#stream.remove(watch);
    this.#byName.delete(name);
  }
}
