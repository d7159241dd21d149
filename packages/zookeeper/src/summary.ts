import type { Sharing } from '@anylock/core/adapter';
import type { Entry } from './layout.js';
import type { Stat } from './records.js';

/** Watches tell waiters of their turn, and a listing only backs them up: one for each entry in this many ms. */
const RELIST = { perEntry: 50, atMost: 30_000 };
/** After others' adds have made a summary useless, this many listings are sent along with adds. */
const CONTESTED = 2;

/**
 * Shows that a shared claim is admitted to a long queue, without listing the queue again:
 *
 * 1. An add raises the version of the queue's node in the same write, unless it is quiet. A quiet claim is shared, has
 *    weight 1, and has no limit, or else its write checks that an anchor is there: a claim whose limit is no higher.
 * 2. So while the node is the same and only our own adds have raised its version, every claim in the queue was in
 *    the listing, or is ours, or is quiet. And a quiet claim has no lower limit than one that was there before it.
 * 3. Then no limit is below `#limit`, and the weights come to at most the number of claims plus `#extraWeight`.
 *    If that fits, the whole queue is admitted.
 *
 * Claims that have left still count in both, which can only cost a listing.
 */
export class Summary {
  readonly #czxid: number;
  readonly #relistAt: number;
  #anchor: Entry | undefined;
  #version: number;
  #count: number;
  #limit = Infinity;
  #extraWeight = 0;
  #contested: number;

  constructor(entries: readonly Entry[], stat: Stat, now: number, last: Summary | undefined) {
    this.#czxid = stat.czxid;
    this.#version = stat.version;
    this.#count = stat.numChildren;
    this.#relistAt = now + Math.min(entries.length * RELIST.perEntry, RELIST.atMost);
    this.#contested = last ? Math.max(last.#contested - 1, 0) : 0;
    for (const entry of entries) this.#include(entry);
    // The newest will probably stay longest.
    this.#anchor = entries.findLast(({ mode, permits }) => mode === 'shared' && permits !== undefined);
  }

  isRecent(now: number): boolean {
    return now < this.#relistAt;
  }

  /** The node, if any, that lets a claim with a limit be added quietly. */
  anchorFor({ mode, permits, weight = 1 }: Sharing): string | undefined {
    const fits = mode === 'shared' && weight === 1 && (this.#anchor?.permits ?? Infinity) <= (permits ?? 0);
    return fits ? this.#anchor?.key : undefined;
  }

  left(key: string): void {
    if (this.#anchor?.key === key) this.#anchor = undefined;
  }

  /** A guess, which decides only whether a listing is sent along with the add. */
  mayAdmit(claim: Sharing): boolean {
    return this.#contested === 0 && this.hasRoom(claim);
  }

  hasRoom({ permits = Infinity, weight = 1 }: Sharing): boolean {
    return this.#count + this.#extraWeight + weight <= Math.min(this.#limit, permits);
  }

  /** Takes our adds in order. `stat` is the queue's, from the claim's own write. */
  admits(claim: Sharing, stat: Stat): boolean {
    return this.#advance(claim, stat, 1) && this.#count + this.#extraWeight <= this.#limit;
  }

  /** `stat` came after a batch of this many `adds`. They count twice, in case they were evicted before it. */
  admitsQuiet(claim: Sharing, stat: Stat | undefined, adds: number): boolean {
    return this.#advance(claim, stat, 0) && this.#count + this.#extraWeight + adds <= this.#limit;
  }

  /** Whether the summary still holds, with this claim in it. */
  #advance(claim: Sharing, stat: Stat | undefined, raised: number): boolean {
    this.#include(claim);
    if (stat?.czxid !== this.#czxid || stat.version !== this.#version + raised) {
      // The listing that comes next takes one off.
      this.#contested = CONTESTED + 1;
      return false;
    }
    this.#version = stat.version;
    this.#count = stat.numChildren;
    return true;
  }

  #include({ mode, permits = Infinity, weight = 1 }: Sharing): void {
    this.#limit = Math.min(this.#limit, mode === 'shared' ? permits : 0);
    this.#extraWeight += weight - 1;
  }
}
