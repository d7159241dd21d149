import type { Finding } from '../store/contract.js';
import { invalid, type LockError } from '../util/errors.js';
import { show } from '../util/values.js';
import type { CallDefaults } from './call.js';
import type { DoneMark } from './marks.js';
import type { ClaimInfo, Lock, LockProvider, LockState } from './types.js';

export interface Diagnosis {
  /** The ttl that the server granted. */
  readonly ttl: number;
  readonly findings: Finding[];
}

/** What one provider has at this moment. */
export interface Statistics {
  readonly held: number;
  /** Calls that have no lock yet. */
  readonly waiting: number;
  /** The age in ms of its oldest hold, or 0. */
  readonly oldestHold: number;
}

/** A name's claims at one moment, with the way to evict any of those very holders. */
export interface Snapshot {
  readonly state: LockState;
  evict(holders: ClaimInfo[]): Promise<number>;
}

/** What recipes and tools need of a provider beyond its public interface. */
export interface Traits extends CallDefaults {
  /** Aborts when `close` is called, before any grace. */
  readonly closing: AbortSignal;
  /** Whether the caller is inside a re-entrant `withLock` on this name. */
  holds(name: string): boolean;
  snapshot(name: string): Promise<Snapshot>;
  /** Undefined for a provider that users wrote themselves. */
  readonly namespace: string | undefined;
  statistics(): Statistics | undefined;
  doneMarks(prefix: string): AsyncIterable<DoneMark>;
  diagnose(): Promise<Diagnosis>;
  purge(): Promise<void>;
}

/** A property, so that it passes through a Proxy or a spread. Registered, since an application may load two copies of core. */
export const TRAITS = Symbol.for('anylock.traits');

export type WithTraits = LockProvider & { readonly [TRAITS]: Traits };

/** A provider that users wrote themselves gets traits that assume nothing. */
export function traitsOf(provider: LockProvider): Traits {
  if (typeof provider?.withLock !== 'function') {
    const found = provider instanceof Promise ? 'a promise (await it first)' : show(provider);
    throw invalid(`A LockProvider is needed, not ${found}.`);
  }
  return (
    (provider as Partial<WithTraits>)[TRAITS] ?? {
      wait: 60_000,
      reentrant: false,
      closing: new AbortController().signal,
      holds: () => false,
      snapshot: async (name) => ({
        state: await provider.inspect(name),
        evict: async (holders) => (holders.length > 0 ? provider.forceRelease(name) : 0),
      }),
      diagnose: () =>
        Promise.reject(invalid('Only a provider from connect() or an adapter can be diagnosed.')),
      purge: async () => {},
      namespace: undefined,
      statistics: () => undefined,
      doneMarks() {
        throw invalid('Only a provider from connect() or an adapter can list its done-marks.');
      },
    }
  );
}

/** What a bridge or a fence needs of a lock beyond its public interface. */
export interface LockTraits {
  /** Tokens of different namespaces say nothing about each other. Undefined for a lock that users wrote themselves. */
  readonly namespace: string | undefined;
  /** The namespaces of all of a bridge's halves, since the next holder may be on any one alone. */
  readonly alsoIn?: readonly string[];
  /** Asks the backend, and rejects with `LOCK_LOST` unless the lock was held until now. */
  confirm(): Promise<void>;
  /** Ends the whole hold, whatever references it has. */
  lose(why: string, cause?: LockError): void;
}

export function lockTraitsOf(lock: Lock & { readonly [TRAITS]?: LockTraits }): LockTraits {
  return (
    lock[TRAITS] ?? {
      namespace: undefined,
      confirm: async () => lock.signal.throwIfAborted(),
      lose: () => void lock.release().catch(() => {}),
    }
  );
}

/** What the backend's settings mean for locking, with a fix for each that should change. */
export function diagnose(provider: LockProvider): Promise<Diagnosis> {
  return traitsOf(provider).diagnose();
}

/** Deletes all that the provider's namespace has stored, token counters too. Only for a scratch namespace. */
export function purge(provider: LockProvider): Promise<void> {
  return traitsOf(provider).purge();
}

export function statistics(provider: LockProvider): Statistics | undefined {
  return traitsOf(provider).statistics();
}

/** The live done-marks whose names start with `prefix`, in no set order. */
export function doneMarks(provider: LockProvider, prefix = ''): AsyncIterable<DoneMark> {
  return traitsOf(provider).doneMarks(prefix);
}
