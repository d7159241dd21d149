import { AsyncLocalStorage } from 'node:async_hooks';

/** The innermost `Scope` around the running code. */
export const context = new AsyncLocalStorage<unknown>();

/**
 * Timers and sockets keep the async context of whichever call happened to make them. Users' listeners run
 * through here, or one of them could join a stranger's hold.
 */
export function outsideScopes<T>(task: () => T): T {
  return context.getStore() === undefined ? task() : context.run(undefined, task);
}
