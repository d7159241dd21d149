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
 * Sends writes, and reads in the same packet. Folding costs the server more than a short queue does, so a reply has a
 * limit, and the queues that make it overflow are folded from then on.
 */
export class QueueReader {
  readonly #long = new Set<string>();

  async after(
    writes: readonly string[],
    reading: Reading,
    context: sql.Context,
    pool: Pick<Pool<unknown>, 'query'>,
    limited = true,
  ): Promise<Seen> {
    const { look, peek } = reading;
    const long = this.#long.size > 0 ? look.filter((key) => this.#long.has(key)) : [];
    const short = long.length > 0 ? look.filter((key) => !this.#long.has(key)) : look;
    const limit = limited ? LONG * short.length + 1 : undefined;
    const statements = [...writes];
    if (peek.length > 0) statements.push(sql.peek(peek, context));
    if (short.length > 0) statements.push(sql.queues(short, context, limit));
    for (const key of long) statements.push(sql.foldedQueue(key, idsUnder(key, reading), context));
    const results = statements.length > 0 ? await pool.query(statements.join(';')) : [];

    const replies = results.slice(writes.length);
    const found = peek.length > 0 ? (replies.shift() ?? []) : [];
    if (short.length > 0 && replies[0]?.length === limit) {
      const [keys = []] = await pool.query(sql.longQueues(short, LONG));
      if (this.#long.size > REMEMBERED) this.#long.clear();
      for (const [key] of keys) this.#long.add(String(key));
      return { ...(await this.after([], reading, context, pool, false)), results };
    }
    long.forEach((key, index) => {
      const folded = replies[index + Number(short.length > 0)] ?? [];
      // The rows behind ours were left out, so it may be long still. The next reply then overflows once more.
      if (folded.length <= 1) this.#long.delete(key);
    });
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
