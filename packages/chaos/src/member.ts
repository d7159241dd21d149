import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import { reapAtExit } from '@anylock/testbed';
import type { Problem } from './checks.js';
import type { Observations, Setup, Workload } from './workload.js';

export interface Order {
  readonly id: number;
  readonly command: keyof Workload;
  readonly args: unknown[];
}

export type Report =
  | { readonly seen: Observations }
  | { readonly id: number; readonly value?: unknown; readonly error?: string };

export interface Witness {
  saw(seen: Observations): void;
  found(problem: Problem): void;
}

type Result<K extends keyof Workload> = Promise<Awaited<ReturnType<Workload[K]>> | undefined>;

/** A client process with several providers, which can be killed, frozen or cut off. */
export class Member {
  readonly label: string;
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  readonly #pending = new Map<number, (value: unknown) => void>();
  #serial = 0;
  #alive = true;

  constructor(setup: Setup, witness: Witness) {
    this.label = setup.label;
    this.#child = fork(join(__dirname, 'member-main.js'), {
      env: { ...process.env, ANYLOCK_CHAOS_SETUP: JSON.stringify(setup) },
      execArgv: [],
      // Linux shares the CPU between sessions first. In one session, all clients and this process's forwarders
      // would get no more than one server does.
      detached: true,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    const spare = reapAtExit(Number(this.#child.pid));
    let stderr = '';
    this.#child.stderr?.on('data', (data) => {
      stderr = (stderr + data).slice(-4000);
    });
    this.#child.on('message', (report: Report) => {
      if ('seen' in report) return witness.saw(report.seen);
      if (report.error) witness.found({ kind: 'unexpected error', detail: `${this.label}: ${report.error}` });
      this.#pending.get(report.id)?.(report.value);
      this.#pending.delete(report.id);
    });
    this.#ended = new Promise((resolve) => {
      this.#child.once('close', (code, signal) => {
        const detail = `${this.label} ended by itself with ${code ?? signal}: ${stderr}`;
        if (this.#alive) witness.found({ kind: 'crash', detail });
        this.#alive = false;
        spare();
        for (const settle of this.#pending.values()) settle(undefined);
        resolve();
      });
    });
  }

  /** Never rejects. An error goes to the witness, and then, as once the process has ended, the result is undefined. */
  call<K extends keyof Workload>(command: K, ...args: Parameters<Workload[K]>): Result<K> {
    if (!this.#alive) return Promise.resolve(undefined);
    const id = this.#serial++;
    this.#child.send({ id, command, args }, () => {});
    return new Promise<unknown>((resolve) => this.#pending.set(id, resolve)) as Result<K>;
  }

  freeze(): void {
    this.#child.kill('SIGSTOP');
  }

  resume(): void {
    this.#child.kill('SIGCONT');
  }

  kill(): Promise<void> {
    this.#alive = false;
    this.#child.kill('SIGKILL');
    return this.#ended;
  }
}
