import type { Call } from '../api/call.js';
import type { Hold } from '../api/hold.js';
import type { LockMode } from '../api/types.js';
import type { Claim, Lease, Request } from '../store/contract.js';
import type { Timer } from '../util/clock.js';
import type { Caller } from './caller.js';
import type { Lane } from './lane.js';

/**
 * - `unsent`: only in memory.
 * - `adding`: sent at least once, so it may be in the store.
 * - `waiting`: in the store, behind another claim.
 * - `granted`: admitted, but not delivered until its lease has enough time left.
 * - `held`: delivered.
 * - `leaving`: being withdrawn.
 */
export type ClaimState = 'unsent' | 'adding' | 'waiting' | 'granted' | 'held' | 'leaving' | 'ended';

/** No state comes twice: a claim that lapses is replaced, never revived. */
const NEXT: Record<ClaimState, readonly ClaimState[]> = {
  unsent: ['adding', 'ended'],
  adding: ['waiting', 'granted', 'leaving', 'ended'],
  waiting: ['granted', 'leaving'],
  granted: ['held', 'leaving'],
  held: ['leaving'],
  leaving: ['ended'],
  ended: [],
};

/** The share of a lease that is never relied on. It covers clock drift, and timers that fire late. */
export const MARGIN = 0.1;

export class LiveClaim implements Claim {
  readonly id: string;
  readonly name: string;
  readonly mode: LockMode;
  readonly permits: number | undefined;
  readonly owner: string;
  readonly since = Date.now();
  readonly queue: boolean;
  readonly lane: Lane;
  token: number | undefined;
  /** A grant that overtook the reply to `add`. It counts only if that reply has the same token. */
  pushedToken: number | undefined;
  /** Until when the store is certain to keep the claim, on the monotonic clock. */
  deadline = -Infinity;

  caller: Caller | undefined;
  hold: Hold | undefined;
  /** The claim directly behind it in the store, if that is also this provider's. */
  successor: LiveClaim | undefined;
  /** Told once the claim has ended, with whether a withdrawal sent only once found it gone. */
  onEnd: ((wasGone: boolean) => void) | undefined;
  /** The next check or retry. */
  timer: Timer | undefined;
  /** Failed requests since the last answer. */
  failures = 0;
  withdrawalsSent = 0;
  leftAt = 0;
  /** Whether it is in its lane's queue, and in a batch. Both can be true. */
  queued = false;
  inFlight = false;

  #state: ClaimState = 'unsent';

  constructor(id: string, call: Call, owner: string, queue: boolean, lane: Lane) {
    this.id = id;
    this.name = call.name;
    this.mode = call.mode;
    this.permits = call.permits;
    this.owner = owner;
    this.queue = queue;
    this.lane = lane;
  }

  get state(): ClaimState {
    return this.#state;
  }

  /** The store has answered for it, and we still want it. */
  get stored(): boolean {
    return this.#state === 'waiting' || this.#state === 'granted' || this.#state === 'held';
  }

  /** What there is to ask the store now. */
  get op(): Request['op'] | undefined {
    if (this.#state === 'unsent' || this.#state === 'adding') return 'add';
    if (this.#state === 'leaving') return 'withdraw';
    return this.#state === 'ended' ? undefined : 'check';
  }

  moveTo(state: ClaimState): void {
    if (!NEXT[this.#state].includes(state))
      throw new Error(`A claim cannot go from ${this.#state} to ${state}`);
    this.#state = state;
    this.timer?.cancel();
    this.timer = undefined;
  }

  /** Replies come in any order, so a deadline never moves back. */
  extendLease({ from, ttl }: Lease): void {
    this.deadline = Math.max(this.deadline, from + ttl * (1 - MARGIN));
  }
}
