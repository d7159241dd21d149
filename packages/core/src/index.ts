export type * from './api/types.js';
export { clearMemoryLocks, createMemoryLockProvider } from './memory/provider.js';
export { bridge } from './recipes/bridge.js';
export { elect, type Term } from './recipes/elect.js';
export { stripe } from './recipes/stripe.js';
export { type LockPolicy, switchable } from './recipes/switchable.js';
export { type HeldLocks, withLocks } from './recipes/with-locks.js';
export { LockError, type LockErrorCode } from './util/errors.js';
