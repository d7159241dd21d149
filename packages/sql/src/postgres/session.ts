import { toError } from '@anylock/core/adapter';
import type { Client } from 'pg';
import { hungUp, type Results } from '../connection.js';
import {
  type DriverSettings,
  letProcessExit,
  loadPg,
  removeQueryTimeout,
  socketOf,
  textQuery,
  watchChannelBinding,
} from '../driver.js';
import { lacksTls, otherServer, unbound } from './errors.js';
import type { Route } from './routes.js';

/** A client of pg on one host. Nothing here has a time limit: whoever waits for it calls `end`. */
export class Session {
  /** Told when the session breaks. */
  onError: ((error: unknown) => void) | undefined;
  readonly #fallback: DriverSettings | undefined;
  readonly #mustBind: boolean;
  #client: Client;
  #ended = false;

  /** Throws if pg rejects the settings. */
  constructor([settings, fallback]: Route) {
    this.#fallback = fallback;
    this.#mustBind = settings.mustBind === true;
    this.#client = this.#create(settings);
  }

  get client(): Client {
    return this.#client;
  }

  async logIn(): Promise<void> {
    try {
      await this.#connect();
    } catch (cause) {
      const error = toError(cause);
      // A bad certificate or password is final.
      const turnedDown = lacksTls(error) || /pg_hba/.test(error.message);
      if (this.#fallback === undefined || !turnedDown) throw error;
      if (this.#ended) throw hungUp();
      this.#hangUp();
      this.#client = this.#create(this.#fallback);
      await this.#connect();
    }
  }

  query(text: string): Promise<Results> {
    return new Promise((resolve, reject) => {
      this.#client.query(textQuery(text, (error, results) => (error ? reject(error) : resolve(results))));
    });
  }

  end(): void {
    if (!this.#ended) this.#hangUp();
    this.#ended = true;
  }

  #create(settings: DriverSettings): Client {
    const client = new (loadPg().Client)({
      fallback_application_name: 'anylock',
      ...settings,
      connectionTimeoutMillis: 0,
      // In that mode pg refuses a `textQuery`.
      pipeline: false,
    });
    removeQueryTimeout(client);
    return client.on('error', (error) => client === this.#client && this.onError?.(error));
  }

  #connect(): Promise<unknown> {
    const client = this.#client;
    return new Promise((resolve, reject) => {
      socketOf(client).prependOnceListener('data', (data: Buffer) => {
        const error = otherServer(data);
        if (error === undefined) return;
        reject(error);
        // pg reads this next, and would throw where nobody can catch it if it passed for a request to log in.
        data[0] = 0;
      });
      if (this.#mustBind)
        watchChannelBinding(client, () => {
          reject(unbound());
          socketOf(client).destroy();
        });
      client.connect().then(resolve, reject);
      letProcessExit(client);
    });
  }

  #hangUp(): void {
    this.#client.end().catch(() => {});
    socketOf(this.#client).destroy();
  }
}
