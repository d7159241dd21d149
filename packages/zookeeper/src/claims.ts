import { type Claim, refused } from '@anylock/core/adapter';
import { ALIAS_PREFIX, claimPrefix, type Layout } from './layout.js';
import type { Session } from './lease.js';

/**
 * The server ends a session with one transaction that lists all its nodes, and no member can read a
 * transaction of over 2 MB: the followers would fail, and so would a restart.
 */
const MAX_SESSION_BYTES = 2_000_000;
/** What that list takes for a node beside its queue's path and its prefix: a length, a slash and a sequence. */
const NODE_OVERHEAD = 17;
/** How many contended names are remembered. */
const MAX_CROWDED = 1024;

/** A claim that this session has tried to store. */
export interface Placement {
  readonly claim: Claim;
  /** The path of its queue. */
  queue: string;
  /** How its node's name starts. */
  readonly prefix: string;
  /** Its share of `MAX_SESSION_BYTES`. */
  bytes: number;
  /** It is appended with an alias, for `Chain` or `Windows`. */
  aliased: boolean;
  /** Its name in the queue. Undefined until a reply has shown it. */
  node: string | undefined;
  token: number;
  /** Nothing can get ahead of a claim, so this never turns false again. */
  admitted: boolean;
  /** Core has been told that it is stored, so its node is final. */
  answered: boolean;
  /** A request is changing it. */
  busy: boolean;
  /** Its removal has been sent and may land at any time, so it can never be granted. */
  removing: boolean;
}

export function pathOf({ queue, node }: Placement): string {
  return `${queue}/${node}`;
}

export function mayChain({ mode, queue }: Claim): boolean {
  return mode === 'exclusive' && queue;
}

/** What one session has stored, as far as its replies show. */
export class SessionClaims {
  readonly session: Session;
  /** Each queue where an unanswered write may yet land, and until when to look for it. */
  readonly doubtful = new Map<string, number>();
  readonly #layout: Layout;
  readonly #placements = new Map<string, Placement>();
  readonly #crowded = new Set<string>();
  readonly #long = new Set<string>();
  #lastWasShort = false;
  #bytes = 0;

  constructor(session: Session, layout: Layout) {
    this.session = session;
    this.#layout = layout;
  }

  get hasClaims(): boolean {
    return this.#placements.size > 0;
  }

  get(id: string): Placement | undefined {
    return this.#placements.get(id);
  }

  all(): Iterable<Placement> {
    return this.#placements.values();
  }

  /** Returns an error if the session has no room. */
  add(claim: Claim): Placement | Error {
    const queue = this.#layout.queue(claim.name);
    const prefix = claimPrefix(claim);
    const placement = {
      claim,
      queue,
      prefix,
      bytes: Buffer.byteLength(queue) + prefix.length + NODE_OVERHEAD,
      aliased: false,
      node: undefined,
      token: 0,
      admitted: false,
      answered: false,
      busy: false,
      removing: false,
    };
    if (this.#bytes + placement.bytes > MAX_SESSION_BYTES) {
      return refused(
        `This provider has ${this.#placements.size} claims, whose paths fill the 2 MB that ZooKeeper can remove with one session. Use shorter names, or spread the locks over several providers.`,
      );
    }
    this.#bytes += placement.bytes;
    this.#placements.set(claim.id, placement);
    return placement;
  }

  /** Whether the claim is to have an alias. It can do without, if the session has no room. */
  reserveAlias(placement: Placement): boolean {
    if (placement.aliased) return true;
    const bytes = Buffer.byteLength(placement.queue) + ALIAS_PREFIX.length + NODE_OVERHEAD;
    if (this.#bytes + bytes > MAX_SESSION_BYTES) return false;
    this.#bytes += bytes;
    placement.bytes += bytes;
    placement.aliased = true;
    return true;
  }

  delete(placement: Placement): void {
    if (this.#placements.delete(placement.claim.id)) this.#bytes -= placement.bytes;
  }

  doubt(queue: string, now: number): void {
    this.doubtful.set(queue, now + this.session.lease.ttl);
  }

  /** Whether a queue had several claims lately. Only a guess at which write to try first. */
  isCrowded(queue: string): boolean {
    return this.#crowded.has(queue);
  }

  setCrowded(queue: string, crowded: boolean): void {
    if (!crowded) this.#crowded.delete(queue);
    else if (this.#crowded.add(queue).size > MAX_CROWDED) this.#crowded.clear();
  }

  /** A guess that a shared claim does best with a listing sent along, which saves a round trip in a short queue. */
  seemsShort(queue: string): boolean {
    return this.#lastWasShort && !this.#long.has(queue);
  }

  setShort(queue: string, short: boolean): void {
    this.#lastWasShort = short;
    if (short) this.#long.delete(queue);
    else if (this.#long.add(queue).size > MAX_CROWDED) this.#long.clear();
  }
}
