import type { Lock, LockProvider } from '@anylock/core';
import { quote } from '@anylock/core/adapter';
import { EXIT, Exit } from '../exit.js';
import { deadlineIn, hasPassed } from './deadline.js';
import type { Job } from './job.js';

const TICK = 25;

/** Runs the command for no longer than the lock is certain. Resolves with its status once its whole group has ended. */
export async function supervise(locks: LockProvider, lock: Lock, job: Job, grace: number): Promise<number> {
  let failing = false;
  let gaveUp = false;
  let longest = 0;
  let deadline = deadlineIn(() => 0);

  const tick = (): void => {
    const latest = deadlineIn(() => lock.remaining);
    const { remaining } = lock;
    if (remaining === 0) return;
    // A deadline that has moved shows that a renewal got through.
    if (latest.monotonic > deadline.monotonic + TICK) failing = false;
    deadline = latest;
    job.allowUntil(deadline);
    longest = Math.max(longest, remaining);
    // While renewals fail, send TERM one grace before the deadline, but leave half of the lease for retries.
    if (gaveUp || !failing || remaining > Math.min(grace + 2 * TICK, longest / 2)) return;
    gaveUp = true;
    void job.stop();
  };
  const onTrouble = (): void => {
    failing = true;
  };
  const onLoss = (): void => {
    // After a forced release the rival is already in, so the command may as well have its whole grace.
    if (!failing && !hasPassed(deadline)) job.allowUntil(deadlineIn(() => grace));
    void job.stop();
  };

  tick();
  const timer = setInterval(tick, TICK);
  const stops = [locks.on('renewFailed', onTrouble), locks.on('expiring', onTrouble)];
  lock.signal.addEventListener('abort', onLoss);
  let status: number | undefined;
  try {
    // Starting the guard takes a moment, in which the lock may have gone.
    lock.signal.throwIfAborted();
    status = await job.run({ ANYLOCK_NAME: lock.name, ANYLOCK_TOKEN: String(lock.token) });
  } finally {
    // What the command left running in its group would go on without the lock.
    await job.stop();
    clearInterval(timer);
    for (const stop of stops) stop();
  }
  lock.signal.throwIfAborted();
  if (gaveUp)
    throw new Exit(EXIT.lost, `Lock ${quote(lock.name)} could not be renewed, so the command was stopped.`);
  if (status === undefined)
    throw new Exit(EXIT.internal, 'The guard process ended, so the command was not run.');
  return status;
}
