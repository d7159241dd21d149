import type { Call } from '../api/call.js';
import type { Events } from '../api/events.js';
import type { Settings } from '../kit/settings.js';
import type { Answer, Request } from '../store/contract.js';
import type { Clock } from '../util/clock.js';
import { refused } from '../util/errors.js';
import { LiveClaim } from './claim.js';
import { Lane, type LaneListener } from './lane.js';
import type { Link } from './link.js';
import { Watchdog } from './watchdog.js';

/** What becomes of a claim that is not yet delivered. */
export interface WaitListener {
  /** Admitted, with enough of its lease left to use. */
  ready(claim: LiveClaim, token: number): void;
  /** The store says that it must wait, in the queue if `claim.stored`. */
  busy(claim: LiveClaim, holdOff: number, sentAt: number): void;
  /** It lapsed or was evicted. */
  gone(claim: LiveClaim): void;
  trouble(claim: LiveClaim, error: unknown): void;
}

/** How often a waiter is checked unasked, which bounds the cost of a lost wake-up. */
const RECHECK = 1000;
/** A grant with less than this share of the ttl left is renewed before it is delivered. */
const USABLE = 1 / 5;

/** Moves each of a provider's claims through its states as the store answers. */
export class Claims implements LaneListener {
  /** The ids of released claims that the store may still show ahead of a successor that already holds. */
  readonly handedOver = new Set<string>();
  readonly #all = new Map<string, LiveClaim>();
  readonly #lanes = new Map<number, Lane>();
  readonly #link: Link;
  readonly #clock: Clock;
  readonly #settings: Settings;
  readonly #clientId: string;
  readonly #listener: WaitListener;
  readonly #watchdog: Watchdog;
  #serial = 0;
  #onEmpty: (() => void) | undefined;

