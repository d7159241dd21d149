import type { AcquireOptions, Lock } from '@anylock/core';
import { type HoldRecord, hostTime } from './history.js';

/** A killed worker's hold is known up to its last report. */
const REPORT_EVERY = 50;

interface Watched {
  readonly lock: Pick<Lock, 'held'>;
  readonly record: HoldRecord;
  reportedAt: number;
}

/** Inside a worker: watches each hold, and reports what it sees. */
export class Recorder {
  readonly #report: (record: HoldRecord) => void;
  readonly #watched = new Set<Watched>();
  #serial = 0;
  #lastSampleAt = hostTime();

  constructor(report: (record: HoldRecord) => void, sampleEvery = 10) {
    this.#report = report;
    setInterval(() => this.sample(), sampleEvery).unref();
  }

  /** Returns what to call just before the release or `detach`. The hold's id starts with `holder` and `#`. */
  watch(
    lock: Pick<Lock, 'name' | 'token' | 'held' | 'signal'>,
    options: AcquireOptions & { adopted?: boolean } = {},
    holder = String(process.pid),
  ): (end?: 'detached') => void {
    // Each time is taken before `held` is read, so that a pause between the two cannot stretch a hold.
    const from = hostTime();
    if (!lock.held) return () => {};
    const { permits, weight, adopted, mode = permits ? 'shared' : 'exclusive' } = options;
    const id = `${holder}#${this.#serial++}`;
    const { name, token } = lock;
    const record: HoldRecord = {
      id,
      name,
      mode,
      permits,
      weight,
      token,
      adopted,
      from,
      until: from,
      untoldAt: from,
    };
    const watched = { lock, record, reportedAt: from };
    this.#watched.add(watched);
    this.#report(record);
    lock.signal.addEventListener('abort', () => {
      record.toldAt = hostTime();
      this.#report(record);
    });
    return (end) => {
      const now = hostTime();
      if (end === 'detached') record.detached = true;
      if (lock.held) record.until = now;
      this.#watched.delete(watched);
      this.#report(record);
    };
  }

  /** A timer calls this. So should a holder that blocks the event loop. */
  sample(): void {
    const now = hostTime();
    for (const watched of this.#watched) {
      const { lock, record } = watched;
      // A process that has just resumed gets one turn of its event loop in which to be told.
      if (record.toldAt === undefined) record.untoldAt = Math.max(record.from, this.#lastSampleAt);
      if (lock.held) record.until = now;
      if (now - watched.reportedAt < REPORT_EVERY) continue;
      watched.reportedAt = now;
      this.#report(record);
    }
    this.#lastSampleAt = now;
  }
}
