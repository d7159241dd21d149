import { type Answer, type Claim, type Lease, type Request, toError } from '@anylock/core/adapter';
import type { IRangeRequest, IRequestOp } from 'etcd3';
import type { Countdowns } from './countdowns.js';
import type { FarWaiters } from './far-waiters.js';
import type { KeyPool } from './keys.js';
import { decodeQueue, type Entry, encodeClaim, type Layout, rankOf, revisionOf } from './layout.js';
import type { SharedLease } from './lease.js';
import type { RangeReply, Result } from './messages.js';
import {
  get,
  putIfEmpty,
  rangeOf,
  remove,
  removeIfCreatedAt,
  removeIfUnchanged,
  wasRemoved,
} from './operations.js';
import type { QueueLengths } from './queue-lengths.js';
import {
  isAmongReaders,
  type Reading,
  readEnd,
  readKind,
  readUpTo,
  readWhole,
  type Sight,
  WIDENING,
} from './readings.js';
import type { Shortfalls } from './shortfalls.js';
import type { Summaries } from './summaries.js';
import type { NearWaiters } from './watcher.js';

export interface Context {
  readonly layout: Layout;
  readonly keys: KeyPool;
  readonly lease: SharedLease;
  readonly lengths: QueueLengths;
  readonly near: NearWaiters;
  readonly far: FarWaiters;
  readonly countdowns: Countdowns;
  readonly shortfalls: Shortfalls;
  readonly summaries: Summaries;
}

/** What the transactions for one batch have found out so far. */
export class Outcome {
  readonly answers = new Map<Claim, Answer | Error>();
  /** The claims that were found on an earlier lease. */
  readonly toMove: Entry[] = [];
  /** The detached claims that were met. */
  readonly parked: Entry[] = [];
  /** For each name that needs another transaction. */
  readonly open = new Map<string, Progress>();
}

type Scope = 'summary' | 'window' | 'kind' | 'whole';

interface Progress {
  /** The readings that are left to try. */
  readonly scopes: readonly Scope[];
  /** The claims that need no put. */
  readonly sent: ReadonlySet<Claim>;
  /** The tries that are left have been seen to have room. */
  readonly screened: boolean;
}

/** What a transaction asks about one name. */
interface Inquiry {
  readonly claims: [Claim, ...Claim[]];
  readonly earlier: Progress;
  /** How many claims it adds for certain. */
  added: number;
  hasAdds: boolean;
  /** The name's first try that is to be screened, and every add after it. */
  heldBack: Set<Claim> | undefined;
}

const GONE: Answer = { state: 'gone' };
const NO_TIME: Lease = { from: -Infinity, ttl: 0 };
const START: Progress = { scopes: ['window', 'kind', 'whole'], sent: new Set(), screened: false };
/** A window costs the server a pass over the queue, so where there may be many shared claims they are counted first. */
const START_IN_CROWD: Progress = { ...START, scopes: ['summary', 'kind', 'window', 'whole'] };
const CROWD = 64;
/** These two keep a transaction within etcd's limits on its size and its operations. */
const MAX_CROWDS = 16;
const MAX_BLOCKERS_READ = 4;

/** Requests as one transaction: all the writes, and then each queue as the writes left it. */
export class Transaction {
  readonly #context: Context;
  readonly #outcome: Outcome;
  readonly #operations: IRequestOp[] = [];
  readonly #readers: ((results: readonly Result[]) => void)[] = [];
  readonly #inquiries = new Map<string, Inquiry>();
  /** By name, the waiters whose check is a count. */
  #recounts: Map<string, Claim[]> | undefined;

  constructor(context: Context, outcome: Outcome) {
    this.#context = context;
    this.#outcome = outcome;
  }

  /**
   * A try that was stored and then removed would turn others away meanwhile, and a condition can only ask
   * whether the queue is empty. So a try is at first stored in that case alone. If the queue turns out to have
   * room for it all the same, it is left unanswered, for another transaction.
   */
  add({ claim }: Request, leaseId: string): void {
    const { layout, keys } = this.#context;
    const inquiry = this.#inquire(claim);
    const { earlier } = inquiry;
    inquiry.hasAdds = true;
    if (earlier.sent.has(claim)) return;
    const key = keys.keyOf(claim);
    const isFirst = earlier.sent === START.sent;
    if (isFirst) keys.noteAdd(claim);
    const put = { key, value: encodeClaim(claim, inquiry.added), lease: leaseId };
    if (inquiry.heldBack || !(claim.queue || earlier.screened)) {
      if (inquiry.added === 0 && !inquiry.heldBack && isFirst && keys.count(claim.name) <= CROWD)
        this.#operations.push(putIfEmpty(layout.queue(claim.name), put));
      inquiry.heldBack = (inquiry.heldBack ?? new Set()).add(claim);
    } else {
      this.#operations.push(putIfEmpty({ key }, put));
      inquiry.added++;
    }
  }

