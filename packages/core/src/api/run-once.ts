import { createHash } from 'node:crypto';
import { hasCode, quote, refused } from '../util/errors.js';
import { type CallDefaults, checkFunction, readRunOnce } from './call.js';
import { Handle } from './handle.js';
import type { Holds } from './holds.js';
import type { RunOnceOptions, RunOnceResult, Work } from './types.js';

/** How much of the name, and of the key, a mark's name shows. Both fit beside the digest in any alphabet. */
const SHOWN = 70;

/** Reads the done-mark after the grant, and writes it before the release if the lock was held to the end. */
export async function runOnce<T>(
  holds: Holds,
  defaults: CallDefaults,
  name: string,
  work: Work<T>,
  options: RunOnceOptions,
): Promise<RunOnceResult<T>> {
  const { call, key, remember } = readRunOnce(name, options, defaults);
  checkFunction(work, 'work');
  const { engine } = holds;
  const mark = key === undefined ? name : markName(name, key);
  const isDone = (): Promise<boolean> => engine.marked(mark);
  // A late call for a key that is done must not take the lock: that could turn the next key away.
  if (key !== undefined && (await holds.before(call, isDone))) return { ran: false, reason: 'done' };
  const hold = await holds.take(call);
  // The holder may be another latecomer that is only reading the mark.
  // If the mark cannot be read, the name is still known to be busy, and that must not turn into an outage.
  if (hold === null) return { ran: false, reason: (await isDone().catch(() => false)) ? 'done' : 'running' };

  let result: RunOnceResult<T> | undefined;
  const runAndMark = async (): Promise<RunOnceResult<T>> => {
    if (await isDone()) return { ran: false, reason: 'done' };
    hold.throwIfLost();
    const value = await work(new Handle(hold, 1, { borrowed: true }));
    try {
      // The work may have stopped early because of a loss, or run beside a rival without knowing.
      await hold.confirm();
      await engine.mark(mark, remember);
    } catch (error) {
      if (hasCode(error, 'LOCK_LOST')) throw error;
      const what = `The work for ${quote(name)} ran, but its done-mark was not saved`;
      throw refused(`${what}, so it may run again.`, error);
    }
    return { ran: true, value };
  };
  try {
    return await holds.run(call, hold, undefined, async () => (result = await runAndMark()));
  } catch (error) {
    // A loss after the mark changes nothing.
    if (result) return result;
    throw error;
  }
}

/** Part of the stored format. The digest tells every pair of name and key apart; the rest is for people. */
function markName(name: string, key: string): string {
  const digest = createHash('sha256')
    .update(JSON.stringify([name, key]))
    .digest('base64url');
  return [name.slice(0, SHOWN).toWellFormed(), key.slice(0, SHOWN).toWellFormed(), digest].join('#');
}
