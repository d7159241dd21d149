import { promisify } from 'node:util';
import { LockError } from '@anylock/core';
import { SilenceTimer, type StoreHost, toError, unreachable } from '@anylock/core/adapter';
import type { ServerSource } from './config.js';
import { type DriverSettings, letProcessExit } from './driver.js';

/** The rows of each statement. On MySQL, one that returns none gives a row with how many it changed. */
export type Results = unknown[][][];

/** A driver's own connection, behind the few calls that we need. */
export interface Wire<Client> {
  readonly client: Client;
  /** Undefined for a socket path. */
  readonly hostName: string | undefined;
  readonly connected: Promise<unknown>;
  query(sql: string): Promise<Results>;
  /** Says goodbye if it can, and destroys the socket without waiting. */
  end(): void;
}

export interface Driver<Client> {
  /** A statement that does nothing. */
  readonly ping: string;
  dial(settings: DriverSettings, onEnd: (error: unknown) => void): Wire<Client>;
  /** Readies a new connection, creates the tables if they are missing, and says which server it reached. */
  prepare(connection: Connection<Client>): Promise<string>;
  /** Readies the connection that stays open through a rest, or ends it if it is of no use on this server. */
  keep?(connection: Connection<Client>): Promise<void>;
  /** Sorts the driver's errors into refusals, outages and passing faults. */
  explain(error: Error): Error;
}

export const hungUp = (): Error => unreachable('the connection was closed');

/** One connection, on which every wait ends: in a silent partition neither driver would ever give up. */
export class Connection<Client> {
  readonly settings: DriverSettings;
  /** On `host.now()`. */
  readonly dialledAt: number;
  /** For how many ms a reply is awaited. Its pool sets this for each use. */
  limit: number;
  readonly #driver: Driver<Client>;
  readonly #wire: Wire<Client>;
  readonly #host: StoreHost;
  readonly #onEnd: () => void;
  readonly #silence = new SilenceTimer(
    () => this.limit,
    (ms) => {
      this.#fellSilent = true;
      this.end(unreachable(`no answer within ${ms} ms`));
    },
  );
  #server: string | undefined;
  #interrupt: ((error: Error) => void) | undefined;
  #alive = true;
  #fellSilent = false;

  constructor(driver: Driver<Client>, settings: DriverSettings, host: StoreHost, onEnd: () => void) {
    this.settings = settings;
    this.dialledAt = host.now();
    this.#driver = driver;
    this.limit = host.timeout;
    this.#host = host;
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

  get hostName(): string | undefined {
    return this.#wire.hostName;
  }

  /** Which server it reached. Undefined until it is prepared. */
  get server(): string | undefined {
    return this.#server;
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** It was ended because a reply did not come within `limit`. */
  get fellSilent(): boolean {
    return this.#fellSilent;
  }

  get idle(): boolean {
    return this.#interrupt === undefined;
  }

  async open(afterCreate: ServerSource['afterCreate']): Promise<void> {
    await this.guard(this.#wire.connected);
    letProcessExit(this.client as object);
    if (afterCreate) await this.guard(promisify(afterCreate)(this.client));
  }

  async prepare(): Promise<this> {
    this.#server = await this.#driver.prepare(this);
    return this;
  }

  query(sql: string): Promise<Results> {
    return this.#alive ? this.guard(this.#wire.query(sql)) : Promise.reject(hungUp());
  }

  /** Waits for something that uses this connection, for as long as the connection lives and `limit` allows. */
  guard<T>(reply: Promise<T>): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      if (this.#alive) {
        this.#interrupt = reject;
        this.#silence.sent();
      } else reject(hungUp());
      reply.then(
        (value) => {
          this.#answered();
          if (this.#alive) this.#host.progress();
          resolve(value);
        },
        (error: unknown) => {
          this.#answered();
          reject(this.#driver.explain(toError(error)));
        },
      );
    });
  }

  end(error?: Error): void {
    if (!this.#alive) return;
    this.#alive = false;
    this.#silence.stop();
    this.#interrupt?.(error ?? hungUp());
    this.#wire.end();
    this.#onEnd();
  }

  #answered(): void {
    this.#interrupt = undefined;
    this.#silence.answered();
  }
}
