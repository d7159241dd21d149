// Transfers in both directions at once. The order matters: lock, begin, fenced update, commit, release.
//   LOCK_URL=sqlite:locks.db node examples/transfer.js
import { connect, withLocks } from 'anylock';
import { fencedUpdate } from 'anylock/sql';
import knex from 'knex';
import Sqlite from 'knex/lib/dialects/better-sqlite3/index.js';
import libsql from 'libsql';

// The bank's own database. Any knex instance will do; this one needs no server.
class Libsql extends Sqlite {
  _driver() {
    return libsql;
  }
}
const db = knex({ client: Libsql, connection: { filename: ':memory:' }, useNullAsDefault: true });
await db.schema.createTable('accounts', (table) => {
  table.string('id').primary();
  table.integer('balance');
  table.bigInteger('lock_token');
});
await db('accounts').insert(['a', 'b'].map((id) => ({ id, balance: 100 })));

const locks = await connect(process.env.LOCK_URL);

function transfer(from, to, amount) {
  return withLocks(locks, [`account:${from}`, `account:${to}`], ({ locks: [fromLock, toLock] }) =>
    // The transaction ends inside the hold, so the next holder reads what this one wrote.
    db.transaction(async (trx) => {
      const account = (id) => trx('accounts').where({ id });
      const [payer, payee] = [await account(from).first(), await account(to).first()];
      if (payer.balance < amount) return;
      // If a later holder has written either row, this throws and the whole transfer rolls back.
      await fencedUpdate(
        account(from),
        fromLock,
        { balance: payer.balance - amount },
        { column: 'lock_token' },
      );
      await fencedUpdate(account(to), toLock, { balance: payee.balance + amount }, { column: 'lock_token' });
    }),
  );
}

await Promise.all(Array.from({ length: 10 }, () => [transfer('a', 'b', 7), transfer('b', 'a', 2)]).flat());
for (const { id, balance } of await db('accounts').orderBy('id')) console.log(`${id}: ${balance}`);
await Promise.all([locks.close(), db.destroy()]);
