import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Jobs } from './runner-main.js';

/** No job takes this long unless something hangs. */
const JOB_LIMIT = 300_000;

/** A child process that does one job at a time. */
export class Runner implements AsyncDisposable {
  readonly #child = fork(join(__dirname, 'runner-main.js'), {
    execArgv: [...process.execArgv, '--expose-gc'],
  });
  readonly #ended = new AbortController();

  constructor() {
    this.#child.once('exit', (code) =>
      this.#ended.abort(new Error(`A benchmark process exited with ${code}`)),
    );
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

  /** Lets it exit by itself, so that a profile is written when Node runs with `--cpu-prof`. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#child.connected) return;
    this.#child.disconnect();
    await once(this.#child, 'exit');
  }
}
