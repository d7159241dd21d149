import { blockers, type Claim, countAdmitted, every, type StoreHost } from '@anylock/core/adapter';
import type { IEvent } from 'etcd3';
import type { Entry, KeyRange, Layout } from './layout.js';
import type { Watch, Watches } from './watches.js';

/** With fewer waiters than this ahead of its first, a provider watches the whole queue. */
const NEAR = 32;
/** A name's watches outlast its waiters by up to this long, since a busy name soon has another. */
const LINGER = 1000;
const WHOLE_QUEUE = '';
const NO_PUT = 0;

/** A name's queue as it was at one revision. */
export interface Snapshot {
  readonly queue: readonly Entry[];
  readonly revision: number;
}

interface Line {
  readonly name: string;
  snapshot: Snapshot;
  /** The deletions heard of that are later than the snapshot. */
  deletions: { readonly key: string; readonly revision: number }[];
  readonly waiters: Map<string, Claim>;
  /** By key, or `WHOLE_QUEUE`. */
  readonly watches: Map<string, Watch>;
}

/**
 * Tells waiters when their turn has come. Near the front it hears of every deletion in the queue, and since
 * nobody can join ahead, it admits them with no further request. Further back it watches only the claims that
 * block its first waiter, so a release reaches a bounded number of providers.
 */
export class Lookout {
  readonly #watches: Watches;
  readonly #host: StoreHost;
  readonly #layout: Layout;
  readonly #admit: (claim: Claim, token: number) => void;
  readonly #lines = new Map<string, Line>();
  readonly close = every(LINGER, async () => this.#dropIdleLines());

  constructor(
    watches: Watches,
    host: StoreHost,
    layout: Layout,
    admit: (claim: Claim, token: number) => void,
  ) {
    this.#watches = watches;
    this.#host = host;
    this.#layout = layout;
    this.#admit = admit;
  }

  /** Takes in a fresh read of a queue, and those of our claims that it showed to be waiting. */
  update(name: string, snapshot: Snapshot, waiting: readonly Claim[]): void {
    let line = this.#lines.get(name);
    if (line === undefined) {
      if (waiting.length === 0) return;
      line = { name, snapshot, deletions: [], waiters: new Map(), watches: new Map() };
      this.#lines.set(name, line);
    } else if (snapshot.revision > line.snapshot.revision) {
      line.snapshot = snapshot;
      line.deletions = line.deletions.filter(({ revision }) => revision > snapshot.revision);
    }
    for (const claim of waiting) line.waiters.set(claim.id, claim);
    this.#review(line);
  }

  forget({ name, id }: Claim): void {
    const line = this.#lines.get(name);
    if (line?.waiters.delete(id)) this.#review(line);
  }

  #hear(line: Line, events: readonly IEvent[]): void {
    for (const { kv } of events) {
      const revision = Number(kv.mod_revision);
      if (revision > line.snapshot.revision) line.deletions.push({ key: kv.key.toString(), revision });
    }
    this.#review(line);
  }

  #review(line: Line): void {
    const { snapshot, deletions, waiters } = line;
    if (waiters.size === 0) return;
    // A watch that began after the snapshot may have missed a deletion, even that of the waiter's own claim.
    const heardAll = (line.watches.get(WHOLE_QUEUE)?.since ?? Infinity) <= snapshot.revision;
    const queue = heardAll ? this.#remaining(line) : snapshot.queue;
    for (const { id, token } of queue.slice(0, countAdmitted(queue))) {
      const claim = waiters.get(id);
      if (claim && waiters.delete(id)) this.#admit(claim, token);
    }

    const first = queue.findIndex(({ id }) => waiters.has(id));
    const waiter = queue[first];
    if (waiter === undefined) {
      waiters.clear();
      return;
    }
    this.#aim(line, queue, first);
    const hasGap = [...line.watches.values()].some(
      ({ since }) => since > snapshot.revision && since < Infinity,
    );
    if (hasGap || (!heardAll && deletions.length > 0)) this.#host.wake(waiter.id);
  }

  /** The snapshot without the claims that have ended since. A waiter among those is woken, to find that out. */
  #remaining({ snapshot, deletions, waiters }: Line): Entry[] {
    const deleted = new Set(deletions.map(({ key }) => key));
    return snapshot.queue.filter(({ id, key }) => {
      if (!deleted.has(key)) return true;
      if (waiters.delete(id)) this.#host.wake(id);
      return false;
    });
  }

  #aim(line: Line, queue: readonly Entry[], first: number): void {
    const ahead = first - countAdmitted(queue) < NEAR ? [] : blockers(queue, first);
    const whole = ahead.length === 0 || ahead.length > NEAR;
    if (whole && line.watches.has(WHOLE_QUEUE)) return;
    const wanted = new Map<string, KeyRange>(
      whole
        ? [[WHOLE_QUEUE, this.#layout.queue(line.name)]]
        : ahead.map(({ key }) => [key, { key: Buffer.from(key) }]),
    );
    for (const [target, watch] of line.watches) {
      if (wanted.delete(target)) continue;
      this.#watches.remove(watch);
      line.watches.delete(target);
    }
    for (const [target, range] of wanted) {
      const watch = this.#watches.add({ ...range, filters: [NO_PUT] }, (events) => this.#hear(line, events));
      line.watches.set(target, watch);
    }
  }

  #dropIdleLines(): void {
    for (const { name, waiters, watches } of this.#lines.values()) {
      for (const id of waiters.keys()) if (!this.#host.knows(id)) waiters.delete(id);
      if (waiters.size > 0) continue;
      for (const watch of watches.values()) this.#watches.remove(watch);
      this.#lines.delete(name);
    }
  }
}
