/** The result of a question, and when it was asked. */
export interface Dated<T> {
  readonly askedAt: number;
  readonly value: T;
}

/** Shares one asking of a question among all callers for whom it is recent enough. Failures are not kept. */
export class Recent<T> {
  readonly #now: () => number;
  readonly #ask: () => Promise<T>;
  #last: Dated<Promise<Dated<T>>> | undefined;

  constructor(now: () => number, ask: () => Promise<T>) {
    this.#now = now;
    this.#ask = ask;
  }

  get(notBefore: number): Promise<Dated<T>> {
    if (this.#last && this.#last.askedAt >= notBefore) return this.#last.value;
    const askedAt = this.#now();
    const result = this.#ask().then((value) => ({ askedAt, value }));
    this.#last = { askedAt, value: result };
    result.catch(() => {
      if (this.#last?.value === result) this.#last = undefined;
    });
    return result;
  }
}
