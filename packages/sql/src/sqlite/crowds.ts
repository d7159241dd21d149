import type { NewClaim } from '../database.js';
import type { SqliteConnection } from './connection.js';
import * as sql from './sql.js';

/** The permits that a queue takes, and the least limit in it. */
export type Tally = [taken: number, room: number | null];

const REMEMBERED = 1000;

/**
 * Lets claims join thousands of holders without those being summed up again for each batch.
 *
 * 1. A queue is summed up, in a call that has deleted nothing. So no rollback can make that sum too low.
 * 2. Each add of ours is counted before it is written. Withdrawals are not, so the sum can only be too high.
 * 3. `data_version` changes whenever another connection commits, and then all sums are dropped.
 *
 * So if a sum fits, the whole queue is admitted. If not, that proves nothing.
 */
export class Crowds {
  readonly #db: Pick<SqliteConnection, 'get'>;
  readonly #known = new Map<string, { taken: number; room: number }>();
  #version: number | undefined;

  constructor(db: Pick<SqliteConnection, 'get'>) {
    this.#db = db;
  }

  /** Step 2. */
  count(adds: readonly NewClaim[]): void {
    for (const { key, permits, capacity, weight } of this.#known.size > 0 ? adds : []) {
      const crowd = this.#known.get(key);
      if (crowd === undefined) continue;
      crowd.taken += weight ?? 1;
      crowd.room = Math.min(crowd.room, permits ?? capacity);
    }
  }

  /** Whether all claims under this key are known to be admitted, those that were just counted too. */
  knownToFit(key: string): boolean {
    if (this.#known.has(key)) this.#dropIfChanged();
    const crowd = this.#known.get(key);
    return crowd !== undefined && crowd.taken <= crowd.room;
  }

  /** Whether all are admitted, by a new sum if need be. That is remembered unless this call `hasDeleted`. */
  allFit(key: string, hasDeleted: boolean): boolean {
    if (this.knownToFit(key)) return true;
    this.#dropIfChanged();
    const [taken, room] = this.#db.get<Tally>(sql.TALLY, { key });
    if (room === null || taken > room) return false;
    if (!hasDeleted) this.#known.set(key, { taken, room });
    return true;
  }

  /** Step 3. */
  #dropIfChanged(): void {
    const version = this.#db.get<number>(sql.DATA_VERSION);
    if (version !== this.#version || this.#known.size > REMEMBERED) this.#known.clear();
    this.#version = version;
  }
}
