import type { Answer, Request } from '../store/contract.js';
import type { Clock, Timer } from '../util/clock.js';
import { Fifo } from '../util/fifo.js';
import type { LiveClaim } from './claim.js';
import type { Link } from './link.js';

export interface LaneListener {
  answered(claim: LiveClaim, op: Request['op'], answer: Answer, sentAt: number): void;
  /** The lane sends the claim again afterwards, unless it has ended. */
  failed(claim: LiveClaim, error: unknown): void;
}

interface LiveRequest extends Request {
  readonly claim: LiveClaim;
}

interface Batch {
  readonly requests: LiveRequest[];
  /** The names that it adds to or withdraws from. */
  readonly names: Set<string>;
}

/** Below this, splitting what has gathered costs more in calls than it gains by overlapping them. */
const MIN_SPLIT = 16;

/** Group commit for one partition: whatever gathered during the last request goes out as one batch. */
export class Lane {
  /** When the store last answered, and why it has not since. */
  heardAt = -Infinity;
  error: unknown;

  readonly #link: Link;
  readonly #clock: Clock;
  readonly #listener: LaneListener;
  readonly #fresh = new Fifo<LiveClaim>();
  /** Older than all in `#fresh`: claims that had to let a batch finish, or whose batch failed. */
  #delayed: LiveClaim[] = [];
  #size = 0;
  readonly #flying = new Set<Batch>();
  #flushDue = false;
  #pause: Timer | undefined;
  #failures = 0;

  constructor(link: Link, clock: Clock, listener: LaneListener) {
    this.#link = link;
    this.#clock = clock;
    this.#listener = listener;
  }

  /** What is asked of the store depends on the claim's state when its turn comes. */
  push(claim: LiveClaim): void {
    if (claim.queued) return;
    claim.queued = true;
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
    const { size, inFlight } = this.#link.store.batching;
    while (this.#size > 0 && !this.#pause && this.#flying.size < inFlight) {
      const share = Math.ceil(this.#size / (inFlight - this.#flying.size));
      const batch = this.#gather(Math.min(size, Math.max(share, MIN_SPLIT)));
      if (batch.requests.length === 0) return;
      this.#send(batch);
    }
  };

  #gather(limit: number): Batch {
    const batch: Batch = { requests: [], names: new Set() };
    const earlier = this.#delayed;
    const delayed: LiveClaim[] = [];
    let delayedNames: Set<string> | undefined;
    let taken = 0;
    while (batch.requests.length < limit) {
      const claim = earlier[taken++] ?? this.#fresh.shift();
      if (claim === undefined) break;
      const op = claim.op;
      const overtakes = op === 'add' && (delayedNames?.has(claim.name) || this.#isChanging(claim.name));
      if (op !== undefined && (claim.inFlight || overtakes)) {
        delayed.push(claim);
        delayedNames ??= new Set();
        if (op !== 'check') delayedNames.add(claim.name);
        continue;
      }
      claim.queued = false;
      this.#size--;
      if (op === undefined) continue;
      if (claim.state === 'unsent') claim.moveTo('adding');
      if (op === 'withdraw') claim.withdrawalsSent++;
      if (op !== 'check') batch.names.add(claim.name);
      claim.inFlight = true;
      batch.requests.push({ op, claim });
    }
    this.#delayed = taken < earlier.length ? delayed.concat(earlier.slice(taken)) : delayed;
    return batch;
  }

  #isChanging(name: string): boolean {
    for (const batch of this.#flying) if (batch.names.has(name)) return true;
    return false;
  }

  #send(batch: Batch): void {
    this.#flying.add(batch);
    const sentAt = this.#clock.now();
    this.#link
      .attempt((store) => store.apply(batch.requests))
      .then(
        (answers) => this.#onReply(batch, answers, sentAt),
        (error: unknown) => this.#onFailure(batch, error),
      );
  }

  #onReply(batch: Batch, answers: (Answer | Error)[], sentAt: number): void {
    if (answers.length !== batch.requests.length) {
      this.#onFailure(
        batch,
        new Error(`the store gave ${answers.length} answers to ${batch.requests.length}`),
      );
      return;
    }
    this.#flying.delete(batch);
    if (answers.every((answer) => answer instanceof Error)) this.error = answers[0];
    const now = this.#clock.now();
    batch.requests.forEach(({ op, claim }, index) => {
      const answer = answers[index] ?? new Error('the store gave no answer');
      claim.inFlight = false;
      if (answer instanceof Error) this.#retryAlone(claim, answer);
      else {
        this.heardAt = now;
        this.error = undefined;
        this.#failures = 0;
        claim.failures = 0;
        this.#listener.answered(claim, op, answer, sentAt);
      }
    });
    this.#schedule();
  }

  /** One bad claim neither fails nor slows the rest. */
  #retryAlone(claim: LiveClaim, error: Error): void {
    this.#listener.failed(claim, error);
    if (claim.state === 'ended') return;
    claim.timer?.cancel();
    claim.timer = this.#clock.after(this.#link.pause(claim.failures++), () => this.push(claim));
  }

  #onFailure(batch: Batch, error: unknown): void {
    this.#flying.delete(batch);
    this.error = error;
    const again: LiveClaim[] = [];
    for (const { claim } of batch.requests) {
      claim.inFlight = false;
      if (claim.queued || claim.state === 'ended') continue;
      claim.queued = true;
      again.push(claim);
    }
    this.#size += again.length;
    this.#delayed = again.concat(this.#delayed);
    for (const { claim } of batch.requests) this.#listener.failed(claim, error);
    this.#pause ??= this.#clock.after(this.#link.pause(this.#failures++), () => {
      this.#pause = undefined;
      this.#flush();
    });
    // The watchdog keeps the process alive while there are claims; a retry of nothing must not.
    this.#pause.holdProcess(false);
  }
}
