import type { Clock } from '../util/clock.js';
import { Lane } from './lane.js';

/** So many rejections take about 10 ms, which each round trip of a renewal may have to wait. */
const SLICE = 250;

/**
 * Rejects calls a slice at a time, with the event loop free in between. An error and its stack are dear, and a whole
 * backlog often ends at one moment. Rejected in one go, it would keep renewals waiting until the holds were lost.
 */
export class Rejections {
  readonly #clock: Clock;
  readonly #later = new Lane<() => void>();
  #left = SLICE;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Mostly at once. Whatever is dear, such as making the error, belongs in `reject`. */
  run(reject: () => void): void {
    if (this.#left > 0 && this.#later.size === 0) this.#runNow(reject);
    else this.#later.push(reject);
  }

  #runNow(reject: () => void): void {
    if (--this.#left === 0) this.#clock.after(1, () => this.#nextSlice());
    reject();
  }

  #nextSlice(): void {
    this.#left = SLICE;
    while (this.#left > 0 && this.#later.size > 0) this.#runNow(this.#later.shift() as () => void);
  }
}
