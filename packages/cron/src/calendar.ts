import { invalid, messageOf, onAbort, quote } from '@anylock/core/adapter';
import { Cron } from 'croner';

/** The first tick after a time, both in ms since the epoch. Infinity if there is none. */
export type Calendar = (after: number) => number;

export function readCalendar(expression: string, timezone = 'UTC'): Calendar {
  // croner would take anything with a colon for one date.
  if (typeof expression !== 'string' || expression.includes(':'))
    throw invalid("schedule needs a cron expression, such as '0 3 * * *'.");
  checkTimezone(timezone);
  const cron = parse(expression, timezone);
  const calendar: Calendar = (after) => cron.nextRun(new Date(after))?.getTime() ?? Infinity;
  if (calendar(Date.now()) === Infinity)
    throw invalid(`The cron expression ${quote(expression)} names no time in the future.`);
  return calendar;
}

function parse(expression: string, timezone: string): Cron {
  try {
    // Ranges such as `0/5` are common. With `no-wildcard`, `30 2,14 * * *` runs once when 02:30 comes twice.
    return new Cron(expression, { timezone, sloppyRanges: true, fixedTimeRule: 'no-wildcard' });
  } catch (error) {
    const reason = messageOf(error).replace(/^CronPattern: /, '');
    throw invalid(`Cannot read the cron expression ${quote(expression)}: ${reason}`);
  }
}

function checkTimezone(timeZone: string): void {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
  } catch {
    throw invalid(`timezone must be a name such as Europe/Berlin, not ${quote(String(timeZone))}.`);
  }
}

/** Timers ignore a clock that is set and a host that is suspended, so this reads the date every second. */
export async function sleepUntil(time: number, signal: AbortSignal): Promise<void> {
  while (Date.now() < time && !signal.aborted) await sleep(Math.min(time - Date.now(), 1000), signal);
}

/** On the global timers, so that a unit test's fake ones drive a schedule. Ends early if `signal` aborts. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      stopListening();
      resolve();
    }, ms);
    const stopListening = onAbort(signal, () => {
      clearTimeout(timer);
      resolve();
    });
  });
}
