import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';

// Outlives the process that started it, however that one ends, and removes what it left. Each line of input
// is `+` or `-` and then a process group's id or a folder.
const leftovers = new Set<string>();

createInterface({ input: process.stdin })
  .on('line', (line) =>
    line.startsWith('+') ? leftovers.add(line.slice(1)) : leftovers.delete(line.slice(1)),
  )
  .on('close', () => {
    for (const group of [...leftovers].map(Number).filter(Number.isInteger)) {
      try {
        process.kill(-group, 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
    }
    for (const folder of leftovers) {
      if (Number.isNaN(Number(folder))) rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    }
  });
