import { blockers } from '@anylock/core/adapter';
import type { ChainListener } from './chain.js';
import { type Placement, pathOf } from './claims.js';
import type { Connection } from './connection.js';
import {
  aliasAhead,
  aliasedKey,
  aliasOf,
  boardOf,
  type Entry,
  formatNote,
  parseEntry,
  parseNote,
} from './layout.js';
import { set } from './operations.js';
import type { NodeData, Operation, Stat } from './records.js';

/** What one claim knows of those ahead of it. */
interface View {
  /** In order, less those that are known to have left. While the claim waits, each is watched. */
  ahead: Entry[];
  /** Nothing else is ahead. */
  whole: boolean;
  /** The claims directly ahead, with no other between them, whether they have left or not. */
  readonly run: ReadonlySet<string>;
  /** The last to leave had not had its turn. */
  early?: boolean;
}

interface Link {
  readonly placement: Placement;
  readonly entry: Entry;
  /** The queue's `czxid`, if the claim wants a permit and has an alias. Only then does it read and leave notes. */
  readonly born?: number;
  /** Undefined until a listing comes. */
  view?: View;
  /** What watches report while its aliases are being read. */
  backlog?: [key: string, deleted: boolean][];
  waited: boolean;
  /** The board is being read. */
  reading: boolean;
}

/**
 * Lets a claim wait with only a few claims ahead of it in view, however long the queue is. One that wants a permit finds
 * the nearest by their aliases, as in `Chain`. But a holder may stay while any number pass it, so each release leaves a
 * note of the claims that were still ahead of it. The waiter is admitted with no listing, because:
 *
 * 1. The claims in its `run`, their aliases and the waiter have consecutive numbers, or were neighbours in a listing.
 *    Nothing is ahead of a run that starts at number 0. A count of nodes is no proof, as an alias may outlast its claim.
 * 2. A note names all that is ahead of its author, and stays true, since nobody joins a queue in the middle. So a note
 *    by a claim in the run, and the rest of the run, are all that is ahead of the waiter.
 * 3. A claim drops out of view when its node is gone or its alias is set, which only the write that removes it does.
 * 4. The waiter's own node is watched, and is still there, so all this happened in its queue. A note's author is no
 *    older than that queue.
 *
 * With no such note the waiter lists the queue, once those in view no longer keep it out. Other claims wait here on a
 * view from `Hints`.
 */
export class Windows {
  readonly #connection: Connection;
  readonly #listener: ChainListener;
  /** By the queue's path. */
  readonly #links = new Map<string, Link[]>();

  constructor(connection: Connection, listener: ChainListener) {
    this.#connection = connection;
    this.#listener = listener;
  }

  count(queue: string): number {
    return this.#links.get(queue)?.length ?? 0;
  }

  has(placement: Placement): boolean {
    return this.#find(placement) !== undefined;
  }

  /**
   * For a claim to a permit that has just been appended with an alias. `stat` is the queue's, from that write. False if
   * the queue must be listed.
   */
  async join(placement: Placement, stat: Stat): Promise<boolean> {
    const others = stat.numChildren - 2;
    if (others === 0) {
      // The queue has only this claim and its alias.
      placement.admitted = true;
      return true;
    }
    const link = this.#add(placement, stat.czxid);
    const size = sizeOf(link.entry);
    // In a short queue aliases do better than a listing only if they go back to its first number.
    const { sequence } = link.entry;
    if (others < 2 * size && (others !== sequence || others % 2 !== 0)) return false;

    const backlog: Link['backlog'] = [];
    link.backlog = backlog;
    void this.#connection.watch(pathOf(placement));
    const ahead = await this.#readAliases(link, Math.min(others / 2, size));
    link.backlog = undefined;
    const whole = ahead[0]?.sequence === 0;
    link.waited = isBlocked(link.entry, ahead);
    if (!(whole || link.waited) || backlog.some(([key]) => key === link.entry.key)) return false;
    link.view = { ahead, whole, run: new Set(ahead.map(({ key }) => key)) };
    this.#review(link);
    for (const [key, deleted] of backlog) this.#changed(link, key, deleted);
    return true;
  }

