import { checkFormat, decodeName, encodeName, quote, refused, type StoredClaim } from '@anylock/core/adapter';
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

  claim(name: string, slot: string): Buffer {
    return Buffer.from(this.#folder(name) + slot);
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

  /** Says when a lease of done-marks ends. */
  leaseEnd(id: string): Buffer {
    return Buffer.from(`${this.root}lease-ends/${id}`);
  }

  /** Not all of `root`: an application may keep keys of its own there. */
  everything(): KeyRange[] {
    const marks = ['done', 'lease-ends'].map((folder) => startingWith(`${this.root}${folder}/`));
    return [this.queues(''), ...marks, { key: this.evicted }, { key: this.format }];
  }

  checkFormat(stored: IKeyValue | undefined): void {
    const format = stored?.value.toString() ?? String(FORMAT);
    if (!/^\d+$/.test(format))
      throw refused(`The key ${quote(`${this.format}`)} in etcd is not anylock's. Use another namespace.`);
    checkFormat(Number(format), FORMAT, `The locks under ${quote(this.root)} in etcd`);
  }

  /** Remembers the last, since one name is usually asked for several times in a row. */
  #folder(name: string): string {
    if (this.#last.name !== name) this.#last = { name, folder: `${this.#claims}${encodeName(name)}/` };
    return this.#last.folder;
  }
}

/** `rank` is the claim's place among those that its transaction adds to the same name. */
export function encodeClaim({ id, mode, permits, owner, since }: StoredClaim, rank: number): Buffer {
  return Buffer.from(JSON.stringify({ id, rank, mode, permits, owner, since }));
}

/** First to last. */
export function decodeQueue(stored: readonly IKeyValue[]): Entry[] {
  return stored.map(decodeClaim).sort((a, b) => a.token - b.token);
}

export function revisionOf(token: number): number {
  return Math.floor(token / RANKS);
}

function decodeClaim({ key, value, create_revision, lease }: IKeyValue): Entry {
  try {
    const { id, rank, mode, permits, owner, since } = JSON.parse(value.toString());
    if (typeof id !== 'string' || !Number.isInteger(rank)) throw new TypeError('It has no id or no rank');
    const token = Number(create_revision) * RANKS + rank;
    return { id, mode, permits, owner, since, key: key.toString(), token, leaseId: lease };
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
