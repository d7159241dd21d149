import type { Clock } from '../util/clock.js';

/** Whether a backlog has ended a call within the last `timeout`. Even a request that is sent at once may then be slow. */
export class Pressure {
  readonly #clock: Clock;
  readonly #timeout: number;
  #notedAt = -Infinity;

  constructor(clock: Clock, timeout: number) {
    this.#clock = clock;
    this.#timeout = timeout;
  }

  get isHigh(): boolean {
    return this.#clock.now() - this.#notedAt < this.#timeout;
  }

  /** Only for a call with others waiting beside it, or those that are cut short for this would keep it high for ever. */
  noteBacklog(): void {
    this.#notedAt = this.#clock.now();
  }
}
