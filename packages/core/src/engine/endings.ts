import type { Clock } from '../util/clock.js';
import { DueOrder } from './due-order.js';

/** About how many calls can be ended in one ms. */
const PER_MS = 40;
/**
 * In ms. A slice is half as long as the event loop's other work since the last, so that endings keep up on a busy one too.
 * Each round trip of a renewal may have to wait for one.
 */
const SLICE = { least: 10, most: 50 };
/** Endings that are this many ms apart are not part of one flood. */
const APART = 100;
/** So many take some tens of ms. */
const BEHIND = 3000;

/**
 * Ends calls a slice at a time, with the event loop free in between. An error and its stack are dear, and a whole
 * backlog often ends at one moment. Ended in one go, it would keep renewals waiting until the holds were lost.
 */
export class Endings {
  readonly #clock: Clock;
  readonly #timeout: number;
  readonly #waiting = new DueOrder<() => void>();
  #left = 0;
  #lastAt = -Infinity;
  #isScheduled = false;
  /** Whether a task is running, and has not yet passed on the rest of its own ending. */
  #isCovered = false;

  constructor(clock: Clock, timeout: number) {
    this.#clock = clock;
    this.#timeout = timeout;
  }

  /** To serve a call costs more than to end one, so few should be served until the endings have caught up. */
  get areBehind(): boolean {
    return this.#waiting.size > BEHIND;
  }

  /**
   * At once, unless many calls are ending. Whatever is dear, such as making the error, belongs in `task`.
   * Those that must wait go in the order of their deadlines. One that has none is due in a timeout.
   */
  run(task: () => void, deadline = Infinity): void {
    if (this.#isCovered) {
      this.#isCovered = false;
      task();
    } else if (!this.#isScheduled && this.#hasRoom()) this.#runNow(task);
    else {
      this.#waiting.push(task, deadline < Infinity ? deadline : this.#clock.now() + this.#timeout);
      if (!this.#isScheduled) this.#schedule();
    }
  }

  /** Resolves when all that were asked for so far have run. */
  settle(): Promise<void> {
    return this.#isScheduled
      ? new Promise((resolve) => this.#waiting.push(resolve, Infinity))
      : Promise.resolve();
  }

  #hasRoom(): boolean {
    const now = this.#clock.now();
    if (now - this.#lastAt > APART) this.#left = SLICE.least * PER_MS;
    this.#lastAt = now;
    return this.#left > 0;
  }

  #runNow(task: () => void): void {
    this.#left--;
    this.#isCovered = true;
    try {
      task();
    } finally {
      this.#isCovered = false;
    }
  }

  #schedule(): void {
    const from = this.#clock.now();
    this.#isScheduled = true;
    this.#clock.after(1, () => {
      this.#left = Math.min(Math.max((this.#clock.now() - from) / 2, SLICE.least), SLICE.most) * PER_MS;
      try {
        while (this.#left > 0 && this.#waiting.size > 0) this.#runNow(this.#waiting.shift() as () => void);
      } finally {
        this.#isScheduled = false;
        this.#lastAt = this.#clock.now();
        if (this.#waiting.size > 0) this.#schedule();
      }
    });
  }
}
