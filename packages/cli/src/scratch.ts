import { type Target, Trial } from '@anylock/conformance';
import { statusOfSignal } from './exit.js';
import { progress } from './output.js';

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs `body` in a scratch namespace, which is cleaned up with its workers even after Ctrl-C. */
export async function inScratch<T>(target: Target, body: (trial: Trial) => Promise<T>): Promise<T> {
  const trial = new Trial(target);
  let interrupt: (signal: NodeJS.Signals) => void = () => {};
  let interrupted: NodeJS.Signals | undefined;
  const stopped = new Promise<never>((_, reject) => {
    interrupt = (signal) => {
      interrupted = signal;
      reject(new Error(signal));
    };
  });
  for (const signal of INTERRUPTS) process.on(signal, interrupt);
  try {
    return await Promise.race([body(trial), stopped]);
  } finally {
    await trial.end();
    progress('');
    // `body` cannot be cancelled, and would go on to start more workers.
    if (interrupted) process.exit(statusOfSignal(interrupted));
    for (const signal of INTERRUPTS) process.off(signal, interrupt);
  }
}
