import type { Guarantees, LockMode } from '@anylock/core';
import type { Finding, LockStore } from '@anylock/core/adapter';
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
  readonly batching: LockStore['batching'];
  /** Whether grants are being pushed at this moment. */
  readonly pushing: boolean;
  /** Where the address can come to lead to another server. Pruning and sweeping keep to its `lapsedBefore`. */
  readonly failover?: Failover;
  /**
   * False while the tables are as 0.1.0 made them, and this role may not alter them. Plain locks work on those. The
   * store refuses weights, labels, results and hand-over, and gives no `about`.
   */
  readonly upgraded: boolean;

  open?(): Promise<void>;
  /** As in `LockStore`. The store sweeps after `resume`, as it does after `open`. */
  rest?(): void;
  resume?(): Promise<void>;
  /** Begins this provider's turn in a queue, where the server can keep a read back. Undefined if the waiter must poll. */
  beginTurn?(first: Renewal): Turn | undefined;
  /**
   * Told of each claim that must wait. Where that is cheaper than a push, it has the server watch the claim, and passes
   * its grant to the host. True while it does, and `pushing` is then false.
   */
  watch?(waiter: Place): boolean;
  /** Told of a backlog of adds, so that it can have a connection ready for a release. */
  expectRelease?(): void;
  /**
   * The writes are one call to the server, so that a frozen client holds no database lock. If more calls must follow,
   * `onRemoved` is first told which claims were withdrawn.
   */
  change(change: Change, onRemoved?: OnRemoved): Promise<Outcome & { readonly removed: readonly string[] }>;
  /** Once `upgraded`, a quicker `change` for one withdrawal that reads nothing. True if the claim was live. */
  withdraw?(claim: ClaimRef): Promise<boolean>;
  /** Extends live claims, and then reads. `missed` names any that it could not extend just now. */
  renew(
    claims: readonly Renewal[],
    reading: Reading,
  ): Promise<Outcome & { readonly missed: readonly string[] }>;
  /** Durably, in one call. True if a live claim with that token now has the id `to`, also from an earlier call. */
  transfer(transfer: Transfer): Promise<boolean>;
  /** The claims of the first `PAGE` keys from `from` up to but not including `to`, by key and token. */
  scan(from: string, to: string): Promise<DetailRow[]>;
  /** The front of one queue, by token: at least the live claims that are admitted if lapsed ones do not count. */
  front(key: string): Promise<DetailRow[]>;
  /** `value` needs no escaping, and has up to 87,382 characters. A mark without one removes the former value. */
  mark(key: string, ms: number, value?: string): Promise<void>;
  marked(key: string): Promise<boolean>;
  /**
   * The value of a live mark, '' if it has none, and null if there is no such mark. 0.1.0 sets a mark anew without
   * touching its value, so a value counts only while the expiry that was written with it is the mark's.
   */
  readMark(key: string): Promise<string | null>;
  unmark(key: string): Promise<void>;
  /** The first `PAGE` live marks from `from` up to but not including `to`, by key. */
  scanMarks(from: string, to: string): Promise<MarkRow[]>;
  /** Deletes lapsed claims and marks of every namespace. True if there may be more. */
  sweep(): Promise<boolean>;
  purge(from: string, to: string): Promise<void>;
  diagnose(): Promise<Finding[]>;
  close(): Promise<void>;
}

/**
 * Lasts from when a claim waits until it has left, with all claims of its provider that directly follow it. It goes by
 * the id of that first claim, and is only for wake-ups.
 */
export interface Turn {
  /** Reads the queue once the turn `ahead` is over, or after a second. If there is no such turn, it reads at once. */
  readAfter(ahead: TurnAhead, sole?: Renewal): Promise<Outcome>;
  /** Waits likewise, and says only whether the claim is live, has nothing ahead, and is not held off. That is quicker. */
  isFirstAfter(ahead: TurnAhead): Promise<boolean>;
  /** No more reads follow. The turn of a provider that was admitted goes on, until a change has its key in `leaving`. */
  stop(admitted: boolean): void;
}

/** Another provider's turn, by the ids of the claims at its ends. */
export interface TurnAhead {
  readonly first: string;
  readonly last: string;
}

