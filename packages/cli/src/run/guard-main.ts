import { spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { GuardOrder, GuardReport } from './job.js';

// Ends the command's process group in time, whatever becomes of the wrapper: killed, frozen or stuck.
// Orders come as lines of JSON on descriptor 3, and its end means that the wrapper has died.

const grace = Number(process.argv[2]);
const wrapper = Number(process.argv[3]);
const channel = new Socket({ fd: 3 }).on('error', () => {});
const now = (): number => Number(process.hrtime.bigint()) / 1e6;
let group: number | undefined;
let childRunning = false;
let deadline = Infinity;
let graceEnds = Infinity;

function report(message: GuardReport): void {
  channel.write(`${JSON.stringify(message)}\n`);
}

function send(signal: string | 0): boolean {
  try {
    return group !== undefined && process.kill(-group, signal);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

function adopt(id: number | undefined): void {
  group = id;
  report({ group });
}

function start([file = '', ...args]: string[], env: NodeJS.ProcessEnv): void {
  const end = (ended: GuardReport['ended']): void => {
    childRunning = false;
    report({ ended });
  };
  if (now() >= deadline) process.exit();
  childRunning = true;
  try {
    const child = spawn(file, args, { env, stdio: 'inherit', detached: true });
    child.once('exit', (code, signal) => end({ code, signal }));
    child.once('error', ({ code }: NodeJS.ErrnoException) => end({ error: code }));
    adopt(child.pid);
  } catch (error) {
    end({ error: (error as NodeJS.ErrnoException).code });
  }
}

function stop(): void {
  if (graceEnds < Infinity) return;
  graceEnds = now() + grace;
  send('SIGTERM');
  send('SIGCONT');
  check();
}

/** No grace: the wrapper may itself be in a group that an outer lock's guard is killing. */
function orphaned(): void {
  deadline = -Infinity;
  check();
}

function check(): void {
  // On a terminal the shell keeps the channel open, so its end does not show the wrapper's death.
  if (group !== undefined && process.ppid !== wrapper) deadline = -Infinity;
  if (now() >= Math.min(deadline, graceEnds)) send('SIGKILL');
  else if (graceEnds === Infinity || send(0)) return;
  if (!childRunning) process.exit();
}

// A service manager signals every process of the unit; this one has to be the last to go.
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => {});
setInterval(check, 20);
channel.on('close', orphaned);
createInterface({ input: channel })
  .on('error', () => {})
  .on('line', (line) => {
    const order: GuardOrder = JSON.parse(line);
    if ('command' in order) start(order.command, order.env);
    else if ('group' in order) adopt(order.group);
    else if ('deadline' in order) deadline = order.deadline;
    else if ('signal' in order) send(order.signal);
    else stop();
  });
