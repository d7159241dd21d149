import { chunks, type DoneMark, doneMarks, invalid, quote } from '@anylock/core/adapter';
import { type CommonOptions, describePlace, openBackend, placeOf, withPrefix } from './backend.js';
import { confirm } from './confirm.js';
import { EXIT, Exit } from './exit.js';
import { count, formatDuration, printJson, table, tell } from './output.js';

/** How many marks are cleared side by side. */
const AT_ONCE = 32;

export async function marks(
  prefix: string | undefined,
  options: CommonOptions & { clear?: boolean; yes?: boolean },
): Promise<void> {
  const { json, clear, yes } = options;
  // An unset "$JOB" would let every job of the namespace run again.
  if (clear && prefix === '') throw invalid('The prefix is empty. To clear every done-mark, leave it out.');
  await using locks = await openBackend(options);
  const place = describePlace(locks, options);
  const found: DoneMark[] = [];
  for await (const mark of doneMarks(locks, prefix)) found.push(mark);
  found.sort((a, b) => a.name.localeCompare(b.name) || (a.key ?? '').localeCompare(b.key ?? ''));
  const rows = found.map(({ name, key = '', remaining }) => [name, key, formatDuration(remaining)]);
  const shown =
    found.length === 0
      ? `There are no done-marks${withPrefix(prefix)} ${place}.`
      : `${table(['NAME', 'KEY', 'ENDS IN'], rows)}\n\nLooked ${place}.`;
  if (!json) console.log(shown);
  else if (found.length === 0) tell(shown);

  if (clear && found.length > 0) {
    const what = count(found.length, 'done-mark');
    if (json && !yes) console.error(shown);
    if (!yes && !(await confirm(`The work can then run again. Clear ${what}?`)))
      throw new Exit(EXIT.failure, 'Not cleared. Answer y, or pass --yes.');
    for (const some of chunks(found, AT_ONCE)) await Promise.all(some.map((mark) => mark.forget()));
    if (!json) console.log(`Cleared ${what}.`);
  }
  if (json) printJson(found);
}

export async function forget(name: string, options: CommonOptions & { key?: string }): Promise<void> {
  const { json, key } = options;
  await using locks = await openBackend(options);
  const forgotten = await locks.forget(name, { key });
  if (json) return printJson({ name, key, forgotten, ...placeOf(locks, options) });
  const what = `${quote(name)} with ${key === undefined ? 'no key' : `the key ${quote(key)}`}`;
  const place = describePlace(locks, options);
  if (forgotten) console.log(`Cleared the done-mark of ${what} ${place}.`);
  else console.log(`There is no done-mark of ${what} ${place}. See anylock marks.`);
}
