import { type Grant, type Holder, OVER_MAX_HOLD } from '../engine/claim.js';
import type { EnginePort } from '../engine/port.js';
import type { Settings } from '../kit/settings.js';
import { freshController } from '../util/abort.js';
import { at, atMost, type Clock, type Timer } from '../util/clock.js';
import {
  aboutLock,
  invalid,
  type LockError,
  lost,
  quote,
  unsupported,
  withCallersStack,
} from '../util/errors.js';
import type { Budget } from './budget.js';
import type { Call } from './call.js';
import { outsideScopes } from './context.js';
import type { Events } from './events.js';
import { issueTicket } from './ticket.js';

/** What a hold needs of its provider. */
export interface HoldHost {
  readonly clock: Clock;
  readonly events: Events;
  readonly engine: Pick<
    EnginePort,
    'guarantees' | 'release' | 'withdraw' | 'detach' | 'isStored' | 'explainExpiry'
  >;
  readonly settings: Pick<Settings, 'namespace' | 'tokenOffset' | 'timeout'>;
  /** Returns what to call when the hold has ended. */
  register(hold: Hold): () => void;
}

/** `expiring` is emitted with this share of `maxHold` left. */
const NEAR_END = 1 / 5;

/** A delivered grant, shared by the handles that re-entry gives out. It ends once: released, or lost. */
export class Hold implements Holder {
  readonly host: HoldHost;
  readonly grant: Grant;
  readonly token: number;
  readonly #unregister: () => void;
  readonly #budget: Budget | undefined;
  #state: 'held' | 'released' | LockError = 'held';
  #references = 1;
  #controller: AbortController | undefined;
  /** The end of `maxHold`, and the clock that it is on. */
  #endsAt = Infinity;
  #limitClock: Clock;
  #timer: Pick<Timer, 'cancel'> | undefined;
  #warnedOf: number | undefined;

  constructor(
    host: HoldHost,
    grant: Grant,
    token: number,
    { maxHold, budget }: Pick<Call, 'maxHold' | 'budget'>,
  ) {
    this.host = host;
    this.grant = grant;
    this.token = token;
    this.#budget = budget;
    this.#limitClock = host.clock;
    this.#unregister = host.register(this);
    if (maxHold !== undefined) this.limitTo(maxHold);
  }

  get namespace(): string {
    return this.host.settings.namespace;
  }

  get released(): boolean {
    return this.#state === 'released';
  }

  /** Reading this is enough to end a hold whose time is up: after a pause, it runs before any timer. */
  get remaining(): number {
    if (this.#state !== 'held') return 0;
    const lease = this.grant.deadline - this.host.clock.now();
    const limit = this.#endsAt === Infinity ? Infinity : this.#endsAt - this.#limitClock.now();
    if (lease > 0 && limit > 0) return Math.min(lease, limit);
    if (limit <= lease) this.lose(OVER_MAX_HOLD);
    else this.expire();
    return 0;
  }

  /** Made on first use, since making one is slow. */
  get signal(): AbortSignal {
    const loss = this.#loss();
    if (this.#controller === undefined) {
      this.#controller = freshController(() => this.remaining);
      if (loss) this.#controller.abort(loss);
    }
    return this.#controller.signal;
  }

  #loss(): LockError | undefined {
    return this.remaining > 0 || typeof this.#state === 'string' ? undefined : this.#state;
  }

  throwIfLost(): void {
    const loss = this.#loss();
    if (loss) throw loss;
  }

  /** For work that has just ended. Rejects unless it was held until now, by our clock and in the store too. */
  async confirm(): Promise<void> {
    this.throwIfLost();
    this.limitTo(Infinity);
    if (await this.host.engine.isStored(this.grant)) return;
    this.lose('its claim was gone from the backend when the work ended');
    this.throwIfLost();
  }

  addReference(): void {
    this.throwIfLost();
    this.#references++;
  }

