import type { Settings } from '../kit/settings.js';
import { within } from '../kit/silence.js';
import type { Answer, Request } from '../store/contract.js';
import { ChurningMap, type ReadonlyChurningMap } from '../util/churning-map.js';
import { atMost, type Clock } from '../util/clock.js';
import { NotNow, PassingFault, refused } from '../util/errors.js';
import { Batcher, type BatchListener } from './batcher.js';
import {
  type Asked,
  type ClaimState,
  type ClaimView,
  LiveClaim,
  type Waiter,
  type Waiting,
} from './claim.js';
import { claimIdOf, clientIdOf } from './claim-ids.js';
import type { Endings } from './endings.js';
import type { Emit } from './events.js';
import type { Gateway } from './gateway.js';
import type { PauseMeter } from './pause-meter.js';
import { withdrawalPatience } from './verdict.js';
import { Watchdog } from './watchdog.js';

/** How often a waiter is checked unasked, which bounds the cost of a lost wake-up. */
const RECHECK = 1000;
/** A grant with less than this share of the ttl left is renewed before it is delivered. */
const USABLE = 1 / 5;

/** Moves each of a provider's claims through its states as the store answers. Others name a claim by its id. */
export class Claims implements BatchListener<LiveClaim> {
  readonly #all = new ChurningMap<string, LiveClaim>();
  readonly #handedOver = new Set<string>();
  readonly #batchers = new Map<number, Batcher<LiveClaim>>();
  readonly #gateway: Gateway;
  readonly #clock: Clock;
  readonly #settings: Settings;
  readonly #clientId: string;
  readonly #watchdog: Watchdog;
  readonly #endings: Endings;
  #serial = 0;
  #unsent = 0;
  #stored = 0;
  #onEmpty: (() => void) | undefined;

  constructor(
    gateway: Gateway,
    clock: Clock,
    settings: Settings,
    pauses: PauseMeter,
    endings: Endings,
    emit: Emit,
    clientId: string,
  ) {
    this.#gateway = gateway;
    this.#clock = clock;
    this.#settings = settings;
    this.#clientId = clientId;
    this.#endings = endings;
    this.#watchdog = new Watchdog(this, gateway, clock, settings, pauses, emit);
  }

  get all(): ReadonlyChurningMap<string, ClaimView> {
    return this.#all;
  }

  /** The ids of released claims that the store may still show ahead of a successor that already holds. */
  get handedOver(): ReadonlySet<string> {
    return this.#handedOver;
  }

  /** Others may enter beside a shared successor, so only an exclusive one counts. */
  isHandedOn(id: string): boolean {
    return this.#handedOver.has(id) && this.#all.get(id)?.successor?.mode === 'exclusive';
  }

  /** This provider's claim, if it is the one that a store has read back. */
  own(storedId: string): ClaimView | undefined {
    return this.#all.get(claimIdOf(storedId));
  }

  /** Whether a claim that a store has read back is this provider's, and no caller holds it. */
  isOwnWaiter(storedId: string): boolean {
    return clientIdOf(storedId) === this.#clientId && !this.own(storedId)?.holder;
  }

