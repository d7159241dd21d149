import { setTimeout as sleep } from 'node:timers/promises';
import { blockers, type Claim, clientIdOf, countAdmitted, type StoreHost } from '@anylock/core/adapter';
import type { ClaimRef, Database, Renewal, Turn, TurnAhead } from './database.js';
import { UNLIMITED } from './layout.js';
import { depthOf, type Entry, type Queue, QueueView } from './queue-view.js';

/** The longest pause in ms: this, or for a waiter far back, `FAR_PAUSE` for each turn ahead of it. */
const MAX_PAUSE = 100;
const FAR_PAUSE = 5;
/** For each round ahead of it, a waiter pauses for this share of the time since its queue last moved. */
const PAUSE_SHARE = 1 / 8;
/** One slow turn says little of the next. So no pause is over that share of the whole wait, or this many ms a round. */
const EARLY_PAUSE = 3;
/**
 * A round is the turns that run side by side: one, or in a semaphore up to so many. With no limit, the waiters of a large
 * one would all poll as if they were next.
 */
const WIDEST_ROUND = 8;
/** The least pause for each queue in a reply, so that waiting on many names cannot flood the database. */
const PAUSE_PER_QUEUE = 0.5;
/**
 * MySQL takes a chain of 32 blocked sessions for a deadlock. So only near the front does a waiter block on the claim
 * that it must wait for. Up to place `FAR` it first blocks on the one `STRIDE` ahead, which a folded queue still shows.
 */
const [CHAIN, FAR, STRIDE] = [30, 100, 8];

/** Whether a chain stays short enough if all up to this place block on the claim `step` ahead. For 1, up to place 20. */
const isNear = (place: number, step: number): boolean => place / step + (FAR - place) / STRIDE <= CHAIN;

/** A claim that has had to wait, until it is withdrawn. */
interface Waiter {
  readonly startedAt: number;
  place: number;
  since: number;
  msPerTurn: number;
  /** `idle` while a claim of this provider is in its way, and `blocking` while a `Turn` reads for it. */
  state: 'idle' | 'polling' | 'blocking';
  /** This provider's claim directly behind it. */
  next?: string;
}

/** Stands in for pushed grants. Only a provider's first waiter in a queue asks, and it reads for them all. */
export class Polling {
  readonly #host: StoreHost;
  readonly #database: Pick<Database, 'beginTurn'>;
  /** By key and id. */
  readonly #waiters = new Map<string, Map<string, Waiter>>();

  constructor(host: StoreHost, database: Pick<Database, 'beginTurn'> = {}) {
    this.#host = host;
    this.#database = database;
  }

  /** Forgets these claims. `awaited` are the keys worth reading, since others of ours may enter there. */
  withdraw(claims: readonly ClaimRef[]): { leaving: string[]; awaited: string[] } {
    const leaving: string[] = [];
    const awaited: string[] = [];
    for (const { key, id } of this.#waiters.size > 0 ? claims : []) {
      const waiters = this.#waiters.get(key);
      if (waiters === undefined) continue;
      if (!waiters.has(waiters.get(id)?.next ?? '')) leaving.push(key);
      if (this.isAwaited({ key, id })) awaited.push(key);
      waiters.delete(id);
      if (waiters.size === 0) this.#waiters.delete(key);
    }
    return { leaving, awaited };
  }

