import type { StoredClaim } from '@anylock/core/adapter';
import { parseClaim } from './layout.js';
import { Op, type Result } from './lua/batch.js';

/** About a millisecond of the server's time, during which it serves nobody else. */
export const BATCHING = { size: 512, inFlight: 2 };

/** What one call of the batch script is to do. */
export class Steps {
  ops = '';
  /** Whether an answer can grant a claim or extend its lease. */
  aboutClaims = false;
  readonly keys: string[] = [];
  readonly args: string[] = [];

  add(op: Op, key: string, argument = ''): this {
    this.ops += op;
    this.aboutClaims ||= op === Op.queue || op === Op.try || op === Op.check || op === Op.renew;
    this.keys.push(key);
    this.args.push(argument);
    return this;
  }
}

/** PX takes whole milliseconds. */
export function wholeMs(ms: number): string {
  return String(Math.min(Math.ceil(ms), Number.MAX_SAFE_INTEGER));
}

export function toClaims(result: Result | undefined): StoredClaim[] {
  return (result as string[]).map(parseClaim);
}
