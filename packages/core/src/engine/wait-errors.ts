import { countAdmitted } from '../store/admission.js';
import type { StoredClaim } from '../store/contract.js';
import {
  backlogged,
  LockError,
  type NotNow,
  OUT_OF_TIME,
  PassingFault,
  quote,
  refused,
  Stackless,
} from '../util/errors.js';
import { toClaimInfo } from './claim-info.js';
import type { Claims } from './claims.js';
import type { Endings } from './endings.js';

/** Made once, since a backlog ends by the thousand. Each caller gets a copy, with its own lock and stack. */
export const BACKLOGGED = backlogged();
const HASTILY_BACKLOGGED = new Stackless(BACKLOGGED.code, BACKLOGGED.message);

interface Host {
  readonly claims: Pick<Claims, 'own' | 'isOwnWaiter'>;
  readonly endings: Pick<Endings, 'areBehind'>;
  readonly tokenOffset: number;
}

/** What a call is told, at its turn to end. */
export function toldAs(error: unknown, endings: Host['endings']): unknown {
  return error === BACKLOGGED && endings.areBehind ? HASTILY_BACKLOGGED : error;
}

/** By its text, since it may have been copied, or have come from another thread. */
export function isBacklog(error: unknown): boolean {
  return error instanceof LockError && error.message.startsWith(OUT_OF_TIME);
}

/** For a call that was stuck behind others, which the store had put off. */
export function putOffBehind({ message, cause }: NotNow): LockError {
  return new PassingFault('LOCK_UNAVAILABLE', `${OUT_OF_TIME}, which were put off. ${message}`, { cause });
}

export function heldOff(reason: string, left: number): LockError {
  if (left <= 0)
    return refused(`${reason}. Its hold-off ended too late for this call. Retry, or wait longer.`);
  const why = `${reason}. It grants no lock for ${Math.ceil(left)} ms more`;
  return refused(`${why}, in case an earlier holder is still at work. Retry, or wait longer.`);
}

export function timedOut(
  call: { readonly name: string; readonly wait: number },
  queue: StoredClaim[],
  { claims, tokenOffset, endings }: Host,
): LockError {
  // The holder may have left since, so that the call's own claim is first until its withdrawal lands.
  const holders = queue.slice(0, countAdmitted(queue)).filter(({ id }) => !claims.isOwnWaiter(id));
  const holder = holders[0] && toClaimInfo(holders[0], tokenOffset);
  const label = holder?.label === undefined ? '' : ` for ${quote(holder.label)}`;
  const others = holders.length > 1 ? ` and ${holders.length - 1} more` : '';
  const state = holder
    ? `${holder.detached ? 'was detached' : 'is held'} by ${quote(holder.owner)}${label}${others}`
    : 'was busy';
  const fix = holders.some(({ id }) => claims.own(id)?.holder)
    ? 'This same provider holds it: if the call is nested in that hold, give both reentrant: true'
    : 'Retry, or wait longer';
  const message = `Lock ${quote(call.name)} ${state}; gave up after ${Math.round(call.wait)} ms. ${fix}.`;
  const Kind = endings.areBehind ? Stackless : LockError;
  return new Kind('LOCK_TIMEOUT', message, { lockName: call.name, holder });
}
