import { chunks, type StoreHost, toError } from '@anylock/core/adapter';
import type { Cluster } from '../cluster.js';
import type { Endpoint } from '../connection.js';
import { escapeBraces } from '../layout.js';
import { fixedLocator } from '../locators/locator.js';
import { LEASES_LEFT } from '../lua/marker.js';
import { Op } from '../lua/ops.js';
import type { Script } from '../lua/script.js';
import { BOOK_TURNS, LOOK } from '../lua/turns.js';
import { type Master, type Reply, Shard, type ShardOptions } from '../shard.js';
import { SideLane } from '../side-lane.js';
import { BATCHING, Steps, wholeMs } from '../steps.js';

/** Past this, claims on an absent node are left to their leases. */
const MAX_LEFTOVERS = 10_000;

export type Placed = readonly [id: string, key: string];

/** One voter. It fails at once while it is known to be down, and removes what failed requests left on it. */
export class Node {
  readonly shard: Shard;
  readonly #host: StoreHost;
  readonly #endpoint: Endpoint;
  readonly #cluster: Cluster;
  /** The keys of claims that may be there and must not be, by id. */
  readonly #leftovers = new Map<string, string>();
  readonly #sideLane = new SideLane((steps) => this.run(steps));
  /** Why the last attempt to reach it failed. */
  #down: Error | undefined;
  #pending = 0;
  #heardAt = 0;

  constructor(host: StoreHost, endpoint: Endpoint, options: Omit<ShardOptions, 'locator' | 'replicaAck'>) {
    this.#host = host;
    this.#endpoint = endpoint;
    this.#cluster = options.cluster;
    this.shard = new Shard(host, { ...options, locator: fixedLocator(endpoint), replicaAck: true });
  }

  /** For how many ms it has owed an answer. */
  get silence(): number {
    return this.#pending === 0 ? 0 : this.#host.now() - this.#heardAt;
  }

  get isCalm(): boolean {
    return this.shard.isCalm && this.#down === undefined && this.#leftovers.size === 0;
  }

  async open(): Promise<Master> {
    const master = await this.shard.open();
    if (master.server.refusal) throw master.server.refusal;
    return master;
  }

  /** What was known before a rest says nothing of now. */
  wake(): Promise<Master> {
    this.#down = undefined;
    return this.shard.open();
  }

  async tend(onBeat: boolean): Promise<void> {
    try {
      await this.shard.tend(onBeat);
      this.#down = undefined;
      this.#removeLeftovers();
    } catch (error) {
      this.#down = toError(error);
    }
  }

  run(steps: Steps, limit?: number): Promise<Reply> {
    if (this.#down && !this.shard.master) return Promise.reject(this.#down);
    // First, so that a claim is not refused because of its own earlier sending.
    this.#removeLeftovers();
    return this.#send(steps, limit);
  }

  /** For reads and done-marks. */
  runAside(steps: Steps): Promise<Reply> {
    return this.#sideLane.run(steps);
  }

  /** Removes claims now, or as soon as the node is back. */
  discard(claims: readonly Placed[]): void {
    this.#remember(claims);
    if (this.shard.master) this.#removeLeftovers();
  }

  /** Needs no marker, so nodes that are all new do not wait for each other. */
  async leasesLeft(): Promise<number> {
    const { main } = await this.#cluster.at(this.#endpoint);
    return main.run(LEASES_LEFT, [this.shard.layout.marker], []);
  }

  /** Answers with the ms until each name's turn. None is booked further ahead than a ttl. */
  bookTurns(names: readonly string[], length: number): Promise<number[]> {
    const keys = names.map((name) => this.shard.layout.turns(name));
    return this.#runScript(BOOK_TURNS, keys, [length, this.#host.ttl]);
  }

  /** Granted only if, for `gap` ms, nobody has had one or has seen the lock in use. */
  async askEarlyTurn(name: string, gap: number): Promise<boolean> {
    const { layout } = this.shard;
    return (await this.#runScript(LOOK, [layout.lock(name), layout.noEarlyTurn(name)], [gap])) === 1;
  }

  async #runScript<T>(script: Script, keys: string[], times: readonly number[]): Promise<T> {
    const { server } = await this.shard.open();
    return server.main.run(script, server.escapesBraces ? keys.map(escapeBraces) : keys, times.map(wholeMs));
  }

  #send(steps: Steps, limit?: number): Promise<Reply> {
    if (this.#pending++ === 0) this.#heardAt = this.#host.now();
    const reply = this.shard.run(steps, limit);
    reply.then(this.#answered, this.#failed);
    return reply;
  }

  readonly #answered = (): void => {
    if (--this.#pending > 0) this.#heardAt = this.#host.now();
  };

  readonly #failed = (): void => {
    this.#pending--;
  };

  #remember(claims: readonly Placed[]): void {
    for (const [id, key] of claims) if (this.#leftovers.size < MAX_LEFTOVERS) this.#leftovers.set(id, key);
  }

  #removeLeftovers(): void {
    if (this.#leftovers.size === 0) return;
    for (const claims of chunks([...this.#leftovers], BATCHING.size))
      this.#send(withdrawals(claims)).catch(() => this.#remember(claims));
    this.#leftovers.clear();
  }
}

function withdrawals(claims: readonly Placed[]): Steps {
  return claims.reduce((steps, [id, key]) => steps.add(Op.withdraw, key, id), new Steps());
}
