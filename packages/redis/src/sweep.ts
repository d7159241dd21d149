import { setTimeout as sleep } from 'node:timers/promises';
import { chunks } from '@anylock/core/adapter';
import type { Layout } from './layout.js';
import { KEEP, Op, type Result, SWEEP_SIZE } from './lua/ops.js';
import type { Server } from './server.js';
import { Steps } from './steps.js';

/** Within so many ms, every provider that can reach a server has read its INFO again. */
const SEEN_BY_ALL = 3000;

/**
 * Looks after a shard's keys that have no expiry. Each greeting says what there is to do, so this needs no timer, a
 * short-lived process does its share, and whatever fails is done after the next one.
 */
export class Sweeper {
  readonly #layout: Layout;
  readonly #run: (steps: Steps) => Promise<readonly Result[]>;
  #sweeping: Promise<void> | undefined;
  #scanning = false;

  constructor(layout: Layout, run: (steps: Steps) => Promise<readonly Result[]>) {
    this.#layout = layout;
    this.#run = run;
  }

  /** Sweeps these keys, and then all others that are due. */
  async sweep(due: readonly string[]): Promise<void> {
    if (due.length === 0) return;
    this.#sweeping ??= this.#sweepFrom(due)
      .catch(() => {})
      .finally(() => {
        this.#sweeping = undefined;
      });
    await this.#sweeping;
  }

  /** Asks which keys are due, and sweeps them. */
  async look(): Promise<void> {
    const [due] = await this.#run(new Steps().add(Op.due, this.#layout.index));
    await this.sweep(due as string[]);
  }

  /**
   * For a server whose policy has become `volatile-*`: makes lasting what was stored before that. It looks twice, since
   * other providers go on giving expiries until they have seen the policy. If the count of `evicted` keys is still the
   * same then, no claim was lost or can be, and later evictions need no hold-off.
   */
  async removeExpiries(server: Server, evicted: number | undefined): Promise<void> {
    if (this.#scanning) return;
    this.#scanning = true;
    try {
      await this.#keepAll(server);
      await sleep(SEEN_BY_ALL, undefined, { ref: false });
      await this.#keepAll(server);
      await server.readInfo();
      const fields = server.info?.evicted === evicted ? ['expiriesLeft', 'exposedUntil'] : ['expiriesLeft'];
      if (server.keeping === 'lasting') await server.main.call('hdel', this.#layout.marker, ...fields);
    } catch {
      // The marker goes on asking for it.
    } finally {
      this.#scanning = false;
    }
  }

  async #keepAll({ main }: Server): Promise<void> {
    for await (const page of main.scan(this.#layout.pattern)) {
      const keys = page.filter((key) => this.#layout.isLockOrMark(key));
      for (const some of chunks(keys, SWEEP_SIZE)) await this.#run(sweepsOf(some, KEEP));
    }
  }

  async #sweepFrom(first: readonly string[]): Promise<void> {
    for (let due = first; due.length > 0; )
      due = (await this.#run(sweepsOf(due).add(Op.due, this.#layout.index)))[due.length] as string[];
  }
}

function sweepsOf(keys: readonly string[], argument?: string): Steps {
  return keys.reduce((steps, key) => steps.add(Op.sweep, key, argument), new Steps());
}
