import { type Lease, type StoreHost, singleFlight } from '@anylock/core/adapter';
import type { IResponseHeader } from 'etcd3';
import type { Cluster } from './cluster.js';
import { isFull } from './errors.js';
import type { Layout } from './layout.js';

export interface EtcdLease extends Lease {
  readonly id: string;
  /** The Raft term just before it was granted, or the one that it was carried into. */
  readonly term: string;
}

/**
 * The one etcd lease that all of a provider's claims are attached to. It is extended only in the Raft term that
 * granted it. A leader that stalls and is replaced can, on waking, revoke every lease that ran out by its own
 * count, although its successor has extended them. It cannot revoke one that it never knew.
 */
export class SharedLease {
  readonly #cluster: Cluster;
  readonly #host: StoreHost;
  readonly #layout: Layout;
  #current: EtcdLease | undefined;
  readonly grant = singleFlight(() => this.#grant());

  constructor(cluster: Cluster, host: StoreHost, layout: Layout) {
    this.#cluster = cluster;
    this.#host = host;
    this.#layout = layout;
  }

  /** Undefined while a lost lease has not been replaced. */
  get current(): EtcdLease | undefined {
    return this.#current;
  }

  /** The lease is extended no more. The next renewal moves the claims that are still on it to a new one. */
  lose(id: string): void {
    if (this.#current?.id !== id) return;
    this.#current = undefined;
    this.#host.wakeAll();
  }

  async keepAlive(): Promise<EtcdLease> {
    for (;;) {
      const id = this.#current?.id;
      if (id === undefined) return this.grant();
      const from = this.#host.now();
      const renewal = await this.#cluster.callAny('leaseKeepAlive', { ID: id });
      const ttl = Number(renewal.TTL) * 1000;
      if (ttl <= 0) {
        this.lose(id);
        continue;
      }
      // A keep-alive does not go through consensus, so a deposed leader can confirm one. A quorum read in the
      // same term shows that it still led afterwards, and each later leader starts every lease afresh.
      const proof = await this.#checkFormat();
      if (this.#current?.id === id && proof.raft_term !== this.#current.term)
        await this.#afterElection(this.#current, proof.raft_term);
      if (this.#current?.id !== id) continue;
      if (proof.raft_term !== renewal.header.raft_term || proof.raft_term !== this.#current.term) continue;
      if (from > this.#current.from) this.#current = { ...this.#current, from, ttl };
      return this.#current;
    }
  }

  /** The lease runs out by itself, with any add that landed late. */
  abandon(): void {
    this.#current = undefined;
  }

  async revoke(): Promise<void> {
    if (this.#current) await this.#cluster.call('leaseRevoke', { ID: this.#current.id });
  }

  /**
   * Takes a new lease, to which the next renewal moves the claims. With a full quota etcd grants none, so the old
   * one is carried into the new term if no former leader can revoke it:
   * 1. A member revokes only while it believes that it leads, and only a lease that has run out by its count.
   * 2. By nobody's count does this one run out before `from + ttl`, its last extension in the old term.
   * 3. So if every member has shown the new term before then, each former leader stepped down in time.
   */
  async #afterElection(lease: EtcdLease, term: string): Promise<void> {
    try {
      await this.grant();
      this.#host.wakeAll();
    } catch (error) {
      const steppedDown =
        isFull(error) && (await this.#cluster.allHaveReached(Number(term), this.#layout.format));
      if (this.#host.now() >= lease.from + lease.ttl) this.lose(lease.id);
      if (!steppedDown) throw error;
      if (this.#current === lease) this.#current = { ...lease, term };
    }
  }

  /** No lease is granted or counted as extended once a newer anylock has taken the namespace over. */
  async #checkFormat(): Promise<IResponseHeader> {
    const { header, kvs } = await this.#cluster.callAny('range', { key: this.#layout.format });
    this.#layout.checkFormat(kvs[0]);
    return header;
  }

  async #grant(): Promise<EtcdLease> {
    const { raft_term: term } = await this.#checkFormat();
    const from = this.#host.now();
    // etcd counts in whole seconds, and has a minimum.
    const { ID, TTL } = await this.#cluster.callAny('leaseGrant', {
      TTL: Math.ceil(this.#host.ttl / 1000),
    });
    this.#current = { id: ID, term, from, ttl: Number(TTL) * 1000 };
    return this.#current;
  }
}
