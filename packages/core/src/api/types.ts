import type { EngineEvents } from '../engine/events.js';
import type { Credentials } from '../kit/credentials.js';
import type { LockMode } from '../store/contract.js';
import type { Guarantees } from '../store/guarantees.js';
import type { ClaimInfo, LockError } from '../util/errors.js';

export type { ClaimInfo, Credentials, Guarantees, LockMode };

/** Milliseconds, or text such as `'500ms'`, `'10s'`, `'5m'`, `'2h'` or `'7d'`. */
export type Duration = number | string;

export type Work<T> = (lock: Lock) => T | Promise<T>;

export interface LockProvider extends AsyncDisposable {
  readonly guarantees: Guarantees;
  /** Waits for the lock. The caller must release it, best with `await using`. */
  acquire(name: string, options?: AcquireOptions): Promise<Lock>;
  /** Null means that the lock is busy, and only that: an outage rejects. */
  tryAcquire(name: string, options?: Omit<AcquireOptions, 'wait'>): Promise<Lock | null>;
  /** Holds the lock while `work` runs. A call for the same name inside `work` queues, unless both are `reentrant`. */
  withLock<T>(name: string, work: Work<T>, options?: AcquireOptions): Promise<T>;
  /** Runs `work` unless it is running somewhere, or succeeded within `remember`. Work that lost its lock is not remembered. */
  runOnce<T>(name: string, work: Work<T>, options: RunOnceOptions): Promise<RunOnceResult<T>>;
  /** Removes the done-mark that `runOnce` left for this name and key, and says whether there was one. */
  forget(name: string, options?: { key?: string }): Promise<boolean>;
  /** Takes over a lock that `detach` left. One adopter succeeds; others, and a late one, get `LOCK_LOST`. */
  adopt(ticket: string, options?: Pick<AcquireOptions, 'maxHold'>): Promise<Lock>;
  inspect(name: string): Promise<LockState>;
  /** The state now, and after each change of holders, until `signal` aborts or the provider closes. */
  watch(name: string, options?: { signal?: AbortSignal }): AsyncIterable<LockState>;
  /** For a readiness probe. Resolves if a lock could be granted now, and otherwise rejects as a call would. */
  check(): Promise<void>;
  /** Every name with this prefix that has a claim, in no set order. */
  list(prefix?: string): AsyncIterable<LockState>;
  /** Evicts the holders that it first read, keeps the waiters, and says how many it evicted. */
  forceRelease(name: string): Promise<number>;
  /** Returns the way to stop listening. */
  on<E extends keyof LockEvents>(event: E, listener: (detail: LockEvents[E]) => void): () => void;
  /** Rejects waiters, and gives every hold `grace` (default: one ttl) to be released before it is aborted. */
  close(options?: { grace?: Duration }): Promise<void>;
}

export interface AcquireOptions {
  /** How long to queue. Default: the provider's `wait`. 0 and Infinity are allowed. */
  wait?: Duration;
  /** Cancels the wait, never the hold. The call rejects with `signal.reason`. */
  signal?: AbortSignal;
  /** Default: exclusive, or shared when `permits` is given. */
  mode?: LockMode;
  /** Makes the lock a semaphore with this many holders at most. */
  permits?: number;
  /** How many of the `permits` this call takes. Default 1. */
  weight?: number;
  /** Up to 256 bytes that `inspect` shows with the claim, such as a request's id. */
  label?: string;
  /** This long after delivery the lock's signal aborts, and then the claim is withdrawn. */
  maxHold?: Duration;
  /** A call joins the hold of a `withLock` around it if both have this. Default: the provider's. */
  reentrant?: boolean;
}

export interface RunOnceOptions extends Pick<AcquireOptions, 'signal' | 'maxHold' | 'label'> {
  /** What is remembered, such as a tick's time, where the name is what is locked. Default: the name alone. */
  key?: string;
  /** Stores the result, as JSON of up to 64 KB, and gives it to later calls as `value`. */
  keep?: boolean;
  /** How long a success is remembered. */
  remember: Duration;
  /** How long to stand by, to take over if the runner fails. Default 0. */
  wait?: Duration;
  /** Re-entrant calls inside `work` join its hold. `runOnce` itself never joins one. Default: the provider's. */
  reentrant?: boolean;
}

export type RunOnceResult<T> =
  | { ran: true; value: T }
  | { ran: false; reason: 'running' | 'done'; value?: T };

export interface Lock extends AsyncDisposable {
  readonly name: string;
  /** The fencing token: of two conflicting grants, the later has the greater. */
  readonly token: number;
  /** Aborts with `LOCK_LOST` if the hold ends before its release. Like `held`, it reads the clock. */
  readonly signal: AbortSignal;
  /** Reads the clock, so it is right straight after a pause. */
  readonly held: boolean;
  /** Milliseconds for which the hold is certain without another renewal. */
  readonly remaining: number;
  /** 1, or more when re-entered. */
  readonly depth: number;
  /** True only under `switchable`. */
  readonly bypassed: boolean;
  /** Moves the end of `maxHold` to `ms` from now. Throws after a loss. */
  extend(ms: Duration): void;
  /** Rejects with `LOCK_LOST` after a loss. A second call does nothing. */
  release(): Promise<void>;
  /** Ends this handle and leaves the lock taken for `ttl`. Resolves with a ticket for `adopt`, on any host. */
  detach(options: { ttl: Duration }): Promise<string>;
}

export interface LockState {
  name: string;
  holders: ClaimInfo[];
  waiters: ClaimInfo[];
  /** A provider stores only its first 32 waiters. This is set when one has that many, so more may wait. */
  moreWaiters?: true;
}

/** All times are in milliseconds. */
export interface LockEvents extends EngineEvents {
  acquired: { name: string; mode: LockMode; token: number; depth: number; waitTime: number };
  released: { name: string; token: number; depth: number; holdTime: number; detached?: true };
  /** A call ended with no lock. `error` is absent when `tryAcquire` or `runOnce` found it busy. */
  failed: { name: string; waitTime: number; error?: unknown };
  lost: { name: string; token: number; holdTime: number; error: LockError };
  /** A hold nears the end of its `maxHold`, or its deadline because renewals are failing. */
  expiring: { name: string; token: number; remaining: number; limit: 'maxHold' | 'deadline' };
  /** `switchable` let a call through with no lock. `error` is the outage, if that was the cause. */
  bypassed: { name: string; error?: LockError };
}

export interface ProviderOptions {
  /** How long a dead process keeps its claims. Renewed at least every third of it. Default 30 s. */
  ttl?: Duration;
  /** The default `wait` for calls. Default 60 s. */
  wait?: Duration;
  /** How long the backend may be silent before a call gives up, and how long past its `wait` a backlog may keep one. Default 5 s. */
  timeout?: Duration;
  /** Keeps applications apart on one server. Default `anylock`. */
  namespace?: string;
  /** Shown by `inspect`, never used as identity. Default: host and process id. */
  owner?: string;
  /** Added to tokens, so that they keep rising after a move to another backend. */
  tokenOffset?: number;
  /** Return without reaching the backend. */
  lazy?: boolean;
  /** The default `reentrant` for calls. Default false. */
  reentrant?: boolean;
  /** Asked for each new connection, in place of the URL's password. For tokens that expire. */
  credentials?: () => Credentials | Promise<Credentials>;
  /** Renews on a worker thread, so that a blocked event loop keeps its locks. Needs a URL. */
  thread?: boolean;
  /** With `thread`: renewal stops once the event loop has been blocked this long. Default 10 minutes. */
  maxBlock?: Duration;
}
