import type { Settings } from '../kit/settings.js';
import type { Answer } from '../store/contract.js';
import { chunks } from '../util/chunks.js';
import type { Clock } from '../util/clock.js';
import type { ClaimView } from './claim.js';
import type { Emit } from './events.js';
import type { Gateway } from './gateway.js';

export function renewTimeout(settings: Settings, ttl: number): number {
  return Math.min(settings.timeout, ttl / 6);
}

/** Is told of the answers to one request. */
export interface RenewalListener {
  answered(claim: ClaimView, answer: Answer, sentAt: number, now: number): void;
  /** After the last of them, with how many claims were still there. */
  renewed(claims: number): void;
  /** A later call has taken over, so no more are sent. */
  gaveWay?(): void;
}

interface Run {
  readonly claims: number;
  readonly listener: RenewalListener;
  gaveWay: boolean;
  /** Until a later, smaller call has sent all its chunks. */
  pause?: Promise<void>;
}

interface Partition {
  readonly runs: Set<Run>;
  failedAt: number;
}

/** Sends renewals, and reports how they went. */
export class Renewer {
  readonly #gateway: Gateway;
  readonly #clock: Clock;
  readonly #settings: Settings;
  readonly #emit: Emit;
  readonly #partitions = new Map<unknown, Partition>();
  #stopped = false;

  constructor(gateway: Gateway, clock: Clock, settings: Settings, emit: Emit) {
    this.#gateway = gateway;
    this.#clock = clock;
    this.#settings = settings;
    this.#emit = emit;
  }

  /** The time limit of one request. */
  get limit(): number {
    return renewTimeout(this.#settings, this.#gateway.ttl);
  }

  /** Whether no renewal is on its way to this partition, and none has failed there in the last `ms`. */
  isFree(partition: unknown, ms: number): boolean {
    const { runs, failedAt } = this.#stateOf(partition);
    return runs.size === 0 && this.#clock.now() - failedAt >= ms;
  }

  /**
   * Several chunks are on their way at once, so that distance costs a round trip or two and not one for each.
   * Beside an earlier call it would find the store half as fast. So it takes over from one with up to twice its claims,
   * and a larger one pauses.
   */
  async renew(partition: unknown, due: ClaimView[], listener: RenewalListener): Promise<void> {
    const { size, renewing = 1 } = this.#gateway.store.batching;
    const state = this.#stateOf(partition);
    let allSent = (): void => {};
    const sending = new Promise<void>((resolve) => {
      allSent = resolve;
    });
    for (const earlier of state.runs) {
      if (earlier.claims > 2 * due.length) earlier.pause = sending;
      else {
        earlier.gaveWay = true;
        earlier.listener.gaveWay?.();
      }
    }
    const run: Run = { claims: due.length, listener, gaveWay: false };
    const pending = [...chunks(due, size)].values();
    let unsent = Math.ceil(due.length / size);
    let failure: unknown;
    const sendInTurn = async (): Promise<void> => {
      for (const chunk of pending) {
        if (--unsent === 0) allSent();
        if (run.pause) await run.pause;
        if (run.gaveWay) return;
        const claims = chunk.filter((claim) => claim.stored);
        if (claims.length === 0) continue;
        const sentAt = this.#clock.now();
        try {
          // The answers are handled inside the attempt, so that a reply after the time limit still counts.
          const errors = await this.#gateway.renewal(
            async (store) => this.#record(claims, await store.renew(claims), sentAt, listener),
            this.limit,
          );
          if (errors.length > 0) failure = this.report(errors.length, errors[0]);
        } catch (error) {
          failure = this.report(claims.length, error);
          return;
        }
      }
    };
    state.runs.add(run);
    await Promise.all(Array.from({ length: Math.min(renewing, unsent) }, sendInTurn));
    allSent();
    state.runs.delete(run);
    if (failure === undefined) return;
    state.failedAt = this.#clock.now();
    throw failure;
  }

  /** Returns the error. */
  report(claims: number, error: unknown): unknown {
    if (claims > 0 && !this.#stopped)
      this.#emit('renewFailed', { claims, error: this.#gateway.explain(error) });
    return error;
  }

  stop(): void {
    this.#stopped = true;
  }

  #stateOf(partition: unknown): Partition {
    const state = this.#partitions.get(partition) ?? { runs: new Set(), failedAt: -Infinity };
    this.#partitions.set(partition, state);
    return state;
  }

  #record(
    claims: ClaimView[],
    answers: (Answer | Error)[],
    sentAt: number,
    listener: RenewalListener,
  ): Error[] {
    const errors: Error[] = [];
    const now = this.#clock.now();
    let renewed = 0;
    claims.forEach((claim, index) => {
      const answer = answers[index] ?? new Error('the store gave no answer');
      if (answer instanceof Error) {
        this.#gateway.noteError(answer);
        // Its own withdrawal may have been in the way.
        if (claim.stored) errors.push(answer);
      } else {
        listener.answered(claim, answer, sentAt, now);
        if (answer.state !== 'gone') renewed++;
      }
    });
    listener.renewed(renewed);
    if (renewed > 0) {
      this.#gateway.answered();
      this.#emit('renewed', { claims: renewed });
    }
    return errors;
  }
}
