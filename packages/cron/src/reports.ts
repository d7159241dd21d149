import { messageOf, quote } from '@anylock/core/adapter';
import type { ScheduleOptions, Skip } from './types.js';

export interface Reports {
  failed(tick: number, error: unknown): void;
  skipped(tick: number, reason: Skip['reason']): void;
}

const WHY = {
  overlap: 'was skipped, since an earlier run had not ended.',
  missed: 'was missed by this replica, which was paused or cut off. Another may have run it.',
};

/** A listener that throws becomes a warning, and the schedule goes on. */
export function reportsFor(name: string, options: ScheduleOptions): Reports {
  const warn = (tick: Date, what: string): void =>
    process.emitWarning(`Tick ${tick.toISOString()} of ${quote(name)} ${what}`);
  const {
    onError = (error, { tick }) => warn(tick, `failed: ${messageOf(error)}`),
    onSkip = ({ tick, reason }) => warn(tick, WHY[reason]),
  } = options;
  const tell = async (time: number, listener: (tick: Date) => unknown): Promise<void> => {
    try {
      await listener(new Date(time));
    } catch (error) {
      warn(new Date(time), `had a listener that threw: ${messageOf(error)}`);
    }
  };
  return {
    failed: (time, error) => void tell(time, (tick) => onError(error, { tick })),
    skipped: (time, reason) => void tell(time, (tick) => onSkip({ tick, reason })),
  };
}
