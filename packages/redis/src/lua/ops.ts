/** What a step of a batch does, and what it takes as its argument. */
export const Op = {
  /** A claim. Answers with its standing, or FULL. */
  queue: 'q',
  /** A claim. Answers as `queue` does, or NO if it would have to wait. */
  try: 't',
  /** An id. Answers with its standing, or NO. */
  check: 'c',
  renew: 'r',
  /** An id. Answers YES or NO. */
  withdraw: 'w',
  evict: 'e',
  /** "ID TOKEN MS CLAIM": the claim to replace, and its successor with its lease. Answers YES or NO. */
  detach: 'p',
  adopt: 'a',
  /** "ID TOKEN": gives a holder on a Redlock node the token that the nodes' votes came to. Answers YES or NO. */
  settle: 'k',
  /** Answers with the live claims in order, each as "TOKEN CLAIM". */
  read: 'l',
  /** The same for the holders alone. */
  readFront: 'f',
  /** "MS" or "MS VALUE", with a done-mark's key. */
  mark: 'm',
  /** Answers with the ms that the mark has left, or NO. */
  marked: 'd',
  /** Answers with a `FoundMark`, or NO. */
  readMark: 'v',
  unmark: 'u',
  /** A token, with the marker's key. Raises the counter to it, and notes that leases run for one more ttl. */
  note: 'n',
  /** With any lock's or mark's key. Removes what has ended. With KEEP, it also takes the expiry off the rest. */
  sweep: 's',
  /** With the index's key. Answers with the next keys to sweep. */
  due: 'i',
} as const;

export type Op = (typeof Op)[keyof typeof Op];

export const KEEP = 'keep';

export const NO = 0;
export const YES = 1;
/** The server is at its memory limit. */
export const FULL = -1;

/** A note also covers the leases that begin within so many ms of it. */
export const NOTE_COVERS = 100;
/** The most keys in one sweep. */
export const SWEEP_SIZE = 256;

/** A waiter's token, the ms until a lease on its name may end, and the waiter directly ahead if there is one. */
export type Waiting = [token: number, recheckIn: number, behind?: string];

export type FoundMark = [remaining: number, value?: string];

/** A standing is the token of a holder, or `Waiting`. */
export type Result = number | Waiting | FoundMark | string[];
