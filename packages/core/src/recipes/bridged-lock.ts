import type { Events } from '../api/events.js';
import { type LockTraits, lockTraitsOf, TRAITS } from '../api/traits.js';
import type { Duration, Lock } from '../api/types.js';
import { anyOf, onAbort } from '../util/abort.js';
import { type LockError, unsupported } from '../util/errors.js';

export function noTransfer(): LockError {
  return unsupported(
    'A bridge cannot detach or adopt, since no one step moves both halves. Finish the move first.',
  );
}

/** A hold on two backends at once, which is lost when either is. */
export class BridgedLock implements Lock {
  readonly #old: Lock;
  readonly #next: Lock;
  readonly #events: Events;
  readonly #scoped: boolean;
  readonly #either: ReturnType<typeof anyOf>;
  readonly #since = performance.now();
  #state: 'held' | 'releasing' | 'ended' = 'held';

  /** A `scoped` lock is ended by the end of its work, since `runOnce` holds on until then. */
  constructor(old: Lock, next: Lock, events: Events, scoped: boolean) {
    this.#scoped = scoped;
    this.#old = old;
    this.#next = next;
    this.#events = events;
    this.#either = anyOf(old.signal, next.signal);
    const { signal } = this.#either.controller;
    onAbort(signal, () => {
      // The surviving half would keep others out for as long as the work ignores its signal.
      this[TRAITS].lose('the other half of its bridge was lost', signal.reason);
      if (this.depth === 1 && !this.bypassed) events.emit('lost', { ...this.#summary, error: signal.reason });
    });
  }

  get #summary(): { name: string; token: number; holdTime: number } {
    return { name: this.name, token: this.token, holdTime: performance.now() - this.#since };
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
    return this.#either.controller.signal;
  }

  readonly extend = (ms: Duration): void => {
    this.signal.throwIfAborted();
    this.#next.extend(ms);
  };

  readonly detach = (): Promise<string> => Promise.reject(noTransfer());

  readonly release = async (): Promise<void> => {
    if (this.#state !== 'held') return;
    this.#state = 'releasing';
    const results = await Promise.allSettled([this.#next.release(), this.#old.release()]);
    const loss = this.signal.reason;
    if (!this.#scoped) this.end();
    for (const result of results) if (result.status === 'rejected') throw loss ?? result.reason;
  };

  /** Lets go of the halves' signals, which under re-entry outlive this lock. */
  end(): void {
    if (this.#state === 'ended') return;
    this.#state = 'ended';
    const lost = this.signal.aborted;
    this.#either.detach();
    if (!lost && !this.bypassed) this.#events.emit('released', { ...this.#summary, depth: this.depth });
  }

  get [TRAITS](): LockTraits {
    const halves = [this.#old, this.#next].map(lockTraitsOf);
    return {
      namespace: halves[0]?.namespace,
      alsoIn: halves.flatMap(({ namespace, alsoIn = [] }) => alsoIn.concat(namespace ?? [])),
      confirm: async () => void (await Promise.all(halves.map((half) => half.confirm()))),
      lose(why, cause) {
        for (const half of halves) half.lose(why, cause);
      },
    };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }
}
