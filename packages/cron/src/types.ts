import type { Duration, Lock } from '@anylock/core';

/** One run of a job. */
export interface Run {
  /** The time that the expression names, which is the same on every replica. */
  readonly tick: Date;
  /** Greater than that of every earlier run. */
  readonly token: number;
  /** Aborts when the lock is lost, or the schedule's own signal aborts. Throw then, and another replica takes over. */
  readonly signal: AbortSignal;
  /** True until `signal` aborts. Both read the clock, so they are right straight after a pause. */
  readonly held: boolean;
  /** The job's lock, for `fence`. */
  readonly lock: Lock;
}

export type Job = (run: Run) => unknown;

export interface Skip {
  readonly tick: Date;
  /**
   * `overlap`: an earlier tick was still running. `missed`: this replica was paused or cut off until it was too
   * late, though another may have run the tick.
   */
  readonly reason: 'overlap' | 'missed';
}

export interface ScheduleOptions {
  /** An IANA name, such as `Europe/Berlin`. Default UTC, so that replicas agree whatever their hosts' settings. */
  timezone?: string;
  /** Ends the schedule, and aborts the signal of a job that is running. */
  signal?: AbortSignal;
  /** A run that lasts this long loses its lock, so that one that hangs does not stop the schedule for good. */
  maxHold?: Duration;
  /** A job threw or lost its lock, or the backend failed. Default: a process warning. */
  onError?: (error: unknown, run: { readonly tick: Date }) => unknown;
  /** Default: a process warning. */
  onSkip?: (skip: Skip) => unknown;
}
