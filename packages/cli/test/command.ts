import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { until } from '@anylock/conformance';

export const BIN = `${import.meta.dirname}/../bin/anylock.js`;

export function start(file, args, { url = undefined, input = undefined, env = {} } = {}) {
  const child = spawn(file, args, {
    env: { PATH: process.env.PATH, TERM: 'xterm', ANYLOCK_URL: url, ...env },
  });
  // A short command may be gone before its input is written.
  if (input !== undefined) child.stdin.on('error', () => {}).end(input);
  const seen = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].on('data', (data) => Object.assign(seen, { [stream]: seen[stream] + data }));
  const done = once(child, 'close').then(([status]) => ({ status, ...seen }));
  return {
    child,
    done,
    printed: (pattern) => until(`it prints ${pattern}`, () => pattern.exec(seen.stdout)),
  };
}

/** The built command, as a child process. */
export const launch = (args, options?) => start(process.execPath, [BIN, ...args], options);
export const anylock = (args, options?) => launch(args, { input: '', ...options }).done;

/** A shell line on a real pseudo-terminal, in which `anylock` is the built command. */
export const onTerminal = (line, options?) =>
  start(
    'script',
    ['-qec', `anylock() { "${process.execPath}" "${BIN}" "$@"; }; ${line}`, '/dev/null'],
    options,
  );

/** A zombie that nobody has collected does not count. */
export function alive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
