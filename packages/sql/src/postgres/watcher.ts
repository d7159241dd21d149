import { every, type StoreHost } from '@anylock/core/adapter';
import type { Client } from 'pg';
import type { Pool } from '../cluster.js';
import type { Connection } from '../connection.js';
import { plain } from '../layout.js';

const TEND_EVERY = 500;
const PING_EVERY = 5000;

/** Hears of this provider's grants (`id token`) and evictions (`id`) on a channel of its own. */
export class Watcher {
  readonly stop: () => void;
  readonly #pool: Pool<Client>;
  readonly #host: StoreHost;
  #connection: Connection<Client> | undefined;
  #heardAt = -Infinity;

  /** The pool has one connection, which only this uses. */
  constructor(pool: Pool<Client>, host: StoreHost) {
    this.#pool = pool;
    this.#host = host;
    this.stop = every(TEND_EVERY, async () => {
      if (this.#connection && (!this.listening || host.now() - this.#heardAt > PING_EVERY))
        await this.listen();
    });
  }

  get listening(): boolean {
    return this.#connection?.alive === true;
  }

  /** Listening again does no harm, and shows that the connection is not silently cut. */
  listen(): Promise<void> {
    return this.#pool.use(async (connection) => {
      const former = this.#connection;
      if (connection !== former)
        connection.client.on('notification', ({ payload = '' }) => this.#hear(payload));
      await connection.query(`LISTEN "anylock_${plain(this.#host.clientId)}"`);
      this.#connection = connection;
      this.#heardAt = this.#host.now();
      if (former && connection !== former) this.#host.wakeAll();
    });
  }

  #hear(payload: string): void {
    const [id = '', token] = payload.split(' ');
    if (token === undefined) this.#host.evicted(id);
    else this.#host.grant(id, Number(token));
  }
}
