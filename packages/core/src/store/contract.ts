import type { Guarantees } from './guarantees.js';

export const MAX_RESULT_BYTES = 65_536;

/**
 * What an adapter implements: a queue of claims under each name, and nothing more. Core does the
 * deadlines, retries, batching, cancellation and validation, and stops waiting for any call after
 * `host.timeout`.
 *
 * A store reports trouble by rejecting, or for one claim by putting an Error in its answer's place:
 * - a `LockError` (see `refused`) is final for a caller that has had no answer yet;
 * - any other error is retried. Mark a lost connection with `unreachable`, and a passing "no" with `notNow`.
 */
export interface LockStore {
  /** Read on each use, so it may change once `open` has seen the server. */
  readonly guarantees: Guarantees;
  /**
   * The most requests in one `apply` or `renew`, and how many calls of `apply` (`inFlight`) and of `renew`
   * (`renewing`, default 1) may run at once in a partition. Twice as many renewals can be out for a moment, while
   * core measures a burst. Set `byTurn` where an add is dear: while a provider passes a contended lock among its own
   * callers, new claims on it then gather for a few ms. `asking` (default 512) is how many other calls, such as `read`
   * and `mark`, may run at once, and as many steps of listings. An `apply` may wait behind them.
   * `overtaking` (default 0) is how many more calls of `apply`, of withdrawals alone, may run while the others take long.
   * They start 5 ms apart, and together have at most `inFlight` times `size` requests. With it, a release
   * need not wait for a check of its hold either.
   */
  readonly batching: {
    readonly size: number;
    readonly inFlight: number;
    readonly renewing?: number;
    readonly asking?: number;
    readonly byTurn?: boolean;
    readonly overtaking?: number;
  };
  /** The store keeps each claim's `weight`, and admits by it. Without this, core refuses a weight above 1. */
  readonly weighs?: boolean;

