import { statSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { LockError } from '@anylock/core';
import { quote, refused, SilenceTimer, type StoreHost, toError } from '@anylock/core/adapter';

type Parameters = Record<string, string | number | null>;

interface Statement {
  run(parameters: Parameters): { changes: number };
  get(parameters: Parameters): unknown;
}

interface Handle {
  readonly inTransaction: boolean;
  exec(sql: string): unknown;
  prepare(sql: string): Statement;
  close(): unknown;
}

/** The API of better-sqlite3, which libsql has too. */
export type SqliteDriver = new (file: string, options: { timeout: number }) => Handle;

const MAX_BUSY_PAUSE = 8;

/** One connection to the file. Its calls are synchronous, so no transaction spans a turn of the event loop. */
export class SqliteConnection {
  readonly #driver: SqliteDriver;
  readonly #file: string;
  readonly #host: StoreHost;
  readonly #statements = new Map<string, Statement>();
  #handle: Handle | undefined;
  #inode: bigint | undefined;
  #closed = false;

  constructor(driver: SqliteDriver, file: string, host: StoreHost) {
    this.#driver = driver;
    this.#file = file;
    this.#host = host;
  }

  /** Runs `work`, again and again while the file is locked. SQLite's own wait would block the event loop. */
  async attempt<T>(work: () => T): Promise<T> {
    // Yield to the event loop, or a loop of acquires would starve every timer, renewals included.
    await nextTurn();
    let late = false;
    const limit = new SilenceTimer(
      () => this.#host.timeout,
      () => (late = true),
    );
    try {
      for (let tries = 1; !late; tries++) {
        try {
          return work();
        } catch (error) {
          if (!/database is locked/.test(toError(error).message)) throw this.#explain(toError(error));
        }
        if (tries === 1) limit.sent();
        await sleep(Math.random() * Math.min(tries, MAX_BUSY_PAUSE));
      }
      throw new Error(`another process keeps ${quote(this.#file)} locked`);
    } finally {
      limit.stop();
    }
  }

  write<T>(work: () => T): Promise<T> {
    return this.attempt(() => this.transaction(work));
  }

  /** IMMEDIATE takes the write lock first, so nothing inside can meet a lock. */
  transaction<T>(work: () => T): T {
    const handle = this.#open();
    this.#checkFile();
    handle.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      handle.exec('COMMIT');
      return result;
    } finally {
      if (handle.inTransaction) handle.exec('ROLLBACK');
    }
  }

  exec(script: string): void {
    this.#open().exec(script);
  }

  /** Returns how many rows it changed. */
  run(sql: string, parameters: Parameters): number {
    return this.#use(sql, (statement) => statement.run(parameters)).changes;
  }

  get<T>(sql: string, parameters: Parameters = {}): T {
    const row = this.#use(sql, (statement) => statement.get(parameters));
    return JSON.parse((row as { result: string }).result);
  }

  close(): void {
    this.#closed = true;
    this.#statements.clear();
    this.#handle?.close();
    this.#handle = undefined;
  }

  #open(): Handle {
    if (this.#closed) throw new Error('the connection is closed');
    this.#handle ??= new this.#driver(this.#file, { timeout: 0 });
    this.#inode ??= inodeOf(this.#file);
    return this.#handle;
  }

  /** An open file outlives its name. We would go on granting in it, beside processes that open the new one. */
  #checkFile(): void {
    if (inodeOf(this.#file) === this.#inode) return;
    throw refused(`${quote(this.#file)} was deleted or replaced while in use. Connect again.`);
  }

  /** Only a statement that succeeded is kept, since one that failed may not have been reset. */
  #use<T>(sql: string, call: (statement: Statement) => T): T {
    const statement = this.#statements.get(sql) ?? this.#open().prepare(sql);
    this.#statements.delete(sql);
    const result = call(statement);
    this.#statements.set(sql, statement);
    return result;
  }

  #explain(error: Error): Error {
    if (error instanceof LockError) return error;
    if (this.#handle !== undefined && !/not a database|readonly|unable to open/.test(error.message))
      return error;
    return refused(
      `Cannot use ${quote(this.#file)} as an SQLite database. Check that its folder exists, that this user may write there, and that the file is no other kind.`,
      error,
    );
  }
}

const inodeOf = (file: string): bigint | undefined =>
  statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
