import { every, type StoreHost } from '@anylock/core/adapter';
import type { Client } from 'pg';
import type { Pool } from '../cluster.js';
import type { Connection } from '../connection.js';
import type { Place } from '../database.js';
import { plain } from '../layout.js';
import { WATCH } from './functions.js';
import { WatchPolicy } from './watch-policy.js';

const TEND_EVERY = 500;
const PING_EVERY = 5000;

/** One for all providers, since a pooler's session may be left listening on it. */
const TRIAL_CHANNEL = 'anylock_trial';

/**
 * Hears of this provider's grants (`id token`) and evictions (`id`) on a channel of its own. In a long line or a fleet it has
 * the server watch a claim instead, and notifications arrive only once that call is over.
 */
export class Watcher {
  readonly policy: WatchPolicy;
  readonly #pool: Pool<Client>;
  readonly #sender: Pool<Client>;
  readonly #host: StoreHost;
  #connection: Connection<Client> | undefined;
  #heardAt = -Infinity;
  #hears: boolean | undefined;
  #stopTending: (() => void) | undefined;
  /** The id of the claim that the server is watching. */
  #watched: string | undefined;

  /** `pool` has one connection, which only this gives out. */
  constructor(pool: Pool<Client>, sender: Pool<Client>, host: StoreHost) {
    this.#pool = pool;
    this.#sender = sender;
    this.#host = host;
    this.policy = new WatchPolicy(host);
  }

  get pushing(): boolean {
    return this.#connection?.alive === true && this.#watched === undefined;
  }

  /** Its connection, if that is open and idle. Notifications wait for as long as the server works on a request there. */
  lend(): Pick<Pool<Client>, 'use'> | undefined {
    return this.pushing && this.#pool.hasFree() ? this.#pool : undefined;
  }

  /** Listens, and says whether that is of any use. `proxied` is asked once there is a connection. */
  async start(proxied: () => boolean): Promise<boolean> {
    this.#hears ??= await this.#pool.use(async (connection) => {
      if (!proxied() || (await this.#hearsTrial(connection))) return true;
      connection.end();
      return false;
    });
    if (!this.#hears) return false;
    await this.#listen();
    this.#stopTending ??= every(TEND_EVERY, async () => {
      if (this.#watched !== undefined) return;
      if (!this.pushing || this.#host.now() - this.#heardAt > PING_EVERY) await this.#listen();
    });
    return true;
  }

  /** True if the server is watching this claim. `ask` makes that call, and says whether the claim is admitted. */
  watch(waiter: Place, ask: (connection: Connection<Client>) => Promise<boolean>): boolean {
    const { id, token } = waiter;
    if (!this.policy.wants(waiter) || !this.pushing) return this.#watched === id;
    this.#watched = id;
    const asking = this.#pool.use((connection) => {
      connection.limit += WATCH.ms;
      return ask(connection);
    });
    asking.then(
      (admitted) => {
        this.#watched = undefined;
        this.#heardAt = this.#host.now();
        if (admitted) this.#grant(id, token);
      },
      () => {
        this.#watched = undefined;
        // It may well fail again, as under a short `statement_timeout`, and each failure costs the connection.
        this.policy.pause();
        this.#host.wake(id);
      },
    );
    return true;
  }

  stop(): void {
    this.#stopTending?.();
    this.#stopTending = undefined;
    this.#connection = undefined;
  }

  /**
   * Listening through a pooler in transaction mode succeeds, and hears nothing. A session of our own gives us another's
   * notification before its next reply. A pooler may do the same by chance, so it must happen twice.
   */
  async #hearsTrial(connection: Connection<Client>): Promise<boolean> {
    const { clientId } = this.#host;
    const senders: number[] = [];
    connection.client.on('notification', ({ channel, payload, processId }) => {
      if (channel === TRIAL_CHANNEL && payload === clientId) senders.push(processId);
    });
    const session = async (statement: string): Promise<number> =>
      Number((await connection.query(`${statement}; SELECT pg_backend_pid()`)).at(-1)?.[0]?.[0]);
    const own = await session(`LISTEN ${TRIAL_CHANNEL}`);
    let hears = true;
    for (let round = 1; hears && round <= 2; round++) {
      await this.#sender.query(`NOTIFY ${TRIAL_CHANNEL}, '${plain(clientId)}'`);
      hears = (await session('SELECT')) === own && senders.length === round && !senders.includes(own);
    }
    await connection.query(`UNLISTEN ${TRIAL_CHANNEL}`);
    return hears;
  }

  /** Listening again does no harm, and shows that the connection is not silently cut. */
  #listen(): Promise<void> {
    return this.#pool.use(async (connection) => {
      const former = this.#connection;
      if (connection !== former)
        connection.client.on('notification', ({ channel, payload = '' }) => {
          if (channel !== TRIAL_CHANNEL) this.#hear(payload);
        });
      await connection.query(`LISTEN "anylock_${plain(this.#host.clientId)}"`);
      this.#connection = connection;
      this.#heardAt = this.#host.now();
      if (former && connection !== former) this.#host.wakeAll();
    });
  }

  #hear(payload: string): void {
    const [id = '', token] = payload.split(' ');
    if (token === undefined) this.#host.evicted(id);
    else this.#grant(id, Number(token));
  }

  #grant(id: string, token: number): void {
    this.policy.granted(id);
    this.#host.grant(id, token);
  }
}
