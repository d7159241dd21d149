import { type Clock, inBackground, systemClock, type Timer } from '../util/clock.js';
import { unreachable } from '../util/errors.js';

/** For a store's time limits. Core holds the process during a call or a claim, and a ping must not. */
const BACKGROUND = inBackground(systemClock);
const STEPS = 8;
/** A timer that fires this many ms late shows that the process was paused. */
const PAUSED = 20;

/**
 * Calls `onSilence` when a reply is due and none has come for `limit()` ms. Time in which this process was
 * paused or blocked says nothing about the server: the reply may be there, unread, or the request unsent. So
 * the limit is counted in eight steps, and a step counts once however long it took.
 */
export class SilenceTimer {
  readonly #limit: () => number;
  readonly #onSilence: (ms: number) => void;
  readonly #clock: Clock;
  #timer: Timer | undefined;
  #repliesDue = 0;
  #silentFor = 0;
  /** The silence began after the current step did, so that step does not count. */
  #restarted = false;

  constructor(limit: () => number, onSilence: (ms: number) => void, clock: Clock = BACKGROUND) {
    this.#limit = limit;
    this.#onSilence = onSilence;
    this.#clock = clock;
  }

  sent(): void {
    if (this.#repliesDue++ > 0) return;
    this.#silentFor = 0;
    this.#restarted = this.#timer !== undefined;
    if (this.#timer) this.#timer.holdProcess(true);
    else this.#firstStep();
  }

  /** Call once for each `sent`, when it is answered or given up. */
  answered(): void {
    this.#restarted = true;
    if (--this.#repliesDue === 0) this.#timer?.holdProcess(false);
  }

  /** Something has arrived, though no whole reply. */
  heard(): void {
    this.#restarted = true;
  }

  stop(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  /** Nearly all replies come within it, so it reads no clock. If it is the last as well, it counts as paused. */
  #firstStep(): void {
    const length = this.#stepLength();
    const onEnd = (): void => this.#endStep(length, true);
    this.#timer = this.#clock.limit?.(length, onEnd) ?? this.#clock.after(length, onEnd);
  }

  #step(extra: boolean): void {
    const length = this.#stepLength();
    const dueAt = this.#clock.now() + length;
    this.#timer = this.#clock.after(length, () =>
      this.#endStep(length, !extra && this.#clock.now() - dueAt > PAUSED),
    );
  }

  #stepLength(): number {
    return Math.max(this.#limit() / STEPS, 1);
  }

  #endStep(length: number, wasPaused: boolean): void {
    this.#timer = undefined;
    if (this.#repliesDue === 0) return;
    this.#silentFor = this.#restarted ? 0 : this.#silentFor + length;
    this.#restarted = false;
    if (this.#silentFor + length / 2 < this.#limit()) this.#step(false);
    // Timers run before sockets are read, so a pause in the last step earns one more.
    else if (wasPaused) this.#step(true);
    else this.#onSilence(Math.round(this.#limit()));
  }
}

/**
 * Rejects as `unreachable` if `reply` has not settled after `ms` in which this process was awake. That
 * cancels nothing, so `onSilence` is the place to drop the connection.
 */
export function within<T>(ms: number, reply: Promise<T>, onSilence?: () => void, clock?: Clock): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (waited: number): void => {
      reject(unreachable(`no answer within ${waited} ms`));
      onSilence?.();
    };
    const timer = new SilenceTimer(() => ms, giveUp, clock);
    timer.sent();
    reply.then(
      (value) => {
        timer.stop();
        resolve(value);
      },
      (error: unknown) => {
        timer.stop();
        reject(error);
      },
    );
  });
}
