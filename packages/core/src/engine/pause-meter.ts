import { performance } from 'node:perf_hooks';
import type { Clock, Timer } from '../util/clock.js';

/** Adds up the time for which this process was frozen or blocked, from how late a timer fires. */
export class PauseMeter {
  readonly #clock: Clock;
  readonly #period: number;
  #total = 0;
  #dueAt = 0;
  /** For how long the event loop had been busy in all, at the last tick. */
  #busy = 0;
  /** Those that may still be asked about, oldest first. */
  #pauses: { ms: number; endedAt: number }[] = [];
  #timer: Timer | undefined;

  constructor(clock: Clock, timeout: number) {
    this.#clock = clock;
    this.#period = Math.max(timeout / 8, 50);
    this.#tick();
  }

  /** Includes a pause that has only just ended. Each can read short by up to one period. */
  totalAt(now: number): number {
    return this.#total + Math.max(0, now - this.#dueAt);
  }

  /** The longest single pause that ended at `time` or later. */
  longestSince(time: number): number {
    const longest = this.#pauses.find(({ endedAt }) => endedAt >= time)?.ms ?? 0;
    return Math.max(longest, this.#current(this.#clock.now()));
  }

  stop(): void {
    this.#timer?.cancel();
  }

  /** A block began some time before the timer was due, and the loop's own count of busy time says when. */
  #current(now: number): number {
    const late = now - this.#dueAt;
    if (late < this.#period / 4) return 0;
    const busy = performance.eventLoopUtilization().active - this.#busy;
    return Math.max(late, Math.min(busy, late + this.#period));
  }

  #tick(): void {
    const now = this.#clock.now();
    const ms = this.#timer ? this.#current(now) : 0;
    // A pause that a longer one has followed is never the answer again.
    if (ms > 0) this.#pauses = [...this.#pauses.filter((pause) => pause.ms > ms), { ms, endedAt: now }];
    if (this.#timer) this.#total = this.totalAt(now);
    this.#busy = performance.eventLoopUtilization().active;
    this.#dueAt = now + this.#period;
    this.#timer = this.#clock.after(this.#period, () => this.#tick());
    this.#timer.holdProcess(false);
  }
}
