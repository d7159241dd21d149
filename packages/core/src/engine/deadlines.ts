import type { Clock, Timer } from '../util/clock.js';
import { Fifo } from '../util/fifo.js';
import { LEAVING } from './verdict.js';

/** Fewer calls than this can all be rejected at one moment. */
export const CROWD = 100;
/** Calls that are due within so many ms are counted together, and they are looked at as often. */
const SLOT = 50;
/** So many are told in one turn of the event loop. */
const SLICE = 10_000;
/** In ms. Calls that take less to end leave time for any other. More must leave this much for late timers and the collector. */
const SPARE = 500;

export interface Due {
  /** Told once, shortly before its turn to end: how many ms before its deadline that is. */
  hurry(lead: number): void;
}

interface Booking {
  readonly due: Due;
  readonly deadline: number;
  /** 0 once it has left its slot. */
  cost: number;
}

interface Slot {
  readonly index: number;
  readonly bookings: Fifo<Booking>;
  cost: number;
}

/**
 * It takes time to reject a call, so a crowd that is due at one moment cannot all end then. This spreads their ends over
 * the time before, in the order of their deadlines, and as late as it can: each that is served meanwhile puts the rest off.
 */
export class Deadlines {
  readonly #clock: Clock;
  readonly #timeout: number;
  readonly #slots = new Map<number, Slot>();
  /** No earlier slot has a booking. */
  #first = 0;
  #cost = 0;
  #timer: Timer | undefined;

  constructor(clock: Clock, timeout: number) {
    this.#clock = clock;
    this.#timeout = timeout;
  }

  get areMany(): boolean {
    return this.#cost >= SPARE * 1000;
  }

  /** Whether the calls that are due by `deadline` can be ended by then, with time left for one more. */
  leaveTimeBy(deadline: number): boolean {
    const time = Math.max(deadline - this.#clock.now() - SPARE, SPARE) * 1000;
    if (this.#cost < time) return true;
    let cost = 0;
    for (let index = this.#first; index <= deadline / SLOT; index++)
      cost += this.#slots.get(index)?.cost ?? 0;
    return cost < time;
  }

  /** `cost` is in whole µs. Returns the way to cancel. */
  book(due: Due, deadline: number, cost: number): () => void {
    if (this.#timer === undefined) {
      this.#first = Math.floor(this.#clock.now() / SLOT);
      this.#lookIn(0);
    }
    const index = Math.max(Math.floor(deadline / SLOT), this.#first);
    const slot = this.#slots.get(index) ?? { index, bookings: new Fifo(), cost: 0 };
    if (slot.cost === 0) this.#slots.set(index, slot);
    const place = slot.bookings.push({ due, deadline, cost });
    this.#cost += cost;
    slot.cost += cost;
    return () => {
      if (place.item.cost === 0) return;
      slot.bookings.remove(place);
      this.#strike(slot, place.item);
    };
  }

  #strike(slot: Slot, booking: Booking): void {
    this.#cost -= booking.cost;
    slot.cost -= booking.cost;
    booking.cost = 0;
    if (slot.cost === 0) this.#slots.delete(slot.index);
  }

  #lookIn(ms: number): void {
    this.#timer = this.#clock.after(ms, () => {
      const isDone = this.#hurry();
      if (this.#slots.size === 0) this.#timer = undefined;
      else this.#lookIn(isDone ? SLOT : 1);
    });
    this.#timer.holdProcess(false);
  }

  /** False if there are more to tell. */
  #hurry(): boolean {
    const now = this.#clock.now();
    const soon = now + SLOT + LEAVING * this.#timeout;
    let left = SLICE;
    for (let { slot, at } of this.#plan(soon)) {
      while (at <= soon && slot.cost > 0) {
        if (left-- === 0) return false;
        const booking = slot.bookings.shift() as Booking;
        const lead = Math.max(booking.deadline - at, 0);
        at += booking.cost / 1000;
        this.#strike(slot, booking);
        booking.due.hurry(lead);
      }
    }
    this.#first = Math.floor(now / SLOT);
    return true;
  }

  /** When each slot's calls must begin to end, earliest first. Leaves out those that cannot matter by `soon`. */
  #plan(soon: number): { slot: Slot; at: number }[] {
    const plan = [];
    let at = Infinity;
    for (let index = Math.floor((soon + this.#cost / 1000) / SLOT); index >= this.#first; index--) {
      const slot = this.#slots.get(index);
      if (slot === undefined) continue;
      at = Math.min(at, index * SLOT) - slot.cost / 1000;
      plan.push({ slot, at });
    }
    return plan.reverse();
  }
}