/** What a call reads once it has written. */
export interface Reading {
  /** Keys whose queues are returned. */
  readonly look: readonly string[];
  /**
   * If given, only the places of these ids matter, so that a long queue need not be sent. In each queue a dialect may
   * then leave out the rows behind the last of them. It may also fold live rows that are ahead of the first of them,
   * other than the one directly ahead, into one: id '', token 0, the least `permits` and `left`, the sum of weights.
   * Or the nearest live row ahead may carry those three for itself and all live ones before it.
   * A queue with none of these ids may be folded likewise, and no part of it left out.
   */
  readonly about?: readonly string[];
  /** The key of each of `about`. */
  readonly aboutKeys?: readonly string[];
  /**
   * Set if `look` is only for this queued claim, and its provider has no other waiter there. A dialect may then leave
   * out the rows behind it. If the nearest rows ahead keep it out, one row may stand for the rest: id '', token 0,
   * one permit, and their number as its weight. Or, of several live rows ahead, all may be folded as for `about`.
   * The claim's token is 0 while it is being added.
   */
  readonly sole?: Renewal;
  /** Claims that were admitted, and so stay admitted. Only their own rows are read, for `found`. */
  readonly peek: readonly Renewal[];
}

/** Takes effect in this order. `removed` lists the withdrawals that found their claim live. */
export interface Change extends Reading {
  readonly withdrawals: readonly ClaimRef[];
  /** The withdrawals are of other providers' claims, whose owners must be told. */
  readonly evicting: boolean;
  /** Keys under which a withdrawal may let another provider in. */
  readonly leaving?: readonly string[];
  /** Keys whose lapsed claims are deleted. */
  readonly prune: readonly string[];
  /** One that is already there keeps its token. One that does not `queue` stays only if it is admitted. */
  readonly adds: readonly NewClaim[];
}

export type OnRemoved = (ids: readonly string[]) => void;

export const NO_CHANGE: Change = {
  withdrawals: [],
  evicting: false,
  prune: [],
  adds: [],
  look: [],
  peek: [],
};

export interface ClaimRef {
  readonly key: string;
  readonly id: string;
}

export interface Renewal extends ClaimRef {
  readonly token: number;
}

/** Where a claim waits. */
export interface Place extends Renewal {
  readonly permits: number;
  /** About how many wait ahead of it. */
  readonly waitersAhead: number;
  /** The claim directly ahead. */
  readonly ahead: { readonly id: string; readonly token: number; readonly permits?: number } | undefined;
}

/**
 * A row is admitted if, over it and all rows ahead, `sum(coalesce(weight, 1)) <= min(coalesce(permits, capacity))`.
 * 0.1.0 knows only `capacity`, and shares only among equal ones. So a weighted claim has a capacity of 1.
 */
export interface NewClaim extends ClaimRef {
  readonly mode: LockMode;
  readonly capacity: number;
  /** Both null unless the weight is above 1. */
  readonly permits: number | null;
  readonly weight: number | null;
  /** Percent-encoded, as `owner` is: up to 768 characters. */
  readonly label: string | null;
  readonly owner: string;
  readonly since: number;
  readonly queue: boolean;
}

/** Gives the live claim with `id` and `token` the id `to`, this owner, and a lease that ends after `ms`. */
export interface Transfer extends Renewal {
  readonly to: string;
  readonly owner: string;
  readonly ms: number;
  /**
   * Detaching notes in the row which hold-off was the latest. If there has been another since, adopting deletes the
   * row and fails.
   */
  readonly adopting: boolean;
}

export interface Outcome {
  /** The queues of `look`, in no order. */
  readonly rows: readonly QueueRow[];
  /** The ids of `peek` that are live, with their token. */
  readonly found?: readonly string[];
  /** For how many ms the server grants nothing. */
  readonly holdOff: number;
  readonly holdOffReason?: string;
}

/**
 * `permits` is `coalesce(permits, capacity)`. `left` is what remains of the lease in ms. It has lapsed unless that is
 * positive.
 */
export type QueueRow = [
  key: string,
  id: string,
  token: number,
  permits: number,
  left: number,
  weight?: number | null,
  /** Of a row that stands for many, where the dialect counts them. */
  count?: number,
];

export type DetailRow = [
  key: string,
  id: string,
  mode: LockMode,
  permits: number,
  owner: string,
  since: number,
  left: number,
  token?: number,
  weight?: number | null,
  label?: string | null,
];

export type MarkRow = [key: string, left: number];
