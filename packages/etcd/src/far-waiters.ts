import type { Claim, StoreHost } from '@anylock/core/adapter';
import type { Cluster } from './cluster.js';
import type { Entry } from './layout.js';
import { isStored } from './operations.js';
import { NO_PUT, type Watch, type WatchStream } from './watch-stream.js';
import type { NearWaiters } from './watcher.js';

/** A waiter cannot be admitted while all of these `claims` stay. */
export interface Blockers {
  readonly claims: readonly Entry[];
  /** Another claim stands between, so the waiter's turn is not the next when one of them goes. */
  readonly areEarly: boolean;
  /** About how many claims are ahead, if the blockers are waiting too. Holders can go at any moment, and give 0. */
  readonly depth: number;
}

interface Waiter {
  readonly blockers: readonly Entry[];
  readonly watches: readonly Watch[];
  question?: NodeJS.Timeout;
}

/**
 * A blocker may go before its watch is in place. One that waits far back hardly ever does, and then others still keep
 * the waiter out. So the question is put off by this many ms for each claim ahead, and in a brisk queue is never asked.
 */
const PUT_OFF = 10;

/**
 * Waiters that have seen only part of their queue. Each watches a few claims that keep it out, and is checked when
 * one of them goes. That check admits it, or makes it a near waiter, so a missed event is just a delay.
 */
export class FarWaiters {
  readonly #stream: WatchStream;
  readonly #cluster: Cluster;
  readonly #host: StoreHost;
  readonly #near: Pick<NearWaiters, 'expect'>;
  /** By claim id. */
  readonly #waiters = new Map<string, Waiter>();
  #isAsking = false;

  constructor(stream: WatchStream, cluster: Cluster, host: StoreHost, near: Pick<NearWaiters, 'expect'>) {
    this.#stream = stream;
    this.#cluster = cluster;
    this.#host = host;
    this.#near = near;
  }

  blockersOf({ id }: Claim): readonly Entry[] | undefined {
    return this.#waiters.get(id)?.blockers;
  }

  /** The blockers were there at `revision`. */
  watch({ id, name }: Claim, { claims: blockers, areEarly, depth }: Blockers, revision: number): void {
    const before = this.#waiters.get(id)?.blockers;
    if (before?.length === blockers.length && before.every(({ token }, at) => token === blockers[at]?.token))
      return;
    this.forget(id);
    const wake = (): void => {
      if (this.#waiters.get(id)?.watches !== watches) return;
      this.forget(id);
      if (areEarly) this.#near.expect(name);
      this.#host.wake(id);
    };
    // Checks go in batches and these questions do not.
    const ask = (): void => {
      if (this.#isAsking) this.#host.wake(id);
      else void this.#areThere(blockers).then((are) => are || wake());
    };
    let wereInPlace = false;
    const watches: Watch[] = blockers.map(({ key }) =>
      this.#stream.add({ key: Buffer.from(key), filters: [NO_PUT] }, (events) => {
        if (events.length > 0) return wake();
        const since = Math.max(...watches.map((watch) => watch.since));
        if (since === Infinity) return;
        const isRenewed = wereInPlace;
        wereInPlace = true;
        if (since <= revision) return;
        // On a new stream, every claim is checked anyway.
        if (isRenewed) this.#host.wake(id);
        else if (depth === 0) ask();
        else waiter.question = setTimeout(ask, depth * PUT_OFF).unref();
      }),
    );
    const waiter: Waiter = { blockers, watches };
    this.#waiters.set(id, waiter);
  }

  forget(id: string): void {
    const waiter = this.#waiters.get(id);
    if (waiter === undefined) return;
    this.#waiters.delete(id);
    clearTimeout(waiter.question);
    for (const watch of waiter.watches) this.#stream.remove(watch);
  }

  /** Forgets those that core has forgotten. */
  audit(): void {
    for (const id of this.#waiters.keys()) if (!this.#host.knows(id)) this.forget(id);
  }

  /**
   * One may have gone before its watch was in place. Conditions alone cost far less than a check: they return no
   * key, and the member that has the watch answers them without the others.
   */
  async #areThere(blockers: readonly Entry[]): Promise<boolean> {
    this.#isAsking = true;
    const reply = await this.#cluster.call('txn', { compare: blockers.map(isStored) }).catch(() => undefined);
    this.#isAsking = false;
    return reply?.succeeded ?? false;
  }
}
