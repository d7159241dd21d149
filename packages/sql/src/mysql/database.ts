import type { Finding, StoreHost } from '@anylock/core/adapter';
import type { Connection as Client } from 'mysql2';
import { Cluster, type Pool } from '../cluster.js';
import type { ServerSource } from '../config.js';
import { renewalLimit } from '../connection.js';
import {
  type Change,
  type Database,
  type DetailRow,
  type Outcome,
  PAGE,
  type QueueRow,
  type Renewal,
} from '../database.js';
import { MYSQL_GUARANTEES } from '../guarantees.js';
import { EXPIRING_TABLES, purge } from '../layout.js';
import { MysqlDriver } from './connection.js';
import { findingsOf } from './diagnose.js';
import * as sql from './sql.js';

export class MysqlDatabase implements Database {
  readonly guarantees = MYSQL_GUARANTEES;
  readonly batching = { size: 256, inFlight: 2 };
  readonly pushing = false;
  readonly #host: StoreHost;
  readonly #cluster: Cluster<Client>;
  readonly #work: Pool<Client>;
  readonly #renewals: Pool<Client>;

  constructor(source: ServerSource, host: StoreHost) {
    this.#cluster = new Cluster(new MysqlDriver(host.timeout), source, host);
    this.#host = host;
    this.#work = this.#cluster.pool(this.batching.inFlight + 1);
    this.#renewals = this.#cluster.pool(2);
  }

  async open(): Promise<void> {
    await this.#work.query(sql.PING);
  }

  async change(change: Change): Promise<Outcome & { removed: string[] }> {
    const { withdrawals, prune, adds, look } = change;
    const lone = withdrawals.length + prune.length + adds.length === 1 ? withdrawals[0] : undefined;
    const results = await this.#work.query(
      lone ? sql.withdrawOne(lone, look) : sql.change(change, this.#host.ttl),
    );
    const first = withdrawals.length > 0 ? (results[0] ?? []).map(([value]) => value) : [];
    const removed = lone ? (first[0] === 1 ? [lone.id] : []) : first.map(String);
    return { removed, rows: (look.length > 0 ? results.at(-1) : []) as QueueRow[], holdOff: 0 };
  }

  async renew(claims: readonly Renewal[]): Promise<Outcome & { missed: string[] }> {
    const [, rows] = await this.#renewals.query(sql.renew(claims, this.#host.ttl), renewalLimit(this.#host));
    return { missed: [], rows: rows as QueueRow[], holdOff: 0 };
  }

  scan(from: string, to: string): Promise<DetailRow[]> {
    return this.#select(sql.scan(from, to));
  }

  async mark(key: string, ms: number): Promise<void> {
    await this.#work.query(sql.mark(key, ms));
  }

  async marked(key: string): Promise<boolean> {
    return (await this.#select(sql.marked(key))).length > 0;
  }

  /** Also keeps a connection ready for renewals, which could not get one from a server that is full. */
  async sweep(): Promise<boolean> {
    await this.#renewals.query(sql.PING, renewalLimit(this.#host));
    let more = false;
    for (const table of EXPIRING_TABLES) {
      const keys = (await this.#select<[string]>(sql.findLapsed(table))).flat();
      if (keys.length > 0) await this.#work.query(sql.deleteLapsed(table, keys));
      more ||= keys.length === PAGE;
    }
    return more;
  }

  async purge(from: string, to: string): Promise<void> {
    await this.#work.query(purge(from, to));
  }

  async diagnose(): Promise<Finding[]> {
    return findingsOf(Object.fromEntries(await this.#select<[string, string]>(sql.DESCRIBE)));
  }

  close(): Promise<void> {
    return this.#cluster.close();
  }

  async #select<Row>(statement: string): Promise<Row[]> {
    return (await this.#work.query(statement))[0] as Row[];
  }
}
