import type { Credentials } from '../kit/credentials.js';
import { type ToMain, type ToWorker, unpackError } from './messages.js';

/** On the worker: the application's `credentials` function, which can only run on the main thread. */
export class BorrowedCredentials {
  readonly #send: (message: ToMain) => void;
  readonly #asked = new Map<number, { resolve(value: Credentials): void; reject(error: unknown): void }>();
  #last: Credentials | undefined;
  #serial = 0;

  constructor(send: (message: ToMain) => void) {
    this.#send = send;
  }

  readonly ask = (): Promise<Credentials> =>
    new Promise((resolve, reject) => {
      const id = this.#serial++;
      this.#asked.set(id, { resolve, reject });
      this.#send({ is: 'credentials', id });
    });

  answer({ id, value, error }: Extract<ToWorker, { do: 'credentials' }>): void {
    const asked = this.#asked.get(id);
    this.#asked.delete(id);
    this.#last = value ?? this.#last;
    if (value) asked?.resolve(value);
    else if (error) asked?.reject(unpackError(error));
  }

  /** The main thread is blocked, and a renewal may need a new connection now. */
  useLast(): void {
    if (this.#last === undefined) return;
    for (const { resolve } of this.#asked.values()) resolve(this.#last);
    this.#asked.clear();
  }
}
