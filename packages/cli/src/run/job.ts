import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { hostTime } from '@anylock/conformance';
import { quote } from '@anylock/core/adapter';
import { Exit, statusOfSignal } from '../exit.js';
import { ownsTerminal, spawnInForeground } from './terminal.js';

export type GuardOrder =
  | { command: string[]; env: NodeJS.ProcessEnv }
  | { group: number }
  /** Kill the group at this `hostTime`, unless a later deadline comes. */
  | { deadline: number }
  | { signal: NodeJS.Signals }
  | { stop: true };

interface Ending {
  code?: number | null;
  signal?: NodeJS.Signals | null;
  /** Why it could not be started. */
  error?: string;
}

export interface GuardReport {
  group?: number;
  ended?: Ending;
}

/**
 * A command in a process group of its own, watched by a guard process that outlives this one. The guard knows
 * the group before the command begins, so there is no moment at which the wrapper's death would go unnoticed.
 */
export class Job {
  readonly #channel: Duplex;
  readonly #guardClosed: Promise<unknown>;
  #group: number | undefined;
  #onEnd: (ending: Ending) => void = () => {};

  constructor(grace: number) {
    const guard = spawn(
      process.execPath,
      [join(__dirname, 'guard-main.js'), String(grace), String(process.pid)],
      {
        detached: true,
        stdio: [0, 1, 2, 'pipe'],
        // NODE_OPTIONS and the like are meant for the command.
        env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      },
    );
    this.#channel = guard.stdio[3] as Duplex;
    createInterface({ input: this.#channel })
      .on('error', () => {})
      .on('line', (line) => {
        const { group, ended }: GuardReport = JSON.parse(line);
        this.#group ??= group;
        if (ended) this.#onEnd(ended);
      });
    this.#channel.on('error', () => {});
    this.#guardClosed = once(guard, 'close').then(([code]) => {
      if (code !== 0) this.#killUnguarded();
      this.#onEnd({ signal: 'SIGKILL' });
    });
  }

  /** Resolves with the command's status, as a shell would give it. */
  async run(command: string[], env: NodeJS.ProcessEnv): Promise<number> {
    const { code, signal, error } = await new Promise<Ending>((resolve, reject) => {
      this.#onEnd = resolve;
      this.#guardClosed.catch(reject);
      if (!ownsTerminal()) return this.#order({ command, env });
      const shell = spawnInForeground(command, env, this.#channel).once('error', reject);
      // Node stops reading a stream once a child has been given it.
      this.#channel.resume();
      // The shell gives the terminal back as it exits, so only its end counts.
      this.#onEnd = () => {};
      shell.once('exit', (code, signal) => resolve({ code, signal }));
    });
    if (error === 'ENOENT') throw new Exit(127, `${quote(command[0] ?? '')}: command not found`);
    if (error) throw new Exit(126, `${quote(command[0] ?? '')}: cannot be run (${error})`);
    return code ?? statusOfSignal(signal ?? 'SIGKILL');
  }

  /** The group is killed `ms` from now, unless this is called again. */
  allow(ms: number): void {
    this.#order({ deadline: hostTime() + ms });
  }

  signal(signal: NodeJS.Signals): void {
    this.#order({ signal });
  }

  /** TERM, and KILL after the grace or at the deadline. Resolves once nothing of the group runs. */
  async stop(): Promise<void> {
    this.#order({ stop: true });
    await this.#guardClosed.catch(() => {});
  }

  #order(order: GuardOrder): void {
    this.#channel.write(`${JSON.stringify(order)}\n`);
  }

  #killUnguarded(): void {
    try {
      if (this.#group) process.kill(-this.#group, 'SIGKILL');
    } catch {
      // It has already ended.
    }
  }
}
