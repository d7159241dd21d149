import { within } from '../kit/silence.js';
import { countAdmitted } from '../store/admission.js';
import type { HoldOff, StoredClaim } from '../store/contract.js';
import { onAbort } from '../util/abort.js';
import type { Clock, Timer } from '../util/clock.js';
import { LockError, NotNow, quote, refused } from '../util/errors.js';
import type { Place } from '../util/fifo.js';
import type { CallQueue, QueuedCall } from './call-queue.js';
import type { Asked, ClaimView, Grant, Holder, Waiter } from './claim.js';
import type { Claims } from './claims.js';
import type { Gateway } from './gateway.js';
import type { PauseMeter } from './pause-meter.js';
import { decide, type Verdict } from './verdict.js';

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
  readonly pauses: PauseMeter;
  readonly gateway: Pick<Gateway, 'explain' | 'store'>;
  readonly claims: Pick<Claims, 'add' | 'withdraw' | 'abandon' | 'wake' | 'own'>;
  lookUp(name: string): Promise<StoredClaim[]>;
  heardOfHoldOff(remaining: number, reason: string): void;
  left(name: string, queue: CallQueue): void;
}

/** On a store with no queue, pauses between attempts grow to this many times an attempt's length, within these ms. */
const RETRY_PAUSE = { attempts: 40, least: 50, most: 1000 };

/** A queued call outlasts refusals for this long, since a full server may be mended, but not for ever. */
export const REFUSAL_PATIENCE = 60_000;

/** Takes one call from its start to a grant or an error. It may go through several claims, if they lapse. */
export class Caller implements Waiter, QueuedCall {
  readonly #call: LockCall;
  readonly #receiver: Receiver;
  readonly #queue: CallQueue;
  readonly #host: CallerHost;
  readonly #startedAt: number;
  readonly #pausedBefore: number;
  #claim: ClaimView | undefined;
  #parked: Place<QueuedCall> | undefined;
  #heard = false;
  /** Why it has had no usable answer. */
  #error: unknown;
  #attempts = 0;
  #timer: Timer;
  #retryTimer: Timer | undefined;
  #stopListening: (() => void) | undefined;

  constructor(call: LockCall, receiver: Receiver, queue: CallQueue, host: CallerHost) {
    this.#call = call;
    this.#receiver = receiver;
    this.#queue = queue;
    this.#host = host;
    this.#startedAt = host.clock.now();
    this.#pausedBefore = host.pauses.totalAt(this.#startedAt);
    this.#timer = host.clock.after(Math.min(host.timeout, call.wait || host.timeout), () => this.#onTimer());
    this.#parked = queue.join(this);
    if (this.#parked === undefined) this.#addClaim(call.wait > 0);
    else if (call.wait === 0) queue.probe(this);
    if (call.signal) this.#stopListening = onAbort(call.signal, () => this.fail(call.signal?.reason));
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
    this.#heard ||= this.#isPutOff;
    const now = this.#host.clock.now();
    const refusedSince = this.#queue.noteRefusal(error instanceof LockError ? now : undefined);
    const patience = this.#heard && this.#claim?.state !== 'granted' ? REFUSAL_PATIENCE : 0;
    const final = refusedSince !== undefined && now - refusedSince >= patience;
    const late = !this.#heard && this.#decide(false).do === 'fail';
    if (final || late) this.fail(this.#host.gateway.explain(error));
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

  fail(error: unknown): void {
    const claim = this.#claim;
    // An add that failed has most likely left nothing to wait for.
    const mayBeStored = claim?.stored || this.#error === undefined;
    this.#leave();
    if (claim && mayBeStored) this.#host.claims.abandon(claim.id, () => this.#receiver.failed(error));
    else this.#receiver.failed(error);
  }

  /** A server that says "not now" has answered, and to every call that can wait. */
  get #isPutOff(): boolean {
    return this.#call.wait > 0 && (this.#error ?? this.#queue.batcher.error) instanceof NotNow;
  }

  #addClaim(queue: boolean = this.#host.clock.now() < this.#startedAt + this.#call.wait): void {
    this.#claim = this.#host.claims.add(this.#call, queue, this.#queue.batcher, this);
  }

  /** A losing attempt is in the others' way for as long as it takes, so slow attempts need long pauses. */
  #retryLater(holdOff: number, took: number): void {
    const { clock } = this.#host;
    const cap = Math.max(RETRY_PAUSE.least, RETRY_PAUSE.attempts * took);
    const pause = Math.min(cap, Math.max(2, 2 * took) * 2 ** this.#attempts++, RETRY_PAUSE.most);
    const delay = holdOff > 0 ? Math.min(holdOff, RETRY_PAUSE.most) : pause * (0.5 + clock.random() / 2);
    this.#retryTimer = clock.after(delay, () => this.#addClaim());
  }

  #onTimer(): void {
    const { clock } = this.#host;
    this.#heard ||= this.#queue.busyAt >= this.#startedAt || this.#isPutOff;
    const verdict = this.#decide(this.#heard);
    if (verdict.do !== 'wait') this.#end(verdict);
    else {
      if (verdict.also) this.#queue.probe(verdict.also === 'overdue' ? this : undefined);
      this.#timer = clock.after(verdict.until - clock.now(), () => this.#onTimer());
    }
  }

