import { countAdmitted, isPlainReader, type Sharing, type StoreHost, within } from '@anylock/core/adapter';
import type { Connection } from './connection.js';
import { OK } from './errors.js';
import { boardOf, type Entry, formatNote, parseNote, parseQueue } from './layout.js';
import { set } from './operations.js';
import type { Listing, NodeData, Operation } from './records.js';

/** Up to this many nodes, a listing costs no more than a way round it. */
export const SHORT_QUEUE = 16;
/** The most claims in a hint. */
const MAX_WRITERS = 8;
const MAX_FRONT = 256;
/** In place of a hint: somebody is listing the queue, or has found that it cannot be summed up. */
const PENDING = 'pending';
const UNFIT = 'unfit';
/** For how many ms at most to wait for another provider's listing. It may have died. */
const PATIENCE = 500;

/** What the caller makes of a hint, or undefined if that is out of date. */
type Use<T> = (entries: Entry[]) => Promise<T | undefined>;
export type Found<T> = { readonly value: T } | Listing;

/** The data for a new queue, which has no claim or only this one. */
export function firstHint(first?: { readonly claim: Sharing; readonly prefix: string }): string {
  if (first === undefined || isPlainReader(first.claim)) return formatNote('writers', 0, []);
  return first.claim.mode === 'exclusive' ? formatNote('writers', 0, [first.prefix + '0'.repeat(10)]) : '';
}

/** Where a crowd needs the same facts about a long queue, one provider lists it and leaves them for the rest. */
export class Hints {
  readonly #connection: Connection;
  readonly #patience: number;
  /** Those who wait for a node to change, by its path. */
  readonly #waiting = new Map<string, Set<() => void>>();

  constructor(connection: Connection, { timeout }: Pick<StoreHost, 'timeout'>) {
    this.#connection = connection;
    this.#patience = Math.min(PATIENCE, timeout / 4);
  }

  /**
   * Gives `use` every claim in the queue that is not a plain reader, and maybe some that have left. All are exclusive.
   * `node` is the queue's own, whose data is the hint. That is proof, because:
   *
   * 1. It is written with the queue, or from a listing of this same queue if the node's version has not changed since.
   * 2. Every add erases it and raises that version, unless it is quiet (see `Summary`). Version 0.1.0's all do.
   * 3. A quiet claim is a plain reader, or needs a claim with a limit to be there. Then no hint is written.
   */
  async writers<T>(
    queue: string,
    node: NodeData,
    use: (...args: [Entry[], NodeData]) => Promise<T | undefined>,
  ) {
    if (node.data === UNFIT) return this.#connection.list(queue);
    const read = async (post: NodeData) => {
      const note = parseNote('writers', post.data);
      return note && (note.zxid === 0 || note.zxid === post.stat.czxid) ? use(note.entries, post) : undefined;
    };
    return this.#consult(queue, queue, node, node.stat.numChildren, read, ({ nodes, stat }) => {
      const others = parseQueue(nodes).filter((entry) => !isPlainReader(entry));
      const fits = others.length <= MAX_WRITERS && others.every(({ mode }) => mode === 'exclusive');
      const keys = others.map(({ key }) => key);
      return stat && set(queue, fits ? formatNote('writers', stat.czxid, keys) : UNFIT, stat.version);
    });
  }

  /**
   * Gives `use` the holders, and the first waiter unless they leave no room. Nobody joins a queue in the middle, so
   * that is still its front if all are still there, which `use` must check: the hint may even be another queue's.
   */
  async front<T>(queue: string, use: Use<T>): Promise<Found<T>> {
    const connection = this.#connection;
    const board = boardOf(queue);
    const [stat, node] = await Promise.all([connection.stat(queue), connection.get(board)]);
    if (stat === undefined) return { nodes: [], stat };
    if (node === undefined) return connection.list(queue);
    const read = async (post: NodeData) => {
      const note = parseNote('front', post.data);
      return note?.zxid === stat.czxid ? use(note.entries) : undefined;
    };
    return this.#consult(queue, board, node, stat.numChildren, read, (listing) => {
      const keys = closedFront(parseQueue(listing.nodes)).map(({ key }) => key);
      const fits = listing.stat && keys.length > 0 && keys.length <= MAX_FRONT;
      return set(board, fits ? formatNote('front', listing.stat.czxid, keys) : '');
    });
  }

  changed(path: string): void {
    for (const resolve of this.#waiting.get(path) ?? []) resolve();
  }

  /** `post` is the node at `path`. Of those who find it of no use, the first to mark it lists the queue. */
  async #consult<T>(
    queue: string,
    path: string,
    post: NodeData,
    length: number,
    read: (post: NodeData) => Promise<T | undefined>,
    publish: (listing: Listing) => Operation | undefined,
  ): Promise<Found<T>> {
    const connection = this.#connection;
    const known = await read(post);
    if (known !== undefined) return { value: known };
    if (length <= SHORT_QUEUE) return connection.list(queue);

    const chosen =
      post.data !== PENDING && (await connection.write([set(path, PENDING, post.stat.version)])).code === OK;
    const latest = chosen ? undefined : await this.#settled(path);
    const value = latest && (await read(latest));
    if (value !== undefined) return { value };
    const listing = await connection.list(queue);
    const hint = chosen || latest?.data === PENDING ? publish(listing) : undefined;
    if (hint) connection.write([hint]).catch(() => {});
    return listing;
  }

  /** The node, once it is no longer pending or patience has run out. */
  async #settled(path: string): Promise<NodeData | undefined> {
    const others = this.#waiting.get(path) ?? new Set();
    let wake = (): void => {};
    const change = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.#waiting.set(path, others.add(wake));
    try {
      const node = await this.#connection.get(path, true);
      if (node?.data !== PENDING) return node;
      await within(this.#patience, change).catch(() => {});
      return await this.#connection.get(path);
    } finally {
      others.delete(wake);
      // Also after a change, whose event may have come from an earlier watch than the last one set here.
      if (others.size === 0) {
        this.#waiting.delete(path);
        this.#connection.unwatch(path);
      }
    }
  }
}

/** The shortest start of the queue behind which nobody is admitted, or nothing if a reader still would be. */
function closedFront(entries: readonly Entry[]): Entry[] {
  const holders = entries.slice(0, countAdmitted(entries));
  if (countAdmitted([...holders, { mode: 'shared', permits: undefined }]) === holders.length) return holders;
  return entries.length > holders.length ? entries.slice(0, holders.length + 1) : [];
}
