import type { Settings } from '../kit/settings.js';
import type { StoredClaim } from '../store/contract.js';
import { ChurningMap } from '../util/churning-map.js';
import type { Clock } from '../util/clock.js';
import { closed, refused } from '../util/errors.js';
import { CallQueue, FRONT_SIZE } from './call-queue.js';
import { Caller, type CallerHost, type LockCall, type Receiver } from './caller.js';
import type { Claims } from './claims.js';
import { CROWD, type Deadlines, type Due } from './deadlines.js';
import type { Endings } from './endings.js';
import { type Errands, LOOKING_UP } from './errands.js';
import type { Emit } from './events.js';
import type { Gateway } from './gateway.js';
import type { PauseMeter } from './pause-meter.js';
import type { Pressure } from './pressure.js';
import type { Timekeeping } from './timekeeping.js';
import { turnsAway } from './turn-away.js';

export const MAX_PENDING_CALLS = 1_000_000;
/** Answers that put a hold-off's end this close together are about the same one. */
const SAME_HOLD_OFF = 250;
/** Beside so many names, one more is not looked up just to say who holds it. */
const MAX_LOOKUPS = 1000;

export function tooManyCalls(): Error {
  return refused(`This provider already has ${MAX_PENDING_CALLS} calls waiting, its limit. Start fewer.`);
}

/** All of a provider's calls that have no lock yet, by name. */
export class Callers implements CallerHost {
  readonly claims: Claims;
  readonly gateway: Gateway;
  readonly clock: Clock;
  readonly timeout: number;
  readonly tokenOffset: number;
  readonly pauses: PauseMeter;
  readonly endings: Endings;
  readonly errands: Errands;
  readonly pressure: Pressure;
  readonly deadlines: Deadlines;
  readonly #emit: Emit;
  readonly #queues = new ChurningMap<string, CallQueue>();
  readonly #lookups = new Map<string, Promise<StoredClaim[]>>();
  #pending = 0;
  #announcedHoldOff = -Infinity;

  constructor(
    claims: Claims,
    gateway: Gateway,
    { clock, pauses, endings, deadlines, pressure }: Timekeeping,
    settings: Settings,
    errands: Errands,
    emit: Emit,
  ) {
    this.claims = claims;
    this.gateway = gateway;
    this.clock = clock;
    this.timeout = settings.timeout;
    this.tokenOffset = settings.tokenOffset;
    this.pauses = pauses;
    this.endings = endings;
    this.pressure = pressure;
    this.deadlines = deadlines;
    this.errands = errands;
    this.#emit = emit;
  }

  get isEmpty(): boolean {
    return this.#pending === 0;
  }

  enter(call: LockCall, receiver: Receiver): void {
    if (this.#pending >= MAX_PENDING_CALLS) throw tooManyCalls();
    if (turnsAway(this, call, receiver)) return;
    const { fifo } = this.gateway.store.guarantees;
    let queue = this.#queues.get(call.name);
    if (queue === undefined) {
      queue = new CallQueue(this.claims.batcherOf(call.name), FRONT_SIZE[fifo ? 'fifo' : 'unordered']);
      this.#queues.set(call.name, queue);
    }
    this.#pending++;
    if (fifo || call.mode !== 'shared' || call.permits !== undefined) new Caller(call, receiver, queue, this);
    else queue.noteReader(new Caller(call, leadingReaders(receiver, queue), queue, this));
  }

  book(call: Due, deadline: number, cost: number): (() => void) | undefined {
    if (this.#pending <= CROWD || deadline === Infinity) return undefined;
    return this.deadlines.book(call, deadline, cost);
  }

  left(name: string, queue: CallQueue): void {
    this.#pending--;
    if (queue.isEmpty) this.#queues.delete(name);
  }

  /** Calls that run out of time together share one look at the holder. */
  lookUp(name: string, asProof: boolean): Promise<StoredClaim[]> {
    let lookup = this.#lookups.get(name);
    if (lookup === undefined) {
      if (!asProof && this.#lookups.size >= MAX_LOOKUPS) return Promise.resolve([]);
      lookup = this.errands
        .run(name, (store) => store.readFront?.(name) ?? store.read(name), LOOKING_UP)
        .finally(() => this.#lookups.delete(name));
      this.#lookups.set(name, lookup);
    }
    return lookup;
  }

  heardOfHoldOff(remaining: number, reason: string): void {
    const now = this.clock.now();
    if (now < this.#announcedHoldOff) return;
    this.#announcedHoldOff = now + remaining + SAME_HOLD_OFF;
    // Deferred, since a listener may call back into the provider.
    this.clock.defer(() => this.#emit('holdOff', { remaining, reason }));
  }

  close(): void {
    const error = closed();
    for (const queue of this.#queues.values()) for (const call of queue.calls) call.fail(error);
  }
}

/** A reader that gets in shows that no writer holds, so the readers behind it need not ask one by one. */
function leadingReaders(receiver: Receiver, queue: CallQueue): Receiver {
  return {
    granted(grant, token) {
      queue.unparkReaders();
      return receiver.granted(grant, token);
    },
    busy: () => receiver.busy(),
    failed: (error) => receiver.failed(error),
  };
}
