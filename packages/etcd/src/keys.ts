import type { Claim, StoreHost } from '@anylock/core/adapter';
import type { Layout } from './layout.js';

interface Slot {
  readonly claim: Claim;
  readonly series: number;
  readonly index: number;
  /** The token with which its claim was admitted. That is for good, so a check then reads only this key. */
  admittedWith?: number;
}

/**
 * Gives each claim a key, and reuses keys. etcd keeps a deleted key in its index until the next compaction,
 * and every range read steps over it, so with a new key for each claim a name would slow down with use.
 *
 * A key belongs to one claim for as long as core knows that claim. A request can land later than that, so
 * a put never overwrites, and a removal either names the revision it means or comes after `retire`.
 */
export class KeyPool {
  readonly #host: StoreHost;
  readonly #layout: Layout;
  /** By claim id. */
  readonly #slots = new Map<string, Slot>();
  /** For each name, which indexes are in use. */
  readonly #taken = new Map<string, boolean[]>();
  readonly #finished: Claim[] = [];
  #series = 0;

  constructor(host: StoreHost, layout: Layout) {
    this.#host = host;
    this.#layout = layout;
  }

  keyOf(claim: Claim): Buffer {
    const { series, index } = this.#slots.get(claim.id) ?? this.#take(claim);
    return this.#layout.claim(claim.name, `${this.#host.clientId}-${series}-${index}`);
  }

  /** No later claim will get this claim's key. */
  retire(claim: Claim): Buffer {
    const key = this.keyOf(claim);
    if (this.#slots.get(claim.id)?.series === this.#series) this.#series++;
    return key;
  }

  admit({ id, token }: { id: string; token: number }): void {
    const slot = this.#slots.get(id);
    if (slot) slot.admittedWith = token;
  }

  isAdmitted({ id, token }: Claim): boolean {
    return token !== undefined && this.#slots.get(id)?.admittedWith === token;
  }

  /** The claim has had what should be its last answer. */
  finish(claim: Claim): void {
    this.#finished.push(claim);
  }

  freeFinished(): void {
    for (const claim of this.#finished.splice(0)) this.#free(claim);
  }

  /**
   * Frees the keys of all that core has forgotten, and returns those of the claims that have been stored. Any
   * other key may hold a late add, which would turn away each try that is given that key.
   */
  audit(): Set<string> {
    this.freeFinished();
    for (const { claim } of this.#slots.values()) this.#free(claim);
    const stored = [...this.#slots.values()].filter(({ claim }) => claim.token !== undefined);
    return new Set(stored.map(({ claim }) => this.keyOf(claim).toString()));
  }

  #take(claim: Claim): Slot {
    const taken = this.#taken.get(claim.name) ?? [];
    const free = taken.indexOf(false);
    const slot = {
      claim,
      series: this.#series,
      index: free < 0 ? taken.length : free,
      admittedWith: undefined,
    };
    // A literal takes no more memory than its one element.
    if (taken.length === 0) this.#taken.set(claim.name, [true]);
    else taken[slot.index] = true;
    this.#slots.set(claim.id, slot);
    return slot;
  }

  #free({ id, name }: Claim): void {
    const slot = this.#slots.get(id);
    const taken = this.#taken.get(name);
    if (slot === undefined || taken === undefined || this.#host.knows(id)) return;
    this.#slots.delete(id);
    taken[slot.index] = false;
    while (taken.at(-1) === false) taken.pop();
    if (taken.length === 0) this.#taken.delete(name);
  }
}
