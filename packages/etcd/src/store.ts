import {
  type Answer,
  answerWithdrawals,
  type Claim,
  chunks,
  countAdmitted,
  type Finding,
  type Lease,
  type LockStore,
  type Request,
  type StoredClaim,
  type StoredMark,
  type StoreHost,
  singleFlight,
  toError,
  within,
} from '@anylock/core/adapter';
import type { IKeyValue } from 'etcd3';
import { MemberClocks } from './clocks.js';
import { Cluster } from './cluster.js';
import type { EtcdConfig } from './config.js';
import { Countdowns } from './countdowns.js';
import { diagnose } from './diagnose.js';
import { isFull, isLeaseGone } from './errors.js';
import { FarWaiters } from './far-waiters.js';
import { GUARANTEES } from './guarantees.js';
import { KeyPool } from './keys.js';
import { decodeQueue, type Entry, FORMAT, Layout, RANKS, revisionOf } from './layout.js';
import { SharedLease } from './lease.js';
import { Marks } from './marks.js';
import type { WatchEvent } from './messages.js';
import {
  moveLease,
  putEvenIfFull,
  putIfEmpty,
  remove,
  removeEntry,
  transact,
  wasRemoved,
} from './operations.js';
import { Parking } from './parking.js';
import { QueueLengths } from './queue-lengths.js';
import { type Context, Outcome, Transaction } from './requests.js';
import { Shortfalls } from './shortfalls.js';
import { Summaries } from './summaries.js';
import { removeOrphans } from './sweep.js';
import { WatchStream } from './watch-stream.js';
import { NearWaiters, type Waker } from './watcher.js';

const PAGE = 1000;
/** The holders are looked for among the first few claims, and then among so many times more. */
const FRONT = { size: 4, growth: 16 };
/** How long `close` waits to give back a lease that would run out anyway. */
const REVOKE_LIMIT = 250;

/**
 * A claim is a key under its name, attached to the provider's lease. The queue is those keys in order of
 * creation. A batch is one transaction.
 */
