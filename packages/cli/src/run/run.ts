import type { Lock, LockProvider } from '@anylock/core';
import { invalid, quote } from '@anylock/core/adapter';
import { type CommonOptions, openBackend } from '../backend.js';
import { Exit, statusOfSignal } from '../exit.js';
import { formatAge, tell } from '../output.js';
import { Job } from './job.js';
import { Launcher } from './launcher.js';
import { FORWARDED, STOPPING, UNDER_NOHUP } from './signals.js';
import { supervise } from './supervise.js';

export interface RunOptions extends CommonOptions {
  label?: string;
  wait?: number;
  shared?: boolean;
  permits?: number;
  once?: number;
  key?: string;
  grace: number;
}

export async function run(name: string, command: string[], options: RunOptions): Promise<void> {
  const { label, wait, shared, permits, once, key, grace } = options;
  if (key !== undefined && once === undefined)
    throw invalid('--key needs --once, which says how long it is remembered.');
  const launcher = new Launcher(command);
  const waiting = new AbortController();
  const { signal } = waiting;
  let connected = false;
  let job: Job | undefined;
  let stoppedBy: NodeJS.Signals | undefined;

  // Before connecting, since Node would answer USR1 by opening its debugger.
  for (const received of FORWARDED) {
    process.on(received, () => {
      if (received === 'SIGHUP' && UNDER_NOHUP) return;
      job?.signal(received);
      if (!STOPPING.includes(received)) return;
      stoppedBy = received;
      if (!connected) process.exit(statusOfSignal(received));
      if (!job) waiting.abort(new Exit(statusOfSignal(received)));
    });
  }
  await using locks = await openBackend(options);
  connected = true;
  const stopAnnouncing = announceWait(locks, name);

  const work = async (lock: Lock): Promise<void> => {
    stopAnnouncing();
    signal.throwIfAborted();
    // Suspending the wrapper would let the lock lapse under a command that runs on.
    process.on('SIGTSTP', () => {});
    job = new Job(launcher, grace);
    const status = await supervise(locks, lock, job, grace);
    // Thrown, so that a failed run leaves no done-mark.
    if (status !== 0) throw new Exit(status);
    // A command that is told to stop often exits 0 with its work half done.
    if (stoppedBy && once !== undefined)
      throw new Exit(0, `${quote(name)} is not marked as done, since ${stoppedBy} interrupted it.`);
  };

  try {
    if (once === undefined) {
      return await locks.withLock(name, work, {
        wait,
        permits,
        mode: shared ? 'shared' : undefined,
        label,
        signal,
      });
    }
    const result = await locks.runOnce(name, work, { remember: once, key, wait, label, signal });
    if (result.ran) return;
    const why =
      result.reason === 'done' ? 'it has already succeeded, recently enough' : 'it is running elsewhere';
    tell(`Skipped ${quote(name)}: ${why}.`);
  } finally {
    stopAnnouncing();
  }
}

/** On a terminal, says who holds the lock, and again whenever that changes. Returns the way to stop. */
function announceWait(locks: LockProvider, name: string): () => void {
  let stopped = !process.stderr.isTTY;
  let announced = '';
  const look = async (): Promise<void> => {
    const holders = stopped ? [] : (await locks.inspect(name)).holders;
    const owners = holders
      .map(({ owner, label }) => quote(owner) + (label ? ` for ${quote(label)}` : ''))
      .join(', ');
    if (stopped || holders[0] === undefined || owners === announced) return;
    announced = owners;
    tell(`Waiting for ${quote(name)}, held by ${owners} (asked for ${formatAge(holders[0].since)} ago).`);
  };
  // Errors are ignored here, since the call that waits reports an outage.
  const timer = setInterval(() => look().catch(() => {}), 500);
  return () => {
    stopped = true;
    clearInterval(timer);
  };
}
