import { blockers, type Claim, countAdmitted, isPlainReader, type Sharing } from '@anylock/core/adapter';
import type { IRangeRequest } from 'etcd3';
import type { Blockers } from './far-waiters.js';
import type { KeyPool } from './keys.js';
import { type Entry, type Layout, revisionOf } from './layout.js';
import type { RangeReply } from './messages.js';

// The ways to find out where claims stand in a queue. The narrow ones cost the same at any length of the queue,
// and may leave the question open. Reading the whole queue never does.

/** A window has this many claims for each of the provider's own. So with as many providers, it has them all. */
export const WINDOW = 12;
/** The most of its own claims, and the most permits, that widen a window. */
export const WIDENING = 32;
/** The most claims of other kinds that are read on each side of one kind. */
const OTHERS = 32;
/** With more permits than this, one release earlier gains too little for what it costs. */
const FEW = 4;

export type Place = { readonly admitted: true } | Waiting;

/** With neither `blockers` nor `toGo`, the whole queue ahead is in sight. */
export interface Waiting {
  readonly admitted: false;
  readonly blockers?: Blockers;
  /** All the claims ahead are of its own kind, and it is admitted when exactly this many of them have gone. */
  readonly toGo?: number;
  /** With `toGo`, the length of the queue. */
  readonly count?: number;
  /** The claim directly ahead, if that is certain. */
  readonly behind?: string;
}

export interface Sight {
  /** All the claims up to the last one asked about, if it shows them all. */
  readonly queue?: readonly Entry[];
  /** To an add: about how long the queue is, if it shows that. For a reader it is 0 if many are not readers. */
  readonly length?: number;
  /** Null if the claim is not stored, and undefined if this does not show. */
  entryOf(claim: Claim): Entry | null | undefined;
  placeOf(entry: Entry): Place | undefined;
  /** Whether these claims would all be admitted if they were added now. */
  hasRoomFor(claims: readonly Sharing[]): boolean | undefined;
  /** If it rests on a summary: moves that on to this claim. */
  summarize?(anchor: Entry): void;
}

export interface Reading {
  readonly ranges: readonly IRangeRequest[];
  /** Takes the claims in each range, first to last, and the replies that they came in. */
  see(found: readonly Entry[][], replies: readonly RangeReply[]): Sight;
}

const ADMITTED: Place = { admitted: true };

export function readWhole(layout: Layout, name: string): Reading {
  return { ranges: [layout.queue(name)], see: ([queue = []]) => new WholeQueue(queue) };
}

/**
 * The end of the queue. If that was `lastLength` long, so that a window would not show it all, a provider's only
 * claim reads just enough to find its early blockers.
 */
export function readEnd(layout: Layout, keys: KeyPool, claim: Claim, lastLength: number): Reading {
  const size = windowSize(keys, claim);
  const isFar = lastLength > size && keys.count(claim.name) <= 1 && !isPlainReader(claim);
  return readWindow(layout, claim, isFar ? 2 + Math.min(claim.permits ?? 1, WIDENING) : size);
}

/** The claim with this token, and what is just ahead of it. */
export function readUpTo(layout: Layout, keys: KeyPool, claim: Claim, token: number): Reading {
  return readWindow(layout, claim, windowSize(keys, claim), revisionOf(token));
}

/** Whether it is a reader, and a window of a queue of this length would probably show nothing but readers. */
export function isAmongReaders(keys: KeyPool, claim: Claim, lastLength: number): boolean {
  return isPlainReader(claim) && lastLength > windowSize(keys, claim);
}

function windowSize(keys: KeyPool, { name, permits = 0 }: Claim): number {
  return WINDOW * Math.min(Math.max(keys.count(name), 1), WIDENING) + Math.min(permits, WIDENING);
}

function readWindow(layout: Layout, claim: Claim, limit: number, upTo?: number): Reading {
  const { key, range_end } = layout.queue(claim.name);
  return {
    ranges: [
      { key, range_end, limit, sort_target: 'Create', sort_order: 'Descend', max_create_revision: upTo },
    ],
    see([found = []], [reply]) {
      if (!reply?.more) return new WholeQueue(found);
      return partOfQueue(
        found,
        isPlainReader(claim) && !found.every(isPlainReader) ? 0 : Number(reply.count),
        upTo === undefined,
      );
    },
  };
}

/**
 * For shared claims with equal permits and weight, whose keys lie together. It counts those, or with no limit
 * passes over them unless asked to `measure` the queue, and reads only the claims of other kinds. `isNew` says
 * whether a claim can have been stored only by this transaction.
 */
