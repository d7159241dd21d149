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
  singleFlight,
  toError,
  within,
} from '@anylock/core/adapter';
import type { IEvent, IKeyValue } from 'etcd3';
import { MemberClocks } from './clocks.js';
import { Cluster } from './cluster.js';
import type { EtcdConfig } from './config.js';
import { diagnose } from './diagnose.js';
import { isFull, isLeaseGone } from './errors.js';
import { GUARANTEES } from './guarantees.js';
import { KeyPool } from './keys.js';
import { decodeQueue, type Entry, FORMAT, Layout, RANKS } from './layout.js';
import { SharedLease } from './lease.js';
import { Marks } from './marks.js';
import { moveLease, putIfEmpty, remove, removeEntry, transact, wasRemoved } from './operations.js';
import { type Answers, type Context, Transaction } from './requests.js';
import { removeOrphans } from './sweep.js';
import { WatchStream } from './watch-stream.js';
import { watchQueues } from './watcher.js';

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
  readonly #cluster: Cluster;
  readonly #lease: SharedLease;
  readonly #stream: WatchStream;
  readonly #clocks: MemberClocks;
  readonly #marks: Marks;
  readonly #context: Context;
  readonly #sweep = singleFlight(async () => {
    const lease = this.#lease.current;
    if (lease) await removeOrphans(this.#cluster, lease.id, this.#context.keys, this.#host);
  });

  constructor(config: EtcdConfig, host: StoreHost) {
    const layout = new Layout(host.namespace);
    this.#config = config;
    this.#host = host;
    this.#layout = layout;
    this.#cluster = new Cluster(config, host);
    this.#lease = new SharedLease(this.#cluster, host, layout);
    this.#clocks = new MemberClocks(config, host.timeout / 4);
    this.#marks = new Marks(this.#cluster, this.#clocks, host, layout);
    this.#stream = new WatchStream(this.#cluster, layout.format);
    this.#stream.add({ key: layout.evicted }, (events) => this.#wakeEvicted(events));
    const keys = new KeyPool(host, layout);
    const watcher = watchQueues(this.#stream, layout, host, (waiter) => {
      keys.admit(waiter);
      host.grant(waiter.id, waiter.token);
    });
    this.#context = { layout, keys, lease: this.#lease, watcher };
  }

  /** The format is checked with the lease, which core asks for next. */
  async open(): Promise<void> {
    const key = this.#layout.format;
    // Read first, since a write needs a right that a mere look at the locks does not.
    if ((await this.#cluster.callAny('range', { key })).kvs.length === 0) {
      const value = Buffer.from(String(FORMAT));
      await this.#cluster.callAny('txn', { success: [putIfEmpty({ key }, { key, value })] });
    }
    this.#stream.start();
  }

  async apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    this.#context.keys.freeFinished();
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
    const toMove = await this.#commit(checks, answers, true);
    const lease = this.#lease.current;
    if (toMove.length === 0 || lease === undefined) return inOrder(checks, answers);
    const moves = toMove.map((entry) => moveLease(entry, lease.id));
    await transact(this.#cluster, moves);
    return this.apply(checks);
  }

  async keepAlive(): Promise<Lease> {
    const lease = await this.#lease.keepAlive();
    // Not awaited, so that it delays no renewal. If it fails, the next one makes up for it.
    this.#sweep().catch(() => {});
    return lease;
  }

  async read(name: string): Promise<Entry[]> {
    return decodeQueue((await this.#cluster.callAny('range', this.#layout.queue(name))).kvs);
  }

  async *list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }> {
    const range = { ...this.#layout.queues(prefix), limit: PAGE };
    for (;;) {
      const { kvs, more } = await this.#cluster.callAny('range', range);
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
      const results = await transact(this.#cluster, [...some.map(removeEntry), { request_put: notice }]);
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
    return diagnose(this.#cluster, this.#clocks, this.#config, this.#layout.format);
  }

  async purge(): Promise<void> {
    await transact(this.#cluster, this.#layout.everything().map(remove));
  }

  async close(): Promise<void> {
    this.#context.watcher.close();
    this.#stream.close();
    this.#clocks.close();
    if (this.#cluster.connected)
      await within(Math.min(REVOKE_LIMIT, this.#host.timeout / 2), this.#lease.revoke()).catch(() => {});
    this.#cluster.close();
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
        const transaction = new Transaction(this.#context, answers);
        for (const request of requests) {
          if (request.op === 'add') transaction.add(request, leaseId, screen);
          else transaction[request.op](request);
        }
        const decoy = adds.length > 0 ? this.#layout.evicted : undefined;
        await transaction.run((operations) => transact(this.#cluster, operations, decoy));
        return transaction.toMove;
      } catch (error) {
        if (isFull(error) && adds.length > 0) {
          // The claims that are there can still be kept and released.
          for (const { claim } of adds) answers.set(claim, toError(error));
          const others = requests.filter(({ op }) => op !== 'add');
          return this.#commit(others, answers, screen);
        }
        if (!isLeaseGone(error) || attempt > 0) throw error;
        this.#lease.lose(leaseId);
      }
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
