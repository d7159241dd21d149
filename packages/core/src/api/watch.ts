import { anyOf, unlessAborted } from '../util/abort.js';
import { type Clock, sleep, systemClock } from '../util/clock.js';
import { hasCode, PassingFault } from '../util/errors.js';
import { checkName } from '../util/names.js';
import { checkOptions, checkSignal } from './call.js';
import type { LockState } from './types.js';

const READ_EVERY = 500;

/** Reads a lock's state again and again, and yields it when the holders have changed. It makes no claim. */
export async function* watchHolders(
  inspect: (name: string) => Promise<LockState>,
  closing: AbortSignal,
  name: string,
  options: { signal?: AbortSignal } | undefined,
  clock: Clock = systemClock,
): AsyncIterable<LockState> {
  checkName(name);
  checkOptions(options, ['signal']);
  checkSignal(options?.signal);
  closing.throwIfAborted();
  const ending = anyOf(closing, options?.signal);
  const { signal } = ending.controller;
  let shown: string | undefined;
  try {
    while (!signal.aborted) {
      const state = await unlessAborted(signal, () => inspect(name)).catch((error: unknown) => {
        // A backend that has never let us in, as for a wrong password, is not worth waiting for.
        const passing =
          error instanceof PassingFault || (shown !== undefined && hasCode(error, 'LOCK_UNAVAILABLE'));
        if (!passing && !signal.aborted) throw error;
      });
      const holders = state ? JSON.stringify(state.holders) : shown;
      if (state && holders !== shown && !signal.aborted) {
        shown = holders;
        yield state;
      }
      await sleep(READ_EVERY, signal, clock.faked?.() ?? clock);
    }
  } finally {
    ending.detach();
  }
}
