import type { StoreHost } from '@anylock/core/adapter';
import type { Connection as Client } from 'mysql2';
import type { Pool } from '../cluster.js';
import { type Connection, hungUp, type Results } from '../connection.js';
import type { Renewal, TurnAhead } from '../database.js';
import { text } from '../layout.js';
import { awaitWrite } from './queue-sql.js';
import { type Sender, senderOn } from './reader.js';

/** The longest wait on the server, in ms. MySQL takes whole seconds only. */
const BLOCK = 1000;
/** For how many ms a holder keeps its turn. After that the next in line polls, and so sees an eviction soon. */
const LINGER = 250;
/** For how many ms waiters poll after a turn has gone wrong. */
const BACK_OFF = 60_000;

/**
 * Wakes the next provider in a queue, with a user-level lock that is named after a turn's first claim. No grant
 * rests on it: whoever wakes reads the queue.
 *
 * 1. A provider that has to wait borrows a connection, and takes its own lock on it.
 * 2. There it waits for the lock of the provider ahead, lets that go at once, waits for that provider's last row
 *    to be written, and reads, all in one packet.
 * 3. The withdrawal that ends its turn goes over the same connection, and lets its own lock go once it has committed.
 *    A lone one does so as soon as it has locked its row, so the next provider's read can overlap its write to disk.
 *
 * A provider has one turn at a time, so this takes one connection at most.
 */
export class TurnLock {
  readonly #pool: Pool<Client>;
  readonly #host: StoreHost;
  #first: Renewal | undefined;
  #connection: Connection<Client> | undefined;
  /** From `begin` until `stop`. */
  #reading = false;
  #blocked = false;
  #linger: NodeJS.Timeout | undefined;
  #retryAt = -Infinity;

  constructor(pool: Pool<Client>, host: StoreHost) {
    this.#pool = pool;
    this.#host = host;
  }

  get isTaken(): boolean {
    return this.#first !== undefined;
  }

  /** The first claim of a turn, until it is admitted. */
  get waiter(): Renewal | undefined {
    return this.#reading ? this.#first : undefined;
  }

  begin(first: Renewal): boolean {
    if (this.#reading || this.isTaken || this.#isBackingOff) return false;
    this.#first = first;
    this.#reading = true;
    return true;
  }

  /** Steps 1 and 2, for the reads that are sent through it. */
  after(ahead: TurnAhead): Sender {
    return senderOn({ query: (reads) => this.#wait(ahead, reads) });
  }

  /** The claim ahead has left. If its lock outlasted it, as behind a proxy or in a lost session, it may do so again. */
  leftSince(askedAt: number): void {
    if (this.#host.now() - askedAt >= BLOCK) this.backOff();
  }

  stop(admitted: boolean): void {
    this.#reading = false;
    if (admitted && this.isTaken && !this.#isBackingOff) this.#linger = setTimeout(this.#end, LINGER).unref();
    else this.#end();
  }

  /** Step 3, if the turn is under one of these keys. A read that is blocked ends the turn when it returns. */
  ending(keys: readonly string[] | undefined): Sender | undefined {
    const first = this.#endedBy(keys);
    if (first === undefined) return undefined;
    return async (writes, reads) => {
      const results = this.#first === first && !this.#blocked && this.#giveBack(writes, reads);
      return results
        ? (await results).toSpliced(writes.length, 1)
        : senderOn(this.#pool.urgent)(writes, reads);
    };
  }

  /** For a lone withdrawal that is sent through `ending`: the expression that lets the lock go early. */
  lettingGo(keys: readonly string[] | undefined): string | undefined {
    const first = this.#endedBy(keys);
    return first && letGo(first);
  }

  backOff(): void {
    this.#retryAt = this.#host.now() + BACK_OFF;
    if (!this.#blocked) this.#end();
  }

  get #isBackingOff(): boolean {
    return this.#host.now() < this.#retryAt;
  }

  #endedBy(keys: readonly string[] | undefined): Renewal | undefined {
    const first = this.#first;
    return first && !this.#blocked && keys?.includes(first.key) ? first : undefined;
  }

  async #wait(ahead: TurnAhead, reads: string): Promise<Results> {
    const first = this.#first;
    if (first === undefined || this.#isBackingOff) throw hungUp();
    const own = this.#connection ? '' : `GET_LOCK(${lockOf(first.id)}, 0), `;
    const theirs = lockOf(ahead.first);
    this.#blocked = true;
    try {
      this.#connection ??= await this.#pool.borrow();
      // The wait for the row can last as long again, however short the timeout.
      this.#connection.limit = 2 * BLOCK + this.#host.timeout;
      const wait = `DO ${own}GET_LOCK(${theirs}, ${BLOCK / 1000}), RELEASE_LOCK(${theirs})`;
      const written = awaitWrite({ key: first.key, id: ahead.last });
      return (await this.#connection.query(`${wait};${written};${reads}`)).slice(2);
    } catch (error) {
      this.backOff();
      throw error;
    } finally {
      this.#blocked = false;
    }
  }

  readonly #end = (): void => {
    this.#giveBack([], [])?.catch(() => {});
  };

  /** Ends the turn. Gives no promise if it has no connection that could take the statements. */
  #giveBack(writes: readonly string[], reads: readonly string[]): Promise<Results> | undefined {
    const [first, connection] = [this.#first, this.#connection];
    this.#first = this.#connection = undefined;
    clearTimeout(this.#linger);
    if (first === undefined || connection === undefined) return undefined;
    const packet = [...writes, `DO ${letGo(first)}`, ...reads].join(';');
    const results = this.#pool.use(() => connection.query(packet), connection);
    if (connection.alive) return results;
    results.catch(() => {});
    return undefined;
  }
}

const lockOf = (id: string): string => text(`anylock:${id}`);
const letGo = ({ id }: Renewal): string => `RELEASE_LOCK(${lockOf(id)})`;
