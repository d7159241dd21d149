import {
  type Claim,
  checkFormat,
  decodeName,
  encodeName,
  hashName,
  quote,
  type StoredClaim,
} from '@anylock/core/adapter';
import type { DetailRow, NewClaim } from './database.js';

export const FORMAT = 1;

/** The capacity of a shared claim that names no `permits`. */
const UNLIMITED = 2 ** 31 - 1;

export function checkTables(format: number): void {
  checkFormat(format, FORMAT, 'The anylock tables in this database');
}

/** Keys are plain ASCII, so no collation, character set or quoting rule can merge or mangle two names. */
export function keyOf(namespace: string, name: string): string {
  return `${namespace}/${encodeName(name)}`;
}

export function nameOf(key: string): string {
  return decodeName(key.slice(key.indexOf('/') + 1));
}

/** A bound between a key and all greater ones: `!` sorts before every character of a key. */
export function justAfter(key: string): string {
  return `${key}!`;
}

/** A bound above every key with this prefix: `~` sorts after every character of a key. */
export function endOfPrefix(prefix: string): string {
  return `${prefix}~`;
}

/** The buckets to lock for these keys, in the one order that keeps batches from deadlocking. */
export function bucketsOf(keys: readonly string[], count: number): number[] {
  return [...new Set(keys.map((key) => hashName(key) % count))].sort((a, b) => a - b);
}

/** Lets text into a statement only if it needs no escaping, whatever the server's settings. */
export function plain(value: string): string {
  if (/^[\w%:./!~-]*$/.test(value)) return value;
  throw new Error(`${quote(value)} is not a key that anylock wrote`);
}

export const text = (value: string): string => `'${plain(value)}'`;

export const between = (from: string, to: string): string => `name >= ${text(from)} AND name < ${text(to)}`;

export const EXPIRING_TABLES = ['anylock_claims', 'anylock_marks'];

export const purge = (from: string, to: string): string =>
  EXPIRING_TABLES.map((table) => `DELETE FROM ${table} WHERE ${between(from, to)}`).join(';');

/**
 * `capacity` is how many like claims may hold together, so the whole rule of admission is: all claims ahead
 * have the same capacity, and are fewer than that.
 */
export function toNewClaim(key: string, { id, mode, permits, owner, since, queue }: Claim): NewClaim {
  const capacity = mode === 'exclusive' ? 1 : (permits ?? UNLIMITED);
  return { key, id, mode, capacity, owner: encodeName(owner), since: Math.round(since), queue };
}

export function toStoredClaim([, id, mode, capacity, owner, since]: DetailRow): StoredClaim {
  const permits = mode === 'exclusive' || capacity === UNLIMITED ? undefined : capacity;
  return { id, mode, permits, owner: decodeName(owner), since };
}
