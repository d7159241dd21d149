import type { StoreHost } from '../store/contract.js';
import { systemClock, type Timer } from '../util/clock.js';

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
    timer.holdProcess(false);
  };
  schedule();
  return () => {
    stopped = true;
    timer.cancel();
  };
}

/**
 * Collects garbage once a ttl, but every 1 to 20 seconds, unless the provider is resting. `sweep` is told that period, and runs again at once
 * for as long as it resolves with true. Returns the way to stop.
 */
export function scheduleSweeps(host: StoreHost, sweep: (period: number) => Promise<unknown>): () => void {
  const period = Math.min(Math.max(host.ttl, 1000), 20_000);
  return every(period, async () => {
    while (!host.resting && (await sweep(period)) === true);
  });
}
