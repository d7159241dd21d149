import { elapsed } from './elapsed.js';

/** Everything that makes the engine's timing differ from run to run, so that a test can replace it. */
export interface Clock {
  /** Monotonic milliseconds, which count a suspension of the host. Timers do not. */
  now(): number;
  /** May fire a little early or, for a delay of weeks, very early: read `now` again when it matters. */
  after(ms: number, task: () => void): Timer;
  /** Runs `task` once the promise callbacks that are already due have run. */
  defer(task: () => void): void;
  random(): number;
}

export interface Timer {
  cancel(): void;
  /** Whether the timer keeps the process alive. It does at first. */
  holdProcess(keep: boolean): void;
}

/** Node fires a longer timer at once. */
const MAX_DELAY = 2 ** 31 - 1;

class SystemTimer implements Timer {
  readonly #handle: NodeJS.Timeout;

  constructor(ms: number, task: () => void) {
    this.#handle = setTimeout(task, Math.min(Math.max(Math.ceil(ms), 0), MAX_DELAY));
  }

  cancel(): void {
    clearTimeout(this.#handle);
  }

  holdProcess(keep: boolean): void {
    if (keep) this.#handle.ref();
    else this.#handle.unref();
  }
}

export const systemClock: Clock = {
  now: elapsed,
  after: (ms, task) => new SystemTimer(ms, task),
  defer: (task) => process.nextTick(task),
  random: Math.random,
};

/** Runs `task` once `clock` has reached `time`. Timers stop while the host is suspended, so it looks every second. */
export function at(clock: Clock, time: number, task: () => void): Pick<Timer, 'cancel'> {
  const look = (): Timer =>
    clock.after(Math.min(time - clock.now(), 1000), () => {
      if (clock.now() < time) timer = look();
      else task();
    });
  let timer = look();
  return { cancel: () => timer.cancel() };
}

/** The pause before retry number `attempt`, from 0: jittered, and doubling from 20 ms up to `cap`. */
export function backoff(attempt: number, cap: number, clock: Clock = systemClock): number {
  return Math.min(cap, 20 * 2 ** attempt) * (0.5 + clock.random() / 2);
}
