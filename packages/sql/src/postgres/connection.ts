import type { StoreHost } from '@anylock/core/adapter';
import type { Client } from 'pg';
import type { ServerSource } from '../config.js';
import type { Connection, Driver, Wire } from '../connection.js';
import { type DriverSettings, processIdOf } from '../driver.js';
import { type Failover, moved } from '../failover.js';
import { checkTables } from '../layout.js';
import { explain, readOnly } from './errors.js';
import {
  type Arrival,
  arrive,
  dropStaleSession,
  farewell,
  READ_SESSION,
  reportMove,
  settleOrigin,
} from './failover.js';
import { Hosts } from './hosts.js';
import { ownSettings, setUp } from './setup.js';
import { lastingPreamble, preamble, Statements } from './sql.js';

export interface PostgresSettings {
  readonly holdOff: boolean;
  readonly schema: string | undefined;
}

/** After how many ms an owner whose upgrade of the tables failed tries again. Each try may delay others. */
const UPGRADE_AGAIN = 10_000;

/** Lets the lack of a table, a function or their schema pass. */
function unlessMissing(error: Error & { code?: string }): undefined {
  const { code } = (error.cause ?? error) as typeof error;
  if (code !== '42P01' && code !== '42883' && code !== '3F000') throw error;
}

export class PostgresDriver implements Driver<Client> {
  readonly ping = 'SELECT 1';
  readonly hosts: Hosts;
  readonly #source: ServerSource;
  readonly #settings: PostgresSettings;
  readonly #host: StoreHost;
  readonly #failover: Failover | undefined;
  /** The connections whose sessions are our own, with the time limit that each has been set up for. */
  readonly #limits = new WeakMap<Connection<Client>, number | undefined>();
  #sql: Statements | undefined;
  #upgradeAt = Infinity;
  /** Until one connection has found the tables, the others wait for it. */
  #first: Promise<string> | undefined;
  /** Behind a pooler the session has whatever role another client has set. */
  #setRole = '';
  /** What the latest connection reached, and when it was dialled, on `host.now()`. */
  #latest: (Arrival & { dialledAt: number }) | undefined;
  /** Only behind a pooler: the session by which we last came to a server, and when that began. */
  #youngest: { server: string; since: number } | undefined;

