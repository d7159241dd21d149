import {
  type Lease,
  ServerProof,
  type StoreHost,
  singleFlight,
  unreachable,
  within,
} from '@anylock/core/adapter';
import type { FailoverOptions } from './failover.js';
import type { Layout } from './layout.js';
import type { Locator } from './locators/locator.js';
import { BEAT, type Marker, parseStamp, REPLACED } from './lua/marker.js';
import type { Server } from './server.js';

/** For how long evidence is trusted: this share of the shortest ttl on record, and at most so many ms. */
const TRUSTED = { share: 1 / 20, most: 1500 };
/** How long WAIT may take, in ms. A Cluster's shards take turns at it, and have others to ask. */
const WAIT = { withVouchers: 50, alone: 500 };
/** How often an address is dialled although nothing suggests that it has moved: a third of the ttl, within these ms. */
const REDIAL = { least: 1000, most: 10_000 };
/** After this many ms, a replica that has gone is no longer taken for a successor. */
const WRITE_OFF = 600_000;
/** How long a replaced server gets to take note of that, in ms. */
const FAREWELL = 200;

export const redialPeriod = (ttl: number): number => Math.min(Math.max(ttl / 3, REDIAL.least), REDIAL.most);

/**
 * The second rule of failover, for one server in one era. A replaced master may run on, granting and renewing,
 * which no hold-off on its successor can outlast. So a lease counts from the last evidence that it was the master:
 *
 * 1. Only a replica can succeed it. If every replica that it has had acknowledges a write, none had been promoted
 *    when that write was sent. If it has had none, the INFO that says so is enough.
 * 2. Failing that, the Sentinels or the Cluster's nodes name it as the master, and know of no failover. With
 *    neither of those, a new connection to its address reaches this same process.
 * 3. If that connection reaches another master, the provider notes on the old one that it was replaced, and hangs
 *    up. Whoever is still connected must then do the same, and if the address ever comes back there is a hold-off.
 * 4. A holder that moves to the successor keeps its hold, while its claim lapses here. It moved before its
 *    deadline, so at least a tenth of its ttl before the lapse. A grant is therefore believed only on evidence
 *    younger than that. Behind a host name, the deadline leaves room for cached names as well.
 */
export class LeaseProof {
  readonly #server: Server;
  readonly #layout: Layout;
  readonly #locator: Locator;
  readonly #host: StoreHost;
  readonly #proof: ServerProof;
  /** Whether evidence is wanted, and can be had: with no INFO, one process cannot be told from another. */
  readonly #needed: boolean;
  readonly #gather = singleFlight(() => this.#gatherOnce());
  readonly #countAcks = singleFlight(() => this.#countAcksOnce());
  #stamp = '';
  #trustedFor = 0;
  #wantedFrom = -Infinity;
  #replicasAskedAt = -Infinity;
  #redialAt: number;
  /** When evidence of step 2 was last gathered. */
  #namedAt: number;
  #writtenOff = 0;

  constructor(server: Server, host: StoreHost, { layout, locator, replicaAck }: FailoverOptions) {
    this.#server = server;
    this.#layout = layout;
    this.#locator = locator;
    this.#host = host;
    this.#needed = replicaAck && Boolean(locator.vouch || server.info?.runId);
    const { path, host: hostName } = server.endpoint;
    this.#proof = new ServerProof(host, path ? undefined : hostName, () => server.isStillAtAddress());
    this.#namedAt = locator.vouch ? -Infinity : server.dialledAt;
    this.#redialAt = server.dialledAt + this.#redialEvery();
    if (!locator.vouch) this.#proof.reached(server.dialledAt);
  }

  /** As last heard from the server. */
  get stamp(): string {
    return this.#stamp;
  }

  set stamp(stamp: string) {
    this.#stamp = stamp;
    this.#trustedFor = Math.min(parseStamp(stamp).shortestTtl * TRUSTED.share, TRUSTED.most);
  }

  /** After a greeting. A replica is written off only by a provider that has just had other evidence of its own. */
  update([, stamp, , steadyFor]: Marker, replication: string | undefined): void {
    const { info, attachments } = this.#server;
    this.stamp = stamp;
    const namedLately = this.#host.now() - this.#namedAt < 2 * this.#redialEvery();
    if (info && info.replication === replication && steadyFor > WRITE_OFF && namedLately)
      this.#writtenOff = attachments - info.connected;
  }

  /** Whether `tend` will have something to do in so many ms that it has not now. */
  fallsDueWithin(ms: number): boolean {
    const left = this.#redialAt - this.#host.now();
    return left > 0 && left < ms;
  }

