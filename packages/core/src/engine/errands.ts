import type { LockStore } from '../store/contract.js';
import { isOutage, PassingFault } from '../util/errors.js';
import type { Claims } from './claims.js';
import { ErrandLine, type LineHost, type Standing } from './errand-line.js';
import type { Gateway } from './gateway.js';

/** Work that has run must be marked, or it runs again. So a backlog ends nothing that is under way. */
export const FINISHING: Standing = { stage: 'finishing', wait: Infinity };
const ASKING: Standing = { stage: 'asking', wait: 0 };

interface Host extends LineHost {
  readonly gateway: Pick<Gateway, 'persist' | 'once' | 'store'>;
  readonly claims: Pick<Claims, 'batcherOf'>;
}

type Request<T> = (store: LockStore) => Promise<T>;

/**
 * The requests that go in no batch, such as reads and done-marks. Only so many are out at once. If all were, they
 * would run out of time behind each other, which looks like an outage, and would hold up releases as well.
 */
export class Errands {
  readonly #host: Host;
  /** By partition, so that the outage of one is not blamed on another. What is about no one name has its own. */
  readonly #lines = new Map<number | undefined, ErrandLine>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Retries passing faults. `size` gives about how many bytes of a kept result it carries, either way. */
  async run<T>(
    name: string | undefined,
    request: Request<T>,
    standing = ASKING,
    size?: () => number,
  ): Promise<T> {
    const { gateway } = this.#host;
    for (let triesLeft = standing.stage === 'finishing' ? 1 : 0; ; triesLeft--) {
      try {
        return await this.#lineOf(name).run((isWanted) => gateway.persist(request, isWanted), standing, size);
      } catch (cause) {
        const error = name === undefined ? cause : this.discount(name, cause);
        if (error === cause || triesLeft === 0) throw error;
      }
    }
  }

  /** A later step of a listing, which cannot be repeated. */
  step<T>(request: Request<T>): Promise<T> {
    return this.#lineOf(undefined).run(() => this.#host.gateway.once(request), FINISHING);
  }

  /** When the store last answered an errand or a batch in this name's partition. */
  heardAt(name: string): number {
    return Math.max(this.#lineOf(name).heardAt, this.#host.claims.batcherOf(name).heardAt);
  }

  /** An outage is none while the store answers other requests. Work might otherwise run with no lock, beside a holder. */
  discount(name: string, error: unknown): unknown {
    const { clock, timeout, gateway } = this.#host;
    if (!isOutage(error) || clock.now() - this.heardAt(name) > timeout / 2) return error;
    const what = `A request to ${gateway.store.guarantees.backend} failed, while others were answered`;
    return new PassingFault('LOCK_UNAVAILABLE', `${what}. Retry, or start fewer calls at once.`, {
      cause: error,
    });
  }

  cancel(id: number): void {
    for (const line of this.#lines.values()) line.cancel(id);
  }

  rejectWaiting(): void {
    for (const line of this.#lines.values()) line.rejectWaiting();
  }

  #lineOf(name: string | undefined): ErrandLine {
    const partition = name === undefined ? undefined : (this.#host.gateway.store.partition?.(name) ?? 0);
    const line = this.#lines.get(partition) ?? new ErrandLine(this.#host);
    this.#lines.set(partition, line);
    return line;
  }
}
