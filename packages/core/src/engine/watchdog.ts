import type { Events } from '../api/events.js';
import type { Settings } from '../kit/settings.js';
import type { Answer } from '../store/contract.js';
import { chunks } from '../util/chunks.js';
import type { Clock, Timer } from '../util/clock.js';
import { type LiveClaim, MARGIN } from './claim.js';
import type { Lane } from './lane.js';
import type { Link } from './link.js';

type OnRenewal = (claim: LiveClaim, answer: Answer, sentAt: number) => void;

/** Shares of the ttl. A lease younger than `FRESH` sits a round out. Within `NEAR` of its deadline, a hold warns. */
const FRESH = 1 / 10;
const NEAR = 1 / 6;
/** Holds whose deadlines lie this close together are lost together, so an outage costs few scans. */
const SLACK = 1 / 100;

const AUDIT_EVERY = 1000;
/** Holds checked in one audit. A store that pushes tells evicted holders itself, so there it is only a net. */
const AUDIT_SIZE = { push: 1000, poll: 20_000 };

export function renewTimeout(settings: Settings, ttl: number): number {
  return Math.min(settings.timeout, ttl / 6);
}

/** One timer for a whole provider. It renews leases, ends holds at their deadlines, and looks for evictions. */
export class Watchdog {
  readonly #claims: ReadonlyMap<string, LiveClaim>;
  readonly #link: Link;
  readonly #clock: Clock;
  readonly #settings: Settings;
  readonly #events: Events;
  readonly #onRenewal: OnRenewal;
  #timer: Timer | undefined;
  #wakeAt = Infinity;
  /** Infinity while a round is running. */
  #renewAt: number;
  #auditAt: number;
  #auditCursor = 0;
  #hurried = false;
  #failures = 0;
  #error: unknown;
  #keepAlive = false;
  #stopped = false;

  constructor(
    claims: ReadonlyMap<string, LiveClaim>,
    link: Link,
    clock: Clock,
    settings: Settings,
    events: Events,
    onRenewal: OnRenewal,
  ) {
    this.#claims = claims;
    this.#link = link;
    this.#clock = clock;
    this.#settings = settings;
    this.#events = events;
    this.#onRenewal = onRenewal;
    // The server may grant a shorter ttl than was asked, and that is not known yet.
    this.#renewAt = clock.now() + Math.min(link.ttl / 3, AUDIT_EVERY);
    this.#auditAt = clock.now() + AUDIT_EVERY;
    this.#wakeBy(this.#renewAt);
  }

  /** A process with a claim stays alive, whether or not its backend has a socket open. */
  holdProcess(keep: boolean): void {
    this.#keepAlive = keep;
    this.#timer?.holdProcess(keep);
  }

  guard(claim: LiveClaim): void {
    this.#wakeBy(claim.deadline - this.#link.ttl * NEAR);
  }

