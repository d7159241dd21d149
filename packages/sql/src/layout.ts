import {
  type Claim,
  checkFormat,
  decodeName,
  encodeName,
  hashName,
  quote,
  refused,
  type StoredClaim,
} from '@anylock/core/adapter';
import type { DetailRow, NewClaim } from './database.js';

export const FORMAT = 1;

/** The capacity of a shared claim that names no `permits`. */
export const UNLIMITED = 2 ** 31 - 1;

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

/** An exclusive claim is admitted exactly as a semaphore of one is. */
export function toNewClaim(key: string, claim: Claim): NewClaim {
  const { id, mode, permits = UNLIMITED, weight = 1, label, owner, since, queue } = claim;
  const weighs = weight > 1;
  return {
    key,
    id,
    mode,
    capacity: mode === 'exclusive' || weighs ? 1 : permits,
    permits: weighs ? permits : null,
    weight: weighs ? weight : null,
    label: label ? encodeName(label) : null,
    owner: encodeName(owner),
    since: Math.round(since),
    queue,
  };
}

export function toStoredClaim([
  ,
  id,
  mode,
  limit,
  owner,
  since,
  ,
  token,
  weight,
  label,
]: DetailRow): StoredClaim {
  const permits = mode === 'exclusive' || limit === UNLIMITED ? undefined : limit;
  return {
    id,
    mode,
    permits,
    owner: decodeName(owner),
    since,
    token,
    ...(weight && { weight }),
    ...(label && { label: decodeName(label) }),
  };
}

/** A mark's value is stored in base64url, which suits every character set and needs no escaping. */
export const encodeValue = (json: string): string => Buffer.from(json).toString('base64url');

export const decodeValue = (stored: string): string => Buffer.from(stored, 'base64url').toString();

/** For what the tables of 0.1.0 have no room. */
export function notUpgraded(what: string, backend: string): Error {
  return refused(
    `${what} needs newer tables than those of anylock 0.1.0, and this provider could not alter them. ` +
      `Have their owner run the script from \`anylock schema ${backend}\`. It is safe while locks are in use.`,
  );
}
