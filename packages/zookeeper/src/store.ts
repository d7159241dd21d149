import {
  type Answer,
  type Claim,
  countAdmitted,
  every,
  type Finding,
  type Lease,
  type LockStore,
  type Request,
  type StoredClaim,
  type StoredMark,
  type StoreHost,
  scheduleSweeps,
  singleFlight,
  twice,
  within,
} from '@anylock/core/adapter';
import { SessionClaims } from './claims.js';
import { Cluster } from './cluster.js';
import type { Config } from './config.js';
import { type Connection, pipelined } from './connection.js';
import { diagnose } from './diagnose.js';
import { NO_NODE, NOT_EMPTY } from './errors.js';
import { GUARANTEES } from './guarantees.js';
import { aliasOf, type Entry, Layout, parseClaim, parseQueue, splitPath } from './layout.js';
import { catchUp, TOUCH_PERIOD } from './lease.js';
import { endMark, liveMark, liveMarks, readMark, writeMark } from './marks.js';
import { isHidden, listNames, openNamespace, purgeNamespace } from './namespace.js';
import { remove, set, succeeded } from './operations.js';
import { type Context, RequestRunner } from './requests.js';
import { removeOrphans, sweep } from './sweep.js';
import { Waiters } from './watcher.js';

/** How long `close` lets a sweep run on. Where every process is short-lived, nobody else would finish it. */
const SWEEP_GRACE = 200;
/** How long a provider may sweep on its way to rest. */
const LAST_SWEEP = 2000;
/** A provider that connects sweeps if nobody has for this long, or for half its ttl. */
const MAX_SWEEP_GAP = 10_000;

/** Claims are ephemeral sequential nodes, and the session is the lease that they share. */
export class ZooKeeperStore implements LockStore {
  readonly guarantees = GUARANTEES;
  /** With the longest names, a batch is about 700 KB. The server drops a request of over 1 MB. */
  readonly batching = { size: 128, inFlight: 2, renewing: 8, byTurn: true, overtaking: 32 };
  readonly weighs = true;
  readonly #config: Config;
  readonly #host: StoreHost;
  readonly #layout: Layout;
  readonly #cluster: Cluster;
  readonly #prepare = singleFlight(() => this.#newContext());
  #claims: SessionClaims | undefined;
  #context: Context | undefined;
  #sweeping: Promise<void> | undefined;
  #stopChores: (() => void)[] = [];
  /** The earliest end of a mark that this provider has set since it last rested. */
  #firstMarkEnd = Infinity;
  #closed = false;

