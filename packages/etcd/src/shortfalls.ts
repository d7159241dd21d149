import type { Claim, StoreHost } from '@anylock/core/adapter';
import type { IRangeRequest } from 'etcd3';
import type { Cluster } from './cluster.js';
import { type Entry, type Layout, revisionOf } from './layout.js';
import type { RangeReply } from './messages.js';

/**
 * A count does not show a detached claim that is overdue. So the queue is still read, once in this many ms for each
 * of its claims, which costs a provider the same at any length.
 */
const REREAD = 20;

/** The queue had `count` claims that were made up to `revision`. At least `toGo` of them must leave. */
interface Shortfall {
  readonly revision: number;
  readonly count: number;
  readonly toGo: number;
}

interface Group {
  /** By claim id. */
  readonly waiters: Map<string, Shortfall>;
  rereadAt: number;
  /** The Raft term of the last reading. Only an election makes a detached claim overdue. */
  term: Cluster['term'];
}

interface Recount {
  readonly ranges: readonly IRangeRequest[];
  /** Takes what the ranges found, and returns the ids of the claims that must still wait. */
  see(found: readonly Entry[][], replies: readonly RangeReply[]): Set<string>;
}

/**
 * Shows that a waiter for a large semaphore must still wait, with no trust in a watch, and without reading the queue:
 *
 * 1. A check counts the queue, and reads the claims that were made since the last.
 * 2. The count less those is how many of the earlier claims are still there, which says how many have left.
 * 3. While that is fewer than had to, there is no room for the waiter.
 *
 * Those that leave from behind it count too, which can only cost a reading of the queue. Nobody is admitted here.
 */
export class Shortfalls {
  readonly #layout: Layout;
  readonly #host: Pick<StoreHost, 'now' | 'knows'>;
  readonly #cluster: Pick<Cluster, 'term'>;
  readonly #byName = new Map<string, Group>();

  constructor(layout: Layout, host: Pick<StoreHost, 'now' | 'knows'>, cluster: Pick<Cluster, 'term'>) {
    this.#layout = layout;
    this.#host = host;
    this.#cluster = cluster;
  }

  has({ name, id }: Claim): boolean {
    const group = this.#byName.get(name);
    return (
      group?.waiters.has(id) === true &&
      group.term === this.#cluster.term &&
      this.#host.now() < group.rereadAt
    );
  }

  counted({ name, id }: Claim, shortfall: Shortfall): Group {
    const group = this.#byName.get(name) ?? {
      waiters: new Map(),
      rereadAt: this.#rereadAt(shortfall.count),
      term: this.#cluster.term,
    };
    this.#byName.set(name, group);
    group.waiters.set(id, shortfall);
    return group;
  }

  /** The claim waits in this queue, or front of a queue. The heaviest ahead of it might leave first. */
  seenIn(claim: Claim, queue: readonly Entry[]): void {
    let excess = (claim.weight ?? 1) - (claim.permits ?? Infinity);
    let heaviest = 1;
    for (const { id, weight = 1 } of queue) {
      if (id === claim.id) break;
      excess += weight;
      heaviest = Math.max(heaviest, weight);
    }
    const toGo = Math.max(1, Math.ceil(excess / heaviest));
    const group = this.counted(claim, { revision: lastRevision(queue), count: queue.length, toGo });
    const { term } = this.#cluster;
    const mayFallDue = queue.some(({ parked }) => parked?.endsAt !== undefined && parked.term !== term);
    group.term = term;
    group.rereadAt = mayFallDue ? -Infinity : this.#rereadAt(queue.length);
  }

  /** It serves all the name's waiters, so that a new claim is read once, however their checks are spread. */
  recount(name: string): Recount {
    const waiters = this.#byName.get(name)?.waiters ?? new Map<string, Shortfall>();
    const before = [...waiters];
    const queue = this.#layout.queue(name);
    const since = Math.min(...before.map(([, { revision }]) => revision));
    return {
      ranges: [
        { ...queue, min_create_revision: since + 1 },
        { ...queue, count_only: true },
      ],
      see([newer = []], [, counted]) {
        const count = Number(counted?.count);
        const waiting = new Set<string>();
        for (const [id, last] of before) {
          const stayed = count - newer.filter(({ token }) => revisionOf(token) > last.revision).length;
          const toGo = last.toGo - (last.count - stayed);
          if (toGo > 0) waiting.add(id);
          if (waiters.get(id) !== last) continue;
          const revision = Math.max(last.revision, lastRevision(newer));
          if (toGo > 0) waiters.set(id, { revision, count, toGo });
          else waiters.delete(id);
        }
        return waiting;
      },
    };
  }

  /** Its next check reads the queue. */
  forget(id: string, name?: string): void {
    if (name !== undefined) this.#byName.get(name)?.waiters.delete(id);
    else for (const { waiters } of this.#byName.values()) waiters.delete(id);
  }

  /** Forgets those that core has forgotten. */
  audit(): void {
    for (const [name, { waiters }] of this.#byName) {
      for (const id of waiters.keys()) if (!this.#host.knows(id)) waiters.delete(id);
      if (waiters.size === 0) this.#byName.delete(name);
    }
  }

  #rereadAt(count: number): number {
    return this.#host.now() + count * REREAD;
  }
}

function lastRevision(entries: readonly Entry[]): number {
  return revisionOf(entries.at(-1)?.token ?? 0);
}
