import type { Standing } from '../engine/errand-line.js';
import { FINISHING } from '../engine/errands.js';
import type { EnginePort } from '../engine/port.js';
import { MAX_RESULT_BYTES } from '../store/contract.js';
import { onAbort, unlessAborted } from '../util/abort.js';
import {
  aboutLock,
  hasCode,
  LockError,
  messageOf,
  quote,
  refused,
  withCallersStack,
} from '../util/errors.js';
import { arrived, charge, soFar } from './budget.js';
import { type CallDefaults, checkFunction, readRunOnce } from './call.js';
import { Handle } from './handle.js';
import type { Hold } from './hold.js';
import { failureOf, type Holds } from './holds.js';
import { checkResults, markName } from './marks.js';
import type { RunOnceOptions, RunOnceResult, Work } from './types.js';

let serial = 0;

/** The work ran and is marked as done. Only its result is missing. */
export class ResultNotKept extends LockError {}

/** Reads the done-mark after the grant, and writes it before the release if the lock was held to the end. */
export async function runOnce<T>(
  holds: Holds,
  defaults: CallDefaults,
  name: string,
  work: Work<T>,
  options: RunOnceOptions,
): Promise<RunOnceResult<T>> {
  const { call, key, keep, remember } = readRunOnce(name, options, defaults);
  checkFunction(work, 'work');
  const { engine, clock } = holds;
  if (keep) checkResults(engine, 'keep results');
  const mark = markName(name, key);
  const waitEndsAt = clock.now() + call.wait;
  const waitLeft = (): number => Math.max(waitEndsAt - clock.now(), 0);
  const budget = call.budget ?? { spent: 0 };
  const afterwards = call.following ?? 0;
  const readDone = async (stage: Standing['stage'], stepsLeft = 0): Promise<RunOnceResult<T> | undefined> => {
    const goesFirst = key !== undefined && stepsLeft === 0;
    const following = stepsLeft + afterwards;
    const standing = { stage, wait: waitLeft(), ...soFar(budget), following, goesFirst };
    const found = await charge(budget, standing.wait, holds, () =>
      findMark(engine, mark, keep, standing, call.signal),
    );
    if (!found) return undefined;
    return {
      ran: false,
      reason: 'done',
      ...(found.value !== undefined && { value: JSON.parse(found.value) }),
    };
  };
  // A late call for a key that is done must not take the lock: that could turn the next key away.
  const early = key === undefined ? undefined : await holds.before(call, () => readDone('asking', 2));
  if (early) return early;
  let hold: Hold | null;
  try {
    hold = await holds.take({
      ...call,
      wait: key === undefined ? call.wait : waitLeft(),
      maxHold: undefined,
      budget,
      following: 1 + afterwards,
    });
  } catch (error) {
    throw failureOf(call, error);
  }
  // The holder may be another latecomer that is only reading the mark.
  // If the mark cannot be read, the name is still known to be busy, and that must not turn into an outage.
  if (hold === null) {
    const done = await unlessAborted(call.signal, () => readDone('asking').catch(() => undefined));
    return done ?? { ran: false, reason: 'running' };
  }

  let result: RunOnceResult<T> | undefined;
  let notKept: string | undefined;
  const runAndMark = async (hold: Hold): Promise<RunOnceResult<T>> => {
    const done = await unlessAborted(call.signal, () =>
      readDone('holding').catch((error: unknown) => Promise.reject(aboutLock(error, name))),
    );
    if (done) return done;
    hold.throwIfLost();
    // Only now, since the read may have had to wait its turn.
    if (call.maxHold !== undefined) hold.limitTo(call.maxHold);
    arrived(budget, call);
    const value = await work(new Handle(hold, 1, { borrowed: true }));
    const { json, problem } = keep ? toJson(value) : {};
    notKept = problem;
    try {
      // The work may have stopped early because of a loss, or run beside a rival without knowing.
      await hold.confirm();
      await engine.mark(mark, remember, json).catch(async (error: unknown) => {
        if (json === undefined) throw error;
        // A server may have room for a mark, and none for its value. The first try may yet have landed.
        if ((await engine.readMark(mark, FINISHING))?.value === json) return;
        await engine.mark(mark, remember);
        notKept = `the backend did not take it (${messageOf(error)})`;
      });
    } catch (error) {
      if (hasCode(error, 'LOCK_LOST')) throw withCallersStack(error);
      const what = `The work for ${quote(name)} ran, but its done-mark was not saved`;
      throw aboutLock(refused(`${what}, so it may run again.`, error), name);
    }
    return { ran: true, value };
  };
  try {
    await holds.run(call, hold, undefined, async () => {
      result = await runAndMark(hold);
    });
  } catch (error) {
    // A loss after the mark changes nothing.
    if (result === undefined) throw error;
  }
  if (notKept === undefined) return result as RunOnceResult<T>;
  const what = `The work for ${quote(name)} ran and is marked as done, but its result was not kept`;
  throw new ResultNotKept('LOCK_INVALID', `${what}: ${notKept}. Later calls get no value.`, {
    lockName: name,
  });
}

/** With its value, if it is to `keep` one. After an abort it is not sent, and the outcome means nothing. */
async function findMark(
  engine: EnginePort,
  mark: string,
  keep: boolean,
  standing: Standing,
  signal: AbortSignal | undefined,
): Promise<{ readonly value?: string } | undefined> {
  const id = serial++;
  const stopListening = onAbort(signal, () => void engine.cancel(id).catch(() => {}));
  try {
    if (keep) return await engine.readMark(mark, { ...standing, id });
    return (await engine.marked(mark, { ...standing, id })) ? {} : undefined;
  } finally {
    stopListening();
  }
}

function toJson(value: unknown): { json?: string; problem?: string } {
  try {
    const json: string | undefined = JSON.stringify(value);
    if (json === undefined) return value === undefined ? {} : { problem: 'it has no JSON form' };
    const bytes = Buffer.byteLength(json);
    if (bytes <= MAX_RESULT_BYTES) return { json };
    return { problem: `its JSON has ${bytes} bytes, and the limit is 64 KB (${MAX_RESULT_BYTES})` };
  } catch (error) {
    return { problem: `it has no JSON form (${messageOf(error).split('\n', 1)[0]})` };
  }
}
