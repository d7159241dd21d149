import { blockers, QueueWatcher, type StoreHost } from '@anylock/core/adapter';
import { Chain } from './chain.js';
import { type Placement, pathOf, type SessionClaims } from './claims.js';
import type { Connection } from './connection.js';
import { type Found, Hints } from './hints.js';
import { type Entry, parseEntry, parseQueue, splitPath } from './layout.js';
import type { Listing, Stat } from './records.js';
import { Summary } from './summary.js';
import { Windows } from './window.js';

/** From this length on, listing a queue costs more than the requests that it goes with. */
const LONG = 64;
/** So many claims ahead are looked for one by one. */
const FEW = 3;
/** How many long queues are remembered. Forgetting one costs a listing. */
const MAX_SUMMARIES = 1024;

/** What one connection knows of the queues where its session has claims, and the watches for its waiters. */
export class Waiters {
  /** Exclusive claims wait there if they can, and the rest of this class then knows nothing of them. */
  readonly chain: Chain;
  /** Likewise a provider's first few shared claims, and those that have fallen out of the chain. */
  readonly windows: Windows;
  readonly hints: Hints;
  readonly #connection: Connection;
  readonly #claims: SessionClaims;
  readonly #host: StoreHost;
  /** Queues go by their paths. */
  readonly #watcher: QueueWatcher<Entry>;
  readonly #summaries = new Map<string, Summary>();
  /** Queues with waiters that no listing has shown yet. Each is behind one that the watcher knows. */
  readonly #unlisted = new Map<string, Set<Placement>>();
  readonly #reading = new Set<string>();
  /** How many nodes had been removed from a waiter's queue when a check last found it kept out. */
  readonly #checked = new WeakMap<Placement, number>();

