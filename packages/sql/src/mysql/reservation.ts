import type { NewClaim, QueueRow } from '../database.js';

/** How many more tokens are drawn for a name that is taken again and again. */
const SPARE = 63;
/** In ms. A name that comes back later than this is not worth a guess, which costs a round trip if it is wrong. */
const SOON = 50;
/** For how many ms nothing is reserved after a wrong guess. */
const BACK_OFF = 1000;

interface Reserved {
  readonly key: string;
  readonly server: number;
  /** The bucket's counter, which is also the last of the spare tokens. */
  readonly counter: number;
  /** The latest claim and its token. */
  id: string;
  token: number;
  /** When that claim's withdrawal was confirmed. */
  freeSince: number | undefined;
}

/**
 * Lets a provider that takes one name again and again do it in one statement, and with no read of the queue, which
 * would have to pass every deleted row that InnoDB has not yet purged.
 *
 * 1. An add draws spare tokens, and finds itself alone in its queue, with no hold-off.
 * 2. Its withdrawal is confirmed.
 * 3. The next add takes a spare token, if the bucket's counter is unchanged, and locks the bucket until it commits.
 *    Every other add and every hold-off raises that counter. So the queue was empty, and the token is the highest.
 */
export class Reservation {
  readonly #now: () => number;
  #reserved: Reserved | undefined;
  #last = { key: '', at: -Infinity };
  #missedAt = -Infinity;

  constructor(now: () => number) {
    this.#now = now;
  }

  /** Step 1: how many spare tokens a lone add should draw. */
  spareFor({ key }: NewClaim): number {
    const now = this.#now();
    const isRepeat = key === this.#last.key && now - this.#last.at < SOON;
    return isRepeat && now - this.#missedAt > BACK_OFF ? SPARE : 0;
  }

  /** Step 1. An add that was sent twice has an older token, so the counter that follows from it never matches. */
  drew({ key, id }: NewClaim, spare: number, rows: readonly QueueRow[], server: number): void {
    const [[, only, token] = []] = rows;
    if (rows.length !== 1 || only !== id || token === undefined) this.missed();
    else this.#reserved = { key, server, counter: token + spare, id, token, freeSince: undefined };
  }

  /** Step 2, for a lone withdrawal that found its claim live. */
  withdrew(key: string, id: string): void {
    const at = this.#now();
    this.#last = { key, at };
    if (this.#reserved?.id === id) this.#reserved.freeSince = at;
  }

  /** Step 3. Each token is given out once, whatever becomes of it. */
  take({ key, id }: NewClaim, server: number): Pick<Reserved, 'token' | 'counter'> | undefined {
    const reserved = this.#reserved;
    if (reserved?.freeSince === undefined || reserved.key !== key || reserved.server !== server)
      return undefined;
    if (reserved.token === reserved.counter || this.#now() - reserved.freeSince >= SOON) return undefined;
    reserved.id = id;
    reserved.freeSince = undefined;
    return { token: ++reserved.token, counter: reserved.counter };
  }

  missed(): void {
    this.#reserved = undefined;
    this.#missedAt = this.#now();
  }
}
