import type { Sharing } from '@anylock/core/adapter';
import type { Stat } from './records.js';

/** Watches tell waiters of their turn, and a listing only backs them up: one for each entry in this many ms. */
const RELIST = { perEntry: 50, atMost: 30_000 };
/** After others' adds have made a summary useless, the queue is listed with each add for this long. */
const CONTESTED = 1000;

/** A reader with no limit, which can keep no other reader out. Only its add leaves the queue's version as it is. */
export function isPlainReader({ mode, permits }: Sharing): boolean {
  return mode === 'shared' && permits === undefined;
}

/**
 * Shows that a shared claim is admitted to a long queue, without listing the queue again:
 *
 * 1. Every add raises the version of the queue's node in the same write, unless it is a plain reader's.
 * 2. So while the node is the same and only our own adds have raised its version, every claim in the queue was in
 *    the listing, or is ours, or is a plain reader.
 * 3. Then no limit is below `#limit`, and the weights come to at most the number of claims plus `#extraWeight`.
 *    If that fits, the whole queue is admitted.
 *
 * Claims that have left still count in both, which can only cost a listing.
 */
export class Summary {
  readonly #czxid: number;
  readonly #relistAt: number;
  #version: number;
  #count: number;
  #limit = Infinity;
  #extraWeight = 0;
  #contestedUntil: number;

  constructor(entries: readonly Sharing[], stat: Stat, now: number, last: Summary | undefined) {
    this.#czxid = stat.czxid;
    this.#version = stat.version;
    this.#count = stat.numChildren;
    this.#relistAt = now + Math.min(entries.length * RELIST.perEntry, RELIST.atMost);
    this.#contestedUntil = last ? last.#contestedUntil : -Infinity;
    for (const entry of entries) this.#include(entry);
  }

  isRecent(now: number): boolean {
    return now < this.#relistAt;
  }

  /** A guess, which decides only whether a listing is sent along with the add. */
  mayAdmit({ permits = Infinity, weight = 1 }: Sharing, now: number): boolean {
    return (
      now >= this.#contestedUntil &&
      this.#count + this.#extraWeight + weight <= Math.min(this.#limit, permits)
    );
  }

  /** Takes our adds in order. `stat` is the queue's from the claim's own write, or a later one for a plain reader. */
  admits(claim: Sharing, stat: Stat | undefined, now: number): boolean {
    const plain = isPlainReader(claim);
    if (stat?.czxid !== this.#czxid || stat.version !== this.#version + (plain ? 0 : 1)) {
      this.#contestedUntil = now + CONTESTED;
      return false;
    }
    this.#version = stat.version;
    this.#count = stat.numChildren;
    this.#include(claim);
    // A later count says nothing of a plain reader that has been evicted since.
    return plain ? this.#limit === Infinity : this.#count + this.#extraWeight <= this.#limit;
  }

  #include({ mode, permits = Infinity, weight = 1 }: Sharing): void {
    this.#limit = Math.min(this.#limit, mode === 'shared' ? permits : 0);
    this.#extraWeight += weight - 1;
  }
}
