import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import type { Deadline } from './deadline.js';
import type { GuardOrder } from './guard-main.js';
import type { Launcher } from './launcher.js';
import { signalGroups } from './signals.js';

/**
 * A command, watched by a guard process that outlives this one. The command begins only once the guard knows
 * its process groups, so there is no moment at which the wrapper's death would go unnoticed.
 */
export class Job {
  readonly #launcher: Launcher;
  readonly #guard: ChildProcess;
  readonly #guardEnded: Promise<unknown>;
  /** Signals that came before there was a process to send them to. */
  readonly #early: NodeJS.Signals[] = [];
  #groups: number[] = [];

  constructor(launcher: Launcher, grace: number) {
    this.#launcher = launcher;
    this.#guard = fork(join(__dirname, 'guard-main.js'), [String(grace)], {
      detached: true,
      // Handing over stderr also puts it back in blocking mode, which the command expects.
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      // NODE_OPTIONS and the like are meant for the command.
      env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      execArgv: [],
    });
    this.#guardEnded = new Promise((resolve) => this.#guard.on('exit', resolve).on('error', resolve)).then(
      // If the guard was killed, the command must not run on unguarded.
      () => signalGroups(this.#groups, 'SIGKILL'),
    );
  }

  /**
   * Resolves once nothing of the command runs: with its status, or with nothing if the guard had ended before it
   * could begin.
   */
  async run(variables: Record<string, string>): Promise<number | undefined> {
    let guarded = true;
    const status = await this.#launcher.run(variables, async (groups) => {
      this.#groups = groups;
      for (const signal of this.#early) this.signal(signal);
      this.#order({ groups });
      guarded = await new Promise((resolve) => {
        this.#guard.once('message', () => resolve(true));
        void this.#guardEnded.then(() => resolve(false));
      });
      return guarded;
    });
    this.#order({ exited: true });
    await this.#guardEnded;
    return guarded ? status : undefined;
  }

  /** The command is killed at this deadline, unless this is called again. */
  allowUntil(deadline: Deadline): void {
    this.#order({ deadline });
  }

  signal(signal: NodeJS.Signals): void {
    if (this.#groups.length === 0) this.#early.push(signal);
    else signalGroups(this.#groups, signal);
  }

  /** TERM, and KILL after the grace or at the deadline. Resolves once nothing of the command runs. */
  async stop(): Promise<void> {
    this.#order({ stop: true });
    await this.#guardEnded;
  }

  #order(order: GuardOrder): void {
    if (this.#guard.connected) this.#guard.send(order, () => {});
  }
}
