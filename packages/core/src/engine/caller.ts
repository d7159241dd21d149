import type { HoldOff, StoredClaim } from '../store/contract.js';
import { onAbort } from '../util/abort.js';
import type { Clock, Timer } from '../util/clock.js';
import { LockError, NotNow, toLockError } from '../util/errors.js';
import type { Place } from '../util/fifo.js';
import { type BusyEnding, endBusy } from './busy-ending.js';
import type { CallQueue, QueuedCall } from './call-queue.js';
import type { Asked, ClaimView, Grant, Holder, Waiter } from './claim.js';
import type { Claims } from './claims.js';
import type { Due } from './deadlines.js';
import type { Endings } from './endings.js';
import type { Errands } from './errands.js';
import type { Gateway } from './gateway.js';
import type { PauseMeter } from './pause-meter.js';
import type { Pressure } from './pressure.js';
import { endingCost, type Step, spentBy, waitLeft } from './step.js';
import {
  deadlineOf,
  decide,
  givesUpAt,
  LEAVING,
  LINGERING,
  reconsider,
  type Situation,
  type Verdict,
} from './verdict.js';
import { BACKLOGGED, heldOff, putOffBehind, timedOut, toldAs } from './wait-errors.js';

/** One request for a lock. */
export interface LockCall extends Asked, Step {
  readonly wait: number;
  readonly signal: AbortSignal | undefined;
  /** Busy is null, not an error. */
  readonly isTry: boolean;
}

export interface Receiver {
  granted(grant: Grant, token: number): Holder;
  busy(): void;
  failed(error: unknown): void;
}

/** What the calls of one provider share. */
export interface CallerHost {
  readonly clock: Clock;
  readonly timeout: number;
  readonly tokenOffset: number;
  readonly pauses: PauseMeter;
  readonly endings: Endings;
  readonly pressure: Pressure;
  readonly errands: Pick<Errands, 'heardAt'>;
  readonly gateway: Pick<Gateway, 'explain' | 'store' | 'notNowAt'>;
  readonly claims: Pick<Claims, 'add' | 'withdraw' | 'abandon' | 'wake' | 'own' | 'isOwnWaiter'>;
  /** Returns the way to cancel, or undefined if the call is in no crowd. */
  book(call: Due, deadline: number, cost: number): (() => void) | undefined;
  /** It may give nothing and not ask the store, unless the answer is needed `asProof` that the store is there. */
  lookUp(name: string, asProof: boolean): Promise<StoredClaim[]>;
  heardOfHoldOff(remaining: number, reason: string): void;
  left(name: string, queue: CallQueue): void;
}

/**
 * On a store with no queue, pauses between attempts grow to this many times an attempt's length, within these ms.
 * With a quicker `growth` a waiter soon misses the gaps between a rival's brief holds, and the rival keeps the name.
 */
const RETRY_PAUSE = { attempts: 40, least: 50, most: 1000, growth: 1.25 };
/** The last attempt begins this many times its length before the `wait` ends. */
const LAST_ATTEMPT = 3;

/** A queued call outlasts refusals for this long, since a full server may be mended, but not for ever. */
export const REFUSAL_PATIENCE = 60_000;

/** Takes one call from its start to a grant or an error. It may go through several claims, if they lapse. */
export class Caller implements Waiter, QueuedCall, Due {
  readonly #call: LockCall;
  readonly #receiver: Receiver;
  readonly #queue: CallQueue;
  readonly #host: CallerHost;
  readonly #startedAt: number;
  readonly #pausedBefore: number;
  /** Of its timeout, by earlier steps and on the way from another thread. */
  readonly #spent: number;
  readonly #beganInBacklog: boolean;
  readonly #unbook: (() => void) | undefined;
  /** Its first claim passes the backlog. */
  readonly #goesFirst: boolean;
  #lead = 0;
  #wait: number;
  /** Ends the wait, while a unit test fakes time. */
  #fakedTimer: Timer | undefined;
  #claim: ClaimView | undefined;
  #parked: Place<QueuedCall> | undefined;
  #heard = false;
  /** When the store last told this very call to wait. */
  #toldAt = -Infinity;
  /** Why it has had no usable answer. */
  #error: unknown;
  /** The last "not now" that it has met. The batcher forgets it once other calls get through. */
  #putOffBy: unknown;
  /** Its timer has fired, and it is in line to be decided again. */
  #awaitsEnding = false;
  #attempts = 0;
  /** Undefined once the call has left its queue. */
  #timer: Timer | undefined;
  #retryTimer: Timer | undefined;
  #stopListening: (() => void) | undefined;

