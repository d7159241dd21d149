import { seededRandom } from '@anylock/conformance';

export interface Pair {
  /** Undefined where the store has no server. */
  readonly server: string | undefined;
  readonly client: string;
}

/** All that the seed decides about one round. Each share is a number from 0 up to 1. */
export interface Script extends Pair {
  /** Which fault begins first. The client's ends last, except `within` a server fault that is long enough. */
  readonly order: 'client first' | 'server first' | 'within';
  /** Chooses the bystander, the provider that holds, and the ttl of new providers. */
  readonly turn: number;
  /** Whether the newcomers are in a process that starts during the fault, and not only new providers. */
  readonly newProcess: boolean;
  /** Whether the rivals for the lone hold and the long job come during the server fault, and not after it. */
  readonly earlyRivals: boolean;
  /** Whether the idle providers are put to use during the server fault. */
  readonly wakeIdle: boolean;
  readonly shares: {
    /** Of the time between the starts of the two faults. */
    readonly offset: number;
    /** Of how long the server fault lasts, if it is one that lasts. */
    readonly length: number;
    /** Of the least time for which the client fault goes on once both have begun. */
    readonly overlap: number;
    /** Of the server fault that has passed when newcomers and idle providers ask. */
    readonly arrival: number;
  };
}

/** Deals a topology's pairs in a seeded order. Each comes once before any comes again. */
export class Deck {
  readonly #pairs: readonly Pair[];
  readonly #random: () => number;
  readonly #left: Pair[] = [];
  readonly #returned: Script[] = [];
  #dealt = 0;

  constructor(servers: readonly (string | undefined)[], clients: readonly string[], seed: number) {
    this.#pairs = servers.flatMap((server) => clients.map((client) => ({ server, client })));
    this.#random = seededRandom(seed);
  }

  get size(): number {
    return this.#pairs.length;
  }

  /** Whether every pair has been dealt, and none has come back. */
  get dealtAll(): boolean {
    return this.#dealt >= this.size && this.#returned.length === 0;
  }

  deal(): Script {
    const returned = this.#returned.shift();
    if (returned) return returned;
    const random = this.#random;
    const below = (count: number): number => Math.floor(random() * count);
    if (this.#left.length === 0) this.#left.push(...this.#pairs);
    this.#dealt++;
    const [pair] = this.#left.splice(below(this.#left.length), 1) as [Pair];
    const order = random();
    return {
      ...pair,
      order: order < 0.5 ? 'client first' : order < 0.8 ? 'server first' : 'within',
      turn: below(60),
      newProcess: random() < 0.15,
      earlyRivals: random() < 0.3,
      wakeIdle: random() < 0.4,
      shares: { offset: random(), length: random(), overlap: random(), arrival: random() },
    };
  }

  /** For a round whose server fault was over before its client fault began. It is dealt again, the other way round. */
  takeBack(script: Script): void {
    this.#returned.push({ ...script, order: 'client first' });
  }
}