  batcherOf(name: string): Batcher<LiveClaim> {
    const partition = this.#gateway.store.partition?.(name) ?? 0;
    let batcher = this.#batchers.get(partition);
    if (batcher === undefined) {
      batcher = new Batcher(this.#gateway, this.#clock, this);
      this.#batchers.set(partition, batcher);
    }
    return batcher;
  }

  add(
    asked: Asked,
    queue: boolean,
    batcher: Batcher<LiveClaim>,
    waiter: Waiter,
    goesFirst = false,
  ): ClaimView {
    const claim = this.#create(asked, queue, batcher, waiter);
    batcher.push(claim, goesFirst);
    return claim;
  }

  /** A claim that is to take the place of the detached one with this token. Nothing is sent for it until `adopted`. */
  expect(asked: Asked, token: number, waiter: Waiter): ClaimView {
    if (!this.#hasRoom()) throw this.#overloaded();
    const claim = this.#create(asked, true, this.batcherOf(asked.name), waiter);
    claim.token = token;
    this.#move(claim, 'adopting');
    return claim;
  }

  adopted(id: string): void {
    const claim = this.#all.get(id);
    if (claim) this.#move(claim, 'waiting');
    this.#watchdog.hurry();
  }

  withdraw(id: string, onEnd?: LiveClaim['onEnd']): void {
    const claim = this.#all.get(id);
    if (claim === undefined) onEnd?.(false);
    else if (claim.state !== 'leaving') this.#withdraw(claim, onEnd);
    else if (onEnd) {
      const earlier = claim.onEnd;
      claim.onEnd = (wasGone) => {
        earlier?.(wasGone);
        onEnd(wasGone);
      };
    }
  }

  /**
   * For a call that is about to reject. Its process may be frozen or gone a moment later, so this calls back
   * once the claim has left the store, unless the store is failing or slow. `limit` is for a call that is in a hurry.
   */
  abandon(id: string, onDone: () => void, limit?: number): void {
    const { token, batcher } = this.#all.get(id) ?? {};
    // A store that has taken this claim and now puts off others may well take its withdrawal.
    const failing = batcher?.error !== undefined && !(token !== undefined && batcher.error instanceof NotNow);
    const ended = new Promise((resolve) => this.withdraw(id, resolve));
    const patience = withdrawalPatience(this.#settings.timeout);
    if (failing) onDone();
    else if (limit !== undefined) void atMost(limit, ended, this.#clock).then(onDone);
    else within(patience, ended, undefined, this.#clock).then(onDone, onDone);
  }

  /** Withdraws a hold that was certain until now, and hands the lock on if it can. */
  release(id: string, onEnd: LiveClaim['onEnd']): void {
    const claim = this.#all.get(id);
    const successor = claim?.mode === 'exclusive' ? claim.successor : undefined;
    this.withdraw(id, onEnd);
    if (claim === undefined || successor === undefined) return;
    claim.successor = successor;
    if (claim.beginsTurn && this.#gateway.store.batching.byTurn)
      claim.batcher.turns.begin(claim.name, claim.deliveredAt);
    if (!claim.unconfirmed) this.#handOff(claim);
  }

  /** Asks the store where the claim stands. */
  wake(id: string): void {
    const claim = this.#all.get(id);
    if (claim?.stored || claim?.state === 'adding') claim.batcher.push(claim);
  }

  evicted(id: string): void {
    const claim = this.#all.get(id);
    if (claim?.stored) this.#gone(claim);
    else this.wake(id);
  }

  grant(id: string, token: number): void {
    const claim = this.#all.get(id);
    if (claim?.state === 'adding') claim.pushedToken = token;
    else if (claim?.token !== token) return;
    else if (claim.heldOff) this.wake(id);
    else if (claim.state === 'waiting') this.#admit(claim, token);
    else this.#confirm(claim);
  }

  withdrawn(id: string, wasLive: boolean): void {
    const claim = this.#all.get(id);
    if (claim?.transit.flying === 'withdraw') this.#withdrawn(claim, wasLive, claim.transit.sentAt);
  }

  renewed(id: string, answer: Answer, sentAt: number): void {
    const claim = this.#all.get(id);
    if (claim === undefined) return;
    claim.wasRenewed = true;
    claim.batcher.noteAlive();
    this.answered(claim, 'renew', answer, sentAt);
  }

  proven(): void {
    this.#watchdog.proven();
    for (const claim of this.#all.values()) {
      if (!claim.stored || !claim.rereadLease()) continue;
      if (claim.state === 'granted') this.#admit(claim, claim.token as number);
      else claim.holder?.renewed?.();
    }
  }

  hasOneClaim(): boolean {
    return this.#all.size === 1;
  }

  isBehind(): boolean {
    return this.#endings.areBehind;
  }

  /** At the capacity they are not held, but refused. */
  holdAdds(batcher: Batcher<LiveClaim>): number | undefined {
    const isHeld = this.#stored >= this.#watchdog.shownTo(batcher) && this.#hasRoom();
    return isHeld ? this.#watchdog.measure(batcher) : undefined;
  }

  resumeAdds(): void {
    for (const batcher of this.#batchers.values()) batcher.resume();
  }

  maySend(claim: LiveClaim): boolean {
    // An add that is repeated counts already, but any number of them can have failed while there was no limit.
    if (claim.state === 'adding') return this.#stored < this.#watchdog.capacity;
    return claim.state !== 'unsent' || this.#hasRoom();
  }

  refuse(claims: readonly LiveClaim[]): void {
    const error = this.#overloaded();
    for (const claim of claims)
      this.#endings.run(() => claim.op === 'add' && this.failed(claim, error, true));
  }

  sending(claim: LiveClaim, op: Request['op']): void {
    if (op === 'withdraw') claim.withdrawalsSent++;
    if (claim.state === 'unsent') this.#move(claim, 'adding');
  }

  answered(claim: LiveClaim, op: Request['op'] | 'renew', answer: Answer, sentAt: number): void {
    claim.failures = 0;
    if (claim.state === 'ended') return;
    if (answer.state === 'granted' && answer.token === claim.token) this.#confirm(claim);
    if (op === 'withdraw') this.#withdrawn(claim, answer.state === 'withdrawn', sentAt);
    else if (op === 'add' && answer.state === 'busy') {
      this.#end(claim, false);
      claim.waiter?.busy(answer, sentAt);
    } else if (claim.state === 'leaving') return;
    else if (
      (answer.state !== 'granted' && answer.state !== 'waiting') ||
      (op !== 'add' && answer.token !== claim.token)
    ) {
      this.#gone(claim);
    } else {
      claim.token = answer.token;
      if (op !== 'check') claim.extendLease(answer.lease ?? { from: sentAt, ttl: this.#gateway.ttl });
      claim.holder?.renewed?.();
      // A holder that is told "waiting" still holds: after a crash, a claim released ahead of it can come back.
      if (claim.state === 'held') return;
      claim.heldOff = answer.state === 'waiting' && Boolean(answer.holdOff);
      // An earlier grant came from a server that has been replaced since, and may have gone to another as well.
      if (claim.heldOff) claim.pushedToken = undefined;
      if (claim.heldOff && claim.state === 'granted') this.#gone(claim);
      else if (answer.state === 'granted' || claim.state === 'granted' || claim.pushedToken === answer.token)
        this.#admit(claim, answer.token);
      else this.#wait(claim, answer, sentAt);
    }
  }

  failed(claim: LiveClaim, error: unknown, alone: boolean): void {
    if (claim.waiter) claim.waiter.trouble(error);
    else if (claim.state === 'leaving') {
      claim.stuckSince ??= this.#clock.now();
      // By then a lease of its own has run out. Under a shared one, `keepAlive` removes what core has forgotten.
      if (this.#clock.now() - claim.stuckSince > this.#gateway.ttl) this.#end(claim, false);
    }
    if (!alone || claim.state === 'ended') return;
    claim.setTimer(this.#clock.after(this.#gateway.pause(claim.failures++), () => claim.batcher.push(claim)));
  }

  /** Gives withdrawals one `timeout` to land, then forgets everything. */
  async close(): Promise<void> {
    if (this.#all.size > 0 && this.#gateway.isOpen) {
      const empty = new Promise<void>((resolve) => {
        this.#onEmpty = resolve;
      });
      await within(this.#settings.timeout, empty, undefined, this.#clock).catch(() => {});
    }
    for (const claim of this.#all.values()) this.#end(claim, false);
    for (const batcher of this.#batchers.values()) batcher.stop();
    this.#watchdog.stop();
  }

  #hasRoom(): boolean {
    return this.#all.size - this.#unsent < this.#watchdog.capacity;
  }

  #overloaded(): Error {
    const what = `This provider has ${this.#all.size - this.#unsent} claims, and could not renew more in time`;
    return new PassingFault('LOCK_UNAVAILABLE', `${what}. Hold fewer locks at once, or raise ttl.`);
  }

  #create(asked: Asked, queue: boolean, batcher: Batcher<LiveClaim>, waiter: Waiter): LiveClaim {
    const id = `${this.#clientId}-${(this.#serial++).toString(36)}`;
    const claim = new LiveClaim(id, asked, this.#settings.owner, queue, batcher);
    claim.waiter = waiter;
    this.#all.set(id, claim);
    this.#unsent++;
    if (this.#all.size === 1) this.#watchdog.holdProcess(true);
    return claim;
  }

  #move(claim: LiveClaim, state: ClaimState): void {
    const wasUnsent = claim.state === 'unsent';
    const wasStored = claim.stored;
    claim.moveTo(state);
    if (wasUnsent) this.#unsent--;
    if (claim.stored !== wasStored) this.#stored += wasStored ? -1 : 1;
  }

  /**
   * Nothing is ahead of an exclusive holder, and nobody can get between it and its successor. So the successor
   * need not wait for the store to hear of the release. But the holder may have been evicted without knowing,
   * and the successor after it. To keep that from costing more than one grant:
   *
   * 1. A claim that was handed the lock is `unconfirmed`, and hands it to nobody.
   * 2. It is confirmed when the store says that it is admitted, or that its predecessor was live until withdrawn.
   * 3. If the predecessor turns out to be gone, the store is asked about it at once.
   */
  #handOff(claim: LiveClaim): void {
    const { successor } = claim;
    if (claim.state !== 'leaving' || successor?.state !== 'waiting' || successor.heldOff) return;
    if (successor.waiter?.isCancelled) return;
    this.#handedOver.add(claim.id);
    successor.unconfirmed = true;
    this.#admit(successor, successor.token as number);
  }

  #confirm(claim: LiveClaim): void {
    if (!claim.unconfirmed) return;
    claim.unconfirmed = false;
    // Deferred, since the rest of the same reply may show that this claim is gone.
    if (claim.state === 'leaving') this.#clock.defer(() => this.#handOff(claim));
  }

  #withdrawn(claim: LiveClaim, wasLive: boolean, sentAt: number): void {
    const { successor } = claim;
    if (!successor?.stored && !this.#handedOver.has(claim.id)) claim.batcher.turns.end(claim.name);
    // A withdrawal that was sent twice finds its claim gone the second time. So does one that a blocked event
    // loop kept back until the lease was over. Neither shows that the claim was lost before its release.
    this.#end(claim, !wasLive && claim.withdrawalsSent === 1 && sentAt < claim.deadline);
    if (successor === undefined) return;
    if (wasLive) this.#confirm(successor);
    else this.wake(successor.id);
  }

  #gone(claim: LiveClaim): void {
    const { holder, waiter } = claim;
    if (holder) holder.lose('its claim is gone from the backend (evicted, expired, or lost in a restart)');
    else {
      this.#withdraw(claim, undefined);
      waiter?.gone();
    }
  }

  #wait(claim: LiveClaim, answer: Waiting, sentAt: number): void {
    const { holdOff = 0, recheckIn = RECHECK, behind } = answer;
    const ahead = behind === undefined ? undefined : this.#all.get(behind);
    if (ahead?.stored) ahead.successor = claim;
    claim.beginsTurn = behind === undefined || clientIdOf(behind) !== this.#clientId;
    if (claim.state === 'adding') this.#move(claim, 'waiting');
    const pause = Math.min(RECHECK, recheckIn, holdOff || RECHECK);
    claim.setTimer(this.#clock.after(pause, () => this.wake(claim.id)));
    claim.waiter?.busy(answer, sentAt);
  }

  #admit(claim: LiveClaim, token: number): void {
    if (claim.state !== 'granted') this.#move(claim, 'granted');
    const { waiter } = claim;
    const fence = token + this.#settings.tokenOffset;
    const now = this.#clock.now();
    if (!Number.isSafeInteger(fence)) {
      waiter?.trouble(refused('The token is not a safe integer. Lower tokenOffset.'));
    } else if (claim.deadline - now < this.#gateway.ttl * USABLE) {
      this.#watchdog.hurry();
      waiter?.trouble(
        new Error('its grant came with too little of the ttl left, and was not renewed in time'),
      );
    } else {
      this.#move(claim, 'held');
      claim.deliveredAt = now;
      claim.waiter = undefined;
      this.#watchdog.guard(claim.deadline, now);
      claim.holder = waiter?.ready(claim, fence);
    }
  }

  #withdraw(claim: LiveClaim, onEnd: LiveClaim['onEnd']): void {
    claim.waiter = undefined;
    claim.holder = undefined;
    claim.successor = undefined;
    claim.onEnd = onEnd;
    if (claim.state === 'unsent') this.#end(claim, false);
    else {
      this.#move(claim, 'leaving');
      claim.batcher.push(claim);
    }
  }

  #end(claim: LiveClaim, wasGone: boolean): void {
    this.#move(claim, 'ended');
    claim.successor = undefined;
    this.#all.delete(claim.id);
    // It is nearly always empty, and this runs for every claim.
    if (this.#handedOver.size > 0) this.#handedOver.delete(claim.id);
    claim.onEnd?.(wasGone);
    if (this.#all.size > 0) return;
    this.#watchdog.holdProcess(false);
    this.#onEmpty?.();
  }
}
