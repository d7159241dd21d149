import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LockProvider, ProviderOptions } from '@anylock/core';
import { purge } from '@anylock/core/adapter';
import { checkHistory, type HoldRecord, type Violation } from './history.js';
import type { WorkerOptions } from './messages.js';
import { openTarget, type Target } from './target.js';
import { until } from './until.js';
import { Worker } from './worker.js';

export function scratchNamespace(base = 'anylock'): string {
  return `${base.slice(0, 40)}-scratch-${randomBytes(6).toString('hex')}`;
}

/** One experiment on a backend: a scratch namespace, the providers and workers in it, and their history. */
export class Trial {
  readonly target: Target;
  readonly namespace: string;
  readonly ttl: number;
  /** Every worker's holds, by id, as last reported. */
  readonly holds = new Map<string, HoldRecord>();
  /** When each name was last granted to a worker. */
  readonly grantedAt = new Map<string, number>();
  readonly #defaults: ProviderOptions | undefined;
  readonly #providers: LockProvider[] = [];
  readonly #workers: Worker[] = [];
  #observer: Promise<LockProvider> | undefined;

  constructor(target: Target, defaults?: ProviderOptions) {
    this.target = target;
    this.#defaults = defaults;
    this.namespace = scratchNamespace(target.namespace);
    this.ttl = target.ttl ?? 2000;
  }

  /** Runs `body`, fails if the workers' history breaks a promise or one crashed, and cleans up. */
  static async run<T>(
    target: Target,
    body: (trial: Trial) => Promise<T>,
    defaults?: ProviderOptions,
  ): Promise<T> {
    const trial = new Trial(target, defaults);
    try {
      const result = await body(trial);
      assert.deepEqual(trial.crashes, []);
      assert.deepEqual(checkHistory(trial.holds.values()).slice(0, 10), []);
      return result;
    } finally {
      await trial.end();
    }
  }

  /** What each of its providers starts from. */
  get options(): ProviderOptions {
    const { namespace, ttl, target } = this;
    return { namespace, ttl, ...(target.thread && { thread: true }), ...this.#defaults };
  }

  get crashes(): string[] {
    return this.#workers.flatMap((worker) => worker.crash ?? []);
  }

  async connect(options?: ProviderOptions): Promise<LockProvider> {
    const provider = await openTarget(this.target, { ...this.options, ...options });
    this.#providers.push(provider);
    return provider;
  }

  async spawn(options?: WorkerOptions): Promise<Worker> {
    const worker = await Worker.start(this.target, { ...this.options, ...options }, (hold) => {
      this.holds.set(hold.id, hold);
      this.grantedAt.set(hold.name, Math.max(hold.from, this.grantedAt.get(hold.name) ?? 0));
    });
    this.#workers.push(worker);
    return worker;
  }

  /** Waits until the store shows exactly this many claims on a name. A store with no queue shows no waiters. */
  async untilClaims(name: string, holders: number, waiters = 0, limit?: number): Promise<void> {
    const observer = await this.#observe();
    const expected = this.target.guarantees.fifo ? waiters : 0;
    const matches = async (): Promise<boolean> => {
      const state = await observer.inspect(name);
      return state.holders.length === holders && state.waiters.length === expected;
    };
    await until(`${name} has ${holders} holders and ${expected} waiters`, matches, limit);
  }

  /**
   * Freezes a worker at a moment when others can go on. On an embedded store it may be caught inside a
   * transaction, which blocks everyone; then it is let go and caught again.
   */
  async freeze(worker: Worker): Promise<void> {
    worker.freeze();
    if (this.target.reach !== 'host') return;
    const probe = await this.connect({ timeout: this.ttl / 8, lazy: true, ...this.#noThread });
    await until('the worker is frozen outside a transaction', async () => {
      worker.freeze();
      await sleep(10);
      return probe.withLock('probe', () => true).catch(() => worker.resume());
    });
    await probe.close();
  }

  /** Call once the workers are idle. A claim that is still there after `patience` ms is an orphan. */
  async violations(patience: number = 2 * this.ttl): Promise<Violation[]> {
    const observer = await this.#observe();
    const empty = async (): Promise<boolean> => (await collect(observer.list())).length === 0;
    await until('no claim is left', empty, patience).catch(() => {});
    return checkHistory(this.holds.values(), await collect(observer.list()));
  }

  async end(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.kill()));
    await Promise.all(this.#providers.map((provider) => provider.close({ grace: 0 })));
    try {
      await using cleaner = await openTarget(this.target, { namespace: this.namespace, ttl: this.ttl });
      await purge(cleaner);
    } catch {
      // The trial may have stopped its server for good, and its own result says more than this would.
    }
  }

  /** For the trial's own providers, which are not under test. A release that has no such option would refuse it. */
  get #noThread(): ProviderOptions {
    return this.target.thread ? { thread: false } : {};
  }

  #observe(): Promise<LockProvider> {
    this.#observer ??= this.connect({ lazy: true, ...this.#noThread });
    return this.#observer;
  }
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}
