import { LockError } from '@anylock/core';
import { notNow, refused, unreachable } from '@anylock/core/adapter';

const CERTIFICATE =
  "Give the file of the service's certificate authority as sslrootcert=FILE, and use the host name that it certified.";
const TLS =
  'Add sslmode=verify-full to the URL, with sslrootcert=FILE if the service has its own certificate authority.';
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

/** Fixes by the words of the message. Poolers and proxies have one code for all their complaints. */
const WORDINGS: [code: RegExp, message: RegExp, fix: string][] = [
  [
    /28000|08P01|XX000/,
    /no encryption|SSL off|(SSL|TLS)( connection is)? required|connection is insecure/i,
    TLS,
  ],
  [
    /28000|XX000/,
    /tenant or user not found|tenant\/user .* not found|no tenant identifier/i,
    "Behind Supabase's pooler the user is ROLE.PROJECT, and the host that of the project's region.",
  ],
  [
    /28000|XX000/,
    /endpoint id is not specified/i,
    'Use the host name that Neon gives, or add options=endpoint%3DID.',
  ],
  [/XX000/, /password authentication failed|wrong password/i, 'Check the user and password.'],
  [
    /08P01/,
    /invalid command|admin console/i,
    "This is PgBouncer's console. Name the application's database.",
  ],
  [
    /08P01/,
    /authentication|no such|unsupported|not allowed/i,
    "Check the URL against the pooler's settings.",
  ],
];

/** At first the URL is likely to be wrong. Once the provider has worked, a failover is likely to be under way. */
export function readOnly(hasWorked: boolean, cause?: Error): Error {
  return (hasWorked ? notNow : refused)(
    'PostgreSQL is read-only here. Point the URL at the primary: the writer endpoint, not a reader or a replica.',
    cause,
  );
}

export function explain(error: Error, hasWorked: boolean): Error {
  if (error instanceof LockError) return error;
  const refuse = (fix: string): Error => refused(`PostgreSQL refused: ${error.message}. ${fix}`, error);
  if (!('severity' in error)) {
    const lost = 'errno' in error || /^ECONN/.test(String(Reflect.get(error, 'code')));
    if (lost || error instanceof AggregateError || /terminated|not queryable|timeout/i.test(error.message))
      return unreachable(error);
    return refused(`Cannot open a session on PostgreSQL: ${error.message}. ${driverFix(error)}`, error);
  }
  const code = String(Reflect.get(error, 'code'));
  if (READ_ONLY.includes(code)) return readOnly(hasWorked, error);
  if (code === LOCK_TIMEOUT) return notNow("Another session keeps anylock's tables locked.", error);
  if (code === RAISED) return refused(error.message, error);
  const worded = WORDINGS.find(([codes, words]) => codes.test(code) && words.test(error.message));
  const fix = worded?.[2] ?? REFUSALS[code];
  if (fix) return refuse(fix);
  return /^(08|57P)/.test(code) ? unreachable(error) : error;
}

export const unbound = (): Error =>
  refused(
    'The URL says channel_binding=require, and this log-in would go without channel binding. That takes an sslmode, pg 8.14 or later, and a server that asks for the password by SCRAM-SHA-256-PLUS.',
  );

/** How pg says that the server has no TLS. */
export const lacksTls = ({ message }: Error): boolean => /does not support SSL/.test(message);

function driverFix(error: Error): string {
  if (lacksTls(error)) return 'Turn TLS on at the server, or leave sslmode out.';
  if (/certificate/i.test(error.message)) return CERTIFICATE;
  return 'Check the password, the port, sslmode and sslrootcert.';
}

/** The refusal for a server whose first bytes are not PostgreSQL's, on which pg may wait for ever. */
export function otherServer(first: Buffer): Error | undefined {
  // MySQL greets first: a short packet's length in three bytes, the number 0, and version 10 of its protocol.
  if (first.length > 4 && first.readUInt32BE(1) === 10)
    return refused(
      'This address leads to MySQL or MariaDB. Start the URL with mysql://, or correct its port.',
    );
  if (/^[ENRSv]/.test(first.toString('latin1', 0, 1))) return undefined;
  return refused(
    "This address does not lead to PostgreSQL. Use the host and port of the database's connection string.",
  );
}
