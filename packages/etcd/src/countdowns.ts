import type { Claim } from '@anylock/core/adapter';
import { decodeQueue, type Entry, type Layout } from './layout.js';
import type { WatchEvent } from './messages.js';
import { NO_PUT, type Watch, type WatchStream } from './watch-stream.js';
import type { Waker } from './watcher.js';

/** How many deletions are remembered for an add whose reply they may have overtaken. */
const REMEMBERED = 1024;

interface Deletion {
  readonly token: number;
  readonly revision: number;
}

interface Waiter {
  readonly entry: Entry;
  /** When the claims ahead of it were counted. */
  readonly revision: number;
  toGo: number;
}

/** The waiters among the claims of one kind on one name. */
interface Group {
  readonly watch: Watch;
  /** By claim id. */
  readonly waiters: Map<string, Waiter>;
  /** Every deletion after `since` that has been reported so far. */
  readonly deletions: Deletion[];
  since: number;
  started: boolean;
}

/**
 * Waiters for a large semaphore, with only their own kind ahead. They know how many of those must go, and not
 * which they are:
 * 1. Nobody can join ahead of a waiter, and a deleted claim's token says whether it was ahead.
 * 2. The watch starts at the revision of the count, and reports each later deletion once and in order.
 * 3. So a waiter is admitted when enough have gone, unless its own deletion has been reported by then.
 *
 * A watch that starts again could repeat a deletion. Its waiters are then checked, which reads the queue.
 */
export class Countdowns {
  readonly #stream: WatchStream;
  readonly #layout: Layout;
  readonly #host: Waker;
  readonly #admit: (waiter: Entry) => void;
  /** By the start of their keys. */
  readonly #groups = new Map<string, Group>();

  constructor(stream: WatchStream, layout: Layout, host: Waker, admit: (waiter: Entry) => void) {
    this.#stream = stream;
    this.#layout = layout;
    this.#host = host;
    this.#admit = admit;
  }

  start(claim: Claim, entry: Entry, toGo: number, revision: number): void {
    const group = this.#groupOf(claim, revision);
    if (group.since > revision) {
      this.#host.wake(claim.id);
      return;
    }
    const waiter = { entry, revision, toGo };
    group.waiters.set(claim.id, waiter);
    this.#count(group, waiter, group.deletions);
  }

  forget(claim: Claim): void {
    if (this.#groups.size > 0 && claim.mode === 'shared')
      this.#groups.get(`${this.#layout.kind(claim).key}`)?.waiters.delete(claim.id);
  }

  /** Ends the watches that nobody waits on. */
  audit(): void {
    for (const [prefix, { waiters }] of this.#groups)
      if (![...waiters.keys()].some((id) => this.#host.knows(id))) this.#drop(prefix);
  }

  #groupOf(claim: Claim, since: number): Group {
    const range = this.#layout.kind(claim);
    const prefix = `${range.key}`;
    const known = this.#groups.get(prefix);
    if (known) return known;
    const request = { ...range, filters: [NO_PUT], prev_kv: true, start_revision: since + 1 };
    const watch = this.#stream.add(request, (events) => {
      const restarted = events.length === 0 && group.started;
      group.started = true;
      const deletions = restarted ? undefined : deletionsIn(events);
      if (deletions) this.#hear(group, deletions);
      else this.#drop(prefix);
    });
    const group: Group = { watch, waiters: new Map(), deletions: [], since, started: false };
    this.#groups.set(prefix, group);
    return group;
  }

  #hear(group: Group, deletions: readonly Deletion[]): void {
    for (const deletion of deletions) group.deletions.push(deletion);
    const forgotten = group.deletions.splice(0, Math.max(0, group.deletions.length - REMEMBERED));
    group.since = forgotten.at(-1)?.revision ?? group.since;
    for (const waiter of group.waiters.values()) this.#count(group, waiter, deletions);
  }

  #count({ waiters }: Group, waiter: Waiter, deletions: readonly Deletion[]): void {
    const { id, token } = waiter.entry;
    const later = deletions.filter(({ revision }) => revision > waiter.revision);
    waiter.toGo -= later.filter((deletion) => deletion.token < token).length;
    const isGone = later.some((deletion) => deletion.token === token);
    if ((!isGone && waiter.toGo > 0) || !waiters.delete(id)) return;
    if (isGone) this.#host.wake(id);
    else this.#admit(waiter.entry);
  }

  #drop(prefix: string): void {
    const group = this.#groups.get(prefix);
    if (group === undefined) return;
    this.#groups.delete(prefix);
    this.#stream.remove(group.watch);
    for (const id of group.waiters.keys()) this.#host.wake(id);
  }
}

/** Undefined if one does not show its claim, as after a compaction. */
function deletionsIn(events: readonly WatchEvent[]): Deletion[] | undefined {
  try {
    return events.flatMap(({ kv, prev_kv }) =>
      decodeQueue([prev_kv]).map(({ token }) => ({ token, revision: Number(kv.mod_revision) })),
    );
  } catch {
    return undefined;
  }
}
