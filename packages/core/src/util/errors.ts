export type LockErrorCode =
  | 'LOCK_TIMEOUT'
  | 'LOCK_UNAVAILABLE'
  | 'LOCK_LOST'
  | 'LOCK_INVALID'
  | 'LOCK_UNSUPPORTED'
  | 'LOCK_CLOSED';

/** One claim on a lock, held or waiting. */
export interface ClaimInfo {
  owner: string;
  mode: 'exclusive' | 'shared';
  /** When it was asked for, by its owner's clock. For display only. */
  since: Date;
  /** The fencing token that it has, or will have. Absent if the backend does not show it. */
  token?: number;
  label?: string;
  permits?: number;
  weight?: number;
  /** It waits to be adopted, with no process behind it. */
  detached?: true;
}

export interface LockErrorOptions {
  cause?: unknown;
  outage?: boolean;
  lockName?: string;
  holder?: ClaimInfo;
}

export class LockError extends Error {
  override readonly name = 'LockError';
  readonly code: LockErrorCode;
  /** True for a `LOCK_UNAVAILABLE` whose cause is that the backend could not be reached, not that it refused. */
  readonly outage: boolean;
  /** The lock that it is about, if it is about one. */
  declare readonly lockName?: string;
  /** On a `LOCK_TIMEOUT`: who held the lock when the wait ended, or the first of them. */
  declare readonly holder?: ClaimInfo;

  constructor(code: LockErrorCode, message: string, options: LockErrorOptions = {}) {
    super(withoutPasswords(message), options.cause === undefined ? {} : { cause: safeCopy(options.cause) });
    this.code = code;
    this.outage = options.outage ?? false;
    if (options.lockName !== undefined) this.lockName = options.lockName;
    if (options.holder !== undefined) this.holder = options.holder;
  }
}

/** One failure can end many calls. Each gets a copy, with the name of its own lock. */
export function aboutLock(error: unknown, lockName: string): unknown {
  if (!(error instanceof LockError) || error.lockName === lockName) return error;
  const Kind = error.constructor as typeof LockError;
  return new Kind(error.code, error.message, { ...error, cause: error.cause, lockName });
}

/**
 * An error of ours is made in a timer or on a socket, where the stack says nothing. Call this in a `catch`
 * after an `await`: the stack there has the functions that wait for the call, and costs nothing until then.
 */
export function withCallersStack(error: unknown): unknown {
  if (error instanceof LockError && !(error instanceof Stackless))
    Error.captureStackTrace(error, withCallersStack);
  return error;
}

/** Its cause may well pass, unlike that of a `LOCK_UNAVAILABLE` from `refused`. */
export class PassingFault extends LockError {}

/** For one of thousands that are late already. To take its stack would be a third of the work of rejecting a call. */
export class Stackless extends PassingFault {
  constructor(code: LockErrorCode, message: string, options?: LockErrorOptions) {
    const limit = Error.stackTraceLimit;
    // Unlike an assignment, this does not throw if `Error` is frozen.
    Reflect.set(Error, 'stackTraceLimit', 0);
    try {
      super(code, message, options);
    } finally {
      Reflect.set(Error, 'stackTraceLimit', limit);
    }
  }
}

export const OUT_OF_TIME = "The call ran out of time behind this provider's other calls";

export function backlogged(): LockError {
  return new PassingFault(
    'LOCK_UNAVAILABLE',
    `${OUT_OF_TIME}. Start fewer at once, or raise wait or timeout.`,
  );
}

export function isOutage(error: unknown): error is LockError {
  return error instanceof LockError && error.outage;
}

/** A request failed as in an outage, but the store has been answering others. */
export class Overtaken extends PassingFault {}

/** By name, since the error may come from another copy of core. */
export function hasCode(error: unknown, code: LockErrorCode): error is LockError {
  return error instanceof Error && error.name === 'LockError' && codeOf(error) === code;
}

export function invalid(message: string): LockError {
  return new LockError('LOCK_INVALID', message);
}

export function unsupported(message: string): LockError {
  return new LockError('LOCK_UNSUPPORTED', message);
}

export function closed(): LockError {
  return new LockError('LOCK_CLOSED', 'The lock provider is closed. Connect again to take more locks.');
}