  async tend(): Promise<void> {
    const now = this.#host.now();
    if (now < this.#redialAt) return;
    if (!this.#locator.vouch) {
      // An address can also be moved to a server that never was a replica. Only a new connection shows that.
      if (this.#server.info?.runId) await this.#redial();
    } else if (this.#needed && this.#successors() > this.#inStep()) {
      // With no claims to ask for it, there would be no evidence on which to write a replica off.
      this.#redialAt = now + this.#redialEvery();
      await this.#gatherFrom(now);
    }
  }

  /** Whether what the server says at this time can be believed. Gathers early, so that callers seldom wait. */
  isFresh(time: number = this.#host.now()): boolean {
    if (!this.#needed) return true;
    const age = time - this.#checkedAt();
    if (age > this.#trustedFor / 2) this.#gather().catch(() => {});
    return age <= this.#trustedFor;
  }

  /** Resolves once `isFresh(time)`. */
  confirm(time: number): Promise<void> {
    return this.#gatherFrom(time - this.#trustedFor);
  }

  /** Gives the replicas a moment to get what has been written. Rejects only if this may not be the master. */
  async replicate(): Promise<void> {
    if (!this.#needed || this.#isAlone()) return;
    const writtenAt = this.#host.now();
    if (this.#inStep() > 0) await this.#askReplicas(writtenAt);
    await this.#gatherFrom(writtenAt);
  }

  lease(sentAt: number): Lease {
    return this.#needed ? this.#proof.lease(sentAt) : { from: sentAt, ttl: this.#host.ttl };
  }

  /** How many replicas must acknowledge. One that has come may not stand in for one that has gone. */
  #successors(): number {
    return this.#server.attachments - this.#writtenOff;
  }

  #isAlone(): boolean {
    return !this.#locator.vouch && this.#successors() === 0;
  }

  #inStep(): number {
    return this.#server.info?.replicas ?? 0;
  }

  #checkedAt(): number {
    if (this.#isAlone()) this.#proof.vouched(this.#server.infoAt);
    return this.#proof.checkedAt;
  }

  #redialEvery(): number {
    return redialPeriod(this.#host.ttl);
  }

  async #gatherFrom(notBefore: number): Promise<void> {
    this.#wantedFrom = Math.max(this.#wantedFrom, notBefore);
    while (this.#checkedAt() < notBefore) await this.#gather();
  }

  async #gatherOnce(): Promise<void> {
    // A little slack lets a Cluster's shards share their polls.
    const notBefore = Math.max(this.#wantedFrom, this.#host.now() - this.#trustedFor / 4);
    if (this.#proof.replaced) return this.#leave();
    if (this.#isAlone()) await this.#server.readInfoForLease();
    else if (this.#successors() > 0 && this.#inStep() >= this.#successors())
      await this.#askReplicas(notBefore);
    if (this.#checkedAt() >= notBefore) return;
    if (!this.#locator.vouch) return this.#redial();
    this.#namedAt = await this.#locator.vouch(this.#layout.slot, this.#server.address, notBefore);
    this.#proof.vouched(this.#namedAt);
  }

  /** Whatever goes wrong only means that they are no evidence. */
  async #askReplicas(notBefore: number): Promise<void> {
    while (this.#replicasAskedAt < notBefore) await this.#countAcks().catch(() => this.#server.closeAcks());
  }

  async #countAcksOnce(): Promise<void> {
    const { vouch } = this.#locator;
    const { renewTimeout, timeout } = this.#host;
    const askedAt = this.#host.now();
    try {
      const connection = await this.#server.acks();
      await connection.run(BEAT, [this.#layout.marker, this.#layout.spare], []);
      const limit = Math.ceil(
        Math.min(vouch ? WAIT.withVouchers : WAIT.alone, renewTimeout / 3, timeout / 8),
      );
      const [acks = 0] = await Promise.all([
        connection.callIfAllowed<number>('wait', this.#inStep(), limit),
        // Afterwards, so that a replica that has only just come is counted among the successors.
        this.#server.readInfo(connection),
      ]);
      if (acks === 0 || acks < this.#successors()) return;
      if (vouch) this.#proof.vouched(askedAt);
      else this.#proof.reached(askedAt);
    } finally {
      this.#replicasAskedAt = askedAt;
    }
  }

  async #redial(): Promise<void> {
    const dialledAt = this.#host.now();
    this.#redialAt = dialledAt + this.#redialEvery();
    await this.#proof.refresh(dialledAt);
    if (this.#proof.replaced) return this.#leave();
    this.#namedAt = dialledAt;
  }

  async #leave(): Promise<never> {
    const reason = unreachable(`${this.#server.address} now leads to another server`);
    await within(FAREWELL, this.#server.main.call('hset', this.#layout.marker, ...REPLACED)).catch(() => {});
    this.#server.close(reason);
    throw reason;
  }
}
