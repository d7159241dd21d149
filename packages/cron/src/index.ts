export { schedule } from './schedule.js';
export type { Job, Run, ScheduleOptions, Skip } from './types.js';
