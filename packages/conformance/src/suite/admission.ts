import assert from 'node:assert/strict';
import type { Lock, LockMode, LockProvider } from '@anylock/core';
import { seededRandom } from '../kit/fleet.js';
import { hasFeature, type Target } from '../kit/target.js';
import { until } from '../kit/until.js';
import { cases, rivals, times } from './case.js';

const SEEDS = 40;
const STEPS = 14;

interface Share {
  readonly mode: LockMode;
  readonly permits?: number;
  readonly weight?: number;
}

interface Place {
  readonly share: Share;
  readonly cancel: AbortController;
  call?: Promise<unknown>;
  lock?: Lock;
}

/** The rule as the manual words it, claim by claim. It shares no code with core's. */
function isAdmitted(share: Share, ahead: readonly Share[]): boolean {
  if (share.mode === 'exclusive') return ahead.length === 0;
  if (ahead.some(({ mode }) => mode !== 'shared')) return false;
  const all = [...ahead, share];
  const taken = all.reduce((sum, { weight }) => sum + (weight ?? 1), 0);
  return taken <= Math.min(...all.map(({ permits }) => permits ?? Infinity));
}

/** Random calls on one name, with the queue that they should make kept beside the store's. */
class Script {
  readonly #name: string;
  readonly #random: () => number;
  readonly #target: Target;
  readonly #providers: readonly LockProvider[];
  readonly #queue: Place[] = [];
  readonly #log: string[] = [];
  readonly #faults: unknown[] = [];

  constructor(seed: number, target: Target, providers: readonly LockProvider[]) {
    this.#name = `seed-${seed}`;
    this.#random = seededRandom(seed * 1000);
    this.#target = target;
    this.#providers = providers;
  }

  async play(): Promise<void> {
    try {
      for (let step = 0; step < STEPS; step++) {
        const kind = this.#random();
        if (kind < this.#queue.length / 10) await this.#remove(this.#pick(this.#queue));
        else if (kind < 0.65 && this.#target.guarantees.fifo) this.#enqueue(this.#share());
        else await this.#try(this.#share());
        await until('the store and the callers agree with the rule', () => this.#agrees());
        assert.deepEqual(this.#faults, []);
      }
    } catch (cause) {
      throw new Error(`Admission went wrong on ${this.#name}, after:\n${this.#log.join('\n')}`, { cause });
    }
  }

  #pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.#random() * choices.length)] as T;
  }

  #share(): Share {
    const kind = this.#random();
    const permits = this.#pick([1, 2, 3, 4, 5, 6, 8, 10, 12]);
    const weight = Math.min(permits, this.#pick([1, 1, 1, 2, 2, 3, 5]));
    if (kind < 0.12) return { mode: 'exclusive' };
    if (!this.#target.guarantees.permits) return { mode: kind < 0.3 ? 'exclusive' : 'shared' };
    if (!hasFeature(this.#target, 'weights')) return { mode: 'shared', permits: 3 };
    return kind < 0.27 ? { mode: 'shared' } : { mode: 'shared', permits, ...(weight > 1 && { weight }) };
  }

  #admits(share: Share, index: number): boolean {
    return isAdmitted(
      share,
      this.#queue.slice(0, index).map((place) => place.share),
    );
  }

  #enqueue(share: Share): void {
    this.#log.push(`acquire ${JSON.stringify(share)}`);
    const place: Place = { share, cancel: new AbortController() };
    const { signal } = place.cancel;
    this.#queue.push(place);
    place.call = this.#pick(this.#providers)
      .acquire(this.#name, { ...share, signal })
      .then(
        (lock) => {
          place.lock = lock;
          if (!this.#admits(share, this.#queue.indexOf(place))) this.#faults.push({ admittedWrongly: share });
        },
        (error: unknown) => signal.aborted || this.#faults.push(error),
      );
  }

  async #try(share: Share): Promise<void> {
    this.#log.push(`tryAcquire ${JSON.stringify(share)}`);
    const lock = await this.#pick(this.#providers).tryAcquire(this.#name, share);
    assert.equal(lock !== null, this.#admits(share, this.#queue.length));
    if (lock) this.#queue.push({ share, lock, cancel: new AbortController() });
  }

  async #remove(place: Place): Promise<void> {
    const index = this.#queue.indexOf(place);
    this.#log.push(`${place.lock ? 'release' : 'abort'} claim ${index}`);
    this.#queue.splice(index, 1);
    place.cancel.abort();
    await (place.lock?.release() ?? place.call);
  }

  async #agrees(): Promise<boolean> {
    if (this.#faults.length > 0) return true;
    const admitted = this.#queue.map(({ share }, index) => this.#admits(share, index));
    assert.deepEqual(
      this.#queue.map(({ lock }) => lock?.held ?? false),
      admitted,
    );
    const { holders, waiters } = await (this.#providers[0] as LockProvider).inspect(this.#name);
    const describe = ({ mode, permits, weight }: Share): string => `${mode} ${permits} ${weight}`;
    assert.deepEqual(
      [...holders, ...waiters].map(describe),
      this.#queue.map(({ share }) => describe(share)),
    );
    assert.equal(holders.length, admitted.filter(Boolean).length);
    return true;
  }
}

export const admission = cases([], {
  async 'generated calls are admitted exactly as the rule says'(trial) {
    const providers = await rivals(trial);
    await Promise.all(providers.map((locks) => locks.withLock('first', () => {})));
    const seeds = times(SEEDS, Number);
    const playNext = async (): Promise<void> => {
      for (let seed = seeds.pop(); seed !== undefined; seed = seeds.pop())
        await new Script(seed, trial.target, providers).play();
    };
    await Promise.all(times(SEEDS / 2, playNext));
  },
});
