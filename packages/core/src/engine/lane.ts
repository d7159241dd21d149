/** A queue on two stacks: nothing is allocated for an item, and one that has been taken is not kept. */
export class Lane<T> {
  /** The first is last. */
  #front: T[] = [];
  #back: T[] = [];

  get size(): number {
    return this.#front.length + this.#back.length;
  }

  push(item: T): void {
    this.#back.push(item);
  }

  shift(): T | undefined {
    if (this.#front.length === 0 && this.#back.length > 0) {
      const empty = this.#front;
      this.#front = this.#back.reverse();
      this.#back = empty;
    }
    return this.#front.pop();
  }

  /** Puts these, in their order, ahead of all others. */
  putBack(items: readonly T[]): void {
    for (let index = items.length - 1; index >= 0; index--) this.#front.push(items[index] as T);
  }
}
