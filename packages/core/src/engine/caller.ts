import { within } from '../kit/silence.js';
import { countAdmitted } from '../store/admission.js';
import type { HoldOff, StoredClaim } from '../store/contract.js';
import { onAbort } from '../util/abort.js';
import type { Clock, Timer } from '../util/clock.js';
import { backlogged, LockError, NotNow, quote, refused } from '../util/errors.js';
import type { Place } from '../util/fifo.js';
import type { CallQueue, QueuedCall } from './call-queue.js';
import type { Asked, ClaimView, Grant, Holder, Waiter } from './claim.js';
import { toClaimInfo } from './claim-info.js';
import type { Claims } from './claims.js';
import type { Endings } from './endings.js';
import type { Errands } from './errands.js';
import type { Gateway } from './gateway.js';
import type { PauseMeter } from './pause-meter.js';
import { decide, reconsider, type Verdict } from './verdict.js';

/** One request for a lock. */
export interface LockCall extends Asked {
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
  readonly errands: Pick<Errands, 'heardAt'>;
  readonly gateway: Pick<Gateway, 'explain' | 'store'>;
  readonly claims: Pick<Claims, 'add' | 'withdraw' | 'abandon' | 'wake' | 'own' | 'isOwnWaiter'>;
  lookUp(name: string): Promise<StoredClaim[]>;
  heardOfHoldOff(remaining: number, reason: string): void;
  left(name: string, queue: CallQueue): void;
}

/** On a store with no queue, pauses between attempts grow to this many times an attempt's length, within these ms. */
const RETRY_PAUSE = { attempts: 40, least: 50, most: 1000 };
/** The last attempt begins this many times its length before the `wait` ends. */
const LAST_ATTEMPT = 3;

/** A queued call outlasts refusals for this long, since a full server may be mended, but not for ever. */
export const REFUSAL_PATIENCE = 60_000;

/** Made once, since a backlog ends by the thousand. Each caller gets a copy, with its own lock and stack. */
const BACKLOGGED = backlogged();

/** Takes one call from its start to a grant or an error. It may go through several claims, if they lapse. */
export class Caller implements Waiter, QueuedCall {
  readonly #call: LockCall;
  readonly #receiver: Receiver;
  readonly #queue: CallQueue;
  readonly #host: CallerHost;
  readonly #startedAt: number;
  readonly #pausedBefore: number;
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
    this.#wait = faked ? Infinity : call.wait;
    if (faked && call.wait < Infinity) this.#fakedTimer = faked.after(call.wait, () => this.#endWait());
    const first = Math.min(host.timeout, this.#wait || host.timeout);
    const onTimer = (): void => this.#onTimer();
    this.#timer = host.clock.limit?.(first, onTimer, this.#startedAt) ?? host.clock.after(first, onTimer);
    this.#parked = queue.join(this);
    if (this.#parked === undefined) this.#addClaim(call.wait > 0);
    else if (call.wait === 0) queue.probe(this);
    if (call.signal) this.#stopListening = onAbort(call.signal, () => this.fail(call.signal?.reason));
  }

  get isCancelled(): boolean {
    return this.#call.signal?.aborted ?? false;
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
    if (final || late) this.fail(this.#explain(error));
  }

  unpark(): void {
    this.#parked = undefined;
    this.#heard ||= this.#queue.busyAt >= this.#startedAt && this.#call.wait > 0;
    this.#addClaim();
  }

  probe(): boolean {
    if (this.#claim?.state !== 'waiting') return false;
    this.#host.claims.wake(this.#claim.id);
    return true;
  }

  endAsBusy(): boolean {
    const verdict = this.#decide(true);
    if (verdict.do !== 'wait') this.#end(verdict);
    return verdict.do !== 'wait';
  }

  /** The call leaves its queue now, though its rejection may have to wait. */
  fail(error: unknown): void {
    const claim = this.#claim;
    // An add that failed has most likely left nothing to wait for.
    const mayBeStored = claim?.stored || this.#error === undefined;
    this.#leave();
    this.#host.endings.run(() => {
      if (claim && mayBeStored) this.#host.claims.abandon(claim.id, () => this.#receiver.failed(error));
      else this.#receiver.failed(error);
    });
  }

  /** A server that says "not now" has answered, and to every call that can wait. */
  #isPutOff(): boolean {
    return this.#call.wait > 0 && (this.#error ?? this.#queue.batcher.error) instanceof NotNow;
  }

