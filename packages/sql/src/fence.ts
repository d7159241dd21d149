import type { Lock } from '@anylock/core';
import { checkName, checkOptions, invalid, lockTraitsOf, staleToken } from '@anylock/core/adapter';
import { type FenceableTransaction, sessionOf } from './fence-clients.js';
import { RAISE } from './fence-sql.js';
import { keyOf } from './layout.js';
import { readSchema } from './postgres/config.js';

/** A lock from any backend, or what a holder has sent of it to another process. */
export type FencedBy = Lock | { readonly namespace: string; readonly name: string; readonly token: number };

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
  const { key, name, token } = readLock(lock);
  checkOptions(options, ['schema']);
  const schema = readSchema(options?.schema, 'schema');
  if (schema !== undefined && session.dialect !== 'postgres')
    throw invalid('Only PostgreSQL takes a schema.');

  const row = await RAISE[session.dialect](session, key, token, schema);
  const seen = Number(row?.seen);
  if (seen > token) throw staleToken({ name, token }, seen);
  if (seen !== token)
    throw invalid('fence could not read its token back. Does a hook of this client rewrite raw results?');
}

function readLock(lock: FencedBy): { key: string; name: string; token: number } {
  // A bypassed lock throws here, and says why.
  const token = lock?.token;
  if (!Number.isSafeInteger(token)) throw invalid('fence needs a lock as its second argument.');
  checkName(lock.name);
  const namespace = 'namespace' in lock ? lock.namespace : lockTraitsOf(lock).namespace;
  // With a guessed namespace, two holders could fence different rows and never meet.
  if (typeof namespace !== 'string' || !/^[\w.-]{1,64}$/.test(namespace))
    throw invalid(
      "fence needs the lock itself, or { namespace, name, token } with its provider's namespace, which is 'anylock' by default.",
    );
  return { key: keyOf(namespace, lock.name), name: lock.name, token };
}
