import { ChurningMap, type Claim, type StoreHost } from '@anylock/core/adapter';
import type { Layout } from './layout.js';

/** Names share this many series, so that retiring a key gives few other names a new one. */
const SERIES = 1024;

interface Slot {
  readonly claim: Claim;
  readonly series: number;
  readonly index: number;
  /** Set once the key may hold another's claim under the same token: on a detach, and for an adoption. */
  sharedKey: Buffer | undefined;
  /** The token with which its claim was admitted. That is for good, so a check then reads only this key. */
  admittedWith: number | undefined;
  /** How many batches its add has been in. */
  adds: number;
}

/** A name's indexes below `size` are in use, but for those in `free`. */
interface Indexes {
  size: number;
  free: number[] | undefined;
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
  readonly #slots = new ChurningMap<string, Slot>();
  readonly #indexes = new ChurningMap<string, Indexes>();
  readonly #finished: Claim[] = [];
  readonly #series = new Map<number, number>();

  constructor(host: StoreHost, layout: Layout) {
    this.#host = host;
    this.#layout = layout;
  }

  keyOf(claim: Claim): Buffer {
    const { series, index, sharedKey } = this.#slotOf(claim);
    return sharedKey ?? this.#layout.claim(claim, `${this.#host.clientId}-${series}-${index}`);
  }

  /** How many claims this provider has on the name. */
  count(name: string): number {
    const indexes = this.#indexes.get(name);
    return indexes ? indexes.size - (indexes.free?.length ?? 0) : 0;
  }

  /** No later claim will get this claim's key. */
  retire(claim: Claim): Buffer {
    const { series } = this.#slotOf(claim);
    if (series === this.#seriesOf(claim.name)) this.#series.set(bucketOf(claim.name), series + 1);
    return this.keyOf(claim);
  }

  /** The key passes from one provider to another. From here on, a removal must also name the value that it means. */
  share(claim: Claim, key: Buffer): void {
    this.#slotOf(claim).sharedKey = key;
  }

  isShared({ id }: Claim): boolean {
    return this.#slots.get(id)?.sharedKey !== undefined;
  }

  noteAdd(claim: Claim): void {
    this.#slotOf(claim).adds++;
  }

  /** Whether it was in an earlier batch, whose outcome is not known. */
  isInDoubt(claim: Claim): boolean {
    return this.#slotOf(claim).adds > 1;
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

  #seriesOf(name: string): number {
    return this.#series.size === 0 ? 0 : (this.#series.get(bucketOf(name)) ?? 0);
  }

  #slotOf(claim: Claim): Slot {
    const known = this.#slots.get(claim.id);
    if (known) return known;
    const indexes = this.#indexes.get(claim.name) ?? { size: 0, free: undefined };
    if (indexes.size === 0) this.#indexes.set(claim.name, indexes);
    const index = indexes.free?.pop() ?? indexes.size++;
    const slot = {
      claim,
      series: this.#seriesOf(claim.name),
      index,
      sharedKey: undefined,
      admittedWith: undefined,
      adds: 0,
    };
    this.#slots.set(claim.id, slot);
    return slot;
  }

  #free({ id, name }: Claim): void {
    const slot = this.#slots.get(id);
    const indexes = this.#indexes.get(name);
    if (slot === undefined || indexes === undefined || this.#host.knows(id)) return;
    this.#slots.delete(id);
    if (this.count(name) === 1) this.#indexes.delete(name);
    else if (indexes.free) indexes.free.push(slot.index);
    else indexes.free = [slot.index];
  }
}

function bucketOf(name: string): number {
  let hash = 0;
  for (let index = 0; index < name.length; index++) hash = (hash * 31 + name.charCodeAt(index)) % SERIES;
  return hash;
}
