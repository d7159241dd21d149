import type { StoreHost } from '../store/contract.js';

type Limits = Pick<StoreHost, 'timeout' | 'renewTimeout'>;

/** How long a connection may be silent before it is replaced. */
export class Patience {
  readonly #host: Limits;
  readonly #servers: number;
  #silences = 0;

  constructor(host: Limits, servers = 1) {
    this.#host = host;
    this.#servers = servers;
  }

  /**
   * Short enough for a call or a renewal to succeed on the next connection. It doubles, up to `timeout`, each
   * time that all the servers have been given up in turn: they may be just slow, and hanging up would not help.
   */
  get limit(): number {
    return Math.min(this.#host.timeout, this.#least * 2 ** Math.floor(this.#silences / this.#servers));
  }

  /** A connection was given up for its silence. */
  silent(): void {
    this.#silences++;
  }

  /** A slow server keeps its longer limit until it answers promptly, or it would be dropped for ever. */
  answered(took: number): void {
    if (took < this.#least / 2) this.#silences = 0;
  }

  get #least(): number {
    return Math.min(this.#host.renewTimeout, this.#host.timeout / 4);
  }
}

/** Several servers that can stand in for each other: one at a time, and the next when that one fails. */
export class Rotation<T> extends Patience {
  readonly #servers: readonly T[];
  #index: number;

  constructor(host: Limits, servers: readonly T[], first = 0) {
    super(host, servers.length);
    this.#servers = servers;
    this.#index = first;
  }

  get current(): T {
    return this.#servers[this.#index % this.#servers.length] as T;
  }

  moveOn(): void {
    this.#index++;
  }
}
