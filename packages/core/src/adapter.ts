export { blockers, countAdmitted } from './admission.js';
export { chunks } from './chunks.js';
export { backoff, type Clock, every, type Timer, within } from './clock.js';
export {
  invalid,
  notInstalled,
  printable,
  quote,
  refused,
  staleToken,
  toError,
  unreachable,
} from './errors.js';
export { decodeName, encodeName, hashName } from './names.js';
export { createLockProvider } from './provider.js';
export { readSettings, type Settings } from './settings.js';
export type * from './store.js';
export { type Diagnosis, diagnose, purge } from './traits.js';
export { type Address, formatAddress, type LockUrl, parseLockUrl } from './url.js';
export { choice, duration, flag, integer, type Reader, readDuration } from './values.js';
