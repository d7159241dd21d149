import { clientIdOf, countAdmitted, type Finding, type StoreHost } from '@anylock/core/adapter';
import type { Connection as Client } from 'mysql2';
import { BATCHING, Cluster, type Pool } from '../cluster.js';
import type { ServerSource } from '../config.js';
import type { Results } from '../connection.js';
import {
  type Change,
  type Database,
  type DetailRow,
  type MarkRow,
  type NewClaim,
  NO_CHANGE,
  type OnRemoved,
  type Outcome,
  PAGE,
  type Reading,
  type Renewal,
  type Transfer,
  type Turn,
} from '../database.js';
import { Failover, moved } from '../failover.js';
import { MYSQL_GUARANTEES } from '../guarantees.js';
import { EXPIRING_TABLES, nameOf, purge, toStoredClaim } from '../layout.js';
import { MysqlDriver } from './connection.js';
import { findingsOf } from './diagnose.js';
import { HoldOff } from './failover.js';
import * as queueSql from './queue-sql.js';
import { QueueReader, type Seen, senderOn } from './reader.js';
import { Reservation } from './reservation.js';
import * as sql from './sql.js';
import { TurnLock } from './turn-lock.js';

type Changed = Outcome & { removed: string[] };

/** How many claims are read to find the holders. While all of them hold, this many times as many are. */
const FRONT = 8;

export class MysqlDatabase implements Database {
  readonly guarantees = MYSQL_GUARANTEES;
  readonly batching = BATCHING;
  readonly pushing = false;
  readonly failover: Failover;
  readonly #host: StoreHost;
  readonly #holdOff: HoldOff;
  readonly #driver: MysqlDriver;
  readonly #cluster: Cluster<Client>;
  readonly #reader = new QueueReader();
  readonly #reservation: Reservation;
  readonly #turnLock: TurnLock;
  #hasClaimed = false;
  #isBesideRenewals = false;

  constructor(source: ServerSource, host: StoreHost) {
    const probe = (): Promise<unknown> => this.#cluster.probe();
    this.failover = new Failover(host, probe, () => sql.DISOWN);
    this.#holdOff = new HoldOff(host, this.failover);
    this.#driver = new MysqlDriver(host, this.failover, this.#holdOff);
    this.#cluster = new Cluster(this.#driver, source, host);
    this.#reservation = new Reservation(() => host.now());
    this.#turnLock = new TurnLock(this.#cluster.work, host);
    this.#host = host;
  }

  get upgraded(): boolean {
    return this.#driver.tables.upgraded;
  }

  rest(): void {
    const last = this.#holdOff.rest(this.#hasClaimed);
    this.#cluster.rest(last === undefined ? undefined : this.#cluster.work.query(last), true);
  }

  expectRelease(): void {
    this.#cluster.work.readySpare();
  }

  async change(change: Change, onRemoved?: OnRemoved): Promise<Changed> {
    this.#hasClaimed ||= change.adds.length > 0;
    const outcome = await this.#change(change, onRemoved).catch(this.#backOff);
    const tries = outcome.holdOff > 0 ? change.adds.filter(({ queue }) => !queue) : [];
    if (tries.length === 0) return outcome;
    onRemoved?.(outcome.removed);
    // A try must leave nothing behind. A hold-off is too rare to be worth a test in every insert.
    await this.#change({ ...NO_CHANGE, withdrawals: tries });
    const ids = new Set(tries.map(({ id }) => id));
    return { ...outcome, rows: outcome.rows.filter(([, id]) => !ids.has(id)) };
  }

