import {
  type Answer,
  type Claim,
  chunks,
  type Finding,
  type Lease,
  type LockStore,
  type Request,
  type StoredClaim,
  type StoreHost,
  toError,
  within,
} from '@anylock/core/adapter';
import type { IEvent, IKeyValue, IRequestOp } from 'etcd3';
import { type Answers, Batch, type BatchContext } from './batch.js';
import type { EtcdConfig } from './config.js';
import { Connection } from './connection.js';
import { diagnose } from './diagnose.js';
import { isFull, isLeaseGone } from './failures.js';
import { GUARANTEES } from './guarantees.js';
import { decodeQueue, type Entry, FORMAT, Layout, RANKS, revisionOf } from './layout.js';
import { SharedLease } from './lease.js';
import { Lookout } from './lookout.js';
import { Marks } from './marks.js';
import { get, moveLease, putIfEmpty, remove, removeIfCreatedAt, transact, wasRemoved } from './operations.js';
import { Seats } from './seats.js';
import { Watches } from './watches.js';

const PAGE = 1000;
/** How long `close` waits to give back a lease that would run out anyway. */
const REVOKE_LIMIT = 250;

/**
 * A claim is a key under its name, attached to the provider's lease. The queue is those keys in order of
 * creation. A batch is one transaction.
 */
export class EtcdStore implements LockStore {
  readonly guarantees = GUARANTEES;
  readonly batching = { size: RANKS, inFlight: 2 };
  readonly #config: EtcdConfig;
  readonly #host: StoreHost;
  readonly #layout: Layout;
  readonly #connection: Connection;
  readonly #lease: SharedLease;
  readonly #seats: Seats;
  readonly #watches: Watches;
  readonly #lookout: Lookout;
  readonly #marks: Marks;
  readonly #context: BatchContext;
  #sweeping = false;

