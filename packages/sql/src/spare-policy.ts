import type { StoreHost } from '@anylock/core/adapter';

/** From a round trip of so many ms, a release that waits for an add's connection costs more than one kept for it. */
const FAR = 20;
/**
 * A busy machine gives slow answers too, as when a fleet starts. So they show distance only if the last is within
 * this factor of the one before, or if none has been quick for so many ms.
 */
const SURE = { alike: 1.1, after: 5000 };
/** For how many ms none is kept once the server has been full. It may have taken the place of a failover's proof. */
const AFTER_FULL = 600_000;

/** Says whether a provider should keep a connection for releases open at all times. */
export class SparePolicy {
  readonly #host: Pick<StoreHost, 'now'>;
  #server: string | undefined;
  /** That server's quickest answer to a ping, in ms. */
  #roundTrip = Infinity;
  #firstAt = 0;
  #last = 0;
  #pings = 0;
  #isSure = false;
  #fullAt = -Infinity;

  constructor(host: Pick<StoreHost, 'now'>) {
    this.#host = host;
  }

  get needsPing(): boolean {
    return this.#pings < 2 && this.#roundTrip >= FAR;
  }

  get keeps(): boolean {
    return this.#isSure && this.#roundTrip >= FAR && this.#host.now() - this.#fullAt > AFTER_FULL;
  }

  pinged(server: string | undefined, ms: number): void {
    const now = this.#host.now();
    if (server === this.#server) {
      const isAlike = Math.max(ms / this.#last, this.#last / ms) <= SURE.alike;
      this.#isSure ||= isAlike || now - this.#firstAt >= SURE.after;
    } else {
      this.#server = server;
      this.#roundTrip = Infinity;
      this.#firstAt = now;
      this.#pings = 0;
      this.#isSure = false;
    }
    this.#pings++;
    this.#last = ms;
    this.#roundTrip = Math.min(this.#roundTrip, ms);
  }

  foundFull(): void {
    this.#fullAt = this.#host.now();
  }
}
