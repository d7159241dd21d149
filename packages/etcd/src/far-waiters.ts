import type { Claim, StoreHost } from '@anylock/core/adapter';
import type { Entry } from './layout.js';
import { NO_PUT, type Watch, type WatchStream } from './watch-stream.js';

/**
 * Waiters that have seen only part of their queue. Each watches the few claims that keep it out, and is checked
 * when one of them goes. Only such a check admits it, so a missed event is just a delay.
 */
export class FarWaiters {
  readonly #stream: WatchStream;
  readonly #host: StoreHost;
  /** By claim id. */
  readonly #waiters = new Map<string, { blockers: readonly Entry[]; watches: Watch[] }>();

  constructor(stream: WatchStream, host: StoreHost) {
    this.#stream = stream;
    this.#host = host;
  }

  blockersOf({ id }: Claim): readonly Entry[] | undefined {
    return this.#waiters.get(id)?.blockers;
  }

  /** The blockers were there at `revision`. */
  watch(id: string, blockers: readonly Entry[], revision: number): void {
    const before = this.#waiters.get(id)?.blockers;
    if (before?.length === blockers.length && before.every(({ token }, at) => token === blockers[at]?.token))
      return;
    this.forget(id);
    const watches = blockers.map(({ key }) => {
      const watch: Watch = this.#stream.add({ key: Buffer.from(key), filters: [NO_PUT] }, (events) => {
        if (events.length > 0) this.forget(id);
        if (events.length > 0 || watch.since > revision) this.#host.wake(id);
      });
      return watch;
    });
    this.#waiters.set(id, { blockers, watches });
  }

  forget(id: string): void {
    const waiter = this.#waiters.get(id);
    if (waiter === undefined) return;
    this.#waiters.delete(id);
    for (const watch of waiter.watches) this.#stream.remove(watch);
  }

  /** Forgets those that core has forgotten. */
  audit(): void {
    for (const id of this.#waiters.keys()) if (!this.#host.knows(id)) this.forget(id);
  }
}