export class EtcdStore implements LockStore {
  readonly guarantees = GUARANTEES;
  readonly batching = { size: RANKS, inFlight: 2, renewing: 16, byTurn: true, overtaking: 32 };
  readonly weighs = true;
  readonly #config: EtcdConfig;
  readonly #host: StoreHost;
  readonly #layout: Layout;
  readonly #cluster: Cluster;
  readonly #lease: SharedLease;
  readonly #stream: WatchStream;
  readonly #clocks: MemberClocks;
  readonly #marks: Marks;
  readonly #parking: Parking;
  readonly #context: Context;
  readonly #sweep = singleFlight(async () => {
    this.#context.near.audit();
    this.#context.far.audit();
    this.#context.countdowns.audit();
    this.#context.shortfalls.audit();
    this.#context.summaries.audit();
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
    const admit = (waiter: Entry): void => {
      keys.admit(waiter);
      host.grant(waiter.id, waiter.token);
    };
    const shortfalls = new Shortfalls(layout, host, this.#cluster);
    // A watch wakes a waiter when it needs the queue read, so a count must not answer that check.
    const waker: Waker = {
      knows: (id) => host.knows(id),
      wake(id) {
        shortfalls.forget(id);
        host.wake(id);
      },
    };
    const near = new NearWaiters(this.#stream, layout, waker, admit);
    this.#context = {
      layout,
      keys,
      lease: this.#lease,
      lengths: new QueueLengths(),
      near,
      far: new FarWaiters(this.#stream, this.#cluster, host, near),
      countdowns: new Countdowns(this.#stream, layout, waker, admit),
      shortfalls,
      summaries: new Summaries(layout, host),
    };
    this.#parking = new Parking(this.#cluster, this.#clocks, host, this.#context);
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

  /** A connection that has lain idle may be dead, so none is kept. */
  rest(): void {
    this.#stream.stop();
    this.#lease.abandon();
    this.#cluster.hangUp();
  }

  async resume(): Promise<void> {
    this.#stream.start();
  }

  async apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    this.#context.keys.freeFinished();
    const { answers, parked } = await this.#settle(requests);
    if (parked.length > 0) {
      answerWithdrawals(this.#host, requests, inOrder(requests, answers));
      // If this fails, the next request that meets them does it.
      const freed = await this.#parking.removeOverdue(parked).catch(() => new Set());
      // Core makes a try anew when its claim is gone.
      for (const [claim, answer] of answers)
        if (freed.has(claim.name) && 'state' in answer && answer.state === 'busy')
          answers.set(claim, { state: 'gone' });
    }
    return inOrder(requests, answers);
  }

  async renew(claims: readonly Claim[]): Promise<(Answer | Error)[]> {
    const checks = claims.map((claim): Request => ({ op: 'check', claim }));
    const { answers, toMove, parked } = await this.#settle(checks);
    // This may be the reading that a waiter's checks rely on. Not awaited, so that it delays no renewal.
    if (parked.length > 0) this.#parking.removeOverdue(parked).catch(() => {});
    const lease = this.#lease.current;
    if (toMove.length === 0 || lease === undefined) return inOrder(checks, answers);
    const moves = toMove.map((entry) => moveLease(entry, lease.id));
    await transact(this.#cluster, moves);
    return this.apply(checks);
  }

  async keepAlive(): Promise<Lease> {
    const lease = await this.#lease.keepAlive().catch((error: unknown) => {
      if (!isFull(error) || [...this.#host.claims()].length > 0) throw error;
      // With a full quota etcd grants no lease, and only an add needs one. No claim's time counts from this.
      return { from: this.#host.now(), ttl: this.#host.ttl };
    });
    // Not awaited, so that it delays no renewal. If it fails, the next one makes up for it.
    this.#sweep().catch(() => {});
    return lease;
  }

  async read(name: string): Promise<Entry[]> {
    return this.#live((await this.#cluster.callAny('range', this.#layout.queue(name))).kvs);
  }

  async readFront(name: string): Promise<Entry[]> {
    const range = { ...this.#layout.queue(name), sort_target: 'Create', sort_order: 'Ascend' } as const;
    for (let limit = FRONT.size; ; limit *= FRONT.growth) {
      const { kvs, more } = await this.#cluster.callAny('range', { ...range, limit });
      const found = await this.#live(kvs);
      if (!more) return found;
      // The limit may have cut the claims of the last revision anywhere.
      const cut = Number(kvs.at(-1)?.create_revision);
      const front = found.filter(({ token }) => revisionOf(token) < cut);
      // Where not even a reader with no limit would fit, nobody further back holds.
      if (countAdmitted([...front, { mode: 'shared', permits: undefined }]) <= front.length) return front;
    }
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
        yield { name, claims: await (name === cut ? this.read(name) : this.#live(stored)) };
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
      const results = await transact(this.#cluster, [...some.map(removeEntry), putEvenIfFull(notice)]);
      evicted += results.filter(wasRemoved).length;
    }
    return evicted;
  }

  detach(claim: Claim, parkedId: string, ms: number): Promise<boolean> {
    return this.#parking.detach(claim, parkedId, ms);
  }

  adopt(parkedId: string, claim: Claim): Promise<boolean> {
    return this.#parking.adopt(parkedId, claim);
  }

  mark(name: string, ms: number, value?: string): Promise<void> {
    return this.#marks.set(name, ms, value);
  }

  readMark(name: string): Promise<{ value?: string } | undefined> {
    return this.#marks.read(name);
  }

  unmark(name: string): Promise<void> {
    return this.#marks.remove(name);
  }

  listMarks(prefix: string): AsyncIterable<StoredMark[]> {
    return this.#marks.list(prefix);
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
    this.#context.near.close();
    this.#stream.stop();
    this.#clocks.close();
    if (this.#cluster.connected)
      await within(Math.min(REVOKE_LIMIT, this.#host.timeout / 2), this.#lease.revoke()).catch(() => {});
    this.#cluster.close();
  }

  async #live(stored: readonly IKeyValue[]): Promise<Entry[]> {
    const queue = decodeQueue(stored);
    const overdue = new Set(await this.#parking.overdue(queue));
    return queue.filter((entry) => !overdue.has(entry));
  }

  /** One transaction answers nearly every batch. What it leaves open gets another, which reads more widely. */
  async #settle(requests: readonly Request[]): Promise<Outcome> {
    const outcome = new Outcome();
    const { answers } = outcome;
    await this.#commit(requests, outcome);
    if (answers.size < requests.length) answerWithdrawals(this.#host, requests, inOrder(requests, answers));
    while (answers.size < requests.length) {
      const rest = requests.filter(({ claim }) => !answers.has(claim));
      if (rest.length === 0) break;
      await this.#commit(rest, outcome).catch((error: unknown) => {
        for (const { claim } of rest) answers.set(claim, toError(error));
      });
    }
    return outcome;
  }

  /** etcd turns a transaction down as a whole, before it has any effect, so neither retry here repeats one. */
  async #commit(requests: readonly Request[], outcome: Outcome): Promise<void> {
    const adds = requests.filter(({ op }) => op === 'add');
    for (let attempt = 0; ; attempt++) {
      let leaseId = '';
      try {
        if (adds.length > 0) leaseId = (this.#lease.current ?? (await this.#lease.grant())).id;
        const transaction = new Transaction(this.#context, outcome);
        for (const request of requests) {
          if (request.op === 'add') transaction.add(request, leaseId);
          else transaction[request.op](request);
        }
        const decoy = adds.length > 0 ? this.#layout.evicted : undefined;
        await transaction.run((operations) => transact(this.#cluster, operations, decoy));
        return;
      } catch (error) {
        if (isFull(error) && adds.length > 0) {
          // The claims that are there can still be kept and released.
          for (const { claim } of adds) outcome.answers.set(claim, toError(error));
          const others = requests.filter(({ op }) => op !== 'add');
          return this.#commit(others, outcome);
        }
        if (!isLeaseGone(error) || attempt > 0) throw error;
        this.#lease.lose(leaseId);
      }
    }
  }

  /** No events means that the watch has just been put in place, and notices may have been missed. */
  #wakeEvicted(events: readonly WatchEvent[]): void {
    if (events.length === 0) this.#host.wakeAll();
    for (const { kv } of events) for (const id of kv.value.toString().split(' ')) this.#host.evicted(id);
  }
}

function inOrder(requests: readonly Request[], answers: Outcome['answers']): (Answer | Error)[] {
  return requests.map(({ claim }) => answers.get(claim) ?? new Error('etcd gave too few results'));
}