  #addClaim(queue: boolean = this.#host.clock.now() < this.#startedAt + this.#wait): void {
    this.#claim = this.#host.claims.add(this.#call, queue, this.#queue.batcher, this);
  }

  /** A losing attempt is in the others' way for as long as it takes, so slow attempts need long pauses. */
  #retryLater(holdOff: number, took: number): void {
    const { clock } = this.#host;
    const cap = Math.max(RETRY_PAUSE.least, RETRY_PAUSE.attempts * took);
    const pause = Math.min(cap, Math.max(2, 2 * took) * 2 ** this.#attempts++, RETRY_PAUSE.most);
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
    this.#heard ||= this.#queue.busyAt >= this.#startedAt || this.#isPutOff();
    const verdict = this.#decide(this.#heard);
    if (verdict.do === 'wait') {
      if (verdict.also) this.#queue.probe(verdict.also === 'overdue' ? this : undefined);
      this.#timer = clock.after(verdict.until - clock.now(), () => this.#onTimer());
    } else if (earlier) this.#end(reconsider(earlier, verdict));
    else {
      const timer = this.#timer;
      endings.run(() => this.#timer === timer && this.#onTimer(verdict));
    }
  }

  #decide(heard: boolean): Verdict {
    const { batcher, holdOffUntil } = this.#queue;
    const now = this.#host.clock.now();
    return decide({
      now,
      paused: this.#host.pauses.totalAt(now) - this.#pausedBefore,
      startedAt: this.#startedAt,
      wait: this.#wait,
      timeout: this.#host.timeout,
      isTry: this.#call.isTry,
      heard,
      stage: this.#parked ? 'parked' : this.#claim?.state === 'waiting' ? 'queued' : 'asking',
      failure: this.#error || this.#isPutOff() ? 'own' : batcher.error ? 'batch' : undefined,
      storeHeardAt: batcher.heardAt,
      holdOffUntil,
    });
  }

  #end(verdict: Verdict): void {
    const { clock, endings } = this.#host;
    if (verdict.do === 'fail') this.fail(this.#explain(this.#error ?? this.#queue.batcher.error));
    else if (verdict.do === 'backlog') this.fail(BACKLOGGED);
    else if (verdict.do === 'hold-off')
      this.fail(heldOff(this.#queue.holdOffReason, this.#queue.holdOffUntil - clock.now()));
    else if (verdict.do === 'confirm-busy') {
      const withdrawn = new Promise((resolve) => this.#leave(resolve));
      endings.run(() => this.#confirmBusy(verdict.limit, withdrawn));
    } else {
      this.#leave();
      this.#receiver.busy();
    }
  }

  #confirmBusy(limit: number, withdrawn: Promise<unknown>): void {
    const { clock, endings, errands } = this.#host;
    const [call, receiver, { batcher }] = [this.#call, this.#receiver, this.#queue];
    let queue: StoredClaim[] = [];
    const lookup = this.#host.lookUp(call.name).then((found) => (queue = found));
    const asBusy = (): void =>
      endings.run(() => (call.isTry ? receiver.busy() : receiver.failed(timedOut(call, queue, this.#host))));
    within(limit, Promise.all([lookup, withdrawn]), undefined, clock).then(asBusy, (error: unknown) => {
      // The store answers, and this call's requests have only waited behind others.
      const heardAt = Math.max(batcher.heardAt, errands.heardAt(call.name));
      if (batcher.error === undefined && heardAt >= this.#startedAt + this.#wait) return asBusy();
      // A server that has said "not now" meanwhile is no outage, though it did not answer this in time.
      const latest = batcher.error instanceof NotNow ? batcher.error : error;
      const explained = this.#explain(latest);
      endings.run(() => receiver.failed(explained));
    });
  }

  /** The answer to its own earlier request does not show that the store is answering others. */
  #explain(error: unknown): LockError {
    const { gateway, errands } = this.#host;
    const { aliveAt } = this.#queue.batcher;
    const othersAt = aliveAt > this.#toldAt ? aliveAt : -Infinity;
    return gateway.explain(error, Math.max(othersAt, errands.heardAt(this.#call.name)));
  }

  #leave(onWithdrawn?: (wasGone: boolean) => void): void {
    this.#timer?.cancel();
    this.#timer = undefined;
    this.#retryTimer?.cancel();
    this.#fakedTimer?.cancel();
    this.#stopListening?.();
    if (this.#claim) this.#host.claims.withdraw(this.#claim.id, onWithdrawn);
    else onWithdrawn?.(false);
    this.#queue.leave(this, this.#parked);
    this.#host.left(this.#call.name, this.#queue);
  }
}

function heldOff(reason: string, left: number): LockError {
  if (left <= 0)
    return refused(`${reason}. Its hold-off ended too late for this call. Retry, or wait longer.`);
  const why = `${reason}. It grants no lock for ${Math.ceil(left)} ms more`;
  return refused(`${why}, in case an earlier holder is still at work. Retry, or wait longer.`);
}

function timedOut(call: LockCall, queue: StoredClaim[], { claims, tokenOffset }: CallerHost): LockError {
  // The holder may have left since, so that the call's own claim is first until its withdrawal lands.
  const holders = queue.slice(0, countAdmitted(queue)).filter(({ id }) => !claims.isOwnWaiter(id));
  const holder = holders[0] && toClaimInfo(holders[0], tokenOffset);
  const label = holder?.label === undefined ? '' : ` for ${quote(holder.label)}`;
  const others = holders.length > 1 ? ` and ${holders.length - 1} more` : '';
  const state = holder
    ? `${holder.detached ? 'was detached' : 'is held'} by ${quote(holder.owner)}${label}${others}`
    : 'was busy';
  const fix = holders.some(({ id }) => claims.own(id)?.holder)
    ? 'This same provider holds it: if the call is nested in that hold, give both reentrant: true'
    : 'Retry, or wait longer';
  const message = `Lock ${quote(call.name)} ${state}; gave up after ${Math.round(call.wait)} ms. ${fix}.`;
  return new LockError('LOCK_TIMEOUT', message, { lockName: call.name, holder });
}
