import { constants } from 'node:os';
import { LockError, type LockErrorCode } from '@anylock/core';

/** From sysexits.h, but for 76, and a shell's 126 and 127. */
export const EXIT = {
  failure: 1,
  usage: 64,
  unavailable: 69,
  internal: 70,
  busy: 75,
  lost: 76,
  cannotRun: 126,
  notFound: 127,
} as const;

const BY_CODE: Record<LockErrorCode, number> = {
  LOCK_INVALID: EXIT.usage,
  LOCK_UNAVAILABLE: EXIT.unavailable,
  LOCK_UNSUPPORTED: EXIT.unavailable,
  LOCK_CLOSED: EXIT.unavailable,
  LOCK_TIMEOUT: EXIT.busy,
  LOCK_LOST: EXIT.lost,
};

/** Ends the command with this status. An empty message prints nothing. */
export class Exit extends Error {
  constructor(
    readonly status: number,
    message = '',
  ) {
    super(message);
  }
}

export function statusOf(error: unknown): number {
  if (error instanceof Exit) return error.status;
  return error instanceof LockError ? BY_CODE[error.code] : EXIT.internal;
}

export function statusOfSignal(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}
