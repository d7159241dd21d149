import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** The unit of a process's `stat`. */
const MS_PER_TICK = 10;

/** A count of the ms that these processes and all below them have run, of use only as a difference. NaN except on Linux. */
export function busyTime(roots: readonly number[]): number {
  if (!existsSync('/proc/self/schedstat')) return NaN;
  const all = readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (look(name) ?? []) : []));
  const family = all.filter(({ pid }) => roots.includes(pid));
  for (const { pid } of family) family.push(...all.filter(({ parent }) => parent === pid));
  return family.reduce((sum, { time }) => sum + time, 0);
}

/** In ms, with that of its children that have ended. */
export function runTime(stat: string, schedstat: string): number {
  const field = fieldsOf(stat);
  // Ticks are too coarse for PostgreSQL's hundreds of processes, and `schedstat` has only a process's first thread.
  const own = field(20) === 1 ? Number.parseInt(schedstat, 10) / 1e6 : MS_PER_TICK * (field(14) + field(15));
  return own + MS_PER_TICK * (field(16) + field(17));
}

function fieldsOf(stat: string): (number: number) => number {
  // The program's name comes before these, and may have any character.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return (number) => Number(fields[number - 3]);
}

/** One that has just ended is counted with its parent. */
function look(pid: string): { pid: number; parent: number; time: number } | undefined {
  const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, 'latin1');
  try {
    const stat = read('stat');
    return { pid: Number(pid), parent: fieldsOf(stat)(4), time: runTime(stat, read('schedstat')) };
  } catch {
    return undefined;
  }
}
