import type { LockStore } from '../store/contract.js';
import { backlogged, isOutage, Overtaken } from '../util/errors.js';
import type { Claims } from './claims.js';
import { ErrandLine, type LineHost, type Standing } from './errand-line.js';
import type { Gateway } from './gateway.js';
import { isBacklog } from './wait-errors.js';

/** Work that has run must be marked, or it runs again. So a backlog ends nothing that is under way. */
export const FINISHING: Standing = { stage: 'finishing', wait: Infinity };
/** Its hold has ended, and even `close` waits for it. */
export const DETACHING: Standing = { stage: 'detaching', wait: Infinity };
export const WRITING: Standing = { stage: 'asking', wait: 0, writes: true };
const ASKING: Standing = { stage: 'asking', wait: 0 };
/** For the holder's name, when a wait has run out. */
export const LOOKING_UP: Standing = { ...ASKING, hasBegun: true };
/** For one that is under way and fails while others are answered. It may be the only one to fail, for ever. */
const MAX_RETRIES = 3;

interface Host extends LineHost {
  readonly gateway: Pick<Gateway, 'persist' | 'once' | 'explain' | 'store' | 'notNowAt'>;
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
    const { gateway, clock, claims } = this.#host;
    const line = this.#lineOf(name);
    const heardAt = (): number =>
      name === undefined
        ? -Infinity
        : Math.max(line.heardAt, claims.batcherOf(name).aliveAt, gateway.notNowAt);
    // An answer that comes too late for its caller still shows that the store is there.
    const ask = async (store: LockStore): Promise<T> => {
      const answer = await request(store);
      line.heardAt = clock.now();
      return answer;
    };
    const isUnderWay = standing.stage === 'finishing' || standing.stage === 'detaching';
    for (let triesLeft = isUnderWay ? MAX_RETRIES : 0; ; triesLeft--) {
      try {
        return await line.run((isWanted) => gateway.persist(ask, { isWanted, heardAt }), standing, size);
      } catch (cause) {
        // The outage may be another errand's.
        const error = isOutage(cause) ? gateway.explain(cause, heardAt()) : cause;
        // One that is about a name is copied for its caller.
        if (name === undefined && isBacklog(error)) throw backlogged();
        if (!(error instanceof Overtaken) || triesLeft === 0) throw error;
      }
    }
  }

  /** A later step of a listing, which cannot be repeated. */
  step<T>(request: Request<T>): Promise<T> {
    return this.#lineOf(undefined).run(() => this.#host.gateway.once(request), FINISHING);
  }

  /** When the store last answered an errand in this name's partition. */
  heardAt(name: string): number {
    return this.#lineOf(name).heardAt;
  }

  cancel(id: number): void {
    for (const line of this.#lines.values()) line.cancel(id);
  }

  rejectWaiting(...stages: Standing['stage'][]): void {
    for (const line of this.#lines.values()) line.rejectWaiting(stages);
  }

  #lineOf(name: string | undefined): ErrandLine {
    const partition = name === undefined ? undefined : (this.#host.gateway.store.partition?.(name) ?? 0);
    const line = this.#lines.get(partition) ?? new ErrandLine(this.#host);
    this.#lines.set(partition, line);
    return line;
  }
}
