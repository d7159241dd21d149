import { spawnSync } from 'node:child_process';
import { fstatSync, readFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import { attempt } from './attempt.js';

/** In the background, or with a pager at the end of a pipe, the terminal is not ours to give. */
export function ownsTerminal(): boolean {
  if (!(isatty(0) || isatty(2)) || fstatSync(1).isFIFO()) return false;
  const [, group, foreground] = groupsFromProc() ?? groupsFromPs() ?? [];
  return group !== undefined && group === foreground;
}

/** After the program's name come its state, parent, group, session, terminal and the terminal's foreground group. */
function groupsFromProc(): string[] | null {
  return /.*\) \S+ \S+ (\S+) \S+ \S+ (\S+)/s.exec(
    attempt(() => readFileSync('/proc/self/stat', 'utf8')) ?? '',
  );
}

function groupsFromPs(): string[] | null {
  const { stdout } = spawnSync('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)]);
  return /(\d+)\s+(\d+)/.exec(String(stdout));
}
