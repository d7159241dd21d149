// Start this in several terminals. One leads; stop it, and another takes over.
//   LOCK_URL=sqlite:locks.db node examples/leader.js
import { once } from 'node:events';
import { connect, elect } from 'anylock';

const shutdown = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => shutdown.abort());

async function lead({ token, signal }) {
  console.log(`leading, with token ${token}`);
  await once(signal, 'abort');
  console.log('stepped down');
}

const locks = await connect(process.env.LOCK_URL);
console.log('campaigning');
await elect(locks, 'scheduler', lead, { signal: shutdown.signal });
await locks.close();
