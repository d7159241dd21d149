import type { Clock, Timer } from '../util/clock.js';

/** The provider rests after two steps with no use, so after at most three: well within one ttl. */
const STEP = { shareOfTtl: 1 / 5, most: 5000 };

/** Calls `rest` once a provider has had no claim and no call for a while, and at each step until it returns true. */
export class Idleness {
  readonly #clock: Clock;
  readonly #ttl: () => number;
  readonly #hasClaims: () => boolean;
  readonly #rest: () => boolean;
  #calls = 0;
  #quietSteps = 0;
  #timer: Timer | undefined;
  #stopped = false;

  constructor(clock: Clock, ttl: () => number, hasClaims: () => boolean, rest: () => boolean) {
    this.#clock = clock;
    this.#ttl = ttl;
    this.#hasClaims = hasClaims;
    this.#rest = rest;
  }

  get isIdle(): boolean {
    return this.#timer === undefined;
  }

  used(): void {
    this.#quietSteps = -1;
    if (this.#timer === undefined) this.#step();
  }

  /** For a call that has no claim. */
  async during<T>(call: () => Promise<T>): Promise<T> {
    this.#calls++;
    this.used();
    try {
      return await call();
    } finally {
      this.#calls--;
      this.used();
    }
  }

  stop(): void {
    this.#stopped = true;
    this.#timer?.cancel();
  }

  #step(): void {
    if (this.#stopped) return;
    this.#timer = this.#clock.after(Math.min(this.#ttl() * STEP.shareOfTtl, STEP.most), () => {
      this.#timer = undefined;
      if (this.#calls > 0 || this.#hasClaims()) this.used();
      else if (++this.#quietSteps < 2 || !this.#rest()) this.#step();
    });
    this.#timer.holdProcess(false);
  }
}
