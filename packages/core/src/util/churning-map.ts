/** It moves to a new map after this many insertions, or after four times its size if that is more. */
const RENEW_AFTER = 512;

/**
 * A map for entries that come and go by the thousand each second. V8 links each table that a `Map` has outgrown to
 * the next, with the old entries still in it. Once one table is in the old generation, every later one survives each
 * scavenge, and so do their entries. Moving to a new `Map` now and then cuts that chain.
 *
 * Do not insert while iterating: the iteration may go on over the old map.
 */
export class ChurningMap<K, V> {
  #map = new Map<K, V>();
  #insertions = 0;

  get size(): number {
    return this.#map.size;
  }

  get(key: K): V | undefined {
    return this.#map.get(key);
  }

  has(key: K): boolean {
    return this.#map.has(key);
  }

  set(key: K, value: V): void {
    if (++this.#insertions > Math.max(RENEW_AFTER, 4 * this.#map.size)) {
      this.#map = new Map(this.#map);
      this.#insertions = 0;
    }
    this.#map.set(key, value);
  }

  delete(key: K): boolean {
    return this.#map.delete(key);
  }

  keys(): IterableIterator<K> {
    return this.#map.keys();
  }

  values(): IterableIterator<V> {
    return this.#map.values();
  }
}

export type ReadonlyChurningMap<K, V> = Omit<ChurningMap<K, V>, 'set' | 'delete'>;
