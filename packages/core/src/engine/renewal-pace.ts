import type { Clock } from '../util/clock.js';
import type { PauseMeter } from './pause-meter.js';

/**
 * A round of renewals should take no more than this share of the ttl. Where a lease counts from the start of its round,
 * two rounds must fit into one lease, and they still do if the process slows to half its speed.
 */
const ROUND = 1 / 6;
/** A slow round with fewer claims than this shows distance or a stall, not load. */
const LEAST = 1000;
/** A round vouches for no more than this many times the claims that it renewed, since more may cost more each. */
const GROWTH = 4;

/** Works out from the rounds of renewals how many claims a provider can keep alive, and how early a round must start. */
export class RenewalPace {
  readonly #clock: Clock;
  readonly #pauses: PauseMeter;
  #capacity = Infinity;
  #shown = LEAST;
  /** More, for partitions that a trial has measured without the rest. It lasts until a round ends. */
  readonly #shownApart = new Map<unknown, number>();
  #standsUntil = 0;
  /** Since the limit was last prolonged. */
  #renewedSince = 0;
  #allowed = 0;
  #startedAt = 0;
  #claims = 0;
  #renewed = 0;
  /** Up to the round's latest answer. */
  #took = 0;
  /** How old the round's leases were when their renewals were sent. */
  #age = { least: Infinity, most: -Infinity };

  constructor(clock: Clock, pauses: PauseMeter) {
    this.#clock = clock;
    this.#pauses = pauses;
  }

  get capacity(): number {
    return this.#capacity;
  }

  /**
   * How many claims the rounds have shown that they can renew in time. A short round reads low, so more are not
   * refused. But adds can be much quicker than renewals, so they must wait until a trial has shown more, or set a capacity.
   */
  shownTo(partition: unknown): number {
    return Math.max(this.#shown, this.#shownApart.get(partition) ?? 0);
  }

  /**
   * In ms. Where leases count from one moment, such as a proof of the server, those at the end of a long round are
   * already old. The next round starts earlier by that much, or many holds would not survive a stall that few do.
   */
  get headStart(): number {
    return Math.max(0, Math.min(this.#age.most - this.#age.least, this.#took));
  }

  /** `claims` counts those of the `stored` that are due, or are passed over since a round has just renewed them. */
  begin(ttl: number, claims: number, stored: number): void {
    if (stored < LEAST) this.#shown = LEAST;
    this.#claims = claims;
    this.#allowed = ttl * ROUND;
    this.#startedAt = this.#awake;
    this.#renewed = 0;
    this.#took = 0;
    this.#age = { least: Infinity, most: -Infinity };
  }

  /** A claim that has yet to be given any time has no age. */
  leased(age: number): void {
    if (age === Infinity) return;
    this.#age.least = Math.min(this.#age.least, age);
    this.#age.most = Math.max(this.#age.most, age);
  }

  /** A round that overruns lowers the capacity at once, since it may be long in ending. */
  renewed(claims: number): void {
    this.#renewed += claims;
    this.#took = this.#awake - this.#startedAt;
    if (claims > 0) this.#shown = Math.max(this.#shown, Math.min(this.#reach, GROWTH * this.#renewed));
    if (this.#took > this.#allowed) this.#judge();
  }

  /**
   * A slow round makes its limit stand for a ttl, or a retry that passes over fresh claims would lift it. Failed
   * rounds may show only an outage. They prolong a limit that stands already, whenever the rounds since add up to a whole one.
   */
  end(failed: boolean): void {
    this.#shownApart.clear();
    this.#renewedSince += this.#renewed;
    if (failed ? this.#renewedSince >= this.#claims && this.#awake < this.#standsUntil : this.#isSlow) {
      this.#standsUntil = this.#awake + this.#allowed / ROUND;
      this.#renewedSince = 0;
    }
    if (this.#renewed >= LEAST) this.#shown = Math.min(this.#shown, this.#reach);
    this.#judge();
  }

  /**
   * From a trial of these `partitions`, which is a round out of turn. It left out so many `others`, in partitions that
   * were busy or failing. Those get no room by it, or they could grow without ever being measured.
   */
  learn(trial: RenewalPace, partitions: Iterable<unknown>, others: number): void {
    if (others === 0) this.#shown = Math.max(this.#shown, trial.#shown);
    else
      for (const partition of partitions)
        this.#shownApart.set(
          partition,
          Math.max(this.#shownApart.get(partition) ?? 0, trial.#shown + others),
        );
  }

  /** From a trial that has ended. */
  limitBy(trial: RenewalPace, others: number): void {
    if (trial.#capacity === Infinity) return;
    this.#capacity = Math.min(this.#capacity, trial.#capacity + others);
    this.#shown = others === 0 ? this.#capacity : Math.min(this.#shown, this.#capacity);
    this.#standsUntil = Math.max(this.#standsUntil, trial.#standsUntil);
  }

  #judge(): void {
    const allWouldBeQuick = this.#took * this.#claims < (this.#allowed / 2) * this.#renewed;
    if (this.#isSlow) this.#capacity = this.#reach;
    else if (allWouldBeQuick || this.#claims < LEAST || this.#awake >= this.#standsUntil) {
      this.#capacity = Infinity;
      this.#standsUntil = 0;
    }
  }

  get #reach(): number {
    return Math.max(LEAST, (this.#renewed * this.#allowed) / this.#took);
  }

  /** A short round is mostly the wait for its first answer, and says little of the rate. */
  get #isSlow(): boolean {
    return this.#renewed >= LEAST && this.#took >= this.#allowed / 2;
  }

  get #awake(): number {
    const now = this.#clock.now();
    return now - this.#pauses.totalAt(now);
  }
}
