import type { StoreHost } from '@anylock/core/adapter';
import type { Place } from '../database.js';
import { WATCH } from './functions.js';

/** In a shorter line a NOTIFY is cheaper, and quicker. */
const LONG_LINE = 8;
/** Unless it wakes this many providers of the database. */
export const FLEET = 50;
/** Each look reads a row for each permit. And readers enter together, on one NOTIFY. */
const MOST_PERMITS = 100;
const PAUSE = 60_000;
/** The least ms between two counts of the providers. */
const RECOUNT = 1000;

/** Says when a claim is worth a watch, which keeps its provider from hearing of any other. */
export class WatchPolicy {
  inFleet = false;
  readonly #host: Pick<StoreHost, 'now' | 'knows'>;
  /** The latest claim that had to wait, until it is granted. */
  #waiter: string | undefined;
  /** Where the latest claim that was worth a watch last stood, and when. */
  #seen: { id: string; waitersAhead: number; at: number } | undefined;
  #pausedUntil = -Infinity;
  #firstCountAt: number | undefined;
  #recountAt = Infinity;

  constructor(host: Pick<StoreHost, 'now' | 'knows'>) {
    this.#host = host;
  }

  /**
   * Takes in how many providers there are. Those of a fleet start together, so the first count is too low. It is good
   * for a second, and each later one for as long as there have been counts.
   */
  counted(providers: number): void {
    const at = this.#host.now();
    this.#firstCountAt ??= at;
    this.inFleet = providers >= FLEET;
    this.#recountAt = this.inFleet ? Infinity : at + Math.max(at - this.#firstCountAt, RECOUNT);
  }

  /** True at most once for each count. */
  wantsRecount(): boolean {
    if (this.#host.now() < this.#recountAt) return false;
    this.#recountAt = Infinity;
    return true;
  }

  /** To be asked of each claim that must wait. */
  wants({ id, permits, waitersAhead, ahead }: Place): boolean {
    const at = this.#host.now();
    // A provider that has had two waiters at once is likely to have two again.
    if (this.#waiter !== undefined && this.#waiter !== id && this.#host.knows(this.#waiter)) this.pause();
    this.#waiter = id;
    const seen = this.#seen?.id === id ? this.#seen : undefined;
    // A claim of the same provider sends no NOTIFY. And a watch takes a crowd of readers for many turns, and looks seldom.
    const isBehindRival = ahead?.permits === permits && !this.#host.knows(ahead.id);
    const shortest = this.inFleet && isBehindRival ? 0 : LONG_LINE;
    if (at < this.#pausedUntil || permits > MOST_PERMITS || waitersAhead < (seen ? 1 : shortest))
      return false;
    this.#seen = { id, waitersAhead, at };
    // A watch is repeated only while turns are short enough for its looks. A slow line sends few notifications.
    return !seen || (seen.waitersAhead - waitersAhead) * WATCH.looks > at - seen.at;
  }

  granted(id: string): void {
    if (this.#waiter === id) this.#waiter = undefined;
  }

  pause(): void {
    this.#pausedUntil = this.#host.now() + PAUSE;
  }
}
