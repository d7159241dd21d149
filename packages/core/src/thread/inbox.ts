import { Lane } from '../engine/lane.js';
import type { ToWorker } from './messages.js';

/** So many messages take some tens of ms. */
const SLICE = 1000;

/**
 * On the worker: takes messages in order, a slice at a time, so that a flood of calls holds up no renewal. The end of a
 * hold passes those that wait, since none of them is needed for it.
 */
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
    else if (message.do === 'release' || message.do === 'withdraw') handle(message);
    else waiting.push(message);
  };
}
