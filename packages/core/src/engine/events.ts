import type { LockError } from '../util/errors.js';

export interface EngineEvents {
  /** One request renewed this many claims. */
  renewed: { claims: number };
  renewFailed: { claims: number; error: LockError };
  /** The backend restarted or failed over, and grants nothing for `remaining` ms. `reason` says what happened. */
  holdOff: { remaining: number; reason: string };
  /** The backend answers: for the first time, or again after `disconnected`. */
  connected: { backend: string };
  /** The backend cannot be reached. An idle provider sends nothing, so it finds out at its next call. */
  disconnected: { backend: string; error: LockError };
}

export type Emit = <E extends keyof EngineEvents>(event: E, detail: EngineEvents[E]) => void;
