import { spawnSync } from 'node:child_process';
import { fstatSync, readFileSync, statSync } from 'node:fs';
import { isatty } from 'node:tty';
import { attempt } from './attempt.js';

/** In the background, or with a pager at the end of a pipe, the terminal is not ours to give. */
export function ownsTerminal(): boolean {
  if (!(isatty(0) || isatty(2)) || fstatSync(1).isFIFO()) return false;
  const [, group, foreground] = groupsFromProc() ?? groupsFromPs() ?? [];
  if (group === undefined || group !== foreground) return false;
  // A script's "&" and xargs keep us in their group, with /dev/null as input. If we took the terminal, that whole
  // group would be suspended as soon as the script, or a run beside this one, used it.
  return group === String(process.pid) || fstatSync(0).rdev !== statSync('/dev/null').rdev;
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
