import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { until } from '@anylock/conformance';
import { reapAtExit } from './reaper.js';

export interface DaemonSpec extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'> {
  readonly command: string;
  readonly args: readonly string[];
  /** Asked again and again until it resolves truthy. */
  ready(): Promise<unknown>;
  /** For how many ms. Default 90,000. */
  readonly patience?: number;
}

/** A server program in a process group of its own. It never outlives this process. */
export class Daemon {
  readonly #spec: DaemonSpec;
  #child: ChildProcess | undefined;
  #log = '';

  constructor(spec: DaemonSpec) {
    this.#spec = spec;
  }

  get running(): boolean {
    return this.#child !== undefined;
  }

  /** The end of what it has printed. */
  get log(): string {
    return this.#log;
  }

  /** Starts it, or starts it again, and waits until it is ready. */
  async start(): Promise<this> {
    const { command, args, ready, patience = 90_000, ...options } = this.#spec;
    const child = spawn(command, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    await once(child, 'spawn');
    const spare = reapAtExit(Number(child.pid));
    this.#child = child;
    child.once('exit', () => {
      spare();
      this.#child = undefined;
    });
    for (const output of [child.stdout, child.stderr]) {
      output.on('data', (data) => {
        this.#log = (this.#log + data).slice(-8000);
      });
    }
    try {
      await until(`${command} is ready`, () => !this.running || ready(), patience);
      if (!this.running) throw new Error('it exited');
    } catch (cause) {
      await this.stop();
      throw new Error(`${command} did not start:\n${this.#log}`, { cause });
    }
    return this;
  }

  /** SIGKILL, the default, is a crash. */
  async stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    if (this.#child === undefined) return;
    const exited = once(this.#child, 'exit');
    this.#signal(signal);
    await exited;
  }

  /** Its sockets stay open and nothing answers: a black hole. */
  freeze(): void {
    this.#signal('SIGSTOP');
  }

  resume(): void {
    this.#signal('SIGCONT');
  }

  #signal(signal: NodeJS.Signals): void {
    if (this.#child?.pid) process.kill(-this.#child.pid, signal);
  }
}
