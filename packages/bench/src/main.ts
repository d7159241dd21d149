import { writeFileSync } from 'node:fs';
import { availableParallelism, machine, totalmem, type } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { docsPath, progressLine, replaceSection } from '@anylock/testbed';
import { BACKENDS, onServer, STARTABLE, type Startable } from './backends.js';
import { ratioChart } from './chart.js';
import { measureLoad, type UnderLoad } from './load.js';
import type { Result } from './results.js';
import { measureRivals, type Rivalry } from './rivals.js';
import type { Run } from './runner.js';
import { measureGrowth, measureHolding } from './scale.js';
import { checkQuiet, describeSteal, stealDuring, untilQuiet } from './steal.js';
import type { Subject } from './subject.js';
import { formTable, loadTables, rateTable, ratioTable, rivalsTable, scaleTables } from './tables.js';
import { measure, WORKLOADS, type WorkloadName } from './workloads.js';

const SPEED = Object.keys(WORKLOADS) as WorkloadName[];
const GROUPS: Record<string, string[]> = {
  speed: SPEED,
  scale: ['growth', 'held'],
  load: ['load'],
  rivals: ['rivals'],
};
/** With `--write`, how often a backend is measured before giving up. A host can be contended for twenty minutes on end. */
const TRIES = 10;
const USAGE = `Usage: npm run bench -- [--only BACKEND,...] [--parts PART,...] [OPTION...]

  --only          ${Object.keys(STARTABLE).join(', ')}
  --parts         speed (${SPEED.join(', ')}), scale (growth, held), load, rivals
  --quick         a brief warm-up, a third of the runs, a ttl of 10 s for long holds, "load" at a tenth of its sizes, "rivals" at 1 ms only
  --runs N        N timed runs of each workload, or turns of each size in "rivals"
  --providers N   how many wait on one name in "rivals" (default 100)
  --ours          only anylock's acquire: no peers, withLock or thread
  --cpu-prof DIR  write a profile of each process that runs anylock's acquire
  --write         put the figures into docs/performance.md; --parts may name only speed, scale, load and rivals`;

function choose(list: string | undefined, known: string[]): string[] {
  const chosen = list?.split(',').map((name) => name.trim().toLowerCase()) ?? known;
  for (const name of chosen) if (!known.includes(name)) throw new Error(`Unknown name "${name}".\n${USAGE}`);
  return chosen;
}

function countOf(option: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!(Number.isInteger(Number(text)) && Number(text) > 0))
    throw new Error(`--${option} takes a whole number.`);
  return Number(text);
}

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean' } as const;
  const { values } = parseArgs({
    options: {
      only: text,
      parts: text,
      runs: text,
      providers: text,
      'cpu-prof': text,
      quick: flag,
      ours: flag,
      write: flag,
      help: flag,
    },
  });
  if (values.help) return console.log(USAGE);
  const { quick = false, ours = false, 'cpu-prof': profiles } = values;
  const [runs, providers] = [countOf('runs', values.runs), countOf('providers', values.providers)];
  const named = choose(values.parts ?? Object.keys(GROUPS).join(), Object.entries(GROUPS).flat(2));
  if (
    values.write &&
    (values.only || quick || ours || runs || providers || profiles || named.some((name) => !GROUPS[name]))
  )
    throw new Error('--write takes no other option, but --parts with speed, scale, load or rivals.');
  const parts = named.flatMap((name) => GROUPS[name] ?? name);
  const names = choose(values.only, Object.keys(STARTABLE));
  const results = names.flatMap((name): Result[] => {
    const backend = BACKENDS[name];
    return backend ? [{ name, backend, workloads: {}, scale: {} }] : [];
  });
  const runOf = ({ name, backend }: { name: string; backend: Startable }): Run => ({
    quick,
    ours,
    runs,
    say: (step) => progressLine(`${backend.title}: ${step}`),
    profile: (part) =>
      profiles && resolve(process.env.INIT_CWD ?? '', profiles, `${name}-${part}.cpuprofile`),
  });

  // The worst backend's counts, or a long quiet run would hide a contended minute.
  const steal: Record<string, number> = {};
  const quietly = async (group: string, attempt: () => Promise<number>): Promise<void> => {
    const share = await untilQuiet(attempt, values.write ? TRIES : 1);
    if (values.write) checkQuiet(share);
    steal[group] = Math.max(steal[group] ?? 0, share);
  };
  const timed = (group: string, task: () => Promise<unknown>): Promise<void> =>
    quietly(group, () => stealDuring(task));
  const workloads = SPEED.filter((name) => parts.includes(name));
  for (const result of results) {
    const [{ backend }, run] = [result, runOf(result)];
    const step = (group: string, task: (url: string) => Promise<unknown>): Promise<void> =>
      quietly(group, () => onServer(backend, (url) => stealDuring(() => task(url))));
    if (workloads.length > 0)
      await step('speed', async (url) => {
        for (const name of workloads) result.workloads[name] = await measure(backend, url, name, run);
      });
    if (parts.includes('growth'))
      await step('scale', async (url) => Object.assign(result.scale, await measureGrowth(backend, url, run)));
  }
  const subjects = names.map((name): Subject => {
    const backend = STARTABLE[name] as Startable;
    return { backend, run: runOf({ name, backend }) };
  });
  const load = parts.includes('load') ? await measureLoad(subjects, (task) => timed('load', task)) : [];
  const rivals = parts.includes('rivals')
    ? await measureRivals(subjects, providers ?? 100, (task) => timed('rivals', task))
    : [];
  if (parts.includes('held')) {
    progressLine('holding many locks for three ttls');
    const hold = (result: Result): Promise<unknown> =>
      onServer(result.backend, async (url) =>
        Object.assign(result.scale, {
          held: await measureHolding(result.backend, url, quick ? 10_000 : undefined),
        }),
      );
    await timed('scale', () => Promise.all(results.map(hold)));
  }
  progressLine('');

  const sections = sectionsOf({ results, load, rivals }, steal);
  console.log(Object.values(sections).join('\n\n'));
  if (!values.write) return;
  for (const [name, content] of Object.entries(sections))
    replaceSection(docsPath('performance.md'), name, content);
  if (sections.ratios) writeFileSync(docsPath('performance.svg'), ratioChart(results));
}

/** For each group that was run, by the names that mark them in the manual. */
function sectionsOf(
  { results, ...measured }: { results: Result[]; load: UnderLoad[]; rivals: Rivalry[] },
  { speed, scale, load, rivals }: Record<string, number>,
): Record<string, string> {
  const hardware = `${type()} ${machine()} with ${availableParallelism()} cores and ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const signed = (tables: string, steal: number): string =>
    `${tables}\n\nMeasured on ${hardware}, under Node ${process.version}. Steal time: ${describeSteal(steal)}.`;
  return {
    ...(speed !== undefined && {
      ratios: signed(ratioTable(results), speed),
      forms: formTable(results),
      rates: rateTable(results),
    }),
    ...(scale !== undefined && { scale: signed(scaleTables(results), scale) }),
    ...(load !== undefined && { load: signed(loadTables(measured.load), load) }),
    ...(rivals !== undefined && { rivals: signed(rivalsTable(measured.rivals), rivals) }),
  };
}

main().catch((error: Error) => {
  console.error(error.cause ?? error.message);
  process.exit(1);
});
