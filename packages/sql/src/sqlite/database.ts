import { countAdmitted, type Finding, type StoreHost } from '@anylock/core/adapter';
import type {
  Change,
  Database,
  DetailRow,
  MarkRow,
  NewClaim,
  Outcome,
  QueueRow,
  Reading,
  Renewal,
  Transfer,
} from '../database.js';
import { SQLITE_GUARANTEES } from '../guarantees.js';
import { checkTables, purge } from '../layout.js';
import { SqliteConnection, type SqliteDriver } from './connection.js';
import { Crowds, type Tally } from './crowds.js';
import * as sql from './sql.js';

/** A queue with more rows than this is read folded. */
const LONG = 32;

export class SqliteDatabase implements Database {
  readonly guarantees = SQLITE_GUARANTEES;
  /** All that are asked at once run in one turn of the event loop, and each done-mark waits for the disk. */
  readonly batching = { size: 256, inFlight: 1, asking: 8 };
  readonly pushing = false;
  /** Whoever may take a lock may write the file, so `open` never leaves the tables as 0.1.0 made them. */
  readonly upgraded = true;
  readonly #db: SqliteConnection;
  readonly #crowds: Crowds;
  readonly #ttl: number;
  readonly #clientId: string;

  constructor(driver: SqliteDriver, file: string, host: StoreHost) {
    this.#db = new SqliteConnection(driver, file, host);
    this.#crowds = new Crowds(this.#db);
    this.#ttl = host.ttl;
    this.#clientId = host.clientId;
  }

  open(): Promise<void> {
    const db = this.#db;
    return db.attempt(() => {
      // NORMAL can lose the last claims in a power cut, which also ends their holders.
      db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
      if (!db.get(sql.HAS_SCHEMA) || db.get(sql.READ_FORMAT) === null)
        db.transaction(() => db.exec(sql.SCHEMA));
      checkTables(db.get(sql.READ_FORMAT));
      // Asked again under the write lock, since another process may be first.
      if (!db.get(sql.IS_UPGRADED))
        db.transaction(() => db.get(sql.IS_UPGRADED) || db.exec(`${sql.UPGRADE};${sql.SCHEMA}`));
    });
  }

  change(change: Change): Promise<Outcome & { removed: string[] }> {
    const { withdrawals, prune, adds } = change;
    const readOnly = withdrawals.length + prune.length + adds.length === 0;
    const work = (): Outcome & { removed: string[] } => {
      const { removed, hasDeleted } = this.#apply(change);
      return { removed, ...this.#read(change, hasDeleted) };
    };
    return readOnly ? this.#db.attempt(work) : this.#db.write(work);
  }

  renew(claims: readonly Renewal[], reading: Reading): Promise<Outcome & { missed: string[] }> {
    return this.#db.write(() => {
      this.#db.run(sql.RENEW, { claims: JSON.stringify(claims), ttl: this.#ttl });
      return { missed: [], ...this.#read(reading) };
    });
  }

