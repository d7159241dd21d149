import type { StoredMark, StoreHost } from '@anylock/core/adapter';
import type { IKeyValue } from 'etcd3';
import type { MemberClocks } from './clocks.js';
import type { Cluster } from './cluster.js';
import { isLeaseGone } from './errors.js';
import type { Layout } from './layout.js';
import { get, rangeOf, remove, transact } from './operations.js';

/** How much faster than ours the server's clock may run. */
const DRIFT = 1.001;
/** Our clocks count a lease down for this long, and only while they agree this closely. Then etcd is asked. */
const TRUST = { ms: 60_000, disagreement: 100 };
/** Each mark in a page may have a lease of its own to ask about. */
const PAGE = 200;

interface MarkLease {
  readonly id: string;
  /** The Raft term just before it was granted. */
  readonly term: number;
  /** The seconds that it had left when it was asked about, at least. Negative if it is of no more use. */
  readonly left: number;
}

interface Reading {
  readonly lease: Promise<MarkLease>;
  /** When it was asked for, on both clocks: a paused virtual machine may show on the wall clock alone. */
  readonly from: number;
  readonly wallFrom: number;
}

/**
 * Done-marks. Marks of about the same length share a lease that outlasts them all, and that nobody renews.
 * A mark's value is the number of seconds that the lease will have left when the mark ends.
 *
 * Each election or restart starts every lease afresh, so from then on the lease has too much left. For that case:
 * 1. After the grant, the lease's end is stored: by the latest of the members' clocks, rounded up.
 * 2. A reader in a later term takes the earliest of their clocks, rounded down.
 * 3. The two have read some member in common, so the time that this leaves is never too short, however the
 *    members' clocks differ. No client's clock has a part in it.
 */
export class Marks {
  readonly #cluster: Cluster;
  readonly #clocks: MemberClocks;
  readonly #host: StoreHost;
  readonly #layout: Layout;
  /** The newest lease of each length. */
  readonly #readings = new Map<number, Reading>();

  constructor(cluster: Cluster, clocks: MemberClocks, host: StoreHost, layout: Layout) {
    this.#cluster = cluster;
    this.#clocks = clocks;
    this.#host = host;
    this.#layout = layout;
  }

  async set(name: string, ms: number, value: string | undefined): Promise<void> {
    const length = leaseLength(ms);
    for (let attempt = 0; ; attempt++) {
      // The mark counts from now, however long the grant takes.
      const { reading, age } = this.#readingOf(length);
      const forget = (): void => {
        if (this.#readings.get(length) === reading) this.#readings.delete(length);
      };
      const { id, term, left } = await reading.lease.catch((error: unknown) => {
        forget();
        throw error;
      });
      const spare = Math.floor(left - (age + ms) / 1000);
      if (spare >= 0) {
        const put = { key: this.#layout.mark(name), value: Buffer.from(String(spare)), lease: id };
        const key = this.#layout.result(name);
        const result =
          value === undefined
            ? remove({ key })
            : { request_put: { key, value: Buffer.from(value), lease: id } };
        const success = [{ request_put: put }, result];
        const { header } = await this.#cluster.call('txn', { success }).catch((error: unknown) => {
          if (isLeaseGone(error)) forget();
          throw error;
        });
        // In a later term the lease has been started afresh, so a new one is a better measure.
        if (Number(header.raft_term) === term || attempt >= 2) return;
      }
      forget();
    }
  }

