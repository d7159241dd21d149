// Writes under a lock, freezes itself, and writes again when it is resumed.
const { writeSync } = require('node:fs');
const { createSqlLockProvider, fencedUpdate } = require('../dist/index.js');
const knexFor = require('./knex-for.cjs');

async function main(url, table) {
  const knex = knexFor(url);
  const locks = await createSqlLockProvider(url, { ttl: 2000, namespace: table });
  const lock = await locks.acquire('account');
  const write = (balance) => fencedUpdate(knex(table).where({ id: 1 }), lock, { balance });
  await write(10);
  writeSync(1, 'freezing\n');
  process.kill(process.pid, 'SIGSTOP');
  writeSync(1, `${await write(666).catch((error) => error.code)}\n`);
  await Promise.all([locks.close(), knex.destroy()]);
}

main(...process.argv.slice(2));
