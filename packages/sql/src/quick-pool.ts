import { createKnexPool, type KnexPool } from './driver.js';

/** knex's pool, with one resource kept at hand: each turn through that pool costs two timers and a dozen promises. */
export class QuickPool<T> {
  readonly #pool: KnexPool<T>;
  readonly #isValid: (resource: T) => boolean;
  #atHand: T | undefined;

  constructor(
    max: number,
    create: () => Promise<T>,
    isValid: (resource: T) => boolean,
    destroy: (resource: T) => void,
  ) {
    this.#pool = createKnexPool(max, create, isValid, destroy);
    this.#isValid = isValid;
  }

  /** The resource that is at hand, if there is a valid one. */
  take(): T | undefined {
    if (this.#atHand !== undefined && !this.#isValid(this.#atHand)) this.putBack();
    const resource = this.#atHand;
    this.#atHand = undefined;
    return resource;
  }

  acquire(): ReturnType<KnexPool<T>['acquire']> {
    this.putBack();
    return this.#pool.acquire();
  }

  release(resource: T): void {
    this.putBack();
    const isWanted = this.#pool.numPendingAcquires() + this.#pool.numPendingValidations() > 0;
    if (isWanted || !this.#isValid(resource)) this.#pool.release(resource);
    else this.#atHand = resource;
  }

  /** Leaves the resource at hand to knex, which ends those that stay idle. */
  putBack(): void {
    if (this.#atHand !== undefined) this.#pool.release(this.#atHand);
    this.#atHand = undefined;
  }

  destroy(): Promise<unknown> {
    this.putBack();
    return this.#pool.destroy();
  }
}
