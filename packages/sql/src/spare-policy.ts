import type { StoreHost } from '@anylock/core/adapter';

/** From a round trip of so many ms, a release that waits for an add's connection costs more than one kept for it. */
const FAR = 20;
/** For how many ms none is kept once the server has been full. It may have taken the place of a failover's proof. */
const AFTER_FULL = 600_000;

/** Says whether a provider should keep a connection for releases open at all times. */
export class SparePolicy {
  readonly #host: Pick<StoreHost, 'now'>;
  #server: string | undefined;
  /** That server's quickest answer to a ping, in ms. */
  #roundTrip = Infinity;
  #pings = 0;
  #fullAt = -Infinity;

  constructor(host: Pick<StoreHost, 'now'>) {
    this.#host = host;
  }

  /** One slow answer may show only a busy moment. */
  get needsPing(): boolean {
    return this.#pings < 2 && this.#roundTrip >= FAR;
  }

  get keeps(): boolean {
    return this.#pings >= 2 && this.#roundTrip >= FAR && this.#host.now() - this.#fullAt > AFTER_FULL;
  }

  pinged(server: string | undefined, ms: number): void {
    const isSame = server === this.#server;
    this.#server = server;
    this.#pings = isSame ? this.#pings + 1 : 1;
    this.#roundTrip = isSame ? Math.min(this.#roundTrip, ms) : ms;
  }

  foundFull(): void {
    this.#fullAt = this.#host.now();
  }
}
