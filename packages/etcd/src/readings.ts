import { blockers, type Claim, countAdmitted, type Sharing } from '@anylock/core/adapter';
import type { IRangeRequest } from 'etcd3';
import type { KeyPool } from './keys.js';
import { type Entry, type Layout, revisionOf } from './layout.js';
import type { RangeReply } from './messages.js';

// The ways to find out where claims stand in a queue. The narrow ones cost the same at any length of the queue,
// and may leave the question open. Reading the whole queue never does.

/** A window has this many claims for each of the provider's own. So with as many providers, it has them all. */
const WINDOW = 12;
/** The most of its own claims, and the most permits, that widen a window. */
export const WIDENING = 32;
/** The most claims of other kinds that are read on each side of one kind. */
const OTHERS = 32;

export type Place = { readonly admitted: true } | Waiting;

/** With neither `blockers` nor `toGo`, the whole queue ahead is in sight. */
export interface Waiting {
  readonly admitted: false;
  /** It cannot be admitted while all of these stay. */
  readonly blockers?: readonly Entry[];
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

/** The end of the queue, or with `upToClaims` what is just ahead of these stored claims. */
export function readWindow(
  layout: Layout,
  keys: KeyPool,
  claims: readonly [Claim, ...Claim[]],
  upToClaims: boolean,
): Reading {
  const [{ name, permits = 0 }] = claims;
  const { key, range_end } = layout.queue(name);
  const range: IRangeRequest = {
    key,
    range_end,
    limit: WINDOW * Math.min(Math.max(keys.count(name), 1), WIDENING) + Math.min(permits, WIDENING),
    sort_target: 'Create',
    sort_order: 'Descend',
  };
  if (upToClaims) range.max_create_revision = revisionOf(Math.max(...claims.map(({ token = 0 }) => token)));
  return {
    ranges: [range],
    see: ([found = []], [reply]) => (reply?.more ? partOfQueue(found) : new WholeQueue(found)),
  };
}

/**
 * For shared claims with equal permits and weight, whose keys lie together. It counts those, or with no limit
 * passes over them, and reads only the claims of other kinds.
 */
export function readKind(layout: Layout, keys: KeyPool, claims: readonly [Claim, ...Claim[]]): Reading {
  const [first] = claims;
  const { permits, weight = 1 } = first;
  const [queue, kind] = [layout.queue(first.name), layout.kind(first)];
  return {
    ranges: [
      { key: queue.key, range_end: kind.key, limit: OTHERS },
      { key: kind.range_end, range_end: queue.range_end, limit: OTHERS },
      ...claims.map((claim) => ({ key: keys.keyOf(claim) })),
      ...(permits === undefined ? [] : [{ ...kind, count_only: true }]),
    ],
    see([before = [], after = [], ...own], replies) {
      const others = [...before, ...after].sort((a, b) => a.token - b.token);
      const hasAllOthers = !replies[0]?.more && !replies[1]?.more;
      const count = permits === undefined ? Infinity : Number(replies.at(-1)?.count);
      const fit = (alike: number, sharers: readonly Sharing[]): boolean =>
        hasAllOthers &&
        countAdmitted([{ mode: 'shared', permits, weight: alike * weight }, ...sharers]) > sharers.length;
      const ours = own.flat();
      return {
        entryOf: (claim) => own[claims.indexOf(claim)]?.find(({ id }) => id === claim.id) ?? null,
        placeOf({ id, token }) {
          const ahead = others.filter((other) => other.token < token);
          const writer = ahead.findLast(({ mode }) => mode === 'exclusive');
          if (writer) return { admitted: false, blockers: [writer] };
          // Its place among its kind, at most. That is exact if nothing has been written since it was, and it is
          // being added for the first time: a later request may come apart from the claims that were written with it.
          const place = count - ours.filter((other) => other.token > token).length;
          if (fit(place, ahead)) return ADMITTED;
          const isNew = claims.some(
            (claim) => claim.id === id && claim.token === undefined && !keys.isInDoubt(claim),
          );
          const isExact = isNew && revisionOf(token) === Number(replies[0]?.header.revision);
          if (permits === undefined || !isExact || !hasAllOthers || ahead.length > 0) return undefined;
          return {
            admitted: false,
            toGo: place - Math.floor(permits / weight),
            count: count + others.length,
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
  readonly #holders: number;
  readonly #places = new Map<string, number>();

  constructor(queue: readonly Entry[]) {
    this.queue = queue;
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

/** With claims ahead that it does not show, it can prove that a claim must wait, and never that it is admitted. */
function partOfQueue(found: readonly Entry[]): Sight {
  // The limit may have cut the claims of one revision anywhere. Without them, the rest has no gaps.
  const cut = revisionOf(found[0]?.token ?? 0);
  const part = found.filter(({ token }) => revisionOf(token) > cut);
  return {
    entryOf: (claim) => part.find(({ id }) => id === claim.id),
    placeOf(entry) {
      const place = part.indexOf(entry);
      const ahead = blockers(part, place);
      if (ahead.length > 0 && ahead.length <= WIDENING)
        return { admitted: false, blockers: ahead, behind: part[place - 1]?.id };
      // Behind the many claims of one transaction, any of them will do.
      const some = place === 0 ? blockers(found, found.indexOf(entry)) : [];
      return some.length > 0 && some.length <= WIDENING ? { admitted: false, blockers: some } : undefined;
    },
    hasRoomFor: (claims) =>
      countAdmitted([...found, ...claims]) < found.length + claims.length ? false : undefined,
  };
}