  /** Brings the next round forward, for a grant that cannot be delivered without it. */
  hurry(): void {
    if (this.#renewAt === Infinity) this.#hurried = true;
    else {
      this.#renewAt = this.#clock.now();
      this.#wakeBy(this.#renewAt);
    }
  }

  stop(): void {
    this.#stopped = true;
    this.#timer?.cancel();
  }

  #wakeBy(time: number): void {
    if (time >= this.#wakeAt || this.#stopped) return;
    this.#wakeAt = time;
    this.#timer?.cancel();
    this.#timer = this.#clock.after(time - this.#clock.now(), () => this.#tick());
    this.#timer.holdProcess(this.#keepAlive);
  }

  #tick(): void {
    this.#wakeAt = Infinity;
    const now = this.#clock.now();
    const nextDeadline = this.#enforceDeadlines(now);
    if (now >= this.#auditAt) this.#audit(now);
    if (now >= this.#renewAt) void this.#round(now);
    this.#wakeBy(Math.min(nextDeadline, this.#auditAt, this.#renewAt));
  }

  /** Returns when it next has something to do. */
  #enforceDeadlines(now: number): number {
    const { ttl } = this.#link;
    const soon = now + ttl * SLACK;
    let next = Infinity;
    for (const { hold, deadline } of this.#claims.values()) {
      if (hold === undefined) continue;
      if (deadline <= soon)
        hold.expire(this.#error === undefined ? undefined : this.#link.explain(this.#error));
      else if (deadline - ttl * NEAR <= soon) {
        hold.warnOfDeadline();
        next = Math.min(next, deadline);
      } else next = Math.min(next, deadline - ttl * NEAR);
    }
    return next;
  }

  #audit(now: number): void {
    this.#auditAt = now + AUDIT_EVERY;
    const holds = [...this.#claims.values()].filter(({ hold }) => hold && now - hold.since > AUDIT_EVERY / 4);
    const size = AUDIT_SIZE[this.#link.store.guarantees.wake];
    const start = this.#auditCursor < holds.length && holds.length > size ? this.#auditCursor : 0;
    this.#auditCursor = start + size;
    for (const claim of holds.slice(start, start + size)) claim.lane.push(claim);
  }

  async #round(startedAt: number): Promise<void> {
    this.#renewAt = Infinity;
    this.#hurried = false;
    let next = startedAt + Math.min(this.#link.ttl / 3, AUDIT_EVERY);
    try {
      if (this.#link.isOpen) next = await this.#renewAll(startedAt);
      this.#failures = 0;
      this.#error = undefined;
    } catch (error) {
      this.#error = error;
      next = -Infinity;
    }
    const earliest = this.#clock.now() + this.#link.pause(this.#error === undefined ? 0 : this.#failures++);
    this.#renewAt = this.#hurried ? earliest : Math.max(next, earliest);
    this.#wakeBy(this.#renewAt);
  }

  /** Returns when the next round is due. */
  async #renewAll(startedAt: number): Promise<number> {
    const link = this.#link;
    let from = startedAt;
    const keepAlive = link.store.keepAlive?.bind(link.store);
    if (keepAlive) {
      const lease = await link.attempt(keepAlive, this.#limit).catch((error: unknown) => {
        throw this.#report(this.#claims.size, error);
      });
      link.ttl = lease.ttl;
      from = lease.from;
    }
    const stale = this.#clock.now() + link.ttl * (1 - MARGIN - FRESH);
    const dueByLane = new Map<Lane, LiveClaim[]>();
    for (const claim of this.#claims.values()) {
      if (!claim.stored || claim.deadline > stale) continue;
      const due = dueByLane.get(claim.lane) ?? [];
      if (due.push(claim) === 1) dueByLane.set(claim.lane, due);
    }
    const results = await Promise.allSettled([...dueByLane.values()].map((due) => this.#renewLane(due)));
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    // A shared lease may count from an earlier renewal than this one; it must not run low before the next.
    return Math.min(startedAt + link.ttl / 3, from + (link.ttl * 2) / 3);
  }

  async #renewLane(due: LiveClaim[]): Promise<void> {
    let failure: unknown;
    for (const chunk of chunks(due, this.#link.store.batching.size)) {
      const claims = chunk.filter((claim) => claim.stored);
      if (claims.length === 0) continue;
      const sentAt = this.#clock.now();
      // The answers are handled inside the attempt, so that a reply after the time limit still counts.
      const errors = await this.#link
        .attempt(async (store) => this.#record(claims, await store.renew(claims), sentAt), this.#limit)
        .catch((error: unknown) => {
          throw this.#report(claims.length, error);
        });
      if (errors.length > 0) failure = this.#report(errors.length, errors[0]);
    }
    if (failure !== undefined) throw failure;
  }

  #record(claims: LiveClaim[], answers: (Answer | Error)[], sentAt: number): Error[] {
    const errors: Error[] = [];
    let renewed = 0;
    claims.forEach((claim, index) => {
      const answer = answers[index] ?? new Error('the store gave no answer');
      if (answer instanceof Error) errors.push(answer);
      else {
        if (answer.state !== 'gone') renewed++;
        this.#onRenewal(claim, answer, sentAt);
      }
    });
    if (renewed > 0) this.#events.emit('renewed', { claims: renewed });
    return errors;
  }

  #report(claims: number, error: unknown): unknown {
    if (claims > 0 && !this.#stopped)
      this.#events.emit('renewFailed', { claims, error: this.#link.explain(error) });
    return error;
  }

  get #limit(): number {
    return renewTimeout(this.#settings, this.#link.ttl);
  }
}
