// Tells the libraries apart by their shapes, so that none of them has to be installed, and runs SQL through each.
import { invalid } from '@anylock/core/adapter';
import type { SqlDialect } from './config.js';

type Method = (...args: never[]) => unknown;

/** A transaction of knex, Kysely, Drizzle or Prisma, or a client of pg or mysql2 after BEGIN. */
export type FenceableTransaction =
  | { raw: Method }
  | { executeQuery: Method }
  | { execute: Method }
  | { $queryRawUnsafe: Method }
  | { query: Method };

export type Row = Readonly<Record<string, unknown>>;

export interface Session {
  readonly dialect: SqlDialect;
  read(sql: string): Promise<Row[]>;
  /** For a statement that gives no rows. */
  write(sql: string): Promise<void>;
}

// biome-ignore lint/suspicious/noExplicitAny: the objects and results of six libraries, whose types we cannot import
type Foreign = any;

/** The flag in MySQL's OK packet that says that a transaction is open. */
const SERVER_STATUS_IN_TRANS = 1;

const DIALECTS = new Map<unknown, SqlDialect>([
  ['postgresql', 'postgres'],
  ['postgres', 'postgres'],
  ['mysql', 'mysql'],
  ['mariadb', 'mysql'],
  ['sqlite', 'sqlite'],
  ['sqlite3', 'sqlite'],
]);

export function outsideTransaction(found: string): Error {
  return invalid(`fence needs the open transaction whose writes it is to guard, but was given ${found}.`);
}

export function sessionOf(tx: Foreign): Session {
  const has = (...methods: string[]): boolean => methods.every((name) => typeof tx?.[name] === 'function');
  if (has('$queryRawUnsafe', '$executeRawUnsafe')) return prisma(tx);
  if (has('executeQuery', 'selectFrom')) return kysely(tx);
  if (has('raw', 'queryBuilder')) return knex(tx);
  if (has('execute', 'selectDistinct')) return drizzle(tx);
  if (has('query', 'getConnection') || (has('query', 'connect') && 'idleCount' in tx))
    throw outsideTransaction('a pool. Take one connection from it, and begin a transaction there');
  if (has('query', 'beginTransaction', 'unprepare')) {
    const connection = has('promise') ? tx.promise() : tx;
    return session('mysql', (sql) => connection.query({ sql, rowsAsArray: false, nestTables: false }));
  }
  if (has('query', 'escapeIdentifier')) return session('postgres', (sql) => tx.query(sql));
  throw invalid(
    'fence needs a transaction of pg, mysql2, knex, Kysely, Drizzle or Prisma as its first argument. With Drizzle, the database must be PostgreSQL or MySQL.',
  );
}

function prisma(tx: Foreign): Session {
  if (typeof tx.$connect === 'function')
    throw outsideTransaction('the Prisma client. Pass the tx of $transaction(async (tx) => …)');
  return {
    dialect: dialectNamed(tx._activeProvider),
    read: async (sql) => await tx.$queryRawUnsafe(sql),
    write: async (sql) => void (await tx.$executeRawUnsafe(sql)),
  };
}

function kysely(tx: Foreign): Session {
  if (!tx.isTransaction || tx.isCommitted || tx.isRolledBack)
    throw outsideTransaction('Kysely outside one. Pass the tx of transaction().execute(async (tx) => …)');
  const bare = tx.withoutPlugins();
  const run = (sql: string): Promise<unknown> =>
    bare.executeQuery({
      sql,
      parameters: [],
      query: { kind: 'RawNode', sqlFragments: [sql], parameters: [] },
      queryId: { queryId: 'anylock-fence' },
    });
  return session(dialectOfSample(bare.selectFrom('t').where('c', '=', 0).compile().sql), run);
}

function knex(tx: Foreign): Session {
  if (!tx.isTransaction || tx.isCompleted())
    throw outsideTransaction('knex outside one. Pass the trx of transaction(async (trx) => …)');
  return session(dialectNamed(tx.client.dialect), (sql) => tx.raw(sql));
}

function drizzle(tx: Foreign): Session {
  if (typeof tx.rollback !== 'function')
    throw outsideTransaction('the Drizzle database. Pass the tx of transaction(async (tx) => …)');
  const sample = `${tx.dialect.escapeName('c')} ${tx.dialect.escapeParam(0)}`;
  return session(dialectOfSample(sample), (sql) => tx.execute(sql));
}

/** `run` gives `{ rows }` as pg does, `[rows or OK packet, fields]` as mysql2 does, or the rows alone. */
function session(dialect: SqlDialect, run: (sql: string) => Promise<Foreign>): Session {
  return {
    dialect,
    async read(sql) {
      const result = await run(sql);
      return result.rows ?? (Array.isArray(result[0]) ? result[0] : result);
    },
    async write(sql) {
      const status = (await run(sql))?.[0]?.serverStatus;
      if (typeof status === 'number' && (status & SERVER_STATUS_IN_TRANS) === 0)
        throw outsideTransaction('a connection that has none. Call beginTransaction() first');
    },
  };
}

function dialectNamed(name: unknown): SqlDialect {
  const dialect = DIALECTS.get(name);
  if (dialect === undefined) throw invalid('fence works on PostgreSQL, MySQL, MariaDB and SQLite only.');
  return dialect;
}

/** From the way in which a library writes a name and a parameter. Class names do not survive a minifier. */
function dialectOfSample(sql: string): SqlDialect {
  if (sql.includes('`')) return 'mysql';
  if (sql.includes('$1')) return 'postgres';
  return dialectNamed(sql.includes('?') && 'sqlite');
}
