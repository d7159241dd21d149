import type { Clock } from '../util/clock.js';
import { Deadlines } from './deadlines.js';
import { Endings } from './endings.js';
import { PauseMeter } from './pause-meter.js';
import { Pressure } from './pressure.js';

/** What a provider's calls and errands share, so that all of them end in time. */
export interface Timekeeping {
  readonly clock: Clock;
  readonly timeout: number;
  readonly pauses: PauseMeter;
  readonly endings: Endings;
  readonly deadlines: Deadlines;
  readonly pressure: Pressure;
}

export function timekeeping(clock: Clock, timeout: number): Timekeeping {
  return {
    clock,
    timeout,
    pauses: new PauseMeter(clock, timeout),
    endings: new Endings(clock, timeout),
    deadlines: new Deadlines(clock, timeout),
    pressure: new Pressure(clock, timeout),
  };
}
