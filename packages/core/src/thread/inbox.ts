import { Lane } from '../engine/lane.js';
import type { ToWorker } from './messages.js';

/** So many messages take some tens of ms. */
const SLICE = 1000;
/** A rival or a renewal waits for these, and they need no earlier message. */
const URGENT = new Set<ToWorker['do']>(['release', 'withdraw', 'credentials']);

/** On the worker: takes messages a slice at a time, so that a flood of calls holds up no renewal. Only urgent ones pass others. */
export function inbox(handle: (message: ToWorker) => void): (message: ToWorker) => void {
  const waiting = new Lane<ToWorker>();
  let left = SLICE;
  const handleNow = (message: ToWorker): void => {
    if (--left === 0) setImmediate(nextSlice);
    handle(message);
  };
  const nextSlice = (): void => {
    left = SLICE;
    while (left > 0 && waiting.size > 0) handleNow(waiting.shift() as ToWorker);
  };
  return (message) => {
    if (left > 0) handleNow(message);
    else if (URGENT.has(message.do)) handle(message);
    else waiting.push(message);
  };
}
