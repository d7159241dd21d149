import { uptime } from 'node:os';

/**
 * A moment that every process of this host can recognise, on two clocks. The monotonic one is exact, but stops
 * while the host is suspended. The uptime is coarse, but goes on counting.
 */
export interface Deadline {
  readonly monotonic: number;
  readonly uptime: number;
}

const UPTIME_STEP = process.platform === 'linux' ? 10 : 1000;

const monotonicTime = (): number => Number(process.hrtime.bigint()) / 1e6;

/** The clocks are read before `remaining`, so a pause in between makes the deadline early, never late. */
export function deadlineIn(remaining: () => number): Deadline {
  const [monotonic, up, ms] = [monotonicTime(), uptime() * 1000, remaining()];
  return { monotonic: monotonic + ms, uptime: up + ms + UPTIME_STEP };
}

export function hasPassed(deadline: Deadline): boolean {
  return monotonicTime() >= deadline.monotonic || uptime() * 1000 >= deadline.uptime;
}
