import type { Finding, StoreHost } from '@anylock/core/adapter';
import type { Change, Database, DetailRow, Outcome, QueueRow, Renewal } from '../database.js';
import { SQLITE_GUARANTEES } from '../guarantees.js';
import { checkTables, purge } from '../layout.js';
import { SqliteConnection, type SqliteDriver } from './connection.js';
import * as sql from './sql.js';

export class SqliteDatabase implements Database {
  readonly guarantees = SQLITE_GUARANTEES;
  readonly batching = { size: 256, inFlight: 1 };
  readonly pushing = false;
  readonly #db: SqliteConnection;
  readonly #ttl: number;

  constructor(driver: SqliteDriver, file: string, host: StoreHost) {
    this.#db = new SqliteConnection(driver, file, host);
    this.#ttl = host.ttl;
  }

  open(): Promise<void> {
    const db = this.#db;
    return db.attempt(() => {
      // NORMAL can lose the last claims in a power cut, which also ends their holders.
      db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
      if (!db.get(sql.HAS_SCHEMA) || db.get(sql.READ_FORMAT) === null)
        db.transaction(() => db.exec(sql.SCHEMA));
      checkTables(db.get(sql.READ_FORMAT));
    });
  }

  change(change: Change): Promise<Outcome & { removed: string[] }> {
    const { withdrawals, prune, adds, look } = change;
    const readOnly = withdrawals.length + prune.length + adds.length === 0;
    const work = (): Outcome & { removed: string[] } => ({
      removed: this.#apply(change),
      ...this.#look(look),
    });
    return readOnly ? this.#db.attempt(work) : this.#db.write(work);
  }

  renew(claims: readonly Renewal[]): Promise<Outcome & { missed: string[] }> {
    return this.#db.write(() => {
      this.#db.run(sql.RENEW, { claims: JSON.stringify(claims), ttl: this.#ttl });
      return { missed: [], ...this.#look(claims.map(({ key }) => key)) };
    });
  }

  scan(from: string, to: string): Promise<DetailRow[]> {
    return this.#db.attempt(() => this.#db.get(sql.SCAN, { from, to }));
  }

  mark(key: string, ms: number): Promise<void> {
    const db = this.#db;
    return db.attempt(() => {
      // Unlike a claim, a done-mark must outlive a power cut.
      db.exec('PRAGMA synchronous = FULL');
      try {
        db.transaction(() => db.run(sql.MARK, { key, ms }));
      } finally {
        db.exec('PRAGMA synchronous = NORMAL');
      }
    });
  }

  marked(key: string): Promise<boolean> {
    return this.#db.attempt(() => this.#db.get(sql.MARKED, { key }) === 1);
  }

  sweep(): Promise<boolean> {
    const db = this.#db;
    return db.attempt(() => {
      if (!db.get(sql.HAS_GARBAGE)) return false;
      db.transaction(() => db.exec(sql.SWEEP));
      return true;
    });
  }

  purge(from: string, to: string): Promise<void> {
    return this.#db.write(() => this.#db.exec(purge(from, to)));
  }

  async diagnose(): Promise<Finding[]> {
    const [version, journal] = await this.#db.attempt(() => this.#db.get<[string, string]>(sql.DESCRIBE));
    const fix = 'Put the file on a local disk, where SQLite can use its write-ahead log.';
    return [
      { subject: 'server', detail: `SQLite ${version}, for processes on this host only` },
      { subject: 'journal', detail: `journal_mode is ${journal}`, ...(journal !== 'wal' && { fix }) },
    ];
  }

  async close(): Promise<void> {
    this.#db.close();
  }

  /** Returns the ids of the withdrawn claims that were live. */
  #apply({ withdrawals, prune, adds }: Change): string[] {
    const db = this.#db;
    let removed: string[] = [];
    if (withdrawals.length > 0) {
      const claims = JSON.stringify(withdrawals);
      removed = db.get(sql.LIVE_IDS, { claims });
      db.run(sql.WITHDRAW, { claims });
    }
    if (prune.length > 0) db.run(sql.PRUNE, { keys: JSON.stringify(prune) });
    if (adds.length > 0) db.run(sql.DRAW_TOKENS, { count: adds.length });
    adds.forEach((add, index) => {
      db.run(sql.ADD, { ...add, queue: Number(add.queue), later: adds.length - 1 - index, ttl: this.#ttl });
    });
    return removed;
  }

  #look(keys: readonly string[]): Outcome {
    const rows = keys.length > 0 ? this.#db.get<QueueRow[]>(sql.QUEUES, { keys: JSON.stringify(keys) }) : [];
    return { rows, holdOff: 0 };
  }
}
