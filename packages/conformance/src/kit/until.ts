import { setTimeout as sleep } from 'node:timers/promises';

/** Asks until `condition` gives something truthy, and returns that. An error counts as "not yet". */
export async function until<T>(
  what: string,
  condition: () => T | Promise<T>,
  limit = 20_000,
): Promise<Exclude<T, false | null | undefined>> {
  const end = performance.now() + limit;
  for (let pause = 2; ; pause = Math.min(pause * 2, 50)) {
    let cause: unknown;
    try {
      const value = await condition();
      if (value) return value as Exclude<T, false | null | undefined>;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > end) throw new Error(`Waited ${limit} ms in vain until ${what}`, { cause });
    await sleep(pause);
  }
}
