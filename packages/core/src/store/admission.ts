import type { Sharing } from './contract.js';

/**
 * The one rule behind mutex, read/write lock and semaphore. An exclusive claim is admitted when no live claim is
 * ahead of it. A shared one is admitted when all ahead of it are shared, and their weights and its own fit the
 * smallest `permits` among them. So the holders are always the front of the queue; this says how many they are.
 */
export function countAdmitted(queue: readonly Sharing[]): number {
  if (queue[0]?.mode === 'exclusive') return 1;
  const fits = tally();
  const refused = queue.findIndex((claim) => !fits(claim));
  return refused < 0 ? queue.length : refused;
}

/**
 * For stores that wake waiters by watches: the claims ahead whose removal a waiter at `index` must hear of.
 * It cannot be admitted while all of them stay, and a release wakes few others. Empty when it is admitted.
 */
export function blockers<T extends Sharing>(queue: readonly T[], index: number): T[] {
  const claim = queue[index];
  if (claim === undefined || index === 0) return [];
  const fits = tally();
  if (!fits(claim)) return queue.slice(index - 1, index);
  // The fewest of the nearest claims that leave it no room.
  const from = queue.slice(0, index).findLastIndex((other) => !fits(other));
  if (from < 0) return [];
  return queue.slice(from, queue[from]?.mode === 'exclusive' ? from + 1 : index);
}

/** A reader with no limit, which can keep no other reader out. */
export function isPlainReader({ mode, permits }: Sharing): boolean {
  return mode === 'shared' && permits === undefined;
}

/** Takes claims one by one, and says whether all so far can share. */
function tally(): (claim: Sharing) => boolean {
  let taken = 0;
  let limit = Infinity;
  return ({ mode, permits = Infinity, weight = 1 }) => {
    taken += weight;
    limit = Math.min(limit, mode === 'shared' ? permits : 0);
    return taken <= limit;
  };
}
