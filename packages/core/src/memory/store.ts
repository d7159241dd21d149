import type { Guarantees } from '../api/types.js';
import type { Answer, Claim, LockStore, Request, StoredClaim, StoreHost } from '../store/contract.js';
import type { MemoryServer } from './server.js';

export class MemoryStore implements LockStore {
  readonly guarantees: Guarantees = {
    backend: 'memory',
    fifo: true,
    permits: true,
    wake: 'push',
    failover: 'none',
  };
  readonly batching = { size: 1024, inFlight: 1 };
  readonly #server: MemoryServer;
  readonly #host: StoreHost;

  constructor(server: MemoryServer, host: StoreHost) {
    this.#server = server;
    this.#host = host;
  }

  async open(): Promise<void> {}

  async apply(requests: readonly Request[]): Promise<Answer[]> {
    return requests.map(({ op, claim }) => {
      if (op === 'add') return this.#server.add(claim, this.#host);
      return op === 'check' ? this.#server.check(claim) : this.#server.withdraw(claim);
    });
  }

  async renew(claims: readonly Claim[]): Promise<Answer[]> {
    return claims.map((claim) => this.#server.check(claim, this.#host.ttl));
  }

  async read(name: string): Promise<StoredClaim[]> {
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

  async mark(name: string, ms: number): Promise<void> {
    this.#server.mark(name, ms);
  }

  async marked(name: string): Promise<boolean> {
    return this.#server.marked(name);
  }

  async close(): Promise<void> {}
}
