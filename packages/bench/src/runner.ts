import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { basename, dirname, join } from 'node:path';
import type { Jobs } from './runner-main.js';

/** No job takes this long unless something hangs. */
const JOB_LIMIT = 300_000;

/** How the command line asked for one backend to be measured. */
export interface Run {
  readonly quick: boolean;
  readonly ours: boolean;
  readonly runs: number | undefined;
  say(step: string): void;
  /** The file for this part's profile, if one is wanted. */
  profile(part: string): string | undefined;
}

/** A child process that does one job at a time. */
export class Runner implements AsyncDisposable {
  readonly #child: ChildProcess;
  readonly #ended = new AbortController();

  constructor(profile?: string) {
    const profiling = profile
      ? ['--cpu-prof', `--cpu-prof-dir=${dirname(profile)}`, `--cpu-prof-name=${basename(profile)}`]
      : [];
    this.#child = fork(join(__dirname, 'runner-main.js'), {
      execArgv: [...process.execArgv, '--expose-gc', ...profiling],
      // JSON has no NaN.
      serialization: 'advanced',
    });
    this.#child.once('exit', (code) =>
      this.#ended.abort(new Error(`A benchmark process exited with ${code}`)),
    );
  }

  get pid(): number {
    return Number(this.#child.pid);
  }

  async do<K extends keyof Jobs>(
    job: K,
    ...args: Parameters<Jobs[K]>
  ): Promise<Awaited<ReturnType<Jobs[K]>>> {
    const limit = setTimeout(
      () => this.#ended.abort(new Error(`The job ${job} did not end`)),
      JOB_LIMIT,
    ).unref();
    this.#child.send([job, ...args.filter((arg) => arg !== undefined)]);
    const [{ result }] = await once(this.#child, 'message', { signal: this.#ended.signal });
    clearTimeout(limit);
    return result;
  }

  /** Lets it exit by itself, so that its profile is written. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#child.connected) return;
    this.#child.disconnect();
    await once(this.#child, 'exit');
  }
}
