import type { Pool } from '../cluster.js';
import type { Results } from '../connection.js';
import type { QueueRow, Reading } from '../database.js';
import * as sql from './queue-sql.js';

/** A queue with more rows than this is read folded. */
const LONG = 32;
/** The most long queues that are remembered. */
const REMEMBERED = 1000;

export interface Seen {
  /** Those of the writes. */
  readonly results: Results;
  readonly rows: QueueRow[];
  /** No queue was folded or cut short. */
  readonly whole: boolean;
  readonly found: string[];
  /** The ms left of the namespace's hold-off. Null if another server answered. */
  readonly holdOff: number | null;
}

/**
 * Sends writes, and reads in the same packet. A queue is read in one of three ways, going by what it was last like:
 * - A short one whole. The reply has a limit, and the queues that make it overflow are long from then on.
 * - A long one folded, which costs the server more and sends less.
 * - Of a long one in which nobody waits, only our own rows, and one sum to show that this is still so.
 */
export class QueueReader {
  /** The long queues, and whether all in each were admitted. */
  readonly #long = new Map<string, boolean>();

  async after(
    writes: readonly string[],
    reading: Reading,
    context: sql.Context,
    pool: Pick<Pool<unknown>, 'query'>,
    isFirstTry = true,
  ): Promise<Seen> {
    const { look, peek } = reading;
    const short = look.filter((key) => !this.#long.has(key));
    const long = look
      .filter((key) => this.#long.has(key))
      .map((key) => {
        const ids = idsUnder(key, reading);
        return { key, ids, only: isFirstTry && this.#long.get(key) && ids?.length ? ids : undefined };
      });
    const limit = isFirstTry ? LONG * short.length + 1 : undefined;
    const statements = [...writes];
    if (peek.length > 0) statements.push(sql.peek(peek, context));
    if (short.length > 0) statements.push(sql.queues(short, context, limit));
    for (const { key, ids, only } of long)
      statements.push(only ? sql.ifAllAdmitted(key, only, context) : sql.foldedQueue(key, ids, context));
    const results = statements.length > 0 ? await pool.query(statements.join(';')) : [];

    const replies = results.slice(writes.length);
    const found = peek.length > 0 ? (replies.shift() ?? []) : [];
    let isComplete = true;
    long.forEach(({ key, only }, index) => {
      const rows = replies[index + Number(short.length > 0)] ?? [];
      if (only) isComplete &&= rows.length === only.length;
      else this.#note(key, rows.map(toQueueRow));
    });
    if (short.length > 0 && replies[0]?.length === limit) {
      const [keys = []] = short.length === 1 ? [[short]] : await pool.query(sql.longQueues(short, LONG));
      if (this.#long.size > REMEMBERED) this.#long.clear();
      for (const [key] of keys) this.#long.set(String(key), false);
      isComplete = false;
    }
    if (!isComplete) return { ...(await this.after([], reading, context, pool, false)), results };

    const rows = replies.flat();
    const holdOff = (rows.at(-1) ?? found[0] ?? [0]).at(-1);
    return {
      results,
      rows: rows.map(toQueueRow),
      whole: long.length === 0,
      found: found.map(([id]) => String(id)),
      holdOff: holdOff === null ? null : Number(holdOff) / 1000,
    };
  }

  /** The rows behind ours were left out, so this is a guess. A wrong one costs a round trip or two. */
  #note(key: string, folded: readonly QueueRow[]): void {
    if (folded.length <= 1) this.#long.delete(key);
    else {
      const taken = folded.reduce((sum, [, , , , , weight]) => sum + (weight ?? 1), 0);
      this.#long.set(
        key,
        folded.every(([, , , permits]) => taken <= permits),
      );
    }
  }
}

function idsUnder(key: string, { about, aboutKeys }: Reading): string[] | undefined {
  return about?.filter((_, index) => (aboutKeys?.[index] ?? key) === key);
}

function toQueueRow([key, id, place, permits, left, weight]: unknown[]): QueueRow {
  const token = Number(place);
  return [
    String(key),
    token === 0 ? '' : String(id),
    token,
    Number(permits),
    Number(left) / 1000,
    Number(weight ?? 1),
  ];
}
