import { createHash } from 'node:crypto';
import type { Topology } from '@anylock/testbed';
import { CLIENT_FAULTS } from './client-faults.js';
import { Deck, type Pair, type Script } from './deck.js';
import type { Played } from './round.js';
import type { Storm } from './storm.js';
import { AT_DEFAULTS, TOPOLOGIES } from './topologies.js';

export interface Strike extends Pair {
  readonly recovery: number;
}

/** Only faults whose names contain these words strike. */
export interface Filter {
  readonly server: string;
  readonly client: string;
}

/** One line of the results: a topology under one choice of ttls, summed over its copies. */
export class Row {
  readonly name: string;
  readonly atDefaults: boolean;
  readonly start: () => Promise<Topology>;
  readonly storms: Storm[] = [];
  readonly strikes: Strike[] = [];
  violations = 0;
  #deck: Deck | undefined;

  constructor(name: string) {
    this.name = name;
    this.atDefaults = name.endsWith(AT_DEFAULTS);
    const topology = this.atDefaults ? name.slice(0, -AT_DEFAULTS.length) : name;
    const start = Object.hasOwn(TOPOLOGIES, topology) && TOPOLOGIES[topology];
    if (!start) throw new Error(`Unknown topology "${name}". Known: ${Object.keys(TOPOLOGIES).join(', ')}.`);
    this.start = start;
  }

  get granted(): number {
    return this.storms.reduce((sum, { crew }) => sum + crew.history.holds.size, 0);
  }

  /** Only those that have been checked, so that the count is true whenever the run ends. */
  get grants(): number {
    return this.storms.reduce((sum, { crew }) => sum + crew.history.checked.grants, 0);
  }

  get jobsRun(): number {
    return this.storms.reduce((sum, { crew }) => sum + crew.history.checked.jobsRun, 0);
  }

  get handOvers(): number {
    return this.storms.reduce((sum, { crew }) => sum + crew.history.checked.handOvers, 0);
  }

  /** A client fault on a store with no server is not a pair. */
  get pairs(): number {
    return this.strikes.filter(({ server }) => server !== undefined).length;
  }

  /** How many different pairs have struck, and how many there are. */
  get coverage(): { struck: number; of: number } {
    const struck = new Set(this.strikes.map(({ server, client }) => `${server}/${client}`)).size;
    return { struck, of: this.#deck?.size ?? 0 };
  }

  /** The copies share one deck. Its order depends on the seed and this row's name, not on which others run. */
  deck({ url, faults }: Topology, seed: number, filter: Filter): Deck {
    const embedded = url.startsWith('sqlite:');
    const servers = embedded ? [undefined] : Object.keys(faults);
    const clients = Object.keys(CLIENT_FAULTS).filter((name) => !(embedded && CLIENT_FAULTS[name]?.network));
    this.#deck ??= new Deck(
      servers.filter((name = '') => name.includes(filter.server)),
      clients.filter((name) => name.includes(filter.client)),
      createHash('sha256').update(`${seed} ${this.name}`).digest().readInt32BE(),
    );
    if (this.#deck.size === 0) {
      const known = `Its server faults: ${servers.join(', ') || 'none'}. Its client faults: ${clients.join(', ')}.`;
      throw new Error(`No pair on ${this.name} matches. ${known}`);
    }
    return this.#deck;
  }

  played(script: Script, { overlapped, recovery }: Played): void {
    if (overlapped) this.strikes.push({ server: script.server, client: script.client, recovery });
    else this.#deck?.takeBack(script);
  }
}
