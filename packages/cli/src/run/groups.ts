import { readdir, readFile } from 'node:fs/promises';
import { signalGroups } from './signals.js';

const read = (path: string): Promise<string> => readFile(`/proc/${path}`, 'latin1').catch(() => '');

/**
 * Whether anything in these process groups still runs. An orphan that has ended stays in its group until process 1
 * collects it, and in a container that may be Node, which never does. In doubt the answer is yes.
 */
export async function isRunning(groups: number[]): Promise<boolean> {
  if (!signalGroups(groups, 0)) return false;
  const zombies = await onlyZombiesIn(groups);
  // A process may have forked and ended while the list was read.
  return zombies.length === 0 || String(zombies) !== String(await onlyZombiesIn(groups));
}

/** The groups' processes if all have ended, and otherwise none. */
async function onlyZombiesIn(groups: number[]): Promise<string[]> {
  // /proc may belong to an outer PID namespace. It then lists each id once for each namespace, down to ours.
  const depth = idsIn(await read('self/status'), 'NSpid').length - 1;
  const pids = (await readdir('/proc').catch(() => [])).filter((name) => /^\d+$/.test(name));
  const zombies: string[] = [];
  for (const pid of pids.reverse()) {
    // The fields after the program's name.
    const fields = (await read(`${pid}/stat`)).replace(/.*\) /s, '').split(' ');
    const [state, group, threads] = [fields[0], fields[2], fields[17]];
    const ownGroup = depth > 0 ? idsIn(await read(`${pid}/status`), 'NSpgid')[depth] : group;
    if (!groups.includes(Number(ownGroup))) continue;
    // A process also shows as a zombie when only its first thread has ended.
    if (state !== 'Z' || Number(threads) > 1) return [];
    zombies.push(pid);
  }
  return zombies;
}

function idsIn(status: string, field: string): string[] {
  return new RegExp(`^${field}:\\s+(.*)`, 'm').exec(status)?.[1]?.split(/\s+/) ?? [];
}
