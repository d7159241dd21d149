import { unreachable } from './errors.js';

/** Everything that makes the engine's timing differ from run to run, so that a test can replace it. */
export interface Clock {
  /** Monotonic milliseconds. */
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
  keepAlive(keep: boolean): void;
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

  keepAlive(keep: boolean): void {
    if (keep) this.#handle.ref();
    else this.#handle.unref();
  }
}

export const systemClock: Clock = {
  now: () => performance.now(),
  after: (ms, task) => new SystemTimer(ms, task),
  defer: (task) => process.nextTick(task),
  random: Math.random,
};

/** The pause before retry number `attempt`, from 0: jittered, and doubling from 20 ms up to `cap`. */
export function backoff(attempt: number, cap: number, clock: Clock = systemClock): number {
  return Math.min(cap, 20 * 2 ** attempt) * (0.5 + clock.random() / 2);
}

const PAUSED = 20;
const AFTER_PAUSE = 250;

/**
 * Rejects as `unreachable` if `reply` has not settled after `ms`. That cancels nothing, so `onSilence` is
 * the place to drop the connection.
 */
export function within<T>(
  ms: number,
  reply: Promise<T>,
  onSilence?: () => void,
  clock: Clock = systemClock,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      reject(silence(ms));
      onSilence?.();
    };
    const dueAt = clock.now() + ms;
    let timer = clock.after(ms, () => {
      // A late timer means that this process was paused. The reply may be there, unread, or the request unsent.
      const late = clock.now() - dueAt;
      if (late < PAUSED) giveUp();
      else timer = clock.after(Math.min(ms, Math.max(late, AFTER_PAUSE)), giveUp);
    });
    reply.then(
      (value) => {
        timer.cancel();
        resolve(value);
      },
      (error: unknown) => {
        timer.cancel();
        reject(error);
      },
    );
  });
}

function silence(ms: number): Error {
  return unreachable(`no answer within ${Math.round(ms)} ms`);
}

/**
 * Runs a chore about every `ms`, never twice at once, without keeping the process alive. A failure waits
 * for the next turn. Returns the way to stop.
 */
export function every(ms: number, chore: () => Promise<unknown>): () => void {
  let stopped = false;
  let timer: Timer;
  const schedule = (): void => {
    if (stopped) return;
    timer = systemClock.after(ms * (0.9 + Math.random() / 5), () => void chore().then(schedule, schedule));
    timer.keepAlive(false);
  };
  schedule();
  return () => {
    stopped = true;
    timer.cancel();
  };
}
