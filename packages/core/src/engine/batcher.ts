import type { Answer, Claim, Request } from '../store/contract.js';
import type { Clock, Timer } from '../util/clock.js';
import { NotNow } from '../util/errors.js';
import type { Gateway } from './gateway.js';
import { Lane } from './lane.js';
import { Turns } from './turns.js';

export interface Batchable extends Claim {
  /** What there is to ask the store now. Undefined once the claim has ended. */
  readonly op: Request['op'] | undefined;
  /** When it was given to a caller. Infinity until then. */
  readonly deliveredAt: number;
  /** Written by the batcher alone. A claim can wait in a lane while it is in flight. */
  readonly transit: {
    lane: Request['op'] | undefined;
    /** Its latest request, until the batch with that has landed. */
    flying: Request['op'] | undefined;
    sentAt: number;
  };
}

export interface BatchListener<C extends Batchable> {
  /** Whether the provider has just one claim. */
  hasOneClaim(): boolean;
  /** Whether only a few claims should be added for now. */
  isBehind(): boolean;
  /** Asked when adds are waiting. If they must go on waiting, this gives the ms after which one may go all the same. */
  holdAdds(batcher: Batcher<C>): number | undefined;
  maySend(claim: C): boolean;
  /** These may not be sent now, and have left their lane. */
  refuse(claims: readonly C[]): void;
  sending(claim: C, op: Request['op']): void;
  answered(claim: C, op: Request['op'], answer: Answer, sentAt: number): void;
  /** A batch that failed as a whole is sent again. A claim that failed `alone` must be pushed again. */
  failed(claim: C, error: unknown, alone: boolean): void;
}

interface Batch<C> {
  readonly requests: { readonly op: Request['op']; readonly claim: C }[];
  /** The names that it adds to or withdraws from. Listed only if another batch is gathered while it is out. */
  names: Set<string> | undefined;
}

/** Below this, splitting what has gathered costs more in calls than it gains by overlapping them. */
const MIN_SPLIT = 16;
/** A full provider refuses all that wait. To go through very many in one turn would keep its renewals waiting. */
const MOST_REFUSED = 5000;
/** How many ms a withdrawal is given to find a place in a usual batch. To send each at once would split them all. */
const OVERTAKE_AFTER = 5;

const RESOLVED = Promise.resolve();

/**
 * Group commit for one partition: whatever gathered during the last request goes out as one batch. Withdrawals
 * go first, so that no backlog keeps a lock from its next holder. Checks and adds share the room that is left.
 * If the batches that are out take long, withdrawals overtake them in batches of their own.
 */
export class Batcher<C extends Batchable> {
  /** When the store last answered, and why it has not since. */
  heardAt = -Infinity;
  error: unknown;
  /** Its last "not now" to adds or checks. Unlike `error`, this stands while only other requests get through. */
  notNow: NotNow | undefined;
  /** How many ms the last answer took that a new call could have waited for. */
  turnaround = 0;
  /** When an add was last held. */
  heldAt = -Infinity;
  readonly turns: Turns;
  /** When it last answered a renewal, or a batch that had been given up. */
  #aliveAt = -Infinity;

  readonly #gateway: Gateway;
  readonly #clock: Clock;
  readonly #listener: BatchListener<C>;
  readonly #lanes = { withdraw: new Lane<C>(), check: new Lane<C>(), add: new Lane<C>() };
  #size = 0;
  #flying: Batch<C>[] = [];
  /** Those of them that overtake. They do not count towards the store's `inFlight`. */
  readonly #overtaking = new Set<Batch<C>>();
  #overtakeDue: Timer | undefined;
  #flushDue = false;
  /** Runs after a failure. Withdrawals go on, unless they have failed too. */
  #pause: Timer | undefined;
  #pausesAll = false;
  #refuseMore: Timer | undefined;
  /** Runs while adds are held. */
  #nextAdd: Timer | undefined;
  #failures = 0;
  /** The claims whose adds or checks were the last to fail. */
  #failing: Set<C> | undefined;

