import type { Finding, StoreHost } from '@anylock/core/adapter';
import type { Connection as Client } from 'mysql2';
import { Cluster } from '../cluster.js';
import type { ServerSource } from '../config.js';
import {
  type Change,
  type Database,
  type DetailRow,
  NO_CHANGE,
  type Outcome,
  PAGE,
  type QueueRow,
  type Renewal,
} from '../database.js';
import { Failover, moved } from '../failover.js';
import { MYSQL_GUARANTEES } from '../guarantees.js';
import { EXPIRING_TABLES, purge } from '../layout.js';
import { MysqlDriver } from './connection.js';
import { findingsOf } from './diagnose.js';
import { HoldOff } from './failover.js';
import * as sql from './sql.js';

export class MysqlDatabase implements Database {
  readonly guarantees = MYSQL_GUARANTEES;
  readonly batching = { size: 256, inFlight: 2 };
  readonly pushing = false;
  readonly failover: Failover;
  readonly #host: StoreHost;
  readonly #holdOff: HoldOff;
  readonly #cluster: Cluster<Client>;

  constructor(source: ServerSource, host: StoreHost) {
    const probe = (): Promise<unknown> => this.#cluster.probe();
    this.failover = new Failover(host, probe, () => sql.DISOWN);
    this.#holdOff = new HoldOff(host, this.failover);
    const driver = new MysqlDriver(host, this.failover, this.#holdOff);
    this.#cluster = new Cluster(driver, source, host);
    this.#host = host;
  }

  async change(change: Change): Promise<Outcome & { removed: string[] }> {
    const outcome = await this.#change(change);
    const tries = outcome.holdOff > 0 ? change.adds.filter(({ queue }) => !queue) : [];
    if (tries.length === 0) return outcome;
    // A try must leave nothing behind. A hold-off is too rare to be worth a test in every insert.
    await this.#change({ ...NO_CHANGE, withdrawals: tries });
    const ids = new Set(tries.map(({ id }) => id));
    return { ...outcome, rows: outcome.rows.filter(([, id]) => !ids.has(id)) };
  }

  async renew(claims: readonly Renewal[]): Promise<Outcome & { missed: string[] }> {
    const [, rows] = await this.#cluster.renewals.query(sql.renew(claims, this.#context()));
    return { missed: [], ...this.#outcomeOf(rows) };
  }

  scan(from: string, to: string): Promise<DetailRow[]> {
    return this.#select(sql.scan(from, to));
  }

  async mark(key: string, ms: number): Promise<void> {
    await this.#cluster.work.query(sql.mark(key, ms));
  }

  async marked(key: string): Promise<boolean> {
    return (await this.#select(sql.marked(key))).length > 0;
  }

  /** Also keeps a connection ready for renewals, which could not get one from a server that is full. */
  async sweep(): Promise<boolean> {
    await this.#cluster.renewals.query(sql.PING);
    const { lapsedBefore } = this.failover;
    let more = false;
    for (const table of EXPIRING_TABLES) {
      const keys = (await this.#select<[string]>(sql.findLapsed(table, lapsedBefore))).flat();
      if (keys.length > 0) await this.#cluster.work.query(sql.deleteLapsed(table, keys, lapsedBefore));
      more ||= keys.length === PAGE;
    }
    return more;
  }

  async purge(from: string, to: string): Promise<void> {
    await this.#cluster.work.query(`${purge(from, to)};${sql.purgeRecords(this.#host.namespace)}`);
  }

  async diagnose(): Promise<Finding[]> {
    // On a connection of its own, which a read-only server does not refuse.
    const [variables] = await this.#cluster.probe((connection) => connection.query(sql.DESCRIBE));
    return findingsOf(Object.fromEntries(variables as [string, string][]));
  }

  close(): Promise<void> {
    const forget = sql.unmark(sql.recordKey(this.#host), sql.holdOffKey(this.#host));
    return this.#cluster.close(this.#holdOff.server > 0 ? this.#cluster.work.query(forget) : undefined);
  }

  async #change(change: Change): Promise<Outcome & { removed: string[] }> {
    const { withdrawals, prune, adds, look } = change;
    const lone = withdrawals.length + prune.length + adds.length === 1 ? withdrawals[0] : undefined;
    const context = this.#context();
    const results = await this.#cluster.work.query(
      lone ? sql.withdrawOne(lone, look, context) : sql.change(change, context),
    );
    const first = withdrawals.length > 0 ? (results[0] ?? []).map(([value]) => value) : [];
    const removed = lone ? (first[0] === 1 ? [lone.id] : []) : first.map(String);
    return { removed, ...this.#outcomeOf(look.length > 0 ? results.at(-1) : []) };
  }

  #context(): sql.Context {
    const { namespace, ttl } = this.#host;
    return { namespace, ttl, server: this.#holdOff.server, lapsedBefore: this.failover.lapsedBefore };
  }

  #outcomeOf(rows: unknown[][] = []): Outcome {
    const [[, , , , , marked = 0] = []] = rows;
    if (marked === null) {
      this.failover.prove(0)?.catch(() => {});
      throw moved();
    }
    const holdOff = this.#holdOff.remaining(Number(marked));
    return {
      rows: rows.map((row) => row.slice(0, 5)) as QueueRow[],
      holdOff,
      holdOffReason: this.#holdOff.reason,
    };
  }

  async #select<Row>(statement: string): Promise<Row[]> {
    return (await this.#cluster.work.query(statement))[0] as Row[];
  }
}
