import type { LockError } from '../util/errors.js';

export interface EngineEvents {
  /** One request renewed this many claims. */
  renewed: { claims: number };
  renewFailed: { claims: number; error: LockError };
  /** The backend restarted or failed over, and grants nothing for `remaining` ms. */
  holdOff: { remaining: number };
}

export type Emit = <E extends keyof EngineEvents>(event: E, detail: EngineEvents[E]) => void;
