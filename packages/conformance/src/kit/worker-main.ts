import { toError } from '@anylock/core/adapter';
import { Commands } from './commands.js';
import { Link } from './link.js';
import type { Order, Report, WorkerOptions } from './messages.js';
import { Recorder } from './recorder.js';
import { skewClock } from './skew.js';
import { openTarget, type Target } from './target.js';
import { prepareThreads } from './threads.js';

let commands: Commands | undefined;
let leaving = false;

function send(report: Report): void {
  if (process.connected) process.send?.(report, undefined, undefined, () => {});
}

async function open(target: Pick<Target, 'url' | 'module'>, options: WorkerOptions): Promise<void> {
  const { proxy, skew, timeZone, ...providerOptions } = options;
  if (timeZone) process.env.TZ = timeZone;
  if (skew) skewClock(skew);
  if (options.thread) prepareThreads({ skew });
  const link = proxy ? await Link.start(options.thread) : undefined;
  commands = new Commands(
    await openTarget(target, providerOptions),
    new Recorder((hold) => send({ hold })),
    link,
  );
}

process.on('message', async ({ id, command, args }: Order) => {
  try {
    leaving ||= command === 'leave';
    const method = commands ? Reflect.get(commands, command) : open;
    const value = leaving ? undefined : await Reflect.apply(method, commands, args);
    send({ id, value });
  } catch (thrown) {
    const error = toError(thrown);
    send({
      id,
      error: {
        message: error.message,
        code: error.name === 'LockError' ? Reflect.get(error, 'code') : error.name,
      },
    });
  }
});

// After `leave` the process must end by itself. Otherwise its parent has died, and it must not linger.
process.on('disconnect', () => leaving || process.exit(1));
