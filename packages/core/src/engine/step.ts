import { hrtime } from '../util/elapsed.js';

/** What the engine must know of a request that is only a part of its call, or comes from another thread. */
export interface Step {
  /** How many ms of the call's timeout its earlier steps have used. That counts only behind a backlog. */
  readonly spent?: number;
  /** How many ms of the call's wait they have used, outside pauses. So much of a pause does not put off its deadline. */
  readonly waited?: number;
  /** An earlier step of its call has succeeded, so it is not turned away. */
  readonly hasBegun?: boolean;
  /** How many more requests must be answered before the call's wait is over. */
  readonly following?: number;
  /** Its call has been through this backlog already, and has no time to do so again. */
  readonly goesFirst?: boolean;
  /** When it was asked for, by `hrtime`, if on another thread. */
  readonly askedAt?: number;
  readonly parcel?: Parcel;
}

/** Shared by the steps that came from another thread together. */
export interface Parcel {
  /** By `hrtime`, when that thread no longer held them up. */
  sentAt: number;
}

/** The time on its way comes out of the `wait`. Only a try is left with 0. */
export function waitLeft({ askedAt }: Step, wait: number): number {
  if (askedAt === undefined || wait === 0) return wait;
  return Math.max(wait - (hrtime() - askedAt), Number.MIN_VALUE);
}

/** Once the `wait` is used up, the time behind other messages comes out of the timeout. The sender's pause does not. */
export function spentBy({ spent = 0, askedAt, parcel }: Step, wait: number): number {
  if (askedAt === undefined || parcel === undefined) return spent;
  return spent + Math.max(hrtime() - Math.max(askedAt + wait, parcel.sentAt), 0);
}

/** The µs that are set aside for rejecting a plain call, which is about twice what it takes. */
const ENDING_COST = 30;

/** It costs as much again to unwind several steps or to look up the holder, and again to tell another thread. */
export function endingCost({ spent, askedAt }: Step, looksUpHolder = false): number {
  return ENDING_COST * (1 + Number(spent !== undefined || looksUpHolder) + Number(askedAt !== undefined));
}
