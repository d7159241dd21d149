import { scheduler } from 'node:timers/promises';
import type { Guarantees } from '../api/types.js';
import type {
  Answer,
  Claim,
  LockStore,
  Request,
  StoredClaim,
  StoredMark,
  StoreHost,
} from '../store/contract.js';
import { fakedClock } from '../util/clock.js';
import type { MemoryServer } from './server.js';

/** Answers come as promises alone, so a loop of calls would keep timers from running. They get a turn this often. */
const YIELD_EVERY = 2;

export class MemoryStore implements LockStore {
  readonly guarantees: Guarantees = {
    backend: 'memory',
    fifo: true,
    permits: true,
    transfer: true,
    wake: 'push',
    failover: 'none',
  };
  readonly batching = { size: 1024, inFlight: 1 };
  readonly weighs = true;
  readonly #server: MemoryServer;
  readonly #lease: number;
  /** When the first call in this turn of the event loop came. */
  #busySince: number | undefined;
  readonly #host: StoreHost;

  constructor(server: MemoryServer, host: StoreHost, lease: number = host.ttl) {
    this.#lease = lease;
    this.#server = server;
    this.#host = host;
  }

  async open(): Promise<void> {}

  async apply(requests: readonly Request[]): Promise<Answer[]> {
    if (this.#mustYield()) await scheduler.yield();
    return requests.map(({ op, claim }) => {
      if (op === 'add') return this.#leased(() => this.#server.add(claim, this.#host, this.#lease));
      return op === 'check' ? this.#server.check(claim) : this.#server.withdraw(claim);
    });
  }

  async renew(claims: readonly Claim[]): Promise<Answer[]> {
    return claims.map((claim) => this.#leased(() => this.#server.check(claim, this.#lease)));
  }

  async read(name: string): Promise<StoredClaim[]> {
    if (this.#mustYield()) await scheduler.yield();
    return [...this.#server.read(name)];
  }

  async *list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }> {
    for (const name of this.#server.names()) {
      if (name.startsWith(prefix)) yield { name, claims: await this.read(name) };
    }
  }

  async evict(name: string, ids: readonly string[]): Promise<number> {
    return this.#server.evict(name, ids);
  }

  async mark(name: string, ms: number, value?: string): Promise<void> {
    this.#server.mark(name, ms, value);
  }

  async marked(name: string): Promise<boolean> {
    return (await this.readMark(name)) !== undefined;
  }

  async readMark(name: string): Promise<{ value?: string } | undefined> {
    if (this.#mustYield()) await scheduler.yield();
    return this.#server.readMark(name);
  }

  async unmark(name: string): Promise<void> {
    this.#server.unmark(name);
  }

  async *listMarks(prefix: string): AsyncIterable<StoredMark[]> {
    yield this.#server.marks().filter(({ name }) => name.startsWith(prefix));
  }

  async detach(claim: Claim, parkedId: string, ms: number): Promise<boolean> {
    return this.#server.transfer(claim.id, { ...claim, id: parkedId }, undefined, ms);
  }

  async adopt(parkedId: string, claim: Claim): Promise<boolean> {
    return this.#server.transfer(parkedId, claim, this.#host, this.#lease);
  }

  async close(): Promise<void> {}

  /** Under fake timers only for the sake of renewals: what a test sees must not depend on the machine's speed. */
  #mustYield(): boolean {
    const now = this.#host.now();
    if (this.#busySince === undefined) {
      this.#busySince = now;
      // Fake timers replace `setImmediate`, and leave this alone.
      scheduler.yield().then(() => {
        this.#busySince = undefined;
      });
    }
    return now - this.#busySince > (fakedClock() ? this.#host.ttl / 10 : YIELD_EVERY);
  }

  #leased(step: () => Answer): Answer {
    if (this.#lease === this.#host.ttl) return step();
    const lease = { from: this.#host.now(), ttl: this.#lease };
    const answer = step();
    return 'token' in answer ? { ...answer, lease } : answer;
  }
}