  constructor(source: ServerSource, settings: PostgresSettings, host: StoreHost, failover?: Failover) {
    this.#failover = failover;
    this.#source = source;
    this.#settings = settings;
    this.#host = host;
    this.hosts = new Hosts(host, () => this.#latest !== undefined);
  }

  /** Poolers make up the process id that they give their clients. So do some proxies that pool nothing. */
  get proxied(): boolean {
    return this.#youngest !== undefined;
  }

  get upgraded(): boolean {
    return this.#sql?.outdated === false;
  }

  get aurora(): boolean {
    return this.#latest?.history?.startsWith('aurora') === true;
  }

  get holdOffReason(): string {
    return this.#latest?.copied
      ? 'has tables that were restored or copied from elsewhere'
      : 'has failed over';
  }

  get claiming(): boolean {
    return !this.#host.claims()[Symbol.iterator]().next().done;
  }

  dial(settings: DriverSettings, onEnd: (error: unknown) => void): Wire<Client> {
    return this.hosts.dial(settings, onEnd);
  }

  /** For a connection that is prepared. */
  call<T>(connection: Connection<Client>, statement: (sql: Statements) => string): Promise<T> {
    return this.#call(connection, statement(this.#sql as Statements), connection.server);
  }

  async prepare(connection: Connection<Client>): Promise<string> {
    if (this.#latest === undefined && this.#first === undefined) {
      this.#first = this.#prepare(connection).finally(() => {
        this.#first = undefined;
      });
      return this.#first;
    }
    await this.#first;
    return this.#prepare(connection);
  }

  /** On every connection, since it may lead to another server, which may even have missed the tables. */
  async #prepare(connection: Connection<Client>): Promise<string> {
    const { holdOff } = this.#settings;
    let [sql, arrival] = await this.#reach(connection);
    const { server } = arrival;
    const first = (statements: string): Promise<Arrival> =>
      this.#call(connection, statements + arrive(sql, holdOff), server);
    if (arrival.readOnly) throw readOnly(this.#latest !== undefined);
    checkTables(Number(arrival.format));
    if (arrival.pid === processIdOf(connection.client)) {
      this.#youngest = undefined;
      this.#limits.set(connection, undefined);
    } else if (!this.#youngest) this.#met(...(await this.#call<[string, number]>(connection, READ_SESSION)));
    if (arrival.history === null) arrival = await first(settleOrigin(sql));
    const proof = this.#failover?.met(connection, server, arrival.clock);
    this.#sql = sql;
    const before = this.#latest;
    if (before && before.history !== arrival.history)
      arrival = await first(reportMove(sql, this.#host.now() - before.dialledAt, this.claiming));
    if (before && before.promoted !== arrival.promoted) this.#failover?.foundHoldOff();
    proof?.reached(connection.dialledAt);

    this.#latest = { ...arrival, dialledAt: connection.dialledAt };
    return server;
  }

  farewell(server: string): string {
    return farewell(this.#sql as Statements, server);
  }

  explain(error: Error): Error {
    return explain(error, this.#latest !== undefined);
  }

  /** Keeps to the tables that it has found, for as long as they are there. */
  async #reach(connection: Connection<Client>): Promise<[Statements, Arrival]> {
    const { holdOff, schema } = this.#settings;
    const call = <T>(statements: string): Promise<T> => this.#call(connection, statements);
    const known = this.#sql;
    const arrival = known && (await call<Arrival>(arrive(known, holdOff)).catch(unlessMissing));
    const upgradeDue = this.#host.now() > this.#upgradeAt;
    if (known && arrival?.format && arrival.outdated === known.outdated && !upgradeDue)
      return [known, arrival];
    this.#upgradeAt = Infinity;
    const { hooked, setRole } = await ownSettings(connection, call, this.#source);
    this.#setRole = setRole;
    const find = async (emptied: boolean): Promise<[Statements, Arrival]> => {
      const tables = await setUp(connection, call, this.#source, schema, hooked, emptied);
      if (tables.outdated && tables.owned) this.#upgradeAt = this.#host.now() + UPGRADE_AGAIN;
      const sql = new Statements(tables.schema, tables.outdated, holdOff, this.#host);
      return [sql, await call(arrive(sql, holdOff))];
    };
    const reached = await find(false);
    // A dump of the schema alone, or a TRUNCATE of every table, leaves out the row that the script writes.
    return reached[1].format === null ? find(true) : reached;
  }

  #met(server: string, age: number): void {
    const since = this.#host.now() - age;
    if (since > (this.#youngest?.since ?? -Infinity)) this.#youngest = { server, since };
  }

  /** A failure would undo these settings, but it also ends the connection. */
  #setUpSession(connection: Connection<Client>, limit: number): string {
    if (this.#limits.get(connection) === limit) return '';
    this.#limits.set(connection, limit);
    return lastingPreamble(limit);
  }

  /** Runs statements as one transaction, and returns the JSON value that the last one gives. */
  async #call<T>(connection: Connection<Client>, statements: string, server?: string): Promise<T> {
    const youngest = this.#youngest;
    const guard = youngest ? dropStaleSession(youngest.server, this.#host.now() - youngest.since) : '';
    const isOwnSession = connection.server !== undefined && !youngest && this.#limits.has(connection);
    const limit = Math.min(this.#host.timeout, connection.limit);
    const before = isOwnSession
      ? this.#setUpSession(connection, limit)
      : preamble(limit) + guard + this.#setRole;
    const results = await connection.query(before + statements);
    if (youngest) {
      // The preamble has two statements, and the guard answers in its second.
      const [reached, age] = results[3]?.[0] ?? [];
      if (age !== null) this.#met(String(reached), Number(age));
      if (reached !== (server ?? reached)) throw moved();
    }
    return JSON.parse(String(results.at(-1)?.[0]?.[0]));
  }
}
