import { printable } from '@anylock/core/adapter';
import { formatDuration } from '../output.js';
import { GUIDE, MATRIX_HEAD, MATRIX_ROWS } from './matrix.js';
import type { Fault, Measurement, Timeline } from './measure.js';
import { STYLE } from './page-style.js';
import { describeTimeline, FIGURES } from './wording.js';

const FAULT_TITLES: Record<Fault, string> = {
  killed: 'The holder is killed',
  frozen: 'The holder is frozen',
  'cut off': 'The holder is cut off',
};

function text(value: string): string {
  return printable(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function each<T>(items: readonly T[], render: (item: T, index: number) => string): string {
  return items.map(render).join('\n');
}

function bar(kind: string, from: number, to: number | undefined, scale: number): string {
  const percent = (value: number): string => `${((100 * value) / scale).toFixed(1)}%`;
  return `<i class="${kind}" style="left:${percent(from)}${to === undefined ? '' : `;width:${percent(to - from)}`}"></i>`;
}

function matrix(): string {
  const cell = (value: string, column: number): string =>
    column === 0 ? `<th>${text(value)}</th>` : `<td data-label="${MATRIX_HEAD[column]}">${text(value)}</td>`;
  return `<table><thead><tr>${each(MATRIX_HEAD, (title) => `<th>${title}</th>`)}</tr></thead>
<tbody>${each(MATRIX_ROWS, (row) => `<tr>${each(row, cell)}</tr>`)}</tbody></table>`;
}

function charts(measurements: Measurement[]): string {
  return each(FIGURES, ({ key, title, note, format }) => {
    const scale = Math.max(...measurements.map((measurement) => measurement[key]));
    const row = ({ url, [key]: value }: Measurement): string =>
      `<div class="label"><span>${text(url)}</span><b>${format(value)}</b></div>
<div class="track">${bar('holder', 0, value, scale)}</div>`;
    return `<section class="card"><h3>${title}</h3><p class="note">${note}</p>${each(measurements, row)}</section>`;
  });
}

function timeline({ url, ttl }: Measurement, line: Timeline, scale: number): string {
  const { fault, told, rivalEntered, resumed } = line;
  const running = fault === 'cut off' ? bar('holder', 0, told ?? scale, scale) : '';
  const asleep = resumed === undefined ? '' : bar('asleep', 0, resumed, scale);
  return `<div class="label"><span>${text(url)}</span><b>ttl ${formatDuration(ttl)}</b></div>
<div class="track">${running}${asleep}${told === undefined ? '' : bar('told', told, undefined, scale)}</div>
<div class="track">${bar('rival', rivalEntered, scale, scale)}</div>
<p class="note">${text(describeTimeline(line).replace(/^t/, 'T'))}.</p>`;
}

function faults(measurements: Measurement[]): string {
  const lines = measurements.flatMap((measurement) =>
    measurement.timelines.map((line) => ({ measurement, line })),
  );
  const scale = 1.15 * Math.max(...lines.flatMap(({ line }) => [line.rivalEntered, line.told ?? 0]));
  const cards = each(Object.entries(FAULT_TITLES), ([fault, title]) => {
    const struck = lines.filter(({ line }) => line.fault === fault);
    const rows = each(struck, ({ measurement, line }) => timeline(measurement, line, scale));
    return struck.length === 0 ? '' : `<section class="card"><h3>${title}</h3>${rows}</section>`;
  });
  const key = {
    holder: 'holder at work',
    asleep: 'holder frozen',
    told: 'holder told',
    rival: 'rival holds',
  };
  return `<p class="note">Each timeline starts at the fault and spans ${formatDuration(scale)}. The holder is above, its rival below.</p>
<p class="note key">${each(Object.entries(key), ([kind, meaning]) => `<span><i class="${kind}"></i>${meaning}</span>`)}</p>
<div class="cards">${cards}</div>`;
}

/** One page that needs no script, font or network. */
export function page(given: Measurement[]): string {
  // A URL is long for a label, and needed only to tell two of a kind apart.
  const kinds = new Set(given.map(({ guarantees }) => guarantees.backend));
  const measurements = given.map((one) =>
    kinds.size < given.length ? one : { ...one, url: one.guarantees.backend },
  );
  const urls = `<p class="note">Measured on ${text(given.map(({ url }) => url).join(', '))}.</p>`;
  const measured =
    measurements.length === 0
      ? ''
      : `<h2>Speed</h2>${urls}<div class="cards">${charts(measurements)}</div><h2>Faults</h2>${faults(measurements)}`;
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>anylock compare</title><style>${STYLE}</style></head>
<body><h1>Lock backends, side by side</h1><p class="note">Made by <code>anylock compare</code>.</p>
<h2>Guarantees</h2>${matrix()}
${measured}
<h2>Choosing</h2><ul>${each(GUIDE, (advice) => `<li>${text(advice)}</li>`)}</ul>
</body></html>
`;
}
