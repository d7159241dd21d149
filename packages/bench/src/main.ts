import { writeFileSync } from 'node:fs';
import { availableParallelism, machine, totalmem, type } from 'node:os';
import { parseArgs } from 'node:util';
import { docsPath, progressLine, replaceSection } from '@anylock/testbed';
import { BACKENDS } from './backends.js';
import { ratioChart } from './chart.js';
import type { Result } from './results.js';
import { measureGrowth, measureHolding } from './scale.js';
import { rateTable, ratioTable, scaleTables } from './tables.js';
import { measure, WORKLOADS, type WorkloadName } from './workloads.js';

const PARTS = [...Object.keys(WORKLOADS), 'growth', 'held'];
const USAGE = `Usage: npm run bench -- [--only BACKEND,...] [--parts PART,...] [--quick] [--write]

  --only    ${Object.keys(BACKENDS).join(', ')}
  --parts   ${PARTS.join(', ')}
  --quick   a third of the runs, and "held" at a ttl of 10 s
  --write   put the figures of a whole run into docs/performance.md`;

function choose(list: string | undefined, known: string[]): string[] {
  const chosen = list?.split(',').map((name) => name.trim().toLowerCase()) ?? known;
  for (const name of chosen) if (!known.includes(name)) throw new Error(`Unknown name "${name}".\n${USAGE}`);
  return chosen;
}

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean' } as const;
  const { values } = parseArgs({
    options: { only: text, parts: text, quick: flag, write: flag, help: flag },
  });
  if (values.help) return console.log(USAGE);
  if (values.write && (values.only || values.parts || values.quick))
    throw new Error('--write needs a whole run.');
  const parts = choose(values.parts, PARTS);
  const results = choose(values.only, Object.keys(BACKENDS))
    .flatMap((name) => BACKENDS[name] ?? [])
    .map((backend): Result => ({ backend, workloads: {}, scale: {} }));

  for (const result of results) {
    const { backend } = result;
    const say = (step: string): void => progressLine(`${backend.title}: ${step}`);
    const server = await backend.start();
    for (const name of Object.keys(WORKLOADS) as WorkloadName[]) {
      if (parts.includes(name))
        result.workloads[name] = await measure(backend, server.url, name, values.quick ?? false, say);
    }
    if (parts.includes('growth')) result.scale = await measureGrowth(backend, server.url, say);
    await server.stop();
  }
  if (parts.includes('held')) {
    progressLine('holding many locks for three ttls');
    await Promise.all(
      results.map(async (result) => {
        const server = await result.backend.start();
        const held = await measureHolding(result.backend, server.url, values.quick ? 10_000 : undefined);
        result.scale = { ...result.scale, held };
        await server.stop();
      }),
    );
  }
  progressLine('');

  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const sections = {
    hardware: `Measured on ${type()} ${machine()} with ${availableParallelism()} cores and ${memory}, under Node ${process.version}.`,
    ratios: ratioTable(results),
    rates: rateTable(results),
    scale: parts.includes('growth') || parts.includes('held') ? scaleTables(results) : '',
  };
  console.log(Object.values(sections).join('\n\n'));
  if (!values.write) return;
  for (const [name, content] of Object.entries(sections))
    replaceSection(docsPath('performance.md'), name, content);
  writeFileSync(docsPath('performance.svg'), ratioChart(results));
}

main().catch((error: Error) => {
  console.error(error.cause ?? error.message);
  process.exit(1);
});
