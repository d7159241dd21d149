const tasksBySignal = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Runs `task` when `signal` aborts, or now if it has. Returns the way to stop. Thousands of calls may share
 * one shutdown signal, so they share one listener: Node warns past ten, and adds them in linear time.
 */
export function onAbort(signal: AbortSignal | undefined, task: () => void): () => void {
  if (signal?.aborted) task();
  if (signal === undefined || signal.aborted) return () => {};
  const tasks = tasksBySignal.get(signal) ?? new Set();
  if (tasks.size === 0) {
    tasksBySignal.set(signal, tasks);
    signal.addEventListener('abort', runTasks);
  }
  tasks.add(task);
  return () => {
    if (tasks.delete(task) && tasks.size === 0) signal.removeEventListener('abort', runTasks);
  };
}

function runTasks(this: AbortSignal): void {
  for (const task of tasksBySignal.get(this) ?? []) task();
}

/** Unlike `AbortSignal.any`, this can be let go of: Node keeps that one for as long as it has a listener. */
export function anyOf(...signals: (AbortSignal | undefined)[]): {
  controller: AbortController;
  detach(): void;
} {
  const controller = new AbortController();
  const stops = signals.map((signal) => onAbort(signal, () => controller.abort(signal?.reason)));
  return {
    controller,
    detach() {
      for (const stop of stops) stop();
    },
  };
}