  beginTurn(first: Renewal): Turn | undefined {
    // Vitess would set a connection to the server aside for good.
    if (this.#driver.product === 'vitess' || !this.#turnLock.begin(first)) return undefined;
    return {
      readAfter: async (ahead, sole) => {
        const reading = { look: [first.key], sole, peek: [] };
        const askedAt = this.#host.now();
        const [seen] = await this.failover.leased(() =>
          this.#reader.after([], reading, this.#context(), this.#turnLock.after(ahead)),
        );
        if (!seen.rows.some(([, id]) => clientIdOf(id) === clientIdOf(ahead.first)))
          this.#turnLock.leftSince(askedAt);
        return this.#outcomeOf(seen);
      },
      isFirstAfter: async (ahead) => {
        const askedAt = this.#host.now();
        const [[rows]] = await this.failover.leased(() =>
          this.#turnLock.after(ahead)([], [queueSql.isFirst(first, this.#context())]),
        );
        const answer = rows?.[0]?.[0];
        const isFirst = Number(answer) === 1;
        // Null also shows that the claim ahead has left. A check may have let this one in, and it may have left too.
        if (isFirst || answer === null) this.#turnLock.leftSince(askedAt);
        return isFirst && this.#holdOff.remaining(0) <= 0;
      },
      stop: (admitted) => this.#turnLock.stop(admitted),
    };
  }

  async renew(claims: readonly Renewal[], reading: Reading): Promise<Outcome & { missed: string[] }> {
    const context = this.#context();
    const writes = [queueSql.renew(claims, context)];
    const seen = await this.#reader.after(writes, reading, context, senderOn(this.#cluster.renewals));
    return { missed: [], ...this.#outcomeOf(seen) };
  }

  async transfer(transfer: Transfer): Promise<boolean> {
    this.#hasClaimed = true;
    const results = await this.#query(queueSql.transfer(transfer, this.#context()).join(';'));
    return results.at(-1)?.length === 1;
  }

  scan(from: string, to: string): Promise<DetailRow[]> {
    return this.#select(sql.scan(from, to, this.upgraded));
  }

  async front(key: string, count = FRONT): Promise<DetailRow[]> {
    const rows = await this.#select<DetailRow>(sql.front(key, count, this.upgraded));
    return countAdmitted(rows.map(toStoredClaim)) < count ? rows : this.front(key, count * FRONT);
  }

  async mark(key: string, ms: number, value?: string): Promise<void> {
    await this.#query(sql.mark(key, ms, value));
  }

  async marked(key: string): Promise<boolean> {
    return (await this.#select(sql.readMark(key, false))).length > 0;
  }

  async readMark(key: string): Promise<string | null> {
    return (await this.#select<[string]>(sql.readMark(key, this.upgraded)))[0]?.[0] ?? null;
  }

  async unmark(key: string): Promise<void> {
    await this.#query(sql.unmark(key));
  }

  scanMarks(from: string, to: string): Promise<MarkRow[]> {
    return this.#select(sql.scanMarks(from, to));
  }

  async sweep(): Promise<boolean> {
    await this.#cluster.keepReady();
    const { lapsedBefore } = this.failover;
    let more = false;
    for (const table of EXPIRING_TABLES) {
      const keys = (await this.#select<[string]>(sql.findLapsed(table, lapsedBefore))).flat();
      if (keys.length > 0) await this.#chores.query(sql.deleteLapsed(table, keys, lapsedBefore));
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
    return findingsOf(Object.fromEntries(variables as [string, string][]), this.upgraded);
  }

  close(): Promise<void> {
    const forget = sql.unmark(sql.recordKey(this.#host), sql.holdOffKey(this.#host));
    const last = this.#holdOff.server > 0 ? this.#chores.query(forget) : undefined;
    this.#turnLock.backOff();
    return this.#cluster.close(last);
  }

  async #change(change: Change, onRemoved?: OnRemoved): Promise<Changed> {
    const { withdrawals, prune, adds, look, peek } = change;
    const context = this.#context();
    const send = this.#turnLock.ending(change.leaving) ?? senderOn(this.#poolFor(change));
    const write = (statements: string[], removedBy: (results: Results) => string[]): Promise<Seen> =>
      this.#reader.after(statements, change, context, send, (results) => onRemoved?.(removedBy(results)));
    const [withdrawal] = withdrawals;
    if (withdrawal && withdrawals.length + prune.length + adds.length === 1) {
      const removedBy = (results: Results): string[] => (results[0]?.[0]?.[0] === 1 ? [withdrawal.id] : []);
      const statement = queueSql.withdrawOne(withdrawal, this.#turnLock.lettingGo(change.leaving));
      const seen = await write([statement], removedBy);
      const removed = removedBy(seen.results);
      if (removed.length > 0) this.#reservation.withdrew(withdrawal.key, withdrawal.id);
      return { removed, ...this.#outcomeOf(seen) };
    }

    const isLoneAdd = adds.length === 1 && look.length === 1 && withdrawals.length + peek.length === 0;
    const lone = isLoneAdd ? adds[0] : undefined;
    const reserved = lone && (await this.#addReserved(lone, context));
    if (reserved) return reserved;
    const spare = lone ? this.#reservation.spareFor(lone) : 0;
    const { statements, removedAt } = queueSql.change(change, context, spare);
    const removedBy = (results: Results): string[] =>
      (withdrawal ? (results[removedAt] ?? []) : [])
        .filter(([, live]) => live === 1)
        .map(([id]) => String(id));
    const seen = await write(statements, removedBy);
    const outcome = this.#outcomeOf(seen);
    if (lone && spare > 0) {
      if (seen.whole && outcome.holdOff <= 0) this.#reservation.drew(lone, spare, seen.rows, context.server);
      else this.#reservation.missed();
    }
    return { removed: removedBy(seen.results), ...outcome };
  }

  async #addReserved(add: NewClaim, context: queueSql.Context): Promise<Changed | undefined> {
    const reserved = this.#reservation.take(add, context.server);
    if (reserved === undefined) return undefined;
    const { token, counter } = reserved;
    const [result] = await this.#cluster.work.query(queueSql.addReserved(add, token, counter, context));
    if (result?.[0]?.[0] !== 1) return void this.#reservation.missed();
    const { key, id, permits, capacity, weight } = add;
    const rows: Seen['rows'] = [[key, id, token, permits ?? capacity, context.ttl, weight]];
    return { removed: [], ...this.#outcomeOf({ rows, found: [], holdOff: 0 }) };
  }

  /**
   * A turn has the usual connection for requests, and a provider that only waits should need no third one. So one
   * request at a time may use the connection for renewals, unless a hold may depend on that.
   */
  readonly #chores: Pick<Pool<Client>, 'query'> = {
    query: (packet) => {
      if (!this.#mayJoinRenewals()) return this.#query(packet);
      this.#isBesideRenewals = true;
      return this.#cluster.renewals
        .use((connection) => {
          // It may be stale, and so may the next that is tried.
          connection.limit = this.#host.timeout / 4;
          return connection.query(packet);
        })
        .catch(this.#backOff)
        .finally(() => {
          this.#isBesideRenewals = false;
        });
    },
  };

  #mayJoinRenewals(): boolean {
    return !this.#isBesideRenewals && this.#holdsNothing();
  }

  /** Whether it waits in a turn, and every other claim that it has is behind that. */
  #holdsNothing(): boolean {
    const { waiter } = this.#turnLock;
    if (waiter === undefined) return false;
    const awaited = nameOf(waiter.key);
    return [...this.#host.claims()].every(
      ({ name, token = Infinity }) => name === awaited && token >= waiter.token,
    );
  }

  #query(packet: string): Promise<Results> {
    return this.#cluster.work.query(packet).catch(this.#backOff);
  }

  #poolFor(change: Change): Pick<Pool<Client>, 'query'> {
    if (this.#onlyWaits(change) && this.#mayJoinRenewals()) return this.#chores;
    return change.withdrawals.length > 0 ? this.#cluster.work.urgent : this.#cluster.work;
  }

  #onlyWaits({ adds, peek, look, withdrawals }: Change): boolean {
    const key = this.#turnLock.waiter?.key;
    if (key === undefined || adds.length + peek.length > 0) return false;
    return look.every((each) => each === key) && withdrawals.every((claim) => claim.key === key);
  }

  /** The request may have failed for want of the connection that a turn has. */
  readonly #backOff = (error: unknown): never => {
    if (this.#turnLock.isTaken) this.#turnLock.backOff();
    throw error;
  };

  #context(): queueSql.Context {
    const { namespace, clientId, ttl } = this.#host;
    const { upgraded, failover } = this;
    const { server } = this.#holdOff;
    const { product } = this.#driver;
    return { namespace, clientId, ttl, server, lapsedBefore: failover.lapsedBefore, upgraded, product };
  }

  #outcomeOf({ rows, found, holdOff }: Pick<Seen, 'rows' | 'found' | 'holdOff'>): Outcome {
    if (holdOff === null) {
      this.failover.prove(0)?.catch(() => {});
      throw moved();
    }
    return { rows, found, holdOff: this.#holdOff.remaining(holdOff), holdOffReason: this.#holdOff.reason };
  }

  async #select<Row>(statement: string): Promise<Row[]> {
    return (await this.#chores.query(statement))[0] as Row[];
  }
}
