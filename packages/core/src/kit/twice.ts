import { LockError } from '../util/errors.js';

/** For what core asks only once. While this process was paused, its socket may have died or its session expired. */
export function twice<T>(task: () => Promise<T>): Promise<T> {
  return task().catch((error: unknown) => (error instanceof LockError ? Promise.reject(error) : task()));
}