  /** A holder needs only its own key, and a waiter far back those of its blockers too. */
  check({ claim }: Request): void {
    const { keys, far, shortfalls } = this.#context;
    const blockers = keys.isAdmitted(claim) ? [] : far.blockersOf(claim);
    if (blockers === undefined && shortfalls.has(claim)) {
      this.#recounts ??= new Map();
      this.#recounts.set(claim.name, [...(this.#recounts.get(claim.name) ?? []), claim]);
      return;
    }
    if (blockers === undefined || blockers.length > MAX_BLOCKERS_READ) {
      this.#inquire(claim);
      return;
    }
    const ranges = [{ key: keys.keyOf(claim) }, ...blockers.map(({ key }) => ({ key: Buffer.from(key) }))];
    this.#read([claim], ranges, (found) => {
      const entry = found[0]?.[0];
      const { answers } = this.#outcome;
      if (entry?.id !== claim.id || entry.token !== claim.token) answers.set(claim, GONE);
      else if (blockers.length === 0) answers.set(claim, this.#standing('granted', entry));
      else if (blockers.every(({ token }, index) => found[index + 1]?.[0]?.token === token))
        answers.set(claim, this.#standing('waiting', entry));
      else far.forget(claim.id);
    });
  }

  withdraw({ claim }: Request): void {
    const { keys, near, far, countdowns, shortfalls, summaries } = this.#context;
    near.forget(claim.name, claim.id);
    far.forget(claim.id);
    countdowns.forget(claim);
    shortfalls.forget(claim.id, claim.name);
    summaries.forget(claim);
    const index = this.#operations.push(this.#removal(claim)) - 1;
    this.#readers.push((results) => {
      this.#outcome.answers.set(claim, wasRemoved(results[index]) ? { state: 'withdrawn' } : GONE);
      keys.finish(claim);
    });
  }

  async run(execute: (operations: IRequestOp[]) => Promise<Result[]>): Promise<void> {
    for (const [name, claims] of this.#recounts ?? []) this.#recount(name, claims);
    for (const [name, inquiry] of this.#inquiries) {
      const { earlier, claims, hasAdds } = inquiry;
      const summary =
        hasAdds && earlier.scopes[0] === 'summary' ? this.#context.summaries.reading(name) : undefined;
      const scopes = earlier.scopes.filter((scope) =>
        scope === 'summary' ? summary : scope !== 'kind' || areOfOneKind(claims),
      );
      const reading = summary ?? this.#reading(name, inquiry, scopes[0]);
      this.#read(inquiry.claims, reading.ranges, (found, replies) => {
        const sight = reading.see(found, replies);
        this.#judge(name, inquiry, scopes, sight, Number(replies[0]?.header.revision));
      });
    }
    const results = await execute(this.#operations);
    if (results.length < this.#operations.length) throw new Error('etcd gave too few results');
    for (const reader of this.#readers) reader(results);
  }

  #removal(claim: Claim): IRequestOp {
    const { keys } = this.#context;
    const { token } = claim;
    if (token === undefined) return remove({ key: keys.retire(claim) });
    return keys.isShared(claim)
      ? removeIfUnchanged(keys.keyOf(claim), token, encodeClaim(claim, rankOf(token)))
      : removeIfCreatedAt(keys.keyOf(claim), revisionOf(token));
  }

  /** A claim that it leaves unanswered has the queue read in the next transaction. */
  #recount(name: string, claims: readonly Claim[]): void {
    const { keys, shortfalls } = this.#context;
    const { answers } = this.#outcome;
    const { ranges, see } = shortfalls.recount(name);
    const own = claims.map((claim) => ({ key: keys.keyOf(claim) }));
    this.#read(claims, [...ranges, ...own], (found, replies) => {
      const waiting = see(found, replies);
      claims.forEach((claim, index) => {
        const entry = found[ranges.length + index]?.[0];
        if (entry?.id !== claim.id || entry.token !== claim.token) answers.set(claim, GONE);
        else if (waiting.has(claim.id)) answers.set(claim, this.#standing('waiting', entry));
      });
    });
  }

  #reading(name: string, { claims, hasAdds, earlier }: Inquiry, scope: Scope | undefined): Reading {
    const { layout, keys, lengths, near } = this.#context;
    if (scope === 'kind')
      return readKind(layout, keys, claims, {
        measure: hasAdds && lengths.of(claims[0]) > 0,
        isNew: (claim) => claim.token === undefined && !earlier.sent.has(claim) && !keys.isInDoubt(claim),
      });
    if (scope !== 'window') return readWhole(layout, name);
    if (hasAdds) return readEnd(layout, keys, claims[0], lengths.of(claims[0]));
    const last = Math.max(near.lastToken(name), ...claims.map(({ token = 0 }) => token));
    return readUpTo(layout, keys, claims[0], last);
  }

  #judge(name: string, inquiry: Inquiry, scopes: readonly Scope[], sight: Sight, revision: number): void {
    const { near, keys, lengths, far, countdowns, shortfalls, summaries } = this.#context;
    const { answers, open } = this.#outcome;
    const { claims, heldBack, earlier } = inquiry;
    const waiting: Entry[] = [];
    const joining: Claim[] = [];
    let admitted: Entry | undefined;
    let undecided = false;
    let roomUnknown = false;
    for (const claim of claims) {
      const entry = sight.entryOf(claim);
      const place = entry ? sight.placeOf(entry) : undefined;
      if (entry && place?.admitted) {
        admitted = entry;
        keys.admit(entry);
        far.forget(claim.id);
        answers.set(claim, this.#standing('granted', entry));
      } else if (entry && place?.admitted === false && claim.queue) {
        const { blockers, toGo, count = 0 } = place;
        if (blockers) {
          shortfalls.forget(claim.id, name);
          far.watch(claim, blockers, revision);
        } else {
          far.forget(claim.id);
          // The shortfall comes first, so that a wake from its watch finds it and drops it.
          if (toGo === undefined) {
            if (sight.queue && (claim.permits ?? 0) > WIDENING) shortfalls.seenIn(claim, sight.queue);
            waiting.push(entry);
          } else {
            shortfalls.counted(claim, { revision, count, toGo });
            countdowns.start(claim, entry, toGo, revision);
          }
        }
        answers.set(claim, { ...this.#standing('waiting', entry), behind: place.behind });
      } else if (place || (entry === null && !heldBack?.has(claim))) {
        // Also a try that a rival overtook between two transactions: core withdraws it, and tries anew.
        answers.set(claim, GONE);
      } else if (entry || !heldBack?.has(claim)) undecided = true;
      else {
        const room: boolean | undefined = roomUnknown
          ? undefined
          : claim.queue || sight.hasRoomFor([...joining, claim]);
        if (room === undefined) roomUnknown = true;
        else if (room) joining.push(claim);
        // An earlier attempt may have stored it where this does not show, and `busy` would leave it there.
        else if (entry === undefined && keys.isInDoubt(claim)) roomUnknown = true;
        else {
          answers.set(claim, { state: 'busy' });
          keys.finish(claim);
        }
      }
    }
    if (sight.queue) near.update(name, sight.queue, revision, waiting);
    if (inquiry.hasAdds && sight.length !== undefined) lengths.note(claims[0], sight.length);
    if (admitted && inquiry.hasAdds) {
      // Where counting one kind may still do, that is cheaper than a summary.
      if (sight.queue && sight.queue.length > CROWD && !scopes.includes('kind'))
        summaries.keep(name, admitted, sight.queue);
      sight.summarize?.(admitted);
    }
    if (!undecided && !roomUnknown && joining.length === 0) return;
    open.set(name, {
      scopes: undecided || roomUnknown ? scopes.slice(1) : scopes,
      sent: new Set(claims.filter((claim) => !heldBack?.has(claim))),
      screened: earlier.screened || !roomUnknown,
    });
  }

  /** A claim on an earlier lease gains no time until it has been moved. */
  #standing<S extends 'granted' | 'waiting'>(
    state: S,
    entry: Entry,
  ): { state: S; token: number; lease: Lease } {
    const lease = this.#context.lease.current;
    if (lease?.id === entry.leaseId) return { state, token: entry.token, lease };
    this.#outcome.toMove.push(entry);
    return { state, token: entry.token, lease: NO_TIME };
  }

  /** A key that cannot be read fails only these claims. */
  #read(
    claims: readonly Claim[],
    ranges: readonly IRangeRequest[],
    use: (found: Entry[][], replies: RangeReply[]) => void,
  ): void {
    const from = this.#operations.length;
    for (const range of ranges) this.#operations.push(get(range));
    this.#readers.push((results) => {
      const replies = results.slice(from, from + ranges.length).map(rangeOf);
      let found: Entry[][];
      try {
        found = replies.map(({ kvs }) => decodeQueue(kvs));
      } catch (error) {
        for (const claim of claims) this.#outcome.answers.set(claim, toError(error));
        return;
      }
      for (const entries of found)
        for (const entry of entries) if (entry.parked) this.#outcome.parked.push(entry);
      use(found, replies);
    });
  }

  #inquire(claim: Claim): Inquiry {
    const { name, mode, permits = 0 } = claim;
    const known = this.#inquiries.get(name);
    known?.claims.push(claim);
    if (known) return known;
    const { keys, lengths } = this.#context;
    const inCrowd =
      mode === 'shared' &&
      this.#inquiries.size < MAX_CROWDS &&
      (permits > WIDENING || keys.count(name) > CROWD || isAmongReaders(keys, claim, lengths.of(claim)));
    const earlier = this.#outcome.open.get(name) ?? (inCrowd ? START_IN_CROWD : START);
    const inquiry: Inquiry = { claims: [claim], earlier, added: 0, hasAdds: false, heldBack: undefined };
    this.#inquiries.set(name, inquiry);
    return inquiry;
  }
}

function areOfOneKind([first, ...rest]: Inquiry['claims']): boolean {
  const isAlike = ({ mode, permits, weight = 1 }: Claim): boolean =>
    mode === first.mode && permits === first.permits && weight === (first.weight ?? 1);
  return first.mode === 'shared' && rest.every(isAlike);
}