  /** A lock that is handed over has no holder that a power cut would end, so this must outlive one. */
  transfer({ key, id, token, to, owner, ms }: Transfer): Promise<boolean> {
    return this.#durably(() => {
      this.#db.run(sql.TRANSFER, { key, id, token, to, owner, ms: Math.ceil(ms) });
      return this.#peek([{ key, id: to, token }]).length > 0;
    });
  }

  scan(from: string, to: string): Promise<DetailRow[]> {
    return this.#db.attempt(() => this.#db.get(sql.SCAN, { from, to }));
  }

  front(key: string): Promise<DetailRow[]> {
    return this.#db.attempt(() => this.#db.get(sql.FRONT, { key }));
  }

  /** Unlike a claim, a done-mark must outlive a power cut. */
  async mark(key: string, ms: number, value?: string): Promise<void> {
    await this.#durably(() => this.#db.run(sql.MARK, { key, ms, value: value ?? null }));
  }

  async unmark(key: string): Promise<void> {
    await this.#durably(() => this.#db.run(sql.UNMARK, { key }));
  }

  readMark(key: string): Promise<string | null> {
    return this.#db.attempt(() => this.#db.get(sql.READ_MARK, { key }));
  }

  scanMarks(from: string, to: string): Promise<MarkRow[]> {
    return this.#db.attempt(() => this.#db.get(sql.SCAN_MARKS, { from, to }));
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

  /** `removed` has the ids of the withdrawn claims that were live. */
  #apply({ withdrawals, prune, adds }: Change): { removed: string[]; hasDeleted: boolean } {
    const db = this.#db;
    let removed: string[] = [];
    if (withdrawals.length > 0) {
      const claims = JSON.stringify(withdrawals);
      removed = db.get(sql.LIVE_IDS, { claims });
      db.run(sql.WITHDRAW, { claims });
    }
    const pruned = prune.length > 0 ? db.run(sql.PRUNE, { keys: JSON.stringify(prune) }) : 0;
    if (adds.length > 0) this.#add(adds);
    return { removed, hasDeleted: withdrawals.length + pruned > 0 };
  }

  /** A queue is summed up once for all the tries in a batch: nobody else can write to it meanwhile. */
  #add(adds: readonly NewClaim[]): void {
    const db = this.#db;
    const ttl = this.#ttl;
    const tallies = new Map<string, Tally>();
    const roomy = new Set<string>();
    this.#crowds.count(adds);
    db.run(sql.DRAW_TOKENS, { count: adds.length });
    adds.forEach(({ queue, ...add }, index) => {
      const { key, id } = add;
      const own = { mode: 'shared', permits: add.permits ?? add.capacity, weight: add.weight ?? 1 } as const;
      if (!queue && !tallies.has(key) && !roomy.has(key)) {
        if (this.#crowds.knownToFit(key)) roomy.add(key);
        else tallies.set(key, db.get(sql.TALLY, { key }));
      }
      const [taken = 0, room] = tallies.get(key) ?? [];
      const ahead = { mode: 'shared', permits: room ?? own.permits, weight: taken } as const;
      const enters = queue || roomy.has(key) || countAdmitted([ahead, own]) === 2;
      if (!enters || db.run(sql.ADD, { ...add, later: adds.length - 1 - index, ttl }) === 0)
        db.run(sql.ADD_AGAIN, { key, id, ttl });
      else if (tallies.has(key)) tallies.set(key, [taken + own.weight, Math.min(ahead.permits, own.permits)]);
    });
  }

  #read(reading: Reading, hasDeleted = false): Outcome {
    const { sole, peek } = reading;
    const place = sole && this.#db.get<QueueRow[] | null>(sql.PLACE, { key: sole.key, id: sole.id });
    return { rows: place ?? this.#queues(reading, hasDeleted), found: this.#peek(peek), holdOff: 0 };
  }

  #queues(reading: Reading, hasDeleted: boolean): QueueRow[] {
    const { look } = reading;
    if (look.length === 0) return [];
    const limit = LONG * look.length + 1;
    const rows = this.#db.get<QueueRow[]>(sql.QUEUES, { keys: JSON.stringify(look), limit });
    return rows.length < limit ? rows : look.flatMap((key) => this.#folded(key, reading, hasDeleted));
  }

  #folded(key: string, { about, aboutKeys }: Reading, hasDeleted: boolean): QueueRow[] {
    const db = this.#db;
    const ids = about?.filter((_, index) => (aboutKeys?.[index] ?? key) === key);
    const allFit = ids?.length && this.#crowds.allFit(key, hasDeleted);
    const own = allFit ? db.get<QueueRow[]>(sql.ROWS_OF_IDS, { key, ids: JSON.stringify(ids) }) : [];
    if (own.length > 0 && own.length === ids?.length) return own;
    const span: (number | null)[] = ids
      ? db.get(sql.SPAN_OF_IDS, { key, ids: JSON.stringify(ids) })
      : db.get(sql.SPAN_OF_CLIENT, { key, client: this.#clientId });
    const [first = 0, last = 0] = span.map((token) => token ?? Number.MAX_SAFE_INTEGER);
    return db.get(sql.FOLDED_QUEUE, { key, first, last });
  }

  #peek(claims: readonly Renewal[]): string[] {
    return claims.length > 0 ? this.#db.get(sql.PEEK, { claims: JSON.stringify(claims) }) : [];
  }

  #durably<T>(work: () => T): Promise<T> {
    const db = this.#db;
    return db.attempt(() => {
      db.exec('PRAGMA synchronous = FULL');
      try {
        return db.transaction(work);
      } finally {
        db.exec('PRAGMA synchronous = NORMAL');
      }
    });
  }
}
