import type { LockCall } from '../engine/caller.js';
import type { EngineEvents } from '../engine/events.js';
import type { Abilities, EngineListings, EngineRequests } from '../engine/port.js';
import type { Credentials } from '../kit/credentials.js';
import type { Sharing } from '../store/contract.js';
import type { Guarantees } from '../store/guarantees.js';
import { systemClock } from '../util/clock.js';
import {
  LockError,
  type LockErrorCode,
  type LockErrorOptions,
  messageOf,
  Overtaken,
  PassingFault,
  Stackless,
} from '../util/errors.js';
import type { Recipe } from './origin.js';

export interface WorkerSetup {
  readonly recipe: Recipe;
  readonly maxBlock: number;
  readonly hasCredentials: boolean;
  /** Three integers, at the places in `PULSE`. */
  readonly heartbeat: SharedArrayBuffer;
  readonly clock: ClockReading;
}

/** The main thread's clock, beside the one that the whole process shares. */
export type ClockReading = readonly [elapsed: number, hrtime: number];

/** What the worker's engine knows of its backend. */
export interface Facts {
  readonly guarantees: Guarantees;
  readonly abilities: Abilities;
  readonly ttl: number;
}

/** A `slot` names one call, and then its hold, until the worker has sent `busy`, `failed`, `again` or `freed`. */
export type ToWorker =
  | { do: 'page'; buffer: SharedArrayBuffer }
  | { do: 'acquire'; slot: number; call: Omit<LockCall, 'signal'>; abortable: boolean }
  | { do: 'adopt'; slot: number; name: string; parkedId: string }
  | { do: 'abort' | 'release' | 'withdraw'; slot: number }
  | { do: 'detach'; slot: number; parkedId: string; ms: number }
  | { do: 'request'; id: number; method: keyof EngineRequests | 'close'; args: unknown[] }
  | { do: 'next'; id: number; scan: number; method: keyof EngineListings; prefix: string }
  | { do: 'endScan'; scan: number }
  | { do: 'watchConnection'; watching: boolean }
  | { do: 'rejectWaiters' }
  | { do: 'credentials'; id: number; value?: Credentials; error?: ErrorData };

export type ToMain =
  | { is: 'facts'; facts: Facts }
  | { is: 'broken'; error: ErrorData }
  | { is: 'granted'; slot: number; id: string; token: number; sharing: Sharing }
  /** `again`: it was given up because the main thread was blocked, and may be asked for afresh. */
  | { is: 'busy' | 'again' | 'expiring'; slot: number }
  | { is: 'failed'; slot: number; error: ErrorData }
  /** With no `why`, the reason is in shared memory. */
  | { is: 'lost'; slot: number; why: string | undefined; cause?: ErrorData }
  /** The answer to `release`, `withdraw` or `detach`. */
  | { is: 'freed'; slot: number; wasGone: boolean; error?: ErrorData }
  | { is: 'answer'; id: number; value?: unknown; error?: ErrorData }
  | { is: 'event'; event: keyof EngineEvents; detail: object; error?: ErrorData }
  | { is: 'warning'; name: string; message: string; code: string | undefined }
  | { is: 'credentials'; id: number };

const KINDS = { LockError, PassingFault, Overtaken, Stackless };
/** Subclasses first. */
const SUBKINDS = ['Overtaken', 'Stackless', 'PassingFault'] as const;

/** Sending an error to another thread would drop its class and its fields. */
export interface ErrorData extends Omit<LockErrorOptions, 'cause'> {
  readonly code?: string;
  readonly message: string;
  readonly kind: keyof typeof KINDS | 'Error';
  readonly cause?: ErrorData;
}

export function packError(error: unknown): ErrorData {
  if (!(error instanceof LockError)) {
    const code = (error as { code?: unknown } | undefined)?.code;
    return { kind: 'Error', message: messageOf(error), ...(code !== undefined && { code: String(code) }) };
  }
  const { code, message, outage, lockName, holder } = error;
  const cause = error.cause === undefined ? undefined : packError(error.cause);
  return {
    kind: SUBKINDS.find((kind) => error instanceof KINDS[kind]) ?? 'LockError',
    code,
    message,
    outage,
    lockName,
    holder,
    cause,
  };
}

export function unpackError({ kind, code, message, cause, ...fields }: ErrorData): Error {
  if (kind === 'Error') return Object.assign(new Error(message), code === undefined ? {} : { code });
  return new KINDS[kind](code as LockErrorCode, message, { ...fields, cause: cause && unpackError(cause) });
}

/**
 * For `packError` and `unpackError`. One error often ends thousands of calls in a row, and within a parcel it is sent
 * only once. Each call gets its own copy later, as it does with no thread.
 */
export function onceInARow<From, To>(convert: (error: From) => To): (error: From) => To {
  let last: { readonly from: From; readonly to: To } | undefined;
  return (from) => {
    if (last === undefined || last.from !== from) last = { from, to: convert(from) };
    return last.to;
  };
}

/** Sent in one piece, a flood would reach the other thread only when it was over, and would then block it. */
const PARCEL = 1000;

/** Gathers messages, and sends them as one when the promise callbacks that are due have run, or a parcel is full. */
export function outbox<T>(send: (messages: T[]) => void): (message: T) => void {
  let messages: T[] = [];
  const flush = (): void => {
    const gathered = messages;
    messages = [];
    if (gathered.length > 0) send(gathered);
  };
  return (message) => {
    const count = messages.push(message);
    if (count === 1) systemClock.defer(flush);
    else if (count === PARCEL) flush();
  };
}
