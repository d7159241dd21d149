import { within } from '../kit/silence.js';
import type { LockStore } from '../store/contract.js';
import { type Clock, inBackground } from '../util/clock.js';
import { PassingFault } from '../util/errors.js';
import { claimIdOf } from './claim-ids.js';
import type { Claims } from './claims.js';

type Persist = <T>(name: string, request: (store: LockStore) => Promise<T>) => Promise<T>;

/** Between attempts to evict. A process that has nothing else to do can end in this pause. */
const RETRY_AFTER = 1000;

/**
 * Detaches claims. The old id is withdrawn whatever happens, which frees what the store keeps for it. After a
 * failure the ticket is never issued, so a detached claim would block the lock for nobody, and is evicted.
 */
export class Detachments {
  readonly #claims: Pick<Claims, 'all' | 'withdraw'>;
  readonly #persist: Persist;
  readonly #clock: Clock;
  /** Each request, with what follows it. */
  readonly #running = new Map<Promise<boolean>, Promise<void>>();

  constructor(claims: Pick<Claims, 'all' | 'withdraw'>, persist: Persist, clock: Clock) {
    this.#claims = claims;
    this.#persist = persist;
    this.#clock = clock;
  }

  start(id: string, parkedId: string, ms: number): Promise<boolean> {
    const claim = this.#claims.all.get(id);
    if (claim?.state !== 'held') return Promise.resolve(false);
    const detached = this.#persist(
      claim.name,
      async (store) => (await store.detach?.(claim, parkedId, ms)) ?? false,
    );
    const tidied = detached.then(
      () => this.#claims.withdraw(id),
      async () => {
        await new Promise((resolve) => this.#claims.withdraw(id, resolve));
        await this.#evict(claim.name, parkedId, this.#clock.now() + ms);
      },
    );
    this.#running.set(detached, tidied);
    void tidied.then(() => this.#running.delete(detached));
    return detached;
  }

  /** Waits for the requests, and then gives evictions `limit` ms. */
  async settle(limit: number): Promise<void> {
    if (this.#running.size === 0) return;
    await Promise.allSettled(this.#running.keys());
    await within(limit, Promise.all(this.#running.values()), undefined, this.#clock).catch(() => {});
  }

  /** Outlasts an outage, since the claim can stay for days. */
  async #evict(name: string, parkedId: string, until: number): Promise<void> {
    const evict = async (store: LockStore): Promise<void> => {
      const stored = (await store.read(name)).find(({ id }) => claimIdOf(id) === parkedId);
      if (stored) await store.evict(name, [stored.id]);
    };
    while (this.#clock.now() < until) {
      try {
        return await this.#persist(name, evict);
      } catch (error) {
        if (!(error instanceof PassingFault)) return;
      }
      await new Promise<void>((resume) => inBackground(this.#clock).after(RETRY_AFTER, resume));
    }
  }
}
