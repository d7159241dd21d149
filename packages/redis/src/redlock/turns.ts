import type { StoreHost } from '@anylock/core/adapter';
import { ALIKE } from '../lua/turns.js';
import type { Node } from './node.js';
import { majorityOf } from './votes.js';

/** So many round trips, and at least so many ms. A brief hold keeps the nodes for a little over one. */
const TURN = { roundTrips: 1.5, least: 2 };
/**
 * In ms. A waiter looks at the lock `every` so often, plus up to `jitter`, unless its turn is `near`. `gap` is
 * shorter, so that a lone waiter is not barred by its own last look. Core comes back for the answer after `poll`.
 */
const LOOK = { every: 1000, near: 250, gap: 750, poll: 25, jitter: 500 };
/** A booking that finds no turn taken shows that there is no crowd. So many of that name's next losses book nothing. */
const SPARED = 3;

interface Turn {
  readonly bookedAt: number;
  /** The wait for it then, as a number of this provider's own turns, and how long those were. */
  readonly ahead: number;
  readonly length: number;
  lookedAt: number;
  early?: 'asked' | 'granted' | undefined;
}

/**
 * Spreads the retries of all providers on a name over time. Left to themselves, a crowd would split the votes, and
 * each grant would cost an attempt by every waiter. So a provider that has lost books the next free turn on one node,
 * and retries no sooner. Then a name sees one retry in each turn however many wait, and they come round in order.
 *
 * Those who give up leave their turns unused. So a waiter whose turn is far off looks at the lock on that node, which
 * gives one waiter at a time an early turn while the lock seems idle. If that attempt loses, the booked turn stands.
 *
 * A turn grants nothing, and only ever delays an attempt. So one that is lost, late or ignored harms no lock.
 */
export class Turns {
  readonly #host: StoreHost;
  readonly #nodes: readonly Node[];
  readonly #keeper: () => Node | undefined;
  /** By name. A turn outlasts its call, so that calls which give up do not fill the schedule. */
  readonly #booked = new Map<string, Turn>();
  readonly #booking = new Set<string>();
  /** The latest name with no crowd, and how many more of its losses are spared. */
  #calm = { name: '', spared: 0 };
  #askedAt = -Infinity;

  constructor(host: StoreHost, nodes: readonly Node[], keeper: () => Node | undefined) {
    this.#host = host;
    this.#nodes = nodes;
    this.#keeper = keeper;
  }

  /** A waiter asks about once a second. Its ttl stays on record meanwhile, or a greeting would make it miss its turn. */
  get isAwaited(): boolean {
    return this.#host.now() - this.#askedAt < LOOK.every + LOOK.jitter;
  }

  /** The ms until the turn, or until it is worth asking again. Only a waiter asks, so only a waiter looks. */
  until(name: string): number {
    this.#askedAt = this.#host.now();
    const turn = this.#booked.get(name);
    if (turn === undefined || turn.early === 'granted') return 0;
    const wait = this.#untilBooked(name);
    const untilLook = turn.lookedAt + LOOK.every - this.#host.now();
    if (untilLook <= 0 && wait > LOOK.near && !turn.early) void this.#look(name, turn);
    return Math.min(wait, Math.max(untilLook, LOOK.poll));
  }

  /** After lost attempts, which use up early turns. Books for each name that has no turn to come. */
  async book(names: readonly string[]): Promise<void> {
    this.#forgetPast();
    for (const name of names) {
      const turn = this.#booked.get(name);
      if (turn?.early === 'granted') turn.early = undefined;
    }
    const wanted = [...new Set(names)].filter(
      (name) => this.#untilBooked(name) === 0 && !this.#booking.has(name) && !this.#spares(name),
    );
    const node = this.#keeper();
    if (wanted.length === 0 || !node) return;
    for (const name of wanted) this.#booking.add(name);
    const length = Math.min(this.#length(), this.#host.ttl);
    const waits = await node.bookTurns(wanted, length).catch((): number[] => []);
    const bookedAt = this.#host.now();
    for (const [index, name] of wanted.entries()) {
      this.#booking.delete(name);
      this.#booked.delete(name);
      const wait = waits[index];
      if (wait) this.#booked.set(name, { bookedAt, ahead: wait / length, length, lookedAt: bookedAt });
      else if (wait === 0) this.#calm = { name, spared: SPARED };
    }
  }

  #spares(name: string): boolean {
    return name === this.#calm.name && this.#calm.spared-- > 0;
  }

  /** A waiter that cannot look makes an attempt instead. */
  async #look(name: string, turn: Turn): Promise<void> {
    turn.early = 'asked';
    const granted = await this.#keeper()
      ?.askEarlyTurn(name, LOOK.gap)
      .catch(() => true);
    turn.early = granted === false ? undefined : 'granted';
    // At even intervals the same waiter would always be first, also if it can never win.
    turn.lookedAt = this.#host.now() + Math.random() * LOOK.jitter;
  }

  /** A crowd's first rush looks like distance. So a turn comes sooner if the nodes prove to be much nearer. */
  #untilBooked(name: string): number {
    const turn = this.#booked.get(name);
    if (turn === undefined) return 0;
    const length = this.#length();
    const each = length * ALIKE < turn.length ? length : turn.length;
    const wait = Math.min(turn.ahead * each, this.#host.ttl);
    return Math.max(turn.bookedAt + wait - this.#host.now(), 0);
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
      if (this.#untilBooked(name) > 0) return;
      this.#booked.delete(name);
    }
  }
}
