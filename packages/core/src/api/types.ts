import type { EngineEvents } from '../engine/events.js';
import type { Credentials } from '../kit/credentials.js';
import type { LockMode } from '../store/contract.js';
import type { Guarantees } from '../store/guarantees.js';
import type { LockError } from '../util/errors.js';

export type { Credentials, Guarantees, LockMode };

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
  inspect(name: string): Promise<LockState>;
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
  /** This long after delivery the lock's signal aborts, and then the claim is withdrawn. */
  maxHold?: Duration;
  /** A call joins the hold of a `withLock` around it if both have this. Default: the provider's. */
  reentrant?: boolean;
}

export interface RunOnceOptions extends Pick<AcquireOptions, 'signal' | 'maxHold'> {
  /** What is remembered, such as a tick's time, where the name is what is locked. Default: the name alone. */
  key?: string;
  /** How long a success is remembered. */
  remember: Duration;
  /** How long to stand by, to take over if the runner fails. Default 0. */
  wait?: Duration;
  /** Re-entrant calls inside `work` join its hold. `runOnce` itself never joins one. Default: the provider's. */
  reentrant?: boolean;
}

export type RunOnceResult<T> = { ran: true; value: T } | { ran: false; reason: 'running' | 'done' };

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
}

export interface LockState {
  name: string;
  holders: ClaimInfo[];
  waiters: ClaimInfo[];
}

export interface ClaimInfo {
  owner: string;
  mode: LockMode;
  /** When it was asked for, by its owner's clock. For display only. */
  since: Date;
}

/** All times are in milliseconds. */
export interface LockEvents extends EngineEvents {
  acquired: { name: string; mode: LockMode; token: number; depth: number; waitTime: number };
  released: { name: string; token: number; depth: number; holdTime: number };
  /** A call ended with no lock. `error` is absent when `tryAcquire` or `runOnce` found it busy. */
  failed: { name: string; waitTime: number; error?: unknown };
  lost: { name: string; token: number; holdTime: number; error: LockError };
  /** A hold nears the end of its `maxHold`, or its deadline because renewals are failing. */
  expiring: { name: string; token: number; remaining: number; limit: 'maxHold' | 'deadline' };
  /** `switchable` let a call through with no lock. `error` is the outage, if that was the cause. */
  bypassed: { name: string; error?: LockError };
}

export interface ProviderOptions {
  /** How long a dead process keeps its claims. Renewed every third of it. Default 30 s. */
  ttl?: Duration;
  /** The default `wait` for calls. Default 60 s. */
  wait?: Duration;
  /** How long the backend may be silent before a call gives up. Default 5 s. */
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
}
