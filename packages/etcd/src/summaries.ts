import { type Claim, countAdmitted, type Sharing, type StoreHost } from '@anylock/core/adapter';
import { type Entry, type Layout, revisionOf } from './layout.js';
import type { Reading } from './readings.js';

interface Summary {
  /** One of this provider's claims. */
  readonly anchor: Entry;
  /** The claims up to the anchor's revision as one, with the sum of their weights and the smallest of their limits. */
  readonly total: Sharing;
}

/**
 * Shows that shared claims are admitted to a long queue of mixed weights or limits, without reading it all again:
 *
 * 1. Each write to a key raises its `mod_revision`, whoever makes it, and also if the key is reused, detached or
 *    adopted. Compaction leaves that number alone.
 * 2. So a claim was either written after the anchor's revision, and is read now, or is unchanged since an earlier
 *    reading, and is in `total`.
 * 3. A restored cluster hands out old revisions again. But it has the anchor, with its id and token, only if it
 *    was restored to a later point, and then all that it has written since is read. A claim that left between
 *    the anchor's write and the reading can come back that way, and is not in `total`. It has no holder, so that
 *    is harmless.
 * 4. More claims ahead never let a claim in. So one that is admitted behind `total` and the newer claims is admitted.
 *
 * Claims that have left still count, and rewritten ones count twice, which can only cost a wider reading.
 */
export class Summaries {
  readonly #layout: Layout;
  readonly #host: Pick<StoreHost, 'knows'>;
  readonly #byName = new Map<string, Summary>();

  constructor(layout: Layout, host: Pick<StoreHost, 'knows'>) {
    this.#layout = layout;
    this.#host = host;
  }

  /** `entries` are all the claims up to the anchor's revision that are not in `earlier`, and maybe later ones. */
  keep(name: string, anchor: Entry, entries: readonly Entry[], earlier: readonly Sharing[] = []): void {
    const covered = entries.filter(({ token }) => revisionOf(token) <= revisionOf(anchor.token));
    const total = { mode: 'shared' as const, permits: Infinity, weight: 0 };
    for (const { mode, permits = Infinity, weight = 1 } of [...earlier, ...covered]) {
      total.permits = Math.min(total.permits, mode === 'shared' ? permits : 0);
      total.weight += weight;
    }
    this.#byName.set(name, { anchor, total });
  }

  /** Undefined if the name has no summary. It can prove that a claim is admitted, and never that it must wait. */
  reading(name: string): Reading | undefined {
    const summary = this.#byName.get(name);
    if (summary === undefined) return undefined;
    const { anchor, total } = summary;
    return {
      ranges: [
        { ...this.#layout.queue(name), min_mod_revision: revisionOf(anchor.token) + 1 },
        { key: Buffer.from(anchor.key) },
      ],
      see: ([newer = [], atAnchor = []]) => {
        const [stored] = atAnchor;
        const isAnchored = stored?.id === anchor.id && stored.token === anchor.token;
        const queue = [total, ...newer];
        const admitted = isAnchored ? countAdmitted(queue) : 0;
        if (admitted < queue.length) this.#byName.delete(name);
        return {
          entryOf: (claim) => newer.find(({ id }) => id === claim.id),
          placeOf: (entry) => (queue.indexOf(entry) < admitted ? { admitted: true } : undefined),
          hasRoomFor: (claims) =>
            (isAnchored && countAdmitted([...queue, ...claims]) === queue.length + claims.length) ||
            undefined,
          summarize: (next) => this.keep(name, next, newer, [total]),
        };
      },
    };
  }

  /** The claim is being withdrawn. */
  forget({ name, id }: Claim): void {
    if (this.#byName.get(name)?.anchor.id === id) this.#byName.delete(name);
  }

  /** Forgets those whose anchor core has forgotten. */
  audit(): void {
    for (const [name, { anchor }] of this.#byName)
      if (!this.#host.knows(anchor.id)) this.#byName.delete(name);
  }
}
