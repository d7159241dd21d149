export interface Timer {
  cancel(): void;
  /** Whether the timer keeps the process alive. It does at first. */
  holdProcess(keep: boolean): void;
}

interface Source {
  now(): number;
  after(ms: number, task: () => void): Timer;
}

/** How many ms a lazy timer may go without a real one. */
const LAZY_FOR = 10;
/** A shorter timer is real at once, so that none is late by more than a tenth. */
const SHORTEST = 10 * LAZY_FOR;

/** Gives `Clock.limit`. Each acquire and release sets time limits, and they share one real timer until most are cancelled. */
export function lazyTimers(clock: Source): (ms: number, task: () => void, from?: number) => Timer {
  let waiting: LazyTimer[] = [];
  let uncancelled = 0;
  let shared: Timer | undefined;
  const startAll = (): void => {
    for (const timer of waiting) timer.start(clock);
    waiting = [];
    uncancelled = 0;
    shared = undefined;
  };
  const onCancel = (): void => {
    if (--uncancelled === 0) shared?.holdProcess(false);
  };
  return (ms, task, from) => {
    if (ms < SHORTEST) return clock.after(ms, task);
    const timer = new LazyTimer(ms, task, from, onCancel);
    waiting.push(timer);
    shared ??= clock.after(LAZY_FOR, startAll);
    if (uncancelled++ === 0) shared.holdProcess(true);
    return timer;
  };
}

class LazyTimer implements Timer {
  readonly #ms: number;
  readonly #from: number | undefined;
  /** Only for a cancellation before the start. */
  readonly #onCancel: () => void;
  /** Undefined once cancelled, so that what it refers to can be collected. */
  #task: (() => void) | undefined;
  #holdsProcess = true;
  #real: Timer | undefined;

  constructor(ms: number, task: () => void, from: number | undefined, onCancel: () => void) {
    this.#ms = ms;
    this.#task = task;
    this.#from = from;
    this.#onCancel = onCancel;
  }

  start(clock: Source): void {
    if (this.#task === undefined) return;
    const passed = this.#from === undefined ? 0 : clock.now() - this.#from;
    this.#real = clock.after(this.#ms - passed, this.#task);
    this.#real.holdProcess(this.#holdsProcess);
  }

  cancel(): void {
    if (this.#real) this.#real.cancel();
    else if (this.#task) this.#onCancel();
    this.#task = undefined;
  }

  holdProcess(keep: boolean): void {
    this.#holdsProcess = keep;
    this.#real?.holdProcess(keep);
  }
}
