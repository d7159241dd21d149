import type { LockStore } from '../store/contract.js';
import type { Clock, Timer } from '../util/clock.js';
import { BACKLOGGED } from '../util/errors.js';
import { Fifo, type Place } from '../util/fifo.js';
import type { Endings } from './endings.js';
import type { Gateway } from './gateway.js';
import type { PauseMeter } from './pause-meter.js';
import { beforeAnswer } from './verdict.js';

/** Each has a queue of its own. Of requests that can wait equally long, the earlier stage is served first. */
const STAGES = ['after-work', 'before-work', 'no-hold'] as const;

/** Where a request stands among those that wait their turn. Behind a backlog it ends after `wait` plus the timeout. */
export interface Standing {
  readonly stage: (typeof STAGES)[number];
  readonly wait: number;
}

/** Work that has run must be marked, or it runs again. There is at most one of these for each hold. */
export const AFTER_WORK: Standing = { stage: 'after-work', wait: Infinity };
export const NO_HOLD: Standing = { stage: 'no-hold', wait: 0 };

const DEFAULT_AT_ONCE = 512;
/** The least share of the timeout that a request gets, however long the store had been failing before its turn. */
const LAST_CHANCE = 1 / 8;

interface Host {
  readonly clock: Clock;
  readonly timeout: number;
  readonly pauses: PauseMeter;
  readonly endings: Endings;
  readonly gateway: Pick<Gateway, 'persist' | 'store'>;
}

type Request<T> = (store: LockStore) => Promise<T>;

/**
 * The requests about a name that go in no batch, such as reads and done-marks. Only so many are out at once. If all
 * were, they would run out of time behind each other, which looks like an outage, and hold up releases as well.
 */
export class Errands {
  readonly #host: Host;
  readonly #lines = new Map<number, Line>();

  constructor(host: Host) {
    this.#host = host;
  }

  run<T>(name: string, request: Request<T>, standing: Standing = NO_HOLD): Promise<T> {
    return this.#lineOf(name).run(request, standing);
  }

  /** When the store last answered one in this name's partition. */
  heardAt(name: string): number {
    return this.#lineOf(name).heardAt;
  }

  #lineOf(name: string): Line {
    const partition = this.#host.gateway.store.partition?.(name) ?? 0;
    const line = this.#lines.get(partition) ?? new Line(this.#host);
    this.#lines.set(partition, line);
    return line;
  }
}

interface Waiting {
  readonly standing: Standing;
  readonly startedAt: number;
  readonly pausedBefore: number;
  timer?: Timer;
  send(limit: number): void;
  reject(error: unknown): void;
}

/** One that follows work never gives up, but is as urgent as one that cannot wait. So a read is before it for one timeout at most. */
function dueAt({ startedAt, standing }: Waiting): number {
  return standing.stage === 'after-work' ? startedAt : startedAt + standing.wait;
}

/** The errands of one partition, so that an outage of one is not blamed on another. */
class Line {
  heardAt = -Infinity;
  readonly #host: Host;
  readonly #waiting = new Map(STAGES.map((stage) => [stage, new Fifo<Waiting>()]));
  #out = 0;
  /** Why the store has not answered since. */
  #error: unknown;

  constructor(host: Host) {
    this.#host = host;
  }

  run<T>(request: Request<T>, standing: Standing): Promise<T> {
    const { clock, pauses, timeout, gateway } = this.#host;
    if (this.#out < (gateway.store.batching.asking ?? DEFAULT_AT_ONCE)) return this.#send(request, timeout);
    return new Promise((resolve, reject) => {
      const startedAt = clock.now();
      const send = (limit: number): void => void this.#send(request, limit).then(resolve, reject);
      const errand = { standing, startedAt, pausedBefore: pauses.totalAt(startedAt), send, reject };
      this.#lookAfter(timeout, this.#fifoOf(errand).push(errand));
    });
  }

  async #send<T>(request: Request<T>, limit: number): Promise<T> {
    this.#out++;
    try {
      const answer = await this.#host.gateway.persist(request, limit);
      this.heardAt = this.#host.clock.now();
      this.#error = undefined;
      return answer;
    } catch (error) {
      this.#error = error;
      throw error;
    } finally {
      this.#out--;
      this.#sendNext();
    }
  }

  /** Time for which the store has been failing while an errand waited counts against its timeout. */
  #sendNext(): void {
    const errand = this.#mostUrgent()?.shift();
    if (errand === undefined) return;
    const { clock, pauses, timeout } = this.#host;
    errand.timer?.cancel();
    const now = clock.now();
    const paused = pauses.totalAt(now) - errand.pausedBefore;
    const failingFor = this.#error ? now - Math.max(errand.startedAt, this.heardAt) - paused : 0;
    errand.send(Math.min(Math.max(timeout - failingFor, timeout * LAST_CHANCE), timeout));
  }

  #mostUrgent(): Fifo<Waiting> | undefined {
    let best: Fifo<Waiting> | undefined;
    for (const fifo of this.#waiting.values())
      if (fifo.first && (!best?.first || dueAt(fifo.first) < dueAt(best.first))) best = fifo;
    return best;
  }

  #lookAfter(ms: number, place: Place<Waiting>): void {
    place.item.timer = this.#host.clock.after(ms, () => this.#look(place));
  }

  #look(place: Place<Waiting>): void {
    const { clock, pauses, timeout, endings } = this.#host;
    const [errand, error, now] = [place.item, this.#error, clock.now()];
    const verdict = beforeAnswer({
      now,
      timeout,
      startedAt: errand.startedAt,
      wait: errand.standing.wait,
      paused: pauses.totalAt(now) - errand.pausedBefore,
      stage: 'asking',
      failure: error ? 'batch' : undefined,
      storeHeardAt: this.heardAt,
    });
    if (verdict.do === 'wait') this.#lookAfter(verdict.until - now, place);
    else {
      this.#fifoOf(errand).remove(place);
      endings.run(() => errand.reject(verdict.do === 'backlog' ? BACKLOGGED : error));
    }
  }

  #fifoOf({ standing }: Waiting): Fifo<Waiting> {
    return this.#waiting.get(standing.stage) as Fifo<Waiting>;
  }
}
