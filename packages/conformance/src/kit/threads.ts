import { join } from 'node:path';
import workerThreads, { setEnvironmentData, type Worker, type WorkerOptions } from 'node:worker_threads';

/** What `thread-main` does to a provider's thread before the provider's own code runs there. */
export interface Preparation {
  readonly skew?: number;
  readonly proxy?: boolean;
}

export const PREPARATION = 'anylock:conformance';

const PlainWorker = workerThreads.Worker;
const running = new Set<Worker>();
let preparation: Preparation = {};

/** Each thread has its own `net` and `Date`, so what this one does to them must be done again in each new one. */
export function prepareThreads(more: Preparation): void {
  preparation = { ...preparation, ...more };
  setEnvironmentData(PREPARATION, preparation);
  workerThreads.Worker = class extends PlainWorker {
    constructor(file: string | URL, options?: WorkerOptions) {
      const preload = ['--require', join(__dirname, 'thread-main.js')];
      super(file, { ...options, execArgv: [...(options?.execArgv ?? []), ...preload] });
      running.add(this.once('exit', () => running.delete(this)));
    }
  };
}

/** Ends the threads that were started since `prepareThreads`, and says how many they were. */
export async function endThreads(): Promise<number> {
  return (await Promise.all([...running].map((thread) => thread.terminate()))).length;
}
