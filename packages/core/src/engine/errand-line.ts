import type { Timer } from '../util/clock.js';
import { closed, isOutage, Overtaken } from '../util/errors.js';
import { Fifo, type Place } from '../util/fifo.js';
import type { Due } from './deadlines.js';
import { ErrandWindow, SIZE } from './errand-window.js';
import type { Gateway } from './gateway.js';
import { endingCost, type Step, spentBy, waitLeft } from './step.js';
import type { Timekeeping } from './timekeeping.js';
import { turnsAway } from './turn-away.js';
import { beforeAnswer, deadlineOf, givesUpAt, type Unanswered } from './verdict.js';
import { BACKLOGGED, toldAs } from './wait-errors.js';

/** Where an errand stands among those that wait their turn. Behind a backlog it ends by `wait` plus the timeout. */
export interface Standing extends Step {
  readonly stage: 'asking' | 'holding' | 'finishing' | 'detaching';
  readonly wait: number;
  /** Once sent it may take effect, so it then gets a whole timeout for its answer. */
  readonly writes?: boolean;
  /** By which it can be cancelled. A signal could not go to another thread. */
  readonly id?: number;
}

export interface LineHost extends Timekeeping {
  readonly gateway: Pick<Gateway, 'store'>;
}

/** Whose turn it is, so that none starves. A patient call leads to two prompt errands, and those must not pile up. */
const TURNS = ['prompt', 'prompt', 'prompt', 'holding', 'prompt', 'prompt', 'prompt', 'asking'] as const;

/** `isWanted` is false once its caller has been told that it failed. */
type Send<T> = (isWanted?: () => boolean) => Promise<T>;

interface Errand extends Standing, Due {
  readonly startedAt: number;
  readonly deadline: number;
  readonly pausedBefore: number;
  lead: number;
  unbook?: () => void;
  /** Undefined once it has been sent, or has ended. */
  waitsIn?: { readonly queue: Fifo<Errand>; readonly place: Place<Errand> };
  timer?: Timer;
  hasFailed?: true;
  send(): Promise<void>;
  reject(error: unknown): void;
}

/**
 * Sends errands while there is room, and decides when those that have to wait give up, and why. They begin in one
 * queue, or ahead of it. After a timeout, one that can wait longer steps aside, so that it keeps no other waiting for long.
 */