  constructor(connection: Connection, claims: SessionClaims, host: StoreHost) {
    this.#connection = connection;
    this.#claims = claims;
    this.#host = host;
    const listener = {
      admit: (id: string) => this.#admit(id),
      stranded: (placement: Placement, early: boolean) => this.#locate(placement, early),
    };
    this.chain = new Chain(connection, listener);
    this.windows = new Windows(connection, listener);
    this.hints = new Hints(connection, host);
    this.#watcher = new QueueWatcher<Entry>(host, {
      // With the claim two ahead, a waiter finds out that it is next while the lock is still held, and that read
      // is no part of the hand-off.
      watch(queue, entries, place, deleted) {
        const ahead = [...new Set([...blockers(entries, place), entries[place - 2] ?? []].flat())];
        for (const entry of [entries[place], ...ahead])
          if (entry && !deleted.has(entry.key)) connection.watch(`${queue}/${entry.key}`);
        return ahead;
      },
      covers: (queue, { key }) => connection.isWatching(`${queue}/${key}`),
      refresh: (queue) => this.#refresh(queue),
      admit: ({ id }) => this.#admit(id),
    });
    void connection.closed.then(this.#watcher.close);
  }

  /** Only for a queue that was long when it was last listed. */
  summary(queue: string): Summary | undefined {
    return this.#summaries.get(queue);
  }

  dropSummary(queue: string): void {
    this.#summaries.delete(queue);
  }

  /** Takes in a listing, and the claims that it showed to be waiting. The session's other waiters profit too. */
  listed(queue: string, entries: readonly Entry[], stat: Stat | undefined, waiting: Entry[] = []): void {
    const last = this.#summaries.get(queue);
    if (stat && entries.length >= LONG) {
      if (this.#summaries.size >= MAX_SUMMARIES) this.#summaries.clear();
      this.#summaries.set(queue, new Summary(entries, stat, this.#host.now(), last));
    } else if (last) this.#summaries.delete(queue);

    if (entries.length >= LONG || this.#unlisted.has(queue)) this.#addIdleWaiters(queue, entries, waiting);
    this.windows.listed(queue, entries);
    const rest = this.windows.count(queue) > 0 ? waiting.filter(({ id }) => !this.#hasWindow(id)) : waiting;
    // Now, since its turn may come before a watch that is set when it is first could be confirmed.
    for (const { key } of rest) this.#connection.watch(`${queue}/${key}`);
    this.#watcher.update(queue, entries, this.#connection.nextRevision(), rest);
  }

  /**
   * For a waiter whose neighbour has given up. Where one has, many may, so it waits behind the holders and lists the
   * queue only when they leave.
   */
  behindHolders(placement: Placement): Promise<Found<true>> {
    // A claim that is itself leaving is no sign that the hint is out of date.
    const wait = async (front: Entry[]) =>
      (await this.windows.waitBehind(placement, front, false)) || placement.removing || undefined;
    return this.hints.front(placement.queue, wait);
  }

  /** The paths of claims that keep this one out, if it waits for them with no listing. */
  awaited(placement: Placement): string[] | undefined {
    const ahead = this.chain.awaited(placement);
    return ahead ? [ahead] : this.windows.awaited(placement);
  }

  /**
   * Backs up the watches of a claim that is `awaited`, in a few requests however many keep it out. True if it
   * is still there, as far as its own watch tells. False says nothing.
   */
  async check(placement: Placement): Promise<boolean> {
    const connection = this.#connection;
    const chained = this.chain.awaited(placement);
    if (chained) {
      if (await connection.stat(chained)) return true;
      this.changed(...splitPath(chained), true);
      return false;
    }
    const ahead = this.windows.awaited(placement);
    if (ahead === undefined) return false;
    const nearest = ahead.at(-1) as string;
    if (ahead.length > 1) {
      const stat = await connection.stat(placement.queue);
      if (stat === undefined || stat.czxid > placement.token) return false;
      if (this.#checked.get(placement) === removals(stat)) return true;
      const enough = ahead.length <= FEW ? ahead : isFarBack(placement, stat) ? [nearest] : undefined;
      if (enough && (await Promise.all(enough.map((path) => connection.stat(path)))).every(Boolean)) {
        this.#checked.set(placement, removals(stat));
        return true;
      }
    } else if (await connection.stat(nearest)) return true;

    // A watch may have told of it meanwhile.
    return this.windows.awaited(placement)?.at(-1) === nearest && this.#checkByListing(placement);
  }

  /** Whether the watcher has a waiter in this queue. No later claim can be admitted before that one. */
  hasWaiter(queue: string): boolean {
    return this.#watcher.hasWaiters(queue);
  }

  /** For a new claim in a queue that `hasWaiter`. The queue is listed when that waiter's wait is over. */
  addUnlisted(placement: Placement): void {
    const { queue } = placement;
    this.#unlisted.set(queue, (this.#unlisted.get(queue) ?? new Set<Placement>()).add(placement));
    this.#connection.watch(pathOf(placement));
  }

  /** The claim is being withdrawn. Returns whether this provider is known to have other claims in its queue. */
  forget(placement: Placement): boolean {
    const { queue, claim } = placement;
    if (placement.node) this.#summaries.get(queue)?.left(placement.node);
    const others = this.#watcher.forget(queue, claim.id);
    if (this.#strike(queue, placement) && !others) this.#refresh(queue);
    const inWindows = this.windows.forget(placement);
    return this.chain.forget(placement) || inWindows || others;
  }

  changed(queue: string, key: string, deleted: boolean): void {
    this.windows.changed(queue, key, deleted);
    this.chain.changed(queue, key, deleted);
    this.hints.changed(`${queue}/${key}`);
    this.#watcher.report(queue, deleted ? [{ key, revision: this.#connection.nextRevision() }] : []);
  }

  /** One listing finds all that have left unheard, and the claim then waits by that. */
  async #checkByListing(placement: Placement): Promise<boolean> {
    const listing = await this.#connection.list(placement.queue);
    const paths = new Set(listing.nodes.map((node) => `${placement.queue}/${node}`));
    if (listing.stat === undefined || !paths.has(pathOf(placement))) return false;
    this.#checked.set(placement, removals(listing.stat));
    if (!placement.admitted && this.windows.awaited(placement)?.some((path) => !paths.has(path))) {
      this.windows.dropView(placement);
      this.#located(placement, listing);
    }
    return true;
  }

  /** Leaves out a claim that a request is changing, which that request will report. */
  #addIdleWaiters(queue: string, entries: readonly Entry[], waiting: Entry[]): void {
    for (const entry of entries) {
      const placement = this.#claims.get(entry.id);
      if (placement?.node !== entry.key || placement.busy || placement.removing) continue;
      this.#strike(queue, placement);
      if (!placement.admitted && placement.answered && !this.chain.awaited(placement)) waiting.push(entry);
    }
  }

  #hasWindow(id: string): boolean {
    const placement = this.#claims.get(id);
    return placement !== undefined && this.windows.has(placement);
  }

  /** Returns whether the queue has other unlisted waiters. */
  #strike(queue: string, placement: Placement): boolean {
    const unlisted = this.#unlisted.get(queue);
    if (unlisted?.delete(placement) && unlisted.size === 0) this.#unlisted.delete(queue);
    return Boolean(unlisted?.size);
  }

  #admit(id: string): void {
    const placement = this.#claims.get(id);
    if (placement === undefined) return;
    placement.admitted = true;
    this.#host.grant(id, placement.token);
    if (this.#strike(placement.queue, placement)) this.#refresh(placement.queue);
  }

  /** Finds a stranded waiter something to wait for, or wakes it if its own node is gone. */
  #locate(placement: Placement, early: boolean): void {
    const { queue } = placement;
    const finding: Promise<Found<true>> = early
      ? this.behindHolders(placement)
      : this.#connection.list(queue);
    finding.then(
      (found) => {
        if (!('value' in found)) this.#located(placement, found);
      },
      () => this.dropSummary(queue),
    );
  }

  #located(placement: Placement, { nodes, stat }: Listing): void {
    const { queue, node = '', admitted, removing } = placement;
    this.listed(queue, parseQueue(nodes), stat, admitted || removing ? [] : parseQueue([node]));
  }

  /** Not left to core: its check would take up a batch, and a release would wait behind that. */
  #refresh(queue: string): void {
    if (this.#reading.has(queue)) return;
    this.#reading.add(queue);
    this.#connection.list(queue).then(
      ({ nodes, stat }) => this.#reading.delete(queue) && this.listed(queue, parseQueue(nodes), stat),
      // Core checks a waiter within a second, and with no summary that check lists the queue.
      () => this.#reading.delete(queue) && this.dropSummary(queue),
    );
  }
}

/** `cversion` has 32 bits, and goes negative long before a queue's numbers run out. */
function removals({ cversion, numChildren }: Stat): number {
  return ((cversion - numChildren) >>> 0) / 2;
}

/**
 * Whether too many nodes are ahead for it to be the claim's turn: two for each permit, and one for the alias of a holder
 * that was removed by hand. A wrong guess can only delay it. At most the nodes that were numbered since are behind.
 */
function isFarBack({ claim, node = '' }: Placement, stat: Stat): boolean {
  const since = stat.numChildren + removals(stat) - (parseEntry(node)?.sequence ?? 0);
  return stat.numChildren - since >= 3 * (claim.permits ?? Infinity);
}
