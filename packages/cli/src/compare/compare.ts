import { appendFileSync, writeFileSync } from 'node:fs';
import { invalid, printable, toError } from '@anylock/core/adapter';
import { type CommonOptions, labelOf } from '../backend.js';
import { formatDuration, paint, printJson, progress, table, tell } from '../output.js';
import { inScratch, targetOf } from '../scratch.js';
import { BACKENDS, GUIDE, MATRIX_HEAD, MATRIX_ROWS } from './matrix.js';
import { type Measurement, measure } from './measure.js';
import { page } from './page.js';
import { describeTimeline, FIGURES } from './wording.js';

export async function compare(
  urls: string[],
  { json, html }: CommonOptions & { html?: string },
): Promise<void> {
  // A bad URL or file should fail now, not after a minute of measuring the others.
  const targets = await Promise.all(urls.map(targetOf));
  if (html !== undefined) checkWritable(html);
  if (!json) printMatrix();

  const measurements: Measurement[] = [];
  for (const [index, target] of targets.entries()) {
    const say = (step: string): void =>
      progress(`[${index + 1}/${targets.length}] ${labelOf(target.url)}: ${step}`);
    measurements.push(await inScratch(target, (trial) => measure(trial, say)));
  }

  if (json) printJson({ backends: BACKENDS, guide: GUIDE, measurements });
  else if (measurements.length > 0) printMeasurements(measurements);
  if (html === undefined) return;
  writeFileSync(html, page(measurements));
  tell(`Wrote ${html}`);
}

function checkWritable(file: string): void {
  try {
    appendFileSync(file, '');
  } catch (error) {
    throw invalid(`Cannot write the page: ${toError(error).message}`);
  }
}

function printMatrix(): void {
  // Two tables, since one would not fit a terminal.
  for (const columns of [
    [0, 1, 2, 3, 4, 5],
    [0, 6, 7, 8],
  ]) {
    const pick = (row: string[]): string[] => row.filter((_, column) => columns.includes(column));
    console.log(`${table(pick(MATRIX_HEAD), MATRIX_ROWS.map(pick))}\n`);
  }
  console.log(paint('bold', 'Choosing'));
  for (const advice of GUIDE) console.log(`- ${advice}`);
}

function printMeasurements(measurements: Measurement[]): void {
  const row = (measurement: Measurement): string[] => [
    measurement.url,
    ...FIGURES.map(({ key, format }) => format(measurement[key])),
  ];
  console.log(`\n${table(['Measured', ...FIGURES.map(({ title }) => title)], measurements.map(row))}`);
  for (const { url, ttl, timelines } of measurements) {
    console.log(paint('bold', `\nFaults on ${printable(url)}, with a ttl of ${formatDuration(ttl)}`));
    for (const line of timelines) console.log(`  ${`${line.fault}:`.padEnd(9)}${describeTimeline(line)}`);
  }
}
