import type { StoreHost } from '@anylock/core/adapter';
import type { Connection, Results } from '../connection.js';
import { FENCE_TABLE } from '../fence-table.js';
import { checkTables } from '../layout.js';
import { isBlocked, unlessDuplicate, unlessMissing } from './errors.js';
import * as schema from './schema.js';
import { greeting } from './sql.js';

/** After how many ms an upgrade is tried again. One that waits for the tables also holds up everybody behind it. */
const RETRY = { blocked: 10_000, denied: 60_000 };

/** Creates the tables, and adds to those of 0.1.0 what they lack. Any number of providers may do so at once. */
export class Tables {
  readonly #host: StoreHost;
  #upgraded = false;
  #retryAt = -Infinity;

  constructor(host: StoreHost) {
    this.#host = host;
  }

  get upgraded(): boolean {
    return this.#upgraded;
  }

  /** On every connection, since it may lead to a promoted replica, which may have missed the tables or their upgrade. */
  async greet(connection: Connection<unknown>): Promise<Greeting> {
    const greet = (upgraded: boolean): Promise<Results> =>
      connection.query(greeting(this.#host.timeout, upgraded ? schema.ASSERT_UPGRADED : schema.IS_UPGRADED));
    let results = await greet(this.#upgraded).catch(unlessMissing);
    if (results.at(-2)?.[0] === undefined) {
      const stored = (await connection.query(schema.READ_FORMAT).catch(unlessMissing))[0]?.[0];
      if (stored) checkTables(Number(stored[0]));
      else {
        await connection.query(schema.TABLES);
        await createFences(connection);
      }
      results = await greet(false);
    }
    const [format, upgraded, version, ...readOnly] = results.at(-2)?.[0] ?? [];
    checkTables(Number(format));
    // `read_only` does not bind a superuser, and an Aurora reader sets only `innodb_read_only`.
    const writable = readOnly.every((value) => value === 0 || value === 'OFF');
    if (writable) this.#upgraded = Number(upgraded) === 1;
    return { writable, version: String(version), survey: results.at(-1)?.[0] };
  }

  /** Plain locks work without it, so a refusal is no failure. */
  async upgrade(connection: Connection<unknown>): Promise<void> {
    if (this.#upgraded || this.#host.now() < this.#retryAt) return;
    this.#retryAt = this.#host.now() + RETRY.blocked;
    await createFences(connection);
    try {
      for (const { statement } of schema.UPGRADES) await connection.query(statement).catch(unlessDuplicate);
      this.#upgraded = true;
    } catch (error) {
      if (!connection.alive) throw error;
      if (!isBlocked(error)) this.#retryAt = this.#host.now() + RETRY.denied;
    }
  }
}

export interface Greeting {
  readonly writable: boolean;
  readonly version: string;
  readonly survey: unknown[] | undefined;
}

/** Locks do not need this table, and `fence` says so if it is missing. */
async function createFences(connection: Connection<unknown>): Promise<void> {
  await connection.query(FENCE_TABLE.mysql).catch((error: unknown) => {
    if (!connection.alive) throw error;
  });
}