  constructor(gateway: Gateway, clock: Clock, listener: BatchListener<C>) {
    this.#gateway = gateway;
    this.#clock = clock;
    this.#listener = listener;
    this.turns = new Turns(clock, () => this.#schedule());
  }

  /** The last sign of life from the store, which may have been of no use to any call. */
  get aliveAt(): number {
    return Math.max(this.heardAt, this.#aliveAt);
  }

  /** Whether a claim that comes now must let a whole batch go before it. Checks leave it room, and do not count. */
  get isBacklogged(): boolean {
    return this.#lanes.add.size + this.#lanes.withdraw.size >= this.#gateway.store.batching.size;
  }

  noteAlive(): void {
    this.#aliveAt = this.#clock.now();
  }

  /** What is asked of the store depends on the claim's state when its turn comes. */
  push(claim: C, goesFirst = false): void {
    const { op, transit } = claim;
    if (op === undefined || op === transit.lane) return;
    // A claim's requests only go from add to check to withdraw, so the place that it leaves never counts again.
    if (transit.lane === undefined) this.#size++;
    transit.lane = op;
    if (goesFirst) this.#lanes[op].putBack([claim]);
    else this.#lanes[op].push(claim);
    this.#schedule();
  }

  /** Asks again whether adds must be held. */
  resume(): void {
    if (this.#nextAdd) this.#schedule();
  }

  stop(): void {
    this.#nextAdd?.cancel();
    this.#pause?.cancel();
    this.#refuseMore?.cancel();
    this.#overtakeDue?.cancel();
    this.turns.stop();
  }

  /** Deferred, so that all the callers that one reply resumes get into the same batch. A lone claim is spared the tick. */
  #schedule(): void {
    if (this.#flushDue || this.#size === 0) return;
    this.#flushDue = true;
    if (this.#listener.hasOneClaim()) void RESOLVED.then(this.#flush);
    else this.#clock.defer(this.#flush);
  }

  readonly #flush = (): void => {
    this.#flushDue = false;
    const { size, overtaking } = this.#gateway.store.batching;
    while (this.#size > 0 && !this.#pausesAll) {
      const free = this.#freeFlights();
      if (free <= 0) {
        if (overtaking && this.#lanes.withdraw.size > 0)
          this.#overtakeDue ??= this.#clock.after(OVERTAKE_AFTER, this.#overtake);
        return;
      }
      const share = Math.ceil(this.#size / free);
      const refused: C[] = [];
      const batch = this.#gather(Math.min(size, Math.max(share, MIN_SPLIT)), refused);
      if (batch.requests.length > 0) this.#send(batch);
      if (refused.length > 0) this.#listener.refuse(refused);
      if (refused.length === MOST_REFUSED) {
        this.#refuseMore?.cancel();
        this.#refuseMore = this.#clock.after(1, () => this.#schedule());
        return;
      }
      if (batch.requests.length === 0) return;
    }
  };

  #freeFlights(): number {
    return this.#gateway.store.batching.inFlight - this.#flying.length + this.#overtaking.size;
  }

  readonly #overtake = (): void => {
    this.#overtakeDue = undefined;
    const { size, inFlight, overtaking = 0 } = this.#gateway.store.batching;
    if (this.#overtaking.size >= overtaking || this.#pausesAll || this.#freeFlights() > 0) return;
    // Together they carry no more than the usual batches can, since a renewal may come behind them on the wire.
    let room = inFlight * size;
    for (const { requests } of this.#overtaking) room -= requests.length;
    const batch = this.#gather(Math.min(size, room), [], true);
    if (batch.requests.length === 0) return;
    this.#overtaking.add(batch);
    this.#send(batch);
    this.#schedule();
  };

  #gather(limit: number, refused: C[], onlyWithdrawals = false): Batch<C> {
    const { overtaking } = this.#gateway.store.batching;
    const batch: Batch<C> = { requests: [], names: undefined };
    /** Names with an add or a withdrawal that has to let a batch or a turn finish. */
    let delayedNames: Set<string> | undefined;
    const fill = (lane: Request['op'], upTo: number): void => {
      const waiting = this.#lanes[lane];
      if (waiting.size === 0) return;
      const delayed: C[] = [];
      while (batch.requests.length < upTo && refused.length < MOST_REFUSED) {
        const claim = waiting.shift();
        if (claim === undefined) break;
        const { op, name, transit } = claim;
        if (transit.lane !== lane) continue;
        // A try is in a hurry, and must not pass the adds before it.
        if (op === 'add' && !claim.queue) this.turns.end(name);
        const isEarly =
          op === 'add' && (delayedNames?.has(name) || this.turns.has(name) || this.#isChanging(name));
        // The late answer to a waiter's check would have the store look after it anew.
        const mayPass =
          op === 'withdraw' &&
          transit.flying === 'check' &&
          transit.sentAt >= claim.deliveredAt &&
          overtaking;
        if (op !== undefined && ((transit.flying && !mayPass) || isEarly)) {
          delayed.push(claim);
          if (op !== 'check') delayedNames = (delayedNames ?? new Set()).add(name);
          continue;
        }
        transit.lane = undefined;
        this.#size--;
        if (op === undefined) continue;
        if (!this.#listener.maySend(claim)) {
          refused.push(claim);
          continue;
        }
        this.#listener.sending(claim, op);
        transit.flying = op;
        batch.requests.push({ op, claim });
      }
      waiting.putBack(delayed);
    };
    fill('withdraw', limit);
    if (onlyWithdrawals || this.#pause) return batch;
    const room = limit - batch.requests.length;
    const adds = room > 0 ? this.#mostAdds() : 0;
    fill('check', limit - Math.min(adds, Math.ceil(room / 2)));
    fill('add', Math.min(limit, batch.requests.length + adds));
    return batch;
  }

  #mostAdds(): number {
    const { size } = this.#lanes.add;
    if (size === 0) return 0;
    const pause = this.#listener.holdAdds(this);
    if (pause === undefined) return this.#listener.isBehind() ? Math.min(size, MIN_SPLIT) : size;
    if (this.#nextAdd || size > 1) this.heldAt = this.#clock.now();
    if (this.#nextAdd) return 0;
    // Its fate shows the calls that wait whether there is an outage.
    this.#nextAdd = this.#clock.after(pause, () => {
      this.#nextAdd = undefined;
      this.#schedule();
    });
    this.#nextAdd.holdProcess(false);
    return 1;
  }

  #isChanging(name: string): boolean {
    for (const batch of this.#flying) {
      if (batch.names === undefined) {
        batch.names = new Set();
        for (const { op, claim } of batch.requests) if (op !== 'check') batch.names.add(claim.name);
      }
      if (batch.names.has(name)) return true;
    }
    return false;
  }

  #send(batch: Batch<C>): void {
    this.#flying.push(batch);
    const sentAt = this.#clock.now();
    for (const { claim } of batch.requests) claim.transit.sentAt = sentAt;
    const { length } = batch.requests;
    let reply: Promise<(Answer | Error)[]> | undefined;
    this.#gateway
      .attempt((store) => (reply = store.apply(batch.requests)))
      .then(
        (answers) =>
          answers.length === length
            ? this.#onReply(batch, answers, sentAt)
            : this.#onFailure(batch, new Error(`the store gave ${answers.length} answers to ${length}`)),
        (error: unknown) => {
          reply?.then((late) => this.#noteLate(late)).catch(() => {});
          this.#onFailure(batch, error);
        },
      );
  }

  #noteLate(answers: (Answer | Error)[]): void {
    for (const answer of answers) {
      if (answer instanceof Error) this.#gateway.noteError(answer);
      else this.noteAlive();
    }
  }

  #land(batch: Batch<C>): void {
    this.#flying = this.#flying.filter((other) => other !== batch);
    this.#overtaking.delete(batch);
  }

  #onReply(batch: Batch<C>, answers: (Answer | Error)[], sentAt: number): void {
    const overtook = this.#overtaking.has(batch);
    this.#land(batch);
    if (answers.every((answer) => answer instanceof Error)) this.#noteFailure(batch, answers[0]);
    else {
      this.heardAt = this.#clock.now();
      if (!overtook) this.turnaround = this.heardAt - sentAt;
      this.error = undefined;
      if (!this.#mayStillFail(batch)) this.#forgetFailures();
      this.#gateway.answered();
    }
    batch.requests.forEach(({ op, claim }, index) => {
      const answer = answers[index] ?? new Error('the store gave no answer');
      if (answer instanceof Error) this.#gateway.noteError(answer);
      if (!endFlight(claim, op)) return;
      if (answer instanceof Error) this.#listener.failed(claim, answer, true);
      else this.#listener.answered(claim, op, answer, sentAt);
    });
    this.#schedule();
  }

  #noteFailure({ requests }: Batch<C>, error: unknown): void {
    this.error = error;
    const failing = requests.filter(isAddOrCheck).map(({ claim }) => claim);
    if (failing.length === 0) return;
    this.#failing = new Set(failing);
    this.notNow = error instanceof NotNow ? error : undefined;
  }

  /** A store that is full, say, answers withdrawals and checks, and goes on failing adds. */
  #mayStillFail(answered: Batch<C>): boolean {
    const failing = this.#failing;
    if (failing === undefined) return false;
    const showsRecovery = ({ op, claim }: Batch<C>['requests'][number]): boolean =>
      op === 'add' || (op === 'check' && failing.has(claim));
    return !answered.requests.some(showsRecovery) && [...failing].some(isAddOrCheck);
  }

