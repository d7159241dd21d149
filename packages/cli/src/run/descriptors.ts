import { fstatSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { attempt } from './attempt.js';

const targetOf = (pid: number | 'self', fd: number): string | undefined =>
  attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`));

/** The mode of the link says whether the descriptor reads or writes. */
const accessOf = (fd: number): number => lstatSync(`/proc/self/fd/${fd}`).mode;

/** Node's event loops use the lowest free descriptors, and never this many. */
const ABOVE_NODES_OWN = 32;

/** Node marks inherited descriptors close-on-exec like its own, so only their kind tells them apart. */
function belongsToNode(fd: number, open: number[]): boolean {
  const target = targetOf('self', fd);
  if (target === undefined) return fd < ABOVE_NODES_OWN && fstatSync(fd).isFIFO();
  if (/^anon_inode:\[(eventpoll|eventfd|io_uring)\]/.test(target)) return true;
  // Node has both ends of its own pipes. So has a child of make, but then the parent has that pipe too.
  const isOtherEnd = (other: number): boolean =>
    targetOf('self', other) === target && accessOf(other) !== accessOf(fd);
  return target.startsWith('pipe:') && open.some(isOtherEnd) && targetOf(process.ppid, fd) !== target;
}

function findInherited(): number[] {
  const listed = (attempt(() => readdirSync('/dev/fd')) ?? []).map(Number);
  // The listing includes the descriptor that read it, which is closed by now.
  const open = listed.filter((fd) => fd > 2 && attempt(() => fstatSync(fd)));
  return open.filter((fd) => !belongsToNode(fd, open));
}

/** The descriptors above 2 that this process was given. Read on loading, before it opens any file or stream. */
export const INHERITED = findInherited();
