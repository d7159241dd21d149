import type { Result } from './lua/ops.js';
import { BATCHING, Steps } from './steps.js';

/** A batch is full at so many calls, or so many characters of arguments. A done-mark can have 64 KB. */
const FULL = { calls: 128, characters: 250_000 };

interface Errand<R> {
  readonly steps: Steps;
  resolve(reply: R): void;
  reject(error: unknown): void;
}

/**
 * Core asks for reads and done-marks one by one, and any number at once. They share a connection with renewals and
 * releases, so they go in batches, and only a few at a time.
 */
export class SideLane<R extends { readonly results: readonly Result[] }> {
  readonly #send: (steps: Steps) => Promise<R>;
  readonly #waiting: Errand<R>[] = [];
  #inFlight = 0;

  constructor(send: (steps: Steps) => Promise<R>) {
    this.#send = send;
  }

  run(steps: Steps): Promise<R> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ steps, resolve, reject });
      if (this.#inFlight < BATCHING.inFlight) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#inFlight++;
    while (this.#waiting.length > 0) {
      const errands = this.#takeBatch();
      try {
        const reply = await this.#send(errands.reduce((all, { steps }) => all.addAll(steps), new Steps()));
        let at = 0;
        for (const { steps, resolve } of errands) {
          resolve({ ...reply, results: reply.results.slice(at, at + steps.keys.length) });
          at += steps.keys.length;
        }
      } catch (error) {
        // The rest would meet the same trouble, and must not be sent long after their callers have given up.
        for (const { reject } of errands.concat(this.#waiting.splice(0))) reject(error);
      }
    }
    this.#inFlight--;
  }

  #takeBatch(): Errand<R>[] {
    let characters = 0;
    const end = this.#waiting.findIndex(({ steps }, index) => {
      const isFull = index === FULL.calls || characters > FULL.characters;
      for (const argument of steps.args) characters += argument.length;
      return isFull;
    });
    return this.#waiting.splice(0, end < 0 ? this.#waiting.length : end);
  }
}
