import { checkFunction, checkOptions, checkSignal } from '../api/call.js';
import { traitsOf } from '../api/traits.js';
import type { AcquireOptions, Lock, LockProvider } from '../api/types.js';
import { REFUSAL_PATIENCE } from '../engine/caller.js';
import { anyOf, onAbort } from '../util/abort.js';
import { backoff, sleep, systemClock } from '../util/clock.js';
import { hasCode, Overtaken, PassingFault } from '../util/errors.js';
import { checkName } from '../util/names.js';
import { PolicyRefusal } from './switchable.js';

export interface Term {
  /** Greater than that of every earlier term. */
  readonly token: number;
  /** Aborts when leadership is lost or resigned. */
  readonly signal: AbortSignal;
  /** True until `signal` aborts. Both read the clock, so they are right straight after a pause. */
  readonly held: boolean;
  /** The leader's lock, for fenced writes. */
  readonly lock: Lock;
}

/**
 * Campaigns, through outages, until `signal` aborts or the provider closes, and calls `lead` for each term.
 * A term lasts until its signal has aborted and `lead` has settled. If `lead` throws before that signal
 * aborts, this resigns and rejects. It also rejects if the backend refuses us, as for a wrong password.
 */
export async function elect(
  provider: LockProvider,
  name: string,
  lead: (term: Term) => unknown,
  options?: Pick<AcquireOptions, 'signal' | 'label'>,
): Promise<void> {
  const { closing, holds, reentrant } = traitsOf(provider);
  checkName(name);
  checkFunction(lead, 'lead');
  checkOptions(options, ['signal', 'label']);
  checkSignal(options?.signal);
  const campaign = anyOf(closing, options?.signal);
  const { signal } = campaign.controller;
  let ownError: { error: unknown } | undefined;
  let attempt = 0;
  let hasLed = false;
  let refusedSince: number | undefined;

  const serve = async (lock: Lock): Promise<void> => {
    // Under a bypass every candidate would lead at once, so none does.
    if (lock.bypassed || signal.aborted) return;
    attempt = 0;
    hasLed = true;
    refusedSince = undefined;
    const term = anyOf(signal, lock.signal);
    try {
      await lead({
        token: lock.token,
        lock,
        signal: term.controller.signal,
        get held() {
          return !term.controller.signal.aborted;
        },
      });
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
        // A term is a hold of its own, even inside another.
        await provider.withLock(name, serve, {
          wait: Infinity,
          signal,
          label: options?.label,
          reentrant: reentrant && !holds(name),
        });
      } catch (error) {
        if (hasCode(error, 'LOCK_CLOSED')) return;
        const passing = signal.aborted || hasCode(error, 'LOCK_LOST') || hasCode(error, 'LOCK_UNAVAILABLE');
        refusedSince = isRefusal(error) && !signal.aborted ? (refusedSince ?? systemClock.now()) : undefined;
        const atOnce = !hasLed && !(error instanceof PassingFault);
        const forGood =
          refusedSince !== undefined && (atOnce || systemClock.now() - refusedSince > REFUSAL_PATIENCE);
        if (!passing || forGood) throw error;
        // `lead` met the loss before we did, as a refused fenced write does.
        if (hasCode(error, 'LOCK_LOST')) ownError = undefined;
      }
      if (ownError) throw ownError.error;
      await sleep(backoff(attempt++, 1000), signal);
    }
  } finally {
    campaign.detach();
  }
}

function isRefusal(error: unknown): boolean {
  if (error instanceof PolicyRefusal || error instanceof Overtaken) return false;
  return hasCode(error, 'LOCK_UNAVAILABLE') && !error.outage;
}