  constructor(call: LockCall, receiver: Receiver, queue: CallQueue, host: CallerHost) {
    this.#call = call;
    this.#receiver = receiver;
    this.#queue = queue;
    this.#host = host;
    this.#startedAt = host.clock.now();
    this.#pausedBefore = host.pauses.totalAt(this.#startedAt);
    const faked = call.wait > 0 ? host.clock.faked?.() : undefined;
    this.#wait = faked ? Infinity : waitLeft(call, call.wait);
    if (faked && call.wait < Infinity) this.#fakedTimer = faked.after(call.wait, () => this.#endWait());
    this.#parked = queue.join(this);
    this.#spent = spentBy(call, call.wait);
    const isInBacklog = this.#spent > 0 && (queue.batcher.isBacklogged || host.pressure.isHigh);
    // It must not pass a call on its own name.
    this.#goesFirst = isInBacklog && call.goesFirst === true && queue.isAlone;
    this.#beganInBacklog = isInBacklog && !this.#goesFirst;
    const first =
      this.#wait >= host.timeout ? host.timeout : Math.min(this.#wait || Infinity, this.#untilDue());
    const onTimer = (): void => this.#onTimer();
    this.#timer = host.clock.limit?.(first, onTimer, this.#startedAt) ?? host.clock.after(first, onTimer);
    this.#unbook = host.book(this, this.#deadline(), endingCost(call, this.#parked !== undefined));
    if (this.#parked === undefined) this.#addClaim(call.wait > 0, this.#goesFirst);
    else if (call.wait === 0) queue.probe(this);
    if (call.signal) this.#stopListening = onAbort(call.signal, () => this.fail(call.signal?.reason));
  }

  get isCancelled(): boolean {
    return this.#call.signal?.aborted ?? false;
  }

  get isQueued(): boolean {
    return this.#claim?.state === 'waiting';
  }

  ready(grant: Grant, token: number): Holder {
    this.#claim = undefined;
    this.#queue.noteRefusal(undefined);
    this.#leave();
    return this.#receiver.granted(grant, token);
  }

  busy({ holdOff = 0, holdOffReason = 'may have missed claims' }: HoldOff, sentAt: number): void {
    const { queue = false, stored } = this.#claim ?? {};
    const now = this.#host.clock.now();
    this.#toldAt = now;
    if (!stored) this.#claim = undefined;
    this.#error = undefined;
    this.#queue.noteRefusal(undefined);
    this.#heard ||= queue;
    const reason = holdOff > 0 ? `${this.#host.gateway.store.guarantees.backend} ${holdOffReason}` : '';
    if (holdOff > 0) this.#host.heardOfHoldOff(holdOff, reason);
    this.#queue.heardBusy(now, holdOff, reason, queue);
    if (!this.endAsBusy() && !stored) this.#retryLater(holdOff, now - sentAt);
  }

  gone(): void {
    this.#addClaim();
  }

  trouble(error: unknown): void {
    this.#error = error;
    this.#heard ||= this.#isPutOff();
    const now = this.#host.clock.now();
    const refusedSince = this.#queue.noteRefusal(error instanceof LockError ? now : undefined);
    const patience = this.#heard && this.#claim?.state !== 'granted' ? REFUSAL_PATIENCE : 0;
    const final = refusedSince !== undefined && now - refusedSince >= patience;
    const late = !this.#heard && this.#decide(false).do === 'fail';
    if (final || late) this.fail(this.#failure());
  }

  unpark(): void {
    this.#parked = undefined;
    const canWait = this.#call.wait > 0;
    this.#heard ||= canWait && this.#queue.busyAt >= this.#startedAt;
    const isWaiting = this.#host.clock.now() < this.#startedAt + this.#wait;
    // One whose wait has run out on a busy name can only end. In a crowd, each would make a claim in vain.
    if (isWaiting || !(canWait && this.#heard)) this.#addClaim(isWaiting);
    else if (!this.#awaitsEnding) {
      // Its timer may be far off, since timers stop while the host is suspended.
      this.#timer?.cancel();
      this.#timer = this.#host.clock.after(0, () => this.#onTimer());
    }
  }

  probe(): void {
    if (this.#claim) this.#host.claims.wake(this.#claim.id);
  }

  endAsBusy(): boolean {
    const verdict = this.#decide(true);
    if (verdict.do !== 'wait') this.#end(verdict);
    return verdict.do !== 'wait';
  }

  /** The call leaves its queue now, though its rejection may have to wait: only briefly if it `isDue`. */
  fail(error: unknown, isDue: boolean = error === BACKLOGGED): void {
    const claim = this.#claim;
    // An add that failed has most likely left nothing to wait for.
    const mayBeStored = claim?.stored || (claim?.state !== 'unsent' && this.#error === undefined);
    const { claims, clock, endings, timeout } = this.#host;
    if (error === BACKLOGGED && this.#queue.batcher.isBacklogged) this.#host.pressure.noteBacklog();
    const limit = isDue ? LINGERING * timeout : undefined;
    this.#leave();
    const reject = (): void => {
      if (claim && mayBeStored) claims.abandon(claim.id, () => this.#receiver.failed(error), limit);
      else this.#receiver.failed(toldAs(error, endings));
    };
    // A patient call that fails early, as by an abort, must not wait behind all that are due before its deadline.
    endings.run(reject, Math.min(this.#deadline(), clock.now() + timeout));
  }

  hurry(lead: number): void {
    this.#lead = lead;
    this.#timer?.cancel();
    this.#onTimer();
  }

  get #isSent(): boolean {
    return this.#claim !== undefined && this.#claim.state !== 'unsent';
  }

  #deadline(): number {
    return deadlineOf(this.#startedAt, this.#wait, this.#host.timeout, this.#spent);
  }

  /** A server that says "not now" has answered, and to every call that can wait. */
  #isPutOff(): boolean {
    return this.#call.wait > 0 && (this.#error ?? this.#othersError()) instanceof NotNow;
  }

  /** What has stopped the requests ahead of it. Once the store answers again, that matters only on a name that may be free. */
  #othersError(): unknown {
    const { error, notNow } = this.#queue.batcher;
    return error ?? (notNow && !this.#isKnownBusy() ? notNow : undefined);
  }

  /** Its own "not now" may be older than an outage, in which it has not been sent again. */
  #failure(): LockError {
    const othersError = this.#othersError();
    const { backend } = this.#host.gateway.store.guarantees;
    const isOutdated = this.#error instanceof NotNow && toLockError(othersError, backend).outage;
    return this.#explain(isOutdated ? othersError : (this.#error ?? othersError ?? this.#putOffBy));
  }

  #isKnownBusy(): boolean {
    return Math.max(this.#queue.busyAt, this.#toldAt) >= this.#startedAt || this.#queue.hasQueued;
  }

  #addClaim(queue: boolean = this.#host.clock.now() < this.#startedAt + this.#wait, goesFirst = false): void {
    this.#claim = this.#host.claims.add(this.#call, queue, this.#queue.batcher, this, goesFirst);
  }

  /** A losing attempt is in the others' way for as long as it takes, so slow attempts need long pauses. */
  #retryLater(holdOff: number, took: number): void {
    const { clock } = this.#host;
    const cap = Math.max(RETRY_PAUSE.least, RETRY_PAUSE.attempts * took);
    const grown = Math.max(2, 2 * took) * RETRY_PAUSE.growth ** this.#attempts++;
    const pause = Math.min(cap, grown, RETRY_PAUSE.most);
    const delay = holdOff > 0 ? Math.min(holdOff, RETRY_PAUSE.most) : pause * (0.5 + clock.random() / 2);
    this.#retryTimer = clock.after(delay, () => this.#retryInTurn(took));
  }

  /** Those ahead may all have left, so a call whose turn would come too late still makes a last attempt. */
  #retryInTurn(took: number): void {
    const { clock, gateway } = this.#host;
    const untilLast = this.#startedAt + this.#wait - LAST_ATTEMPT * Math.max(took, 2) - clock.now();
    const delay = Math.min(gateway.store.untilTurn?.(this.#call.name) ?? 0, untilLast);
    if (delay < 1) this.#addClaim();
    else this.#retryTimer = clock.after(Math.min(delay, RETRY_PAUSE.most), () => this.#retryInTurn(took));
  }

  #endWait(): void {
    this.#wait = Number.MIN_VALUE;
    this.#timer?.cancel();
    this.#onTimer();
  }

  /** An end that has had to wait for its turn is decided again. */
  #onTimer(earlier?: Verdict): void {
    const { clock, endings } = this.#host;
    const isPutOff = this.#isPutOff();
    if (isPutOff) this.#putOffBy = this.#error ?? this.#othersError();
    this.#heard ||= this.#queue.busyAt >= this.#startedAt || isPutOff;
    const verdict = this.#decide(this.#heard);
    this.#awaitsEnding = verdict.do !== 'wait';
    if (verdict.do === 'wait') {
      if (verdict.also) this.#queue.probe(verdict.also === 'overdue' ? this : undefined);
      this.#timer = clock.after(this.#untilNextLook(verdict.until), () => this.#onTimer());
    } else if (earlier) this.#end(reconsider(earlier, verdict));
    else {
      const timer = this.#timer;
      endings.run(() => this.#timer === timer && this.#onTimer(verdict), this.#deadline());
    }
  }

  /** A step that is spared for now may yet fall behind, so it keeps looking once that would end it. */
  #untilNextLook(until: number): number {
    const { clock, timeout } = this.#host;
    const now = clock.now();
    if (this.#spent === 0 || this.#isSent || this.#heard || this.#spentCounts(now)) return until - now;
    return Math.min(until - now, Math.max(this.#startedAt + this.#untilDue() - now, LEAVING * timeout));
  }

  /** At the start, and at the soonest: a backlog may yet come. */
  #untilDue(): number {
    const situation = this.#situation(false, this.#startedAt);
    return givesUpAt(situation) - this.#startedAt - (this.#spent - situation.spent);
  }

  /** What its earlier steps have spent counts only behind a backlog. Even a claim that goes first can be kept waiting, by releases. */
  #spentCounts(now: number): boolean {
    const { batcher } = this.#queue;
    const isStuck = !this.#isSent && batcher.isBacklogged && now - this.#startedAt > 2 * batcher.turnaround;
    return this.#beganInBacklog || isStuck || this.#host.pressure.isHigh;
  }

  #decide(heard: boolean): Verdict {
    return decide(this.#situation(heard));
  }

  #situation(heard: boolean, now: number = this.#host.clock.now()): Situation {
    const { batcher, holdOffUntil } = this.#queue;
    const isSent = this.#isSent;
    return {
      now,
      paused: this.#host.pauses.totalAt(now) - this.#pausedBefore,
      startedAt: this.#startedAt,
      wait: this.#wait,
      timeout: this.#host.timeout,
      isTry: this.#call.isTry,
      heard,
      stage: this.#parked ? 'parked' : this.isQueued ? 'queued' : 'asking',
      failure: this.#error || this.#isPutOff() ? 'own' : batcher.error ? 'batch' : undefined,
      storeHeardAt: batcher.heardAt,
      turnaround: batcher.turnaround,
      unsent: isSent || heard || this.#goesFirst ? 0 : 1 + (this.#call.following ?? 0),
      spent: this.#spent > 0 && this.#spentCounts(now) ? this.#spent : 0,
      waited: this.#call.waited && this.#spentCounts(now) ? this.#call.waited : 0,
      // Those that have come as far as the store are few, and may be about to succeed.
      lead: isSent ? 0 : this.#lead,
      wasHeld: batcher.heldAt >= this.#startedAt,
      isBacklogged: batcher.isBacklogged,
      holdOffUntil,
    };
  }

  #end(verdict: Verdict): void {
    const { clock, endings } = this.#host;
    if (verdict.do === 'fail') this.fail(this.#failure());
    else if (verdict.do === 'backlog') {
      const cause = this.#othersError();
      this.fail(cause instanceof NotNow ? putOffBehind(cause) : BACKLOGGED, true);
    } else if (verdict.do === 'hold-off')
      this.fail(heldOff(this.#queue.holdOffReason, this.#queue.holdOffUntil - clock.now()));
    else if (this.#putOffBy && !this.#isKnownBusy()) this.fail(this.#failure());
    else if (verdict.do === 'confirm-busy') {
      const dueAt = givesUpAt(this.#situation(true));
      const withdrawn = new Promise((resolve) => this.#leave(resolve));
      endings.run(() => this.#confirmBusy(verdict.limit, dueAt, withdrawn), this.#deadline());
    } else {
      this.#leave();
      this.#receiver.busy();
    }
  }

  /** Runs at its turn to end, so one that needs no more answers ends in the same turn. */
  #confirmBusy(limit: number, dueAt: number, withdrawn: Promise<unknown>): void {
    const { clock, endings } = this.#host;
    if (clock.now() >= dueAt && this.#isAnsweredSinceWait()) {
      this.#tellBusy([]);
      return;
    }
    const ending: BusyEnding = {
      limit,
      dueAt,
      withdrawn,
      book: (due) => this.#host.book(due, this.#deadline(), endingCost(this.#call, true)),
      isProven: () => this.#isAnsweredSinceWait(),
      lookUp: () => this.#host.lookUp(this.#call.name, !this.#isAnsweredSinceWait()),
      busy: (front) => endings.run(() => this.#tellBusy(front), this.#deadline()),
      failed: (error) => {
        const { batcher } = this.#queue;
        // A server that has said "not now" meanwhile is no outage, though it did not answer this in time.
        const explained = this.#explain(batcher.error instanceof NotNow ? batcher.error : error);
        endings.run(() => this.#receiver.failed(explained), this.#deadline());
      },
    };
    endBusy(ending, clock);
  }

  #isAnsweredSinceWait(): boolean {
    const { error, heardAt } = this.#queue.batcher;
    const lastAt = Math.max(heardAt, this.#host.errands.heardAt(this.#call.name));
    return error === undefined && lastAt >= this.#startedAt + this.#wait;
  }

  #tellBusy(front: StoredClaim[]): void {
    if (this.#call.isTry) this.#receiver.busy();
    else this.#receiver.failed(timedOut(this.#call, front, this.#host));
  }

  /** The answer to its own earlier request does not show that the store is answering others. */
  #explain(error: unknown): LockError {
    const { gateway, errands } = this.#host;
    const { aliveAt } = this.#queue.batcher;
    const othersAt = aliveAt > this.#toldAt ? aliveAt : -Infinity;
    return gateway.explain(error, Math.max(othersAt, gateway.notNowAt, errands.heardAt(this.#call.name)));
  }

  #leave(onWithdrawn?: (wasGone: boolean) => void): void {
    this.#timer?.cancel();
    this.#timer = undefined;
    this.#unbook?.();
    this.#retryTimer?.cancel();
    this.#fakedTimer?.cancel();
    this.#stopListening?.();
    if (this.#claim) this.#host.claims.withdraw(this.#claim.id, onWithdrawn);
    else onWithdrawn?.(false);
    this.#queue.leave(this, this.#parked);
    this.#host.left(this.#call.name, this.#queue);
  }
}
