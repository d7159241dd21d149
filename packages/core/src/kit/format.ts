import { refused } from '../util/errors.js';

/** Refuses data that another version stored. `what` starts the message: "The anylock tables in this database". */
export function checkFormat(stored: number, known: number, what: string): void {
  if (stored === known) return;
  throw refused(`${what} have format ${stored}, and this version knows format ${known}. Upgrade anylock.`);
}
