import { statusOfSignal } from './exit.js';
import { STOPPING } from './run/signals.js';

// The kernel drops a signal that process 1 does not handle, so `docker stop` and Ctrl-C would do nothing.
if (process.pid === 1) {
  for (const signal of STOPPING) {
    process.on(signal, () => {
      // A command with a listener of its own has something to finish first.
      if (process.listenerCount(signal) === 1) process.exit(statusOfSignal(signal));
    });
  }
}
