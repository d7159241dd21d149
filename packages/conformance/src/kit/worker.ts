import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import type { Commands } from './commands.js';
import type { HoldRecord } from './history.js';
import type { Report, WorkerOptions } from './messages.js';
import type { Target } from './target.js';

/** A real child process with a provider of its own, which can be killed, frozen or cut off. */
export class Worker {
  /** Resolves with the exit code, or the signal that ended it. */
  readonly exited: Promise<number | string | null>;
  /** Set if it ended with no `kill` or `close`: something was thrown from a timer or a socket. */
  crash: string | undefined;
  readonly #child: ChildProcess;
  readonly #pending = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #serial = 0;
  #ending = false;

  private constructor(onHold: (hold: HoldRecord) => void) {
    this.#child = fork(join(__dirname, 'worker-main.js'), {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    let stderr = '';
    this.#child.stderr?.on('data', (data) => {
      stderr = (stderr + data).slice(-4000);
    });
    this.#child.on('message', (report: Report) => {
      if ('hold' in report) return onHold(report.hold);
      const call = this.#pending.get(report.id);
      this.#pending.delete(report.id);
      if (report.error) call?.reject(Object.assign(new Error(report.error.message), report.error));
      else call?.resolve(report.value);
    });
    this.exited = new Promise((resolve) => {
      // Not the child's own 'close', which never comes once the parent has disconnected.
      const drained = new Promise((done) => this.#child.stderr?.once('close', done));
      this.#child.once('exit', async (code, signal) => {
        await drained;
        if (!this.#ending) this.crash = `A worker ended by itself with ${code ?? signal}: ${stderr}`;
        for (const call of this.#pending.values())
          call.reject(new Error(this.crash ?? 'The worker was stopped'));
        resolve(code ?? signal);
      });
    });
  }

  static async start(
    { url, module }: Pick<Target, 'url' | 'module'>,
    options: WorkerOptions,
    onHold: (hold: HoldRecord) => void,
  ): Promise<Worker> {
    const worker = new Worker(onHold);
    try {
      await worker.#send('open', [{ url, module }, options]);
      return worker;
    } catch (error) {
      await worker.kill();
      throw error;
    }
  }

  /** The ids of its holds start with this and `#`. */
  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** A rejection carries the `code` of the worker's `LockError`. One that nobody awaits is harmless. */
  call<K extends keyof Commands>(
    command: K,
    ...args: Parameters<Commands[K]>
  ): Promise<Awaited<ReturnType<Commands[K]>>> {
    return this.#send(command, args) as Promise<Awaited<ReturnType<Commands[K]>>>;
  }

  freeze(): void {
    this.#child.kill('SIGSTOP');
  }

  resume(): void {
    this.#child.kill('SIGCONT');
  }

  async kill(): Promise<void> {
    this.#ending = true;
    this.#child.kill('SIGKILL');
    await this.exited;
  }

  /** Closes its provider, and waits for the process to end by itself. */
  async close(): Promise<number | string | null> {
    await this.call('close');
    return this.leave();
  }

  /** Closes nothing, and waits for the process to end by itself. */
  async leave(): Promise<number | string | null> {
    await this.#send('leave', []);
    this.#ending = true;
    this.#child.disconnect();
    return this.exited;
  }

  #send(command: string, args: unknown[]): Promise<unknown> {
    const id = this.#serial++;
    const reply = new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve, reject });
      this.#child.send(
        { id, command, args },
        (error) => error && reject(new Error(this.crash ?? error.message)),
      );
    });
    reply.catch(() => {});
    return reply;
  }
}
