import {
  type Answer,
  type Claim,
  chunks,
  decodeName,
  encodeName,
  every,
  type Finding,
  type Lease,
  type LockStore,
  type Request,
  type StoredClaim,
  type StoreHost,
  within,
} from '@anylock/core/adapter';
import type { Config } from './config.js';
import type { Connection } from './connection.js';
import { diagnose } from './diagnose.js';
import type { Acl } from './driver.js';
import { GUARANTEES } from './guarantees.js';
import { Layout, parseClaim, parseQueue, splitPath } from './layout.js';
import { catchUp, TOUCH_PERIOD } from './lease.js';
import { Ledger } from './ledger.js';
import { isMarked, writeMark } from './marks.js';
import { openNamespace, PIPELINE, purgeNamespace } from './namespace.js';
import { NO_NODE, NOT_EMPTY, remove, set, succeeded } from './operations.js';
import { Queues } from './queues.js';
import { type Link, SessionKeeper } from './session.js';
import { removeStrays } from './strays.js';
import { sweep } from './sweep.js';
import { Waiters } from './waiters.js';

/** A connection on which the namespace has been checked. */
interface Ready {
  readonly connection: Connection;
  readonly acl: readonly Acl[];
  readonly ledger: Ledger;
  readonly waiters: Waiters;
  readonly queues: Queues;
}

const SWEEP_PERIOD = { min: 1000, max: 30_000 };
/** How long `close` lets a sweep run on. Where every process is short-lived, nobody else would finish it. */
const SWEEP_GRACE = 200;

/** Claims are ephemeral sequential nodes, and the session is the lease that they share. */
export class ZooKeeperStore implements LockStore {
  readonly guarantees = GUARANTEES;
  /** With the longest names, a batch is about 600 KB. The server drops a request of over 1 MB. */
  readonly batching = { size: 128, inFlight: 2 };
  readonly #config: Config;
  readonly #host: StoreHost;
  readonly #layout: Layout;
  readonly #keeper: SessionKeeper;
  #ledger: Ledger | undefined;
  #ready: Ready | undefined;
  #preparing: Promise<Ready> | undefined;
  #sweeping: Promise<void> | undefined;
  #stopChores: (() => void)[] = [];
  #closed = false;

