import { notNow, Patience, type StoreHost, within } from '@anylock/core/adapter';
import { hasExpired, type ServerSource } from './config.js';
import { Connection, type Driver, hungUp, type Results } from './connection.js';
import type { DriverSettings } from './driver.js';
import { isFull } from './failover.js';
import { QuickPool } from './quick-pool.js';
import { SparePolicy } from './spare-policy.js';

type Work<Client, T> = (connection: Connection<Client>) => Promise<T>;

/** For how many ms `close` waits for a last statement. */
const CLOSE_LIMIT = 250;

/** How many calls of `renew` can run side by side. */
const RENEWING = 4;
/** For batches and all else but renewals. */
const WORKING = 3;

/** Each request takes a connection for a round trip, so few can be out. */
export const BATCHING = {
  size: 256,
  inFlight: 2,
  renewing: RENEWING,
  asking: 2 * WORKING,
  byTurn: true,
  overtaking: 2,
};

export interface Pool<Client> {
  /** A failure ends the connection, and with it any transaction that the failure left open. */
  use<T>(work: Work<Client, T>, borrowed?: Connection<Client>): Promise<T>;
  query(sql: string): Promise<Results>;
  /** Takes a connection out of the pool, until it is passed to `use`. */
  borrow(): Promise<Connection<Client>>;
  /** For batches with withdrawals. These go ahead of other requests, and have a spare connection of their own. */
  readonly urgent: Pick<Pool<Client>, 'use' | 'query'>;
  /** Opens that one before it is needed, or keeps it open. With `ping`, the server does not end it as idle either. */
  readySpare(options?: { ping: boolean }): void;
  /**
   * Whether a connection is not in use. One whose request has just failed counts too: what cut it has most likely
   * cut those of other pools as well, so the retry is better off with a new one.
   */
  hasFree(): boolean;
}

/**
 * All of a provider's connections to its one address, whichever server each has reached. Statements go straight
 * to the driver, because knex's time limit cancels nothing, and it copies each failed statement into the error.
 */
export class Cluster<Client> {
  /** One connection for each batch in flight, and one that all else shares: reads, marks, and MySQL's turns. Withdrawals may also use a spare one. */
  readonly work: Pool<Client>;
  readonly renewals: Pool<Client>;
  readonly #driver: Driver<Client>;
  readonly #source: ServerSource;
  readonly #host: StoreHost;
  readonly #sparePolicy: SparePolicy;
  readonly #connections = new Set<Connection<Client>>();
  readonly #pools: QuickPool<Connection<Client>>[] = [];
  /** The pools that have worked since the provider opened or last rested. */
  readonly #started = new Set<unknown>();
  /** Stays open and silent through a rest, only to tell its server if that has been replaced. No pool uses it again. */
  #kept: Connection<Client> | undefined;
  /** The spare one waits until a second connection has been let in, or it could take the place of that for requests. */
  #owesSpare = false;
  #closed = false;

  constructor(driver: Driver<Client>, source: ServerSource, host: StoreHost) {
    this.#driver = driver;
    this.#source = source;
    this.#host = host;
    this.#sparePolicy = new SparePolicy(host);
    this.work = this.pool(WORKING);
    // Core retries a renewal after half of this, on another connection. So a silent one delays nothing, and the
    // late reply of a slow one still counts.
    this.renewals = this.pool(RENEWING + 1, 2 * host.renewTimeout);
  }

