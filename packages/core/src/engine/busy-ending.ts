import { within } from '../kit/silence.js';
import type { StoredClaim } from '../store/contract.js';
import type { Clock, Timer } from '../util/clock.js';
import type { Due } from './deadlines.js';

/** The end of a wait that has run out. It is busy only if the store still answers, and an outage if not. */
export interface BusyEnding {
  /** For how many ms the store may be silent. */
  readonly limit: number;
  /** From this time on, it waits for proof alone. */
  readonly dueAt: number;
  /** A crowd that is due together must stop waiting sooner. Returns the way to cancel, if it is in one. */
  book(due: Due): (() => void) | undefined;
  /** Whether the store has answered any request since the wait ended. */
  isProven(): boolean;
  lookUp(): Promise<StoredClaim[]>;
  readonly withdrawn: Promise<unknown>;
  /** With the front of the name's queue, if that was read in time. */
  busy(front: StoredClaim[]): void;
  failed(error: unknown): void;
}

/** How often, within its `limit`, a call that is due looks for proof. */
const LOOKS = 20;

/** Waits for the holder's name and for the withdrawal, unless they are behind so many others that the call would be late. */
export function endBusy(ending: BusyEnding, clock: Clock): void {
  const { limit, dueAt, withdrawn } = ending;
  let front: StoredClaim[] = [];
  let timer: Timer | undefined;
  let unbook: (() => void) | undefined;
  const answered = new Promise((resolve, reject) => {
    const look = (): void => {
      timer?.cancel();
      unbook?.();
      if (ending.isProven()) resolve(undefined);
      else timer = clock.after(limit / LOOKS, look);
    };
    timer = clock.after(dueAt - clock.now(), look);
    unbook = ending.book({ hurry: look });
    Promise.all([ending.lookUp().then((found) => (front = found)), withdrawn]).then(resolve, reject);
  });
  const end = (failure?: { error: unknown }): void => {
    timer?.cancel();
    unbook?.();
    if (failure && !ending.isProven()) ending.failed(failure.error);
    else ending.busy(front);
  };
  within(limit, answered, undefined, clock).then(
    () => end(),
    (error: unknown) => end({ error }),
  );
}