  /** Called until it succeeds once, before anything but `close`. After that the store reconnects by itself. */
  open(): Promise<void>;
  /**
   * One answer for each request. Adds for one name take effect in the order given. A claim is in one
   * `apply` at a time (but see `overtaking`), and an add never overtakes an add or withdrawal for its name, except that a
   * call which core has stopped waiting for may still be running. Any request may be sent again.
   */
  apply(requests: readonly Request[]): Promise<(Answer | Error)[]>;
  /**
   * Extends each live claim whose id and token match, and answers as for `check`. Never recreates a claim.
   * Must not wait behind `apply`. Under a shared lease it only checks; core takes time from its answers only if `keepAlive` has just extended.
   */
  renew(claims: readonly Claim[]): Promise<(Answer | Error)[]>;
  /** The live claims under a name, first to last. */
  read(name: string): Promise<StoredClaim[]>;
  /** Each step has `host.timeout`. An entry with no claims is ignored, so a long scan can show that it is alive. */
  list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }>;
  /** Removes these claims, whoever made them; wakes their owners and the next in line; says how many. */
  evict(name: string, ids: readonly string[]): Promise<number>;
  /**
   * Sets a done-mark that outlives this process, and is gone after `ms` on the server's clock. It replaces any
   * earlier one, value and all. `value` is JSON of up to 65,536 UTF-8 bytes, given only to a store with `readMark`.
   */
  mark(name: string, ms: number, value?: string): Promise<void>;
  marked(name: string): Promise<boolean>;
  /** Ends every connection and timer, promptly, in any state: unopened, opening or cut off. */
  close(): Promise<void>;

  /**
   * Only where all of a provider's claims share one lease. Called after `open` and before each round of
   * renewals, claims or none. Extends the lease or replaces a dead one, and removes claims under it that
   * `host.knows` disowns.
   */
  keepAlive?(): Promise<Lease>;
  /**
   * Only where leases count from a proof of the server, and have `fromNow`. Called beside each round of renewals, which
   * then need not wait for it. Resolves once the proof is recent, and gives no promise if it is so already. If it rejects,
   * the round is repeated.
   */
  prove?(): Promise<void> | undefined;
  /**
   * The provider has had no claim and no call for a while. From soon after this until `resume`, the store sends
   * nothing, and core calls only `close`. No socket or timer of a store keeps the process alive, resting or not.
   */
  rest?(): void;
  /** Comes before the first call after `rest`, and is called until it succeeds. `keepAlive` follows, as after `open`. */
  resume?(): Promise<void>;

  /** A live done-mark with its value. `keep`, `forget` and listing marks need this and the next two. */
  readMark?(name: string): Promise<{ readonly value?: string } | undefined>;
  unmark?(name: string): Promise<void>;
  /** Live done-marks, in pages. Each step has `host.timeout`, and a page may be empty. */
  listMarks?(prefix: string): AsyncIterable<StoredMark[]>;

  /**
   * With `guarantees.transfer`. In one atomic step, the live claim with this id and token gets the id `parkedId`,
   * and a lease of its own that ends after `ms`. Its place, token and all else stay. From then on nothing that this
   * provider does or sends again touches it, `close` included. True if the claim now has `parkedId`, which it may
   * have from an earlier attempt.
   */
  detach?(claim: Claim, parkedId: string, ms: number): Promise<boolean>;
  /**
   * The reverse: the live claim with `parkedId` and `claim.token` gets the id and owner of `claim`, and a lease as
   * from `add`. True if it now has that id. Core renews it next, and delivers it only on that answer.
   *
   * A server that may have missed an adoption must not allow a second. So a claim that was detached before its
   * latest hold-off cannot be adopted: it is removed, and the answer is false.
   */
  adopt?(parkedId: string, claim: Claim): Promise<boolean>;

  /**
   * As `read`, but it may stop after the admitted claims. Each call that times out asks this, to name the holder.
   * Without it, a crowd that gives up reads the whole queue once for each of its providers.
   */
  readFront?(name: string): Promise<StoredClaim[]>;
  /**
   * Only for a store with no queue, which can spread its waiters' retries so that they do not collide. When the pause
   * after `busy` is over, core waits this many ms more, and asks again at least once a second. A call whose `wait`
   * would end first still makes a last attempt.
   */
  untilTurn?(name: string): number;
  /** A batch holds names of one partition only, and a slow partition delays no other. */
  partition?(name: string): number;
  /** Looks at the server's settings, for `anylock verify`. */
  diagnose?(): Promise<Finding[]>;
  /** Deletes all that the namespace has stored, counters too. Only for a scratch namespace. */
  purge?(): Promise<void>;
}

/** What core gives a store. */
export interface StoreHost {
  readonly namespace: string;
  readonly ttl: number;
  readonly timeout: number;
  /** A connection that leaves a renewal or ping unanswered this long should be replaced: a retry must fit in the ttl. */
  readonly renewTimeout: number;
  /** Unique to this provider: 16 characters of `[0-9a-f]`. Every claim id is this, `-`, and base-36 digits. */
  readonly clientId: string;
  /** True from `rest` until `resume`. */
  readonly resting: boolean;
  /** Core's monotonic clock, in milliseconds. */
  now(): number;
  /** The server has answered one step of `open` or `resume`, whose `timeout` then starts afresh. For distant servers. */
  progress(): void;
  /** "Look at this claim again": it may have been admitted or evicted. Cheap, and harmless when wrong. */
  wake(id: string): void;
  /** Wake-ups may have been missed, as after a reconnect: look at every claim again. */
  wakeAll(): void;
  /** The store knows that this claim was admitted. Saves the round trip that `wake` costs. */
  grant(id: string, token: number): void;
  /** The store knows that this claim was evicted. Unlike `wake`, this does not queue behind other checks. */
  evicted(id: string): void;
  /**
   * The answer to a withdrawal, ahead of the rest of its `apply`, which may take more round trips. That gives it again.
   * Report a batch's withdrawals on one name in one go: one may confirm a hand-off that the next shows to be void.
   */
  withdrawn(id: string, wasLive: boolean): void;
  /** A new connection got through, if only to another server. Core asks each lease for `fromNow`, and resets its backoff. */
  proven(): void;
  /** Whether core still wants this claim or is busy withdrawing it. Once false, false for ever. */
  knows(id: string): boolean;
  /** Whether core has passed this released claim's lock to an exclusive one, so that its withdrawal admits nobody else. */
  handedOn(id: string): boolean;
  /** Every claim that core believes to be in the store. */
  claims(): Iterable<Claim>;
}

