import { Deadlines, type Due } from '../engine/deadlines.js';
import { Endings } from '../engine/endings.js';
import { endingCost, type Step } from '../engine/step.js';
import type { Doorkeeper } from '../engine/turn-away.js';
import { deadlineOf } from '../engine/verdict.js';
import { systemClock } from '../util/clock.js';

/** The worker hurries its own calls. */
const IDLE: Due = { hurry() {} };

/**
 * On the main thread: counts the calls that are with the worker, so that those which it could not end in time are turned
 * away here. The worker would do that too, but to take in a call and send back its error costs more than to make one.
 */
export class Intake implements Doorkeeper {
  readonly clock = systemClock;
  readonly timeout: number;
  readonly deadlines: Deadlines;
  readonly endings: Endings;

  constructor(timeout: number) {
    this.timeout = timeout;
    this.deadlines = new Deadlines(this.clock, timeout);
    this.endings = new Endings(this.clock, timeout);
  }

  /** Returns what to call when the worker has answered. */
  count(step: Step & { readonly wait: number }): (() => void) | undefined {
    if (step.wait === Infinity) return undefined;
    const deadline = deadlineOf(this.clock.now(), step.wait, this.timeout, step.spent ?? 0);
    return this.deadlines.book(IDLE, deadline, endingCost(step));
  }
}
