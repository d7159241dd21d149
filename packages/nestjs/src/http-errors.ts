import type { LockErrorCode } from '@anylock/core';
import { hasCode } from '@anylock/core/adapter';
import {
  type CallHandler,
  type ExecutionContext,
  HttpException,
  HttpStatus,
  Logger,
  type NestInterceptor,
} from '@nestjs/common';
import { catchError, type Observable, throwError } from 'rxjs';

/** An error's own message names hosts, owners and locks, which are not for a client. The other codes are bugs: 500. */
const ANSWERS: [LockErrorCode, HttpStatus, string][] = [
  ['LOCK_TIMEOUT', HttpStatus.CONFLICT, 'The resource is busy. Try again later.'],
  ['LOCK_LOST', HttpStatus.CONFLICT, 'The request lost its lock, and may or may not have taken effect.'],
  ['LOCK_UNAVAILABLE', HttpStatus.SERVICE_UNAVAILABLE, 'Locks are unavailable. Try again later.'],
  ['LOCK_CLOSED', HttpStatus.SERVICE_UNAVAILABLE, 'The server is shutting down. Try again later.'],
];

const logger = new Logger('anylock');

/** An interceptor, not a filter, so that the application's own filters still shape the response. */
export class LockErrorInterceptor implements NestInterceptor {
  readonly #enabled: boolean;

  constructor(enabled: boolean) {
    this.#enabled = enabled;
  }

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    if (!this.#enabled || context.getType() !== 'http') return next.handle();
    return next.handle().pipe(catchError((error) => throwError(() => toHttpError(error))));
  }
}

function toHttpError(error: unknown): unknown {
  for (const [code, statusCode, message] of ANSWERS) {
    if (!hasCode(error, code)) continue;
    // Nest logs no HttpException, and only a busy lock is routine.
    if (code !== 'LOCK_TIMEOUT') logger.warn(error.message);
    return new HttpException({ statusCode, code, message }, statusCode, { cause: error });
  }
  return error;
}
