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
 *     NAME                       a queue, removed when it is empty
 *       ID_SHARING_SEQUENCE      an ephemeral claim: "SINCE OWNER". SHARING is x, s, or s and the permits.
 *   done/BUCKET/NAME             a done-mark: for how many ms after its mtime it counts
 *   clock                        written to read the server's time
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

export function claimPrefix({ id, mode, permits }: Claim): string {
  return `${id}_${mode === 'exclusive' ? 'x' : `s${permits ?? ''}`}_`;
}

export function claimData({ since, owner }: Claim): string {
  return `${since} ${owner}`;
}

export function parseClaim({ id, mode, permits }: Entry, data: string): StoredClaim {
  const space = data.indexOf(' ');
  return { id, mode, permits, since: Number(data.slice(0, space)), owner: data.slice(space + 1) };
}

/** First to last. A node that is no claim is left out. */
export function parseQueue(nodes: readonly string[]): Entry[] {
  const entries: Entry[] = [];
  for (const node of nodes) {
    const [, id, mode, permits, digits] = /^([^_]+)_([xs])(\d*)_(-?\d+)$/.exec(node) ?? [];
    if (id === undefined) continue;
    const sequence = Number(digits);
    entries.push({
      key: node,
      id,
      mode: mode === 'x' ? 'exclusive' : 'shared',
      permits: permits ? Number(permits) : undefined,
      sequence: sequence >= 0 && sequence <= MAX_SEQUENCE ? sequence : Infinity,
    });
  }
  return entries.sort((a, b) => a.sequence - b.sequence || 0);
}

export function splitPath(path: string): [parent: string, node: string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, slash), path.slice(slash + 1)];
}
