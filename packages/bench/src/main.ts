import { writeFileSync } from 'node:fs';
import { availableParallelism, machine, totalmem, type } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { docsPath, progressLine, replaceSection } from '@anylock/testbed';
import { BACKENDS, onServer } from './backends.js';
import { ratioChart } from './chart.js';
import { measureLoad } from './load.js';
import type { Result } from './results.js';
import type { Run } from './runner.js';
import { measureGrowth, measureHolding } from './scale.js';
import { checkQuiet, describeSteal, stealDuring, untilQuiet } from './steal.js';
import { formTable, loadTables, rateTable, ratioTable, scaleTables } from './tables.js';
import { measure, WORKLOADS, type WorkloadName } from './workloads.js';

const SPEED = Object.keys(WORKLOADS) as WorkloadName[];
const GROUPS: Record<string, string[]> = { speed: SPEED, scale: ['growth', 'held'], load: ['load'] };
/** With `--write`, how often a backend is measured before a contended host is given up on. */
const TRIES = 3;
const USAGE = `Usage: npm run bench -- [--only BACKEND,...] [--parts PART,...] [OPTION...]

  --only          ${Object.keys(BACKENDS).join(', ')}
  --parts         speed (${SPEED.join(', ')}), scale (growth, held), load
  --quick         a third of the runs, a ttl of 10 s for long holds, and "load" at a tenth of its sizes
  --runs N        N timed runs of each workload
  --ours          only anylock's acquire: no peers, withLock or thread
  --cpu-prof DIR  write a profile of each process that runs anylock's acquire
  --write         put the figures into docs/performance.md; --parts may name only speed, scale and load`;

function choose(list: string | undefined, known: string[]): string[] {
  const chosen = list?.split(',').map((name) => name.trim().toLowerCase()) ?? known;
  for (const name of chosen) if (!known.includes(name)) throw new Error(`Unknown name "${name}".\n${USAGE}`);
  return chosen;
}

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean' } as const;
  const { values } = parseArgs({
    options: {
      only: text,
      parts: text,
      runs: text,
      'cpu-prof': text,
      quick: flag,
      ours: flag,
      write: flag,
      help: flag,
    },
  });
  if (values.help) return console.log(USAGE);
  const { quick = false, ours = false, 'cpu-prof': profiles } = values;
  const runs = values.runs === undefined ? undefined : Number(values.runs);
  if (runs !== undefined && !(Number.isInteger(runs) && runs > 0))
    throw new Error('--runs takes a whole number.');
  const named = choose(values.parts ?? Object.keys(GROUPS).join(), Object.entries(GROUPS).flat(2));
  if (
    values.write &&
    (values.only || quick || ours || runs || profiles || named.some((name) => !GROUPS[name]))
  )
    throw new Error('--write takes no other option, but --parts with speed, scale or load.');
  const parts = named.flatMap((name) => GROUPS[name] ?? name);
  const results = choose(values.only, Object.keys(BACKENDS)).flatMap((name): Result[] => {
    const backend = BACKENDS[name];
    return backend ? [{ name, backend, workloads: {}, scale: {}, load: [] }] : [];
  });
  const runOf = ({ name, backend }: Result): Run => ({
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
    steal[group] = Math.max(steal[group] ?? 0, await untilQuiet(attempt, values.write ? TRIES : 1));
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
  if (parts.includes('load')) {
    const backends = results.map((result) => ({ backend: result.backend, run: runOf(result) }));
    const figures = await measureLoad(backends, (task) => timed('load', task));
    for (const [index, { load }] of results.entries()) load.push(...(figures[index] ?? []));
  }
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

  const sections = sectionsOf(results, steal);
  console.log(Object.values(sections).join('\n\n'));
  if (!values.write) return;
  for (const share of Object.values(steal)) checkQuiet(share);
  for (const [name, content] of Object.entries(sections))
    replaceSection(docsPath('performance.md'), name, content);
  if (sections.ratios) writeFileSync(docsPath('performance.svg'), ratioChart(results));
}

/** For each group that was run, by the names that mark them in the manual. */
function sectionsOf(
  results: Result[],
  { speed, scale, load }: Record<string, number>,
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
    ...(load !== undefined && { load: signed(loadTables(results), load) }),
  };
}

main().catch((error: Error) => {
  console.error(error.cause ?? error.message);
  process.exit(1);
});
