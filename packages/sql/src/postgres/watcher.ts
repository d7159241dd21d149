import { every, type StoreHost } from '@anylock/core/adapter';
import type { Client } from 'pg';
import type { Pool } from '../cluster.js';
import type { Connection } from '../connection.js';
import * as sql from './sql.js';

const TEND_EVERY = 500;
const PING_EVERY = 5000;

/** Hears of this provider's grants (`id token`) and evictions (`id`) on a channel of its own. */
export class Watcher {
  readonly stop: () => void;
  readonly #pool: Pool<Client>;
  readonly #host: StoreHost;
  #connection: Connection<Client> | undefined;
  #heardAt = -Infinity;
  #started = false;

  /** The pool has one connection, which only this uses. */
  constructor(pool: Pool<Client>, host: StoreHost) {
    this.#pool = pool;
    this.#host = host;
    this.stop = every(TEND_EVERY, async () => {
      if (this.#started && (!this.listening || host.now() - this.#heardAt > PING_EVERY)) await this.#tend();
    });
  }

  get listening(): boolean {
    return this.#connection?.alive === true;
  }

  async start(): Promise<void> {
    await this.#tend();
    this.#started = true;
  }

  /** Listening again does no harm, and shows that the connection is not silently cut. */
  #tend(): Promise<void> {
    return this.#pool.use(async (connection) => {
      const fresh = connection !== this.#connection;
      if (fresh) connection.client.on('notification', ({ payload = '' }) => this.#hear(payload));
      await connection.query(sql.listen(this.#host.clientId));
      this.#connection = connection;
      this.#heardAt = this.#host.now();
      if (fresh && this.#started) this.#host.wakeAll();
    });
  }

  #hear(payload: string): void {
    const [id = '', token] = payload.split(' ');
    if (token === undefined) this.#host.evicted(id);
    else this.#host.grant(id, Number(token));
  }
}
