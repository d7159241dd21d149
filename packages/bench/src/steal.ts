import { existsSync, readFileSync } from 'node:fs';

/** Above this share, system calls are dear enough to flatter batching. */
const MAX_STEAL = 0.02;

/** On Linux, its first line sums all processors, and its eighth figure is steal time. */
function readTimes(): string {
  return existsSync('/proc/stat') ? readFileSync('/proc/stat', 'latin1') : '';
}

/** The eight figures of that line. */
function ticksOf(times: string): number[] {
  return times.split(/\s+/, 9).slice(1).map(Number);
}

/** The share of processor time that the host gave to other machines between two readings. NaN if not reported. */
export function stealBetween(before: string, after: string): number {
  const from = ticksOf(before);
  const spent = ticksOf(after).map((ticks, index) => ticks - (from[index] ?? NaN));
  return (spent[7] ?? NaN) / spent.reduce((sum, ticks) => sum + ticks, 0);
}

export async function stealDuring(task: () => Promise<unknown>): Promise<number> {
  const before = readTimes();
  await task();
  return stealBetween(before, readTimes());
}

/** Repeats an `attempt`, which returns its steal time, until that is low or `tries` are used. Returns the last. */
export async function untilQuiet(attempt: () => Promise<number>, tries: number): Promise<number> {
  const share = await attempt();
  return share > MAX_STEAL && tries > 1 ? untilQuiet(attempt, tries - 1) : share;
}

export function describeSteal(share: number): string {
  return Number.isNaN(share) ? 'not reported' : `at most ${(share * 100).toFixed(1)}%`;
}

export function checkQuiet(share: number): void {
  if (share > MAX_STEAL)
    throw new Error(
      `Nothing was written: steal time reached ${(share * 100).toFixed(1)}%, and the limit is ${MAX_STEAL * 100}%. Run it on a quieter machine.`,
    );
}
