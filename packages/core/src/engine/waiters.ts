import type { Call } from '../api/call.js';
import { Hold } from '../api/hold.js';
import { within } from '../kit/silence.js';
import { countAdmitted } from '../store/admission.js';
import type { StoredClaim } from '../store/contract.js';
import { onAbort } from '../util/abort.js';
import { closed, LockError, quote, refused } from '../util/errors.js';
import { Caller, Line, type Purpose } from './caller.js';
import type { LiveClaim } from './claim.js';
import type { WaitListener } from './claims.js';
import type { Engine } from './engine.js';

export const MAX_PENDING_CALLS = 1_000_000;
/** How many of one name's callers wait in the store. With no queue there, more than one would only collide. */
const FRONT_SIZE = { fifo: 32, unordered: 1 };
/** On a store with no queue, pauses between attempts grow to this many times an attempt's length, within these ms. */
const RETRY_PAUSE = { attempts: 40, least: 50, most: 1000 };
/** The least time that the store gets to show that it is alive, when a wait has run out. */
const MIN_PROOF_TIME = 1000;
/** Answers that put a hold-off's end this close together are about the same one. */
const SAME_HOLD_OFF = 250;

/** Takes each call from its start to a hold or an error. */
export class Waiters implements WaitListener {
  readonly #engine: Engine;
  readonly #lines = new Map<string, Line>();
  /** Callers that run out of time together share one look at the holder. */
  readonly #lookups = new Map<string, Promise<StoredClaim[]>>();
  #pending = 0;
  #announcedHoldOff = -Infinity;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  enter(call: Call, purpose: Purpose): Promise<Hold | null> {
    if (this.#pending >= MAX_PENDING_CALLS) {
      throw refused(
        `This provider already has ${MAX_PENDING_CALLS} calls waiting, its limit. Start fewer at once.`,
      );
    }
    return new Promise((resolve, reject) => {
      let line = this.#lines.get(call.name);
      if (line === undefined) {
        line = new Line(this.#engine.claims.laneOf(call.name));
        this.#lines.set(call.name, line);
      }
      const caller = new Caller(call, purpose, line, this.#engine.clock.now(), resolve, reject);
      this.#pending++;
      const { timeout } = this.#engine.settings;
      this.#setTimer(caller, Math.min(timeout, call.wait || timeout));
      if (line.parked.first === undefined && this.#hasRoom(line)) {
        line.front.push(caller);
        this.#claim(caller, call.wait > 0);
      } else {
        caller.parked = line.parked.push(caller);
        if (call.wait === 0) this.#markOverdue(caller);
      }
      if (call.signal)
        caller.stopListening = onAbort(call.signal, () => this.#fail(caller, call.signal?.reason));
    });
  }

  close(): void {
    for (const line of this.#lines.values()) {
      for (const caller of [...line.parked, ...line.front]) this.#fail(caller, closed());
    }
  }

  ready(claim: LiveClaim, token: number): void {
    const { caller } = claim;
    if (caller === undefined) return;
    claim.caller = undefined;
    caller.claim = undefined;
    claim.hold = new Hold(this.#engine, claim, token, caller.call.maxHold, caller.purpose.work);
    this.#leave(caller);
    caller.resolve(claim.hold);
  }

  busy(claim: LiveClaim, holdOff: number, sentAt: number): void {
    const { caller } = claim;
    if (caller === undefined) return;
    const { line } = caller;
    const now = this.#engine.clock.now();
    if (!claim.stored) caller.claim = undefined;
    caller.error = undefined;
    line.holdOffUntil = holdOff > 0 ? now + holdOff : -Infinity;
    if (holdOff > 0) this.#announce(now, holdOff);
    // A refused try proves nothing about callers in another mode, but nobody may pass a waiter.
    if (claim.queue) {
      caller.heard = true;
      line.busyAt = now;
      for (const overdue of line.overdue ?? [])
        if (!this.#outlastsHoldOff(overdue, now)) this.#giveUp(overdue);
    }
    if (now >= caller.until && !this.#outlastsHoldOff(caller, now)) this.#giveUp(caller);
    else if (!claim.stored) this.#retryLater(caller, holdOff, now - sentAt);
  }

  gone(claim: LiveClaim): void {
    const { caller } = claim;
    this.#engine.claims.withdraw(claim);
    if (caller) this.#claim(caller);
  }

  trouble(claim: LiveClaim, error: unknown): void {
    const { caller } = claim;
    if (caller === undefined) return;
    caller.error = error;
    const final = error instanceof LockError && (!caller.heard || claim.state === 'granted');
    const late =
      !caller.heard && this.#engine.clock.now() - caller.startedAt >= this.#engine.settings.timeout;
    if (final || late) this.#fail(caller, this.#engine.link.explain(error));
  }

  #hasRoom(line: Line): boolean {
    return line.front.length < FRONT_SIZE[this.#engine.link.store.guarantees.fifo ? 'fifo' : 'unordered'];
  }

  #claim(caller: Caller, queue: boolean = this.#engine.clock.now() < caller.until): void {
    caller.claim = this.#engine.claims.add(caller.call, queue, caller.line.lane);
    caller.claim.caller = caller;
  }

  /** A losing attempt is in the others' way for as long as it takes, so slow attempts need long pauses. */
  #retryLater(caller: Caller, holdOff: number, took: number): void {
    const { clock } = this.#engine;
    const cap = Math.max(RETRY_PAUSE.least, RETRY_PAUSE.attempts * took);
    const pause = Math.min(cap, Math.max(2, 2 * took) * 2 ** caller.attempts++, RETRY_PAUSE.most);
    const delay = holdOff > 0 ? Math.min(holdOff, RETRY_PAUSE.most) : pause * (0.5 + clock.random() / 2);
    caller.retryTimer = clock.after(delay, () => this.#claim(caller));
  }

  #markOverdue(caller: Caller): void {
    const { line } = caller;
    line.overdue ??= new Set();
    line.overdue.add(caller);
    this.#probe(line);
  }

  #probe(line: Line): void {
    this.#engine.claims.wake(line.front.findLast((other) => other.claim?.state === 'waiting')?.claim);
  }

  #setTimer(caller: Caller, ms: number): void {
    caller.timer = this.#engine.timeouts.after(ms, () => this.#onTimer(caller));
  }

  #onTimer(caller: Caller): void {
    const { line } = caller;
    const { clock, link, settings } = this.#engine;
    const now = clock.now();
    if (line.busyAt >= caller.startedAt) caller.heard = true;
    if (caller.heard && !this.#outlastsHoldOff(caller, now)) {
      if (now >= caller.until) this.#giveUp(caller);
      else this.#setTimer(caller, caller.until - now);
      return;
    }
    // A call behind a backlog is not met with silence for as long as the store answers those ahead of it.
    const quietSince = caller.error ? caller.startedAt : Math.max(caller.startedAt, line.lane.heardAt);
    const limit = quietSince + settings.timeout;
    const error = caller.error ?? line.lane.error;
    if (now >= limit && error) {
      this.#fail(caller, link.explain(error));
      return;
    }
    // Only a failed request shows an outage. With none yet, this process was paused, or nothing was asked.
    const next = now < limit ? limit : now + settings.timeout / 20;
    if (caller.parked && now >= caller.until) this.#markOverdue(caller);
    else if (caller.parked && now >= limit) this.#probe(line);
    this.#setTimer(caller, (now < caller.until ? Math.min(next, caller.until) : next) - now);
  }

