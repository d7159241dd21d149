import type { Pool } from '../cluster.js';
import type { Results } from '../connection.js';
import type { QueueRow, Reading, Renewal } from '../database.js';
import * as sql from './queue-sql.js';

/** A queue with more rows than this is read folded. */
const LONG = 32;
/** The most long queues that are remembered. */
const REMEMBERED = 1000;

/** Sends one packet, and gives a result for each statement. */
export type Sender = (writes: readonly string[], reads: readonly string[]) => Promise<Results>;

export function senderOn(pool: Pick<Pool<unknown>, 'query'>): Sender {
  return (writes, reads) => pool.query([...writes, ...reads].join(';'));
}

/** Told the results of the writes, when their reads have come from the right server but were not enough. */
type OnWritten = (results: Results) => void;

export interface Seen {
  /** Those of the writes. */
  readonly results: Results;
  readonly rows: QueueRow[];
  /** No row ahead of ours was folded or left out. */
  readonly whole: boolean;
  readonly found: string[];
  /** The ms left of the namespace's hold-off. Null if another server answered. */
  readonly holdOff: number | null;
}

/**
 * Sends writes, and reads in the same packet. A queue is read in one of four ways, going by what it was last like:
 * - For a provider's only waiter, just the rows nearest ahead. If those have room for it and there are more, it is long.
 * - A short one whole. The reply has a limit, and the queues that make it overflow are long from then on.
 * - A long one folded, which costs the server more and sends less.
 * - Of a long one in which nobody waits, only our own rows, and one sum to show that this is still so.
 */
export class QueueReader {
  /** The long queues, and whether all in each were admitted. */
  readonly #long = new Map<string, boolean>();

  after(
    writes: readonly string[],
    reading: Reading,
    context: sql.Context,
    send: Sender,
    onWritten?: OnWritten,
  ): Promise<Seen> {
    const { sole } = reading;
    return sole && !this.#long.has(sole.key)
      ? this.#nearest(writes, sole, context, send, onWritten)
      : this.#queues(writes, reading, context, send, true, onWritten);
  }

  async #nearest(
    writes: readonly string[],
    sole: Renewal,
    context: sql.Context,
    send: Sender,
    onWritten?: OnWritten,
  ): Promise<Seen> {
    const { key, id } = sole;
    const results = await send(writes, [sql.nearest(sole, context)]);
    const reply = results[writes.length] ?? [];
    const rows = reply.map(([, ...row]) => toQueueRow([key, ...row]));
    const unseen = Number(reply[0]?.[0] ?? 0) - rows.length;
    if (unseen > 0 && allFit(rows)) {
      this.#remember([key]);
      if (holdOffIn(reply[0]) !== null) onWritten?.(results);
      return {
        ...(await this.#queues([], { look: [key], about: [id], peek: [] }, context, send, false)),
        results,
      };
    }
    if (unseen > 0) rows.push([key, '', 0, 1, Infinity, unseen, unseen]);
    return { results, rows, whole: unseen === 0, found: [], holdOff: holdOffIn(reply[0]) };
  }

  async #queues(
    writes: readonly string[],
    reading: Reading,
    context: sql.Context,
    send: Sender,
    isFirstTry: boolean,
    onWritten?: OnWritten,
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
    const reads: string[] = [];
    if (peek.length > 0) reads.push(sql.peek(peek, context));
    if (short.length > 0) reads.push(sql.queues(short, context, limit));
    for (const { key, ids, only } of long)
      reads.push(only ? sql.ifAllAdmitted(key, only, context) : sql.foldedQueue(key, ids, context));
    const results = writes.length + reads.length > 0 ? await send(writes, reads) : [];

    const replies = results.slice(writes.length);
    const found = peek.length > 0 ? (replies.shift() ?? []) : [];
    let isComplete = true;
    long.forEach(({ key, only }, index) => {
      const rows = replies[index + Number(short.length > 0)] ?? [];
      if (only) isComplete &&= rows.length === only.length;
      else this.#note(key, rows.map(toQueueRow));
    });
    const rows = replies.flat();
    const witness = rows.at(-1) ?? found[0];
    const holdOff = holdOffIn(witness);
    const overflows = short.length > 0 && replies[0]?.length === limit;
    if ((overflows || !isComplete) && witness && holdOff !== null) onWritten?.(results);
    if (overflows) {
      const [keys = []] = short.length === 1 ? [[short]] : await send([], [sql.longQueues(short, LONG)]);
      this.#remember(keys.map(([key]) => String(key)));
      isComplete = false;
    }
    if (!isComplete) return { ...(await this.#queues([], reading, context, send, false)), results };

    return {
      results,
      rows: rows.map(toQueueRow),
      whole: long.length === 0,
      found: found.map(([id]) => String(id)),
      holdOff,
    };
  }

  #remember(keys: readonly string[]): void {
    if (this.#long.size > REMEMBERED) this.#long.clear();
    for (const key of keys) this.#long.set(key, false);
  }

  /** The rows behind ours were left out, so this is a guess. A wrong one costs a round trip or two. */
  #note(key: string, folded: readonly QueueRow[]): void {
    if (folded.length <= 1) this.#long.delete(key);
    else this.#long.set(key, allFit(folded));
  }
}

function allFit(rows: readonly QueueRow[]): boolean {
  const taken = rows.reduce((sum, [, , , , , weight]) => sum + (weight ?? 1), 0);
  return rows.every(([, , , permits]) => taken <= permits);
}

function holdOffIn(row: unknown[] = [0]): number | null {
  return row.at(-1) === null ? null : Number(row.at(-1)) / 1000;
}

function idsUnder(key: string, { about, aboutKeys }: Reading): string[] | undefined {
  return about?.filter((_, index) => (aboutKeys?.[index] ?? key) === key);
}

function toQueueRow([key, id, place, permits, left, weight, count]: unknown[]): QueueRow {
  const token = Number(place);
  return [
    String(key),
    token === 0 ? '' : String(id),
    token,
    Number(permits),
    Number(left) / 1000,
    Number(weight ?? 1),
    token === 0 ? Number(count) : undefined,
  ];
}