  constructor(config: Config, host: StoreHost) {
    this.#config = config;
    this.#host = host;
    this.#layout = new Layout(config.chroot, host.namespace);
    this.#keeper = new SessionKeeper(config, host, this.#layout.root, {
      changed: (path, deleted) => this.#onChange(path, deleted),
      hasClaims: () => this.#ledger?.hasClaims ?? false,
      // Each check waits for the next connection, and sets its watches there.
      disconnected: () => host.wakeAll(),
    });
  }

  async open(): Promise<void> {
    const { ttl } = (await this.#use()).connection;
    if (this.#closed || this.#stopChores.length > 0) return;
    const period = Math.min(Math.max(ttl, SWEEP_PERIOD.min), SWEEP_PERIOD.max);
    this.#stopChores = [
      every(ttl * TOUCH_PERIOD, async () => this.#keeper.current?.proof.touch()),
      every(period, () => this.#sweep(period / 2)),
    ];
    void this.#sweep(period / 2);
  }

  async apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    return (await this.#use()).queues.apply(requests);
  }

  async keepAlive(): Promise<Lease> {
    const { session } = await this.#keeper.renew();
    // Not awaited: the renewal of every hold comes after this, and the next round tries again.
    if (this.#ledger?.hasClaims || this.#ledger?.doubtful.size) this.#removeStrays().catch(() => {});
    return session.lease;
  }

  renew(claims: readonly Claim[]): Promise<(Answer | Error)[]> {
    return this.apply(claims.map((claim) => ({ op: 'check', claim })));
  }

  async read(name: string): Promise<StoredClaim[]> {
    const { connection } = await this.#use();
    await catchUp(connection, this.#layout.root);
    return readQueue(connection, this.#layout.queue(name));
  }

  async *list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }> {
    const { connection } = await this.#use();
    await catchUp(connection, this.#layout.root);
    const start = encodeName(prefix);
    const buckets = await Promise.all(this.#layout.queueBuckets.map((bucket) => connection.children(bucket)));
    const nodes = buckets.flat().filter((node) => node.startsWith(start));
    for (const names of chunks(nodes.sort().map(decodeName), PIPELINE)) {
      // The caller may take longer over these than a connection lasts.
      const { connection } = await this.#use();
      yield* await Promise.all(
        names.map(async (name) => ({ name, claims: await readQueue(connection, this.#layout.queue(name)) })),
      );
    }
  }

  async evict(name: string, ids: readonly string[]): Promise<number> {
    const { connection } = await this.#use();
    const queue = this.#layout.queue(name);
    const wanted = new Set(ids);
    const entries = parseQueue(await connection.children(queue)).filter(({ id }) => wanted.has(id));
    const announce = set(splitPath(queue)[0]);
    let count = 0;
    for (const some of chunks(entries, PIPELINE)) {
      const outcomes = await Promise.all(
        some.map(({ node }) => connection.write([remove(`${queue}/${node}`), announce])),
      );
      count += outcomes.filter((outcome) => succeeded(outcome, NO_NODE)).length;
    }
    succeeded(await connection.write([remove(queue)]), NO_NODE, NOT_EMPTY);
    return count;
  }

  async mark(name: string, ms: number): Promise<void> {
    const { connection, acl } = await this.#use();
    await writeMark(connection, this.#layout.mark(name), acl, ms);
  }

  async marked(name: string): Promise<boolean> {
    return isMarked((await this.#use()).connection, this.#layout, name);
  }

  async diagnose(): Promise<Finding[]> {
    const { connection, acl } = await this.#use();
    return diagnose(connection, this.#layout, acl, this.#config.servers.length);
  }

  async purge(): Promise<void> {
    await purgeNamespace((await this.#use()).connection, this.#layout);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const stop of this.#stopChores) stop();
    if (this.#sweeping)
      await within(Math.min(SWEEP_GRACE, this.#host.timeout / 4), this.#sweeping).catch(() => {});
    await this.#keeper.close();
  }

  #use(): Ready | Promise<Ready> {
    if (this.#ready?.connection.isOpen) return this.#ready;
    this.#preparing ??= this.#keeper
      .connect()
      .then((link) => this.#prepare(link))
      .finally(() => {
        this.#preparing = undefined;
      });
    return this.#preparing;
  }

  async #prepare({ session, connection }: Link): Promise<Ready> {
    const acl = await openNamespace(connection, this.#layout, this.#config.credentials.length > 0);
    if (this.#ledger?.session !== session) this.#ledger = new Ledger(session, this.#layout);
    const ledger = this.#ledger;
    const waiters = new Waiters(connection, this.#host);
    const queues = new Queues(connection, acl, ledger, waiters, this.#host);
    // An eviction changes its bucket's data, so these few watches serve any number of holds.
    for (const bucket of this.#layout.queueBuckets) connection.watch(bucket);
    this.#ready = { connection, acl, ledger, waiters, queues };
    return this.#ready;
  }

  #onChange(path: string, deleted: boolean): void {
    if (!this.#layout.queueBuckets.includes(path)) {
      this.#ready?.waiters.changed(path, deleted);
      return;
    }
    // After a purge, the next request sets the namespace up again.
    if (deleted) this.#ready = undefined;
    else this.#keeper.current?.connection.watch(path);
    // Also those with no node yet: the reply to an add may have come in the same packet as this event.
    for (const { claim, queue } of this.#ledger?.all() ?? [])
      if (queue.startsWith(path)) this.#host.wake(claim.id);
  }

  async #removeStrays(): Promise<void> {
    const { connection, ledger, waiters } = await this.#use();
    await removeStrays(connection, ledger, waiters, this.#host);
  }

  #sweep(period: number): Promise<void> {
    const connection = this.#keeper.current?.connection;
    if (connection === undefined) return Promise.resolve();
    // What one sweep misses, the next finds.
    this.#sweeping = sweep(connection, this.#layout, period).catch(() => {});
    return this.#sweeping;
  }
}

async function readQueue(connection: Connection, queue: string): Promise<StoredClaim[]> {
  const claims: StoredClaim[] = [];
  for (const entries of chunks(parseQueue(await connection.children(queue)), PIPELINE)) {
    const nodes = await Promise.all(entries.map(({ node }) => connection.get(`${queue}/${node}`)));
    for (const [index, entry] of entries.entries()) {
      const node = nodes[index];
      if (node) claims.push(parseClaim(entry, node.data));
    }
  }
  return claims;
}
