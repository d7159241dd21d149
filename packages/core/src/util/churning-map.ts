/** It moves to a new map after this many insertions, or after four times its size if that is more. */
const RENEW_AFTER = 512;

/**
 * A map for entries that come and go by the thousand each second. V8 links each table that a `Map` has outgrown to
 * the next, with the old entries still in it. Once one table is in the old generation, every later one survives each
 * scavenge, and so do their entries. Moving to a new `Map` now and then cuts that chain.
 *
 * An entry added to an empty map stays outside the `Map`, since V8 builds a new table whenever a `Map` is emptied.
 *
 * Use an iterator at once, and do not insert while iterating: the iteration may go on over the old entries.
 */
export class ChurningMap<K extends string, V> {
  #map = new Map<K, V>();
  /** Set only while `#map` is empty. */
  #lone: { readonly key: K; readonly value: V } | undefined;
  #insertions = 0;

  get size(): number {
    return this.#lone ? 1 : this.#map.size;
  }

  get(key: K): V | undefined {
    return this.#lone && this.#lone.key === key ? this.#lone.value : this.#map.get(key);
  }

  has(key: K): boolean {
    return this.#lone ? this.#lone.key === key : this.#map.has(key);
  }

  set(key: K, value: V): void {
    if (this.size === 0) {
      this.#lone = { key, value };
      return;
    }
    if (this.#lone) this.#map.set(this.#lone.key, this.#lone.value);
    this.#lone = undefined;
    if (++this.#insertions > Math.max(RENEW_AFTER, 4 * this.#map.size)) {
      this.#map = new Map(this.#map);
      this.#insertions = 0;
    }
    this.#map.set(key, value);
  }

  delete(key: K): boolean {
    if (this.#lone === undefined || this.#lone.key !== key) return this.#map.delete(key);
    this.#lone = undefined;
    return true;
  }

  keys(): IterableIterator<K> {
    return this.#lone ? [this.#lone.key].values() : this.#map.keys();
  }

  values(): IterableIterator<V> {
    return this.#lone ? [this.#lone.value].values() : this.#map.values();
  }
}

export type ReadonlyChurningMap<K extends string, V> = Omit<ChurningMap<K, V>, 'set' | 'delete'>;
