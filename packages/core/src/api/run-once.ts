import { quote, refused } from '../util/errors.js';
import { checkFunction, readRunOnce } from './call.js';
import type { Holds } from './holds.js';
import type { RunOnceOptions, RunOnceResult, Work } from './types.js';

export async function runOnce<T>(
  holds: Holds,
  name: string,
  work: Work<T>,
  options: RunOnceOptions,
): Promise<RunOnceResult<T>> {
  const { call, remember } = readRunOnce(name, options);
  checkFunction(work, 'work');
  const { engine } = holds;
  const hold = await holds.take(call);
  // The holder may be another latecomer that is only reading the mark.
  if (hold === null) return { ran: false, reason: (await engine.marked(name)) ? 'done' : 'running' };
  return holds.run(hold, undefined, async (lock): Promise<RunOnceResult<T>> => {
    if (await engine.marked(name)) return { ran: false, reason: 'done' };
    hold.throwIfLost();
    const value = await work(lock);
    await engine.mark(name, remember).catch((error: unknown) => {
      const what = `The work for ${quote(name)} ran, but its done-mark was not saved`;
      throw refused(`${what}, so it may run again.`, error);
    });
    return { ran: true, value };
  });
}
