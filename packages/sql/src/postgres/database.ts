import type { Guarantees } from '@anylock/core';
import type { Finding, StoreHost } from '@anylock/core/adapter';
import type { Client } from 'pg';
import { BATCHING, Cluster, type Pool } from '../cluster.js';
import type { ServerSource } from '../config.js';
import type { Connection } from '../connection.js';
import {
  type Change,
  type ClaimRef,
  type Database,
  type DetailRow,
  type MarkRow,
  NO_CHANGE,
  type OnRemoved,
  type Outcome,
  type Place,
  type QueueRow,
  type Reading,
  type Renewal,
  type Transfer,
} from '../database.js';
import { Failover } from '../failover.js';
import { postgresGuarantees } from '../guarantees.js';
import { nameOf } from '../layout.js';
import { PostgresDriver, type PostgresSettings } from './connection.js';
import { Crowds } from './crowds.js';
import { findingsOf } from './diagnose.js';
import type { Statements } from './sql.js';
import { FLEET } from './watch-policy.js';
import { Watcher } from './watcher.js';

/** `ids` are those withdrawn, or those that a renewal missed. The renewal of 0.1.0 gives those that it extended. */
type Reply = [
  holdOff: number,
  ids: string[] | null,
  rows: QueueRow[] | null,
  gone?: string[] | null,
  newer?: QueueRow[] | null,
  tokens?: number[] | null,
];

/** The reply to a lone withdrawal, with the claim of this provider's own that it let in. */
type Freed = [live: boolean] | [live: boolean, id: string, token: number];

type Lender = Pick<Pool<Client>, 'use'>;

/** The record of a provider's ttl lasts a minute. Past this many ms it is refreshed before a claim is made. */
const RECORD_AGE = 45_000;

export class PostgresDatabase implements Database {
  guarantees: Guarantees;
  readonly batching = BATCHING;
  readonly failover: Failover | undefined;
  readonly #host: StoreHost;
  readonly #driver: PostgresDriver;
  readonly #cluster: Cluster<Client>;
  readonly #watcher: Watcher;
  readonly #crowds: Crowds;
  /** When this provider's ttl was last put on record, on `host.now()`. */
  #recordedAt: number | undefined;

  constructor(source: ServerSource, settings: PostgresSettings, host: StoreHost) {
    this.guarantees = postgresGuarantees(false, settings.holdOff);
    this.#host = host;
    this.#crowds = new Crowds(() => host.now());
    if (settings.holdOff)
      this.failover = new Failover(
        host,
        () => this.#cluster.probe(),
        (id) => this.#driver.farewell(id),
      );
    this.#driver = new PostgresDriver(source, settings, host, this.failover);
    this.#cluster = new Cluster(this.#driver, source, host);
    this.#watcher = new Watcher(this.#cluster.pool(1), this.#cluster.work, host);
  }

  get pushing(): boolean {
    return this.#watcher.pushing;
  }

  get upgraded(): boolean {
    return this.#driver.upgraded;
  }

  /** Opens its connections side by side, which counts where the server is far away. */
  async open(): Promise<void> {
    const [hears] = await Promise.all([
      this.#watcher.start(() => this.#driver.proxied),
      this.#cluster.work.use(async () => {}),
      this.#cluster.keepReady(),
    ]);
    this.guarantees = postgresGuarantees(!hears, this.failover !== undefined);
  }

  rest(): void {
    this.#watcher.stop();
    this.#driver.hosts.hangUp();
    // Aurora pauses only when no connection is open, and has no old primary that the address could return to.
    const keepOne = this.failover !== undefined && !this.#driver.aurora;
    this.#cluster.rest(this.failover && this.#call((sql) => sql.keepTtl()), keepOne);
  }

  resume(): Promise<void> {
    return this.open();
  }

