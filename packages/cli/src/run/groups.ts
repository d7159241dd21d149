import { readdir, readFile, readlink } from 'node:fs/promises';
import { signalGroups } from './signals.js';

const read = (path: string): Promise<string> => readFile(`/proc/${path}`, 'latin1').catch(() => '');
const namespaceOf = (pid: string): Promise<string> => readlink(`/proc/${pid}/ns/pid`).catch(() => '');

/** A process whose group has the id of one of ours. In another container, that is another group. */
interface Match {
  readonly pid: string;
  readonly group: number;
  /** The group's id in the namespace of /proc, where no other has it. */
  readonly outerGroup: number;
  readonly hasEnded: boolean;
  readonly isSurelyOurs: boolean;
}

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
  const matches: Match[] = [];
  const outerGroups = new Map<number, number>();
  // An empty group has no process by which to tell it from another container's.
  for await (const match of findMatches(groups.filter((group) => signalGroups([group], 0)))) {
    if (match.isSurelyOurs && !match.hasEnded) return [];
    if (match.isSurelyOurs) outerGroups.set(match.group, match.outerGroup);
    matches.push(match);
  }
  const members = matches.filter(
    ({ group, outerGroup }) => (outerGroups.get(group) ?? outerGroup) === outerGroup,
  );
  return members.every(({ hasEnded }) => hasEnded) ? members.map(({ pid }) => pid) : [];
}

async function* findMatches(groups: number[]): AsyncIterable<Match> {
  // /proc may belong to an outer PID namespace. It then lists each id once for each namespace, down to ours.
  const depth = idsIn(await read('self/status'), 'NSpid').length - 1;
  const ourNamespace = await namespaceOf('self');
  const pids = (await readdir('/proc').catch(() => [])).filter((name) => /^\d+$/.test(name));
  // The newest are the likeliest to be the command's.
  for (const pid of pids.sort((a, b) => Number(b) - Number(a))) {
    // The fields after the program's name.
    const fields = (await read(`${pid}/stat`)).replace(/.*\) /s, '').split(' ');
    const [state, outerGroup, threads] = [fields[0], Number(fields[2]), Number(fields[17])];
    const group = depth > 0 ? Number(idsIn(await read(`${pid}/status`), 'NSpgid')[depth]) : outerGroup;
    if (!groups.includes(group)) continue;
    // A process also shows as a zombie when only its first thread has ended.
    const hasEnded = state === 'Z' && threads <= 1;
    // One of ours may be in a namespace below, or hide its namespace by running as another user.
    const isSurelyOurs = depth <= 0 || (ourNamespace !== '' && ourNamespace === (await namespaceOf(pid)));
    yield { pid, group, outerGroup, hasEnded, isSurelyOurs };
  }
}

function idsIn(status: string, field: string): string[] {
  return new RegExp(`^${field}:\\s+(.*)`, 'm').exec(status)?.[1]?.split(/\s+/) ?? [];
}
