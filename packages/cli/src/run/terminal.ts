import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { fstatSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { isatty } from 'node:tty';

/**
 * Node can start a process group only in a new session, which has no /dev/tty for a password prompt. A shell
 * with job control can start one in this session and hand it the terminal. The command reaches it as "$@", so
 * nothing in it is interpreted. A job that Ctrl-Z stops is resumed, since others may be waiting for its lock.
 */
const FOREGROUND_JOB = String.raw`
set -m
trap : INT
/bin/sh -c 'echo "{\"group\":$$}" >&3; exec 3>&-; exec "$@"' anylock "$@"
status=$?
while [ $status -gt 128 ] && kill -0 %1 2>/dev/null; do
  fg %1 >/dev/null
  status=$?
done
exit $status`;

/** The command tells the guard its group before it begins. */
export function spawnInForeground(command: string[], env: NodeJS.ProcessEnv, guard: Duplex): ChildProcess {
  return spawn('/bin/sh', ['-c', FOREGROUND_JOB, 'anylock', ...command], { env, stdio: [0, 1, 2, guard] });
}

/** In the background, or with a pager at the end of a pipe, the terminal is not ours to give. */
export function ownsTerminal(): boolean {
  if (!(isatty(0) || isatty(2)) || fstatSync(1).isFIFO()) return false;
  const { stdout } = spawnSync('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)], {
    encoding: 'utf8',
  });
  const [group, foreground] = (stdout ?? '').trim().split(/\s+/);
  return group === foreground;
}
