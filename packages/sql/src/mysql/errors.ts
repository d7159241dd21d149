import { LockError } from '@anylock/core';
import { notNow, refused, unreachable } from '@anylock/core/adapter';

const GRANT =
  'Have an administrator run the script from `anylock schema mysql`, and grant SELECT, INSERT, UPDATE and DELETE on its tables.';
const PASSWORD = 'Check the user and password, and whether the server requires TLS.';

/** The fix for each error number that asking again cannot cure. */
const REFUSALS: Record<number, string> = {
  1044: GRANT,
  1045: PASSWORD,
  1046: 'Name a database in the connection settings.',
  1049: 'Create the database, or correct its name.',
  1130: 'Let this host connect.',
  1142: GRANT,
  1143: GRANT,
  1251: PASSWORD,
  1665: 'Set binlog_format to ROW or MIXED.',
  1698: PASSWORD,
  3159: 'Add ssl-mode to the URL.',
};

/** The fix for each way of logging in that the driver refuses to follow unasked, going by its message. */
const LOG_INS: [RegExp, string][] = [
  [
    /public key/i,
    'Without TLS, this user needs the key of the server for a first log-in. Add ssl-mode=VERIFY_IDENTITY, or serverPublicKey, or on a network that you trust allowPublicKeyRetrieval=true.',
  ],
  [
    /mysql_clear_password/,
    'This user sends the password as it is, as for an IAM token. Add ssl-mode=VERIFY_IDENTITY and ssl-ca.',
  ],
];

/** The server is shutting down, or has killed or timed out the connection. */
const LOST = [1053, 1927, 4031];
/** The server, the transaction or InnoDB is read-only. */
const READ_ONLY = [1290, 1792, 1836, 1036, 1874];
/** A lock wait timed out, or ended in a deadlock. */
const BLOCKED = [1205, 1213];

/** Takes the lack of a table or a column for no results. */
export function unlessMissing(error: { errno: number }): [] {
  if ([1146, 1054].includes(error.errno)) return [];
  throw error;
}

/** Lets it pass that somebody else has added a column first. */
export function unlessDuplicate(error: { errno: number }): void {
  if (error.errno !== 1060) throw error;
}

/** For an error that `explain` has given. */
export const isBlocked = (error: unknown): boolean => /^ER_LOCK_/.test(Object((error as Error).cause).code);

/** To a provider that has worked, a read-only server is a stage of a failover. To a new one it is a wrong URL. */
export function readOnly(hasWorked: boolean, cause?: Error): Error {
  const message = `MySQL is read-only here${cause ? ` (${cause.message})` : ''}. Point the URL at the primary (on Aurora, the cluster's writer endpoint).`;
  return hasWorked ? notNow(message, cause) : refused(message, cause);
}

export function explain(error: Error, hasWorked: boolean): Error {
  if (error instanceof LockError) return error;
  const { errno = 0, code = '', sqlState } = error as { errno?: number; code?: string; sqlState?: string };
  const fix = REFUSALS[errno];
  if (fix) return refused(`MySQL refused: ${error.message}. ${fix}`, error);
  if (READ_ONLY.includes(errno)) return readOnly(hasWorked, error);
  if (BLOCKED.includes(errno))
    return notNow(`Another session keeps anylock's tables locked (${error.message}).`, error);
  if (sqlState !== undefined) return LOST.includes(errno) ? unreachable(error) : error;
  if (!/^HANDSHAKE|AUTH|PASSWORD|PUBLIC_KEY/.test(code) || /ECONNRESET|disconnected/.test(error.message))
    return unreachable(error);
  const [, hint = 'Check ssl-mode, ssl-ca and how the user authenticates.'] =
    LOG_INS.find(([words]) => words.test(error.message)) ?? [];
  return refused(`Cannot open a session on MySQL: ${error.message.replace(/\.$/, '')}. ${hint}`, error);
}
