import type { Change, QueueRow } from '../database.js';

/** A shorter queue is read as quickly in full. */
const CROWD = 64;
/** A crowd is used for this many ms. By then many newer claims may have to be read. */
const FRESH = 1000;

/** The claims on a key up to and including `token`, as a reply showed them. They were all admitted. */
export interface Crowd {
  readonly key: string;
  readonly token: number;
  readonly weight: number;
  readonly permits: number;
  readonly server: string | undefined;
  readonly at: number;
}

/**
 * Lets readers join thousands of others without the server counting those again. The claims ahead of a token only get
 * fewer. So if the newer ones fit beside what was ahead before, they are admitted. If not, that proves nothing.
 */
export class Crowds {
  readonly #known = new Map<string, Crowd>();
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  /** Those of this server that the change only adds to, and that seem to have room. */
  joinedBy({ adds, about, aboutKeys = [] }: Change, server: string | undefined): Crowd[] {
    if (this.#known.size === 0 || about === undefined) return [];
    return [...new Set(aboutKeys)].flatMap((key) => {
      const crowd = this.#known.get(key);
      if (crowd === undefined || crowd.server !== server || this.#now() - crowd.at > FRESH) return [];
      const own = adds.filter((add) => add.key === key && add.queue);
      const rows = own.map(
        ({ id, permits, capacity, weight }): QueueRow => [key, id, 0, permits ?? capacity, 1, weight],
      );
      return own.length === aboutKeys.filter((other) => other === key).length &&
        fits(tally([rowOf(crowd), ...rows]))
        ? crowd
        : [];
    });
  }

  /** Puts each crowd in front of the newer rows that were read. Undefined unless that admits all who join it. */
  complete(crowds: readonly Crowd[], newer: readonly QueueRow[], { adds }: Change): QueueRow[] | undefined {
    const rows = [...crowds.map(rowOf), ...newer];
    const ids = new Set(newer.map(([, id]) => id));
    const admits = ({ key }: Crowd): boolean =>
      fits(tally(rows.filter((row) => row[0] === key))) &&
      adds.every((add) => add.key !== key || ids.has(add.id));
    return crowds.every(admits) ? rows : undefined;
  }

  /** `rows` are queues, each complete from its front to its last row. */
  note(rows: readonly QueueRow[], server: string | undefined): void {
    for (const [key, , , , , weight] of rows) {
      // Only a row that stands for many is worth the work.
      if ((weight ?? 1) < CROWD) continue;
      const seen = tally(rows.filter((row) => row[0] === key));
      if (fits(seen)) this.#known.set(key, { key, ...seen, server, at: this.#now() });
      else this.#known.delete(key);
    }
  }

  clear(): void {
    this.#known.clear();
  }
}

type Tally = Pick<Crowd, 'token' | 'weight' | 'permits'>;

const rowOf = ({ key, weight, permits }: Crowd): QueueRow => [key, '', 0, permits, Infinity, weight];
const fits = ({ weight, permits }: Tally): boolean => weight <= permits;

function tally(rows: readonly QueueRow[]): Tally {
  const all = { token: 0, weight: 0, permits: Infinity };
  for (const [, , token, permits, , weight] of rows) {
    all.token = Math.max(all.token, token);
    all.weight += weight ?? 1;
    all.permits = Math.min(all.permits, permits);
  }
  return all;
}