  constructor(config: EtcdConfig, host: StoreHost) {
    this.#config = config;
    this.#host = host;
    this.#layout = new Layout(host.namespace);
    this.#connection = new Connection(config, host, this.#layout.root);
    this.#lease = new SharedLease(this.#connection, host, this.#layout);
    this.#seats = new Seats(host, this.#layout);
    this.#marks = new Marks(this.#connection, host, this.#layout);
    this.#watches = new Watches(this.#connection, this.#layout.format);
    this.#watches.add({ key: this.#layout.evicted }, (events) => this.#wakeEvicted(events));
    this.#lookout = new Lookout(this.#watches, host, this.#layout, (claim, token) => {
      this.#seats.admit(claim, token);
      host.grant(claim.id, token);
    });
    this.#context = {
      layout: this.#layout,
      seats: this.#seats,
      lease: this.#lease,
      lookout: this.#lookout,
    };
  }

  /** The format is checked with the lease, which core asks for next. */
  async open(): Promise<void> {
    const key = this.#layout.format;
    // Read first, since a write needs a right that a mere look at the locks does not.
    if ((await this.#connection.callAny('range', { key })).kvs.length === 0) {
      const value = Buffer.from(String(FORMAT));
      await this.#connection.callAny('txn', { success: [putIfEmpty({ key }, { key, value })] });
    }
    this.#watches.start();
  }

  async apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    this.#seats.tidy();
    const answers: Answers = new Map();
    await this.#commit(requests, answers, true);
    const rest = requests.filter(({ claim }) => !answers.has(claim));
    if (rest.length > 0) {
      await this.#commit(rest, answers, false).catch((error: unknown) => {
        for (const { claim } of rest) answers.set(claim, toError(error));
      });
    }
    return inOrder(requests, answers);
  }

  async renew(claims: readonly Claim[]): Promise<(Answer | Error)[]> {
    const checks = claims.map((claim): Request => ({ op: 'check', claim }));
    const answers: Answers = new Map();
    const stranded = await this.#commit(checks, answers, true);
    const lease = this.#lease.current;
    if (stranded.length === 0 || lease === undefined) return inOrder(checks, answers);
    const moves = stranded.map(({ key, token, leaseId }) =>
      moveLease(Buffer.from(key), revisionOf(token), leaseId, lease.id),
    );
    await transact(this.#connection, moves);
    return this.apply(checks);
  }

  async keepAlive(): Promise<Lease> {
    const lease = await this.#lease.keepAlive();
    // Not awaited, so that it delays no renewal. If it fails, the next one makes up for it.
    if (!this.#sweeping) this.#sweep(lease.id).catch(() => {});
    return lease;
  }

  async read(name: string): Promise<Entry[]> {
    return decodeQueue((await this.#connection.callAny('range', this.#layout.queue(name))).kvs);
  }

  async *list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }> {
    const range = { ...this.#layout.queues(prefix), limit: PAGE };
    for (;;) {
      const { kvs, more } = await this.#connection.callAny('range', range);
      const byName = new Map<string, IKeyValue[]>();
      for (const stored of kvs) {
        const name = this.#layout.nameOf(stored.key);
        const queue = byName.get(name) ?? [];
        if (queue.push(stored) === 1) byName.set(name, queue);
      }
      // A page may end in the middle of a queue.
      const cut = more ? [...byName.keys()].at(-1) : undefined;
      for (const [name, stored] of byName)
        yield { name, claims: name === cut ? await this.read(name) : decodeQueue(stored) };
      if (cut === undefined) return;
      range.key = this.#layout.queue(cut).range_end;
    }
  }

  async evict(name: string, ids: readonly string[]): Promise<number> {
    const wanted = new Set(ids);
    const victims = (await this.read(name)).filter(({ id }) => wanted.has(id));
    let evicted = 0;
    for (const some of chunks(victims, RANKS)) {
      const notice = { key: this.#layout.evicted, value: Buffer.from(some.map(({ id }) => id).join(' ')) };
      const results = await transact(this.#connection, [...some.map(removeEntry), { request_put: notice }]);
      evicted += results.filter(wasRemoved).length;
    }
    return evicted;
  }

  mark(name: string, ms: number): Promise<void> {
    return this.#marks.set(name, ms);
  }

  marked(name: string): Promise<boolean> {
    return this.#marks.has(name);
  }

  diagnose(): Promise<Finding[]> {
    return diagnose(this.#connection, this.#config, this.#layout.format);
  }

  async purge(): Promise<void> {
    await transact(this.#connection, this.#layout.everything().map(remove));
  }

  async close(): Promise<void> {
    this.#lookout.close();
    this.#watches.close();
    if (this.#connection.connected)
      await within(Math.min(REVOKE_LIMIT, this.#host.timeout / 2), this.#lease.revoke()).catch(() => {});
    this.#connection.close();
  }

  /**
   * Returns the claims that it found on an earlier lease. etcd turns a transaction down as a whole, before it has
   * any effect, so neither retry here repeats one.
   */
  async #commit(requests: readonly Request[], answers: Answers, screen: boolean): Promise<Entry[]> {
    const adds = requests.filter(({ op }) => op === 'add');
    for (let attempt = 0; ; attempt++) {
      let leaseId = '';
      try {
        if (adds.length > 0) leaseId = (this.#lease.current ?? (await this.#lease.grant())).id;
        const batch = new Batch(this.#context, answers);
        for (const request of requests) {
          if (request.op === 'add') batch.add(request, leaseId, screen);
          else batch[request.op](request);
        }
        const decoy = adds.length > 0 ? this.#layout.evicted : undefined;
        await batch.run((operations) => transact(this.#connection, operations, decoy));
        return batch.stranded;
      } catch (error) {
        if (isFull(error) && adds.length > 0) {
          // The claims that are there can still be kept and released.
          for (const { claim } of adds) answers.set(claim, toError(error));
          return this.#commit(
            requests.filter(({ op }) => op !== 'add'),
            answers,
            screen,
          );
        }
        if (!isLeaseGone(error) || attempt > 0) throw error;
        this.#lease.lose(leaseId);
      }
    }
  }

  /** An add that lands after its own withdrawal would otherwise live for as long as the lease. */
  async #sweep(leaseId: string): Promise<void> {
    this.#sweeping = true;
    try {
      const { keys } = await this.#connection.call('leaseTimeToLive', { ID: leaseId, keys: true });
      const seated = this.#seats.audit();
      const strays = keys.filter((key) => !seated.has(key.toString()));
      for (const some of chunks(strays, RANKS)) {
        const results = await transact(
          this.#connection,
          some.map((key) => get({ key })),
        );
        const entries = decodeQueue(results.flatMap((result) => result.response_range.kvs));
        const orphans = entries.filter((entry) => entry.leaseId === leaseId && !this.#host.knows(entry.id));
        if (orphans.length > 0) await transact(this.#connection, orphans.map(removeEntry));
      }
    } finally {
      this.#sweeping = false;
    }
  }

  /** No events means that the watch has just been put in place, and notices may have been missed. */
  #wakeEvicted(events: readonly IEvent[]): void {
    if (events.length === 0) this.#host.wakeAll();
    for (const { kv } of events) for (const id of kv.value.toString().split(' ')) this.#host.evicted(id);
  }
}

function inOrder(requests: readonly Request[], answers: Answers): (Answer | Error)[] {
  return requests.map(({ claim }) => answers.get(claim) ?? new Error('etcd gave too few results'));
}

function removeEntry({ key, token }: Entry): IRequestOp {
  return removeIfCreatedAt(Buffer.from(key), revisionOf(token));
}
