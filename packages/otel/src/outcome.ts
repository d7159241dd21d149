import { LockError } from '@anylock/core';

const BY_CODE = {
  LOCK_TIMEOUT: 'timed_out',
  LOCK_UNAVAILABLE: 'unavailable',
  // A nested call on a hold whose loss has already been counted.
  LOCK_LOST: 'rejected',
  LOCK_INVALID: 'rejected',
  LOCK_UNSUPPORTED: 'rejected',
  LOCK_CLOSED: 'cancelled',
} as const;

/** Why a call ended with no lock. Anything but a `LockError` is the reason of the caller's own signal. */
export function outcomeOf(error: unknown): string {
  if (error === undefined) return 'busy';
  return error instanceof LockError ? BY_CODE[error.code] : 'cancelled';
}
