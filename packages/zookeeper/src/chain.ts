import { type Placement, pathOf } from './claims.js';
import type { Connection } from './connection.js';
import { aliasAhead, aliasedKey, aliasOf, type Entry, parseEntry } from './layout.js';
import type { Stat } from './records.js';

/** With no more nodes than this in a queue, the claim ahead has probably no alias, or is about to leave. */
const SHORT = 4;
/** A stranded waiter that joined up to this many nodes lists them. It may be first, and a hint takes three round trips. */
const LONG = 40;

/** What becomes of a waiter when a claim ahead of it has left, here and in `Windows`. */
export interface ChainListener {
  admit(id: string): void;
  /** What is watched no longer tells where it stands. `early` if a claim ahead has left before its turn. */
  stranded(placement: Placement, early: boolean): void;
}

/** One of this session's claims that has an alias. */
interface Link {
  readonly placement: Placement;
  readonly key: string;
  /** The name of the alias that the claim ahead would have. */
  readonly aliasAhead: string;
  readonly long: boolean;
  /** The claim ahead, while this one waits for it to leave. It has a `placement` if it is ours. */
  ahead?: { readonly key: string; readonly placement?: Placement };
  /** The claim ahead has said that it was admitted. */
  signalled: boolean;
}

/**
 * Lets an exclusive claim wait behind another at a cost that does not grow with the queue. A claim's name cannot be
 * guessed, so the write that appends it also appends an alias, whose name is only a number and whose data names the
 * claim. The next claim reads that alias, and watches both. It is admitted with no listing, because:
 *
 * 1. The claim ahead, its alias and the waiter have consecutive numbers, so no claim is between the two.
 * 2. An alias is set only by the write that removes its claim, and only if that claim was admitted. A watch tells a
 *    set from a deletion. Of a claim of our own we know as much without a watch.
 * 3. An exclusive claim is admitted only with nothing ahead of it. So when it has gone, the waiter is first.
 * 4. Numbers start again only with a new queue. The waiter's own node is watched, and is still there, so all this
 *    happened in its queue.
 *
 * In any other case the waiter leaves the chain: the claim ahead gave up, died or was evicted, or it is shared, or it is
 * from version 0.1.0 and has no alias. Once that waiter has had its turn, the chain goes on behind it.
 */
export class Chain {
  readonly #connection: Connection;
  readonly #listener: ChainListener;
  /** By the queue's path. Core has only a few exclusive claims on one name. */
  readonly #links = new Map<string, Link[]>();

  constructor(connection: Connection, listener: ChainListener) {
    this.#connection = connection;
    this.#listener = listener;
  }

  /**
   * For a claim that has just been appended with an alias. `stat` is the queue's, from that write. Resolves with the
   * claim ahead, if any, or with undefined if the queue must be listed.
   */
  async join(placement: Placement, stat: Stat): Promise<{ behind?: Entry } | undefined> {
    const { queue } = placement;
    const key = placement.node as string;
    const long = stat.numChildren > LONG;
    const link: Link = { placement, key, aliasAhead: aliasAhead(key), long, signalled: false };
    const links = this.#links.get(queue) ?? [];
    const own = links.find((other) => aliasOf(other.key) === link.aliasAhead);
    this.#links.set(queue, [...links, link]);
    if (stat.numChildren === 2) {
      // The queue has only this claim and its alias.
      placement.admitted = true;
      return {};
    }
    this.#connection.watch(pathOf(placement));
    // One that is older than the queue was in an earlier queue.
    if (own && own.placement.token >= stat.czxid) link.ahead = own;
    else if (stat.numChildren > SHORT) {
      const alias = await this.#connection.get(`${queue}/${link.aliasAhead}`, true).catch(() => undefined);
      if (alias) link.ahead = { key: aliasedKey(link.aliasAhead, alias.data) };
    }
    const entry = link.ahead && parseEntry(link.ahead.key);
    if (entry?.mode === 'exclusive') {
      this.#connection.watch(`${queue}/${entry.key}`);
      return { behind: entry };
    }
    link.ahead = undefined;
    return undefined;
  }

  /** The path of the claim that this one waits behind, if watches will tell when either has gone. */
  awaited(placement: Placement): string | undefined {
    const ahead = this.#links.get(placement.queue)?.find((link) => link.placement === placement)?.ahead;
    const path = ahead && `${placement.queue}/${ahead.key}`;
    const isWatched = (node: string) => this.#connection.isWatching(node);
    return path && isWatched(path) && isWatched(pathOf(placement)) ? path : undefined;
  }

  /** Returns whether the chain has other claims in its queue. */
  forget(placement: Placement): boolean {
    const others = this.#links.get(placement.queue)?.filter((link) => link.placement !== placement) ?? [];
    if (others.length > 0) this.#links.set(placement.queue, others);
    else this.#links.delete(placement.queue);
    return others.length > 0;
  }

  changed(queue: string, key: string, deleted: boolean): void {
    for (const link of this.#links.get(queue) ?? []) {
      const { placement, ahead } = link;
      if (key === link.aliasAhead && !deleted) link.signalled = true;
      if (ahead === undefined || (key !== ahead.key && key !== link.key)) continue;
      link.ahead = undefined;
      if (placement.admitted) continue;
      const passedOn = deleted && key === ahead.key && (link.signalled || ahead.placement?.admitted);
      if (passedOn && this.#connection.isWatching(pathOf(placement)))
        this.#listener.admit(placement.claim.id);
      else this.#listener.stranded(placement, link.long && key === ahead.key);
    }
  }
}
