import type { Guarantees, LockMode } from '@anylock/core';
import type { Finding } from '@anylock/core/adapter';
import type { Failover } from './failover.js';

/** The most names in a page of `scan`, and the most rows of a table that one `sweep` deletes. */
export const PAGE = 500;

/**
 * What each SQL dialect does for the store. Exclusion rests on two rules that all of them keep:
 * - Claims on a name are inserted one transaction at a time, with rising tokens.
 * - A claim stands in the way until its row is deleted, even if its lease has run out. So a renewal and an
 *   expiry meet on that row, and only one of them wins.
 * Then the rows ahead of a claim can only get fewer, and a plain read is enough to admit it.
 */
export interface Database {
  readonly guarantees: Guarantees;
  readonly batching: { readonly size: number; readonly inFlight: number };
  /** Whether grants are being pushed at this moment. */
  readonly pushing: boolean;
  /** Where the address can come to lead to another server. Pruning and sweeping keep to its `lapsedBefore`. */
  readonly failover?: Failover;

  open?(): Promise<void>;
  /** One call to the server, so that a frozen client holds no database lock. */
  change(change: Change): Promise<Outcome & { readonly removed: readonly string[] }>;
  /** Extends live claims and reads their queues. `missed` names any that it could not extend just now. */
  renew(claims: readonly Renewal[]): Promise<Outcome & { readonly missed: readonly string[] }>;
  /** The claims of the first `PAGE` keys from `from` up to but not including `to`, by key and token. */
  scan(from: string, to: string): Promise<DetailRow[]>;
  mark(key: string, ms: number): Promise<void>;
  marked(key: string): Promise<boolean>;
  /** Deletes lapsed claims and marks of every namespace. True if there may be more. */
  sweep(): Promise<boolean>;
  purge(from: string, to: string): Promise<void>;
  diagnose(): Promise<Finding[]>;
  close(): Promise<void>;
}

/** Takes effect in this order. `removed` lists the withdrawals that found their claim live. */
export interface Change {
  readonly withdrawals: readonly ClaimRef[];
  /** The withdrawals are of other providers' claims, whose owners must be told. */
  readonly evicting: boolean;
  /** Keys whose lapsed claims are deleted. */
  readonly prune: readonly string[];
  /** One that is already there keeps its token. One that does not `queue` stays only if it is admitted. */
  readonly adds: readonly NewClaim[];
  /** Keys whose queues are returned. */
  readonly look: readonly string[];
}

export const NO_CHANGE: Change = { withdrawals: [], evicting: false, prune: [], adds: [], look: [] };

export interface ClaimRef {
  readonly key: string;
  readonly id: string;
}

export interface Renewal extends ClaimRef {
  readonly token: number;
}

export interface NewClaim extends ClaimRef {
  readonly mode: LockMode;
  readonly capacity: number;
  readonly owner: string;
  readonly since: number;
  readonly queue: boolean;
}

export interface Outcome {
  /** Whole queues, in no order. */
  readonly rows: readonly QueueRow[];
  /** For how many ms the server grants nothing. */
  readonly holdOff: number;
  readonly holdOffReason?: string;
}

/** `left` is what remains of the lease in ms. It has lapsed unless that is positive. */
export type QueueRow = [key: string, id: string, token: number, capacity: number, left: number];

export type DetailRow = [
  key: string,
  id: string,
  mode: LockMode,
  capacity: number,
  owner: string,
  since: number,
  left: number,
];
