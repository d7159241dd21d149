import { onAbort } from '../abort.js';
import type { Duration, Lock } from '../types.js';

/** A hold on two backends at once, which is lost when either is. */
export class BridgedLock implements Lock {
  readonly #old: Lock;
  readonly #next: Lock;
  readonly #controller = new AbortController();
  readonly #stops: (() => void)[];
  #released = false;

  constructor(old: Lock, next: Lock) {
    this.#old = old;
    this.#next = next;
    const follow = (lost: Lock, other: Lock): (() => void) =>
      onAbort(lost.signal, () => {
        this.#controller.abort(lost.signal.reason);
        // The surviving half would keep others out for as long as the work ignores its signal.
        other.release().catch(() => {});
      });
    this.#stops = [follow(old, next), follow(next, old)];
  }

  get name(): string {
    return this.#old.name;
  }

  get token(): number {
    return this.#old.token;
  }

  get depth(): number {
    return this.#old.depth;
  }

  get bypassed(): boolean {
    return this.#old.bypassed || this.#next.bypassed;
  }

  get remaining(): number {
    return Math.min(this.#old.remaining, this.#next.remaining);
  }

  get held(): boolean {
    return this.remaining > 0;
  }

  get signal(): AbortSignal {
    // Makes both halves read their clocks.
    void this.remaining;
    return this.#controller.signal;
  }

  extend(ms: Duration): void {
    this.signal.throwIfAborted();
    this.#next.extend(ms);
  }

  async release(): Promise<void> {
    if (this.#released) return;
    this.#released = true;
    const results = await Promise.allSettled([this.#next.release(), this.#old.release()]);
    this.detach();
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  /** Under re-entry the halves' signals outlive this lock. */
  detach(): void {
    for (const stop of this.#stops) stop();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }
}
