import { countAdmitted } from '../store/admission.js';
import type { Answer, Claim, StoredClaim, StoredMark, StoreHost } from '../store/contract.js';
import type { Clock } from '../util/clock.js';

interface Mark {
  readonly value: string | undefined;
  readonly endsAt: number;
  /** The same by the date, which is what a test with fake timers moves. */
  readonly endsOn: number;
}

interface Entry extends StoredClaim {
  readonly token: number;
  /** Undefined while it is detached. */
  readonly host: StoreHost | undefined;
  expiresAt: number;
  /** Only while it is detached: as for a mark. */
  readonly endsOn?: number;
  /** Its owner has been told that it is admitted. */
  told: boolean;
}

const GONE: Answer = { state: 'gone' };

/** The queues and done-marks of one namespace, as a server would keep them. */
export class MemoryServer {
  readonly #clock: Clock;
  readonly #queues = new Map<string, Entry[]>();
  readonly #marks = new Map<string, Mark>();
  #sweepMarksAt = 64;
  #counter = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  add(claim: Claim, host: StoreHost, ttl: number = host.ttl): Answer {
    const { id, name, mode, permits, weight, label, owner, since } = claim;
    const queue = this.read(name);
    let entry = queue.find((other) => other.id === id);
    if (entry === undefined) {
      if (!claim.queue && countAdmitted([...queue, claim]) <= queue.length) return { state: 'busy' };
      entry = {
        id,
        mode,
        permits,
        weight,
        label,
        owner,
        since,
        host,
        token: ++this.#counter,
        expiresAt: 0,
        told: false,
      };
      queue.push(entry);
      this.#queues.set(name, queue);
    }
    entry.expiresAt = this.#clock.now() + ttl;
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
    for (const { host, id } of evicted) host?.wake(id);
    this.#remove(name, (entry) => evicted.includes(entry));
    return evicted.length;
  }

  /** Gives the live claim `from` the id of `to`, and a lease of `ttl`. With no `host` it is detached. */
  transfer(from: string, to: Claim, host: StoreHost | undefined, ttl: number): boolean {
    const queue = this.read(to.name);
    const index = queue.findIndex(({ id, token }) => id === from && token === to.token);
    const entry = queue[index];
    if (entry === undefined) return queue.some(({ id }) => id === to.id);
    const endsOn = host ? undefined : Date.now() + ttl;
    queue[index] = { ...entry, id: to.id, owner: to.owner, host, expiresAt: this.#clock.now() + ttl, endsOn };
    return true;
  }

  /** Tokens go on rising. */
  clear(): void {
    const entries = [...this.#queues.values()].flat();
    this.#queues.clear();
    this.#marks.clear();
    for (const { host, id } of entries) host?.evicted(id);
  }

  read(name: string): Entry[] {
    const now = this.#clock.now();
    const date = this.#clock.faked?.()?.now() ?? -Infinity;
    return this.#remove(name, ({ expiresAt, endsOn = Infinity }) => expiresAt <= now || endsOn <= date);
  }

  names(): string[] {
    return [...this.#queues.keys()];
  }

  mark(name: string, ms: number, value?: string): void {
    this.#marks.set(name, { value, endsAt: this.#clock.now() + ms, endsOn: Date.now() + ms });
    if (this.#marks.size < this.#sweepMarksAt) return;
    for (const [other, mark] of this.#marks) if (this.#remaining(mark) <= 0) this.#marks.delete(other);
    this.#sweepMarksAt = 64 + 2 * this.#marks.size;
  }

  readMark(name: string): { value?: string } | undefined {
    const mark = this.#marks.get(name);
    return mark && this.#remaining(mark) > 0 ? { value: mark.value } : undefined;
  }

  unmark(name: string): void {
    this.#marks.delete(name);
  }

  marks(): StoredMark[] {
    const marks = [...this.#marks].map(([name, mark]) => ({ name, remaining: this.#remaining(mark) }));
    return marks.filter(({ remaining }) => remaining > 0);
  }

  #remaining({ endsAt, endsOn }: Mark): number {
    const faked = this.#clock.faked?.();
    return faked ? endsOn - faked.now() : endsAt - this.#clock.now();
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
      if (!entry.told) entry.host?.grant(entry.id, entry.token);
      entry.told = true;
    }
    return queue;
  }
}