  watch(waiter: Place): boolean {
    const ask = (connection: Connection<Client>): Promise<boolean> =>
      this.#driver.call(connection, (sql) => sql.watch(waiter));
    const { policy } = this.#watcher;
    if (this.#watcher.pushing && policy.wantsRecount())
      this.#call<number>((sql) => sql.countProviders(FLEET)).then(
        (providers) => policy.counted(providers),
        () => {},
      );
    return this.upgraded && this.#watcher.watch(waiter, ask);
  }

  expectRelease(): void {
    this.#cluster.work.readySpare();
  }

  async change(asked: Change, onRemoved?: OnRemoved): Promise<Outcome & { removed: string[] }> {
    const change = asked.about || asked.look.length === 0 || !this.upgraded ? asked : this.#aboutOwn(asked);
    if (change.adds.length > 0 && this.#recordIsOld()) await this.sweep();
    const { work } = this.#cluster;
    const releases = change.withdrawals.length > 0;
    const reply = await (releases ? this.#forRelease() : work).use((connection) =>
      this.#change(change, connection),
    );
    if (!reply[2]) onRemoved?.(reply[1] ?? []);
    const read = reply[2] ? reply : await this.#readAgain(change, releases ? work.urgent : work);
    return Object.assign(this.#outcome(read, change), { removed: reply[1] ?? [] });
  }

  async withdraw(claim: ClaimRef): Promise<boolean> {
    const reply = await this.#call<Freed>((sql) => sql.free(claim), this.#forRelease());
    if (reply.length === 3) this.#host.grant(reply[1], reply[2]);
    return reply[0];
  }

  async renew(claims: readonly Renewal[], reading: Reading): Promise<Outcome & { missed: string[] }> {
    const { renewals } = this.#cluster;
    const reply = await this.#call<Reply>((sql) => sql.renew(claims, reading), renewals);
    const [, ids, , gone] = reply;
    const missed = gone === undefined ? without(claims, ids) : (ids ?? []);
    const read = reply[2] ? reply : await this.#readAgain(reading, renewals);
    return { ...this.#outcome(read, reading), missed };
  }

  async transfer(transfer: Transfer): Promise<boolean> {
    if (this.#recordIsOld()) await this.sweep();
    return this.#call((sql) => sql.transfer(transfer));
  }

  scan(from: string, to: string): Promise<DetailRow[]> {
    return this.#call((sql) => sql.scan(from, to));
  }

  front(key: string): Promise<DetailRow[]> {
    return this.#call((sql) => sql.front(key));
  }

  async mark(key: string, ms: number, value?: string): Promise<void> {
    await this.#call((sql) => sql.mark(key, ms, value));
  }

  readMark(key: string): Promise<string | null> {
    return this.#call((sql) => sql.readMark(key));
  }

  async unmark(key: string): Promise<void> {
    await this.#call((sql) => sql.unmark(key));
  }

  scanMarks(from: string, to: string): Promise<MarkRow[]> {
    return this.#call((sql) => sql.scanMarks(from, to));
  }

  marked(key: string): Promise<boolean> {
    return this.#call((sql) => sql.marked(key));
  }

  async sweep(): Promise<boolean> {
    const sentAt = this.#host.now();
    this.#crowds.clear();
    const most = this.guarantees.wake === 'push' ? FLEET : 0;
    const [[more, providers]] = await Promise.all([
      this.#call<[boolean, number]>((sql) => sql.sweep(this.#driver.claiming, this.#lapsedBefore(), most)),
      this.#cluster.keepReady(),
    ]);
    this.#watcher.policy.counted(providers);
    if (this.failover) this.#recordedAt = sentAt;
    // Only a new connection sees that the tables have been upgraded, and nothing else opens one.
    else if (!this.upgraded) this.#cluster.probe().catch(() => {});
    return more;
  }

  async purge(from: string, to: string): Promise<void> {
    await this.#call((sql) => sql.purge(this.#host.namespace, from, to));
  }

  async diagnose(): Promise<Finding[]> {
    return findingsOf(await this.#call((sql) => sql.describe()), this.guarantees);
  }

  async close(): Promise<void> {
    // No claim under this ttl is held any more, so it need not lengthen a hold-off. Nobody works under a detached
    // claim, and its adopter has a record of its own.
    const last = this.#recordedAt === undefined ? undefined : this.#call((sql) => sql.forgetTtl());
    await this.#cluster.close(last);
    this.#watcher.stop();
    this.#driver.hosts.hangUp();
  }

  /** To open a connection takes several round trips, so the one that listens stands in while no other is free. */
  #forRelease(): Lender {
    const { work } = this.#cluster;
    return work.hasFree() ? work.urgent : (this.#watcher.lend() ?? work.urgent);
  }

  /** The rows of the reply are null if the queues must be read again. */
  async #change(change: Change, connection: Connection<Client>): Promise<Reply> {
    const { server } = connection;
    const crowds = this.upgraded ? this.#crowds.joinedBy(change, server) : [];
    const reply = await this.#driver.call<Reply | number>(connection, (sql) =>
      sql.change(change, this.#lapsedBefore(), crowds),
    );
    if (typeof reply === 'number') return [0, null, this.#queuesOf(change, [reply])];
    const [holdOff, ids, read, gone, newer, tokens] = reply;
    if (tokens) return [holdOff, ids, this.#queuesOf(change, tokens), gone];
    const joined =
      crowds.length === 0 ? [] : holdOff === 0 && newer && this.#crowds.complete(crowds, newer, change);
    const rows = read && joined ? [...read, ...joined] : null;
    if (rows) this.#crowds.note(rows, server);
    else if (!joined) this.#crowds.clear();
    return [holdOff, ids, rows, gone];
  }

  /** Where the names had no claims, the adds are all that their queues hold. */
  #queuesOf({ adds }: Change, tokens: readonly number[]): QueueRow[] {
    const { ttl } = this.#host;
    return adds.map(({ key, id, permits, capacity, weight }, index) => {
      return [key, id, tokens[index] as number, permits ?? capacity, ttl, weight];
    });
  }

  /** A poll is for this provider's own claims, so the rest of each queue can be folded. */
  #aboutOwn(change: Change): Change {
    const keys = new Map(change.look.map((key) => [nameOf(key), key]));
    const leaving = new Set(change.withdrawals.map(({ id }) => id));
    const own = [...this.#host.claims()].flatMap(({ name, id, token }) => {
      const key = keys.get(name);
      return key === undefined || token === undefined || leaving.has(id) ? [] : { key, id };
    });
    const all = [...own, ...change.adds];
    return { ...change, about: all.map(({ id }) => id), aboutKeys: all.map(({ key }) => key) };
  }

  /** As after the process was frozen. */
  #recordIsOld(): boolean {
    return this.#recordedAt !== undefined && this.#host.now() - this.#recordedAt > RECORD_AGE;
  }

  #lapsedBefore(): number {
    return this.failover?.lapsedBefore ?? Infinity;
  }

  /** For queues that were too long to come with the reply to a write. */
  #readAgain({ look, about, aboutKeys, peek }: Reading, pool: Lender): Promise<Reply> {
    return this.#call((sql) => sql.change({ ...NO_CHANGE, look, about, aboutKeys, peek }, -Infinity), pool);
  }

  #outcome([holdOff, , rows, gone]: Reply, { peek }: Reading): Outcome {
    const found = gone === undefined || peek.length === 0 ? undefined : without(peek, gone);
    return { holdOff, holdOffReason: this.#driver.holdOffReason, rows: rows ?? [], found };
  }

  #call<T>(statement: (sql: Statements) => string, pool: Lender = this.#cluster.work): Promise<T> {
    return pool.use((connection) => this.#driver.call<T>(connection, statement));
  }
}

function without(claims: readonly Renewal[], ids: readonly string[] | null): string[] {
  const left = new Set(ids);
  return claims.map(({ id }) => id).filter((id) => !left.has(id));
}
