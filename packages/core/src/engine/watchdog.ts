import type { Settings } from '../kit/settings.js';
import type { Answer } from '../store/contract.js';
import { chunks } from '../util/chunks.js';
import type { ReadonlyChurningMap } from '../util/churning-map.js';
import type { Clock, Timer } from '../util/clock.js';
import { type ClaimView, MARGIN } from './claim.js';
import type { Emit } from './events.js';
import type { Gateway } from './gateway.js';
import type { PauseMeter } from './pause-meter.js';
import { RenewalPace } from './renewal-pace.js';

interface Watched {
  readonly all: ReadonlyChurningMap<string, ClaimView>;
  /** Whether adds are waiting for a round to show that more claims can be kept alive. */
  awaitsRound(): boolean;
  /** They may no longer have to. */
  resumeAdds(): void;
  wake(id: string): void;
  renewed(id: string, answer: Answer, sentAt: number): void;
}

/** Shares of the ttl. A lease younger than `FRESH` is not renewed yet. Within `NEAR` of its deadline, a hold warns. */
const FRESH = 1 / 10;
const NEAR = 1 / 6;
/** A lease that counts from a proof of the server can be old on arrival. A round starts when this share of it is left. */
const LOW = 2 / 5;
/** Holds whose deadlines lie this close together are lost together, so an outage costs few scans. */
const SLACK = 1 / 100;

const AUDIT_EVERY = 1000;
/** Holds checked in one audit. A store that pushes tells evicted holders itself, so it needs fewer. */
const AUDIT_SIZE = { push: 1000, poll: 20_000 };

export function renewTimeout(settings: Settings, ttl: number): number {
  return Math.min(settings.timeout, ttl / 6);
}

/** One timer for a whole provider. It renews leases, ends holds at their deadlines, and looks for evictions. */
export class Watchdog {
  readonly #claims: Watched;
  readonly #gateway: Gateway;
  readonly #clock: Clock;
  readonly #settings: Settings;
  readonly #emit: Emit;
  readonly #pace: RenewalPace;
  #timer: Timer | undefined;
  #wakeAt = Infinity;
  /** Infinity while a round is running. */
  #renewAt: number;
  #auditAt: number;
  #auditCursor = 0;
  /** The time by which the next round was asked for, while one was running. */
  #askedFor = Infinity;
  /** While a round's proof of the server is on its way, a lease that is low calls for no other round. */
  #isProving = false;
  /** When the last round began that lacked only its proof. */
  #unprovenAt = -Infinity;
  #failures = 0;
  #error: unknown;
  #holdProcess = false;
  #stopped = false;

  constructor(
    claims: Watched,
    gateway: Gateway,
    clock: Clock,
    settings: Settings,
    pauses: PauseMeter,
    emit: Emit,
  ) {
    this.#claims = claims;
    this.#gateway = gateway;
    this.#clock = clock;
    this.#settings = settings;
    this.#emit = emit;
    this.#pace = new RenewalPace(clock, pauses);
    // The server may grant a shorter ttl than was asked, and that is not known yet.
    this.#renewAt = clock.now() + Math.min(gateway.ttl / 3, AUDIT_EVERY);
    this.#auditAt = clock.now() + AUDIT_EVERY;
    this.#wakeBy(this.#renewAt);
  }

  /** How many claims can be kept alive. */
  get capacity(): number {
    return this.#pace.capacity;
  }

  /** Past so many stored claims, adds must wait for a round. */
  get shown(): number {
    return this.#pace.shown;
  }

  /** A process with a claim stays alive, whether or not its backend has a socket open. */
  holdProcess(keep: boolean): void {
    this.#holdProcess = keep;
    this.#timer?.holdProcess(keep);
  }

  guard(deadline: number, now: number): void {
    const { ttl, store } = this.#gateway;
    this.#wakeBy(deadline - ttl * NEAR);
    if (!store.keepAlive) this.#renewBy(Math.max(deadline - ttl * LOW, now + ttl * FRESH));
  }

  /** Brings the next round forward, for a grant that cannot be delivered without it. */
  hurry(): void {
    this.#renewBy(this.#clock.now());
  }

