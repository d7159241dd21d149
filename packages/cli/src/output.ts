import { styleText } from 'node:util';
import { printable } from '@anylock/core/adapter';

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

/** JSON.stringify leaves some control characters raw. Escaping them keeps the terminal safe and the value the same. */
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

/** Columns with no borders. Cells are escaped here. */
export function table(head: string[], rows: string[][]): string {
  const cells = [head, ...rows].map((row) => row.map(printable));
  const widths = head.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const lines = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return lines.with(0, paint('bold', lines[0] ?? '')).join('\n');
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

/** `since` is by the owner's clock, which may be ahead of ours. */
export function formatAge(since: Date): string {
  return formatDuration(Math.max(0, Date.now() - since.getTime()));
}

export function formatNumber(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
