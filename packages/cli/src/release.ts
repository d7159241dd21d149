import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import { quote } from '@anylock/core/adapter';
import { type CommonOptions, openBackend } from './backend.js';
import { EXIT, Exit } from './exit.js';
import { printJson } from './output.js';
import { stateTable } from './status.js';

export async function release(name: string, options: CommonOptions & { yes?: boolean }): Promise<void> {
  const { url, json, yes } = options;
  await using locks = await openBackend(url);
  const state = await locks.inspect(name);
  const { holders } = state;
  if (holders.length > 0 && !json) console.log(stateTable([state]));
  if (holders.length > 0 && !yes) {
    if (json) console.error(stateTable([state]));
    if (!(await confirm('The holder may still be at work. Force the release? [y/N] '))) {
      throw new Exit(EXIT.failure, 'Not released. Answer y, or pass --yes.');
    }
    if (!isDeepStrictEqual((await locks.inspect(name)).holders, holders)) {
      throw new Exit(
        EXIT.busy,
        `Not released: ${quote(name)} has changed hands since it was shown. Run this again.`,
      );
    }
  }
  const released = holders.length === 0 ? 0 : await locks.forceRelease(name);
  if (json) printJson({ name, holders, released });
  else if (released === 0) console.log(`${quote(name)} is not held.`);
  else console.log(`Released ${quote(name)} from ${released} ${released === 1 ? 'holder' : 'holders'}.`);
}

async function confirm(question: string): Promise<boolean> {
  process.stderr.write(question);
  const lines = createInterface({ input: process.stdin });
  const { value = '' } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!process.stdin.isTTY) process.stderr.write('\n');
  return /^y(es)?$/i.test(value.trim());
}