  async has(name: string): Promise<boolean> {
    const [mark] = (await this.#cluster.call('range', { key: this.#layout.mark(name) })).kvs;
    return mark !== undefined && (await this.#isLive(mark));
  }

  async read(name: string): Promise<{ value?: string } | undefined> {
    const reads = [this.#layout.mark(name), this.#layout.result(name)].map((key) => get({ key }));
    const [mark, result] = (await transact(this.#cluster, reads)).map((read) => rangeOf(read).kvs[0]);
    if (mark === undefined || !(await this.#isLive(mark))) return undefined;
    // 0.1.0 replaces a mark and leaves the result of the one before.
    return result?.mod_revision === mark.mod_revision ? { value: result.value.toString() } : {};
  }

  async remove(name: string): Promise<void> {
    const keys = [this.#layout.mark(name), this.#layout.result(name)];
    await transact(
      this.#cluster,
      keys.map((key) => remove({ key })),
    );
  }

  async *list(prefix: string): AsyncIterable<StoredMark[]> {
    const range = { ...this.#layout.marks(prefix), limit: PAGE };
    for (;;) {
      const { kvs, more } = await this.#cluster.callAny('range', range);
      let times: Promise<number[]> | undefined;
      const readClocks = (): Promise<number[]> => {
        times ??= this.#clocks.read();
        return times;
      };
      const leases = [...new Set(kvs.map(({ lease }) => lease))];
      const left = await Promise.all(leases.map((id) => this.#secondsLeft(id, readClocks)));
      const marks = kvs.map(({ key, value, lease }) => ({
        name: this.#layout.nameOfMark(key),
        remaining: ((left[leases.indexOf(lease)] ?? -Infinity) - Number(value.toString())) * 1000 + 500,
      }));
      yield marks.filter(({ remaining }) => remaining > 0);
      const last = kvs.at(-1);
      if (!more || last === undefined) return;
      range.key = Buffer.from(`${last.key}\0`);
    }
  }

  async #isLive({ key, value, lease }: IKeyValue): Promise<boolean> {
    const left = await this.#secondsLeft(lease, () => this.#clocks.read());
    // No such lease: it has just ended and taken the mark with it, or the leader has yet to apply its grant.
    if (left === undefined) return (await this.#cluster.call('range', { key })).kvs.length > 0;
    return !(left < Number(value.toString()));
  }

  /** The whole seconds that a lease would have left had no election started it afresh. */
  async #secondsLeft(ID: string, readClocks: () => Promise<number[]>): Promise<number | undefined> {
    const [{ TTL, grantedTTL }, { header, kvs }] = await Promise.all([
      this.#cluster.call('leaseTimeToLive', { ID }),
      this.#cluster.call('range', { key: this.#layout.leaseEnd(ID) }),
    ]);
    if (Number(grantedTTL) === 0) return undefined;
    const [term, endsAt] = kvs[0]?.value.toString().split(' ') ?? [];
    const times = endsAt === undefined || term === header.raft_term ? [] : await readClocks();
    return Math.min(Number(TTL), times.length > 0 ? Number(endsAt) - 1 - Math.min(...times) : Infinity);
  }

  #readingOf(length: number): { reading: Reading; age: number } {
    const [from, wallFrom] = [this.#host.now(), Date.now()];
    const last = this.#readings.get(length);
    if (last) {
      const [age, wallAge] = [from - last.from, wallFrom - last.wallFrom];
      if (age < TRUST.ms && Math.abs(age - wallAge) < TRUST.disagreement)
        return { reading: last, age: Math.max(age, wallAge) * DRIFT };
    }
    const lease = last ? last.lease.then((known) => this.#reread(known)) : this.#grant(length);
    const reading = { lease, from, wallFrom };
    this.#readings.set(length, reading);
    return { reading, age: 0 };
  }

  async #grant(length: number): Promise<MarkLease> {
    const { term } = this.#cluster;
    const { ID: id, TTL } = await this.#cluster.call('leaseGrant', { TTL: length });
    const times = await this.#clocks.read();
    if (times.length > 0) {
      const value = Buffer.from(`${term} ${Math.max(...times) + 1 + Number(TTL)}`);
      await this.#cluster.call('put', { key: this.#layout.leaseEnd(id), value, lease: id });
    }
    return { id, term, left: Number(TTL) };
  }

  async #reread({ id, term, left }: MarkLease): Promise<MarkLease> {
    const { header, TTL } = await this.#cluster.call('leaseTimeToLive', { ID: id });
    // Before etcd 3.4.32 and 3.5.14, a leader that has just stepped down gives every lease centuries.
    const ranOn = Number(header.raft_term) === term && Number(TTL) <= left;
    return { id, term, left: ranOn ? Number(TTL) : -1 };
  }
}

/** A tenth and a second more than the mark, rounded up to one of four steps for each doubling. */
function leaseLength(ms: number): number {
  return Math.ceil(2 ** (Math.ceil(4 * Math.log2((ms / 1000) * 1.1 + 1)) / 4));
}
