import { toError } from '@anylock/core/adapter';
import { Commands } from './commands.js';
import { interceptConnections } from './intercept.js';
import type { Order, Report, WorkerOptions } from './messages.js';
import { Recorder } from './recorder.js';
import { openTarget, type Target } from './target.js';

let commands: Commands | undefined;
let closed = false;

function send(report: Report): void {
  if (process.connected) process.send?.(report, undefined, undefined, () => {});
}

async function open(target: Pick<Target, 'url' | 'module'>, options: WorkerOptions): Promise<void> {
  const { proxy, skew, timeZone, ...providerOptions } = options;
  if (timeZone) process.env.TZ = timeZone;
  if (skew) skewClock(skew);
  const link = proxy ? await interceptConnections() : undefined;
  commands = new Commands(
    await openTarget(target, providerOptions),
    new Recorder((hold) => send({ hold })),
    link,
  );
}

function skewClock(skew: number): void {
  const realNow = Date.now;
  Date.now = () => realNow() + skew;
  globalThis.Date = new Proxy(Date, {
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
  });
}

process.on('message', async ({ id, command, args }: Order) => {
  try {
    const method = commands ? Reflect.get(commands, command) : open;
    const value = await Reflect.apply(method, commands, args);
    closed ||= command === 'close';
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

// After `close` the process must end by itself. Otherwise its parent has died, and it must not linger.
process.on('disconnect', () => closed || process.exit(1));
