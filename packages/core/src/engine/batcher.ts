import type { Answer, Claim, Request } from '../store/contract.js';
import type { Clock, Timer } from '../util/clock.js';
import { Fifo } from '../util/fifo.js';
import type { Gateway } from './gateway.js';

export interface Batchable extends Claim {
  /** What there is to ask the store now. Undefined once the claim has ended. */
  readonly op: Request['op'] | undefined;
  /** Written by the batcher alone. Both can be true. */
  readonly transit: { queued: boolean; inFlight: boolean };
}

export interface BatchListener<C> {
  sending(claim: C, op: Request['op']): void;
  answered(claim: C, op: Request['op'], answer: Answer, sentAt: number): void;
  /** A batch that failed as a whole is sent again. A claim that failed `alone` must be pushed again. */
  failed(claim: C, error: unknown, alone: boolean): void;
}

interface Batch<C> {
  readonly requests: { readonly op: Request['op']; readonly claim: C }[];
  /** The names that it adds to or withdraws from. */
  readonly names: Set<string>;
}

/** Below this, splitting what has gathered costs more in calls than it gains by overlapping them. */
const MIN_SPLIT = 16;

/** Group commit for one partition: whatever gathered during the last request goes out as one batch. */
export class Batcher<C extends Batchable> {
  /** When the store last answered, and why it has not since. */
  heardAt = -Infinity;
  error: unknown;

  readonly #gateway: Gateway;
  readonly #clock: Clock;
  readonly #listener: BatchListener<C>;
  readonly #fresh = new Fifo<C>();
  /** Older than all in `#fresh`: claims that had to let a batch finish, or whose batch failed. */
  #delayed: C[] = [];
  #size = 0;
  readonly #flying = new Set<Batch<C>>();
  #flushDue = false;
  #pause: Timer | undefined;
  #failures = 0;

  constructor(gateway: Gateway, clock: Clock, listener: BatchListener<C>) {
    this.#gateway = gateway;
    this.#clock = clock;
    this.#listener = listener;
  }

  /** What is asked of the store depends on the claim's state when its turn comes. */
  push(claim: C): void {
    if (claim.transit.queued) return;
    claim.transit.queued = true;
    this.#fresh.push(claim);
    this.#size++;
    this.#schedule();
  }

  stop(): void {
    this.#pause?.cancel();
  }

  /** Deferred, so that all the callers that one reply resumes get into the same batch. */
  #schedule(): void {
    if (this.#flushDue || this.#size === 0) return;
    this.#flushDue = true;
    this.#clock.defer(this.#flush);
  }

  readonly #flush = (): void => {
    this.#flushDue = false;
    const { size, inFlight } = this.#gateway.store.batching;
    while (this.#size > 0 && !this.#pause && this.#flying.size < inFlight) {
      const share = Math.ceil(this.#size / (inFlight - this.#flying.size));
      const batch = this.#gather(Math.min(size, Math.max(share, MIN_SPLIT)));
      if (batch.requests.length === 0) return;
      this.#send(batch);
    }
  };

  #gather(limit: number): Batch<C> {
    const batch: Batch<C> = { requests: [], names: new Set() };
    const earlier = this.#delayed;
    const delayed: C[] = [];
    let delayedNames: Set<string> | undefined;
    let taken = 0;
    while (batch.requests.length < limit) {
      const claim = earlier[taken++] ?? this.#fresh.shift();
      if (claim === undefined) break;
      const { op, name, transit } = claim;
      const overtakes = op === 'add' && (delayedNames?.has(name) || this.#isChanging(name));
      if (op !== undefined && (transit.inFlight || overtakes)) {
        delayed.push(claim);
        delayedNames ??= new Set();
        if (op !== 'check') delayedNames.add(name);
        continue;
      }
      transit.queued = false;
      this.#size--;
      if (op === undefined) continue;
      this.#listener.sending(claim, op);
      if (op !== 'check') batch.names.add(name);
      transit.inFlight = true;
      batch.requests.push({ op, claim });
    }
    this.#delayed = taken < earlier.length ? delayed.concat(earlier.slice(taken)) : delayed;
    return batch;
  }

  #isChanging(name: string): boolean {
    for (const batch of this.#flying) if (batch.names.has(name)) return true;
    return false;
  }

  #send(batch: Batch<C>): void {
    this.#flying.add(batch);
    const sentAt = this.#clock.now();
    const { length } = batch.requests;
    this.#gateway
      .attempt((store) => store.apply(batch.requests))
      .then(
        (answers) =>
          answers.length === length
            ? this.#onReply(batch, answers, sentAt)
            : this.#onFailure(batch, new Error(`the store gave ${answers.length} answers to ${length}`)),
        (error: unknown) => this.#onFailure(batch, error),
      );
  }

  #onReply(batch: Batch<C>, answers: (Answer | Error)[], sentAt: number): void {
    this.#flying.delete(batch);
    if (answers.every((answer) => answer instanceof Error)) this.error = answers[0];
    else {
      this.heardAt = this.#clock.now();
      this.error = undefined;
      this.#failures = 0;
    }
    batch.requests.forEach(({ op, claim }, index) => {
      const answer = answers[index] ?? new Error('the store gave no answer');
      claim.transit.inFlight = false;
      if (answer instanceof Error) this.#listener.failed(claim, answer, true);
      else this.#listener.answered(claim, op, answer, sentAt);
    });
    this.#schedule();
  }

  #onFailure(batch: Batch<C>, error: unknown): void {
    this.#flying.delete(batch);
    this.error = error;
    const again: C[] = [];
    for (const { claim } of batch.requests) {
      claim.transit.inFlight = false;
      if (claim.transit.queued || claim.op === undefined) continue;
      claim.transit.queued = true;
      again.push(claim);
    }
    this.#size += again.length;
    this.#delayed = again.concat(this.#delayed);
    for (const { claim } of batch.requests) this.#listener.failed(claim, error, false);
    this.#pause ??= this.#clock.after(this.#gateway.pause(this.#failures++), () => {
      this.#pause = undefined;
      this.#flush();
    });
    // The watchdog keeps the process alive while there are claims. This timer must not do so after them.
    this.#pause.holdProcess(false);
  }
}