  /** A late reply can bring back a claim that was withdrawn, and core may give up on a withdrawal. */
  sweep(): void {
    for (const [key, waiters] of this.#waiters)
      this.withdraw([...waiters.keys()].filter((id) => !this.#host.knows(id)).map((id) => ({ key, id })));
  }

  /** Whether another claim of this provider may enter when this one is withdrawn. */
  isAwaited(claim: ClaimRef): boolean {
    return !this.isSole(claim) && !this.#host.handedOn(claim.id);
  }

  /** Whether no other claim of this provider has had to wait in that queue. */
  isSole({ key, id }: ClaimRef): boolean {
    const waiters = this.#waiters.get(key);
    return waiters === undefined || (waiters.size === 1 && waiters.has(id));
  }

  /** How long a waiting claim pauses before its next check. */
  pause({ id }: Claim, entry: Entry, view: QueueView): number {
    if (!this.#host.knows(id)) return Infinity;
    const waiter = this.#note(entry);
    if (waiter.state === 'blocking') return Infinity;
    waiter.state = 'idle';
    if (this.#firstWaiter(entry.queue)?.id !== id) return Infinity;
    // The withdrawal of that claim will read the queue.
    if (this.#isBehindOwn(entry)) return Math.max(MAX_PAUSE, view.queues.size * PAUSE_PER_QUEUE);
    if (this.#block(waiter, entry, view)) return Infinity;
    waiter.state = 'polling';
    return this.#interval(waiter, entry, view);
  }

  /** Passes on what a reply showed about this provider's claims that were not `asked` about. */
  spread(view: QueueView, asked: ReadonlySet<string>): void {
    for (const queue of view.queues.values()) {
      for (const { id, token, left } of queue.entries.slice(0, queue.admitted)) {
        if (left > 0 && !asked.has(id)) this.#host.grant(id, token);
      }
      const first = this.#firstWaiter(queue);
      if (first === undefined || asked.has(first.id)) continue;
      const waiter = this.#waiters.get(queue.key)?.get(first.id);
      if (waiter?.state !== 'idle' || this.#isBehindOwn(first)) continue;
      if (!this.#block(waiter, first, view)) this.#host.wake(first.id);
    }
  }

  #note(entry: Entry): Waiter {
    const { id, queue, index } = entry;
    const now = this.#host.now();
    const place = depthOf(entry);
    const waiters = this.#waiters.get(queue.key) ?? new Map<string, Waiter>();
    const waiter = waiters.get(id) ?? { startedAt: now, place, since: now, msPerTurn: 0, state: 'idle' };
    this.#waiters.set(queue.key, waiters.set(id, waiter));
    if (waiter.place !== place) {
      waiter.msPerTurn = (now - waiter.since) / (waiter.place - place);
      waiter.place = place;
      waiter.since = now;
    }
    const ahead = waiters.get(queue.entries[index - 1]?.id ?? '');
    if (ahead) ahead.next = id;
    return waiter;
  }

  #interval({ startedAt, place, since, msPerTurn }: Waiter, entry: Entry, view: QueueView): number {
    const { queue, permits = 1, weight = 1 } = entry;
    const turns = 1 + place - queue.admitted;
    const width = takesPermit(entry) ? Math.min(Math.floor(permits / weight), WIDEST_ROUND) : 1;
    const rounds = Math.ceil(turns / width);
    const now = this.#host.now();
    const ifStill = rounds * Math.max(1, (now - since) * PAUSE_SHARE);
    // Half of the time that it would take to get to the front, at the pace last seen. Far back it is nearly three quarters.
    const ifMoving = Math.max((turns - 1) / 2, ((turns - 4) * 3) / 4) * msPerTurn;
    const pause = Math.min(
      Math.max(ifStill, ifMoving),
      Math.max(rounds * EARLY_PAUSE, (now - startedAt) * PAUSE_SHARE),
      Math.max(turns * FAR_PAUSE, MAX_PAUSE),
    );
    return Math.max(pause, view.queues.size * PAUSE_PER_QUEUE);
  }

  /** Has the server say when to look again, if it can. */
  #block(waiter: Waiter, entry: Entry, view: QueueView): boolean {
    const turn = this.#obstacle(entry, view) && this.#database.beginTurn?.(refOf(entry));
    if (!turn) return false;
    waiter.state = 'blocking';
    const stop = (admitted: boolean): void => {
      waiter.state = 'idle';
      turn.stop(admitted);
      if (!admitted) this.#host.wake(entry.id);
    };
    this.#follow(turn, entry, view).then(stop, () => stop(false));
    return true;
  }

  /** Reads until the claim is admitted, and gives false if it must go back to polling. */
  async #follow(turn: Turn, first: Entry, firstView: QueueView): Promise<boolean> {
    const { id, queue } = first;
    const ref = refOf(first);
    const isWanted = (): boolean => this.#waiters.get(queue.key)?.has(id) === true;
    let expectsToBeFirst = first.permits === 1;
    let direct = queue.entries[first.index - 1];
    for (let ahead = this.#obstacle(first, firstView); ahead && isWanted(); ) {
      if (expectsToBeFirst && direct && clientIdOf(direct.id) === clientIdOf(ahead.id)) {
        expectsToBeFirst = await turn.isFirstAfter(turnFrom(ahead));
        if (!isWanted()) return false;
        if (expectsToBeFirst) {
          this.#host.grant(id, first.token);
          return true;
        }
      }
      const askedAt = this.#host.now();
      const view = new QueueView(await turn.readAfter(turnFrom(ahead), this.isSole(ref) ? ref : undefined));
      const entry = view.entries.get(id);
      if (entry === undefined || !isWanted()) return false;
      const isAdmitted = entry.index < entry.queue.admitted;
      // Its turn must end before its work begins, which may keep the event loop busy.
      if (isAdmitted && takesPermit(entry)) return false;
      this.spread(view, new Set());
      if (isAdmitted) return entry.left > 0;
      ahead = this.#obstacle(entry, view);
      direct = entry.queue.entries[entry.index - 1];
      // The claim ahead may have no turn, as when it did not wait. Then these reads are polls.
      const interval = this.#interval(this.#note(entry), entry, view);
      // A waiter for a permit is woken well before it can enter, so it would ask again too soon.
      const least = takesPermit(entry) ? Math.min(interval, EARLY_PAUSE) : 0;
      const pause = Math.max(least, ahead ? interval - (this.#host.now() - askedAt) : 0);
      if (pause > 0) await sleep(pause, undefined, { ref: false });
    }
    return false;
  }

  /**
   * The first claim of a turn ahead that must end before this claim can enter. Holders of permits leave in any order,
   * so there a turn ends early: when the claim may be next, and begins to poll. Nobody blocks on such a holder.
   */
  #obstacle(entry: Entry, view: QueueView): Entry | undefined {
    const { entries, soonest, admitted } = entry.queue;
    const { place } = this.#note(entry);
    // Lapsed claims and hold-offs are left to checks.
    if (soonest <= 0 || view.holdOff > 0 || place > FAR) return undefined;
    const direct = entries[entry.index - 1];
    const isShared = direct && takesPermit(direct) && takesPermit(entry) && this.isSole(refOf(entry));
    const step = isShared ? entry.index - (blockers(entries, entry.index)[0]?.index ?? -1) : 1;
    const ahead = entries[entry.index - (isNear(place, step) ? step : STRIDE)];
    if (!ahead?.id || this.#host.knows(ahead.id)) return undefined;
    if (takesPermit(ahead) && (ahead.index < admitted || step > STRIDE)) return undefined;
    if (isShared) return takesPermit(ahead) ? ahead : undefined;
    if (!conflict(ahead, entry)) return undefined;
    const provider = clientIdOf(ahead.id);
    return entries[
      entries.findLastIndex(({ id, index }) => index < ahead.index && clientIdOf(id) !== provider) + 1
    ];
  }

  #isBehindOwn(entry: Entry): boolean {
    const { key, entries } = entry.queue;
    const waiters = this.#waiters.get(key);
    return entries.some(
      (other) => other.index < entry.index && waiters?.has(other.id) && conflict(other, entry),
    );
  }

  #firstWaiter({ key, entries, admitted }: Queue): Entry | undefined {
    const waiters = this.#waiters.get(key);
    return waiters && entries.find(({ id, index }) => index >= admitted && waiters.has(id));
  }
}

const refOf = ({ queue, id, token }: Entry): Renewal => ({ key: queue.key, id, token });

function turnFrom({ queue: { entries }, id, index }: Entry): TurnAhead {
  const provider = clientIdOf(id);
  const next = entries.findIndex((other) => other.index > index && clientIdOf(other.id) !== provider);
  return { first: id, last: entries[next - 1]?.id ?? id };
}

const takesPermit = ({ permits = 1 }: Entry): boolean => permits > 1 && permits < UNLIMITED;

const conflict = (one: Entry, other: Entry): boolean => countAdmitted([one, other]) < 2;
