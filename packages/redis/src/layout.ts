import type { StoredClaim } from '@anylock/core/adapter';

/** The version of the stored layout, kept in each marker. */
export const FORMAT = 1;

/**
 * The hash tags over which a Cluster's names are spread, each with its slot: one near the middle of each
 * sixteenth of the slots. A name's own braces come after its tag, so they have no effect.
 */
// biome-ignore format: a table
const CLUSTER_TAGS = {
  u0: 511, qp: 1535, dj: 2562, wz: 3603, d2: 4607, pv: 5640, uh: 6658, iy: 7692,
  ly: 8697, h9: 9721, uv: 10749, q6: 11773, '9s': 12793, qn: 13824, dt: 14845, ha: 15876,
};

/** The keys of one shard: the names that share a marker, a token counter and a slot. */
export class Layout {
  readonly slot: number;
  readonly marker: string;
  /** Never exists outside a script. */
  readonly spare: string;
  /** With a key that never exists, Redis runs no batch on a slot in mid-migration, where it could stop half-way. */
  readonly migrationGuard: readonly string[];
  readonly #locks: string;
  readonly #marks: string;

  /** The tag is `db` on a single master, and `rl` on a Redlock node. */
  constructor(namespace: string, tag: string, slot?: number) {
    const prefix = `${namespace}:{${tag}}:`;
    this.slot = slot ?? 0;
    this.marker = `${prefix}marker`;
    this.spare = `${prefix}spare`;
    this.migrationGuard = slot === undefined ? [] : [this.spare];
    this.#locks = `${prefix}lock:`;
    this.#marks = `${prefix}done:`;
  }

  lock(name: string): string {
    return this.#locks + name;
  }

  doneMark(name: string): string {
    return this.#marks + name;
  }

  channel(clientId: string): string {
    return `${this.marker}:${clientId}`;
  }
}

export function clusterLayouts(namespace: string): Layout[] {
  return Object.entries(CLUSTER_TAGS).map(([tag, slot]) => new Layout(namespace, tag, slot));
}

/** For SCAN: the locks of any shard whose names start with `prefix`. */
export function lockPattern(namespace: string, prefix: string): string {
  return `${namespace}:{??}:lock:${prefix.replace(/[\\*?[\]]/g, '\\$&')}*`;
}

/** For a key that matches `lockPattern`. */
export function nameOf(key: string): string {
  return key.replace(/^.*?\}:lock:/, '');
}

export function namespacePattern(namespace: string): string {
  return `${namespace}:{??}:*`;
}

export function formatClaim({ mode, permits, since, owner }: StoredClaim, id: string): string {
  return `${id} ${mode === 'exclusive' ? 'x' : (permits ?? 's')} ${since} ${owner}`;
}

export function parseClaim(text: string): StoredClaim {
  const [id = '', sharing, since, ...owner] = text.split(' ');
  return {
    id,
    mode: sharing === 'x' ? 'exclusive' : 'shared',
    permits: sharing === 'x' || sharing === 's' ? undefined : Number(sharing),
    since: Number(since),
    owner: owner.join(' '),
  };
}