  #forgetFailures(): void {
    this.#failing = undefined;
    this.notNow = undefined;
    this.#failures = 0;
  }

  #onFailure(batch: Batch<C>, error: unknown): void {
    this.#land(batch);
    this.#noteFailure(batch, error);
    const again: Record<Request['op'], C[]> = { withdraw: [], check: [], add: [] };
    const failed = batch.requests.filter(({ op, claim }) => endFlight(claim, op));
    for (const { claim } of failed) {
      const { op, transit } = claim;
      if (op === undefined || transit.lane !== undefined) continue;
      transit.lane = op;
      this.#size++;
      again[op].push(claim);
    }
    for (const op of ['withdraw', 'check', 'add'] as const) this.#lanes[op].putBack(again[op]);
    for (const { claim } of failed) this.#listener.failed(claim, error, false);
    this.#pausesAll ||= failed.some(({ op, claim }) => op === 'withdraw' && claim.op !== undefined);
    this.#pause ??= this.#clock.after(this.#gateway.pause(this.#failures++), () => {
      this.#pause = undefined;
      this.#pausesAll = false;
      this.#flush();
    });
    // The watchdog keeps the process alive while there are claims. This timer must not do so after them.
    this.#pause.holdProcess(false);
    this.#schedule();
  }
}

function isAddOrCheck({ op }: Pick<Batchable, 'op'>): boolean {
  return op === 'add' || op === 'check';
}

/** False for a check that the claim's withdrawal has passed. What becomes of the claim is up to that. */
function endFlight({ transit }: Batchable, op: Request['op']): boolean {
  if (transit.flying !== op) return false;
  transit.flying = undefined;
  return true;
}
