import { Fifo, type Place } from '../util/fifo.js';
import type { Batcher } from './batcher.js';
import type { LiveClaim } from './claim.js';

/** How many of one name's calls wait in the store. With no queue there, more than one would only collide. */
export const FRONT_SIZE = { fifo: 32, unordered: 1 };
/** But readers do not collide, so this many may ask together once one of them has got in. */
const RUN_OF_READERS = 256;

export interface QueuedCall {
  /** It has a claim that waits in the store. */
  readonly isQueued: boolean;
  /** It has reached the front, and may make a claim. */
  unpark(): void;
  /** Asks the store about that claim. */
  probe(): void;
  /** The store has just said that the name is busy, which ends a call whose `wait` is over. */
  endAsBusy(): void;
  fail(error: unknown): void;
}

/** One provider's calls for one name. Only the front few have claims, so a hand-off costs the same at any length. */
export class CallQueue {
  readonly batcher: Batcher<LiveClaim>;
  /** When the store last said that one of the front must wait. */
  busyAt = -Infinity;
  holdOffUntil = -Infinity;
  holdOffReason = '';
  readonly #front: QueuedCall[] = [];
  readonly #parked = new Fifo<QueuedCall>();
  readonly #frontSize: number;
  /** Parked calls whose `wait` is over, tries among them. They end on the next proof that the name is busy. */
  #overdue: Set<QueuedCall> | undefined;
  #refusedSince: number | undefined;
  #readers: WeakSet<QueuedCall> | undefined;

  constructor(batcher: Batcher<LiveClaim>, frontSize: number) {
    this.batcher = batcher;
    this.#frontSize = frontSize;
  }

  get isEmpty(): boolean {
    return this.#front.length === 0;
  }

  get isAlone(): boolean {
    return this.#front.length === 1 && this.#parked.first === undefined;
  }

  get hasQueued(): boolean {
    return this.#front.some((call) => call.isQueued);
  }

  /** The parked ones come first, so that ending each in turn moves none to the front. */
  get calls(): QueuedCall[] {
    return [...this.#parked, ...this.#front];
  }

  /** Returns the call's place if it was parked. */
  join(call: QueuedCall): Place<QueuedCall> | undefined {
    if (this.#front.length >= this.#frontSize) return this.#parked.push(call);
    this.#front.push(call);
    return undefined;
  }

  leave(call: QueuedCall, place: Place<QueuedCall> | undefined): void {
    if (place) this.#parked.remove(place);
    // The usual case, in which `splice` would make an array for nothing.
    else if (this.#front.at(-1) === call) this.#front.pop();
    else this.#front.splice(this.#front.indexOf(call), 1);
    this.#overdue?.delete(call);
    if (this.#front.length < this.#frontSize) this.#unparkNext();
  }

  /** Counts a call among those that `unparkReaders` moves. */
  noteReader(call: QueuedCall): void {
    this.#readers = (this.#readers ?? new WeakSet()).add(call);
  }

  /** If readers are at the front, those directly behind them join them. */
  unparkReaders(): void {
    const isReader = (call: QueuedCall | undefined): boolean => Boolean(call && this.#readers?.has(call));
    while (this.#front.length < RUN_OF_READERS && isReader(this.#front[0]) && isReader(this.#parked.first))
      this.#unparkNext();
  }

  /** Asks the store whether the name is still busy, for the sake of a parked call. */
  probe(overdue?: QueuedCall): void {
    if (overdue) this.#overdue = (this.#overdue ?? new Set()).add(overdue);
    this.#front.findLast((call) => call.isQueued)?.probe();
  }

  /** Takes the time of a refusal, or undefined for any other outcome. Returns when the run of refusals began. */
  noteRefusal(at: number | undefined): number | undefined {
    this.#refusedSince = at === undefined ? undefined : (this.#refusedSince ?? at);
    return this.#refusedSince;
  }

  /** A refused try is not `conclusive`: a call in another mode might get in. But nobody may pass a waiter. */
  heardBusy(now: number, holdOff: number, reason: string, conclusive: boolean): void {
    this.holdOffUntil = holdOff > 0 ? now + holdOff : -Infinity;
    this.holdOffReason = reason;
    if (!conclusive) return;
    this.busyAt = now;
    for (const call of this.#overdue ?? []) call.endAsBusy();
  }

  #unparkNext(): void {
    const next = this.#parked.shift();
    if (next === undefined) return;
    this.#overdue?.delete(next);
    this.#front.push(next);
    next.unpark();
  }
}
