import type { LockProvider } from '@anylock/core';
import {
  anyOf,
  checkFunction,
  checkName,
  checkOptions,
  checkSignal,
  checkText,
  readDuration,
  traitsOf,
} from '@anylock/core/adapter';
import { readCalendar, sleepUntil } from './calendar.js';
import { reportsFor } from './reports.js';
import { cameDuringRun, type Plan, Tick, ticksUnderWay } from './tick.js';
import type { Job, ScheduleOptions } from './types.js';

/** Leaves room for a tick's time in the name of its lock. */
const MAX_NAME_BYTES = 480;
/** After a long pause, or a clock that was set forward, only so many ticks are reported one by one. */
const MAX_MISSED = 100;

/**
 * Runs `job` at each tick of a cron expression, on one of the replicas that make this call. Resolves once `signal`
 * has aborted or the provider has closed, and a running job has ended. Rejects only for a wrong argument.
 *
 * @example
 * await schedule(locks, 'invoices', '0 3 * * *', ({ tick }) => send(tick), { timezone: 'Europe/Berlin' });
 */
export async function schedule(
  locks: LockProvider,
  name: string,
  expression: string,
  job: Job,
  options: ScheduleOptions = {},
): Promise<void> {
  const { closing } = traitsOf(locks);
  checkArguments(name, job, options);
  const { timezone, signal, maxHold } = options;
  const tickAfter = readCalendar(expression, timezone);
  const { controller, detach } = anyOf(closing, signal);
  const stopping = controller.signal;
  const plan: Plan = { locks, name, job, signal, maxHold, stopping, reports: reportsFor(name, options) };
  const unsettled = new Set<Promise<void>>();
  const start = (tick: Tick): void => {
    const settled: Promise<void> = tick.settle().then(() => void unsettled.delete(settled));
    unsettled.add(settled);
  };

  const first = tickAfter(Date.now());
  // In a rolling deploy, every replica that stood by for a long run may be replaced before the runner is.
  const joinRuns = (times: number[]): void => {
    for (const time of times) if (time < first) start(new Tick(plan, time, tickAfter(time)).seenUnderWay());
  };
  // An outage is reported at the next tick.
  if (!stopping.aborted) ticksUnderWay(plan).then(joinRuns, () => {});

  let missed = 0;
  // Each tick follows from the last, so a clock that is set back repeats none.
  for (let time = first; time !== Infinity; ) {
    await sleepUntil(time, stopping);
    if (stopping.aborted) break;
    const next = tickAfter(time);
    if (next <= Date.now()) {
      plan.reports.skipped(time, cameDuringRun(plan, time) ? 'overlap' : 'missed');
      time = ++missed < MAX_MISSED ? next : tickAfter(Date.now());
      continue;
    }
    missed = 0;
    start(new Tick(plan, time, next));
    time = next;
  }
  await Promise.all(unsettled);
  detach();
}

function checkArguments(name: string, job: Job, options: ScheduleOptions): void {
  checkName(name);
  checkText(name, "A schedule's name", MAX_NAME_BYTES);
  checkFunction(job, 'job');
  checkOptions(options, ['timezone', 'signal', 'maxHold', 'onError', 'onSkip']);
  checkSignal(options.signal);
  if (options.maxHold !== undefined) readDuration(options.maxHold, 'maxHold', 1);
  for (const listener of ['onError', 'onSkip'] as const)
    if (options[listener] !== undefined) checkFunction(options[listener], listener);
}
