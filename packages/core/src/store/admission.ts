import type { Sharing } from './contract.js';

/**
 * The one rule behind mutex, read/write lock and semaphore. An exclusive claim is admitted when no live
 * claim is ahead of it. A shared one is admitted when all ahead of it are shared with the same `permits`,
 * and are fewer than that. So the holders are always the front of the queue; this says how many they are.
 */
export function countAdmitted(queue: readonly Sharing[]): number {
  const first = queue[0];
  if (first === undefined) return 0;
  if (first.mode === 'exclusive') return 1;
  const unlike = queue.findIndex((claim) => claim.mode !== 'shared' || claim.permits !== first.permits);
  return Math.min(unlike < 0 ? queue.length : unlike, first.permits ?? Infinity);
}

/**
 * For stores that wake waiters by watches: the claims ahead whose removal a waiter at `index` must hear of.
 * It cannot be admitted while all of them stay, and a release wakes few others. Empty when it is admitted.
 */
export function blockers<T extends Sharing>(queue: readonly T[], index: number): T[] {
  const claim = queue[index];
  if (claim === undefined || index < countAdmitted(queue)) return [];
  const ahead = queue.slice(0, index);
  if (claim.mode === 'exclusive') return ahead.slice(-1);
  const unlike = ahead.findLast((other) => other.mode !== 'shared' || other.permits !== claim.permits);
  return unlike ? [unlike] : ahead.slice(-(claim.permits ?? 1));
}
