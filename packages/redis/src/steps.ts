import type { StoredClaim } from '@anylock/core/adapter';
import { parseClaim } from './layout.js';
import { Op, type Result } from './lua/ops.js';

/**
 * A batch is about a millisecond of the server's time, during which it serves nobody else. Calls do not wait for
 * each other's answers, so a renewal has at most `inFlight` others' batches ahead of it on the wire, and as much that overtakes.
 */
export const BATCHING = { size: 512, inFlight: 2, renewing: 16, asking: 1024, overtaking: 32 };
/** Its end, in ms since 1970, is still a safe integer. */
const LONGEST = 2 ** 52;

const ABOUT_CLAIMS: readonly Op[] = [Op.queue, Op.try, Op.check, Op.renew, Op.adopt, Op.settle];

/** What one call of the batch script is to do. */
export class Steps {
  ops = '';
  /** Whether an answer can grant a claim or extend its lease. */
  aboutClaims = false;
  /** Whether it most likely hands a lock to another provider. */
  handsOn = false;
  readonly keys: string[] = [];
  readonly args: string[] = [];

  add(op: Op, key: string, argument = ''): this {
    this.ops += op;
    this.aboutClaims ||= ABOUT_CLAIMS.includes(op);
    this.keys.push(key);
    this.args.push(argument);
    return this;
  }

  addAll({ ops, keys, args }: Steps): this {
    for (const [step, key] of keys.entries()) this.add(ops[step] as Op, key, args[step]);
    return this;
  }
}

export function markArgument(ms: number, value: string | undefined): string {
  return value === undefined ? wholeMs(ms) : `${wholeMs(ms)} ${value}`;
}

/** PX takes whole milliseconds. */
export function wholeMs(ms: number): string {
  return String(Math.min(Math.ceil(ms), LONGEST));
}

export function toClaims(result: Result | undefined): StoredClaim[] {
  return (result as string[]).map(parseClaim);
}
