import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export function markdownTable(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function docsPath(file: string): string {
  return join(__dirname, '../../../docs', file);
}

/** Replaces what stands between `<!-- NAME -->` and `<!-- /NAME -->`. */
export function replaceSection(file: string, name: string, content: string): void {
  const section = new RegExp(`(<!-- ${name} -->).*(<!-- /${name} -->)`, 's');
  const text = readFileSync(file, 'utf8');
  if (!section.test(text)) throw new Error(`${file} has no section marked ${name}`);
  writeFileSync(
    file,
    text.replace(section, (_, start, end) => `${start}\n${content}\n${end}`),
  );
}

/** One line that is redrawn on a terminal. Elsewhere it prints a line now and then, so that a log stays short. */
export function progressLine(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text.slice(0, process.stderr.columns - 1)}`);
  else if (text && performance.now() - loggedAt > 15_000) {
    loggedAt = performance.now();
    console.error(text);
  }
}

let loggedAt = -Infinity;
