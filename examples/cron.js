// Three replicas run the same schedule, and its job takes longer than the period. No tick runs twice, or beside another.
//   LOCK_URL=sqlite:locks.db node examples/cron.js
import { fork } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'anylock';
import { schedule } from 'anylock/cron';

const [replica] = process.argv.slice(2);
const time = (tick) => tick.toISOString().slice(11, 19);

async function report({ tick, signal }) {
  console.log(`${time(tick)} starts on replica ${replica}`);
  await sleep(1500, undefined, { signal });
  console.log(`${time(tick)} ends`);
  process.send('ended');
}

if (replica === undefined) {
  const replicas = ['a', 'b', 'c'].map((name) => fork(import.meta.filename, [name]));
  let runs = 0;
  const stopAfterThree = () => ++runs === 3 && replicas.map((child) => child.send('stop'));
  for (const child of replicas) child.on('message', stopAfterThree);
} else {
  const locks = await connect(process.env.LOCK_URL);
  // Closing lets a job that is running finish.
  process.once('message', () => locks.close());
  await schedule(locks, 'report', '* * * * * *', report, {
    onSkip: ({ tick, reason }) => console.log(`${time(tick)} is skipped (${reason})`),
  });
}
