import type { Finding, StoredClaim, StoredMark } from '../store/contract.js';
import type { Guarantees } from '../store/guarantees.js';
import type { LockCall, Receiver } from './caller.js';
import type { Grant } from './claim.js';
import type { Standing } from './errand-line.js';

/** What a store can do, beyond its guarantees. */
export interface Abilities {
  readonly weights: boolean;
  readonly results: boolean;
}

/** The engine's calls whose arguments and results are plain data. */
export interface EngineRequests {
  open(): Promise<void>;
  read(name: string, standing?: Standing): Promise<StoredClaim[]>;
  evict(name: string, ids: string[]): Promise<number>;
  mark(name: string, ms: number, value?: string): Promise<void>;
  marked(name: string, standing?: Standing): Promise<boolean>;
  readMark(name: string, standing?: Standing): Promise<{ readonly value?: string } | undefined>;
  /** Ends the request with this `Standing.id`, if it is still waiting its turn. */
  cancel(id: number): Promise<void>;
  unmark(name: string): Promise<void>;
  diagnose(): Promise<Finding[]>;
  purge(): Promise<void>;
}

export interface EngineListings {
  list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }>;
  listMarks(prefix: string): AsyncIterable<StoredMark[]>;
}

/** All that the provider's methods ask of the engine, which may be on another thread. */
export interface EnginePort extends EngineRequests, EngineListings {
  readonly guarantees: Guarantees;
  readonly abilities: Abilities;
  /** What the server granted. */
  readonly ttl: number;
  /** For how many ms in all the application's thread has been blocked or frozen. */
  readonly paused: number;

  acquire(call: LockCall, receiver: Receiver): void;
  adopt(name: string, parkedId: string, receiver: Receiver): void;
  /** Calls back within `timeout`: the work was protected whether or not the store hears, and retries go on. */
  release(id: string, onDone: (wasGone: boolean) => void): void;
  /** For a hold that was lost. Unlike `release`, this hands the lock to nobody, and waits only briefly. */
  withdraw(id: string, onDone?: () => void): void;
  /** For a hold that has ended. False if its claim was gone. After a rejection the lock is given up. */
  detach(id: string, parkedId: string, ms: number): Promise<boolean>;
  isStored(grant: Grant): Promise<boolean>;
  /** Why this grant's deadline has passed, in words that follow "was lost:". */
  explainExpiry(grant: Grant): string;
  /** Whether anyone listens for `connected` or `disconnected`. */
  watchConnection(watching: boolean): void;
  rejectWaiters(): void;
  /** Call once every hold has ended. */
  close(): Promise<void>;
}

/** Where a provider shows its engine, to the worker thread that serves it. */
export const ENGINE = Symbol.for('anylock.engine');
