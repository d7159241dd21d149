import { createKnexPool, type KnexPool } from './driver.js';

type Turn<T> = ReturnType<KnexPool<T>['acquire']>;

/** For how many ms no spare resource is asked for after one was refused, as by a server that is full. */
const REFUSED_FOR = 10_000;

/**
 * knex's pool, with one resource kept at hand: each turn through that pool costs two timers and a dozen promises.
 * Those who are in a hurry may have one spare resource beyond `max`.
 */
export class QuickPool<T extends object> {
  readonly #pool: KnexPool<T>;
  readonly #max: number;
  readonly #isValid: (resource: T) => boolean;
  readonly #createSpare: () => KnexPool<T>;
  #spare: KnexPool<T> | undefined;
  #spareResource: T | undefined;
  #spareRefusedAt = -Infinity;
  #atHand: T | undefined;

  constructor(
    max: number,
    create: () => Promise<T>,
    isValid: (resource: T) => boolean,
    destroy: (resource: T) => void,
  ) {
    this.#pool = createKnexPool(max, create, isValid, destroy);
    this.#max = max;
    this.#isValid = isValid;
    const noted = async (): Promise<T> => {
      this.#spareResource = await create().catch((error: unknown) => {
        this.#spareRefusedAt = performance.now();
        throw error;
      });
      return this.#spareResource;
    };
    this.#createSpare = () => createKnexPool(1, noted, isValid, destroy);
  }

  /** The resource that is at hand, if there is a valid one. */
  take(): T | undefined {
    if (this.#atHand !== undefined && !this.#isValid(this.#atHand)) this.putBack();
    const resource = this.#atHand;
    this.#atHand = undefined;
    return resource;
  }

  acquire(inHurry = false): Turn<T> {
    this.putBack();
    const needsSpare = inHurry && this.#pool.numUsed() + this.#pool.numPendingAcquires() >= this.#max;
    const usual = this.#pool.acquire();
    return needsSpare && performance.now() > this.#spareRefusedAt + REFUSED_FOR
      ? this.#orSpare(usual)
      : usual;
  }

  release(resource: T): void {
    this.putBack();
    const isWanted = this.#pool.numPendingAcquires() + this.#pool.numPendingValidations() > 0;
    if (resource === this.#spareResource) this.#spare?.release(resource);
    else if (isWanted || !this.#isValid(resource)) this.#pool.release(resource);
    else this.#atHand = resource;
  }

  /** Leaves the resource at hand to knex, which ends those that stay idle. */
  putBack(): void {
    if (this.#atHand !== undefined) this.#pool.release(this.#atHand);
    this.#atHand = undefined;
  }

  destroy(): Promise<unknown> {
    this.putBack();
    return Promise.all([this.#pool.destroy(), this.#spare?.destroy()]);
  }

  /** Whichever comes first, since the spare one may have to be made, and a full server may refuse it. */
  #orSpare(usual: Turn<T>): Turn<T> {
    this.#spare ??= this.#createSpare();
    const spares = this.#spare;
    const spare = spares.acquire();
    const endLoser = (): void => {
      // knex can lose a resource whose turn is aborted while it is being checked.
      if (this.#pool.numPendingValidations() === 0) usual.abort();
      // One turn stays for a spare resource that is being made, since knex ends an idle one only if it was once taken.
      if (spares.numPendingValidations() === 0 && spares.numPendingAcquires() > 1) spare.abort();
    };
    const promise = Promise.race([usual.promise, spare.promise.catch(() => usual.promise)]).finally(endLoser);
    const releaseUnlessTaken = async (resource: T): Promise<void> => {
      if (resource !== (await promise.catch(() => undefined))) this.release(resource);
    };
    for (const turn of [usual, spare]) turn.promise.then(releaseUnlessTaken, () => {});
    return { promise, abort: () => usual.abort() };
  }
}
