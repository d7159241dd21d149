import type { Answer, HoldOff, Lease, LockMode, Request, Sharing } from '../store/contract.js';
import type { Timer } from '../util/clock.js';
import type { LockError } from '../util/errors.js';
import type { Batchable, Batcher } from './batcher.js';

/**
 * - `unsent`: only in memory.
 * - `adding`: sent at least once, so it may be in the store.
 * - `adopting`: it is about to take a detached claim's place.
 * - `waiting`: in the store, behind another claim.
 * - `granted`: admitted, but not delivered until its lease has enough time left.
 * - `held`: delivered.
 * - `leaving`: being withdrawn.
 */
export type ClaimState =
  | 'unsent'
  | 'adding'
  | 'adopting'
  | 'waiting'
  | 'granted'
  | 'held'
  | 'leaving'
  | 'ended';

/** No state comes twice: a claim that lapses is replaced, never revived. */
const NEXT: Record<ClaimState, readonly ClaimState[]> = {
  unsent: ['adding', 'adopting', 'ended'],
  adding: ['waiting', 'granted', 'leaving', 'ended'],
  adopting: ['waiting', 'leaving'],
  waiting: ['granted', 'leaving'],
  granted: ['held', 'leaving'],
  held: ['leaving'],
  leaving: ['ended'],
  ended: [],
};

/** The share of a lease that is never relied on. It covers clock drift, and timers that fire late. */
export const MARGIN = 0.1;

export const OVER_MAX_HOLD = 'it was held for longer than maxHold';

/** All that a holder sees of its claim. */
export interface Grant extends Sharing {
  readonly id: string;
  readonly name: string;
  readonly deliveredAt: number;
  /** Until when the store is certain to keep the claim, on the monotonic clock. */
  readonly deadline: number;
  /** For an engine on another thread, which can end the hold at its `maxHold` while this one is blocked. */
  endBy?(time: number): void;
}

/** Is told what becomes of a claim after its delivery. */
export interface Holder {
  lose(why: string, cause?: LockError): void;
  /** The deadline has come. `cause` is why renewals failed. */
  expire(cause?: LockError): void;
  warnOfDeadline(): void;
  /** The deadline may have moved on. */
  renewed?(): void;
}

/** Is told what becomes of a claim before its delivery. */
export interface Waiter {
  /** Its signal has aborted, though its own listener may not have run yet. */
  readonly isCancelled?: boolean;
  /** Admitted, with enough of its lease left to use. */
  ready(grant: Grant, token: number): Holder;
  /** The store says that it must wait, in the queue if the claim is `stored`. */
  busy(answer: HoldOff, sentAt: number): void;
  /** It lapsed or was evicted, and is being withdrawn. */
  gone(): void;
  trouble(error: unknown): void;
}

/** A claim that this provider made. It writes its own state, deadline and timer, and `Claims` writes the rest. */
export class LiveClaim implements Batchable, Grant {
  readonly id: string;
  readonly name: string;
  readonly mode: LockMode;
  readonly permits: number | undefined;
  readonly weight: number | undefined;
  readonly label: string | undefined;
  readonly owner: string;
  readonly since = Date.now();
  readonly queue: boolean;
  readonly batcher: Batcher<LiveClaim>;
  readonly transit: Batchable['transit'] = { lane: undefined, flying: undefined, sentAt: 0 };
  deadline = -Infinity;
  /** From when its latest lease counts. */
  leasedAt = -Infinity;
  /** The lease of its latest answer, if a later proof of the server can add to it. */
  #unproven: Lease | undefined;
  #state: ClaimState = 'unsent';
  /** The next check or retry. */
  #timer: Timer | undefined;

  token: number | undefined;
  /** A grant that overtook the reply to `add`. It counts only if that reply has the same token. */
  pushedToken: number | undefined;
  /** The store's last answer was a hold-off, so neither a push nor its predecessor may admit it. */
  heldOff = false;
  waiter: Waiter | undefined;
  holder: Holder | undefined;
  deliveredAt = Infinity;
  /** When its withdrawal first failed. */
  stuckSince: number | undefined;
  /** The claim directly behind it in the store, if that is also this provider's. */
  successor: LiveClaim | undefined;
  /** It last waited behind another provider's claim, so its grant begins a turn of this provider. */
  beginsTurn = false;
  /** It was handed the lock by its predecessor, and the store has not yet shown that this was right. */
  unconfirmed = false;
  /** Told once the claim has ended, with whether its withdrawal showed that it had been lost. */
  onEnd: ((wasGone: boolean) => void) | undefined;
  /** Failed requests since the last answer. */
  failures = 0;
  withdrawalsSent = 0;
  wasRenewed = false;

  constructor(id: string, asked: Asked, owner: string, queue: boolean, batcher: Batcher<LiveClaim>) {
    this.id = id;
    this.name = asked.name;
    this.mode = asked.mode;
    this.permits = asked.permits;
    this.weight = asked.weight;
    this.label = asked.label;
    this.owner = owner;
    this.queue = queue;
    this.batcher = batcher;
  }

  get state(): ClaimState {
    return this.#state;
  }

  /** The store has answered for it, and we still want it. */
  get stored(): boolean {
    return this.#state === 'waiting' || this.#state === 'granted' || this.#state === 'held';
  }

  get op(): Request['op'] | undefined {
    if (this.#state === 'unsent' || this.#state === 'adding') return 'add';
    if (this.#state === 'leaving') return 'withdraw';
    return this.#state === 'ended' || this.#state === 'adopting' ? undefined : 'check';
  }

  moveTo(state: ClaimState): void {
    if (!NEXT[this.#state].includes(state))
      throw new Error(`A claim cannot go from ${this.#state} to ${state}`);
    this.#state = state;
    this.setTimer(undefined);
  }

  setTimer(timer: Timer | undefined): void {
    this.#timer?.cancel();
    this.#timer = timer;
  }

  extendLease(lease: Lease): void {
    if (lease.fromNow) this.#unproven = lease;
    this.#countFrom(lease.from, lease.ttl);
  }

  /** After a new proof of the server. False if that has given it no more time. */
  rereadLease(): boolean {
    const [lease, before] = [this.#unproven, this.deadline];
    if (lease?.fromNow) this.#countFrom(lease.fromNow(), lease.ttl);
    return this.deadline > before;
  }

  /** Replies come in any order, so a deadline never moves back. */
  #countFrom(from: number, ttl: number): void {
    this.leasedAt = Math.max(this.leasedAt, from);
    this.deadline = Math.max(this.deadline, from + ttl * (1 - MARGIN));
  }
}

export type Asked = Sharing & { readonly name: string; readonly label?: string };
/** A claim as all but `Claims` see it. */
export type ClaimView = Readonly<Omit<LiveClaim, 'moveTo' | 'setTimer' | 'extendLease' | 'rereadLease'>>;
export type Waiting = Extract<Answer, { state: 'waiting' }>;
