import { isDeepStrictEqual } from 'node:util';
import { quote, traitsOf } from '@anylock/core/adapter';
import { type CommonOptions, describePlace, openBackend, placeOf } from './backend.js';
import { claimTables } from './claim-tables.js';
import { confirm } from './confirm.js';
import { EXIT, Exit } from './exit.js';
import { count, printJson } from './output.js';

export async function release(name: string, options: CommonOptions & { yes?: boolean }): Promise<void> {
  const { json, yes } = options;
  await using locks = await openBackend(options);
  const place = describePlace(locks, options);
  const { state, evict } = await traitsOf(locks).snapshot(name);
  const { holders } = state;
  const shown = claimTables([state], locks.guarantees);
  if (holders.length > 0 && !json) console.log(shown);
  if (holders.length > 0 && !yes) {
    if (json) console.error(shown);
    if (!(await confirm(`The holder may still be at work. Force the release ${place}?`)))
      throw new Exit(EXIT.failure, 'Not released. Answer y, or pass --yes.');
    if (!isDeepStrictEqual((await locks.inspect(name)).holders, holders)) {
      throw new Exit(
        EXIT.busy,
        `Not released: ${quote(name)} has changed hands since it was shown. Run this again.`,
      );
    }
  }
  // Only those that were shown, whoever holds it by now.
  const released = holders.length === 0 ? 0 : await evict(holders);
  if (json) printJson({ name, holders, released, ...placeOf(locks, options) });
  else if (holders.length === 0) console.log(`${quote(name)} is not held ${place}.`);
  else console.log(`Released ${quote(name)} from ${count(released, 'holder')} ${place}.`);
}
