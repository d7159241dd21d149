import { LockError } from '@anylock/core';
import { notNow, refused, unreachable } from '@anylock/core/adapter';

const GRANT =
  'Have an administrator run the script from `anylock schema postgres` and the GRANTs at its top.';

/** What a standby, or a server that is set to be read-only, answers. */
const READ_ONLY = ['25006', '55000'];
const LOCK_TIMEOUT = '55P03';
/** Our own script's refusal, whose message says what to do. */
const RAISED = 'P0001';

/** The fix for each SQLSTATE that asking again cannot cure. */
const REFUSALS: Record<string, string> = {
  '28000': 'Check the user, sslmode and pg_hba.conf.',
  '28P01': 'Check the user and password.',
  '3D000': 'Create the database, or correct its name.',
  '42501': GRANT,
  '0A000': 'If this server has no WAL timelines, set lock.holdOff=false.',
};

/** At first the URL is likely to be wrong. Once the provider has worked, a failover is likely to be under way. */
export function readOnly(hasWorked: boolean, cause?: Error): Error {
  return (hasWorked ? notNow : refused)('PostgreSQL is read-only here. Point the URL at the primary.', cause);
}

export function explain(error: Error, hasWorked: boolean): Error {
  if (error instanceof LockError) return error;
  const refuse = (fix: string): Error => refused(`PostgreSQL refused: ${error.message}. ${fix}`, error);
  if (!('severity' in error)) {
    const lost = 'errno' in error || /^ECONN/.test(String(Reflect.get(error, 'code')));
    if (lost || error instanceof AggregateError || /terminated|not queryable|timeout/i.test(error.message))
      return unreachable(error);
    return refused(
      `Cannot open a session on PostgreSQL: ${error.message}. Check the password, the port, sslmode and sslrootcert.`,
      error,
    );
  }
  const code = String(Reflect.get(error, 'code'));
  if (READ_ONLY.includes(code)) return readOnly(hasWorked, error);
  if (code === LOCK_TIMEOUT) return notNow("Another session keeps anylock's tables locked.", error);
  if (code === RAISED) return refused(error.message, error);
  const fix = REFUSALS[code];
  if (fix) return refuse(fix);
  // PgBouncer has one code for all its complaints.
  if (code === '08P01' && /authentication|no such|unsupported|SSL required/i.test(error.message))
    return refuse("Check the URL against the pooler's settings.");
  return /^(08|57P)/.test(code) ? unreachable(error) : error;
}