export type LockMode = 'exclusive' | 'shared';

/** How a claim shares its name with others. */
export interface Sharing {
  readonly mode: LockMode;
  /** Only on a shared claim. Undefined means no limit. */
  readonly permits: number | undefined;
  /** How many of the permits it takes, if more than one. Never more than `permits`. */
  readonly weight?: number;
}

export interface StoredClaim extends Sharing {
  /** In what it reads back, a store may add a dot and a suffix of its own. */
  readonly id: string;
  /** Any text of up to 256 UTF-8 bytes. */
  readonly owner: string;
  /** Milliseconds since the epoch by the owner's clock. For display only. */
  readonly since: number;
  /** Any text of 1 to 256 UTF-8 bytes. For display only. */
  readonly label?: string;
  readonly token?: number;
}

export interface StoredMark {
  readonly name: string;
  /** For about how many ms it will last. */
  readonly remaining: number;
}

/** Core passes the same object for the whole of a claim's life. */
export interface Claim extends StoredClaim {
  readonly name: string;
  /** False for a try: unless it is admitted at once, nothing may stay in the store. */
  readonly queue: boolean;
  /** What the store last answered to `add`. Undefined until then. */
  readonly token: number | undefined;
}

/**
 * - `add` puts the claim at the end of its queue and draws its token. If the id is already there, it
 *   keeps its place and token. Either way its own lease, if it has one, starts afresh.
 * - `check` says where the claim stands, and extends nothing. Core checks a waiter when woken and once a
 *   second, and a holder about once a second.
 * - `withdraw` removes the claim by id and wakes those that this admits. It follows every add that was
 *   not answered `busy`, even one whose claim is known to be gone, unless the store stays unreachable.
 */
export interface Request {
  readonly op: 'add' | 'check' | 'withdraw';
  readonly claim: Claim;
}

/**
 * `lease` is required under a shared lease, in answer to `add` and `renew`. Otherwise core counts one ttl
 * from when it made the call.
 */
export type Answer =
  | { readonly state: 'granted'; readonly token: number; readonly lease?: Lease }
  | (HoldOff & {
      readonly state: 'waiting';
      readonly token: number;
      readonly lease?: Lease;
      /** Check again after this many ms if that is under a second: a lease ahead ends then, or the store cannot push. */
      readonly recheckIn?: number;
      /** The id of the claim directly ahead. If that is this provider's, its release hands over with no round trip. */
      readonly behind?: string;
    })
  /** To `add`: not admitted and not stored. A store with no queue answers this to every loser; core retries. */
  | (HoldOff & { readonly state: 'busy' })
  /** To `withdraw`: it was live, and now is removed. */
  | { readonly state: 'withdrawn' }
  /** It is not there, or its lease has run out. */
  | { readonly state: 'gone' };

export interface HoldOff {
  /** For how many ms the server will grant nothing. */
  readonly holdOff?: number;
  /** What happened, in words that follow the backend's name: "has restarted without its data". */
  readonly holdOffReason?: string;
}

/** The server keeps the claim until at least `from + ttl` on `host.now()`. Core takes off its own margin. */
export interface Lease {
  readonly from: number;
  readonly ttl: number;
  /** Where an old proof of the server has held `from` back: what it would be if the same answer were given now. */
  fromNow?(): number;
}

export interface Finding {
  readonly subject: string;
  readonly detail: string;
  /** Present when something should change. */
  readonly fix?: string;
  /** What it is about could not be seen, so it is not known to be safe. */
  readonly unseen?: boolean;
}
