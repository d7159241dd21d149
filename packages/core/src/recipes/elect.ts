import { setTimeout as sleep } from 'node:timers/promises';
import { checkFunction, checkOptions, checkSignal } from '../api/call.js';
import { traitsOf } from '../api/traits.js';
import type { Lock, LockProvider } from '../api/types.js';
import { anyOf, onAbort } from '../util/abort.js';
import { backoff } from '../util/clock.js';
import { hasCode } from '../util/errors.js';
import { checkName } from '../util/names.js';

export interface Term {
  /** Greater than that of every earlier term. */
  readonly token: number;
  /** Aborts when leadership is lost or resigned. */
  readonly signal: AbortSignal;
}

/**
 * Campaigns, through outages, until `signal` aborts or the provider closes, and calls `lead` for each term.
 * A term lasts until its signal has aborted and `lead` has settled. If `lead` throws before that signal
 * aborts, this resigns and rejects.
 */
export async function elect(
  provider: LockProvider,
  name: string,
  lead: (term: Term) => unknown,
  options?: { signal?: AbortSignal },
): Promise<void> {
  const { closing } = traitsOf(provider);
  checkName(name);
  checkFunction(lead, 'lead');
  checkOptions(options, ['signal']);
  checkSignal(options?.signal);
  const campaign = anyOf(closing, options?.signal);
  const { signal } = campaign.controller;
  let ownError: { error: unknown } | undefined;
  let attempt = 0;

  const serve = async (lock: Lock): Promise<void> => {
    // Under a bypass every candidate would lead at once, so none does.
    if (lock.bypassed || signal.aborted) return;
    attempt = 0;
    const term = anyOf(signal, lock.signal);
    try {
      await lead({ token: lock.token, signal: term.controller.signal });
      await new Promise<void>((resolve) => onAbort(term.controller.signal, resolve));
    } catch (error) {
      if (!term.controller.signal.aborted) ownError = { error };
      term.controller.abort(error);
    } finally {
      term.detach();
    }
  };

  try {
    while (!signal.aborted) {
      try {
        await provider.withLock(name, serve, { wait: Infinity, signal, reentrant: false });
      } catch (error) {
        if (hasCode(error, 'LOCK_CLOSED')) return;
        const passing = signal.aborted || hasCode(error, 'LOCK_LOST') || hasCode(error, 'LOCK_UNAVAILABLE');
        if (!passing) throw error;
        // `lead` met the loss before we did, as a refused fenced write does.
        if (hasCode(error, 'LOCK_LOST')) ownError = undefined;
      }
      if (ownError) throw ownError.error;
      await sleep(backoff(attempt++, 1000), undefined, { signal }).catch(() => {});
    }
  } finally {
    campaign.detach();
  }
}
