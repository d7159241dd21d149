import type { Lock, LockProvider } from '@anylock/core';
import { quote, toError } from '@anylock/core/adapter';
import { EXIT, Exit } from '../exit.js';
import { deadlineIn, hasPassed } from './deadline.js';
import type { Job } from './job.js';

const TICK = 25;
const TABLE_LOCKS =
  'A command that locks tables blocks the renewal of its own lock: give mysqldump --single-transaction, ' +
  'or keep the locks on another server.';

/** Runs the command for no longer than the lock is certain. Resolves with its status once its whole group has ended. */
export async function supervise(locks: LockProvider, lock: Lock, job: Job, grace: number): Promise<number> {
  let failing = false;
  let gaveUp = false;
  let cause = '';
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
  const stops = [
    locks.on('renewFailed', ({ error }) => {
      cause = toError(error).message;
      onTrouble();
    }),
    locks.on('expiring', onTrouble),
  ];
  lock.signal.addEventListener('abort', onLoss);
  let status: number | undefined;
  try {
    // Starting the guard takes a moment, in which the lock may have gone.
    lock.signal.throwIfAborted();
    status = await job.run({ ANYLOCK_NAME: lock.name, ANYLOCK_TOKEN: String(lock.token) });
  } finally {
    // After a failure, the guard or a part of the command may still run.
    await job.stop();
    clearInterval(timer);
    for (const stop of stops) stop();
  }
  if (gaveUp || lock.signal.aborted) {
    const what = lock.signal.aborted
      ? toError(lock.signal.reason).message
      : `Lock ${quote(lock.name)} could not be renewed, so the command was stopped.`;
    const why = gaveUp || failing ? [cause, locks.guarantees.backend === 'mysql' && TABLE_LOCKS] : [];
    throw new Exit(EXIT.lost, [what, ...why].filter(Boolean).join(' '));
  }
  if (status === undefined)
    throw new Exit(EXIT.internal, 'The guard process ended, so the command was not run.');
  return status;
}
