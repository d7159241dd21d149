import type { Call } from '../api/call.js';
import type { Hold } from '../api/hold.js';
import type { Timer } from '../util/clock.js';
import { Fifo, type Place } from '../util/fifo.js';
import type { LiveClaim } from './claim.js';
import type { Lane } from './lane.js';

/** `try`: busy is null, not an error. `work`: the hold is for `withLock`, so `close` gives it grace. */
export interface Purpose {
  readonly try: boolean;
  readonly work: boolean;
}

/** A call that has no lock yet. It may go through several claims, if they lapse. */
export class Caller {
  readonly call: Call;
  readonly purpose: Purpose;
  readonly line: Line;
  readonly startedAt: number;
  /** The end of its `wait`. */
  readonly until: number;
  readonly resolve: (hold: Hold | null) => void;
  readonly reject: (error: unknown) => void;

  claim: LiveClaim | undefined;
  /** Its place in memory, while it has no turn at the store. */
  parked: Place<Caller> | undefined;
  /** The store has said that it must wait. From then on only `wait` ends the call, not `timeout`. */
  heard = false;
  /** Why it has had no usable answer. */
  error: unknown;
  attempts = 0;
  timer: Timer | undefined;
  retryTimer: Timer | undefined;
  stopListening: (() => void) | undefined;

  constructor(
    call: Call,
    purpose: Purpose,
    line: Line,
    now: number,
    resolve: Caller['resolve'],
    reject: Caller['reject'],
  ) {
    this.call = call;
    this.purpose = purpose;
    this.line = line;
    this.startedAt = now;
    this.until = now + call.wait;
    this.resolve = resolve;
    this.reject = reject;
  }
}

/** One provider's callers for one name. Only the front few have claims, so a hand-off costs the same at any length. */
export class Line {
  readonly lane: Lane;
  readonly front: Caller[] = [];
  readonly parked = new Fifo<Caller>();
  /** Parked callers whose `wait` is over, tries among them. They end on the next proof that the name is busy. */
  overdue: Set<Caller> | undefined;
  /** When the store last said that one of the front must wait. */
  busyAt = -Infinity;
  holdOffUntil = -Infinity;

  constructor(lane: Lane) {
    this.lane = lane;
  }
}
