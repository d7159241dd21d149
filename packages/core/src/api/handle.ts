import { invalid, quote, withCallersStack } from '../util/errors.js';
import { readDuration } from '../util/values.js';
import { checkOptions } from './call.js';
import type { Hold } from './hold.js';
import { type LockTraits, TRAITS } from './traits.js';
import type { Duration, Lock } from './types.js';

const MAX_DETACHED = 30 * 86_400_000;

/** One reference to a hold: the `Lock` that a caller gets. Its methods work when destructured. */
export class Handle implements Lock {
  readonly name: string;
  readonly token: number;
  readonly depth: number;
  readonly #hold: Hold;
  /** Only a re-entry begins later than its hold. */
  readonly #since: number | undefined;
  readonly #borrowed: boolean;
  readonly #turn: { end(): void } | undefined;
  #released = false;

  /**
   * A borrowed handle has no reference of its own: releasing it leaves the lock with the lender. One that
   * has a `turn` in its hold gives that up at its release.
   */
  constructor(hold: Hold, depth: number, extra?: { borrowed?: boolean; turn?: { end(): void } }) {
    this.#borrowed = extra?.borrowed ?? false;
    this.#turn = extra?.turn;
    this.name = hold.grant.name;
    this.token = hold.token;
    this.depth = depth;
    this.#hold = hold;
    this.#since = depth === 1 ? undefined : hold.host.clock.now();
  }

  get bypassed(): boolean {
    return false;
  }

  get signal(): AbortSignal {
    return this.#hold.signal;
  }

  get held(): boolean {
    return this.remaining > 0;
  }

  get remaining(): number {
    return this.#released ? 0 : this.#hold.remaining;
  }

  readonly extend = (ms: Duration): void => {
    const duration = readDuration(ms, "extend's argument", 1);
    this.#hold.throwIfLost();
    if (this.#released || this.#hold.released)
      throw invalid(`Lock ${quote(this.name)} was released, so it cannot be extended.`);
    this.#hold.limitTo(duration);
  };

  readonly release = async (): Promise<void> => {
    if (this.#released) return;
    this.#released = true;
    this.#turn?.end();
    if (this.#borrowed) return this.#hold.throwIfLost();
    const holdTime = this.#holdTime();
    try {
      await this.#hold.dropReference();
    } catch (error) {
      throw withCallersStack(error);
    }
    if (holdTime !== undefined) this.#announce({ holdTime });
  };

  readonly detach = async (options: { ttl: Duration }): Promise<string> => {
    checkOptions(options, ['ttl']);
    const ms = Math.ceil(readDuration(options?.ttl, "detach's ttl", 100, MAX_DETACHED));
    if (this.#borrowed)
      throw invalid(`runOnce needs ${quote(this.name)} until its work ends, so it cannot be detached.`);
    this.#hold.checkDetach();
    if (this.#released) throw invalid(`Lock ${quote(this.name)} was released, so it cannot be detached.`);
    this.#released = true;
    this.#turn?.end();
    const holdTime = this.#holdTime();
    const ticket = await this.#hold.detach(ms);
    if (holdTime !== undefined) this.#announce({ holdTime, detached: true });
    return ticket;
  };

  /** Undefined if nobody listens. */
  #holdTime(): number | undefined {
    const { events, clock } = this.#hold.host;
    return events.wanted('released')
      ? clock.now() - (this.#since ?? this.#hold.grant.deliveredAt)
      : undefined;
  }

  #announce(detail: { holdTime: number; detached?: true }): void {
    this.#hold.host.events.emit('released', {
      name: this.name,
      token: this.token,
      depth: this.depth,
      ...detail,
    });
  }

  get [TRAITS](): LockTraits {
    return this.#hold;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }
}