  /** The last reference releases. */
  dropReference(): Promise<void> {
    const loss = this.#loss();
    if (loss) {
      const withdrawn = new Promise<void>((resolve) =>
        this.host.engine.withdraw(this.grant.id, () => resolve()),
      );
      return this.#inCallsTime(withdrawn).then(() => Promise.reject(loss));
    }
    if (--this.#references > 0) return Promise.resolve();
    this.#state = 'released';
    this.#end();
    const released = new Promise<void>((resolve, reject) => {
      this.host.engine.release(this.grant.id, (wasGone) => {
        if (wasGone) reject(this.#recordLoss('its claim was already gone from the backend at the release'));
        else resolve();
      });
    });
    return this.#inCallsTime(released);
  }

  /** A call of several steps that ends before its work must do so by its deadline. */
  #inCallsTime(ended: Promise<void>): Promise<void> {
    const limit = this.#budget?.hasArrived ? undefined : this.#budget?.untilLeaving?.(this.host);
    return limit === undefined ? ended : atMost(limit, ended, this.host.clock).then(() => this.throwIfLost());
  }

  /** Throws, with the hold unchanged, unless it can be detached. */
  checkDetach(): void {
    const { backend, transfer } = this.host.engine.guarantees;
    if (!transfer)
      throw unsupported(
        `${backend} cannot keep a lock with no process behind it. Use another backend for detach.`,
      );
    this.throwIfLost();
    if (this.#references > 1)
      throw invalid(
        `Lock ${quote(this.grant.name)} is also held by a re-entrant call, so it cannot be detached.`,
      );
  }

  /** The hold ends first: an adopter may hold before this hears back. */
  async detach(ms: number): Promise<string> {
    const { grant, host } = this;
    const { ticket, parkedId } = issueTicket(host.settings, grant.name);
    const detached = host.engine.detach(grant.id, parkedId, ms);
    this.#state = 'released';
    this.#end();
    try {
      if (await detached) return ticket;
    } catch (error) {
      throw withCallersStack(aboutLock(error, grant.name));
    }
    throw this.#recordLoss('its claim was already gone from the backend when it was detached');
  }

  limitTo(ms: number): void {
    this.#limitClock = this.host.clock.faked?.() ?? this.host.clock;
    const now = this.#limitClock.now();
    this.#endsAt = now + ms;
    this.grant.endBy?.(this.#endsAt);
    if (ms === Infinity) this.#timer?.cancel();
    else
      this.#at(now + ms * (1 - NEAR_END), () => {
        this.#at(this.#endsAt, () => this.remaining);
        this.#warn('maxHold');
      });
  }

  warnOfDeadline(): void {
    if (this.#warnedOf === this.grant.deadline) return;
    this.#warnedOf = this.grant.deadline;
    this.#warn('deadline');
  }

  expire(cause?: LockError): void {
    if (this.#state === 'held') this.lose(this.host.engine.explainExpiry(this.grant), cause);
  }

  /** The holder is told first; only then may the store admit another. */
  lose(why: string, cause?: LockError): void {
    if (this.#state !== 'held') return;
    this.#end();
    this.#recordLoss(why, cause);
    this.host.engine.withdraw(this.grant.id);
  }

  #end(): void {
    this.#timer?.cancel();
    this.#unregister();
  }

  #recordLoss(why: string, cause?: LockError): LockError {
    const { token, grant, host } = this;
    const error = lost(grant.name, why, cause);
    this.#state = error;
    outsideScopes(() => this.#controller?.abort(error));
    host.events.emit('lost', {
      name: grant.name,
      token,
      holdTime: host.clock.now() - grant.deliveredAt,
      error,
    });
    return error;
  }

  #warn(limit: 'maxHold' | 'deadline'): void {
    const { grant, token, remaining } = this;
    if (remaining > 0) this.host.events.emit('expiring', { name: grant.name, token, remaining, limit });
  }

  #at(time: number, task: () => void): void {
    this.#timer?.cancel();
    this.#timer = at(this.#limitClock, time, task);
  }
}
