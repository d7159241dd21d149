import { Lane } from './lane.js';

/** What is due within so many ms keeps the order in which it came. */
const SLOT = 10;

/** A queue that gives first what is due first. Its cost grows with the span of the times, not with its length. */
export class DueOrder<T> {
  readonly #lanes = new Map<number, Lane<T>>();
  /** The keys of `#lanes`, earliest first. */
  readonly #slots: number[] = [];
  #size = 0;

  get size(): number {
    return this.#size;
  }

  push(item: T, dueAt: number): void {
    const slot = Math.floor(dueAt / SLOT);
    let lane = this.#lanes.get(slot);
    if (lane === undefined) {
      lane = new Lane();
      this.#lanes.set(slot, lane);
      this.#slots.splice(this.#slots.findLastIndex((other) => other < slot) + 1, 0, slot);
    }
    lane.push(item);
    this.#size++;
  }

  shift(): T | undefined {
    const lane = this.#lanes.get(this.#slots[0] as number);
    if (lane === undefined) return undefined;
    if (lane.size === 1) this.#lanes.delete(this.#slots.shift() as number);
    this.#size--;
    return lane.shift();
  }
}
