const tasksBySignal = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Runs `task` when `signal` aborts, or now if it has. Returns the way to stop. Thousands of calls may share
 * one shutdown signal, so they share one listener: Node warns past ten, and adds them in linear time.
 */
export function onAbort(signal: AbortSignal | undefined, task: () => void): () => void {
  if (signal === undefined) return () => {};
  if (signal.aborted) {
    task();
    return () => {};
  }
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

/** Settles as the promise from `start` does, or rejects as soon as `signal` aborts. */
export function unlessAborted<T>(signal: AbortSignal | undefined, start: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const promise = start();
    const stopListening = onAbort(signal, () => reject(signal?.reason));
    promise.then(resolve, reject).finally(stopListening);
  });
}

function runTasks(this: AbortSignal): void {
  for (const task of tasksBySignal.get(this) ?? []) task();
}

/**
 * A controller whose signal calls `refresh` before it says whether it has aborted. After a pause the
 * application's code runs before any timer, so `refresh` is the only chance to abort in time.
 */
export function freshController(refresh: () => unknown): AbortController {
  const controller = new AbortController();
  const { signal } = controller;
  const read = (property: 'aborted' | 'reason') => (): unknown => {
    refresh();
    return Reflect.get(AbortSignal.prototype, property, signal);
  };
  const throwIfAborted = (): void => {
    if (signal.aborted) throw signal.reason;
  };
  Object.defineProperties(signal, {
    aborted: { get: read('aborted'), configurable: true },
    reason: { get: read('reason'), configurable: true },
    throwIfAborted: { value: throwIfAborted, configurable: true, writable: true },
  });
  return controller;
}

/**
 * Unlike `AbortSignal.any`, this refreshes its sources when it is read, and can be let go of: Node keeps that
 * one for as long as it has a listener.
 */
export function anyOf(...signals: (AbortSignal | undefined)[]): {
  controller: AbortController;
  detach(): void;
} {
  const controller = freshController(() => {
    const first = signals.find((signal) => signal?.aborted);
    if (first) abort(first);
  });
  // Emptied first, since aborting reads the signal again.
  const abort = (source: AbortSignal | undefined): void => {
    signals.length = 0;
    controller.abort(source?.reason);
  };
  const stops = [...signals].map((signal) => onAbort(signal, () => abort(signal)));
  return {
    controller,
    detach() {
      signals.length = 0;
      for (const stop of stops) stop();
    },
  };
}
