import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { integer, readDuration } from '@anylock/core/adapter';
import { docsPath, progressLine, releasedModule } from '@anylock/testbed';
import { Row } from './row.js';
import { Run } from './run.js';
import { commitIn, report, type Tables, tabulate, writeTables } from './table.js';
import { AT_DEFAULTS, TOPOLOGIES, USUAL_ROWS } from './topologies.js';

const TTLS = '10s,13s,16s';
const PARALLEL = 18;
/** So that even a run that is killed outright leaves its results. */
const SAVE_EVERY = 60_000;
const USAGE = `Usage: npm run chaos -- [OPTIONS]

With no option it strikes every pair of faults once, on all topologies side by side.

  --grants N, --pairs N  go on until there have been this many, and fail if there were not
  --time DURATION        begin no round after this; --grants are spread over it
  --rounds N             begin no more rounds than this on each copy of a topology
  --only TOPOLOGY,...    ${Object.keys(TOPOLOGIES).join(', ')};
                         add "${AT_DEFAULTS}" to a name for providers with no ttl set
  --server-fault WORDS   only those whose names contain the words; the same for --client-fault
  --copies N             of each topology (default: 1, or more of the cheapest)
  --parallel N           how many run at once in all (default: ${PARALLEL})
  --ttl DURATION,...     what the providers take in turn (default: ${TTLS})
  --seed N               fixes the order and length of the faults
  --released             strike the released build, not this one
  --write                replace these topologies' results in docs/chaos.md`;

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean' } as const;
  const { values } = parseArgs({
    options: {
      grants: text,
      pairs: text,
      time: text,
      rounds: text,
      only: text,
      'server-fault': text,
      'client-fault': text,
      copies: text,
      parallel: text,
      ttl: text,
      seed: text,
      released: flag,
      write: flag,
      help: flag,
    },
  });
  if (values.help) return console.log(USAGE);
  const { 'server-fault': server = '', 'client-fault': client = '', released = false } = values;
  if (values.write && (released || server || client || values.ttl))
    throw new Error('--write is for this build, under all faults and the usual ttls.');

  const list = (items: string): string[] => items.split(',').map((item) => item.trim());
  const rows = [...new Set(values.only === undefined ? USUAL_ROWS : list(values.only))].map(
    (name) => new Row(name),
  );
  const seed = integer(randomInt(1e6), 0, 2 ** 31)(values.seed, '--seed');
  const run = new Run(rows, {
    seed,
    filter: { server, client },
    ttls: list(values.ttl ?? TTLS).map((ttl) => readDuration(ttl, '--ttl')),
    time: values.time === undefined ? Infinity : readDuration(values.time, '--time'),
    grants: integer(0, 0, 1e9)(values.grants, '--grants'),
    pairs: integer(0, 0, 1e9)(values.pairs, '--pairs'),
    rounds: integer(Infinity, 1, 1e9)(values.rounds, '--rounds'),
    copies: values.copies === undefined ? undefined : integer(1, 1, 100)(values.copies, '--copies'),
    parallel: integer(PARALLEL, 1, 1000)(values.parallel, '--parallel'),
    module: released ? await releasedModule() : require.resolve('@anylock/connect'),
    released,
  });
  const commit = released ? 'released' : commitIn(__dirname);
  console.error(`Seed ${seed}`);

  // A topology that has had no turn keeps the lines that it has in the page.
  const tables = (): Tables =>
    tabulate(
      rows.filter(({ storms }) => storms.length > 0),
      seed,
      run.elapsed,
      commit,
    );
  const save = (): void => {
    if (values.write) writeTables(docsPath('chaos.md'), tables());
  };
  /** Servers and client processes are ended by the testbed's reaper. */
  const finish = (interruptions: string[]): never => {
    progressLine('');
    console.log(report(tables()));
    const shortfalls = [...interruptions, ...run.shortfalls];
    for (const shortfall of shortfalls) console.error(`The run fell short: ${shortfall}.`);
    save();
    process.exit(shortfalls.length > 0 || rows.some(({ violations }) => violations > 0) ? 1 : 0);
  };
  setInterval(save, SAVE_EVERY);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => finish([`it was ended by ${signal}`]));
  // Every topology's relays run in this process, so a slip in one must not end the others.
  process.on('uncaughtException', (error) => run.mishap('an error was not caught', error));
  await run.play();
  finish([]);
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