  #decide(heard: boolean): Verdict {
    const { batcher, holdOffUntil } = this.#queue;
    const now = this.#host.clock.now();
    return decide({
      now,
      paused: this.#host.pauses.totalAt(now) - this.#pausedBefore,
      startedAt: this.#startedAt,
      wait: this.#call.wait,
      timeout: this.#host.timeout,
      isTry: this.#call.isTry,
      heard,
      stage: this.#parked ? 'parked' : this.#claim?.state === 'waiting' ? 'queued' : 'asking',
      failure: this.#error || this.#isPutOff ? 'own' : batcher.error ? 'batch' : undefined,
      storeHeardAt: batcher.heardAt,
      holdOffUntil,
    });
  }

  #end(verdict: Verdict): void {
    const { claims, clock, gateway } = this.#host;
    const [call, receiver] = [this.#call, this.#receiver];
    if (verdict.do === 'fail') this.fail(gateway.explain(this.#error ?? this.#queue.batcher.error));
    else if (verdict.do === 'hold-off')
      this.fail(heldOff(this.#queue.holdOffReason, this.#queue.holdOffUntil - clock.now()));
    else if (verdict.do === 'confirm-busy') {
      const withdrawn = new Promise((resolve) => this.#leave(resolve));
      within(verdict.limit, Promise.all([this.#host.lookUp(call.name), withdrawn]), undefined, clock).then(
        ([queue]) => (call.isTry ? receiver.busy() : receiver.failed(timedOut(call, queue, claims))),
        (error: unknown) => receiver.failed(gateway.explain(error)),
      );
    } else {
      this.#leave();
      receiver.busy();
    }
  }

  #leave(onWithdrawn?: (wasGone: boolean) => void): void {
    this.#timer.cancel();
    this.#retryTimer?.cancel();
    this.#stopListening?.();
    if (this.#claim) this.#host.claims.withdraw(this.#claim.id, onWithdrawn);
    else onWithdrawn?.(false);
    this.#queue.leave(this, this.#parked);
    this.#host.left(this.#call.name, this.#queue);
  }
}

function heldOff(reason: string, left: number): LockError {
  const why = `${reason}. It grants no lock for ${Math.ceil(left)} ms more`;
  return refused(`${why}, in case an earlier holder is still at work. Retry, or wait longer.`);
}

function timedOut(call: LockCall, queue: StoredClaim[], claims: CallerHost['claims']): LockError {
  const holders = queue.slice(0, countAdmitted(queue));
  const others = holders.length > 1 ? ` and ${holders.length - 1} more` : '';
  const holder = holders[0] ? `is held by ${quote(holders[0].owner)}${others}` : 'was busy';
  const fix = holders.some(({ id }) => claims.own(id)?.holder)
    ? 'This same provider holds it: if the call is nested in that hold, give both reentrant: true'
    : 'Retry, or wait longer';
  const message = `Lock ${quote(call.name)} ${holder}; gave up after ${Math.round(call.wait)} ms. ${fix}.`;
  return new LockError('LOCK_TIMEOUT', message);
}
