// How the replicas settle one tick. There are two locks, each taken by `runOnce`:
//
// 1. The tick's own, `NAME@TIME`. Its holder decides whether the tick runs or is skipped, and its done-mark makes
//    that decision the whole fleet's. The others stand by in its queue, and one takes over if the holder dies.
// 2. The job's, `NAME`, with the time as key and label. It keeps runs apart. Nobody stands by here, since the place
//    of a replica that died while it waited would keep later ticks out for a ttl.
import type { ClaimInfo, Lock, LockProvider } from '@anylock/core';
import { anyOf, backoff, hasLapsed, refused } from '@anylock/core/adapter';
import { sleep } from './calendar.js';
import type { Reports } from './reports.js';
import type { Job, ScheduleOptions } from './types.js';

const HOUR = 3_600_000;
/** How long a call queues before it is made again. */
const ROUND = 60_000;
const LABEL = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;

/** What the ticks of one schedule share. */
export interface Plan extends Pick<ScheduleOptions, 'signal' | 'maxHold'> {
  readonly locks: LockProvider;
  readonly name: string;
  readonly job: Job;
  readonly reports: Reports;
  /** Aborts with `signal`, or when the provider starts to close. */
  readonly stopping: AbortSignal;
  /** When this replica's latest run began and ended. */
  lastRun?: { readonly from: number; readonly to: number };
}

export function cameDuringRun({ lastRun }: Plan, time: number): boolean {
  return lastRun !== undefined && lastRun.from < time && time < lastRun.to;
}

/** The ticks that some replica is running now, or was when it died. */
export async function ticksUnderWay({ locks, name }: Plan): Promise<number[]> {
  const { holders } = await locks.inspect(name);
  return holders.flatMap(({ label = '' }) => (LABEL.test(label) ? Date.parse(label) : []));
}

/**
 * `left`: the job stopped for the schedule's signal or was cut off, so the tick is for other replicas. `lost`: its
 * lock was taken away. If the tick's lock lasts, that counts as the work of `maxHold` or an operator, and it is not rerun.
 */
type Outcome = 'ended' | 'skipped' | 'missed' | 'left' | 'lost';

export class Tick {
  readonly #plan: Plan;
  readonly #time: number;
  readonly #next: number;
  readonly #key: string;
  readonly #remember: number;
  /** When this replica last knew that the tick was not done. */
  #openAt: number;
  /** Some replica has the tick in hand, so it is worth waiting for even after the next one has come. */
  #begun = false;
  #stoodBy = false;
  #outcome: Outcome | undefined;

  constructor(plan: Plan, time: number, next: number) {
    this.#plan = plan;
    this.#time = time;
    this.#next = next;
    this.#key = new Date(time).toISOString();
    this.#remember = Math.min(Math.max(100 * (next - time), HOUR), 7 * 24 * HOUR);
    this.#openAt = time;
  }

  /** Says that another replica has just been seen to have this tick in hand. */
  seenUnderWay(): this {
    this.#openAt = Date.now();
    this.#begun = true;
    this.#stoodBy = true;
    return this;
  }

  /** Never rejects. */
  async settle(): Promise<void> {
    const { reports, stopping } = this.#plan;
    for (let failures = 0; !stopping.aborted; failures++) {
      try {
        await this.#contend();
        break;
      } catch (error) {
        if (stopping.aborted || this.#is('left', 'lost', 'missed')) break;
        if (failures === 0) reports.failed(this.#time, error);
      }
      await sleep(backoff(failures, 1000), stopping);
      if (this.#forgotten || (!this.#begun && Date.now() >= this.#next)) {
        this.#outcome ??= 'missed';
        break;
      }
    }
    if (this.#outcome === 'missed') reports.skipped(this.#time, 'missed');
  }

  #is(...outcomes: Outcome[]): boolean {
    return outcomes.some((outcome) => outcome === this.#outcome);
  }

  /** After so long, the absence of a done-mark may only mean that it has run out. The other half allows for skew. */
  get #forgotten(): boolean {
    return Date.now() - this.#openAt > this.#remember / 2;
  }

  async #contend(): Promise<void> {
    const { locks, name, stopping: signal } = this.#plan;
    const options = { remember: this.#remember, signal, reentrant: false };
    for (let wait = 0; ; wait = ROUND) {
      const result = await locks.runOnce(`${name}@${this.#key}`, (lock) => this.#decide(lock), {
        ...options,
        wait,
      });
      if (result.ran || result.reason === 'done') return;
      this.#checkRemembered();
      this.seenUnderWay();
    }
  }

  #checkRemembered(): void {
    if (this.#forgotten) {
      this.#outcome ??= 'missed';
      throw refused('The tick is too old to tell whether it has run.');
    }
    this.#openAt = Date.now();
  }

  async #decide(tickLock: Lock): Promise<void> {
    const { locks, name, maxHold, stopping: signal } = this.#plan;
    // Under a bypass every replica would run the tick, so none does.
    if (tickLock.bypassed) throw refused('Locks are bypassed, so the tick cannot be given to one replica.');
    this.#checkRemembered();
    this.#begun = true;
    // Only the done-mark is still owed.
    if (this.#outcome) return;
    // A job that blocked the event loop has released its lock by the time that the timer fires.
    if (cameDuringRun(this.#plan, this.#time)) return this.#skip();

    const options = { key: this.#key, label: this.#key, remember: this.#remember, signal, maxHold };
    for (let wait = 0; ; wait = ROUND) {
      const result = await locks
        .runOnce(name, (lock) => this.#run(lock, tickLock), { ...options, wait })
        // Once the job has ended, the tick's own done-mark is enough.
        .catch((error: unknown) => (this.#is('ended', 'lost') ? undefined : Promise.reject(error)));
      if (result === undefined || result.ran || result.reason === 'done') return;
      const { holders } = await locks.inspect(name);
      if (holders.some((holder) => this.#isEarlier(holder))) return this.#skip();
      // What is left is the claim of this tick's dead runner, or a later tick that got in first. Both will end.
      tickLock.signal.throwIfAborted();
      this.#openAt = Date.now();
    }
  }

  /** A holder with no tick as its label is other code, or our dead runner on an adapter that stores no labels. */
  #isEarlier({ label = '' }: ClaimInfo): boolean {
    return LABEL.test(label) ? label < this.#key : !this.#stoodBy;
  }

  #skip(): void {
    this.#outcome = 'skipped';
    this.#plan.reports.skipped(this.#time, 'overlap');
  }

  /** Returns if the tick is to be marked as done, as it is when the job fails by itself. */
  async #run(lock: Lock, tickLock: Lock): Promise<void> {
    const plan = this.#plan;
    tickLock.signal.throwIfAborted();
    plan.stopping.throwIfAborted();
    const { token } = lock;
    const { controller, detach } = anyOf(lock.signal, plan.signal);
    const { signal } = controller;
    const from = Date.now();
    try {
      await plan.job({
        tick: new Date(this.#time),
        token,
        lock,
        signal,
        get held() {
          return !signal.aborted;
        },
      });
      lock.signal.throwIfAborted();
    } catch (error) {
      const lost = lock.signal.aborted;
      if (lost || !signal.aborted) plan.reports.failed(this.#time, lost ? lock.signal.reason : error);
      if (signal.aborted) {
        this.#outcome = lost && !hasLapsed(lock.signal.reason) ? 'lost' : 'left';
        throw error;
      }
    } finally {
      plan.lastRun = { from, to: Date.now() };
      detach();
    }
    this.#outcome = 'ended';
  }
}