export class ErrandLine {
  /** When the store last answered, if only to refuse. */
  heardAt = -Infinity;
  readonly #host: LineHost;
  readonly #queues = {
    ahead: new Fifo<Errand>(),
    prompt: new Fifo<Errand>(),
    holding: new Fifo<Errand>(),
    asking: new Fifo<Errand>(),
  };
  readonly #byId = new Map<number, Errand>();
  readonly #window: ErrandWindow;
  #turn = 0;
  #turnaround = 0;
  /** The last failure of one that got no answer. */
  #silence: { readonly error: unknown; readonly at: number } | undefined;

  constructor(host: LineHost) {
    this.#host = host;
    const most = (): number | undefined => {
      const { asking } = host.gateway.store.batching;
      return host.endings.areBehind ? Math.min(asking ?? Infinity, SIZE.least) : asking;
    };
    this.#window = new ErrandWindow(host.clock, host.timeout, most, () => this.#sendMore());
  }

  run<T>(send: Send<T>, standing: Standing, size?: () => number): Promise<T> {
    const { clock, pauses, timeout, deadlines, pressure } = this.#host;
    if (this.#window.hasRoom && !(standing.spent && pressure.isHigh)) return this.#send(send, size);
    return new Promise((resolve, reject) => {
      if (turnsAway(this.#host, standing, { failed: reject })) return;
      const startedAt = clock.now();
      const wait = waitLeft(standing, standing.wait);
      const spent = spentBy(standing, standing.wait);
      const deadline = deadlineOf(startedAt, wait, timeout, spent);
      const errand: Errand = {
        ...standing,
        wait,
        spent,
        startedAt,
        deadline,
        pausedBefore: pauses.totalAt(startedAt),
        lead: 0,
        hurry: (lead) => {
          errand.lead = lead;
          errand.timer?.cancel();
          this.#look(errand);
        },
        send: () => this.#send(() => send(() => !errand.hasFailed), size).then(resolve, reject),
        reject,
      };
      this.#moveTo(this.#queues[standing.goesFirst ? 'ahead' : 'prompt'], errand);
      if (deadline < Infinity) errand.unbook = deadlines.book(errand, deadline, endingCost(errand));
      const untilDue = givesUpAt(this.#situation(errand, startedAt)) - startedAt;
      errand.timer = clock.after(Math.min(timeout, untilDue), () => this.#look(errand));
      this.#sendMore();
    });
  }

  /** Does nothing to one that has been sent. */
  cancel(id: number): void {
    const errand = this.#byId.get(id);
    if (errand) this.#fail(errand, () => BACKLOGGED);
  }

  rejectWaiting(stages: readonly Standing['stage'][]): void {
    for (const queue of Object.values(this.#queues))
      for (const errand of [...queue]) if (stages.includes(errand.stage)) this.#fail(errand, closed);
  }

  async #send<T>(send: Send<T>, size?: () => number): Promise<T> {
    const { clock } = this.#host;
    const [bytes, sentAt] = [size?.() ?? 0, clock.now()];
    let silence: unknown;
    this.#window.sent(bytes);
    try {
      return await send();
    } catch (error) {
      if (isOutage(error) || error instanceof Overtaken) silence = error;
      throw error;
    } finally {
      const now = clock.now();
      if (silence) this.#silence = { error: silence, at: now };
      else [this.heardAt, this.#turnaround] = [now, now - sentAt];
      this.#window.ended(bytes, now - sentAt);
      this.#sendMore();
    }
  }

  /**
   * One that has waited through most of an outage still gets a whole timeout from the store, or a slow answer could
   * never end the outage. Its timer runs on, so that its caller does not wait twice.
   */
  #sendMore(): void {
    while (this.#window.hasRoom) {
      const { ahead, prompt, holding, asking, [TURNS[this.#turn] ?? 'prompt']: due } = this.#queues;
      const errand = ahead.first ?? due.first ?? prompt.first ?? holding.first ?? asking.first;
      if (errand === undefined) return;
      if (errand !== ahead.first) this.#turn = (this.#turn + 1) % TURNS.length;
      this.#moveTo(undefined, errand);
      void errand.send().then(() => errand.timer?.cancel());
    }
  }

  #look(errand: Errand): void {
    const { clock } = this.#host;
    const { stage, wait, waitsIn } = errand;
    const now = clock.now();
    const verdict = beforeAnswer(this.#situation(errand, now));
    if (verdict.do !== 'wait') {
      const error = this.#outageOf(errand, now) ?? BACKLOGGED;
      if (error === BACKLOGGED && waitsIn) this.#host.pressure.noteBacklog();
      this.#fail(errand, () => toldAs(error, this.#host.endings));
      return;
    }
    const aside = stage === 'asking' || stage === 'holding' ? this.#queues[stage] : undefined;
    if (aside && waitsIn && waitsIn.queue !== aside && wait > 0) this.#moveTo(aside, errand);
    errand.timer = clock.after(verdict.until - now, () => this.#look(errand));
  }

  #situation(errand: Errand, now: number): Unanswered {
    const { wait, startedAt, waitsIn, spent = 0, waited, following = 0, lead } = errand;
    return {
      now,
      timeout: this.#host.timeout,
      startedAt,
      wait: errand.writes && !waitsIn ? Infinity : wait,
      paused: this.#host.pauses.totalAt(now) - errand.pausedBefore,
      stage: 'asking',
      failure: this.#outageOf(errand, now) ? 'batch' : undefined,
      storeHeardAt: this.heardAt,
      turnaround: this.#turnaround,
      unsent: waitsIn ? 1 + following : 0,
      spent,
      waited,
      lead: waitsIn ? lead : 0,
    };
  }

  #outageOf({ startedAt }: Errand, now: number): unknown {
    const isSilent = now >= this.heardAt + this.#host.timeout;
    return isSilent && this.#silence && this.#silence.at >= startedAt ? this.#silence.error : undefined;
  }

  #fail(errand: Errand, makeError: () => unknown): void {
    errand.hasFailed = true;
    errand.timer?.cancel();
    this.#moveTo(undefined, errand);
    this.#host.endings.run(() => errand.reject(makeError()), errand.deadline);
  }

  #moveTo(queue: Fifo<Errand> | undefined, errand: Errand): void {
    errand.waitsIn?.queue.remove(errand.waitsIn.place);
    errand.waitsIn = queue && { queue, place: queue.push(errand) };
    if (queue === undefined) errand.unbook?.();
    if (errand.id === undefined) return;
    if (queue) this.#byId.set(errand.id, errand);
    else this.#byId.delete(errand.id);
  }
}
