import { setTimeout as sleep } from 'node:timers/promises';

/** A timer that is later than this shows that the process was not running. */
const STALL = 250;

/**
 * Asks until `condition` gives something truthy, and returns that. An error counts as "not yet". A stall of this
 * process between two asks does not count towards `limit`.
 */
export async function until<T>(
  what: string,
  condition: () => T | Promise<T>,
  limit = 20_000,
): Promise<Exclude<T, false | null | undefined>> {
  let end = performance.now() + limit;
  for (let pause = 2; ; pause = Math.min(pause * 2, 50)) {
    let cause: unknown;
    try {
      const value = await condition();
      if (value) return value as Exclude<T, false | null | undefined>;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > end) throw new Error(`Waited ${limit} ms in vain until ${what}`, { cause });
    const dueAt = performance.now() + pause;
    await sleep(pause);
    const late = performance.now() - dueAt;
    if (late > STALL) end += late;
  }
}
