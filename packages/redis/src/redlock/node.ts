import { chunks, every, type StoreHost, toError } from '@anylock/core/adapter';
import { BATCHING, Batch } from '../batch.js';
import type { Endpoint } from '../connection.js';
import { Op } from '../lua/batch.js';
import { LEASES_LEFT } from '../lua/marker.js';
import { fixedLocator } from '../routing/locator.js';
import type { Servers } from '../servers.js';
import { RECONNECT_EVERY, type Reply, type Session, Shard, type ShardOptions } from '../shard.js';

/** Past this, claims on an absent node are left to their leases. */
const MAX_LEFTOVERS = 10_000;

export type Placed = readonly [id: string, key: string];

/** One voter. It fails at once while it is known to be down, and removes what failed requests left on it. */
export class Node {
  readonly #host: StoreHost;
  readonly #endpoint: Endpoint;
  readonly #servers: Servers;
  readonly #shard: Shard;
  /** The keys of claims that may be there and must not be, by id. */
  readonly #leftovers = new Map<string, string>();
  #stopTending: (() => void) | undefined;
  /** Why the last attempt to reach it failed. */
  #down: Error | undefined;
  #pending = 0;
  #heardAt = 0;

  constructor(host: StoreHost, endpoint: Endpoint, options: Omit<ShardOptions, 'locator'>) {
    this.#host = host;
    this.#endpoint = endpoint;
    this.#servers = options.servers;
    this.#shard = new Shard(host, { ...options, locator: fixedLocator(endpoint) });
  }

  get session(): Session | undefined {
    return this.#shard.session;
  }

  /** For how many ms it has owed an answer. */
  get silence(): number {
    return this.#pending === 0 ? 0 : this.#host.now() - this.#heardAt;
  }

  async open(): Promise<Session> {
    const session = await this.#shard.open();
    if (session.server.refusal) throw session.server.refusal;
    return session;
  }

  start(): void {
    this.#stopTending ??= every(RECONNECT_EVERY, () => this.#tend());
  }

  stop(): void {
    this.#stopTending?.();
    this.#stopTending = () => {};
  }

  run(batch: Batch, limit?: number): Promise<Reply> {
    if (this.#isDown) return Promise.reject(this.#down);
    // First, so that a claim is not refused because of its own earlier sending.
    this.#removeLeftovers();
    return this.#send(batch, limit);
  }

  /** Removes claims now, or as soon as the node is back. */
  discard(claims: readonly Placed[]): void {
    this.#remember(claims);
    if (this.session) this.#removeLeftovers();
  }

  /** Needs no marker, so nodes that are all new do not wait for each other. */
  async leasesLeft(): Promise<number> {
    const { main } = await this.#servers.at(this.#endpoint);
    return main.run(LEASES_LEFT, [this.#shard.layout.marker], []);
  }

  get #isDown(): boolean {
    return this.#down !== undefined && !this.session;
  }

  async #send(batch: Batch, limit?: number): Promise<Reply> {
    if (this.#pending++ === 0) this.#heardAt = this.#host.now();
    try {
      const reply = await this.#shard.run(batch, limit);
      this.#heardAt = this.#host.now();
      return reply;
    } finally {
      this.#pending--;
    }
  }

  #remember(claims: readonly Placed[]): void {
    for (const [id, key] of claims) if (this.#leftovers.size < MAX_LEFTOVERS) this.#leftovers.set(id, key);
  }

  #removeLeftovers(): void {
    if (this.#leftovers.size === 0) return;
    for (const claims of chunks([...this.#leftovers], BATCHING.size))
      this.#send(withdrawals(claims)).catch(() => this.#remember(claims));
    this.#leftovers.clear();
  }

  async #tend(): Promise<void> {
    try {
      await this.#shard.tend();
      this.#down = undefined;
      this.#removeLeftovers();
    } catch (error) {
      this.#down = toError(error);
    }
  }
}

function withdrawals(claims: readonly Placed[]): Batch {
  return claims.reduce((batch, [id, key]) => batch.add(Op.withdraw, key, id), new Batch());
}
