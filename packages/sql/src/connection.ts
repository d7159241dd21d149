import { promisify } from 'node:util';
import { LockError } from '@anylock/core';
import { type StoreHost, toError, unreachable, within } from '@anylock/core/adapter';
import type { Knex } from 'knex';
import type { DriverSettings, ServerSource } from './config.js';
import { loadKnexClient } from './driver.js';

/** The rows of each statement. On MySQL, one that returns none gives a row with how many it changed. */
export type Results = unknown[][][];

/** A driver's own connection, behind the few calls that we need. */
export interface Wire<Client> {
  readonly client: Client;
  readonly connected: Promise<unknown>;
  query(sql: string): Promise<Results>;
  /** Says goodbye if it can, and destroys the socket without waiting. */
  end(): void;
}

export interface Driver<Client> {
  dial(settings: DriverSettings, onEnd: (error: unknown) => void): Wire<Client>;
  /** Readies a new connection: its session, and the schema if that is missing. */
  prepare(connection: Connection<Client>): Promise<void>;
  /** Sorts the driver's errors into refusals, outages and passing faults. */
  explain(error: Error): Error;
}

/**
 * How long a renewal may keep its connection. Core retries after half of this, on the pool's second
 * connection, so a silent one delays nothing and the late reply of a slow one still counts.
 */
export function renewalLimit(host: StoreHost): number {
  return 2 * host.renewTimeout;
}

/** One connection, on which every wait ends: in a silent partition neither driver would ever give up. */
export class Connection<Client> {
  readonly #driver: Driver<Client>;
  readonly #wire: Wire<Client>;
  readonly #timeout: number;
  readonly #onEnd: (silent: boolean) => void;
  #interrupt: ((error: Error) => void) | undefined;
  #alive = true;

  constructor(
    driver: Driver<Client>,
    settings: DriverSettings,
    timeout: number,
    onEnd: (silent: boolean) => void,
  ) {
    this.#driver = driver;
    this.#timeout = timeout;
    this.#onEnd = onEnd;
    try {
      this.#wire = driver.dial(settings, (error) => this.end(driver.explain(toError(error))));
    } catch (cause) {
      const message = `The driver rejects these connection settings: ${toError(cause).message}`;
      throw cause instanceof LockError ? cause : new LockError('LOCK_INVALID', message, { cause });
    }
  }

  get client(): Client {
    return this.#wire.client;
  }

  get alive(): boolean {
    return this.#alive;
  }

  get idle(): boolean {
    return this.#interrupt === undefined;
  }

  async open(): Promise<void> {
    await this.guard(this.#wire.connected);
  }

  query(sql: string, limit?: number): Promise<Results> {
    if (!this.#alive) return Promise.reject(unreachable('the connection was closed'));
    return this.guard(this.#wire.query(sql), limit);
  }

  /** Waits for something that uses this connection, for as long as the connection lives and `limit` allows. */
  guard<T>(reply: Promise<T>, limit: number = this.#timeout): Promise<T> {
    const outcome = new Promise<T>((resolve, reject) => {
      this.#interrupt = reject;
      reply.then(resolve, (error: unknown) => reject(this.#driver.explain(toError(error))));
    });
    return within(limit, outcome, () => this.end(undefined, true)).finally(() => {
      this.#interrupt = undefined;
    });
  }

  end(error?: Error, silent = false): void {
    if (!this.#alive) return;
    this.#alive = false;
    this.#interrupt?.(error ?? unreachable('the connection was closed'));
    this.#wire.end();
    this.#onEnd(silent);
  }
}

/**
 * A knex pool of our own connections. Statements go straight to the driver, because knex's time limit
 * cancels nothing, and it copies each failed statement into the error.
 */
export class Pool<Client> {
  readonly #knex: Knex.Client;
  readonly #driver: Driver<Client>;
  readonly #source: ServerSource;
  readonly #host: StoreHost;
  readonly #connections = new Set<Connection<Client>>();
  #closed = false;

  constructor(driver: Driver<Client>, source: ServerSource, host: StoreHost, max: number) {
    this.#driver = driver;
    this.#source = source;
    this.#host = host;
    const quiet = (): void => {};
    const config = {
      client: source.dialect,
      // A copy, since knex takes `expirationChecker` out of it.
      connection: async () => ({ ...(await source.settings()) }),
      acquireConnectionTimeout: host.timeout,
      pool: { min: 0, max, createTimeoutMillis: host.timeout, createRetryIntervalMillis: 20 },
      log: { warn: quiet, error: quiet, deprecate: quiet, debug: quiet },
    };
    const knex = new (loadKnexClient())(config as Knex.Config);
    this.#knex = Object.assign(knex, {
      acquireRawConnection: () => this.#connect(knex.connectionSettings as DriverSettings),
      destroyRawConnection: async (connection: Connection<Client>) => connection.end(),
      validateConnection: (connection: Connection<Client>) => connection.alive,
    });
    knex.initializePool();
  }

  query(sql: string, limit?: number): Promise<Results> {
    return this.use((connection) => connection.query(sql, limit));
  }

  /** A failure ends the connection, and with it any transaction that the failure left open. */
  async use<T>(work: (connection: Connection<Client>) => Promise<T>): Promise<T> {
    if (this.#closed) throw unreachable('the connection was closed');
    const { pool } = this.#knex;
    const connection: Connection<Client> = await this.#knex.acquireConnection().catch((error: unknown) => {
      const late = toError(error).name === 'KnexTimeoutError';
      throw late ? unreachable(`no connection within ${this.#host.timeout} ms`) : error;
    });
    try {
      return await work(connection);
    } catch (error) {
      connection.end();
      throw error;
    } finally {
      pool?.release(connection);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const connection of this.#connections) connection.end();
    await this.#knex.destroy(undefined);
  }

  async #connect(settings: DriverSettings): Promise<Connection<Client>> {
    if (this.#closed) throw unreachable('the connection was closed');
    const connection: Connection<Client> = new Connection(
      this.#driver,
      settings,
      this.#host.timeout,
      (silent) => {
        this.#connections.delete(connection);
        // What silenced one has most likely silenced the rest, and finding that out costs a wait for each.
        if (silent) for (const other of this.#connections) if (other.idle) other.end();
      },
    );
    this.#connections.add(connection);
    try {
      await connection.open();
      const { afterCreate } = this.#source;
      if (afterCreate) await connection.guard(promisify(afterCreate)(connection.client));
      await this.#driver.prepare(connection);
      return connection;
    } catch (error) {
      connection.end();
      throw error;
    }
  }
}