  constructor(config: Config, host: StoreHost) {
    this.#config = config;
    this.#host = host;
    this.#layout = new Layout(config.chroot, host.namespace);
    this.#cluster = new Cluster(config, host, this.#layout.root, {
      changed: (path, deleted) => this.#onChange(path, deleted),
      hasClaims: () => this.#claims?.hasClaims ?? false,
      abandoned: () => {
        for (const { claim } of this.#claims?.all() ?? []) host.evicted(claim.id);
      },
    });
  }

  async open(): Promise<void> {
    const { ttl } = (await twice(async () => this.#use())).claims.session.lease;
    if (this.#closed || this.#host.resting || this.#stopChores.length > 0) return;
    this.#stopChores = [
      every(ttl * TOUCH_PERIOD, async () => this.#cluster.current?.proof.touch()),
      scheduleSweeps(this.#host, (period) => this.#sweep(period / 2)),
    ];
    void this.#sweep(Math.min(ttl / 2, MAX_SWEEP_GAP));
  }

  /** A session needs pings, so a resting provider has none. It has no claims to lose with it. */
  rest(): void {
    for (const stop of this.#stopChores.splice(0)) stop();
    this.#context = undefined;
    this.#claims = undefined;
    // Nobody else may come to sweep the marks that it has left.
    const littered = this.#host.now() > this.#firstMarkEnd;
    this.#firstMarkEnd = Infinity;
    void this.#cluster.hangUp(littered ? within(LAST_SWEEP, this.#sweep(0)).catch(() => {}) : undefined);
  }

  resume(): Promise<void> {
    return this.open();
  }

  apply(requests: readonly Request[]): Promise<(Answer | Error)[]> {
    const run = (context: Context) => new RequestRunner(context).apply(requests);
    const context = this.#use();
    return context instanceof Promise ? context.then(run) : run(context);
  }

  async keepAlive(): Promise<Lease> {
    const { lease } = await twice(() => this.#cluster.renew());
    // Not awaited: the renewal of every hold comes after this, and the next round tries again.
    if (this.#claims?.hasClaims || this.#claims?.doubtful.size)
      Promise.resolve(this.#use())
        .then(removeOrphans)
        .catch(() => {});
    this.#rereadAcl().catch(() => {});
    return lease;
  }

  renew(claims: readonly Claim[]): Promise<(Answer | Error)[]> {
    return this.apply(claims.map((claim) => ({ op: 'check', claim })));
  }

  async read(name: string): Promise<StoredClaim[]> {
    return readQueue((await this.#caughtUp()).connection, this.#layout.queue(name));
  }

  async readFront(name: string): Promise<StoredClaim[]> {
    const { connection, waiters } = await this.#use();
    const queue = this.#layout.queue(name);
    const readAll = async (entries: Entry[]) => {
      const claims = await readClaims(connection, queue, entries);
      return claims.length === entries.length ? claims : undefined;
    };
    const [, found] = await Promise.all([
      catchUp(connection, this.#layout.root),
      waiters.hints.front(queue, readAll),
    ]);
    if ('value' in found) return found.value;
    // In place of a holder that has left since the listing, those behind it are read.
    const front: StoredClaim[] = [];
    for (const rest = parseQueue(found.nodes); ; ) {
      const missing = countAdmitted([...front, ...rest]) - front.length;
      if (missing <= 0) return front;
      front.push(...(await readClaims(connection, queue, rest.splice(0, missing))));
    }
  }

  async *list(prefix: string): AsyncIterable<{ name: string; claims: StoredClaim[] }> {
    for (const names of await this.#names(this.#layout.queueBuckets, prefix)) {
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
    const nodes = new Set(await connection.children(queue));
    const entries = parseQueue([...nodes]).filter(({ id }) => wanted.has(id));
    const announce = set(splitPath(queue)[0]);
    const removed = await pipelined(entries, async ({ key }) =>
      succeeded(await connection.write([remove(`${queue}/${key}`), announce]), NO_NODE),
    );
    // Waiters may watch only these, and their owners may be frozen.
    const aliases = entries.map(({ key }) => aliasOf(key)).filter((alias) => nodes.has(alias));
    await pipelined(aliases, (alias) => connection.write([remove(`${queue}/${alias}`)]));
    succeeded(await connection.write([remove(queue)]), NO_NODE, NOT_EMPTY);
    return removed.filter(Boolean).length;
  }

  async mark(name: string, ms: number, value?: string): Promise<void> {
    const { connection, acl } = await this.#use();
    await writeMark(connection, this.#layout.mark(name), acl, ms, value);
    this.#firstMarkEnd = Math.min(this.#firstMarkEnd, this.#host.now() + ms);
  }

  async marked(name: string): Promise<boolean> {
    return (await liveMark((await this.#use()).connection, this.#layout, name)) !== undefined;
  }

  async readMark(name: string): Promise<{ value?: string } | undefined> {
    return readMark((await this.#use()).connection, this.#layout, name);
  }

  async unmark(name: string): Promise<void> {
    await endMark((await this.#use()).connection, this.#layout.mark(name));
    this.#firstMarkEnd = -Infinity;
  }

  async *listMarks(prefix: string): AsyncIterable<StoredMark[]> {
    for (const names of await this.#names(this.#layout.markBuckets, prefix))
      yield await liveMarks((await this.#use()).connection, this.#layout, names);
  }

  async diagnose(): Promise<Finding[]> {
    const timings = await this.#cluster.timings();
    return diagnose(await this.#caughtUp(), this.#layout.root, this.#config.servers.length, timings);
  }

  async purge(): Promise<void> {
    await purgeNamespace((await this.#caughtUp()).connection, this.#layout);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const stop of this.#stopChores) stop();
    if (this.#sweeping)
      await within(Math.min(SWEEP_GRACE, this.#host.timeout / 4), this.#sweeping).catch(() => {});
    await this.#cluster.close();
  }

  #use(): Context | Promise<Context> {
    return this.#context?.connection.isOpen ? this.#context : this.#prepare();
  }

  /** Reads on its connection show every write that came before this call. */
  async #caughtUp(): Promise<Context> {
    const context = await this.#use();
    await catchUp(context.connection, this.#layout.root);
    return context;
  }

  #names(buckets: readonly string[], prefix: string): Promise<Iterable<string[]>> {
    return twice(async () => listNames((await this.#caughtUp()).connection, buckets, prefix));
  }

  async #newContext(): Promise<Context> {
    const { session, connection } = await this.#cluster.connect();
    const acl = await openNamespace(connection, this.#layout, session.credentials.length > 0);
    this.#host.progress();
    await this.#cluster.refuseSeparateServers(connection);
    await this.#cluster.refuseShortTtl(connection);
    if (this.#cluster.current?.connection !== connection) throw await connection.closed;
    if (this.#claims?.session !== session) this.#claims = new SessionClaims(session, this.#layout);
    const waiters = new Waiters(connection, this.#claims, this.#host);
    // An eviction changes its bucket's data, so these few watches serve any number of holds.
    for (const bucket of this.#layout.queueBuckets) connection.watch(bucket);
    this.#context = {
      connection,
      acl,
      claims: this.#claims,
      waiters,
      layout: this.#layout,
      host: this.#host,
    };
    return this.#context;
  }

  /** No watch reports a new ACL. Without this, new nodes would shut out a user that has been added since. */
  async #rereadAcl(): Promise<void> {
    const context = this.#context;
    const acl = await context?.connection.acl(this.#layout.root);
    if (context && acl && !isHidden(acl)) context.acl = acl;
  }

  #onChange(path: string, deleted: boolean): void {
    if (!this.#layout.queueBuckets.includes(path)) {
      const [queue, key] = splitPath(path);
      this.#context?.waiters.changed(queue, key, deleted);
      return;
    }
    // After a purge, the next request sets the namespace up again.
    if (deleted) this.#context = undefined;
    else this.#cluster.current?.connection.watch(path);
    // Also those with no node yet: the reply to an add may have come in the same packet as this event.
    for (const { claim, queue } of this.#claims?.all() ?? [])
      if (queue.startsWith(path)) this.#host.wake(claim.id);
  }

  async #sweep(gap: number): Promise<void> {
    const connection = this.#cluster.current?.connection;
    // What one sweep misses, the next finds.
    this.#sweeping = connection && sweep(connection, this.#layout, gap).catch(() => {});
    await this.#sweeping;
  }
}

async function readQueue(connection: Connection, queue: string): Promise<StoredClaim[]> {
  return readClaims(connection, queue, parseQueue(await connection.children(queue)));
}

/** Less those that have left. */
async function readClaims(connection: Connection, queue: string, entries: Entry[]): Promise<StoredClaim[]> {
  const claims = await pipelined(entries, async (entry) => {
    const node = await connection.get(`${queue}/${entry.key}`);
    return node ? parseClaim(entry, node.data, node.stat.czxid) : [];
  });
  return claims.flat();
}
