import type { LockState } from '@anylock/core';

/** One owner waits for a lock that another holds. */
export interface Wait {
  readonly waiter: string;
  readonly name: string;
  readonly holder: string;
}

/**
 * Circles of owners that each wait for the next. An owner is a whole process, in which one task may hold while
 * another waits, so a circle is only a possible deadlock. No owner is in two of those returned.
 */
export function findCircles(states: readonly LockState[]): Wait[][] {
  const untried = new Map<string, Wait[]>();
  for (const wait of states.flatMap(waitsIn)) {
    if (!untried.get(wait.waiter)?.push(wait)) untried.set(wait.waiter, [wait]);
  }
  const circles: Wait[][] = [];
  const done = new Set<string>();
  for (const start of untried.keys()) {
    const path: Wait[] = [];
    while (!done.has(start)) {
      const owner = path.at(-1)?.holder ?? start;
      const wait = done.has(owner) ? undefined : untried.get(owner)?.pop();
      if (wait === undefined) {
        done.add(owner);
        path.pop();
        continue;
      }
      path.push(wait);
      const from = path.findIndex(({ waiter }) => waiter === wait.holder);
      if (from < 0) continue;
      const circle = path.splice(from);
      for (const { waiter } of circle) done.add(waiter);
      circles.push(circle);
    }
  }
  return circles;
}

function waitsIn({ name, holders, waiters }: LockState): Wait[] {
  // A detached claim has no process behind it that could be waiting.
  const holding = new Set(holders.filter(({ detached }) => !detached).map(({ owner }) => owner));
  // Owners that each have permits of one semaphore and want more are only busy.
  const waiting = waiters.filter(({ owner, mode }) => mode === 'exclusive' || !holding.has(owner));
  return [...new Set(waiting.map(({ owner }) => owner))].flatMap((waiter) =>
    [...holding].filter((holder) => holder !== waiter).map((holder) => ({ waiter, name, holder })),
  );
}
