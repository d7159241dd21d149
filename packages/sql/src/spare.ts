import { createKnexPool, type KnexPool } from './driver.js';

export type Turn<T> = ReturnType<KnexPool<T>['acquire']>;

/** For how many ms a spare resource is done without, once it has been given up. */
const FORGONE_FOR = 10_000;

/** One resource beside a pool. It is made when it is first wanted, and ended when it has long been idle. */
export class Spare<T extends object> {
  readonly #createPool: () => KnexPool<T>;
  readonly #isValid: (resource: T) => boolean;
  readonly #destroy: (resource: T) => void;
  #pool: KnexPool<T> | undefined;
  #resource: T | undefined;
  /** Whether the resource broke in its last use, and no valid one has been released since, here or in the pool. */
  #hasJustFailed = false;
  #forgoneUntil = -Infinity;

  /** `destroy` must make a resource invalid, and can be called twice for one. */
  constructor(create: () => Promise<T>, isValid: (resource: T) => boolean, destroy: (resource: T) => void) {
    const noted = async (): Promise<T> => {
      // For a turn from before it was given up.
      if (this.#isForgone()) throw new Error('the spare resource has been given up');
      this.#resource = await create().catch((error: unknown) => {
        this.forgo();
        throw error;
      });
      return this.#resource;
    };
    this.#createPool = () => createKnexPool(1, noted, isValid, destroy);
    this.#isValid = isValid;
    this.#destroy = destroy;
  }

  /** Whether it is there or is being made. knex counts one that has been ended as free, until it is next wanted. */
  get isStarted(): boolean {
    const pool = this.#pool;
    if (pool === undefined) return false;
    if (pool.numUsed() + pool.numPendingAcquires() > 0) return true;
    return this.#resource !== undefined && this.#isValid(this.#resource);
  }

  /** One that has just failed counts too, but not one that has ended while it was idle. */
  get isFree(): boolean {
    const [pool, resource] = [this.#pool, this.#resource];
    if (pool === undefined || resource === undefined || this.#isForgone()) return false;
    return pool.numFree() > pool.numPendingAcquires() && (this.#hasJustFailed || this.#isValid(resource));
  }

  /** Makes it now, or puts off its end. `visit` is given it, and must release it. */
  ready(visit: (resource: T) => unknown = (resource) => this.release(resource)): void {
    if (this.#pool && this.#pool.numUsed() + this.#pool.numPendingAcquires() > 0) return;
    this.acquire()
      ?.promise.then(visit)
      .catch(() => {});
  }

  /** Undefined while it is done without. */
  acquire(): Turn<T> | undefined {
    if (this.#isForgone()) return undefined;
    this.#pool ??= this.#createPool();
    return this.#pool.acquire();
  }

  /** Ends a turn that is no longer needed, if it can. Otherwise the turn gets the resource, which must be released. */
  abandon(turn: Turn<T>): void {
    // One turn stays for a resource that is being made, since knex ends an idle one only if it was once taken.
    if (this.#pool && this.#pool.numPendingAcquires() > 1) abortSafely(this.#pool, turn);
  }

  /** False if this is another's resource. */
  release(resource: T): boolean {
    if (this.#hasJustFailed && this.#isValid(resource)) this.#hasJustFailed = false;
    if (resource !== this.#resource) return false;
    if (this.#isForgone()) this.#destroy(resource);
    else this.#hasJustFailed = !this.#isValid(resource);
    this.#pool?.release(resource);
    return true;
  }

  /** Ends the resource as soon as it is idle, and makes no other for a while. */
  forgo(): void {
    this.#forgoneUntil = performance.now() + FORGONE_FOR;
    this.#hasJustFailed = false;
    if (this.#resource && this.#pool?.numUsed() === 0) this.#destroy(this.#resource);
  }

  async destroy(): Promise<void> {
    await this.#pool?.destroy();
  }

  #isForgone(): boolean {
    return performance.now() < this.#forgoneUntil;
  }
}

/** Does nothing while a resource is being checked, since knex can lose one whose turn is aborted then. */
export function abortSafely<T>(pool: KnexPool<T>, turn: Turn<T>): void {
  if (pool.numPendingValidations() === 0) turn.abort();
}
