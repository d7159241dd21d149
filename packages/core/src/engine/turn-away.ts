import { type Step, spentBy, waitLeft } from './step.js';
import type { Timekeeping } from './timekeeping.js';
import { deadlineOf } from './verdict.js';
import { BACKLOGGED, toldAs } from './wait-errors.js';

export type Doorkeeper = Pick<Timekeeping, 'clock' | 'timeout' | 'deadlines' | 'endings'>;

/**
 * Fails a new call if to end those that are due before it would take all its time. To let it in would only make calls
 * late, and this costs a fraction of that. One that `hasBegun` is never turned away.
 */
export function turnsAway(
  { clock, timeout, deadlines, endings }: Doorkeeper,
  step: Step & { readonly wait: number },
  receiver: { failed(error: unknown): void },
): boolean {
  if (!deadlines.areMany || step.hasBegun) return false;
  const deadline = deadlineOf(clock.now(), waitLeft(step, step.wait), timeout, spentBy(step, step.wait));
  if (deadlines.leaveTimeBy(deadline)) return false;
  endings.run(() => receiver.failed(toldAs(BACKLOGGED, endings)), deadline);
  return true;
}
