import type { Clock, Timer } from '../util/clock.js';
import type { LockError } from '../util/errors.js';
import type { Emit } from './events.js';
import type { ReachListener } from './gateway.js';

const PROBE_EVERY = 500;

export interface ConnectivityHost {
  backend(): string;
  isIdle(): boolean;
  /** Any request. Its outcome comes back through `reached` or `unreached`. */
  probe(): Promise<unknown>;
}

/** Emits `connected` and `disconnected`. While someone listens, it asks a backend that nothing else has asked. */
export class Connectivity implements ReachListener {
  readonly #host: ConnectivityHost;
  readonly #clock: Clock;
  readonly #emit: Emit;
  #state: 'unknown' | 'up' | 'down' = 'unknown';
  #heard = false;
  #watching = false;
  #timer: Timer | undefined;

  constructor(host: ConnectivityHost, clock: Clock, emit: Emit) {
    this.#host = host;
    this.#clock = clock;
    this.#emit = emit;
  }

  /** It is looking for the end of an outage, so the store must stay awake. */
  get isSearching(): boolean {
    return this.#watching && this.#state === 'down';
  }

  reached(): void {
    this.#heard = true;
    if (this.#state === 'up') return;
    this.#state = 'up';
    // Deferred, since a listener may call back into the provider.
    this.#clock.defer(() => this.#emit('connected', { backend: this.#host.backend() }));
  }

  unreached(error: LockError): void {
    this.#heard = false;
    if (this.#state === 'down') return;
    this.#state = 'down';
    this.#clock.defer(() => this.#emit('disconnected', { backend: this.#host.backend(), error }));
  }

  watch(watching: boolean): void {
    this.#watching = watching;
    this.#timer?.cancel();
    if (watching) this.#schedule();
  }

  #schedule(): void {
    const timer = this.#clock.after(PROBE_EVERY, async () => {
      const due = !this.#heard && (this.#state === 'down' || !this.#host.isIdle());
      if (due) await this.#host.probe().catch(() => {});
      this.#heard = false;
      if (this.#watching && this.#timer === timer) this.#schedule();
    });
    timer.holdProcess(false);
    this.#timer = timer;
  }
}
