import { within } from '../kit/silence.js';
import type { StoredClaim } from '../store/contract.js';
import type { Clock, Timer } from '../util/clock.js';

/** The end of a wait that has run out. It is busy only if the store still answers, and an outage if not. */
export interface BusyEnding {
  /** For how many ms the store may be silent. */
  readonly limit: number;
  /** From this time on, it waits for proof alone. */
  readonly dueAt: number;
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
  const answered = new Promise((resolve, reject) => {
    const look = (): void => {
      if (ending.isProven()) resolve(undefined);
      else timer = clock.after(limit / LOOKS, look);
    };
    timer = clock.after(dueAt - clock.now(), look);
    Promise.all([ending.lookUp().then((found) => (front = found)), withdrawn]).then(resolve, reject);
  });
  within(limit, answered, undefined, clock).then(
    () => {
      timer?.cancel();
      ending.busy(front);
    },
    (error: unknown) => {
      timer?.cancel();
      if (ending.isProven()) ending.busy(front);
      else ending.failed(error);
    },
  );
}
