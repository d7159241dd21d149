import { createKnexPool, type KnexPool } from './driver.js';
import { abortSafely, Spare, type Turn } from './spare.js';

/**
 * knex's pool, with one resource kept at hand: each turn through that pool costs two timers and a dozen promises.
 * Those who are in a hurry may have one spare resource beyond `max`.
 */
export class QuickPool<T extends object> {
  readonly #pool: KnexPool<T>;
  readonly #spare: Spare<T>;
  readonly #max: number;
  readonly #isValid: (resource: T) => boolean;
  #atHand: T | undefined;

  constructor(
    max: number,
    create: () => Promise<T>,
    isValid: (resource: T) => boolean,
    destroy: (resource: T) => void,
  ) {
    this.#pool = createKnexPool(max, create, isValid, destroy);
    this.#spare = new Spare(create, isValid, destroy);
    this.#max = max;
    this.#isValid = isValid;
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
    const spare = needsSpare ? this.#spare.acquire() : undefined;
    return spare ? this.#race(usual, spare) : usual;
  }

  release(resource: T): void {
    this.putBack();
    if (this.#spare.release(resource)) return;
    const isWanted = this.#pool.numPendingAcquires() + this.#pool.numPendingValidations() > 0;
    if (isWanted || !this.#isValid(resource)) this.#pool.release(resource);
    else this.#atHand = resource;
  }

  /** Leaves the resource at hand to knex, which ends those that stay idle. */
  putBack(): void {
    if (this.#atHand !== undefined) this.#pool.release(this.#atHand);
    this.#atHand = undefined;
  }

  forgoSpare(): void {
    this.#spare.forgo();
  }

  destroy(): Promise<unknown> {
    this.putBack();
    return Promise.all([this.#pool.destroy(), this.#spare.destroy()]);
  }

  /** Whichever comes first, since the spare one may have to be made, and a full server may refuse it. */
  #race(usual: Turn<T>, spare: Turn<T>): Turn<T> {
    const promise = Promise.race([usual.promise, spare.promise.catch(() => usual.promise)]).finally(() => {
      abortSafely(this.#pool, usual);
      this.#spare.abandon(spare);
    });
    const releaseUnlessTaken = async (resource: T): Promise<void> => {
      if (resource !== (await promise.catch(() => undefined))) this.release(resource);
    };
    for (const turn of [usual, spare]) turn.promise.then(releaseUnlessTaken, () => {});
    return { promise, abort: () => usual.abort() };
  }
}
