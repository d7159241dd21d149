import timers from 'node:timers';
import { onAbort } from './abort.js';
import { elapsed } from './elapsed.js';
import { lazyTimers, type Timer } from './timer.js';

/** Everything that makes the engine's timing differ from run to run, so that a test can replace it. */
export interface Clock {
  /** Monotonic milliseconds, which count a suspension of the host. Timers do not. */
  now(): number;
  /** May fire a little early or, for a delay of weeks, very early: read `now` again when it matters. */
  after(ms: number, task: () => void): Timer;
  /**
   * A cheaper `after`, for a time limit that is nearly always cancelled. Unless it is told the present time in `from`,
   * it may start to count a few ms late, or once a blocked event loop is free. So it is not for a lease.
   */
  limit?(ms: number, task: () => void, from?: number): Timer;
  /** Runs `task` once the promise callbacks that are already due have run. */
  defer(task: () => void): void;
  random(): number;
  /** The clock that a unit test has faked, if any. Times that the application sets follow it, and leases do not. */
  faked?(): Clock | undefined;
}

export type { Timer };

/** Node fires a longer timer at once. */
const MAX_DELAY = 2 ** 31 - 1;

type Timers = Pick<typeof timers, 'setTimeout' | 'clearTimeout'>;

/** Taken now, so that fake timers which are installed later stop no renewal. */
const REAL: Timers = { setTimeout: timers.setTimeout, clearTimeout: timers.clearTimeout };
const { nextTick } = process;

class SystemTimer implements Timer {
  readonly #timers: Timers;
  readonly #handle: NodeJS.Timeout;

  constructor(source: Timers, ms: number, task: () => void) {
    this.#timers = source;
    this.#handle = source.setTimeout(task, Math.min(Math.max(Math.ceil(ms), 0), MAX_DELAY));
  }

  cancel(): void {
    this.#timers.clearTimeout(this.#handle);
  }

  holdProcess(keep: boolean): void {
    if (keep) this.#handle.ref();
    else this.#handle.unref();
  }
}

const after: Clock['after'] = (ms, task) => new SystemTimer(REAL, ms, task);

export const systemClock: Clock = {
  now: elapsed,
  after,
  limit: lazyTimers({ now: elapsed, after }),
  defer: (task) => nextTick(task),
  random: Math.random,
};

/** The same clock, with timers that never keep the process alive. */
export function inBackground(clock: Clock): Clock {
  return {
    now: () => clock.now(),
    after(ms, task) {
      const timer = clock.after(ms, task);
      timer.holdProcess(false);
      return { cancel: () => timer.cancel(), holdProcess() {} };
    },
    defer: (task) => clock.defer(task),
    random: () => clock.random(),
  };
}

/** The global timers and date, while Jest or Vitest has replaced them. */
export function fakedClock(): Clock | undefined {
  if (setTimeout === REAL.setTimeout && !('clock' in setTimeout)) return undefined;
  const fake: Timers = { setTimeout, clearTimeout };
  return {
    ...systemClock,
    limit: undefined,
    now: Date.now,
    after: (ms, task) => new SystemTimer(fake, ms, task),
  };
}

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

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function sleep(ms: number, signal: AbortSignal, clock: Clock = systemClock): Promise<void> {
  return new Promise((resolve) => {
    const timer = clock.after(ms, () => {
      stopListening();
      resolve();
    });
    const stopListening = onAbort(signal, () => {
      timer.cancel();
      resolve();
    });
  });
}

/** Resolves when `promise` settles, or after `ms`. */
export function atMost(ms: number, promise: Promise<unknown>, clock: Clock): Promise<void> {
  return new Promise((resolve) => {
    const timer = clock.after(ms, resolve);
    const end = (): void => {
      timer.cancel();
      resolve();
    };
    promise.then(end, end);
  });
}

/** The pause before retry number `attempt`, from 0: jittered, and doubling from 20 ms up to `cap`. */
export function backoff(attempt: number, cap: number, clock: Clock = systemClock): number {
  return Math.min(cap, 20 * 2 ** attempt) * (0.5 + clock.random() / 2);
}
