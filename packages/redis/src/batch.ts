import type { LockError } from '@anylock/core';
import { refused } from '@anylock/core/adapter';
import type { Op } from './lua/batch.js';

/** About a millisecond of the server's time, during which it serves nobody else. */
export const BATCHING = { size: 512, inFlight: 2 };

/** The steps of one script call. */
export class Batch {
  ops = '';
  readonly keys: string[] = [];
  readonly args: string[] = [];

  add(op: Op, key: string, argument = ''): this {
    this.ops += op;
    this.keys.push(key);
    this.args.push(argument);
    return this;
  }
}

/** PX takes whole milliseconds. */
export function wholeMs(ms: number): string {
  return String(Math.min(Math.ceil(ms), Number.MAX_SAFE_INTEGER));
}

export function outOfMemory(address: string): LockError {
  return refused(
    `Redis at ${address} is at its memory limit, and takes no new claim. Free memory or raise maxmemory.`,
  );
}
