import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { join } from 'node:path';

let input: Socket | undefined;

/** Has a process group killed, or a folder removed, when this process ends. Returns the way to call that off. */
export function reapAtExit(groupOrFolder: number | string): () => void {
  if (input === undefined) {
    // Detached, so that Ctrl-C does not reach it.
    const reaper = spawn(process.execPath, [join(__dirname, 'reaper-main.js')], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    reaper.unref();
    input = (reaper.stdin as Socket).unref();
  }
  input.write(`+${groupOrFolder}\n`);
  return () => void input?.write(`-${groupOrFolder}\n`);
}
