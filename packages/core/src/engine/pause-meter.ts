import type { Clock, Timer } from '../util/clock.js';

/** Adds up the time for which this process was frozen or blocked, from how late a timer fires. */
export class PauseMeter {
  readonly #clock: Clock;
  readonly #period: number;
  #total = 0;
  #dueAt = 0;
  #timer: Timer | undefined;

  constructor(clock: Clock, period: number) {
    this.#clock = clock;
    this.#period = period;
    this.#tick();
  }

  /** Includes a pause that has only just ended. Each can read short by up to one period. */
  totalAt(now: number): number {
    return this.#total + Math.max(0, now - this.#dueAt);
  }

  stop(): void {
    this.#timer?.cancel();
  }

  #tick(): void {
    const now = this.#clock.now();
    if (this.#timer) this.#total = this.totalAt(now);
    this.#dueAt = now + this.#period;
    this.#timer = this.#clock.after(this.#period, () => this.#tick());
    this.#timer.holdProcess(false);
  }
}
