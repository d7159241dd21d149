import type { Guarantees } from '@anylock/core';
import type { Finding, StoreHost } from '@anylock/core/adapter';
import type { Client } from 'pg';
import { Cluster, type Pool } from '../cluster.js';
import type { ServerSource } from '../config.js';
import { renewalLimit } from '../connection.js';
import {
  type Change,
  type Database,
  type DetailRow,
  NO_CHANGE,
  type Outcome,
  type QueueRow,
  type Renewal,
} from '../database.js';
import { postgresGuarantees } from '../guarantees.js';
import { PostgresDriver } from './connection.js';
import { findingsOf } from './diagnose.js';
import * as sql from './sql.js';
import { Watcher } from './watcher.js';

type Reply = [holdOff: number, ids: string[], rows: QueueRow[] | null];

export class PostgresDatabase implements Database {
  guarantees: Guarantees;
  readonly batching = { size: 256, inFlight: 2 };
  readonly #host: StoreHost;
  readonly #holdOff: boolean;
  readonly #caller: string;
  readonly #driver: PostgresDriver;
  readonly #cluster: Cluster<Client>;
  readonly #work: Pool<Client>;
  readonly #renewals: Pool<Client>;
  readonly #watcher: Watcher;

  constructor(source: ServerSource, holdOff: boolean, host: StoreHost) {
    this.guarantees = postgresGuarantees(false, holdOff);
    this.#host = host;
    this.#holdOff = holdOff;
    this.#caller = sql.caller(holdOff ? host.namespace : undefined, host.ttl);
    this.#driver = new PostgresDriver(host.timeout, source.searchPath);
    this.#cluster = new Cluster(this.#driver, source, host);
    this.#work = this.#cluster.pool(this.batching.inFlight + 1);
    this.#renewals = this.#cluster.pool(2);
    this.#watcher = new Watcher(this.#cluster.pool(1), host);
  }

  get pushing(): boolean {
    return this.#watcher.listening;
  }

  async open(): Promise<void> {
    const pooled = await this.#work.use((connection) => this.#driver.isPooled(connection));
    this.guarantees = postgresGuarantees(pooled, this.#holdOff);
    if (!pooled) await this.#watcher.start();
  }

  async change(change: Change): Promise<Outcome & { removed: string[] }> {
    const [holdOff, removed, rows] = await this.#call<Reply>(sql.change(this.#caller, change));
    return rows ? { holdOff, removed, rows } : { ...(await this.#look(this.#work, change.look)), removed };
  }

  async renew(claims: readonly Renewal[]): Promise<Outcome & { missed: string[] }> {
    const limit = renewalLimit(this.#host);
    const [holdOff, ids, rows] = await this.#call<Reply>(
      sql.renew(this.#caller, claims),
      this.#renewals,
      limit,
    );
    const renewed = new Set(ids);
    const missed = claims.map(({ id }) => id).filter((id) => !renewed.has(id));
    const keys = claims.map(({ key }) => key);
    return rows ? { holdOff, rows, missed } : { ...(await this.#look(this.#renewals, keys, limit)), missed };
  }

  scan(from: string, to: string): Promise<DetailRow[]> {
    return this.#call(sql.scan(from, to));
  }

  async mark(key: string, ms: number): Promise<void> {
    await this.#call(sql.mark(key, ms));
  }

  marked(key: string): Promise<boolean> {
    return this.#call(sql.marked(key));
  }

  /** Also keeps a connection ready for renewals, which could not get one from a server that is full. */
  async sweep(): Promise<boolean> {
    const [more] = await Promise.all([
      this.#call<boolean>(sql.sweep(this.#caller)),
      this.#renewals.query(sql.PING, renewalLimit(this.#host)),
    ]);
    return more;
  }

  async purge(from: string, to: string): Promise<void> {
    await this.#call(sql.purge(this.#host.namespace, from, to));
  }

  async diagnose(): Promise<Finding[]> {
    return findingsOf(await this.#call(sql.DESCRIBE), this.guarantees);
  }

  close(): Promise<void> {
    this.#watcher.stop();
    return this.#cluster.close();
  }

  /** For queues that were too long to come with the reply to a write. */
  async #look(pool: Pool<Client>, look: readonly string[], limit?: number): Promise<Outcome> {
    const statement = sql.change(this.#caller, { ...NO_CHANGE, look });
    const [holdOff, , rows] = await this.#call<Reply>(statement, pool, limit);
    return { holdOff, rows: rows ?? [] };
  }

  #call<T>(statements: string, pool = this.#work, limit?: number): Promise<T> {
    return pool.use((connection) => this.#driver.call<T>(connection, statements, limit));
  }
}
