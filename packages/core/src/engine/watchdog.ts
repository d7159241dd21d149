import type { Settings } from '../kit/settings.js';
import type { Answer } from '../store/contract.js';
import type { ReadonlyChurningMap } from '../util/churning-map.js';
import type { Clock, Timer } from '../util/clock.js';
import { type ClaimView, MARGIN } from './claim.js';
import type { Emit } from './events.js';
import type { Gateway } from './gateway.js';
import type { PauseMeter } from './pause-meter.js';
import { RenewalPace } from './renewal-pace.js';
import { type RenewalListener, Renewer } from './renewer.js';

interface Watched {
  readonly all: ReadonlyChurningMap<string, ClaimView>;
  /** Adds that were held may no longer have to be. */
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

/** While adds are held, one goes in each such share of a renewal's time limit. A trial that failed is repeated no sooner. */
const HOLD_PAUSE = 1 / 10;

/** One timer for a whole provider. It renews leases, ends holds at their deadlines, and looks for evictions. */
export class Watchdog {
  readonly #claims: Watched;
  readonly #gateway: Gateway;
  readonly #clock: Clock;
  readonly #pauses: PauseMeter;
  readonly #renewer: Renewer;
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
  /** The partitions that have asked for the trial that is about to begin. */
  readonly #askers = new Set<unknown>();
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
    this.#pauses = pauses;
    this.#renewer = new Renewer(gateway, clock, settings, emit);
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

  /** Past so many stored claims in all, this partition's adds must be held. */
  shownTo(partition: unknown): number {
    return this.#pace.shownTo(partition);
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

  /** Finds out whether the adds that this partition holds may go. Returns in how many ms it should ask again. */
  measure(partition: unknown): number {
    if (this.#gateway.isOpen && this.#renewer.isFree(partition, this.#holdPause)) {
      if (this.#askers.size === 0) this.#clock.defer(() => void this.#trial());
      this.#askers.add(partition);
    }
    return this.#holdPause;
  }

  /** A new connection has got through, if only to another server. So a retry need not wait long. */
  proven(): void {
    this.#failures = 0;
  }

  stop(): void {
    this.#stopped = true;
    this.#renewer.stop();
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
        .renewal(() => gateway.renewSharedLease(), this.#renewer.limit)
        .catch((error: unknown) => Promise.reject(this.#renewer.report(this.#claims.all.size, error)));
      from = lease?.from ?? from;
    }
    const fresh = this.#clock.now() - gateway.ttl * FRESH;
    const stale = fresh + gateway.ttl * (1 - MARGIN);
    const dueByPartition = new Map<unknown, ClaimView[]>();
    let [stored, lasting] = [0, 0];
    for (const claim of this.#claims.all.values()) {
      if (!claim.stored) continue;
      stored++;
      const isDue = claim.leasedAt <= fresh || claim.deadline <= stale;
      if (isDue || claim.wasRenewed) lasting++;
      if (isDue) addTo(dueByPartition, claim);
    }
    const partitions = [...dueByPartition.values()];
    const proof = partitions.length > 0 ? this.#prove(partitions) : undefined;
    // Or each retry would renew every claim, and give none any time.
    if (proof && this.#unprovenAt > fresh) await proof;
    this.#pace.begin(gateway.ttl, lasting, stored);
    // A round may be cut short, and the next must not start with the same claims.
    for (const due of partitions) due.sort((a, b) => a.deadline - b.deadline || 0);
    const renewals = [...dueByPartition].map(([partition, due]) =>
      this.#renewer.renew(partition, due, this.#roundListener),
    );
    const results = await Promise.allSettled([proof, ...renewals]);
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
      .renewal(() => proof, this.#renewer.limit)
      .catch((error: unknown) => Promise.reject(this.#renewer.report(partitions.flat().length, error)))
      .finally(() => {
        this.#isProving = false;
      });
  }

  /**
   * Renews all claims of the partitions that are free, and times that by itself. It does not wait for a round, which
   * may be stuck on a silent partition.
   */
  async #trial(): Promise<void> {
    if (this.#stopped) return;
    const byPartition = new Map<unknown, ClaimView[]>();
    let [tried, others] = [0, 0];
    for (const claim of this.#claims.all.values()) {
      if (!claim.stored) continue;
      if (byPartition.has(claim.batcher) || this.#renewer.isFree(claim.batcher, this.#holdPause)) {
        tried++;
        addTo(byPartition, claim);
      } else others++;
    }
    // One that asked may have no claim yet. Without room, it would ask again at once.
    const askers = [...this.#askers].filter((partition) => this.#renewer.isFree(partition, this.#holdPause));
    const partitions = new Set([...byPartition.keys(), ...askers]);
    this.#askers.clear();
    const pace = new RenewalPace(this.#clock, this.#pauses);
    pace.begin(this.#gateway.ttl, tried, tried);
    let gaveWay = false;
    const listener: RenewalListener = {
      gaveWay: () => {
        gaveWay = true;
      },
      answered: (claim, answer, sentAt, now) => {
        // Under a shared lease a renewal only checks, and may give time only if a `keepAlive` came just before it.
        if (this.#gateway.store.keepAlive && answer.state !== 'gone') claim.batcher.noteAlive();
        else this.#answered(claim, answer, sentAt, now);
      },
      renewed: (claims) => {
        pace.renewed(claims);
        this.#pace.learn(pace, partitions, others);
        this.#claims.resumeAdds();
      },
    };
    // Newest first, since a round that takes over begins with the oldest, and should not meet these in the store.
    const results = await Promise.allSettled(
      [...byPartition].map(([partition, claims]) =>
        this.#renewer.renew(partition, claims.reverse(), listener),
      ),
    );
    pace.end(results.some(({ status }) => status === 'rejected'));
    this.#pace.learn(pace, partitions, others);
    if (!gaveWay) this.#pace.limitBy(pace, others);
    this.#claims.resumeAdds();
  }

  #answered(claim: ClaimView, answer: Answer, sentAt: number, now: number): void {
    this.#claims.renewed(claim.id, answer, sentAt);
    if (claim.holder && !this.#isProving) this.guard(claim.deadline, now);
  }

  readonly #roundListener: RenewalListener = {
    answered: (claim, answer, sentAt, now) => {
      this.#answered(claim, answer, sentAt, now);
      if (claim.stored) this.#pace.leased(sentAt - claim.leasedAt);
    },
    renewed: (claims) => {
      this.#pace.renewed(claims);
      this.#claims.resumeAdds();
    },
  };

  get #holdPause(): number {
    return this.#renewer.limit * HOLD_PAUSE;
  }
}

function addTo(byPartition: Map<unknown, ClaimView[]>, claim: ClaimView): void {
  const claims = byPartition.get(claim.batcher) ?? [];
  if (claims.push(claim) === 1) byPartition.set(claim.batcher, claims);
}
