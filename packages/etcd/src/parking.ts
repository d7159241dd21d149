import { type Claim, chunks, type StoreHost } from '@anylock/core/adapter';
import type { MemberClocks } from './clocks.js';
import type { Cluster } from './cluster.js';
import { isLeaseGone } from './errors.js';
import type { KeyPool } from './keys.js';
import { decodeQueue, type Entry, encodeClaim, type Layout, RANKS, rankOf } from './layout.js';
import type { SharedLease } from './lease.js';
import { get, isUnchanged, rangeOf, removeEntry, transact } from './operations.js';

/** For how long one reading of the members' clocks says that a claim is not yet due, or that they cannot be read. */
const READING_LIFE = 10_000;

/**
 * Detached claims. A claim stays on its key, and so keeps its place and token. Its value and lease change, in one
 * transaction on the condition that the value is still the same. Every removal that could meet a claim in other
 * hands has that condition too.
 *
 * An election starts a detached claim's lease afresh, so its value also says when it ends, as for a done-mark.
 * Whoever meets it later than that removes it. Wrong clocks can only cost the ticket: once the claim is adopted,
 * its value is another.
 */
export class Parking {
  readonly #cluster: Cluster;
  readonly #clocks: MemberClocks;
  readonly #host: StoreHost;
  readonly #layout: Layout;
  readonly #keys: KeyPool;
  readonly #lease: SharedLease;
  /** The earliest of the members' clocks, and when it was read. */
  #reading = { seconds: -Infinity, at: -Infinity };

  constructor(
    cluster: Cluster,
    clocks: MemberClocks,
    host: StoreHost,
    { layout, keys, lease }: { layout: Layout; keys: KeyPool; lease: SharedLease },
  ) {
    this.#cluster = cluster;
    this.#clocks = clocks;
    this.#host = host;
    this.#layout = layout;
    this.#keys = keys;
    this.#lease = lease;
  }

  async detach(claim: Claim, parkedId: string, ms: number): Promise<boolean> {
    const { token, mode, permits, weight, label, owner, since } = claim;
    if (token === undefined) return false;
    const key = this.#keys.retire(claim);
    this.#keys.share(claim, key);
    const { term } = this.#cluster;
    const seconds = Math.ceil(ms / 1000);
    const { ID, TTL } = await this.#cluster.call('leaseGrant', { TTL: seconds });
    const times = await this.#clocks.read();
    const endsAt = times.length > 0 ? Math.max(...times) + 1 + seconds : undefined;
    const parked = { term, endsAt, spare: Number(TTL) - seconds };
    const value = encodeClaim(
      { id: parkedId, mode, permits, weight, label, owner, since },
      rankOf(token),
      parked,
    );
    const { succeeded, responses } = await this.#cluster.call('txn', {
      compare: isUnchanged(key, token, encodeClaim(claim, rankOf(token))),
      success: [{ request_put: { key, value, lease: ID } }],
      failure: [get({ key })],
    });
    if (succeeded) return true;
    this.#giveBack(ID);
    return decodeQueue(rangeOf(responses[0]).kvs)[0]?.id === parkedId;
  }

  async adopt(parkedId: string, claim: Claim): Promise<boolean> {
    const { kvs } = await this.#cluster.call('range', this.#layout.queue(claim.name));
    const entry = decodeQueue(kvs).find(({ token }) => token === claim.token);
    if (entry?.id !== parkedId) return entry?.id === claim.id;
    if (await this.#hasRunOut(entry)) {
      await transact(this.#cluster, [removeEntry(entry)]);
      return false;
    }
    const { id } = this.#lease.current ?? (await this.#lease.grant());
    if (!this.#host.knows(claim.id)) return false;
    const key = Buffer.from(entry.key);
    this.#keys.share(claim, key);
    const { succeeded, responses } = await this.#cluster
      .call('txn', {
        compare: isUnchanged(key, entry.token, entry.value),
        success: [{ request_put: { key, value: encodeClaim(claim, rankOf(entry.token)), lease: id } }],
        failure: [get({ key })],
      })
      .catch((error: unknown) => {
        if (isLeaseGone(error)) this.#lease.lose(id);
        throw error;
      });
    if (succeeded) this.#giveBack(entry.leaseId);
    return succeeded || decodeQueue(rangeOf(responses[0]).kvs)[0]?.id === claim.id;
  }

  /** The detached claims among these that only an election has kept alive. */
  async overdue(entries: readonly Entry[]): Promise<Entry[]> {
    const endOf = ({ parked }: Entry): number =>
      parked?.term === this.#cluster.term ? Infinity : (parked?.endsAt ?? Infinity);
    const renewed = entries.filter((entry) => endOf(entry) < Infinity);
    const age = this.#host.now() - this.#reading.at;
    const latest = age < READING_LIFE ? this.#reading.seconds + 1 + age / 1000 : Infinity;
    if (!renewed.some((entry) => endOf(entry) <= latest)) return [];
    const times = await this.#clocks.read();
    const seconds = times.length > 0 ? Math.min(...times) : -Infinity;
    this.#reading = { seconds, at: this.#host.now() };
    return renewed.filter((entry) => endOf(entry) <= seconds);
  }

  /** Returns the names that it has removed claims from. */
  async removeOverdue(entries: readonly Entry[]): Promise<Set<string>> {
    const overdue = await this.overdue(entries);
    for (const some of chunks(overdue, RANKS)) await transact(this.#cluster, some.map(removeEntry));
    return new Set(overdue.map(({ key }) => this.#layout.nameOf(Buffer.from(key))));
  }

  async #hasRunOut(entry: Entry): Promise<boolean> {
    if ((await this.overdue([entry])).length > 0) return true;
    if (!entry.parked?.spare) return false;
    const { TTL, grantedTTL } = await this.#cluster.call('leaseTimeToLive', { ID: entry.leaseId });
    return Number(grantedTTL) > 0 && Number(TTL) < entry.parked.spare;
  }

  /** For a lease that has no key, and that no request on its way can give one. It might last for 30 days. */
  #giveBack(ID: string): void {
    this.#cluster.call('leaseRevoke', { ID }).catch(() => {});
  }
}
