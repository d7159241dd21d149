import { uptime } from 'node:os';
// Not the global, which fake timers replace.
import { performance } from 'node:perf_hooks';

/** A change of this many ms between the wall clock and the monotonic one is worth a system call. */
const JUMP = 50;

const uptimeLeadAtStart = -performance.now() + uptimeInMs();
let wallLead = Date.now() - performance.now();
let suspended = 0;

/**
 * Monotonic milliseconds that go on while the host is suspended, as the server's clock does.
 *
 * 1. The monotonic clock stops during a suspension. The wall clock does not, so it shows as a jump between them.
 * 2. A wall clock that was set shows the same jump, and must change nothing.
 * 3. The host's uptime counts suspensions and cannot be set. It is slow to read, so it is read only after a jump.
 */
export function elapsed(): number {
  const monotonic = performance.now();
  const lead = Date.now() - monotonic;
  if (Math.abs(lead - wallLead) > JUMP) {
    wallLead = lead;
    // The clocks are read in the other order than at the start, so that a pause between them never counts.
    const lost = uptimeInMs() - performance.now() - uptimeLeadAtStart;
    if (lost > suspended) suspended = lost;
  }
  return monotonic + suspended;
}

/** NaN in a sandbox that hides it. */
function uptimeInMs(): number {
  try {
    return uptime() * 1000;
  } catch {
    return NaN;
  }
}

const { bigint } = process.hrtime;

/** Milliseconds that are the same on all threads, unlike those of `elapsed`. */
export const hrtime = (): number => Number(bigint()) / 1e6;