  /** Starts the round that adds are waiting for. One that has failed is retried in its own time. */
  measure(): void {
    if (this.#renewAt === Infinity || this.#error !== undefined || !this.#gateway.isOpen) return;
    this.#renewAt = Infinity;
    this.#clock.defer(() => this.#stopped || void this.#round(this.#clock.now()));
  }

  /** A new connection has got through, if only to another server. So a retry need not wait long. */
  proven(): void {
    this.#failures = 0;
  }

  stop(): void {
    this.#stopped = true;
    this.#timer?.cancel();
  }

  #renewBy(time: number): void {
    if (this.#renewAt === Infinity) this.#askedFor = Math.min(this.#askedFor, time);
    else {
      this.#renewAt = Math.min(this.#renewAt, time);
      this.#wakeBy(this.#renewAt);
    }
  }

  #wakeBy(time: number): void {
    if (time >= this.#wakeAt || this.#stopped) return;
    this.#wakeAt = time;
    this.#timer?.cancel();
    this.#timer = this.#clock.after(time - this.#clock.now(), () => this.#tick());
    this.#timer.holdProcess(this.#holdProcess);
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
    const { ttl } = this.#gateway;
    const soon = now + ttl * SLACK;
    let next = Infinity;
    for (const { holder, deadline } of this.#claims.all.values()) {
      if (holder === undefined) continue;
      if (deadline <= soon)
        holder.expire(this.#error === undefined ? undefined : this.#gateway.explain(this.#error));
      else if (deadline - ttl * NEAR <= soon) {
        holder.warnOfDeadline();
        next = Math.min(next, deadline);
      } else next = Math.min(next, deadline - ttl * NEAR);
    }
    return next;
  }

  #audit(now: number): void {
    this.#auditAt = now + AUDIT_EVERY;
    const holds = [...this.#claims.all.values()].filter(
      ({ holder, deliveredAt }) => holder && now - deliveredAt > AUDIT_EVERY / 4,
    );
    const size = AUDIT_SIZE[this.#gateway.store.guarantees.wake];
    const start = this.#auditCursor < holds.length && holds.length > size ? this.#auditCursor : 0;
    this.#auditCursor = start + size;
    for (const claim of holds.slice(start, start + size)) this.#claims.wake(claim.id);
  }

  async #round(startedAt: number): Promise<void> {
    this.#renewAt = Infinity;
    this.#askedFor = Infinity;
    let next = startedAt + Math.min(this.#gateway.ttl / 3, AUDIT_EVERY);
    try {
      if (this.#gateway.isOpen) next = await this.#renewAll(startedAt);
      this.#failures = 0;
      this.#error = undefined;
    } catch (error) {
      this.#error = error;
      next = -Infinity;
    }
    const earliest =
      this.#clock.now() + this.#gateway.pause(this.#error === undefined ? 0 : this.#failures++);
    this.#renewAt = Math.max(Math.min(next, this.#askedFor), earliest);
    this.#wakeBy(this.#renewAt);
    this.#claims.resumeAdds();
  }

  /** Returns when the next round is due. */
  async #renewAll(startedAt: number): Promise<number> {
    const gateway = this.#gateway;
    let from = startedAt;
    if (gateway.store.keepAlive) {
      const lease = await gateway
        .renewal(() => gateway.renewSharedLease(), this.#limit)
        .catch((error: unknown) => Promise.reject(this.#report(this.#claims.all.size, error)));
      from = lease?.from ?? from;
    }
    const fresh = this.#clock.now() - gateway.ttl * FRESH;
    const stale = fresh + gateway.ttl * (1 - MARGIN);
    const dueByPartition = new Map<unknown, ClaimView[]>();
    const takesAll = this.#claims.awaitsRound();
    let [stored, lasting] = [0, 0];
    for (const claim of this.#claims.all.values()) {
      if (!claim.stored) continue;
      stored++;
      const isDue = takesAll || claim.leasedAt <= fresh || claim.deadline <= stale;
      if (isDue || claim.wasRenewed) lasting++;
      if (!isDue) continue;
      const due = dueByPartition.get(claim.batcher) ?? [];
      if (due.push(claim) === 1) dueByPartition.set(claim.batcher, due);
    }
    const partitions = [...dueByPartition.values()];
    const proof = partitions.length > 0 ? this.#prove(partitions) : undefined;
    // Or each retry would renew every claim, and give none any time.
    if (proof && this.#unprovenAt > fresh) await proof;
    this.#pace.begin(gateway.ttl, lasting, stored);
    const results = await Promise.allSettled([proof, ...partitions.map((due) => this.#renewPartition(due))]);
    // That of a renewal, if any has failed.
    const failure = results.findLast((result) => result.status === 'rejected');
    this.#pace.end(failure !== undefined);
    if (failure === results[0]) this.#unprovenAt = startedAt;
    if (failure) throw failure.reason;
    const now = this.#clock.now();
    if (proof) for (const claim of partitions.flat()) if (claim.holder) this.guard(claim.deadline, now);
    // A shared lease may count from an earlier renewal than this one; it must not run low before the next.
    return Math.min(startedAt + gateway.ttl / 3, from + (gateway.ttl * 2) / 3) - this.#pace.headStart;
  }

  #prove(partitions: ClaimView[][]): Promise<void> | undefined {
    const proof = this.#gateway.store.prove?.();
    if (proof === undefined) return undefined;
    this.#isProving = true;
    return this.#gateway
      .renewal(() => proof, this.#limit)
      .catch((error: unknown) => Promise.reject(this.#report(partitions.flat().length, error)))
      .finally(() => {
        this.#isProving = false;
      });
  }

  /** Several chunks are on their way at once, so that distance costs a round trip or two and not one for each. */
  async #renewPartition(due: ClaimView[]): Promise<void> {
    const { size, renewing = 1 } = this.#gateway.store.batching;
    // A round may be cut short, and the next must not start with the same claims.
    due.sort((a, b) => a.deadline - b.deadline || 0);
    const pending = [...chunks(due, size)].values();
    let failure: unknown;
    const sendInTurn = async (): Promise<void> => {
      for (const chunk of pending) {
        const claims = chunk.filter((claim) => claim.stored);
        if (claims.length === 0) continue;
        const sentAt = this.#clock.now();
        try {
          // The answers are handled inside the attempt, so that a reply after the time limit still counts.
          const errors = await this.#gateway.renewal(
            async (store) => this.#record(claims, await store.renew(claims), sentAt),
            this.#limit,
          );
          if (errors.length > 0) failure = this.#report(errors.length, errors[0]);
        } catch (error) {
          failure = this.#report(claims.length, error);
          return;
        }
      }
    };
    await Promise.all(Array.from({ length: Math.min(renewing, Math.ceil(due.length / size)) }, sendInTurn));
    if (failure !== undefined) throw failure;
  }

  #record(claims: ClaimView[], answers: (Answer | Error)[], sentAt: number): Error[] {
    const errors: Error[] = [];
    const now = this.#clock.now();
    let renewed = 0;
    claims.forEach((claim, index) => {
      const answer = answers[index] ?? new Error('the store gave no answer');
      if (answer instanceof Error) errors.push(answer);
      else {
        this.#claims.renewed(claim.id, answer, sentAt);
        if (answer.state !== 'gone') renewed++;
        if (claim.stored) this.#pace.leased(sentAt - claim.leasedAt);
        if (claim.holder && !this.#isProving) this.guard(claim.deadline, now);
      }
    });
    this.#pace.renewed(renewed);
    this.#claims.resumeAdds();
    if (renewed > 0) {
      this.#gateway.answered();
      this.#emit('renewed', { claims: renewed });
    }
    return errors;
  }

  #report(claims: number, error: unknown): unknown {
    if (claims > 0 && !this.#stopped)
      this.#emit('renewFailed', { claims, error: this.#gateway.explain(error) });
    return error;
  }

  get #limit(): number {
    return renewTimeout(this.#settings, this.#gateway.ttl);
  }
}
