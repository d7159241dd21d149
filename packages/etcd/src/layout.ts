import {
  type Claim,
  checkFormat,
  decodeName,
  encodeName,
  quote,
  refused,
  type StoredClaim,
} from '@anylock/core/adapter';
import type { IKeyValue } from 'etcd3';

export const FORMAT = 1;
/** Keys written by one transaction share a revision, so a token is `create_revision * RANKS + rank`. */
export const RANKS = 128;

export interface KeyRange {
  readonly key: Buffer;
  readonly range_end?: Buffer;
}

/** A claim as etcd has it. */
export interface Entry extends StoredClaim {
  readonly key: string;
  readonly token: number;
  readonly leaseId: string;
  readonly value: Buffer;
  readonly parked: Parked | undefined;
}

/** When a detached claim ends. */
export interface Parked {
  /** The Raft term just before its lease was granted. In that term, the lease ends it on time. */
  readonly term: number;
  /** In seconds since the epoch, by the members' clocks, if they could be read. */
  readonly endsAt: number | undefined;
  /** By how many seconds etcd's minimum made the lease too long. */
  readonly spare: number;
}

/** A namespace's keys. */
export class Layout {
  readonly root: string;
  readonly format: Buffer;
  /** Holds the ids of the claims last evicted. Every provider watches it. */
  readonly evicted: Buffer;
  readonly #claims: string;
  #last = { name: '', folder: '' };

  constructor(namespace: string) {
    this.root = `${namespace}/`;
    this.format = Buffer.from(`${this.root}format`);
    this.evicted = Buffer.from(`${this.root}evicted`);
    this.#claims = `${this.root}claims/`;
  }

  claim(claim: Claim, slot: string): Buffer {
    return Buffer.from(this.#start(claim) + slot);
  }

  /** The part of a shared claim's queue that has its permits and weight. 0.1.0 keeps its own outside. */
  kind(claim: Claim): Required<KeyRange> {
    return startingWith(this.#start(claim));
  }

  queue(name: string): Required<KeyRange> {
    return startingWith(this.#folder(name));
  }

  queues(prefix: string): Required<KeyRange> {
    return startingWith(this.#claims + encodeName(prefix));
  }

  nameOf(key: Buffer): string {
    return decodeName(key.toString('latin1', this.#claims.length, key.lastIndexOf('/')));
  }

  mark(name: string): Buffer {
    return Buffer.from(`${this.root}done/${encodeName(name)}`);
  }

  marks(prefix: string): Required<KeyRange> {
    return startingWith(`${this.root}done/${encodeName(prefix)}`);
  }

  nameOfMark(key: Buffer): string {
    return decodeName(key.toString('latin1', key.lastIndexOf('/') + 1));
  }

  /** A done-mark's value. It has a key of its own, since 0.1.0 reads the mark's as a number. */
  result(name: string): Buffer {
    return Buffer.from(`${this.root}results/${encodeName(name)}`);
  }

  /** Says when a lease of done-marks ends. */
  leaseEnd(id: string): Buffer {
    return Buffer.from(`${this.root}lease-ends/${id}`);
  }

  /** Not all of `root`: an application may keep keys of its own there. */
  everything(): KeyRange[] {
    const marks = ['done', 'results', 'lease-ends'].map((folder) => startingWith(`${this.root}${folder}/`));
    return [this.queues(''), ...marks, { key: this.evicted }, { key: this.format }];
  }

  checkFormat(stored: IKeyValue | undefined): void {
    const format = stored?.value.toString() ?? String(FORMAT);
    if (!/^\d+$/.test(format))
      throw refused(`The key ${quote(`${this.format}`)} in etcd is not anylock's. Use another namespace.`);
    checkFormat(Number(format), FORMAT, `The locks under ${quote(this.root)} in etcd`);
  }

  #start({ name, mode, permits, weight = 1 }: Claim): string {
    return mode === 'shared' ? `${this.#folder(name)}~${weight}of${permits ?? 'any'}-` : this.#folder(name);
  }

  /** Remembers the last, since one name is usually asked for several times in a row. */
  #folder(name: string): string {
    if (this.#last.name !== name) this.#last = { name, folder: `${this.#claims}${encodeName(name)}/` };
    return this.#last.folder;
  }
}

/**
 * `rank` is the claim's place among those that its transaction adds to the same name. 0.1.0 knows no weights, so
 * a heavy claim shows it one permit, beside which it admits nobody, and has its real limit under another name.
 */
export function encodeClaim(claim: StoredClaim, rank: number, parked?: Parked): Buffer {
  const { id, mode, permits, weight = 1, owner, since, label } = claim;
  const fields = { id, rank, mode, permits, owner, since, label, parked };
  return Buffer.from(JSON.stringify(weight > 1 ? { ...fields, permits: 1, limit: permits, weight } : fields));
}

/** First to last. */
export function decodeQueue(stored: readonly IKeyValue[]): Entry[] {
  return stored.map(decodeClaim).sort((a, b) => a.token - b.token);
}

export function revisionOf(token: number): number {
  return Math.floor(token / RANKS);
}

export function rankOf(token: number): number {
  return token % RANKS;
}

function decodeClaim({ key, value, create_revision, lease }: IKeyValue): Entry {
  try {
    const {
      id,
      rank,
      mode,
      permits,
      limit = permits,
      weight,
      owner,
      since,
      label,
      parked,
    } = JSON.parse(value.toString());
    if (typeof id !== 'string' || !Number.isInteger(rank)) throw new TypeError('It has no id or no rank');
    const token = Number(create_revision) * RANKS + rank;
    return {
      id,
      mode,
      permits: limit,
      weight,
      owner,
      since,
      label,
      parked,
      key: key.toString(),
      token,
      leaseId: lease,
      value,
    };
  } catch (error) {
    throw refused(
      `The key ${quote(String(key))} in etcd is not a claim. Delete it, or use another namespace.`,
      error,
    );
  }
}

/** Keys are ASCII, so raising the last byte never carries. */
function startingWith(prefix: string): Required<KeyRange> {
  const next = String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1);
  return { key: Buffer.from(prefix), range_end: Buffer.from(prefix.slice(0, -1) + next) };
}