  /** Has a claim wait behind these. False if it has gone, or those that are still there do not keep it out. */
  async waitBehind(placement: Placement, claims: readonly Entry[], whole: boolean): Promise<boolean> {
    const entry = parseEntry(placement.node ?? '') as Entry;
    const earlier = claims.filter(({ sequence }) => sequence < entry.sequence);
    if (!isBlocked(entry, earlier)) return false;
    const ahead = whole ? earlier : blockers([...earlier, entry], earlier.length);
    const pathTo = ({ key }: Entry) => `${placement.queue}/${key}`;
    await Promise.all([entry, ...ahead].map((claim) => this.#connection.watch(pathTo(claim))));
    const isThere = (claim: Entry) => this.#connection.isWatching(pathTo(claim));
    if (placement.removing || !isThere(entry) || !isBlocked(entry, ahead.filter(isThere))) return false;
    const link = this.#find(placement) ?? this.#add(placement);
    link.view ??= { ahead, whole, run: new Set() };
    // Those that have gone already are reported again.
    this.#watch(link, ahead);
    return true;
  }

  /** Gives a view to each claim that lacks one. */
  listed(queue: string, entries: readonly Entry[]): void {
    for (const link of this.#links.get(queue) ?? []) {
      if (link.view || link.backlog) continue;
      const place = entries.findIndex(({ key }) => key === link.entry.key);
      if (place < 0) {
        this.forget(link.placement);
        continue;
      }
      const ahead = entries.slice(Math.max(0, place - sizeOf(link.entry)), place);
      link.view = { ahead, whole: ahead.length === place, run: new Set(ahead.map(({ key }) => key)) };
      if (isBlocked(link.entry, ahead)) {
        link.waited = true;
        this.#watch(link, [link.entry, ...ahead]);
      } else if (link.view.whole && !link.placement.admitted) this.#listener.admit(link.placement.claim.id);
    }
  }

  /** The paths of the claims that keep this one out, if watches will tell when any of them or it has gone. */
  awaited(placement: Placement): string[] | undefined {
    const link = this.#find(placement);
    if (!link?.view || !this.#connection.isWatching(pathOf(placement))) return undefined;
    const { ahead } = link.view;
    const paths = blockers([...ahead, link.entry], ahead.length).map(
      ({ key }) => `${placement.queue}/${key}`,
    );
    return paths.length > 0 ? paths : undefined;
  }

  /** The note for the write that removes a claim. If it never waited, those behind it saw the whole front. */
  noteOf(placement: Placement): Operation | undefined {
    const link = this.#find(placement);
    if (!placement.admitted || !link?.waited || !link.view?.whole) return undefined;
    const keys = [...link.view.ahead, link.entry].map(({ key }) => key);
    return set(boardOf(placement.queue), formatNote('left', placement.token, keys));
  }

  /** A listing is to tell where the claim stands. Only one that leaves notes stays here for that. */
  dropView(placement: Placement): void {
    const link = this.#find(placement);
    if (link === undefined) return;
    link.view = undefined;
    if (link.born === undefined) this.forget(placement);
  }

  /** Returns whether there are other claims here in its queue. */
  forget(placement: Placement): boolean {
    const others = this.#links.get(placement.queue)?.filter((link) => link.placement !== placement) ?? [];
    if (others.length > 0) this.#links.set(placement.queue, others);
    else this.#links.delete(placement.queue);
    return others.length > 0;
  }

  changed(queue: string, key: string, deleted: boolean): void {
    for (const link of this.#links.get(queue) ?? []) {
      if (link.backlog) link.backlog.push([key, deleted]);
      else this.#changed(link, key, deleted);
    }
  }

  #changed(link: Link, key: string, deleted: boolean): void {
    const { view, placement } = link;
    if (key === link.entry.key) {
      this.forget(placement);
      if (!placement.admitted) this.#listener.stranded(placement, false);
      return;
    }
    const entry = view?.ahead.find((other) => other.key === key || aliasOf(other.key) === key);
    if (view === undefined || entry === undefined) return;
    if (entry.key !== key) view.early = deleted;
    if (entry.key === key ? !deleted : deleted) {
      // That says nothing of the claim, and has used up the watch.
      if (!placement.admitted) this.#watch(link, [entry]);
      return;
    }
    view.ahead = view.ahead.filter((other) => other !== entry);
    if (!view.whole && view.run.size > 0 && !view.early && !placement.admitted)
      void this.#complete(link, view);
    else this.#review(link);
  }

  /** Watches the aliases of up to so many claims directly ahead. Returns those that are this side of any gap. */
  async #readAliases({ placement, entry }: Link, count: number): Promise<Entry[]> {
    const nearest = await Promise.all(
      Array.from({ length: count }, async (_, index) => {
        const alias = aliasAhead(entry.key, index);
        const node = await this.#read(`${placement.queue}/${alias}`, true);
        return node && parseEntry(aliasedKey(alias, node.data));
      }),
    );
    const gap = nearest.indexOf(undefined);
    return (gap < 0 ? nearest : nearest.slice(0, gap)).filter((other) => other !== undefined).reverse();
  }

  /** Reads the board until a note makes the view whole, or nobody has left since the last read began. */
  async #complete(link: Link, view: View): Promise<void> {
    if (link.reading) return;
    link.reading = true;
    const board = boardOf(link.placement.queue);
    for (let seen: Entry[] | undefined; !view.whole && seen !== view.ahead; ) {
      seen = view.ahead;
      const note = parseNote('left', (await this.#read(board, false))?.data ?? '');
      if (!note || note.zxid < (link.born ?? Infinity) || !view.run.has(note.entries.at(-1)?.key ?? ''))
        continue;
      const older = note.entries.filter(({ key }) => !view.run.has(key));
      view.ahead = [...older, ...view.ahead];
      view.whole = true;
      this.#watch(link, older);
    }
    link.reading = false;
    this.#review(link);
  }

  #review(link: Link): void {
    const { view, placement } = link;
    if (!view || placement.admitted || this.#find(placement) !== link || isBlocked(link.entry, view.ahead))
      return;
    const proven = view.whole && this.#connection.isWatching(pathOf(placement));
    if (!proven && link.reading) return;
    if (proven) {
      if (link.born === undefined) this.forget(placement);
      this.#listener.admit(placement.claim.id);
    } else {
      this.dropView(placement);
      this.#listener.stranded(placement, view.early ?? false);
    }
  }

  /** A node that cannot be read costs a listing, which reports the trouble. */
  async #read(path: string, watch: boolean): Promise<NodeData | undefined> {
    return this.#connection.get(path, watch).catch(() => undefined);
  }

  #watch({ placement }: Link, entries: readonly Entry[]): void {
    for (const { key } of entries) void this.#connection.watch(`${placement.queue}/${key}`);
  }

  #add(placement: Placement, born?: number): Link {
    const entry = parseEntry(placement.node ?? '') as Entry;
    const link: Link = { placement, entry, born, waited: false, reading: false };
    this.#links.set(placement.queue, [...(this.#links.get(placement.queue) ?? []), link]);
    return link;
  }

  #find(placement: Placement): Link | undefined {
    return this.#links.get(placement.queue)?.find((link) => link.placement === placement);
  }
}

/**
 * The nearest `permits` claims keep a waiter out. With the rest of the turn before theirs in view too, a note has
 * usually been read by the time that they leave.
 */
function sizeOf({ permits = 1 }: Entry): number {
  return 2 * permits - 1;
}

function isBlocked(entry: Entry, ahead: readonly Entry[]): boolean {
  return blockers([...ahead, entry], ahead.length).length > 0;
}
