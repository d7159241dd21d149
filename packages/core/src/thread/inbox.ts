import { Lane } from '../engine/lane.js';
import type { ToWorker } from './messages.js';

/** So many messages take some tens of ms. */
const SLICE = 1000;
/** A rival or a renewal waits for these, and they need no earlier message. */
const URGENT = new Set<ToWorker['do']>(['release', 'withdraw', 'credentials']);

export interface Inbox {
  take(message: ToWorker): void;
  /** Call when `isShut` may have turned false. */
  resume(): void;
}

/**
 * On the worker: takes messages a slice at a time, so that a flood of calls holds up no renewal, and keeps them while
 * it `isShut`. Only urgent ones pass others.
 */
export function inbox(handle: (message: ToWorker) => void, isShut: () => boolean): Inbox {
  const waiting = new Lane<ToWorker>();
  let left = SLICE;
  const handleNow = (message: ToWorker): void => {
    if (--left === 0) setImmediate(nextSlice);
    handle(message);
  };
  const resume = (): void => {
    while (left > 0 && waiting.size > 0 && !isShut()) handleNow(waiting.shift() as ToWorker);
  };
  const nextSlice = (): void => {
    left = SLICE;
    resume();
  };
  const take = (message: ToWorker): void => {
    if (left > 0 && waiting.size === 0 && !isShut()) handleNow(message);
    else if (URGENT.has(message.do)) handle(message);
    else waiting.push(message);
  };
  return { take, resume };
}
