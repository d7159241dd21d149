import { type StoreHost, unreachable } from '@anylock/core/adapter';
import type { Layout } from './layout.js';
import type { Locator } from './locators/locator.js';
import { BEAT, DOUBT, type Marker, shortestTtlOf } from './lua/marker.js';
import { Recent } from './recent.js';
import type { Server } from './server.js';

/**
 * For what share of the shortest ttl in use a confirmation is trusted. It is under core's margin on any lease,
 * so a replaced master cannot hand on a lock whose holder has moved to its successor.
 */
const TRUSTED = 1 / 20;
/** How long WAIT may take, in ms, where others can be asked instead. */
const BRIEF_WAIT = 50;

/**
 * Evidence that a server is still the master. A replaced master may run on and keep granting and renewing,
 * which no hold-off on its successor can outlast. So leases count from the last moment at which all its
 * replicas acknowledged a write, or else the Sentinels or the cluster vouched for it.
 */
export class LeaseProof {
  /** The most replicas seen in this era. */
  replicas = 0;
  /** As last heard from the server. */
  stamp = '';
  readonly #server: Server;
  readonly #era: string;
  readonly #layout: Layout;
  readonly #locator: Locator;
  readonly #host: StoreHost;
  readonly #attempts: Recent<number>;
  #confirmedAt = -Infinity;
  #doubted = false;

  constructor(server: Server, era: string, layout: Layout, locator: Locator, host: StoreHost) {
    this.#server = server;
    this.#era = era;
    this.#layout = layout;
    this.#locator = locator;
    this.#host = host;
    this.#attempts = new Recent(host.now, () => this.#attempt());
  }

  /** A lone server has no successor to fear. */
  get needed(): boolean {
    return this.replicas > 0 || this.#online > 0 || this.#locator.vouch !== undefined;
  }

  get confirmedAt(): number {
    return this.#confirmedAt;
  }

  update([, stamp, replicas, doubted]: Marker): void {
    this.stamp = stamp;
    this.replicas = replicas;
    this.#doubted = doubted === 1;
  }

  /** Follows a doubt up unasked. One that stayed on record after the replica was back would count towards the next. */
  async tend(): Promise<void> {
    if (this.#doubted && !this.#locator.vouch) await this.confirm();
  }

  /** Whether what the server says now can be believed. Renews the evidence early, so that callers seldom wait. */
  isFresh(): boolean {
    if (!this.needed) return true;
    const now = this.#host.now();
    const age = now - this.#confirmedAt;
    if (age > this.#trustedFor / 2) this.confirm(now - this.#trustedFor / 2).catch(() => {});
    return age <= this.#trustedFor && !this.#doubted;
  }

  /** Resolves with 0 once it is confirmed, or with the ms for which a missing replica leaves it in doubt. */
  async confirm(notBefore: number = this.#host.now() - this.#trustedFor): Promise<number> {
    return (await this.#attempts.get(notBefore)).value;
  }

  get #trustedFor(): number {
    return shortestTtlOf(this.stamp) * TRUSTED;
  }

  get #online(): number {
    return this.#server.info?.replicas ?? 0;
  }

  async #attempt(): Promise<number> {
    const startedAt = this.#host.now();
    const acks = await this.#countAcks();
    if (acks !== undefined && acks >= this.replicas && acks > 0) return this.#confirmed(startedAt);
    if (this.#locator.vouch) {
      // A Cluster's shards share their polls.
      const notBefore = startedAt - this.#trustedFor / 4;
      const askedAt = await this.#locator.vouch(this.#layout.slot, this.#server.address, notBefore);
      return this.#confirmed(Math.min(askedAt, startedAt));
    }
    return acks === undefined || this.replicas === 0 ? this.#confirmed(startedAt) : this.#doubt(acks);
  }

  /** Undefined where WAIT is refused. */
  async #countAcks(): Promise<number | undefined> {
    const { marker } = this.#layout;
    const connection = await this.#server.acks();
    const beat = await connection.run<[number, number] | null>(
      BEAT,
      [marker],
      [this.#era, String(this.#online)],
    );
    if (beat === null) throw this.#eraIsOver();
    const [replicas, doubted] = beat;
    this.replicas = replicas;
    if (replicas === 0) return 0;
    if (this.#locator.vouch && this.#online < replicas) return this.#online;
    const limit = this.#locator.vouch
      ? BRIEF_WAIT
      : Math.ceil(Math.min(500, this.#host.renewTimeout / 2, this.#host.timeout / 8));
    const acks = await connection.callIfAllowed<number>('wait', replicas, limit);
    if (doubted && acks !== undefined && acks >= replicas) await connection.call('hdel', marker, 'doubtedAt');
    return acks;
  }

  /** Nobody can say whether the missing replica died or was promoted, so every lease is let run out. */
  async #doubt(acks: number): Promise<number> {
    const args = [this.#era, String(acks), String(this.#host.ttl)];
    const left = await this.#server.main.run<number | null>(DOUBT, [this.#layout.marker], args);
    if (left === null) throw this.#eraIsOver();
    this.#doubted = left > 0;
    if (left > 0) return left;
    // By now the host name may lead to the replica.
    this.#server.close();
    throw unreachable(`${this.#server.address} has lost a replica`);
  }

  #confirmed(at: number): number {
    this.#doubted = false;
    this.#confirmedAt = Math.max(this.#confirmedAt, at);
    return 0;
  }

  #eraIsOver(): Error {
    return unreachable(`${this.#server.address} has lost its data`);
  }
}
