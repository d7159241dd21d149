import type { Clock, Timer } from '../util/clock.js';

/** Adds are kept back only for the first so many ms of a turn. Calls of other providers can pass them meanwhile. */
const LONGEST = 10;

/**
 * The contended names that a provider is passing among its own callers. Those who come back for more would trickle into
 * the line, at one write each, and mingle with other providers' claims. So their adds go together when the turn is over,
 * and the next turn is again one of hand-offs.
 */
export class Turns {
  readonly #timers = new Map<string, Timer>();
  readonly #clock: Clock;
  readonly #onEnd: () => void;

  constructor(clock: Clock, onEnd: () => void) {
    this.#clock = clock;
    this.#onEnd = onEnd;
  }

  has(name: string): boolean {
    return this.#timers.size > 0 && this.#timers.has(name);
  }

  begin(name: string, startedAt: number): void {
    const left = Math.floor(startedAt + LONGEST - this.#clock.now());
    if (left <= 0 || this.has(name)) return;
    const timer = this.#clock.after(left, () => this.end(name));
    this.#timers.set(name, timer);
  }

  end(name: string): void {
    if (!this.has(name)) return;
    this.#timers.get(name)?.cancel();
    this.#timers.delete(name);
    this.#onEnd();
  }

  stop(): void {
    for (const timer of this.#timers.values()) timer.cancel();
  }
}
