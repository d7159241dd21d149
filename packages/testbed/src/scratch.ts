import { randomInt } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { reapAtExit } from './reaper.js';

/** A new folder, which is removed when this process ends. */
export function scratchFolder(label: string): string {
  const folder = mkdtempSync(join(tmpdir(), `anylock-${label}-`));
  reapAtExit(folder);
  return folder;
}

const handedOut = new Set<number>();

/** Below the range that the system gives to outgoing connections, so that a restarted server gets its port back. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(10_000, 32_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    const free = await new Promise<boolean>((resolve) => {
      const server = createServer().once('error', () => resolve(false));
      server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
    });
    if (free) return port;
  }
}
