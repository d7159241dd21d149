import { type Claim, encodeName, hashName, type Sharing, type StoredClaim } from '@anylock/core/adapter';

export const FORMAT = 1;

/** Names are spread over fixed buckets, so that no node has more children than one reply should list. */
const BUCKETS = Array.from({ length: 64 }, (_, index) => index.toString(16).padStart(2, '0'));

/** A queue's counter has 31 bits, and starts again only with its node. Past this, the queue must drain. */
const MAX_SEQUENCE = 2_000_000_000;

/** What a claim's node name says. */
export interface Entry extends Sharing {
  /** The node's name. */
  readonly key: string;
  readonly id: string;
  /** Infinity past `MAX_SEQUENCE`. Such a node is last, and its maker removes it. */
  readonly sequence: number;
}

/**
 * ```
 * CHROOT/anylock:NAMESPACE       "anylock format 1"
 *   locks/BUCKET                 written by each eviction, and watched by every provider
 *     NAME                       a queue, removed when it is empty. It may hold a note of its writers.
 *       ID_SHARING_SEQUENCE      an ephemeral claim: "SINCE[.LABEL] OWNER". SHARING is x, s, or s and the permits.
 *       ID.WofP_x_SEQUENCE       one that takes W of P permits
 *       @SEQUENCE                the alias of the claim that is numbered one lower: "ID_SHARING_"
 *   done/BUCKET                  the board: the latest note about the front of a queue in locks/BUCKET
 *     NAME                       a done-mark: for how many ms after its mtime it counts
 *       value                    the result that was kept with it
 *   clock                        written to read the server's time, or a write's zxid
 *   swept                        written by the provider whose turn it is to sweep
 * ```
 */
export class Layout {
  readonly chroot: string;
  readonly root: string;
  readonly clock: string;
  readonly swept: string;
  readonly queueBuckets: readonly string[];
  readonly markBuckets: readonly string[];

  constructor(chroot: string, namespace: string) {
    this.chroot = chroot;
    this.root = `${chroot}/anylock:${namespace}`;
    this.clock = `${this.root}/clock`;
    this.swept = `${this.root}/swept`;
    this.queueBuckets = BUCKETS.map((bucket) => `${this.root}/locks/${bucket}`);
    this.markBuckets = BUCKETS.map((bucket) => `${this.root}/done/${bucket}`);
  }

  /** All that is always there below the root, parents first. */
  get fixed(): string[] {
    const { root, clock, swept, queueBuckets, markBuckets } = this;
    return [clock, swept, `${root}/locks`, `${root}/done`, ...queueBuckets, ...markBuckets];
  }

  queue(name: string): string {
    return `${this.queueBuckets[hashName(name) % BUCKETS.length]}/${encodeName(name)}`;
  }

  mark(name: string): string {
    return `${this.markBuckets[hashName(name) % BUCKETS.length]}/${encodeName(name)}`;
  }
}

export const ROOT_DATA = `anylock format ${FORMAT}`;

/** Undefined if the node is not ours. */
export function parseFormat(rootData: string): number | undefined {
  const digits = /^anylock format (\d+)/.exec(rootData)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function valuePath(mark: string): string {
  return `${mark}/value`;
}

/** Version 0.1.0 knows no weights. It reads a weighted claim as an exclusive one, and so never overruns it. */
export function claimPrefix({ id, mode, permits, weight = 1 }: Claim): string {
  if (mode === 'exclusive') return `${id}_x_`;
  return weight > 1 ? `${id}.${weight}of${permits ?? ''}_x_` : `${id}_s${permits ?? ''}_`;
}

/** A label is three digits for each byte, behind a decimal point: there 0.1.0 reads it as part of a millisecond. */
export function claimData({ since, owner, label }: Claim): string {
  if (label === undefined) return `${Math.trunc(since)} ${owner}`;
  const digits = Array.from(Buffer.from(label), (byte) => String(byte).padStart(3, '0'));
  return `${Math.trunc(since)}.${digits.join('')} ${owner}`;
}

export function parseClaim({ key, sequence, ...claim }: Entry, data: string, token: number): StoredClaim {
  const space = data.indexOf(' ');
  const [since, digits] = data.slice(0, space).split('.');
  const label = digits && Buffer.from(digits.match(/.../g)?.map(Number) ?? []).toString();
  return { ...claim, since: Number(since), owner: data.slice(space + 1), token, ...(label && { label }) };
}

const CLAIM_NODE = /^([^_]+?)(?:\.(\d+)of(\d*)_x|_(x)|_s(\d*))_(-?\d+)$/;

/** Undefined for a node that is no claim. */
export function parseEntry(key: string): Entry | undefined {
  const [, id, weight, weightedPermits, exclusive, permits = weightedPermits, digits] =
    CLAIM_NODE.exec(key) ?? [];
  if (id === undefined) return undefined;
  const number = Number(digits);
  const entry: Entry = {
    key,
    id,
    mode: exclusive ? 'exclusive' : 'shared',
    permits: permits ? Number(permits) : undefined,
    sequence: number >= 0 && number <= MAX_SEQUENCE ? number : Infinity,
  };
  return weight ? { ...entry, weight: Number(weight) } : entry;
}

/** First to last. A node that is no claim is left out. */
export function parseQueue(nodes: readonly string[]): Entry[] {
  const entries = nodes.map(parseEntry).filter((entry) => entry !== undefined);
  return entries.sort((a, b) => a.sequence - b.sequence || 0);
}

export const ALIAS_PREFIX = '@';

/** The alias that a claim has, if it has one. */
export function aliasOf(key: string): string {
  return renumber(ALIAS_PREFIX, key, 1);
}

/** The alias that the claim ahead has, if it and the `between` that are nearer all have one. */
export function aliasAhead(key: string, between = 0): string {
  return renumber(ALIAS_PREFIX, key, -1 - 2 * between);
}

/** The claim that an alias stands for. */
export function aliasedKey(alias: string, data: string): string {
  return renumber(data, alias, -1);
}

/** The server writes a sequence number with ten digits. */
function renumber(prefix: string, node: string, step: number): string {
  return prefix + String(Number(node.slice(-10)) + step).padStart(10, '0');
}

/**
 * Where notes about a queue are left. Each add overwrites the queue's own node, every provider watches its bucket,
 * and a child would keep it from being removed. So they go to a node that is always there and has no other data.
 */
export function boardOf(queue: string): string {
  return queue.replace(/locks(\/\w+)\/[^/]+$/, 'done$1');
}

type NoteKind = 'writers' | 'front' | 'left';

/** A note names claims, and has a zxid that ties it to one queue. */
export function formatNote(kind: NoteKind, zxid: number, keys: readonly string[]): string {
  return [kind, zxid, ...keys].join(' ');
}

export function parseNote(kind: NoteKind, data: string): { zxid: number; entries: Entry[] } | undefined {
  const [found, zxid, ...keys] = data.split(' ');
  const entries = found === kind ? parseQueue(keys) : undefined;
  return entries?.length === keys.length ? { zxid: Number(zxid), entries } : undefined;
}

export function splitPath(path: string): [parent: string, node: string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, slash), path.slice(slash + 1)];
}
