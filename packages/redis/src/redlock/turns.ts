import type { StoreHost } from '@anylock/core/adapter';
import type { Node } from './node.js';
import { majorityOf } from './votes.js';

/** So many round trips, and at least so many ms. A brief hold keeps the nodes for a little over one. */
const TURN = { roundTrips: 1.5, least: 2 };

interface Turn {
  readonly bookedAt: number;
  /** How many turns came before it then, and how long each was. */
  readonly ahead: number;
  readonly length: number;
}

/**
 * Spreads the retries of all providers on a name over time. Left to themselves, a crowd would split the votes, and
 * each grant would cost an attempt by every waiter. So a provider that has lost books the next free turn on one node,
 * and retries no sooner. Then a name sees one retry in each turn however many wait, and they come round in order.
 *
 * A turn grants nothing, and only ever delays an attempt. So one that is lost, late or ignored harms no lock.
 */
export class Turns {
  readonly #host: StoreHost;
  readonly #nodes: readonly Node[];
  /** By name. A turn outlasts its call, so that calls which give up do not fill the schedule. */
  readonly #booked = new Map<string, Turn>();
  readonly #booking = new Set<string>();

  constructor(host: StoreHost, nodes: readonly Node[]) {
    this.#host = host;
    this.#nodes = nodes;
  }

  /** A crowd's first rush looks like distance. So a turn comes sooner if the nodes prove to be nearer. */
  until(name: string): number {
    const turn = this.#booked.get(name);
    if (turn === undefined) return 0;
    const wait = Math.min(turn.ahead * Math.min(turn.length, this.#length()), this.#host.ttl);
    return Math.max(turn.bookedAt + wait - this.#host.now(), 0);
  }

  /** For each name that has no turn to come. */
  async book(names: readonly string[], node: Node): Promise<void> {
    this.#forgetPast();
    const wanted = [...new Set(names)].filter((name) => this.until(name) === 0 && !this.#booking.has(name));
    if (wanted.length === 0) return;
    for (const name of wanted) this.#booking.add(name);
    const length = Math.min(this.#length(), this.#host.ttl);
    const waits = await node.bookTurns(wanted, length).catch((): number[] => []);
    const bookedAt = this.#host.now();
    for (const [index, name] of wanted.entries()) {
      this.#booking.delete(name);
      this.#booked.delete(name);
      const wait = waits[index];
      if (wait) this.#booked.set(name, { bookedAt, ahead: wait / length, length });
    }
  }

  /** A vote takes as long as the last node of a majority. */
  #length(): number {
    const roundTrips = this.#nodes.map((node) => node.shard.roundTrip).sort((a, b) => a - b);
    const roundTrip = roundTrips[majorityOf(roundTrips.length) - 1] as number;
    return Math.max(Math.round(TURN.roundTrips * roundTrip), TURN.least);
  }

  /** From the oldest on, which is at most a ttl away. */
  #forgetPast(): void {
    for (const name of this.#booked.keys()) {
      if (this.until(name) > 0) return;
      this.#booked.delete(name);
    }
  }
}
