import type { LockError } from '../util/errors.js';

export interface EngineEvents {
  /** One request renewed this many claims. */
  renewed: { claims: number };
  renewFailed: { claims: number; error: LockError };
  /** The backend restarted or failed over, and grants nothing for `remaining` ms. `reason` says what happened. */
  holdOff: { remaining: number; reason: string };
}

export type Emit = <E extends keyof EngineEvents>(event: E, detail: EngineEvents[E]) => void;
