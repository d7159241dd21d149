export { LockModule } from './module.js';
export { InjectLocks, LOCKS, type LockModuleAsyncOptions, type LockModuleOptions } from './options.js';
export { Scheduled, type ScheduledOptions } from './scheduled.js';
export { currentLock, WithLock } from './with-lock.js';
