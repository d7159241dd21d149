import { systemClock } from '../util/clock.js';

/**
 * The main thread raises `timers` while its timers run, and `beats` then and when it reads a message.
 * The worker sets `stopped` while it is past `maxBlock`.
 */
export const PULSE = { beats: 0, stopped: 1, timers: 2 } as const;

export function heartbeatPeriod(maxBlock: number): number {
  return Math.min(100, maxBlock / 8);
}

/** On the worker: for how long the main thread has been blocked. Time in which both were frozen does not count. */
export class Pulse {
  readonly #counter: Int32Array;
  readonly #period: number;
  readonly #maxBlock: number;
  readonly #onTick: () => void;
  #seen = 0;
  #stillFor = 0;
  #seenTimers = 0;
  #timersStillFor = 0;

  constructor(heartbeat: SharedArrayBuffer, maxBlock: number, onTick: () => void) {
    this.#counter = new Int32Array(heartbeat);
    this.#period = heartbeatPeriod(maxBlock);
    this.#maxBlock = maxBlock;
    this.#onTick = onTick;
    this.#schedule();
  }

  /** Its timers are not running, though it may be going from one job to the next. */
  get isBlocked(): boolean {
    return this.#timersStillFor >= 2 * this.#period;
  }

  get isPastMaxBlock(): boolean {
    return this.#stillFor >= this.#maxBlock;
  }

  /** Sees a beat sooner than the next tick would. A message from that thread is none, since an endless loop can send them. */
  refresh(): void {
    if (Atomics.load(this.#counter, PULSE.beats) !== this.#seen) this.#stillFor = 0;
  }

  #schedule(): void {
    const from = systemClock.now();
    systemClock.after(this.#period, () => {
      const count = Atomics.load(this.#counter, PULSE.beats);
      const step = Math.min(systemClock.now() - from, 4 * this.#period);
      this.#stillFor = count === this.#seen ? this.#stillFor + step : 0;
      this.#seen = count;
      const timers = Atomics.load(this.#counter, PULSE.timers);
      this.#timersStillFor = timers === this.#seenTimers ? this.#timersStillFor + step : 0;
      this.#seenTimers = timers;
      Atomics.store(this.#counter, PULSE.stopped, Number(this.isPastMaxBlock));
      this.#onTick();
      this.#schedule();
    });
  }
}