export function readKind(
  layout: Layout,
  keys: KeyPool,
  claims: readonly [Claim, ...Claim[]],
  { measure, isNew }: { measure: boolean; isNew(claim: Claim): boolean },
): Reading {
  const [first] = claims;
  const { permits, weight = 1 } = first;
  const [queue, kind] = [layout.queue(first.name), layout.kind(first)];
  const isCounted = measure || permits !== undefined;
  return {
    ranges: [
      { key: queue.key, range_end: kind.key, limit: OTHERS },
      { key: kind.range_end, range_end: queue.range_end, limit: OTHERS },
      ...claims.map((claim) => ({ key: keys.keyOf(claim) })),
      ...(isCounted ? [{ ...kind, count_only: true }] : []),
    ],
    see([before = [], after = [], ...own], replies) {
      const others = [...before, ...after].sort((a, b) => a.token - b.token);
      const hasAllOthers = !replies[0]?.more && !replies[1]?.more;
      const count = isCounted ? Number(replies.at(-1)?.count) : Infinity;
      const fit = (alike: number, sharers: readonly Sharing[]): boolean =>
        hasAllOthers &&
        countAdmitted([{ mode: 'shared', permits, weight: alike * weight }, ...sharers]) > sharers.length;
      const ours = own.flat();
      const length = isCounted ? count + others.length : undefined;
      return {
        length: others.length > WINDOW && isPlainReader(first) ? 0 : length,
        entryOf: (claim) => own[claims.indexOf(claim)]?.find(({ id }) => id === claim.id) ?? null,
        placeOf({ id, token }) {
          const ahead = others.filter((other) => other.token < token);
          const writer = ahead.findLast(({ mode }) => mode === 'exclusive');
          if (writer) return { admitted: false, blockers: { claims: [writer], areEarly: false, depth: 0 } };
          // Its place among its kind, at most. That is exact if this very transaction stored it: a later one may
          // come apart from the claims that were written with it, and would count those behind it as ahead.
          const place = count - ours.filter((other) => other.token > token).length;
          if (fit(place, ahead)) return ADMITTED;
          const isExact =
            claims.some((claim) => claim.id === id && isNew(claim)) &&
            revisionOf(token) === Number(replies[0]?.header.revision);
          if (permits === undefined || !isExact || !hasAllOthers || ahead.length > 0) return undefined;
          return {
            admitted: false,
            toGo: place - Math.floor(permits / weight),
            count: length,
          };
        },
        hasRoomFor(joining) {
          if (others.some(({ mode }) => mode === 'exclusive')) return false;
          if (permits !== undefined && (count + joining.length) * weight > permits) return false;
          return fit(count, [...others, ...joining]) || undefined;
        },
      };
    },
  };
}

class WholeQueue implements Sight {
  readonly queue: readonly Entry[];
  readonly length: number;
  readonly #holders: number;
  readonly #places = new Map<string, number>();

  constructor(queue: readonly Entry[]) {
    this.queue = queue;
    this.length = queue.length;
    this.#holders = countAdmitted(queue);
    queue.forEach(({ id }, place) => void this.#places.set(id, place));
  }

  entryOf({ id }: Claim): Entry | null {
    return this.queue[this.#places.get(id) ?? -1] ?? null;
  }

  placeOf({ id }: Entry): Place {
    const place = this.#places.get(id) ?? Infinity;
    return place < this.#holders ? ADMITTED : { admitted: false, behind: this.queue[place - 1]?.id };
  }

  hasRoomFor(claims: readonly Sharing[]): boolean {
    return countAdmitted([...this.queue, ...claims]) === this.queue.length + claims.length;
  }
}

/** Whether it shares the name with few others, if any. */
function takesTurns({ mode, permits = Infinity }: Sharing): boolean {
  return mode === 'exclusive' || permits <= FEW;
}

/** With claims ahead that it does not show, it can prove that a claim must wait, and never that it is admitted. */
function partOfQueue(found: readonly Entry[], length: number, isEnd: boolean): Sight {
  // The limit may have cut the claims of one revision anywhere. Without them, the rest has no gaps.
  const cut = revisionOf(found[0]?.token ?? 0);
  const part = found.filter(({ token }) => revisionOf(token) > cut);
  return {
    length,
    entryOf: (claim) => part.find(({ id }) => id === claim.id),
    placeOf(entry) {
      // Any claims ahead will do as blockers, with gaps or without.
      const place = found.indexOf(entry);
      const nearest = blockers(found, place);
      if (nearest.length === 0 || nearest.length > WIDENING) return undefined;
      // Woken one release early, a waiter reads the front while it still has to wait.
      const early = blockers(found.toSpliced(place - 1, 1), place - 1);
      const areEarly = nearest.at(-1) === found[place - 1] && early.length > 0 && early.length <= FEW;
      const claims = areEarly ? early : nearest;
      // The length also counts any claims past the window.
      const ahead = isEnd ? length - (found.length - place) : 0;
      const areWaiting = ahead > WINDOW && claims.every(takesTurns);
      return {
        admitted: false,
        blockers: { claims, areEarly, depth: areWaiting ? ahead : 0 },
        behind: part[part.indexOf(entry) - 1]?.id,
      };
    },
    hasRoomFor: (claims) =>
      countAdmitted([...found, ...claims]) < found.length + claims.length ? false : undefined,
  };
}
