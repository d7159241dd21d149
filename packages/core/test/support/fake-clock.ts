import type { Clock } from '../../src/util/clock.js';

/** Resolves once every promise callback that is due has run. */
export const settle = () => new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));

/** Time passes only in `advance`. Tasks that are due together run in the order they were set. */
export class FakeClock implements Clock {
  time = 0;
  /** Latest first. */
  tasks: { at: number; run: () => void }[] = [];

  constructor(readonly random = () => 0.5) {}

  now() {
    return this.time;
  }

  after(ms: number, run: () => void) {
    const task = { at: this.time + Math.max(0, ms), run };
    let [from, to] = [0, this.tasks.length];
    while (from < to) {
      const middle = (from + to) >> 1;
      if (this.tasks[middle].at > task.at) from = middle + 1;
      else to = middle;
    }
    this.tasks.splice(from, 0, task);
    return {
      cancel: () => {
        const index = this.tasks.indexOf(task);
        if (index >= 0) this.tasks.splice(index, 1);
      },
      holdProcess() {},
    };
  }

  defer(run: () => void) {
    this.after(0, run);
  }

  sleep(ms: number) {
    return new Promise<void>((resolve) => this.after(ms, resolve));
  }

  async advance(ms: number) {
    const end = this.time + ms;
    await settle();
    for (let task = this.tasks.at(-1); task && task.at <= end; task = this.tasks.at(-1)) {
      this.tasks.pop();
      this.time = Math.max(this.time, task.at);
      task.run();
      await settle();
    }
    this.time = end;
  }
}
