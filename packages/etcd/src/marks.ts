import type { StoreHost } from '@anylock/core/adapter';
import type { Cluster } from './cluster.js';
import { isLeaseGone } from './errors.js';
import type { Layout } from './layout.js';

/** How much faster than ours the server's clock may run. */
const DRIFT = 1.001;

interface MarkLease {
  readonly granted: Promise<{ ID: string; TTL: string }>;
  /** When it was asked for, on both clocks: the monotonic one stands still while the host is suspended. */
  readonly from: number;
  readonly wallFrom: number;
}

/**
 * Done-marks. Marks of about the same length share a lease that outlasts them all, and that nobody renews.
 * A mark's value is the number of seconds that the lease will have left when the mark ends.
 */
export class Marks {
  readonly #cluster: Cluster;
  readonly #host: StoreHost;
  readonly #layout: Layout;
  /** The newest lease of each length. */
  readonly #leases = new Map<number, MarkLease>();

  constructor(cluster: Cluster, host: StoreHost, layout: Layout) {
    this.#cluster = cluster;
    this.#host = host;
    this.#layout = layout;
  }

  async set(name: string, ms: number): Promise<void> {
    const seconds = leaseLength(ms);
    let lease = this.#leases.get(seconds);
    if (lease === undefined || this.#age(lease) + ms > seconds * 1000) {
      const times = { from: this.#host.now(), wallFrom: Date.now() };
      lease = { ...times, granted: this.#cluster.call('leaseGrant', { TTL: seconds }) };
      this.#leases.set(seconds, lease);
    }
    // The mark counts from this call, however long the grant takes.
    const age = this.#age(lease);
    const forget = (): void => {
      if (this.#leases.get(seconds) === lease) this.#leases.delete(seconds);
    };
    const { ID, TTL } = await lease.granted.catch((error: unknown) => {
      forget();
      throw error;
    });
    const value = Buffer.from(String(Math.floor(Number(TTL) - (age + ms) / 1000)));
    await this.#cluster.call('put', { key: this.#layout.mark(name), value, lease: ID }).catch((error) => {
      if (isLeaseGone(error)) forget();
      throw error;
    });
  }

  async has(name: string): Promise<boolean> {
    const [mark] = (await this.#cluster.call('range', { key: this.#layout.mark(name) })).kvs;
    if (mark === undefined) return false;
    const { TTL } = await this.#cluster.call('leaseTimeToLive', { ID: mark.lease });
    return Number(TTL) >= Number(mark.value.toString());
  }

  #age({ from, wallFrom }: MarkLease): number {
    return Math.max(this.#host.now() - from, Date.now() - wallFrom) * DRIFT;
  }
}

/** A tenth and a second more than the mark, rounded up to one of four steps for each doubling. */
function leaseLength(ms: number): number {
  return Math.ceil(2 ** (Math.ceil(4 * Math.log2((ms / 1000) * 1.1 + 1)) / 4));
}