  /** A try sits out a hold-off that ends within its `timeout`. */
  #outlastsHoldOff({ call, line, startedAt }: Caller, now: number): boolean {
    const { timeout } = this.#engine.settings;
    return call.wait === 0 && now < line.holdOffUntil && line.holdOffUntil < startedAt + timeout;
  }

  /** The wait is over. It ends as "busy" only if the store shows that it is still answering. */
  #giveUp(caller: Caller): void {
    const { call, line, claim } = caller;
    const { clock, link, settings } = this.#engine;
    const now = clock.now();
    if (now < line.holdOffUntil) {
      const left = Math.ceil(line.holdOffUntil - now);
      const why = `${link.store.guarantees.backend} has just started or failed over, and grants no lock for ${left} ms more`;
      this.#fail(
        caller,
        refused(`${why}, in case an earlier holder is still at work. Retry, or wait longer.`),
      );
    } else if (caller.error && claim?.state !== 'waiting') this.#fail(caller, link.explain(caller.error));
    else if (caller.purpose.try && call.wait === 0) {
      this.#leave(caller);
      caller.resolve(null);
    } else {
      const limit = Math.max(
        Math.min(MIN_PROOF_TIME, settings.timeout),
        line.lane.heardAt + settings.timeout - now,
      );
      const withdrawn = new Promise<unknown>((resolve) => this.#leave(caller, resolve));
      within(limit, Promise.all([this.#lookUp(call.name), withdrawn]), undefined, clock).then(
        ([queue]) => (caller.purpose.try ? caller.resolve(null) : caller.reject(timedOut(call, queue))),
        (error: unknown) => caller.reject(link.explain(error)),
      );
    }
  }

  #lookUp(name: string): Promise<StoredClaim[]> {
    let lookup = this.#lookups.get(name);
    if (lookup === undefined) {
      lookup = this.#engine.link
        .persist((store) => store.read(name))
        .finally(() => this.#lookups.delete(name));
      this.#lookups.set(name, lookup);
    }
    return lookup;
  }

  #announce(now: number, remaining: number): void {
    if (now < this.#announcedHoldOff) return;
    this.#announcedHoldOff = now + remaining + SAME_HOLD_OFF;
    // Deferred, since a listener may call back into the provider.
    this.#engine.clock.defer(() => this.#engine.events.emit('holdOff', { remaining }));
  }

  #fail(caller: Caller, error: unknown): void {
    this.#leave(caller);
    caller.reject(error);
  }

  #leave(caller: Caller, onWithdrawn?: (wasGone: boolean) => void): void {
    const { line, claim } = caller;
    this.#pending--;
    caller.timer?.cancel();
    caller.retryTimer?.cancel();
    caller.stopListening?.();
    if (claim) this.#engine.claims.withdraw(claim, onWithdrawn);
    else onWithdrawn?.(false);
    if (caller.parked) this.#unpark(caller);
    else line.front.splice(line.front.indexOf(caller), 1);

    for (let next = line.parked.first; next && this.#hasRoom(line); next = line.parked.first) {
      this.#unpark(next);
      if (line.busyAt >= next.startedAt && next.call.wait > 0) next.heard = true;
      line.front.push(next);
      this.#claim(next);
    }
    if (line.front.length === 0) this.#lines.delete(caller.call.name);
  }

  #unpark(caller: Caller): void {
    if (caller.parked) caller.line.parked.remove(caller.parked);
    caller.parked = undefined;
    caller.line.overdue?.delete(caller);
  }
}

function timedOut(call: Call, queue: StoredClaim[]): LockError {
  const count = countAdmitted(queue);
  const others = count > 1 ? ` and ${count - 1} more` : '';
  const holder = queue[0] ? `is held by ${quote(queue[0].owner)}${others}` : 'was busy';
  const message = `Lock ${quote(call.name)} ${holder}; gave up after ${Math.round(call.wait)} ms. Retry, or wait longer.`;
  return new LockError('LOCK_TIMEOUT', message);
}
