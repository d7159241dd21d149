import { systemClock } from '../util/clock.js';

/**
 * The main thread raises `timers` while its timers run, and `beats` then and when it reads a message.
 * The worker sets `stopped` while it is past `maxBlock`.
 */
export const PULSE = { beats: 0, stopped: 1, timers: 2 } as const;

export function heartbeatPeriod(maxBlock: number): number {
  return Math.min(100, maxBlock / 8);
}

/** For how long one of those counters has stood still. */
class Stillness {
  ms = 0;
  readonly #read: () => number;
  #seen = 0;

  constructor(counters: Int32Array, index: number) {
    this.#read = () => Atomics.load(counters, index);
  }

  get hasMoved(): boolean {
    return this.#read() !== this.#seen;
  }

  pass(ms: number): void {
    const count = this.#read();
    this.ms = count === this.#seen ? this.ms + ms : 0;
    this.#seen = count;
  }
}

/** On the worker: for how long the main thread has been blocked. Time in which both were frozen does not count. */
export class Pulse {
  readonly #counter: Int32Array;
  readonly #period: number;
  readonly #maxBlock: number;
  readonly #onTick: () => void;
  readonly #beats: Stillness;
  readonly #timers: Stillness;

  constructor(heartbeat: SharedArrayBuffer, maxBlock: number, onTick: () => void) {
    this.#counter = new Int32Array(heartbeat);
    this.#beats = new Stillness(this.#counter, PULSE.beats);
    this.#timers = new Stillness(this.#counter, PULSE.timers);
    this.#period = heartbeatPeriod(maxBlock);
    this.#maxBlock = maxBlock;
    this.#onTick = onTick;
    this.#schedule();
  }

  /** Its timers are not running, though it may be going from one job to the next. */
  get isBlocked(): boolean {
    return this.#timers.ms >= 2 * this.#period;
  }

  get isPastMaxBlock(): boolean {
    return this.#beats.ms >= this.#maxBlock;
  }

  /** Sees a beat sooner than the next tick would. A message from that thread is none, since an endless loop can send them. */
  refresh(): void {
    if (this.#beats.hasMoved) this.#beats.ms = 0;
  }

  #schedule(): void {
    const from = systemClock.now();
    systemClock.after(this.#period, () => {
      const step = Math.min(systemClock.now() - from, 4 * this.#period);
      this.#beats.pass(step);
      this.#timers.pass(step);
      Atomics.store(this.#counter, PULSE.stopped, Number(this.isPastMaxBlock));
      this.#onTick();
      this.#schedule();
    });
  }
}
