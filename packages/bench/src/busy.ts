import { readTimes, ticksOf } from './steal.js';

/** The unit of `/proc/stat`. */
const MS_PER_TICK = 10;

/**
 * A count of the ms that this machine's processors have worked, of use only as a difference. NaN except on Linux.
 * The kernel samples busy time, and misses more of it the shorter the spells of work are. It times the idle spells
 * exactly, so this is what they and the host leave of the time on the clock.
 */
export function busyTime(times = readTimes(), now = performance.now()): number {
  const [, , , idle = NaN, waitingForDisk = NaN, , , stolen = NaN] = ticksOf(times);
  const processors = times.match(/^cpu\d/gm)?.length ?? NaN;
  return processors * now - MS_PER_TICK * (idle + waitingForDisk + stolen);
}
