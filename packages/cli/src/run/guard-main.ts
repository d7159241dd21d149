import { setTimeout as sleep } from 'node:timers/promises';
import { type Deadline, deadlineIn, hasPassed } from './deadline.js';
import { isRunning } from './groups.js';
import { FORWARDED, signalGroups } from './signals.js';

// Ends the command in time, whatever becomes of the wrapper: killed, frozen or stuck.

export type GuardOrder =
  /** The command's process groups. The guard answers once it watches them. */
  | { groups: number[] }
  /** When to kill them, unless another deadline comes. */
  | { deadline: Deadline }
  /** The command itself has ended. What it left in its groups is stopped after `TIME_TO_DETACH`. */
  | { exited: true }
  | { stop: true };

/** A daemon may still be in the command's group when the command ends: `setsid` forks first, and leaves it after. */
const TIME_TO_DETACH = 1000;

const grace = Number(process.argv[2]);
let groups: number[] = [];
let deadline: Deadline | undefined;
let graceEnds: Deadline | undefined;

function check(): void {
  // A dead wrapper gets no grace: it may itself be in a group that an outer lock's guard is killing.
  if (!process.connected || [deadline, graceEnds].some((limit) => limit && hasPassed(limit))) finish();
}

function finish(): void {
  signalGroups(groups, 'SIGKILL');
  // `process.exit` would wait for a read of /proc that hangs, and the lock with it.
  process.kill(process.pid, 'SIGKILL');
}

/** Beside `check`, which a long list of processes must not delay. */
async function finishOnceEnded(): Promise<void> {
  while (await isRunning(groups)) await sleep(20);
  finish();
}

function stop(): void {
  if (graceEnds) return;
  graceEnds = deadlineIn(() => grace);
  signalGroups(groups, 'SIGTERM');
  signalGroups(groups, 'SIGCONT');
  check();
  // Also if one is running already, since that may be stuck in a read.
  void finishOnceEnded();
}

function obey(order: GuardOrder): void {
  if ('deadline' in order) {
    deadline = order.deadline;
  } else if ('groups' in order) {
    groups = order.groups;
    check();
    process.send?.('watching', () => {});
  } else if ('exited' in order) {
    setTimeout(stop, TIME_TO_DETACH);
    void finishOnceEnded();
  } else stop();
}

// A service manager signals every process of the unit; this one has to be the last to go.
for (const signal of FORWARDED) process.on(signal, () => {});
process.on('message', obey).on('disconnect', check);
setInterval(check, 20);
