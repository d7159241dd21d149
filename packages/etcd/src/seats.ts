import type { Claim, StoreHost } from '@anylock/core/adapter';
import type { Layout } from './layout.js';

interface Seat {
  readonly series: number;
  readonly index: number;
  admittedWith: number | undefined;
}

/**
 * Gives each claim a key, and reuses keys. etcd keeps a deleted key in its index until the next compaction,
 * and every range read steps over it, so with a new key for each claim a name would slow down with use.
 *
 * A key belongs to one claim for as long as core knows that claim. A request can land later than that, so
 * a put never overwrites, and a removal either names the revision it means or comes after `retire`.
 */
export class Seats {
  readonly #host: StoreHost;
  readonly #layout: Layout;
  readonly #seats = new Map<Claim, Seat>();
  /** Which of a name's seats are taken. */
  readonly #rows = new Map<string, boolean[]>();
  #leaving: Claim[] = [];
  #series = 0;

  constructor(host: StoreHost, layout: Layout) {
    this.#host = host;
    this.#layout = layout;
  }

  keyOf(claim: Claim): Buffer {
    const { series, index } = this.#seatOf(claim);
    return this.#layout.claim(claim.name, `${this.#host.clientId}-${series}-${index}`);
  }

  /** No later claim will get this claim's key. */
  retire(claim: Claim): Buffer {
    const key = this.keyOf(claim);
    if (this.#seats.get(claim)?.series === this.#series) this.#series++;
    return key;
  }

  admit(claim: Claim, token: number): void {
    this.#seatOf(claim).admittedWith = token;
  }

  /** Admission is for good, so from then on the claim's own key tells where it stands. */
  isAdmitted(claim: Claim): boolean {
    return claim.token !== undefined && this.#seatOf(claim).admittedWith === claim.token;
  }

  /** The claim has had what should be its last answer. */
  leave(claim: Claim): void {
    this.#leaving.push(claim);
  }

  /** Frees the seats of those that have left. */
  tidy(): void {
    for (const claim of this.#leaving) this.#free(claim);
    this.#leaving = [];
  }

  /**
   * Frees the seats of all that core has forgotten, and returns the keys of the claims that have been stored.
   * Any other seat's key may hold a late add, which would turn away each try that takes the seat.
   */
  audit(): Set<string> {
    this.tidy();
    for (const claim of this.#seats.keys()) this.#free(claim);
    const stored = [...this.#seats.keys()].filter(({ token }) => token !== undefined);
    return new Set(stored.map((claim) => this.keyOf(claim).toString()));
  }

  #seatOf(claim: Claim): Seat {
    return this.#seats.get(claim) ?? this.#take(claim);
  }

  #take(claim: Claim): Seat {
    const row = this.#rows.get(claim.name);
    const free = row?.indexOf(false) ?? 0;
    const index = row && free < 0 ? row.length : free;
    const seat: Seat = { series: this.#series, index, admittedWith: undefined };
    if (row) row[index] = true;
    else this.#rows.set(claim.name, [true]);
    this.#seats.set(claim, seat);
    return seat;
  }

  #free(claim: Claim): void {
    const seat = this.#seats.get(claim);
    const row = this.#rows.get(claim.name);
    if (seat === undefined || row === undefined || this.#host.knows(claim.id)) return;
    this.#seats.delete(claim);
    row[seat.index] = false;
    while (row.at(-1) === false) row.pop();
    if (row.length === 0) this.#rows.delete(claim.name);
  }
}
