import { elapsed, hrtime } from '../util/elapsed.js';
import type { ClockReading } from './messages.js';

const SLOTS_PER_PAGE = 1024;

/** In place of a deadline: the worker has ended the hold, and why. All lie before any time on the clock. */
export const ENDED = { gone: -1, expired: -2, maxBlock: -3, maxHold: -4 } as const;

const NEVER = 2 ** 53;

/**
 * Two times for each hold, in memory that both threads read, in whole ms on the main thread's clock. The worker
 * writes the deadline, and the main thread the end of `maxHold`. Neither needs the other's event loop.
 */
export class SharedTimes {
  readonly #pages: BigInt64Array[] = [];

  get slots(): number {
    return this.#pages.length * SLOTS_PER_PAGE;
  }

  addPage(
    buffer = new SharedArrayBuffer(SLOTS_PER_PAGE * 2 * BigInt64Array.BYTES_PER_ELEMENT),
  ): SharedArrayBuffer {
    this.#pages.push(new BigInt64Array(buffer));
    return buffer;
  }

  read(slot: number, time: 'deadline' | 'limit'): number {
    return Number(Atomics.load(this.#pageOf(slot), indexOf(slot, time)));
  }

  write(slot: number, time: 'deadline' | 'limit', value: number): void {
    const whole = time === 'deadline' ? Math.floor(value) : Math.min(Math.ceil(value), NEVER);
    Atomics.store(this.#pageOf(slot), indexOf(slot, time), BigInt(whole));
  }

  #pageOf(slot: number): BigInt64Array {
    return this.#pages[Math.floor(slot / SLOTS_PER_PAGE)] as BigInt64Array;
  }
}

function indexOf(slot: number, time: 'deadline' | 'limit'): number {
  return (slot % SLOTS_PER_PAGE) * 2 + (time === 'deadline' ? 0 : 1);
}

/**
 * Each thread counts its time from its own start, and `hrtime` is the same on all. The clocks are read in such an
 * order that a pause between two reads makes the worker's deadlines early, never late.
 */
export function readClocks(): ClockReading {
  return [elapsed(), hrtime()];
}

/** What to add to a time on this thread's clock, to get the same moment on the main thread's. */
export function offsetFrom([mainElapsed, mainHrtime]: ClockReading): number {
  return mainElapsed - mainHrtime + hrtime() - elapsed();
}
