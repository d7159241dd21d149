export { checkFunction, checkOptions, checkSignal } from './api/call.js';
export type { DoneMark } from './api/marks.js';
export { createLockProvider } from './api/provider.js';
export {
  type Diagnosis,
  diagnose,
  doneMarks,
  lockTraitsOf,
  purge,
  type Statistics,
  statistics,
  traitsOf,
} from './api/traits.js';
export { clientIdOf } from './engine/claim-ids.js';
export { every, scheduleSweeps } from './kit/chores.js';
export { type CredentialSource, type Credentials, readCredentials } from './kit/credentials.js';
export { answerWithdrawals } from './kit/early-answers.js';
export { checkFormat } from './kit/format.js';
export { QueueWatcher } from './kit/queue-watcher.js';
export { Patience, Rotation } from './kit/rotation.js';
export { ServerProof } from './kit/server-proof.js';
export { LONGEST_TTL, readSettings, type Settings } from './kit/settings.js';
export { SilenceTimer, within } from './kit/silence.js';
export { singleFlight } from './kit/single-flight.js';
export { takeTlsParams, withServerName } from './kit/tls.js';
export { twice } from './kit/twice.js';
export { type Address, formatAddress, type LockUrl, parseLockUrl } from './kit/url.js';
export { blockers, countAdmitted, isPlainReader } from './store/admission.js';
export type * from './store/contract.js';
export type { Origin } from './thread/origin.js';
export { anyOf, onAbort } from './util/abort.js';
export { chunks } from './util/chunks.js';
export { ChurningMap } from './util/churning-map.js';
export { backoff, type Clock, type Timer } from './util/clock.js';
export {
  hasCode,
  hasLapsed,
  invalid,
  messageOf,
  notInstalled,
  notNow,
  printable,
  quote,
  refused,
  staleToken,
  toError,
  unreachable,
  unsupported,
} from './util/errors.js';
export { checkName, checkText, decodeName, encodeName, hashName } from './util/names.js';
export { choice, duration, flag, integer, type Reader, readDuration } from './util/values.js';
