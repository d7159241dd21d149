import { styleText } from 'node:util';
import { printable } from '@anylock/core/adapter';
import Table from 'cli-table3';

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

/** JSON leaves some control characters as they are; escaping those too changes no value. */
export function printJson(value: unknown): void {
  console.log(printable(JSON.stringify(value)));
}

export function tell(message: string): void {
  progress('');
  console.error(`anylock: ${printable(message)}`);
}

/** One line that is redrawn, on a terminal only. */
export function progress(text: string): void {
  if (process.stderr.isTTY)
    process.stderr.write(`\r\x1b[K${printable(text).slice(0, (process.stderr.columns || 80) - 1)}`);
}

const BORDERS = [
  'top',
  'top-mid',
  'top-left',
  'top-right',
  'bottom',
  'bottom-mid',
  'bottom-left',
  'bottom-right',
  'left',
  'left-mid',
  'mid',
  'mid-mid',
  'right',
  'right-mid',
  'middle',
];

/** Cells are escaped here. */
export function table(head: string[], rows: string[][]): string {
  const layout = new Table({
    head: head.map((title) => paint('bold', printable(title))),
    chars: Object.fromEntries(BORDERS.map((part) => [part, ''])),
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 2, compact: true },
  });
  for (const row of rows) layout.push(row.map(printable));
  return layout.toString().replace(/ +$/gm, '');
}

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

export function formatDuration(ms: number): string {
  const [unit, size] = UNITS.find(([, length]) => ms >= length) ?? ['ms', 1];
  return `${formatNumber(ms / size)} ${unit}`;
}

export function formatNumber(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}
