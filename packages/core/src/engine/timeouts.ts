import type { Clock, Timer } from '../util/clock.js';
import { Fifo } from '../util/fifo.js';

/**
 * A clock for time limits. Each request sets some of one length, nearly all of which are cancelled at once, and
 * a timer for each would cost a lone caller several percent. These queue behind a single timer instead.
 */
export class Timeouts implements Clock {
  readonly #clock: Clock;
  readonly #length: number;
  readonly #due = new Fifo<{ at: number; task: () => void }>();
  #timer: Timer | undefined;
  #stopped = false;

  constructor(clock: Clock, length: number) {
    this.#clock = clock;
    this.#length = length;
  }

  now(): number {
    return this.#clock.now();
  }

  defer(task: () => void): void {
    this.#clock.defer(task);
  }

  random(): number {
    return this.#clock.random();
  }

  /** A time limit always keeps the process alive. */
  after(ms: number, task: () => void): Timer {
    if (ms !== this.#length || this.#stopped) return this.#clock.after(ms, task);
    if (this.#due.first === undefined) this.#timer?.holdProcess(true);
    let pending = true;
    const cancel = (): void => {
      if (!pending) return;
      pending = false;
      this.#due.remove(place);
      if (this.#due.first === undefined) this.#rest();
    };
    const run = (): void => {
      cancel();
      task();
    };
    const place = this.#due.push({ at: this.now() + ms, task: run });
    this.#timer ??= this.#clock.after(ms, this.#fire);
    return { cancel, holdProcess: ignore };
  }

  stop(): void {
    this.#stopped = true;
    if (this.#due.first === undefined) this.#rest();
  }

  #rest(): void {
    if (this.#stopped) this.#timer?.cancel();
    else this.#timer?.holdProcess(false);
  }

  readonly #fire = (): void => {
    const now = this.now();
    for (let next = this.#due.first; next && next.at <= now; next = this.#due.first) next.task();
    const { first } = this.#due;
    this.#timer = first && this.#clock.after(first.at - this.now(), this.#fire);
  };
}

function ignore(): void {}
