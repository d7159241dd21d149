// Three replicas each fire every tick, some of them late. Each tick's job runs once.
//   LOCK_URL=sqlite:locks.db node examples/cron.js
import { fork } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'anylock';

const PERIOD = 500;
const [replica, firstTick] = process.argv.slice(2);

if (replica === undefined) {
  const next = Math.ceil(Date.now() / PERIOD);
  for (const name of ['a', 'b', 'c']) fork(import.meta.filename, [name, String(next)]);
} else {
  const locks = await connect(process.env.LOCK_URL);
  for (let tick = Number(firstTick); tick < Number(firstTick) + 3; tick++) {
    await sleep(Math.max(0, tick * PERIOD - Date.now()) + Math.random() * 100);
    // The name carries the scheduled time, so a late replica asks about the same tick.
    const job = () => console.log(`tick ${tick - Number(firstTick)} ran on replica ${replica}`);
    await locks.runOnce(`report:${tick * PERIOD}`, job, { remember: '10m' });
  }
  await locks.close();
}
