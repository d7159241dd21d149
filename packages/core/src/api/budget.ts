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
  /** Set once the work has begun. */
  hasArrived?: boolean;
  /** A call that ends before its work releases what it holds, but waits only so many ms for that. */
  untilLeaving?: (from: Pick<Host, 'settings'>) => number;
}

/** An option that makes a call a part of a longer one, in which so many more requests follow it. */
export const PART = Symbol.for('anylock.part');
export type AsPart = { readonly [PART]?: { readonly budget: Budget; readonly following: number } };

/** Call last before the work, since the releases after it are always confirmed. A part's work is only the rest of the longer call. */
export function arrived(budget: Budget, call: { readonly budget?: Budget }): void {
  const isPart = call.budget !== undefined;
  if (!isPart) budget.hasArrived = true;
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
  const { spent, waited = 0 } = budget;
  const excess = (): number => engine.paused - pausedBefore - waited;
  const overrun = (): number => clock.now() - startedAt - Math.max(wait, excess());
  let patientUntil: Map<object, number> | undefined;
  budget.untilLeaving = (from) => {
    const { timeout } = from.settings;
    const left = Math.min(timeout - spent - overrun(), timeout) - LEAVING * timeout;
    if (spent <= timeout && from === host) return left;
    // Round trips can use up the time on a store that is well, and so can an outage of a bridge's other half.
    // Each store gets a little more, but only once, since nested scopes release one after another.
    patientUntil ??= new Map();
    const until = patientUntil.get(from) ?? clock.now() + withdrawalPatience(timeout);
    patientUntil.set(from, until);
    return Math.max(left, until - clock.now());
  };
  try {
    const value = await step();
    budget.spent += Math.max(overrun(), 0);
    budget.waited = Math.max(Math.min(wait, clock.now() - startedAt) - excess(), 0);
    budget.hasBegun = true;
    return value;
  } catch (error) {
    if (isBacklog(error)) {
      const [failedAt, used] = [clock.now(), spent + overrun()];
      budget.untilLeaving = (from) => {
        const timeout = Math.max(settings.timeout, from.settings.timeout);
        // Never all that is left, since timers are late.
        return failedAt + Math.min((timeout - used) / 2, LINGERING * timeout) - clock.now();
      };
    }
    throw error;
  }
}
