import type { Guarantees } from '@anylock/core';
import type { Finding, StoreHost } from '@anylock/core/adapter';
import type { Client } from 'pg';
import { Cluster, type Pool } from '../cluster.js';
import type { ServerSource } from '../config.js';
import {
  type Change,
  type Database,
  type DetailRow,
  NO_CHANGE,
  type Outcome,
  type QueueRow,
  type Renewal,
} from '../database.js';
import { Failover } from '../failover.js';
import { postgresGuarantees } from '../guarantees.js';
import { PostgresDriver, type PostgresSettings } from './connection.js';
import { findingsOf } from './diagnose.js';
import { PING, type Statements } from './sql.js';
import { Watcher } from './watcher.js';

type Reply = [holdOff: number, ids: string[], rows: QueueRow[] | null];

export class PostgresDatabase implements Database {
  guarantees: Guarantees;
  readonly batching = { size: 256, inFlight: 2 };
  readonly failover: Failover | undefined;
  readonly #host: StoreHost;
  readonly #driver: PostgresDriver;
  readonly #cluster: Cluster<Client>;
  readonly #watcher: Watcher;
  #recorded = false;

  constructor(source: ServerSource, settings: PostgresSettings, host: StoreHost) {
    this.guarantees = postgresGuarantees(false, settings.holdOff);
    this.#host = host;
    if (settings.holdOff)
      this.failover = new Failover(
        host,
        () => this.#cluster.probe(),
        (id) => this.#driver.farewell(id),
      );
    this.#driver = new PostgresDriver(source, settings, host, this.failover);
    this.#cluster = new Cluster(this.#driver, source, host);
    this.#watcher = new Watcher(this.#cluster.pool(1), host);
  }

  get pushing(): boolean {
    return this.#watcher.listening;
  }

  async open(): Promise<void> {
    const pooled = await this.#cluster.work.use(async () => this.#driver.pooled);
    this.guarantees = postgresGuarantees(pooled, this.failover !== undefined);
    if (!pooled) await this.#watcher.listen();
  }

  async change(change: Change): Promise<Outcome & { removed: string[] }> {
    const reply = await this.#call<Reply>((sql) => sql.change(change, this.#lapsedBefore));
    return { ...(await this.#outcome(reply, change.look, this.#cluster.work)), removed: reply[1] };
  }

  async renew(claims: readonly Renewal[]): Promise<Outcome & { missed: string[] }> {
    const reply = await this.#call<Reply>((sql) => sql.renew(claims), this.#cluster.renewals);
    const renewed = new Set(reply[1]);
    const missed = claims.map(({ id }) => id).filter((id) => !renewed.has(id));
    const keys = claims.map(({ key }) => key);
    return { ...(await this.#outcome(reply, keys, this.#cluster.renewals)), missed };
  }

  scan(from: string, to: string): Promise<DetailRow[]> {
    return this.#call((sql) => sql.scan(from, to));
  }

  async mark(key: string, ms: number): Promise<void> {
    await this.#call((sql) => sql.mark(key, ms));
  }

  marked(key: string): Promise<boolean> {
    return this.#call((sql) => sql.marked(key));
  }

  /** Also keeps a connection ready for renewals, which could not get one from a server that is full. */
  async sweep(): Promise<boolean> {
    const [more] = await Promise.all([
      this.#call<boolean>((sql) => sql.sweep(this.#driver.claiming, this.#lapsedBefore)),
      this.#cluster.renewals.query(PING),
    ]);
    this.#recorded = this.failover !== undefined;
    return more;
  }

  async purge(from: string, to: string): Promise<void> {
    await this.#call((sql) => sql.purge(this.#host.namespace, from, to));
  }

  async diagnose(): Promise<Finding[]> {
    return findingsOf(await this.#call((sql) => sql.describe()), this.guarantees);
  }

  close(): Promise<void> {
    this.#watcher.stop();
    // No claim under this ttl is held any more, so it need not lengthen a hold-off.
    return this.#cluster.close(this.#recorded ? this.#call((sql) => sql.forgetTtl()) : undefined);
  }

  get #lapsedBefore(): number {
    return this.failover?.lapsedBefore ?? Infinity;
  }

  /** Reads the queues again if they were too long to come with the reply to a write. */
  async #outcome(reply: Reply, look: readonly string[], pool: Pool<Client>): Promise<Outcome> {
    const [holdOff, , rows] = reply[2]
      ? reply
      : await this.#call<Reply>((sql) => sql.change({ ...NO_CHANGE, look }, -Infinity), pool);
    return { holdOff, holdOffReason: this.#driver.holdOffReason, rows: rows ?? [] };
  }

  #call<T>(statement: (sql: Statements) => string, pool = this.#cluster.work): Promise<T> {
    return pool.use((connection) => this.#driver.call<T>(connection, statement));
  }
}
