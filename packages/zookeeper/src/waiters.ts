import { blockers, countAdmitted, type StoreHost } from '@anylock/core/adapter';
import type { Connection } from './connection.js';
import { type Entry, parseQueue, splitPath } from './layout.js';
import { type Placement, pathOf } from './ledger.js';

/** What a waiting claim listens for. */
interface Vigil {
  /** The nodes whose removal calls for another look. */
  readonly nodes: readonly string[];
  /** The only node ahead of it, if there is only one. */
  readonly lastAhead: string | undefined;
}

/** The claims that wait, and their watches on one connection. */
export class Waiters {
  readonly #connection: Connection;
  readonly #host: StoreHost;
  readonly #byQueue = new Map<string, Map<Placement, Vigil>>();
  /** Those that the events in one packet have stirred, so that they share a read. */
  readonly #stirred = new Map<string, Set<Placement>>();

  constructor(connection: Connection, host: StoreHost) {
    this.#connection = connection;
    this.#host = host;
  }

  /**
   * Beside its blockers, a waiter watches its own node and the claim two ahead. It so finds out that it is next
   * while the lock is still held, and that read is no part of the hand-off.
   */
  add(waiter: Placement, entries: readonly Entry[], index: number): void {
    const watched = [entries[index], entries[index - 2], ...blockers(entries, index)];
    const nodes = watched.flatMap((entry) => entry?.node ?? []);
    const vigils = this.#byQueue.get(waiter.queue) ?? new Map<Placement, Vigil>();
    vigils.set(waiter, { nodes, lastAhead: index === 1 ? entries[0]?.node : undefined });
    this.#byQueue.set(waiter.queue, vigils);
    for (const node of nodes) this.#connection.watch(`${waiter.queue}/${node}`);
  }

  delete(placement: Placement): void {
    const vigils = this.#byQueue.get(placement.queue);
    if (vigils?.delete(placement) && vigils.size === 0) this.#byQueue.delete(placement.queue);
  }

  hasOthers(placement: Placement): boolean {
    const vigils = this.#byQueue.get(placement.queue);
    return vigils !== undefined && vigils.size > (vigils.has(placement) ? 1 : 0);
  }

  /** A read made for another claim has shown who holds. */
  admit(queue: string, holders: readonly Entry[]): void {
    for (const waiter of this.#byQueue.get(queue)?.keys() ?? [])
      if (holders.some(({ node }) => node === waiter.node)) this.#grant(waiter);
  }

  /** A watch has fired. A waiter whose own node is intact and that has nobody left ahead needs no further read. */
  changed(path: string, deleted: boolean): void {
    const [queue, node] = splitPath(path);
    for (const [waiter, { nodes, lastAhead }] of this.#byQueue.get(queue) ?? []) {
      if (deleted && node === lastAhead && this.#connection.isWatching(pathOf(waiter))) this.#grant(waiter);
      else if (nodes.includes(node)) this.#stir(waiter);
    }
  }

  #stir(waiter: Placement): void {
    const { queue } = waiter;
    if (this.#stirred.get(queue)?.add(waiter)) return;
    const stirred = new Set([waiter]);
    this.#stirred.set(queue, stirred);
    queueMicrotask(() => {
      this.#stirred.delete(queue);
      // Core checks a waiter after a lost connection, and otherwise within a second.
      this.#review(queue, stirred).catch(() => {});
    });
  }

  /** Not left to core: its check would take up a batch, and a release would wait behind that. */
  async #review(queue: string, stirred: ReadonlySet<Placement>): Promise<void> {
    const entries = parseQueue(await this.#connection.children(queue));
    this.admit(queue, entries.slice(0, countAdmitted(entries)));
    for (const waiter of stirred) {
      if (!this.#byQueue.get(queue)?.has(waiter)) continue;
      const index = entries.findIndex(({ node }) => node === waiter.node);
      if (index < 0) this.#host.wake(waiter.claim.id);
      else this.add(waiter, entries, index);
    }
  }

  #grant(waiter: Placement): void {
    waiter.admitted = true;
    this.delete(waiter);
    this.#host.grant(waiter.claim.id, waiter.token);
  }
}