  constructor(
    link: Link,
    clock: Clock,
    settings: Settings,
    events: Events,
    clientId: string,
    listener: WaitListener,
  ) {
    this.#link = link;
    this.#clock = clock;
    this.#settings = settings;
    this.#clientId = clientId;
    this.#listener = listener;
    this.#watchdog = new Watchdog(this.#all, link, clock, settings, events, (claim, answer, sentAt) =>
      this.answered(claim, 'renew', answer, sentAt),
    );
  }

  get all(): ReadonlyMap<string, LiveClaim> {
    return this.#all;
  }

  laneOf(name: string): Lane {
    const partition = this.#link.store.partition?.(name) ?? 0;
    let lane = this.#lanes.get(partition);
    if (lane === undefined) {
      lane = new Lane(this.#link, this.#clock, this);
      this.#lanes.set(partition, lane);
    }
    return lane;
  }

  add(call: Call, queue: boolean, lane: Lane): LiveClaim {
    const id = `${this.#clientId}-${(this.#serial++).toString(36)}`;
    const claim = new LiveClaim(id, call, this.#settings.owner, queue, lane);
    this.#all.set(id, claim);
    if (this.#all.size === 1) this.#watchdog.holdProcess(true);
    lane.push(claim);
    return claim;
  }

  withdraw(claim: LiveClaim, onEnd?: LiveClaim['onEnd']): void {
    claim.caller = undefined;
    claim.hold = undefined;
    claim.successor = undefined;
    claim.onEnd = onEnd;
    if (claim.state === 'unsent') this.#end(claim, false);
    else {
      claim.moveTo('leaving');
      claim.leftAt = this.#clock.now();
      claim.lane.push(claim);
    }
  }

  /**
   * Withdraws a hold that was certain until now. Nothing is ahead of an exclusive holder, and nobody can get
   * between it and its successor, so that one need not wait for the store to hear.
   */
  release(claim: LiveClaim, onEnd: LiveClaim['onEnd']): void {
    const { successor } = claim;
    this.withdraw(claim, onEnd);
    const token = successor?.token;
    if (claim.mode !== 'exclusive' || token === undefined) return;
    this.handedOver.add(claim.id);
    // Deferred, so that the withdrawal is on its way before the successor's work begins.
    this.#clock.defer(() => this.grant(successor, token));
  }

  wake(claim: LiveClaim | undefined): void {
    if (claim?.stored || claim?.state === 'adding') claim.lane.push(claim);
  }

  evicted(claim: LiveClaim | undefined): void {
    if (claim?.stored) this.#gone(claim);
    else this.wake(claim);
  }

  grant(claim: LiveClaim | undefined, token: number): void {
    if (claim?.state === 'adding') claim.pushedToken = token;
    else if (claim?.state === 'waiting' && claim.token === token) this.#admit(claim, token);
  }

  answered(claim: LiveClaim, op: Request['op'] | 'renew', answer: Answer, sentAt: number): void {
    if (claim.state === 'ended') return;
    if (op === 'withdraw') this.#end(claim, answer.state !== 'withdrawn' && claim.withdrawalsSent === 1);
    else if (op === 'add' && answer.state === 'busy') {
      this.#end(claim, false);
      this.#listener.busy(claim, answer.holdOff ?? 0, sentAt);
    } else if (claim.state === 'leaving') return;
    else if (
      (answer.state !== 'granted' && answer.state !== 'waiting') ||
      (op !== 'add' && answer.token !== claim.token)
    ) {
      this.#gone(claim);
    } else {
      claim.token = answer.token;
      if (op !== 'check') claim.extendLease(answer.lease ?? { from: sentAt, ttl: this.#link.ttl });
      // A holder that is told "waiting" still holds: after a crash, a claim released ahead of it can come back.
      if (claim.state === 'held') return;
      if (answer.state === 'granted' || claim.state === 'granted' || claim.pushedToken === answer.token) {
        this.#admit(claim, answer.token);
      } else this.#wait(claim, answer, sentAt);
    }
  }

  failed(claim: LiveClaim, error: unknown): void {
    if (claim.caller) this.#listener.trouble(claim, error);
    // By now a lease of its own has run out. Under a shared one, `keepAlive` removes what core has forgotten.
    else if (claim.state === 'leaving' && this.#clock.now() - claim.leftAt > this.#link.ttl)
      this.#end(claim, false);
  }

  /** Gives withdrawals one `timeout` to land, then forgets everything. */
  async close(): Promise<void> {
    if (this.#all.size > 0 && this.#link.isOpen) {
      await new Promise<void>((resolve) => {
        const timer = this.#clock.after(this.#settings.timeout, resolve);
        this.#onEmpty = () => {
          timer.cancel();
          resolve();
        };
      });
    }
    for (const claim of this.#all.values()) this.#end(claim, false);
    for (const lane of this.#lanes.values()) lane.stop();
    this.#watchdog.stop();
  }

  #gone(claim: LiveClaim): void {
    if (claim.hold)
      claim.hold.lose('its claim is gone from the backend (evicted, expired, or lost in a restart)');
    else this.#listener.gone(claim);
  }

  #wait(claim: LiveClaim, answer: Answer & { state: 'waiting' }, sentAt: number): void {
    const { holdOff = 0, recheckIn = RECHECK, behind } = answer;
    const ahead = behind === undefined || holdOff > 0 ? undefined : this.#all.get(behind);
    if (ahead) ahead.successor = claim;
    if (claim.state === 'adding') claim.moveTo('waiting');
    claim.timer?.cancel();
    claim.timer = this.#clock.after(Math.min(RECHECK, recheckIn, holdOff || RECHECK), () => this.wake(claim));
    this.#listener.busy(claim, holdOff, sentAt);
  }

  #admit(claim: LiveClaim, token: number): void {
    if (claim.state !== 'granted') claim.moveTo('granted');
    const fence = token + this.#settings.tokenOffset;
    if (!Number.isSafeInteger(fence)) {
      this.#listener.trouble(claim, refused('The token is not a safe integer. Lower tokenOffset.'));
    } else if (claim.deadline - this.#clock.now() < this.#link.ttl * USABLE) {
      this.#watchdog.hurry();
      this.#listener.trouble(
        claim,
        new Error('its grant came with too little of the ttl left, and was not renewed in time'),
      );
    } else {
      claim.moveTo('held');
      this.#watchdog.guard(claim);
      this.#listener.ready(claim, fence);
    }
  }

  #end(claim: LiveClaim, wasGone: boolean): void {
    claim.moveTo('ended');
    this.#all.delete(claim.id);
    this.handedOver.delete(claim.id);
    claim.onEnd?.(wasGone);
    if (this.#all.size > 0) return;
    this.#watchdog.holdProcess(false);
    this.#onEmpty?.();
  }
}
