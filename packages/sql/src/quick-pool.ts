import { createKnexPool, type KnexPool } from './driver.js';

type Turn<T> = ReturnType<KnexPool<T>['acquire']>;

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
      this.#spareResource = await create();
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
    return needsSpare ? this.#orSpare(this.#pool.acquire()) : this.#pool.acquire();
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
    const spare = this.#spare.acquire();
    const abort = (): void => {
      usual.abort();
      spare.abort();
    };
    const promise = Promise.race([usual.promise, spare.promise.catch(() => usual.promise)]).finally(abort);
    const releaseUnlessTaken = async (resource: T): Promise<void> => {
      if (resource !== (await promise.catch(() => undefined))) this.release(resource);
    };
    for (const turn of [usual, spare]) turn.promise.then(releaseUnlessTaken, () => {});
    return { promise, abort };
  }
}
