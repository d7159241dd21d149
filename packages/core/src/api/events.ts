import { invalid } from '../util/errors.js';
import { show } from '../util/values.js';
import { checkFunction } from './call.js';
import { outsideScopes } from './context.js';
import type { LockEvents } from './types.js';

type Listeners = { [E in keyof LockEvents]: ((detail: LockEvents[E]) => unknown)[] };

export class Events {
  readonly #listeners: Listeners = {
    acquired: [],
    released: [],
    failed: [],
    lost: [],
    renewed: [],
    renewFailed: [],
    expiring: [],
    holdOff: [],
    bypassed: [],
    connected: [],
    disconnected: [],
  };

  on<E extends keyof LockEvents>(event: E, listener: (detail: LockEvents[E]) => void): () => void {
    if (!Object.hasOwn(this.#listeners, event)) {
      throw invalid(`Unknown event ${show(event)}. Known: ${Object.keys(this.#listeners).join(', ')}.`);
    }
    checkFunction(listener, 'A listener');
    const listeners = this.#listeners[event];
    const entry = (detail: LockEvents[E]): unknown => listener(detail);
    listeners.push(entry);
    return () => {
      if (listeners.includes(entry)) listeners.splice(listeners.indexOf(entry), 1);
    };
  }

  /** Lets a hot path skip building a detail that nobody wants. */
  wanted(event: keyof LockEvents): boolean {
    return this.#listeners[event].length > 0;
  }

  emit<E extends keyof LockEvents>(event: E, detail: LockEvents[E]): void {
    for (const listener of [...this.#listeners[event]]) {
      try {
        const result = outsideScopes(() => listener(detail));
        if (result instanceof Promise) result.catch((error: unknown) => report(event, error));
      } catch (error) {
        report(event, error);
      }
    }
  }
}

function report(event: string, error: unknown): void {
  const reason = error instanceof Error ? error.message : show(error);
  process.emitWarning(`A listener for the lock event "${event}" threw: ${reason}`);
}