  pool(max: number, limit?: number): Pool<Client> {
    const { timeout, now } = this.#host;
    // A renewal brings a limit of its own, so a short ttl need not hurry the other statements.
    const patience = new Patience({ timeout, renewTimeout: timeout });
    const used = new WeakSet<Connection<Client>>();
    const readyAt = new WeakMap<Connection<Client>, number>();
    const onSilence = (): void => {
      patience.silent();
      // What silenced one has most likely silenced the rest, and finding that out costs a wait for each.
      for (const other of this.#connections) if (readyAt.has(other) && other.idle) this.#discard(other);
    };
    const prepare = async (connection: Connection<Client>): Promise<Connection<Client>> => {
      readyAt.set(await connection.prepare(), now());
      return connection;
    };
    const pool = new QuickPool(
      max,
      () => this.#connect(prepare, onSilence),
      (connection) =>
        connection.alive &&
        connection !== this.#kept &&
        !(used.has(connection) && hasExpired(connection.settings)),
      (connection) => this.#discard(connection),
    );
    this.#pools.push(pool);

    const acquire = (inHurry = false): Promise<Connection<Client>> => {
      const turn = pool.acquire(inHurry);
      // A request must not be sent long after core gave it up. But opening may take many steps, each with its own limit.
      return this.#started.has(pool) ? within(timeout, turn.promise, () => turn.abort()) : turn.promise;
    };
    const borrow = async (): Promise<Connection<Client>> => {
      if (this.#closed) throw hungUp();
      return pool.take() ?? acquire();
    };
    const use = async <T>(
      work: Work<Client, T>,
      borrowed?: Connection<Client>,
      inHurry = false,
    ): Promise<T> => {
      if (this.#closed && !borrowed) throw hungUp();
      const askedAt = now();
      const connection = borrowed ?? pool.take() ?? (await acquire(inHurry));
      // One that was there before this request may have gone stale, so it must leave time to try a new one.
      const mayBeStale =
        limit === undefined && (used.has(connection) || Number(readyAt.get(connection)) < askedAt);
      connection.limit = limit ?? (mayBeStale ? patience.limit : timeout);
      const startedAt = now();
      let failure: unknown;
      try {
        const result = await work(connection);
        patience.answered(now() - startedAt);
        used.add(connection);
        this.#started.add(pool);
        return result;
      } catch (error) {
        connection.end();
        failure = error;
      } finally {
        pool.release(connection);
      }
      throw mayBeStale && connection.fellSilent ? await this.#explainSilence(connection.limit) : failure;
    };
    const urgent: Pool<Client>['urgent'] = {
      use: (work) => use(work, undefined, true),
      query: (sql) => urgent.use((connection) => connection.query(sql)),
    };
    const query = (sql: string): Promise<Results> => use((connection) => connection.query(sql));
    const readySpare = ({ ping } = { ping: false }): void => {
      if (this.#closed || this.#host.resting) return;
      const askedAt = now();
      pool.readySpare((spare) =>
        ping && Number(readyAt.get(spare)) < askedAt
          ? use(() => spare.query(this.#driver.ping), spare)
          : pool.release(spare),
      );
    };
    return { use, borrow, urgent, query, readySpare, hasFree: () => pool.hasFree };
  }

  /**
   * Keeps a connection ready for renewals, which could not get one from a server that is full. Far from the server it
   * keeps the spare one too, without waiting for it.
   */
  async keepReady(): Promise<void> {
    await this.#ping();
    if (this.#sparePolicy.needsPing) await this.#ping();
    if (!this.#sparePolicy.keeps) return;
    if (this.#connections.size > 1) this.work.readySpare({ ping: true });
    else this.#owesSpare = true;
  }

  /** Runs `work` on a new connection, and hangs up. By default it lets the driver see where the address leads. */
  probe(work: Work<Client, Results> = (connection) => connection.prepare().then(() => [])): Promise<Results> {
    return this.#connect((connection) => work(connection).finally(() => connection.end()));
  }

  /** Hangs up once `last` is over, so that a server can sleep. Until the provider resumes, nothing is dialled. */
  rest(last?: Promise<unknown>, keepOne = false): void {
    const hangUp = (): void => {
      if (!this.#host.resting) return;
      this.#started.clear();
      this.#owesSpare = false;
      this.#kept = [...this.#connections].find(({ idle, server }) => keepOne && idle && server !== undefined);
      for (const connection of this.#connections) this.#discard(connection);
      for (const pool of this.#pools) pool.putBack();
      if (this.#kept) this.#driver.keep?.(this.#kept).catch(() => {});
    };
    if (last) within(this.#host.timeout / 4, last).then(hangUp, hangUp);
    else hangUp();
  }

  /** `last` takes the provider's ttl off the record. If it fails, the record lapses by itself. */
  async close(last: Promise<unknown> | undefined): Promise<void> {
    // After a rest it has to connect first, and its record would stay for a day.
    const limit = Math.min(this.#started.size === 0 ? Infinity : CLOSE_LIMIT, this.#host.timeout / 4);
    if (last) await within(limit, last).catch(() => {});
    this.#closed = true;
    for (const connection of this.#connections) connection.end();
    await Promise.all(this.#pools.map((pool) => pool.destroy()));
  }

  #ping(): Promise<void> {
    return this.renewals.use(async (connection) => {
      const sentAt = this.#host.now();
      await connection.query(this.#driver.ping);
      this.#sparePolicy.pinged(connection.server, this.#host.now() - sentAt);
    });
  }

  #discard(connection: Connection<Client>): void {
    if (connection !== this.#kept) connection.end();
  }

  /** A statement that waits for a lock is as silent as a dead server. Only if nobody can log in is it an outage. */
  async #explainSilence(ms: number): Promise<Error> {
    await this.probe(async () => []);
    return notNow(
      `The database takes new connections, but left a statement unanswered for ${Math.round(ms)} ms. It may be overloaded, or another session may keep anylock's tables locked.`,
    );
  }

  /** These may come from the application's own functions, whose silence says nothing of the server. */
  #settings(): Promise<DriverSettings> {
    // Less than core waits, so that the cause is known before it gives up.
    const timeout = Math.round(this.#host.timeout * 0.8);
    return new Promise((resolve, reject) => {
      const late = (): void =>
        reject(notNow(`The function for the credentials or connection gave no answer within ${timeout} ms.`));
      within(timeout, this.#source.settings(), late).then(resolve, reject);
    });
  }

  async #connect<T>(first: Work<Client, T>, onSilence?: () => void): Promise<T> {
    if (this.#host.resting) throw hungUp();
    const settings = await this.#settings();
    if (this.#closed || this.#host.resting) throw hungUp();
    const connection = new Connection(this.#driver, settings, this.#host, (): void => {
      this.#connections.delete(connection);
      if (connection.fellSilent) onSilence?.();
    });
    this.#connections.add(connection);
    try {
      await connection.open(this.#source.afterCreate);
      if (this.#owesSpare && this.#sparePolicy.keeps) this.work.readySpare();
      this.#owesSpare = false;
      const result = await first(connection);
      if (connection.server !== undefined) this.#kept?.end();
      return result;
    } catch (error) {
      connection.end();
      // The server may be full, and holds depend on renewals and on new connections.
      for (const pool of this.#pools) pool.forgoSpare();
      if (isFull(error)) this.#sparePolicy.foundFull();
      throw error;
    }
  }
}
