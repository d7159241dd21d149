import { blockers, countAdmitted } from '../store/admission.js';
import type { Sharing, StoreHost } from '../store/contract.js';
import { every } from './chores.js';

/** A queue's watches outlast its waiters by up to this long, since a busy name soon has another. */
const LINGER = 1000;

/** A claim in a queue. Its `key` is what the server deletes. */
type Entry = Sharing & { readonly id: string; readonly key: string };

/** What a `QueueWatcher` needs from a store. */
export interface QueueWatches<E> {
  /** Sets the watches for the waiter at `place`. Returns the entries ahead that they cover: its blockers at least. */
  watch(name: string, queue: readonly E[], place: number, deleted: ReadonlySet<string>): readonly E[];
  unwatch?(name: string): void;
  /** Whether a deletion of this waiter's own claim since `revision` would have been reported by now. */
  covers(name: string, waiter: E, revision: number): boolean;
  /** Has the queue read again, for `update`. */
  refresh(name: string, waiter: E): void;
  admit(waiter: E): void;
}

interface View<E> {
  /** The latest snapshot, and the deletions that are later. */
  queue: readonly E[];
  revision: number;
  deletions: { readonly key: string; readonly revision: number }[];
  /** Deletions up to this revision may have gone unreported. */
  missedUpTo: number;
  /** The keys of this provider's waiters, by id. */
  readonly waiters: Map<string, string>;
  /** Set while every claim ahead of the first waiter is watched. */
  standstill?: Standstill;
}

/** No waiter's turn can come before one of these `keys` is deleted, or `deletions` other keys are. */
interface Standstill {
  readonly keys: ReadonlySet<string>;
  deletions: number;
}

/**
 * Tells waiters when their turn has come, on a server that reports deletions. Nobody can join a queue ahead of
 * a waiter, so a snapshot less the deletions since shows who is admitted, with no further request. A missed
 * deletion only delays that, unless it is the waiter's own: hence `covers`. Holders are the front of a queue,
 * so only the provider's first waiter needs watches.
 */
export class QueueWatcher<E extends Entry> {
  readonly #host: Pick<StoreHost, 'wake' | 'knows'>;
  readonly #watches: QueueWatches<E>;
  readonly #views = new Map<string, View<E>>();
  readonly close = every(LINGER, async () => this.#dropIdleViews());

  constructor(host: Pick<StoreHost, 'wake' | 'knows'>, watches: QueueWatches<E>) {
    this.#host = host;
    this.#watches = watches;
  }

  /** Takes in a read of a queue or of its front, and those of this provider's claims that it showed to be waiting. */
  update(name: string, queue: readonly E[], revision: number, waiting: readonly E[] = []): void {
    let view = this.#views.get(name);
    if (view === undefined) {
      if (waiting.length === 0) return;
      view = { queue, revision, deletions: [], missedUpTo: 0, waiters: new Map() };
      this.#views.set(name, view);
    } else if (revision > view.revision || (revision === view.revision && queue.length > view.queue.length)) {
      view.queue = queue;
      view.revision = revision;
      view.deletions = view.deletions.filter((deletion) => deletion.revision > revision);
    }
    for (const { id, key } of waiting) view.waiters.set(id, key);
    this.#review(name, view);
  }

  /** Takes in what a watch reports. A watch that has just begun says up to which revision it is blind. */
  report(name: string, deletions: View<E>['deletions'], missedUpTo = 0): void {
    const view = this.#views.get(name);
    if (view === undefined) return;
    for (const deletion of deletions) if (deletion.revision > view.revision) view.deletions.push(deletion);
    view.missedUpTo = Math.max(view.missedUpTo, missedUpTo);
    // A review passes over the whole queue, so one for each of many readers that leave would be quadratic.
    const { standstill } = view;
    if (standstill && deletions.length > 0 && view.missedUpTo <= view.revision) {
      standstill.deletions -= deletions.length;
      if (standstill.deletions > 0 && !deletions.some(({ key }) => standstill.keys.has(key))) return;
    }
    this.#review(name, view);
  }

  hasWaiters(name: string): boolean {
    return Boolean(this.#views.get(name)?.waiters.size);
  }

  /** The claim is being withdrawn. Returns whether the provider has other waiters in that queue. */
  forget(name: string, id: string): boolean {
    const view = this.#views.get(name);
    if (view?.waiters.delete(id)) this.#review(name, view);
    return Boolean(view?.waiters.size);
  }

  #review(name: string, view: View<E>): void {
    const { queue, revision, deletions, missedUpTo, waiters } = view;
    view.standstill = undefined;
    if (waiters.size === 0) return;
    const isWaiter = ({ id, key }: E): boolean => waiters.get(id) === key;
    const deleted = new Set(deletions.map(({ key }) => key));
    const remaining = queue.filter(({ key }) => !deleted.has(key));
    const admitted = countAdmitted(remaining);
    for (const entry of remaining.slice(0, admitted)) {
      if (!isWaiter(entry) || (deleted.size > 0 && !this.#watches.covers(name, entry, revision))) continue;
      waiters.delete(entry.id);
      this.#watches.admit(entry);
    }

    const ours = remaining.filter(isWaiter);
    if (ours.length < waiters.size) {
      // A waiter whose claim is gone is woken, to find that out.
      const present = new Set(ours.map(({ id }) => id));
      for (const id of waiters.keys()) if (!present.has(id) && waiters.delete(id)) this.#host.wake(id);
    }
    const [first] = ours;
    if (first === undefined) return;
    const place = remaining.indexOf(first);
    const watched = this.#watches.watch(name, queue, queue.indexOf(first), deleted);
    const stillThere = watched.filter(({ key }) => !deleted.has(key)).length;
    // When a watched claim has gone, those ahead that are not watched have probably gone too.
    const outdated = stillThere < watched.length && stillThere < place;
    if (outdated || place < admitted || missedUpTo > revision) this.#watches.refresh(name, first);
    else if (stillThere >= place) {
      const alone = first.mode === 'exclusive';
      const keys = new Set([...ours, ...(alone ? [] : blockers(remaining, place))].map(({ key }) => key));
      view.standstill = { keys, deletions: alone ? place : Infinity };
    }
  }

  #dropIdleViews(): void {
    for (const [name, { waiters }] of this.#views) {
      for (const id of waiters.keys()) if (!this.#host.knows(id)) waiters.delete(id);
      if (waiters.size === 0 && this.#views.delete(name)) this.#watches.unwatch?.(name);
    }
  }
}
