import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { integer, readDuration } from '@anylock/core/adapter';
import { docsPath, progressLine, replaceSection } from '@anylock/testbed';
import { type Outcome, storm } from './storm.js';
import { chaosReport } from './table.js';
import { TOPOLOGIES } from './topologies.js';

const NAMES = Object.keys(TOPOLOGIES);
const USAGE = `Usage: npm run chaos -- [--time DURATION] [--seed N] [--only TOPOLOGY,...] [--parallel N] [--write]

  --time      for each topology (default: 1m)
  --only      ${NAMES.join(', ')}
  --parallel  how many topologies run at once (default: 3)
  --write     put the table into docs/guarantees.md`;

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean' } as const;
  const { values } = parseArgs({
    options: { time: text, seed: text, only: text, parallel: text, write: flag, help: flag },
  });
  if (values.help) return console.log(USAGE);
  const ms = readDuration(values.time ?? '1m', '--time');
  const seed = integer(randomInt(1e6), 0, 2 ** 31)(values.seed, '--seed');
  const parallel = integer(3, 1, NAMES.length)(values.parallel, '--parallel');
  const chosen = values.only?.split(',').map((name) => name.trim()) ?? NAMES;
  for (const name of chosen)
    if (!NAMES.includes(name)) throw new Error(`Unknown topology "${name}".\n${USAGE}`);

  const outcomes: Outcome[] = [];
  const todo = Object.entries(TOPOLOGIES)
    .filter(([name]) => chosen.includes(name))
    .entries();
  const lane = async (): Promise<void> => {
    for (const [index, [name, start]] of todo) {
      const topology = await start();
      outcomes[index] = await storm(name, topology, ms, seed + NAMES.indexOf(name), progressLine);
      await topology.stop();
    }
  };
  await Promise.all(Array.from({ length: parallel }, lane));
  progressLine('');

  const command = `npm run chaos -- --time ${values.time ?? '1m'} --seed ${seed}`;
  const report = `\`${command}\`: ${chaosReport(outcomes)}`;
  console.log(report);
  if (values.write) replaceSection(docsPath('guarantees.md'), 'chaos', report);
  for (const { topology, problems } of outcomes) {
    for (const problem of problems.slice(0, 10)) console.error(`${topology}: ${problem}`);
    if (problems.length > 0) process.exitCode = 1;
  }
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
