import { invalid, quote, staleToken } from '@anylock/core/adapter';
import type { Knex } from 'knex';
import { statementsOf } from './driver.js';

/** A knex query builder, such as `trx('accounts').where({ id })`. Structural, so that our types need no knex. */
export interface FenceableQuery {
  clone(): unknown;
  clearWhere(): unknown;
}

/**
 * Updates the rows that `query` selects and stamps them with the lock's token, unless a later holder has
 * written to one of them. Then it writes nothing and throws `LOCK_LOST`. `column`, by default `fence`, is a
 * BIGINT that starts as null or 0. Resolves with the number of rows updated: 0 if there is no such row.
 */
export async function fencedUpdate(
  query: FenceableQuery,
  lock: { readonly name: string; readonly token: number },
  values: Readonly<Record<string, unknown>>,
  options: { readonly column?: string } = {},
): Promise<number> {
  const { column = 'fence', ...unknown } = options;
  if (typeof query?.clearWhere !== 'function')
    throw invalid(
      "fencedUpdate needs a knex query that was not awaited, such as knex('accounts').where({ id }).",
    );
  const token = lock?.token;
  if (!Number.isSafeInteger(token)) throw invalid('fencedUpdate needs a lock, or its name and token.');
  for (const key of Object.keys(unknown)) throw invalid(`Unknown option ${quote(key)}. Known: column.`);
  if (typeof column !== 'string' || column === '') throw invalid('column must be the name of a column.');
  if (typeof values !== 'object' || values === null)
    throw invalid('fencedUpdate needs an object of the values to write.');
  if (column in values) throw invalid(`Leave ${quote(column)} out of the values: it is set to the token.`);

  // A locking read: a plain one may show the transaction's older snapshot, or miss a write that is under way.
  // The limit makes the database lock every row before it filters, and lets MySQL read the table that it updates.
  const fences = (): Knex.QueryBuilder =>
    bracketed(query)
      .clearSelect()
      .clearCounters()
      .select({ seen: column })
      .limit(Number.MAX_SAFE_INTEGER)
      .forUpdate();
  const updated: number | unknown[] = await bracketed(query)
    .where((row) => row.whereNull(column).orWhere(column, '<=', token))
    // So that of several rows, all are written or none.
    .whereNotExists((none) => none.select('seen').from(fences().as('fences')).where('seen', '>', token))
    .update({ ...values, [column]: token });
  const count = Array.isArray(updated) ? updated.length : updated;
  if (count > 0) return count;
  const [row] = await fences().where(column, '>', token).limit(1);
  if (row) throw staleToken(lock, Number(row.seen));
  return 0;
}

/** A copy with its conditions as one group, so that an OR among them cannot escape those added later. */
function bracketed(query: FenceableQuery): Knex.QueryBuilder {
  const copy = query.clone() as Knex.QueryBuilder;
  const conditions = statementsOf(copy).filter(({ grouping }) => grouping === 'where');
  return copy.clearWhere().where((group) => void statementsOf(group).push(...conditions));
}
