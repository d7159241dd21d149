// Each library as an application would use it, behind one shape. `transaction(work)` calls `work(tx, run)`, where
// `run` sends SQL in that transaction. `outside` holds the library's objects that are not in one.
const { join } = require('node:path');
const knexFor = require('./knex-for.cjs');

const isPostgres = (url) => url.startsWith('postgres');
const pgPool = (url) => new (require('pg').Pool)({ connectionString: url });
const mysqlPool = (url) => require('mysql2').createPool(url.replace(/^mariadb/, 'mysql'));

async function byHand(tx, run, work) {
  await run('BEGIN');
  try {
    await work(tx, run);
    await run('COMMIT');
  } catch (error) {
    await run('ROLLBACK');
    throw error;
  } finally {
    tx.release();
  }
}

async function mysql2(url, shape) {
  const pool = mysqlPool(url).promise();
  const idle = await pool.getConnection();
  return {
    async transaction(work) {
      const connection = await pool.getConnection();
      await byHand(shape(connection), (sql) => connection.query(sql), work);
    },
    outside: [pool, pool.pool, shape(idle)],
    close: () => pool.end(),
  };
}

module.exports = {
  async pg(url) {
    const pool = pgPool(url);
    const idle = await pool.connect();
    return {
      async transaction(work) {
        const client = await pool.connect();
        await byHand(client, (sql) => client.query(sql), work);
      },
      outside: [pool, idle],
      close() {
        idle.release();
        return pool.end();
      },
    };
  },

  mysql2: (url) => mysql2(url, (connection) => connection),

  'mysql2 with callbacks': (url) => mysql2(url, ({ connection }) => connection),

  async knex(url) {
    const knex = knexFor(url);
    const ended = await knex.transaction();
    await ended.commit();
    return {
      transaction: (work) => knex.transaction((trx) => work(trx, (sql) => trx.raw(sql))),
      outside: [knex, ended],
      close: () => knex.destroy(),
    };
  },

  async Kysely(url) {
    const { CamelCasePlugin, Kysely, MysqlDialect, PostgresDialect, SqliteDialect, sql } = require('kysely');
    const dialect = () => {
      if (isPostgres(url)) return new PostgresDialect({ pool: pgPool(url) });
      if (!url.startsWith('sqlite:')) return new MysqlDialect({ pool: mysqlPool(url) });
      return new SqliteDialect({ database: sqliteFor(url) });
    };
    const db = new Kysely({ dialect: dialect(), plugins: [new CamelCasePlugin()] });
    const ended = await db.startTransaction().execute();
    await ended.commit().execute();
    return {
      transaction: (work) => db.transaction().execute((tx) => work(tx, (text) => sql.raw(text).execute(tx))),
      outside: [db, ended],
      close: () => db.destroy(),
    };
  },

  async Drizzle(url) {
    const pool = isPostgres(url) ? pgPool(url) : mysqlPool(url).promise();
    const db = require(isPostgres(url) ? 'drizzle-orm/node-postgres' : 'drizzle-orm/mysql2').drizzle(pool);
    return {
      transaction: (work) => db.transaction((tx) => work(tx, (sql) => tx.execute(sql))),
      outside: [db],
      close: () => pool.end(),
    };
  },

  /** `generated` is the folder in which `prisma generate` has made a client for each provider. */
  async Prisma(url, generated) {
    const { PrismaClient } = require(join(generated, isPostgres(url) ? 'postgresql' : 'mysql'));
    const adapter = isPostgres(url)
      ? new (require('@prisma/adapter-pg').PrismaPg)({ connectionString: url })
      : new (require('@prisma/adapter-mariadb').PrismaMariaDb)(url.replace(/^mysql/, 'mariadb'));
    const prisma = new PrismaClient({ adapter });
    const extended = prisma.$extends({});
    const patience = { maxWait: 60_000, timeout: 60_000 };
    let turn = 0;
    return {
      transaction: (work) =>
        [prisma, extended][turn++ % 2].$transaction(
          (tx) => work(tx, (sql) => tx.$executeRawUnsafe(sql)),
          patience,
        ),
      outside: [prisma, extended],
      close: () => prisma.$disconnect(),
    };
  },
};

/** libsql has better-sqlite3's API, except that its statements do not say whether they give rows. */
function sqliteFor(url) {
  const db = new (require('libsql'))(url.slice('sqlite:'.length));
  db.exec('PRAGMA busy_timeout = 5000');
  return {
    prepare: (sql) => Object.defineProperty(db.prepare(sql), 'reader', { value: /^\s*select/i.test(sql) }),
    close: () => db.close(),
  };
}
