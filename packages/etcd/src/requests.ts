import {
  type Answer,
  type Claim,
  countAdmitted,
  type Lease,
  type QueueWatcher,
  type Request,
  type Sharing,
  toError,
} from '@anylock/core/adapter';
import type { IRangeResponse, IRequestOp, IResponseOp } from 'etcd3';
import type { KeyPool } from './keys.js';
import { decodeQueue, type Entry, encodeClaim, type Layout, revisionOf } from './layout.js';
import type { SharedLease } from './lease.js';
import { get, putIfEmpty, remove, removeIfCreatedAt, wasRemoved } from './operations.js';

export type Answers = Map<Claim, Answer | Error>;

export interface Context {
  readonly layout: Layout;
  readonly keys: KeyPool;
  readonly lease: SharedLease;
  readonly watcher: QueueWatcher<Entry>;
}

/** What a transaction asks about one name. */
interface Inquiry {
  readonly requests: Request[];
  /** How many claims it adds for certain. */
  added: number;
  /** The name's first try that is to be screened, and every add after it. */
  readonly heldBack: Set<Claim>;
}

const GONE: Answer = { state: 'gone' };
const NO_TIME: Lease = { from: -Infinity, ttl: 0 };

/** Requests as one transaction: all the writes, and then each queue as the writes left it. */
export class Transaction {
  /** The claims that it found on an earlier lease. */
  readonly toMove: Entry[] = [];
  readonly #context: Context;
  readonly #answers: Answers;
  readonly #operations: IRequestOp[] = [];
  readonly #readers: (((result: IResponseOp) => void) | undefined)[] = [];
  readonly #inquiries = new Map<string, Inquiry>();

  constructor(context: Context, answers: Answers) {
    this.#context = context;
    this.#answers = answers;
  }

  /**
   * A try that was stored and then removed would turn others away meanwhile, and a condition can only ask
   * whether the queue is empty. So with `screen`, a try is stored in that case alone. If the queue turns out
   * to have room for it all the same, it is left unanswered, for a second transaction without `screen`.
   */
  add(request: Request, leaseId: string, screen: boolean): void {
    const { claim } = request;
    const { layout, keys } = this.#context;
    const inquiry = this.#inquire(request);
    const { heldBack } = inquiry;
    const key = keys.keyOf(claim);
    const put = { key, value: encodeClaim(claim, inquiry.added), lease: leaseId };
    if (heldBack.size > 0 || (screen && !claim.queue)) {
      if (inquiry.added + heldBack.size === 0) this.#push(putIfEmpty(layout.queue(claim.name), put));
      heldBack.add(claim);
    } else {
      this.#push(putIfEmpty({ key }, put));
      inquiry.added++;
    }
  }

  check(request: Request): void {
    const { claim } = request;
    const { keys } = this.#context;
    if (!keys.isAdmitted(claim)) {
      this.#inquire(request);
      return;
    }
    this.#push(get({ key: keys.keyOf(claim) }), ({ response_range }) => {
      const [entry] = this.#decode(response_range, [request]) ?? [];
      if (this.#answers.has(claim)) return;
      this.#answers.set(
        claim,
        entry && entry.token === claim.token ? this.#standing('granted', entry) : GONE,
      );
    });
  }

  withdraw({ claim }: Request): void {
    const { keys, watcher } = this.#context;
    watcher.forget(claim.name, claim.id);
    const removal =
      claim.token === undefined
        ? remove({ key: keys.retire(claim) })
        : removeIfCreatedAt(keys.keyOf(claim), revisionOf(claim.token));
    this.#push(removal, (result) => {
      this.#answers.set(claim, wasRemoved(result) ? { state: 'withdrawn' } : GONE);
      keys.finish(claim);
    });
  }

  async run(execute: (operations: IRequestOp[]) => Promise<IResponseOp[]>): Promise<void> {
    for (const [name, inquiry] of this.#inquiries)
      this.#push(get(this.#context.layout.queue(name)), (result) =>
        this.#judge(name, inquiry, result.response_range),
      );
    const results = await execute(this.#operations);
    for (const [index, result] of results.entries()) this.#readers[index]?.(result);
  }

  #judge(name: string, { requests, heldBack }: Inquiry, range: IRangeResponse): void {
    const { watcher, keys } = this.#context;
    const queue = this.#decode(range, requests);
    if (queue === undefined) return;
    const holders = countAdmitted(queue);
    const places = new Map(queue.map(({ id }, place) => [id, place]));
    const waiting: Entry[] = [];
    const joining: Sharing[] = [];
    for (const { claim } of requests) {
      const place = places.get(claim.id) ?? -1;
      const entry = queue[place];
      if (entry && place < holders) {
        keys.admit(entry);
        this.#answers.set(claim, this.#standing('granted', entry));
      } else if (entry && claim.queue) {
        waiting.push(entry);
        this.#answers.set(claim, { ...this.#standing('waiting', entry), behind: queue[place - 1]?.id });
      } else if (entry || !heldBack.has(claim)) {
        // Also a try that a rival overtook between two transactions: core withdraws it, and tries anew.
        this.#answers.set(claim, GONE);
      } else if (
        claim.queue ||
        countAdmitted([...queue, ...joining, claim]) > queue.length + joining.length
      ) {
        joining.push(claim);
      } else {
        this.#answers.set(claim, { state: 'busy' });
        keys.finish(claim);
      }
    }
    watcher.update(name, queue, Number(range.header.revision), waiting);
  }

  /** A claim on an earlier lease gains no time until it has been moved. */
  #standing<S extends 'granted' | 'waiting'>(
    state: S,
    entry: Entry,
  ): { state: S; token: number; lease: Lease } {
    const lease = this.#context.lease.current;
    if (lease?.id === entry.leaseId) return { state, token: entry.token, lease };
    this.toMove.push(entry);
    return { state, token: entry.token, lease: NO_TIME };
  }

  /** A key that cannot be read fails only the requests for its name. */
  #decode({ kvs }: IRangeResponse, requests: readonly Request[]): Entry[] | undefined {
    try {
      return decodeQueue(kvs);
    } catch (error) {
      for (const { claim } of requests) this.#answers.set(claim, toError(error));
      return undefined;
    }
  }

  #inquire(request: Request): Inquiry {
    const { name } = request.claim;
    const inquiry = this.#inquiries.get(name) ?? { requests: [], added: 0, heldBack: new Set() };
    if (inquiry.requests.push(request) === 1) this.#inquiries.set(name, inquiry);
    return inquiry;
  }

  #push(operation: IRequestOp, read?: (result: IResponseOp) => void): void {
    this.#operations.push(operation);
    this.#readers.push(read);
  }
}
