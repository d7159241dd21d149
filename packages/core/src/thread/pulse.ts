import { systemClock } from '../util/clock.js';

/** The main thread raises `beats` while its event loop turns. The worker sets `stopped` while it is past `maxBlock`. */
export const PULSE = { beats: 0, stopped: 1 } as const;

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

  constructor(heartbeat: SharedArrayBuffer, maxBlock: number, onTick: () => void) {
    this.#counter = new Int32Array(heartbeat);
    this.#period = heartbeatPeriod(maxBlock);
    this.#maxBlock = maxBlock;
    this.#onTick = onTick;
    this.#schedule();
  }

  /** It has missed some beats. */
  get isBlocked(): boolean {
    return this.#stillFor >= 2 * this.#period;
  }

  get isPastMaxBlock(): boolean {
    return this.#stillFor >= this.#maxBlock;
  }

  /** Sees a beat sooner than the next tick would. A message is none, since an endless loop can send them too. */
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
      Atomics.store(this.#counter, PULSE.stopped, Number(this.isPastMaxBlock));
      this.#onTick();
      this.#schedule();
    });
  }
}
