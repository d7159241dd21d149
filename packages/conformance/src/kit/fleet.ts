import { setTimeout as sleep } from 'node:timers/promises';
import type { LinkFault, Loop } from './commands.js';
import { hostTime, type Violation } from './history.js';
import type { WorkerOptions } from './messages.js';
import type { Trial } from './trial.js';
import { until } from './until.js';
import type { Worker } from './worker.js';

/** A fault that one worker suffers. It resolves once the fault is over. */
export type ClientFault = (fleet: Fleet, index: number, random: () => number) => Promise<void>;

function linkFault(fault: LinkFault, ttls: number, thenReset: boolean): ClientFault {
  return async (fleet, index, random) => {
    const { ttl } = fleet.trial;
    const worker = fleet.worker(index);
    await worker.call('link', fault, (random() * ttl) / 10);
    await sleep(ttl * ttls * (0.25 + random() * 0.75));
    if (thenReset) await worker.call('link', 'reset');
    await worker.call('link', 'heal');
  };
}

const PROCESS_FAULTS: Record<string, ClientFault> = {
  'killed worker': (fleet, index) => fleet.replace(index),
  async 'frozen worker'(fleet, index, random) {
    await fleet.trial.freeze(fleet.worker(index));
    await sleep(fleet.trial.ttl * (0.5 + random()));
    fleet.worker(index).resume();
  },
  'skewed clock': (fleet, index, random) =>
    fleet.replace(index, { skew: (random() * 2 - 1) * 3_600_000, timeZone: 'Pacific/Chatham' }),
};

const NETWORK_FAULTS: Record<string, ClientFault> = {
  silence: linkFault('silence', 2, false),
  'lost reply': linkFault('holdReplies', 0.2, true),
  delay: linkFault('delay', 0.5, false),
  reset: linkFault('refuse', 0.2, false),
  'cut in mid-frame': linkFault('cutMidFrame', 0.2, false),
};

/** Workers that keep a mutex, a long hold, a read/write lock and a semaphore busy while faults strike. */
export class Fleet {
  readonly trial: Trial;
  readonly #options: WorkerOptions;
  readonly #loops: Loop[];
  readonly #members: { worker: Worker; churning: Promise<void> }[] = [];

  private constructor(trial: Trial, options: WorkerOptions, pause: number) {
    const { reach = 'network', guarantees } = trial.target;
    this.trial = trial;
    this.#options = { proxy: reach === 'network', ...options };
    this.#loops = [
      { name: 'mutex', hold: 2, pause },
      { name: 'mutex', hold: 2, pause, options: { wait: 20 } },
      // Long enough to span a fault, which is when a backend can forget a holder.
      { name: 'long', hold: trial.ttl * 1.5 },
      { name: 'read-write', hold: 5, pause },
      { name: 'read-write', hold: 20, pause, options: { mode: 'shared' } },
      ...(guarantees.permits ? [{ name: 'semaphore', hold: 10, pause, options: { permits: 2 } }] : []),
    ];
  }

  /** Resolves once every name has been granted. `pause` is the longest rest between a caller's holds. */
  static async start(
    trial: Trial,
    { size = 3, pause = 40, ...options }: WorkerOptions & { size?: number; pause?: number } = {},
  ): Promise<Fleet> {
    const fleet = new Fleet(trial, options, pause);
    await Promise.all(Array.from({ length: size }, (_, index) => fleet.replace(index)));
    await fleet.progress();
    return fleet;
  }

  get size(): number {
    return this.#members.length;
  }

  /** The client-side faults that apply to this backend. */
  get faults(): Record<string, ClientFault> {
    return this.#options.proxy ? { ...NETWORK_FAULTS, ...PROCESS_FAULTS } : PROCESS_FAULTS;
  }

  worker(index: number): Worker {
    const member = this.#members[index];
    if (member === undefined) throw new RangeError(`The fleet has no worker ${index}`);
    return member.worker;
  }

  /** Kills a worker and starts another in its place. */
  async replace(index: number, options?: WorkerOptions): Promise<void> {
    await this.#members[index]?.worker.kill();
    const worker = await this.trial.spawn({ lazy: true, ...this.#options, ...options });
    this.#members[index] = { worker, churning: worker.call('churn', this.#loops) };
  }

  /** Waits until each name with short holds has been granted again, and says how many ms that took. */
  async progress(limit = 30_000): Promise<number> {
    const start = hostTime();
    const names = this.#loops.map((loop) => loop.name).filter((name) => name !== 'long');
    const resumed = (): boolean => names.every((name) => (this.trial.grantedAt.get(name) ?? 0) > start);
    await until('locking has resumed', resumed, limit);
    return hostTime() - start;
  }

  /** Stops the load and checks the history. The workers stay connected, so that an orphan of theirs shows. */
  async finish(): Promise<Violation[]> {
    await Promise.all(this.#members.flatMap(({ worker, churning }) => [worker.call('stop'), churning]));
    return this.trial.violations();
  }
}

/** Repeatable numbers from 0 up to 1 (a Weyl sequence, then an integer hash). */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
  };
}
