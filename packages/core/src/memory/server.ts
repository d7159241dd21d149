import { countAdmitted } from '../store/admission.js';
import type { Answer, Claim, StoredClaim, StoreHost } from '../store/contract.js';
import type { Clock } from '../util/clock.js';

interface Entry extends StoredClaim {
  readonly token: number;
  readonly host: StoreHost;
  expiresAt: number;
  /** Its owner has been told that it is admitted. */
  told: boolean;
}

const GONE: Answer = { state: 'gone' };

/** The queues and done-marks of one namespace, as a server would keep them. */
export class MemoryServer {
  readonly #clock: Clock;
  readonly #queues = new Map<string, Entry[]>();
  readonly #marks = new Map<string, number>();
  #sweepMarksAt = 64;
  #counter = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  add(claim: Claim, host: StoreHost): Answer {
    const { id, name, mode, permits, owner, since } = claim;
    const queue = this.read(name);
    let entry = queue.find((other) => other.id === id);
    if (entry === undefined) {
      if (!claim.queue && countAdmitted([...queue, claim]) <= queue.length) return { state: 'busy' };
      entry = { id, mode, permits, owner, since, host, token: ++this.#counter, expiresAt: 0, told: false };
      queue.push(entry);
      this.#queues.set(name, queue);
    }
    entry.expiresAt = this.#clock.now() + host.ttl;
    return this.#standing(queue, entry);
  }

  /** Extends the lease too, if `ttl` is given. */
  check(claim: Claim, ttl?: number): Answer {
    const queue = this.read(claim.name);
    const entry = queue.find(({ id, token }) => id === claim.id && token === claim.token);
    if (entry === undefined) return GONE;
    if (ttl !== undefined) entry.expiresAt = this.#clock.now() + ttl;
    return this.#standing(queue, entry);
  }

  withdraw(claim: Claim): Answer {
    const live = this.read(claim.name).some(({ id }) => id === claim.id);
    this.#remove(claim.name, ({ id }) => id === claim.id);
    return live ? { state: 'withdrawn' } : GONE;
  }

  evict(name: string, ids: readonly string[]): number {
    const evicted = this.read(name).filter(({ id }) => ids.includes(id));
    for (const { host, id } of evicted) host.wake(id);
    this.#remove(name, (entry) => evicted.includes(entry));
    return evicted.length;
  }

  read(name: string): Entry[] {
    const now = this.#clock.now();
    return this.#remove(name, ({ expiresAt }) => expiresAt <= now);
  }

  names(): string[] {
    return [...this.#queues.keys()];
  }

  mark(name: string, ms: number): void {
    const now = this.#clock.now();
    this.#marks.set(name, now + ms);
    if (this.#marks.size < this.#sweepMarksAt) return;
    for (const [other, expiresAt] of this.#marks) if (expiresAt <= now) this.#marks.delete(other);
    this.#sweepMarksAt = 64 + 2 * this.#marks.size;
  }

  marked(name: string): boolean {
    return (this.#marks.get(name) ?? -Infinity) > this.#clock.now();
  }

  #standing(queue: Entry[], entry: Entry): Answer {
    const { token } = entry;
    const index = queue.indexOf(entry);
    if (index >= countAdmitted(queue)) {
      const recheckIn = (queue[0]?.expiresAt ?? Infinity) - this.#clock.now();
      return { state: 'waiting', token, recheckIn, behind: queue[index - 1]?.id };
    }
    entry.told = true;
    return { state: 'granted', token };
  }

  /** Returns what is left, having told those that the removal admits. */
  #remove(name: string, unwanted: (entry: Entry) => boolean): Entry[] {
    const before = this.#queues.get(name) ?? [];
    if (!before.some(unwanted)) return before;
    const queue = before.filter((entry) => !unwanted(entry));
    if (queue.length > 0) this.#queues.set(name, queue);
    else this.#queues.delete(name);
    for (const entry of queue.slice(0, countAdmitted(queue))) {
      if (!entry.told) entry.host.grant(entry.id, entry.token);
      entry.told = true;
    }
    return queue;
  }
}
