import type { EnginePort } from '../engine/port.js';
import type { Step } from '../engine/step.js';
import { LEAVING, LINGERING, withdrawalPatience } from '../engine/verdict.js';
import { isBacklog } from '../engine/wait-errors.js';
import type { Clock } from '../util/clock.js';
import { hasCode } from '../util/errors.js';

/** The `timeout` of a call that takes several steps. Behind a backlog, each gets only what the others have left. */
export interface Budget {
  spent: number;
  /** How many ms of the call's wait its steps have used, outside pauses. */
  waited?: number;
  /** Set once a step has succeeded. */
  hasBegun?: boolean;
  /** Set once a step has failed. What the call holds by then is released, but awaited only until this time for its host. */
  leaveBy?: (host: object) => number;
}

/** An option that makes a call a part of a longer one, in which so many more requests follow it. */
export const PART = Symbol.for('anylock.part');
export type AsPart = { readonly [PART]?: { readonly budget: Budget; readonly following: number } };

/** Call before the work. A wrapper may have got past the failure, and a call that succeeds confirms its releases. */
export function arrived(budget: Budget): void {
  budget.leaveBy = undefined;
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
  const { clock, engine } = host;
  const [startedAt, pausedBefore] = [clock.now(), engine.paused];
  const { waited = 0 } = budget;
  const excess = (): number => engine.paused - pausedBefore - waited;
  const overrun = (): number => clock.now() - startedAt - Math.max(wait, excess());
  try {
    const value = await step();
    budget.spent += Math.max(overrun(), 0);
    budget.waited = Math.max(Math.min(wait, clock.now() - startedAt) - excess(), 0);
    budget.hasBegun = true;
    budget.leaveBy = undefined;
    return value;
  } catch (error) {
    // On a store that is well, the round trips of earlier steps come on top of the timeout.
    const spent = hasCode(error, 'LOCK_UNAVAILABLE') ? budget.spent : 0;
    budget.leaveBy = leaving(error, host.settings.timeout - spent - overrun(), host);
    throw error;
  }
}

/** Never takes all that is `left` of the call's time, since timers are late. */
function leaving(error: unknown, left: number, failedOn: Host): Budget['leaveBy'] {
  const { timeout } = failedOn.settings;
  const now = failedOn.clock.now();
  if (isBacklog(error)) return () => now + Math.min(left / 2, LINGERING * timeout);
  const share = Math.min(left, timeout) - LEAVING * timeout;
  // An outage takes the whole timeout to show, and a bridge's other half may be well.
  return (host) => now + (host === failedOn ? share : Math.max(share, withdrawalPatience(timeout)));
}
