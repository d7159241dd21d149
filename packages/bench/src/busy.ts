import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** The unit of a process's `stat`. */
const MS_PER_TICK = 10;
const KERNEL_THREAD = 0x200000;

/**
 * A count of the ms that this machine's processes have run, of use only as a difference. NaN except on Linux. The
 * kernel's own threads are left out: a host's memory monitor can be one, and its work grows with the processes it sees.
 */
export function busyTime(): number {
  if (!existsSync('/proc/self/schedstat')) return NaN;
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .reduce((sum, pid) => sum + timeOfProcess(pid), 0);
}

/** In ms, with that of its children that have ended. */
export function runTime(stat: string, schedstat: string): number {
  // The program's name comes before these, and may have any character.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const field = (number: number): number => Number(fields[number - 3]);
  if (field(9) & KERNEL_THREAD) return 0;
  // Ticks are too coarse for PostgreSQL's hundreds of processes, and `schedstat` has only a process's first thread.
  const own = field(20) === 1 ? Number.parseInt(schedstat, 10) / 1e6 : MS_PER_TICK * (field(14) + field(15));
  return own + MS_PER_TICK * (field(16) + field(17));
}

/** One that has just ended is counted with its parent. */
export function timeOfProcess(pid: string | number): number {
  const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, 'latin1');
  try {
    return runTime(read('stat'), read('schedstat'));
  } catch {
    return 0;
  }
}
