import type { Lock } from '@anylock/core';
import { checkName, checkOptions, invalid, lockTraitsOf, staleToken } from '@anylock/core/adapter';
import { type FenceableTransaction, sessionOf } from './fence-clients.js';
import { RAISE } from './fence-sql.js';
import { keyOf } from './layout.js';
import { readSchema } from './postgres/config.js';

/** A lock from any backend, or what a holder has sent of it to another process. */
type OneLock = Lock | { readonly namespace: string; readonly name: string; readonly token: number };

/** A lock, or what `elect`, `schedule` or `withLocks` gives to its work. */
export type FencedBy = OneLock | { readonly lock: Lock } | { readonly locks: readonly Lock[] };

export interface FenceOptions {
  /** PostgreSQL only. The schema of `anylock_fences`, if the database has several and none is on the search path. */
  readonly schema?: string;
}

/**
 * Guards every write of a transaction: throws `LOCK_LOST` if a later holder of the lock has fenced one of its own,
 * and makes later holders wait until this one ends. Call it first, and let its error roll the transaction back.
 *
 * @example
 * await locks.withLock(`order:${id}`, (lock) => knex.transaction(async (trx) => {
 *   await fence(trx, lock);
 *   await refund(trx, id);
 * }));
 */
export async function fence(tx: FenceableTransaction, lock: FencedBy, options?: FenceOptions): Promise<void> {
  const session = sessionOf(tx);
  // In one order, so that a late holder and a new one cannot deadlock.
  const rows = locksIn(lock)
    .flatMap(rowsOf)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  checkOptions(options, ['schema']);
  const schema = readSchema(options?.schema, 'schema');
  if (schema !== undefined && session.dialect !== 'postgres')
    throw invalid('Only PostgreSQL takes a schema.');

  for (const { key, name, token } of rows) {
    const seen = Number((await RAISE[session.dialect](session, key, token, schema))?.seen);
    if (seen > token) throw staleToken({ name, token }, seen);
    if (seen !== token)
      throw invalid('fence could not read its token back. Does a hook of this client rewrite raw results?');
  }
}

function locksIn(given: FencedBy): readonly OneLock[] {
  const { lock = given, locks } = Object(given);
  return Array.isArray(locks) && locks.length > 0 ? locks : [lock];
}

/** A row for each namespace that the lock is held in. */
function rowsOf(lock: OneLock): { key: string; name: string; token: number }[] {
  // A bypassed lock throws here, and says why.
  const token = lock?.token;
  if (!Number.isSafeInteger(token)) throw invalid('fence needs a lock as its second argument.');
  const { namespace, alsoIn = [] } = 'namespace' in lock ? { namespace: lock.namespace } : lockTraitsOf(lock);
  // With a guessed namespace, two holders could fence different rows and never meet.
  if (typeof namespace !== 'string' || !/^[\w.-]{1,64}$/.test(namespace))
    throw invalid(
      "fence needs the lock itself, or { namespace, name, token } with its provider's namespace, which is 'anylock' by default.",
    );
  const { name } = lock;
  checkName(name);
  return [...new Set([namespace, ...alsoIn])].map((each) => ({ key: keyOf(each, name), name, token }));
}
