// Commits under a lock, freezes itself, and tries another transaction when it is resumed.
const { writeSync } = require('node:fs');
const { createSqlLockProvider, fence } = require('../dist/index.js');
const libraries = require('./libraries.cjs');

async function main(library, url, generated, lockUrl, name) {
  const app = await libraries[library](url, generated);
  const locks = await createSqlLockProvider(lockUrl);
  const lock = await locks.acquire(name);
  const pay = (amount) =>
    app.transaction(async (tx, run) => {
      // Before the fence, to show that the refusal undoes the whole transaction.
      await run(`INSERT INTO payments VALUES ('${name}', ${amount})`);
      await fence(tx, lock);
    });
  await pay(1);
  writeSync(1, 'freezing\n');
  process.kill(process.pid, 'SIGSTOP');
  writeSync(1, `${await pay(666).catch((error) => error.code)}\n`);
  await Promise.all([locks.close(), app.close()]);
}

main(...process.argv.slice(2));
