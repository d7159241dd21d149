import type { Finding } from '../store/contract.js';
import { invalid } from '../util/errors.js';
import { show } from '../util/values.js';
import type { CallDefaults } from './call.js';
import type { LockProvider } from './types.js';

export interface Diagnosis {
  /** The ttl that the server granted. */
  readonly ttl: number;
  readonly findings: Finding[];
}

/** What recipes and tools need of a provider beyond its public interface. */
export interface Traits extends CallDefaults {
  /** Aborts when `close` is called, before any grace. */
  readonly closing: AbortSignal;
  /** Whether the caller is inside `withLock` on this name. */
  holds(name: string): boolean;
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
      closing: new AbortController().signal,
      holds: () => false,
      diagnose: () =>
        Promise.reject(invalid('Only a provider from connect() or an adapter can be diagnosed.')),
      purge: async () => {},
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
