import type { Clock, Timer } from '../util/clock.js';
import { BACKLOGGED } from '../util/errors.js';
import { Fifo, type Place } from '../util/fifo.js';
import type { Endings } from './endings.js';
import type { Gateway } from './gateway.js';
import type { PauseMeter } from './pause-meter.js';
import { beforeAnswer } from './verdict.js';

/** Where an errand stands among those that wait their turn. Behind a backlog it ends after `wait` plus the timeout. */
export interface Standing {
  readonly stage: 'finishing' | 'holding' | 'asking';
  readonly wait: number;
}

export interface LineHost {
  readonly clock: Clock;
  readonly timeout: number;
  readonly pauses: PauseMeter;
  readonly endings: Endings;
  readonly gateway: Pick<Gateway, 'store'>;
}

const DEFAULT_AT_ONCE = 512;
/** No more are sent while kept results of this many bytes are on their way, since batches may share their link. */
const MAX_BYTES = 2 ** 21;
/** An errand that can wait for this many timeouts lets others pass. It could not make up for that in fewer. */
const PATIENT = 3;
/** Whose turn it is, so that none starves. A patient call leads to two prompt errands, and those must not pile up. */
const TURNS = ['prompt', 'prompt', 'prompt', 'holding', 'prompt', 'prompt', 'prompt', 'asking'] as const;

interface Errand {
  readonly wait: number;
  readonly startedAt: number;
  readonly pausedBefore: number;
  readonly queue: Fifo<Errand>;
  /** Undefined once it has been sent. */
  place?: Place<Errand>;
  timer?: Timer;
  send(): Promise<void>;
  reject(error: unknown): void;
}

/** Sends errands while there is room, and decides when those that have to wait give up, and why. */
export class ErrandLine {
  heardAt = -Infinity;
  readonly #host: LineHost;
  readonly #queues = { prompt: new Fifo<Errand>(), holding: new Fifo<Errand>(), asking: new Fifo<Errand>() };
  #turn = 0;
  #out = 0;
  #bytesOut = 0;
  /** The last outcome, if it was a failure. */
  #failure: { readonly error: unknown; readonly at: number } | undefined;

  constructor(host: LineHost) {
    this.#host = host;
  }

  run<T>(send: () => Promise<T>, { stage, wait }: Standing, size?: () => number): Promise<T> {
    if (this.#hasRoom) return this.#send(send, size);
    const { clock, pauses, timeout } = this.#host;
    return new Promise((resolve, reject) => {
      const startedAt = clock.now();
      const errand: Errand = {
        wait,
        startedAt,
        pausedBefore: pauses.totalAt(startedAt),
        queue: this.#queues[stage === 'finishing' || wait < PATIENT * timeout ? 'prompt' : stage],
        send: () => this.#send(send, size).then(resolve, reject),
        reject,
      };
      errand.place = errand.queue.push(errand);
      errand.timer = clock.after(timeout, () => this.#look(errand));
    });
  }

  get #hasRoom(): boolean {
    const { asking = DEFAULT_AT_ONCE } = this.#host.gateway.store.batching;
    return this.#out < asking && this.#bytesOut < MAX_BYTES;
  }

  async #send<T>(send: () => Promise<T>, size?: () => number): Promise<T> {
    const bytes = size?.() ?? 0;
    this.#out++;
    this.#bytesOut += bytes;
    try {
      const answer = await send();
      this.heardAt = this.#host.clock.now();
      this.#failure = undefined;
      return answer;
    } catch (error) {
      this.#failure = { error, at: this.#host.clock.now() };
      throw error;
    } finally {
      this.#out--;
      this.#bytesOut -= bytes;
      this.#sendMore();
    }
  }

  /**
   * One that has waited through most of an outage still gets a whole timeout from the store, or a slow answer could
   * never end the outage. Its timer runs on, so that its caller does not wait twice.
   */
  #sendMore(): void {
    while (this.#hasRoom) {
      const { prompt, holding, asking, [TURNS[this.#turn] ?? 'prompt']: due } = this.#queues;
      const errand = due.shift() ?? prompt.shift() ?? holding.shift() ?? asking.shift();
      if (errand === undefined) return;
      this.#turn = (this.#turn + 1) % TURNS.length;
      errand.place = undefined;
      void errand.send().then(() => errand.timer?.cancel());
    }
  }

  #look(errand: Errand): void {
    const { clock, pauses, timeout, endings } = this.#host;
    const { wait, startedAt, place } = errand;
    const now = clock.now();
    const error = this.#failure && this.#failure.at >= startedAt ? this.#failure.error : undefined;
    const verdict = beforeAnswer({
      now,
      timeout,
      startedAt,
      // One that has been sent is behind no backlog any more.
      wait: place ? wait : Infinity,
      paused: pauses.totalAt(now) - errand.pausedBefore,
      stage: 'asking',
      failure: error ? 'batch' : undefined,
      storeHeardAt: this.heardAt,
    });
    if (verdict.do === 'wait') errand.timer = clock.after(verdict.until - now, () => this.#look(errand));
    else {
      if (place) errand.queue.remove(place);
      endings.run(() => errand.reject(verdict.do === 'backlog' ? BACKLOGGED : error));
    }
  }
}
