// Three replicas each fire every tick, some of them late, and the job takes longer than its period. Each tick runs
// once, and never beside another.
//   LOCK_URL=sqlite:locks.db node examples/cron.js
import { fork } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'anylock';

const PERIOD = 300;
const [replica, start] = process.argv.slice(2);

async function fire(locks, tick) {
  const time = Number(start) + tick * PERIOD;
  await sleep(Math.max(0, time - Date.now()) + Math.random() * 100);
  const job = async ({ signal }) => {
    console.log(`tick ${tick} starts on replica ${replica}`);
    await sleep(2 * PERIOD, undefined, { signal });
    console.log(`tick ${tick} ends`);
  };
  // The name is what is locked, and the key what is remembered. With no `wait`, a tick that finds an earlier one
  // still running would be skipped.
  await locks.runOnce('report', job, { key: new Date(time).toISOString(), remember: '10m', wait: '1m' });
}

if (replica === undefined) {
  const now = String(Date.now());
  for (const name of ['a', 'b', 'c']) fork(import.meta.filename, [name, now]);
} else {
  const locks = await connect(process.env.LOCK_URL);
  await Promise.all([0, 1, 2].map((tick) => fire(locks, tick)));
  await locks.close();
}
