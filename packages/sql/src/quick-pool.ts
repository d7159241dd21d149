import { createKnexPool, type KnexPool } from './driver.js';
import { abortSafely, Spare, type Turn } from './spare.js';

/**
 * knex's pool, with one resource kept at hand: each turn through that pool costs two timers and a dozen promises.
 * Those who are in a hurry get the next resource that is released, and may have a spare one beyond `max`.
 */
export class QuickPool<T extends object> {
  readonly #pool: KnexPool<T>;
  readonly #spare: Spare<T>;
  readonly #max: number;
  readonly #isValid: (resource: T) => boolean;
  /** Oldest first. */
  readonly #hurried = new Set<(resource: T) => void>();
  /** How many resources in a row have gone straight to them. */
  #passes = 0;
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

  /** Whether a resource has been released that nobody waits for. It may have become invalid. */
  get hasFree(): boolean {
    const pool = this.#pool;
    if (this.#atHand !== undefined && this.#isValid(this.#atHand)) return true;
    return pool.numFree() > pool.numPendingAcquires() || this.#spare.isFree;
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
    const pool = this.#pool;
    if (!inHurry || pool.numFree() > pool.numPendingAcquires()) return pool.acquire();
    const needsSpare = this.#spare.isStarted || pool.numUsed() + pool.numPendingAcquires() >= this.#max;
    return this.#race(pool.acquire(), needsSpare ? this.#spare.acquire() : undefined);
  }

  release(resource: T): void {
    this.putBack();
    if (this.#spare.release(resource)) return;
    // Now and then one goes to whoever asked first, or a stream of those in a hurry could starve the rest.
    const mayPass = this.#hurried.size > 0 && this.#passes < this.#max && this.#isValid(resource);
    this.#passes = mayPass ? this.#passes + 1 : 0;
    const [giveTo] = mayPass ? this.#hurried : [];
    const isWanted = this.#pool.numPendingAcquires() + this.#pool.numPendingValidations() > 0;
    if (giveTo) giveTo(resource);
    else if (isWanted || !this.#isValid(resource)) this.#pool.release(resource);
    else this.#atHand = resource;
  }

  /** Leaves the resource at hand to knex, which ends those that stay idle. */
  putBack(): void {
    if (this.#atHand !== undefined) this.#pool.release(this.#atHand);
    this.#atHand = undefined;
  }

  readySpare(visit?: (resource: T) => unknown): void {
    this.#spare.ready(visit);
  }

  forgoSpare(): void {
    this.#spare.forgo();
  }

  destroy(): Promise<unknown> {
    this.putBack();
    return Promise.all([this.#pool.destroy(), this.#spare.destroy()]);
  }

  /** Whichever comes first, since either may have to be made, and a full server may refuse the spare one. */
  #race(usual: Turn<T>, spare: Turn<T> | undefined): Turn<T> {
    const promise = new Promise<T>((resolve, reject) => {
      const offer = (resource: T): void => {
        if (this.#hurried.delete(offer)) resolve(resource);
        else this.release(resource);
      };
      this.#hurried.add(offer);
      usual.promise.then(offer, (error: unknown) => this.#hurried.delete(offer) && reject(error));
      spare?.promise.then(offer, () => {});
    }).finally(() => {
      abortSafely(this.#pool, usual);
      if (spare) this.#spare.abandon(spare);
    });
    return { promise, abort: () => usual.abort() };
  }
}