export function lost(name: string, why: string, cause?: unknown): LockError {
  const message = `Lock ${quote(name)} was lost: ${why}. Stop the work that it protected.`;
  return new LockError('LOCK_LOST', message, { cause, lockName: name });
}

/** Begins the reason for a loss at a deadline. */
export const NOT_RENEWED = 'its lease was not renewed in time';

/** Whether a hold was lost for want of a renewal, and not by anyone's wish. */
export function hasLapsed(error: unknown): boolean {
  return hasCode(error, 'LOCK_LOST') && error.message.includes(` was lost: ${NOT_RENEWED}`);
}

/** What a fenced write throws when the resource has already seen a later holder. */
export function staleToken(lock: { name: string; token: number }, seen: number): LockError {
  return lost(
    lock.name,
    `a write with token ${lock.token} was refused because token ${seen} has written since`,
  );
}

/** The server answered and said no, and asking again will not help. The message should give the fix. */
export function refused(message: string, cause?: unknown): LockError {
  return new LockError('LOCK_UNAVAILABLE', message, { cause });
}

/**
 * For the `catch` around a `require` of something optional. Keep that `require` a literal, directly inside
 * `try`: that is how a bundler knows to include what is installed and to tolerate what is not.
 */
export function notInstalled(error: unknown, fix: string): unknown {
  // The second wording is esbuild's, in an ES module bundle.
  const missing = error instanceof Error && /^(Cannot find module|Dynamic require of) /.test(error.message);
  return missing
    ? new LockError('LOCK_UNSUPPORTED', `This backend is not installed. ${fix}`, { cause: error })
    : error;
}

class Unreachable extends Error {}

/** The server cannot be reached, or cannot serve for now. Core retries, and counts it as an outage. */
export function unreachable(cause: unknown): Error {
  if (cause instanceof CredentialsFailure) return cause;
  return new Unreachable(messageOf(cause), { cause });
}

export class NotNow extends Error {}

/**
 * The server answers, and cannot grant for the moment: it is read-only during a failover, say. That is no outage,
 * and a call waits it out for as long as its `wait` lasts. The message should be whole, with the fix.
 */
export function notNow(message: string, cause?: unknown): Error {
  return new NotNow(message, { cause });
}

/** The application's `credentials` function threw. That is retried, and is never an outage. */
export class CredentialsFailure extends Error {}

const NETWORK_CODE = /^E(CONN|HOST|NET|NOTFOUND|AI_AGAIN|PIPE|TIMEDOUT)/;

/** Turns whatever a store threw into the error that callers see. */
export function toLockError(error: unknown, backend: string): LockError {
  if (error instanceof LockError) return error;
  if (error instanceof NotNow || error instanceof CredentialsFailure)
    return new PassingFault('LOCK_UNAVAILABLE', error.message, { cause: error.cause });
  const outage = error instanceof Unreachable || NETWORK_CODE.test(codeOf(error) ?? '');
  const detail = messageOf(error).replace(/\.$/, '');
  const message = outage
    ? `Cannot reach ${backend}: ${detail}. Check the URL and that the server is up.`
    : `A request to ${backend} failed: ${detail}. Check the server's log and this user's rights.`;
  const cause = error instanceof Unreachable ? error.cause : error;
  return new PassingFault('LOCK_UNAVAILABLE', message, { cause, outage });
}

export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

/** Users' text for a message: short, on one line, and inert on a terminal. */
export function quote(text: string): string {
  return printable(JSON.stringify(text.length > 80 ? `${text.slice(0, 79)}…` : text));
}

/** Escapes control characters, and the marks that reorder or break a line. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function withoutPasswords(text: string): string {
  return text.replace(/:\/\/\S*@/g, '://***@').replace(/(password=)[^\s&'"]*/gi, '$1***');
}

function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

export function messageOf(error: unknown): string {
  // A host name with several addresses fails with an AggregateError whose own message is empty.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** Drivers hang their settings or the failed AUTH command on an error, so only its text and code are kept. */
function safeCopy(cause: unknown): Error {
  if (cause instanceof LockError) return cause;
  const copy = new Error(withoutPasswords(messageOf(cause)));
  if (cause instanceof Error && cause.stack) copy.stack = withoutPasswords(cause.stack);
  const code = codeOf(cause);
  return code === undefined ? copy : Object.assign(copy, { code });
}
