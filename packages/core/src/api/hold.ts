import type { LiveClaim } from '../engine/claim.js';
import type { Engine } from '../engine/engine.js';
import type { Sharing } from '../store/contract.js';
import type { Timer } from '../util/clock.js';
import { type LockError, lost } from '../util/errors.js';
import { outsideScopes } from './scope.js';

/** `expiring` is emitted with this share of `maxHold` left. */
const NEAR_END = 1 / 5;

/** A delivered grant, shared by the handles that re-entry gives out. It ends once: released, or lost. */
export class Hold {
  readonly engine: Engine;
  readonly token: number;
  readonly since: number;
  readonly #claim: LiveClaim;
  #state: 'held' | 'released' | LockError = 'held';
  #references = 1;
  #works = 0;
  #controller: AbortController | undefined;
  /** The end of `maxHold`. */
  #endsAt = Infinity;
  #timer: Timer | undefined;
  #warnedOf: number | undefined;

  constructor(engine: Engine, claim: LiveClaim, token: number, maxHold: number | undefined, work: boolean) {
    this.engine = engine;
    this.#claim = claim;
    this.token = token;
    this.since = engine.clock.now();
    if (work) this.startWork();
    if (maxHold !== undefined) this.limitTo(maxHold);
  }

  get name(): string {
    return this.#claim.name;
  }

  get sharing(): Sharing {
    return this.#claim;
  }

  get released(): boolean {
    return this.#state === 'released';
  }

  get working(): boolean {
    return this.#works > 0;
  }

  /** Reading this is enough to end a hold whose time is up: after a pause, it runs before any timer. */
  get remaining(): number {
    if (this.#state !== 'held') return 0;
    const remaining = Math.min(this.#claim.deadline, this.#endsAt) - this.engine.clock.now();
    if (remaining > 0) return remaining;
    if (this.#endsAt <= this.#claim.deadline) this.lose('it was held for longer than maxHold');
    else this.expire();
    return 0;
  }

  /** Made on first use, since making one is slow. */
  get signal(): AbortSignal {
    const loss = this.#loss;
    if (this.#controller === undefined) {
      this.#controller = new AbortController();
      if (loss) this.#controller.abort(loss);
    }
    return this.#controller.signal;
  }

  get #loss(): LockError | undefined {
    return this.remaining > 0 || typeof this.#state === 'string' ? undefined : this.#state;
  }

  throwIfLost(): void {
    const loss = this.#loss;
    if (loss) throw loss;
  }

  addReference(): void {
    this.throwIfLost();
    this.#references++;
  }

  /** The last reference releases. */
  dropReference(): Promise<void> {
    const loss = this.#loss;
    if (loss) return Promise.reject(loss);
    if (--this.#references > 0) return Promise.resolve();
    this.#state = 'released';
    this.#timer?.cancel();
    const { claims, timeouts, settings } = this.engine;
    return new Promise((resolve, reject) => {
      // The work was protected whether or not the store hears of this, and the withdrawal goes on without us.
      const timer = timeouts.after(settings.timeout, resolve);
      claims.release(this.#claim, (wasGone) => {
        timer.cancel();
        if (wasGone) reject(this.#recordLoss('its claim was already gone from the backend at the release'));
        else resolve();
      });
    });
  }

  startWork(): void {
    if (this.#works++ === 0) this.engine.countWork(1);
  }

  endWork(): void {
    if (--this.#works > 0) return;
    if (this.engine.closing) this.endByClose();
    this.engine.countWork(-1);
  }

  limitTo(ms: number): void {
    const now = this.engine.clock.now();
    this.#endsAt = now + ms;
    this.#at(now + ms * (1 - NEAR_END), () => {
      this.#at(this.#endsAt, () => this.remaining);
      this.#warn('maxHold');
    });
  }

  warnOfDeadline(): void {
    if (this.#warnedOf === this.#claim.deadline) return;
    this.#warnedOf = this.#claim.deadline;
    this.#warn('deadline');
  }

  expire(cause?: LockError): void {
    this.lose(
      'its lease was not renewed in time (the backend was out of reach, or this process was paused)',
      cause,
    );
  }

  endByClose(): void {
    this.lose('its provider was closed');
  }

  /** The holder is told first; only then may the store admit another. */
  lose(why: string, cause?: LockError): void {
    if (this.#state !== 'held') return;
    this.#timer?.cancel();
    this.#recordLoss(why, cause);
    this.engine.claims.withdraw(this.#claim);
  }

  #recordLoss(why: string, cause?: LockError): LockError {
    const { name, token, engine } = this;
    const error = lost(name, why, cause);
    this.#state = error;
    outsideScopes(() => this.#controller?.abort(error));
    engine.events.emit('lost', { name, token, holdTime: engine.clock.now() - this.since, error });
    return error;
  }

  #warn(limit: 'maxHold' | 'deadline'): void {
    const { name, token, remaining } = this;
    if (remaining > 0) this.engine.events.emit('expiring', { name, token, remaining, limit });
  }

  #at(time: number, task: () => void): void {
    const { clock } = this.engine;
    this.#timer?.cancel();
    this.#timer = clock.after(time - clock.now(), () => (clock.now() < time ? this.#at(time, task) : task()));
  }
}
