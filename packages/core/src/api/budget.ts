import type { EnginePort } from '../engine/port.js';
import type { Step } from '../engine/step.js';
import { LEAVING, LINGERING, withdrawalPatience } from '../engine/verdict.js';
import { isBacklog } from '../engine/wait-errors.js';
import type { Clock } from '../util/clock.js';

/** The `timeout` of a call that takes several steps. Behind a backlog, each gets only what the others have left. */
export interface Budget {
  spent: number;
  /** How many ms of the call's wait its steps have used, outside pauses. */
  waited?: number;
  /** Set once a step has succeeded. */
  hasBegun?: boolean;
  /** Set until the work begins. A call that ends before then releases what it holds, but waits only so many ms for that. */
  untilLeaving?: (from: Pick<Host, 'settings'>) => number;
}

/** An option that makes a call a part of a longer one, in which so many more requests follow it. */
export const PART = Symbol.for('anylock.part');
export type AsPart = { readonly [PART]?: { readonly budget: Budget; readonly following: number } };

/** Call before the work, since the releases after it are always confirmed. */
export function arrived(budget: Budget): void {
  budget.untilLeaving = undefined;
}

/** What the next step must know of those before it. */
export function soFar({ spent, waited, hasBegun }: Budget): Step {
  return { spent, waited, hasBegun };
}

interface Host {
  readonly clock: Clock;
  readonly engine: Pick<EnginePort, 'paused'>;
  readonly settings: { readonly timeout: number };
}

/** Runs a step, and charges for as long as it outlasts its `wait`, or the pauses of the application if those outlast the whole call's wait. */
export async function charge<T>(
  budget: Budget,
  wait: number,
  host: Host,
  step: () => Promise<T>,
): Promise<T> {
  const { clock, engine, settings } = host;
  const [startedAt, pausedBefore] = [clock.now(), engine.paused];
  const { waited = 0 } = budget;
  const excess = (): number => engine.paused - pausedBefore - waited;
  const overrun = (): number => clock.now() - startedAt - Math.max(wait, excess());
  // A backlog would have ended it by now, so these were round trips, which come on top.
  const spent = budget.spent > settings.timeout ? 0 : budget.spent;
  const used = (): number => spent + overrun();
  budget.untilLeaving = (from) => {
    const { timeout } = from.settings;
    const left = Math.min(timeout - used(), timeout) - LEAVING * timeout;
    // An outage takes the whole timeout to show, and a bridge's other half may be well.
    return from === host ? left : Math.max(left, withdrawalPatience(timeout));
  };
  try {
    const value = await step();
    budget.spent += Math.max(overrun(), 0);
    budget.waited = Math.max(Math.min(wait, clock.now() - startedAt) - excess(), 0);
    budget.hasBegun = true;
    return value;
  } catch (error) {
    if (isBacklog(error)) {
      const left = settings.timeout - budget.spent - overrun();
      // Never all that is left, since timers are late.
      const leaveBy = clock.now() + Math.min(left / 2, LINGERING * settings.timeout);
      budget.untilLeaving = () => leaveBy - clock.now();
    }
    throw error;
  }
}
