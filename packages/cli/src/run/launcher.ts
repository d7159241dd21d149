import { type IOType, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { invalid, quote, toError } from '@anylock/core/adapter';
import { EXIT, Exit, statusOfSignal } from '../exit.js';
import { INHERITED } from './descriptors.js';
import { checkArguments, chooseRoute, type Route, readEnvironment } from './environment.js';
import { UNDER_NOHUP } from './signals.js';
import { ownsTerminal } from './terminal.js';

// The command runs under a shell, which can do two things that Node cannot:
// - Report death by a real-time signal. Node reports that as exit status 0.
// - Give a new process group the terminal. Node starts a group only in a new session, which has no /dev/tty.
// The command reaches the shell as "$@", so nothing in it is interpreted.

const SHELL = '/bin/sh';
/** Makes the command the leader of a group where job control cannot: with no terminal. */
const SETSID = ['/usr/bin/setsid', '/bin/setsid'].find((file) => existsSync(file));
const { SIGKILL, SIGSTOP, SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU } = constants.signals;
/** The shell outlasts the signals meant for the command. Those of job control are left to it. */
const TRAPPED = Array.from({ length: 64 }, (_, index) => index + 1).filter(
  (signal) => ![SIGKILL, SIGSTOP, SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU].includes(signal),
);

/** Runs "$@" and reports its status. A job that Ctrl-Z stops is resumed, since others may be waiting for its lock. */
const parentScript = (channel: number, terminal: boolean): string => `
for anylock_signal in ${TRAPPED.join(' ')}; do command trap : $anylock_signal; done 2>/dev/null
${terminal ? 'set -m' : ''}
"$@"
anylock_status=$?
while [ $anylock_status -gt 128 ] && kill -0 %1 2>/dev/null; do
  fg %1 >/dev/null
  anylock_status=$?
done
echo "status $anylock_status" >&${channel}`;

/** Reports its process id, waits for a line in answer, and becomes the command. */
const childScript = (channel: number, spare: number): string => `
${UNDER_NOHUP ? "trap '' HUP" : ''}
echo "pid $$" >&${channel}
read -r anylock_answer <&${channel} || exit
exec ${channel === spare ? '' : `2>&${spare}`} ${spare}>&-
exec "$@"`;

/** Starts a command with the arguments, variables and descriptors that it would have had without us. */
export class Launcher {
  readonly #command: string[];
  readonly #variables = readEnvironment();
  readonly #route: Route;
  /** A descriptor that the command does not need, and that a shell can name. */
  readonly #spare: number;

  /** Refuses what cannot be passed on, so call it before taking the lock. */
  constructor(command: string[]) {
    checkArguments();
    const spare = [9, 8, 7, 6, 5, 4, 3].find((fd) => !INHERITED.includes(fd));
    if (spare === undefined)
      throw invalid('The descriptors 3 to 9 are all open. Close one, for anylock to use.');
    if (!existsSync(SHELL)) throw new Exit(EXIT.cannotRun, `anylock run needs ${SHELL}.`);
    this.#spare = spare;
    this.#command = command;
    this.#route = chooseRoute(command[0] ?? '', this.#variables);
  }

  /** The command begins once `mayBegin` resolves true. Resolves with its status, as a shell gives it. */
  async run(
    added: Record<string, string>,
    mayBegin: (groups: number[]) => Promise<boolean>,
  ): Promise<number> {
    const [file = ''] = this.#command;
    if (!isFound(file)) throw new Exit(EXIT.notFound, `${quote(file)}: command not found`);
    const terminal = ownsTerminal();
    const { shell, channel } = await this.#startShell(added, terminal).catch((error: unknown) => {
      throw new Exit(EXIT.cannotRun, `${quote(file)}: cannot be run (${toError(error).message})`);
    });
    let status: number | undefined;
    createInterface({ input: channel.on('error', () => {}) })
      .on('error', () => {})
      .on('line', async (line) => {
        const [, word, number] = /^(pid|status) (\d+)$/.exec(line) ?? [];
        if (word === 'status') status = Number(number);
        if (word !== 'pid') return;
        // Without setsid the command starts in the shell's group, and may leave for its own, as `timeout` does.
        const groups = terminal ? [Number(number)] : [Number(shell.pid), Number(number)];
        channel.end((await mayBegin(groups)) ? '\n' : '');
      });
    const [, signal] = await once(shell, 'close');
    // Only a report counts as success. A shell that made none was killed.
    return status ?? statusOfSignal(signal ?? 'SIGKILL');
  }

  async #startShell(added: Record<string, string>, terminal: boolean) {
    const spare = this.#spare;
    // Job control needs the shell's stderr. Otherwise that is the channel, which swallows remarks such as "Killed".
    const channel = terminal ? spare : 2;
    const stdio = Array<IOType | number>(Math.max(spare, ...INHERITED) + 1).fill('ignore');
    for (const fd of [0, 1, 2, ...INHERITED]) stdio[fd] = fd;
    stdio[spare] = 2;
    stdio[channel] = 'pipe';
    const { words, env } = this.#route(
      this.#command,
      new Map([...this.#variables, ...Object.entries(added)]),
    );
    const child = [SHELL, '-c', childScript(channel, spare), 'anylock', ...words];
    if (!terminal && SETSID) child.unshift(SETSID);
    const shell = spawn(SHELL, ['-c', parentScript(channel, terminal), 'anylock', ...child], {
      env,
      stdio,
      detached: !terminal,
    });
    await once(shell, 'spawn');
    return { shell, channel: shell.stdio[channel] as Duplex };
  }
}

function isFound(file: string): boolean {
  if (file.includes('/')) return existsSync(file);
  const folders = (process.env.PATH ?? '/usr/bin:/bin').split(':');
  return folders.some((folder) => existsSync(`${folder || '.'}/${file}`));
}
