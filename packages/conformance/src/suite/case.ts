import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { LockErrorCode, LockProvider, ProviderOptions } from '@anylock/core';
import type { Feature } from '../kit/target.js';
import type { Trial } from '../kit/trial.js';

export type Ability = 'fifo' | 'permits' | 'transfer' | 'processes' | 'network' | Feature;
export type Need = Ability | `no ${Ability}`;

export interface Case {
  readonly name: string;
  readonly needs: readonly Need[];
  run(trial: Trial): Promise<void>;
}

/** Cases by name, which are left out for a target that lacks one of `needs`. */
export function cases(needs: readonly Need[], byName: Record<string, Case['run']>): Case[] {
  return Object.entries(byName).map(([name, run]) => ({ name, needs, run }));
}

/** A ttl that no test outlasts, for showing that something does not wait for a lease to run out. */
export const LONG_TTL = 20_000;

/** Well under `LONG_TTL`: what happens within this did not wait for a lease to run out. */
export const PROMPTLY = LONG_TTL / 4;

/** Two providers, as two processes would have. */
export function rivals(trial: Trial, options?: ProviderOptions): Promise<[LockProvider, LockProvider]> {
  return Promise.all([trial.connect(options), trial.connect(options)]);
}

export function rejectsWith(call: Promise<unknown>, code: LockErrorCode, message = /./): Promise<void> {
  return assert.rejects(call, { code, message });
}

export function isLost(call: Promise<unknown>, message?: RegExp): Promise<void> {
  return rejectsWith(call, 'LOCK_LOST', message);
}

export function isInvalid(call: Promise<unknown>, message?: RegExp): Promise<void> {
  return rejectsWith(call, 'LOCK_INVALID', message);
}

export function isUnsupported(call: Promise<unknown>, message?: RegExp): Promise<void> {
  return rejectsWith(call, 'LOCK_UNSUPPORTED', message);
}

export function aborted(signal: AbortSignal): Promise<unknown> {
  return signal.aborted ? Promise.resolve() : once(signal, 'abort');
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** A promise that the test settles by hand. */
export function gate(): { opened: Promise<void>; open(): void } {
  let open = (): void => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

/** Counts how many tasks are inside at once. */
export class Room {
  inside = 0;
  most = 0;

  async visit(stay: () => Promise<unknown>): Promise<void> {
    this.most = Math.max(this.most, ++this.inside);
    await stay();
    this.inside--;
  }
}
