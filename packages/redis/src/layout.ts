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
  /** Never exists. It is in the shard's slot, unless the server matches braces greedily. */
  readonly bracesProbe: string;
  /** The keys that have no expiry, each with the time at which to sweep it. */
  readonly index: string;
  /** With a key that never exists, Redis runs no batch on a slot in mid-migration, where it could stop half-way. */
  readonly migrationGuard: string | undefined;
  /** For SCAN. */
  readonly pattern: string;
  readonly #prefix: string;
  readonly #locks: string;
  readonly #marks: string;

  /** The tag is `db` on a single master, and `rl` on a Redlock node. */
  constructor(namespace: string, tag: string, slot?: number) {
    const prefix = `${namespace}:{${tag}}:`;
    this.slot = slot ?? 0;
    this.marker = `${prefix}marker`;
    this.spare = `${prefix}spare`;
    this.bracesProbe = `${prefix}spare:{probe}`;
    this.index = `${prefix}ends`;
    this.pattern = `${prefix}*`;
    this.#prefix = prefix;
    this.migrationGuard = slot === undefined ? undefined : this.spare;
    this.#locks = `${prefix}lock:`;
    this.#marks = `${prefix}done:`;
  }

  lock(name: string): string {
    return this.#locks + name;
  }

  doneMark(name: string): string {
    return this.#marks + name;
  }

  /** On Redlock, the schedule of a name's retries. */
  turns(name: string): string {
    return `${this.#prefix}turns:${name}`;
  }

  /** On Redlock, it exists while nobody may have an early turn on the name. */
  noEarlyTurn(name: string): string {
    return `${this.#prefix}early:${name}`;
  }

  /** On Redlock, a done-mark that says that the one with this tag has been removed. */
  forgotten(tag: string): string {
    return `${this.#prefix}done!${tag}`;
  }

  isLockOrMark(key: string): boolean {
    return /^(lock|done)/.test(key.slice(this.#prefix.length));
  }

  channel(clientId: string): string {
    return `${this.marker}:${clientId}`;
  }
}

export function clusterLayouts(namespace: string): Layout[] {
  return Object.entries(CLUSTER_TAGS).map(([tag, slot]) => new Layout(namespace, tag, slot));
}

/** What a key is for. */
export type Kind = 'lock' | 'done';

/** For SCAN: the keys of any shard whose names start with `prefix`, as they are or as `escapeBraces` leaves them. */
export function patternOf(namespace: string, kind: Kind, prefix: string, escaped: boolean): string {
  const start = escaped ? `%${encodeURIComponent(prefix)}` : `:${prefix}`;
  return `${namespace}:{??}:${kind}${start.replace(/[\\*?[\]]/g, '\\$&')}*`;
}

/** For a key that matches `patternOf`. */
export function nameOf(key: string): string {
  const [, separator, name = ''] = /^[^}]*\}:[a-z]+([:%])(.*)$/s.exec(key) ?? [];
  return separator === '%' ? decodeURIComponent(name) : name;
}

/**
 * For a server that takes the last braces in a key for its hash tag, as Redis Enterprise can. A key changes only if
 * that is not the shard's tag, and so only if no version could use it there.
 */
export function escapeBraces(key: string): string {
  const [, shard, tag, kind, name] = /^([^{]*\{(..)\}:)([a-z]+):(.*\}.*)$/s.exec(key) ?? [];
  if (name === undefined || /^.*\{(.*)\}/s.exec(key)?.[1] === tag) return key;
  return `${shard}${kind}%${encodeURIComponent(name)}`;
}

export function namespacePattern(namespace: string): string {
  return `${namespace}:{??}:*`;
}

/**
 * What follows an id in the store: `.wWEIGHTofPERMITS` and `.lLABEL`, where the claim has them. Version 0.1 shows
 * every other part of a claim to its users, and takes the id as it comes.
 */
export function suffixOf({ weight = 1, permits, label }: StoredClaim): string {
  const share = weight > 1 ? `.w${weight}of${permits}` : '';
  return label === undefined ? share : `${share}.l${encodeURIComponent(label)}`;
}

export function withoutSuffix(id: string): string {
  const dot = id.indexOf('.');
  return dot < 0 ? id : id.slice(0, dot);
}

/** Its sharing is "x" for exclusive or weighted, "s" for shared with no limit, or a number of permits. */
export function formatClaim({ mode, permits, weight = 1, since, owner }: StoredClaim, id: string): string {
  return `${id} ${mode === 'exclusive' || weight > 1 ? 'x' : (permits ?? 's')} ${since} ${owner}`;
}

/** Reads "TOKEN CLAIM". */
export function parseClaim(text: string): StoredClaim {
  const [token, id = '', sharing, since = '', ...owner] = text.split(' ');
  const [, weight, permits = sharing, label] =
    /^[^.]*(?:\.\d+)?(?:\.w(\d+)of(\d+))?(?:\.l(.*))?/.exec(id) ?? [];
  return {
    id,
    mode: permits === 'x' ? 'exclusive' : 'shared',
    permits: permits === 'x' || permits === 's' ? undefined : Number(permits),
    weight: weight === undefined ? undefined : Number(weight),
    label: label && decodeURIComponent(label),
    token: Number(token),
    since: Number.parseInt(since, 10),
    owner: owner.join(' '),
  };
}
