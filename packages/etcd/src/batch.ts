import {
  type Answer,
  type Claim,
  countAdmitted,
  type Lease,
  type Request,
  type Sharing,
  toError,
} from '@anylock/core/adapter';
import type { IRangeResponse, IRequestOp, IResponseOp } from 'etcd3';
import { decodeQueue, type Entry, encodeClaim, type Layout, revisionOf } from './layout.js';
import type { SharedLease } from './lease.js';
import type { Lookout } from './lookout.js';
import { get, putIfEmpty, remove, removeIfCreatedAt, wasRemoved } from './operations.js';
import type { Seats } from './seats.js';

export type Answers = Map<Claim, Answer | Error>;

export interface BatchContext {
  readonly layout: Layout;
  readonly seats: Seats;
  readonly lease: SharedLease;
  readonly lookout: Lookout;
}

/** What a batch asks about one name. */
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
export class Batch {
  /** The claims that it found on an earlier lease. */
  readonly stranded: Entry[] = [];
  readonly #context: BatchContext;
  readonly #answers: Answers;
  readonly #operations: IRequestOp[] = [];
  readonly #readers: (((result: IResponseOp) => void) | undefined)[] = [];
  readonly #inquiries = new Map<string, Inquiry>();

  constructor(context: BatchContext, answers: Answers) {
    this.#context = context;
    this.#answers = answers;
  }

  /**
   * A try that was stored and then removed would turn others away meanwhile, and a condition can only ask
   * whether the queue is empty. So with `screen`, a try is stored in that case alone. If the queue turns out
   * to have room for it all the same, it is left unanswered, for a second batch without `screen`.
   */
  add(request: Request, leaseId: string, screen: boolean): void {
    const { claim } = request;
    const { layout, seats } = this.#context;
    const inquiry = this.#inquire(request);
    const { heldBack } = inquiry;
    const key = seats.keyOf(claim);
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
    const { seats } = this.#context;
    if (!seats.isAdmitted(claim)) {
      this.#inquire(request);
      return;
    }
    this.#push(get({ key: seats.keyOf(claim) }), ({ response_range }) => {
      const [entry] = this.#decode(response_range, [request]) ?? [];
      if (this.#answers.has(claim)) return;
      this.#answers.set(
        claim,
        entry && entry.token === claim.token ? this.#standing('granted', entry) : GONE,
      );
    });
  }

  withdraw({ claim }: Request): void {
    const { seats, lookout } = this.#context;
    lookout.forget(claim);
    const removal =
      claim.token === undefined
        ? remove({ key: seats.retire(claim) })
        : removeIfCreatedAt(seats.keyOf(claim), revisionOf(claim.token));
    this.#push(removal, (result) => {
      this.#answers.set(claim, wasRemoved(result) ? { state: 'withdrawn' } : GONE);
      seats.leave(claim);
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
    const { lookout, seats } = this.#context;
    const queue = this.#decode(range, requests);
    if (queue === undefined) return;
    const holders = countAdmitted(queue);
    const places = new Map(queue.map(({ id }, place) => [id, place]));
    const waiting: Claim[] = [];
    const joining: Sharing[] = [];
    for (const { claim } of requests) {
      const place = places.get(claim.id) ?? -1;
      const entry = queue[place];
      if (entry && place < holders) {
        seats.admit(claim, entry.token);
        this.#answers.set(claim, this.#standing('granted', entry));
      } else if (entry && claim.queue) {
        waiting.push(claim);
        this.#answers.set(claim, { ...this.#standing('waiting', entry), behind: queue[place - 1]?.id });
      } else if (entry || !heldBack.has(claim)) {
        // Also a try that a rival overtook between two batches: core withdraws it, and tries anew.
        this.#answers.set(claim, GONE);
      } else if (
        claim.queue ||
        countAdmitted([...queue, ...joining, claim]) > queue.length + joining.length
      ) {
        joining.push(claim);
      } else {
        this.#answers.set(claim, { state: 'busy' });
        seats.leave(claim);
      }
    }
    lookout.update(name, { queue, revision: Number(range.header.revision) }, waiting);
  }

  /** A claim on an earlier lease gains no time until it has been moved. */
  #standing<S extends 'granted' | 'waiting'>(
    state: S,
    entry: Entry,
  ): { state: S; token: number; lease: Lease } {
    const lease = this.#context.lease.current;
    if (lease?.id === entry.leaseId) return { state, token: entry.token, lease };
    this.stranded.push(entry);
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
