const createKnex = require('knex');

/** knex's better-sqlite3 dialect on libsql, which has the same API. */
class LibsqlClient extends require('knex/lib/dialects/better-sqlite3') {
  _driver() {
    return require('libsql');
  }
}

/** An application's own knex on the database at this URL. */
module.exports = function knexFor(url, config) {
  if (!url.startsWith('sqlite:')) {
    const client = url.startsWith('postgres') ? 'pg' : 'mysql2';
    // On PostgreSQL our tables are in a schema that is not on the search path.
    const wrapIdentifier = (name, wrap) =>
      client === 'pg' && name.startsWith('anylock_') ? `anylock.${name}` : wrap(name);
    return createKnex({
      client,
      connection: url,
      pool: { min: 0 },
      log: { warn() {} },
      wrapIdentifier,
      ...config,
    });
  }
  return createKnex({
    client: LibsqlClient,
    connection: { filename: url.slice('sqlite:'.length) },
    useNullAsDefault: true,
    pool: {
      afterCreate(db, done) {
        db.exec('PRAGMA busy_timeout = 5000');
        done();
      },
    },
  });
};
