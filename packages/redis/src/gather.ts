import { LockError } from '@anylock/core';
import { SilenceTimer, toError } from '@anylock/core/adapter';

/** What one server said, why it could not, or undefined if it has yet to. */
export type Outcome<T> = T | Error | undefined;

interface Quorum<T> {
  /** How many answers are needed. */
  readonly quorum: number;
  /** How long the rest get once the quorum has answered, in ms. */
  readonly grace: number;
  /** Whether there is no point in waiting for the rest. Asked only once the quorum has answered. */
  enough?(outcomes: readonly Outcome<T>[]): boolean;
}

/** Waits for several servers, but not for the slowest. Rejects if too few can answer. */
export function gather<T>(
  replies: readonly Promise<T>[],
  { quorum, grace, enough }: Quorum<T>,
): Promise<Outcome<T>[]> {
  return new Promise((resolve, reject) => {
    const outcomes: Outcome<T>[] = replies.map(() => undefined);
    const errors: Error[] = [];
    let answers = 0;
    let over = false;
    const finish = (): void => {
      over = true;
      timer.stop();
      if (answers >= quorum) resolve(outcomes);
      else reject(errors.find((error) => error instanceof LockError) ?? errors[0]);
    };
    const timer = new SilenceTimer(() => grace, finish);
    const record = (index: number, outcome: T | Error): void => {
      if (over) return;
      outcomes[index] = outcome;
      if (outcome instanceof Error) errors.push(outcome);
      else answers++;
      if (answers + errors.length === replies.length || replies.length - errors.length < quorum) finish();
      else if (answers < quorum) return;
      else if (enough?.(outcomes)) finish();
      else timer.sent();
    };
    for (const [index, reply] of replies.entries()) {
      reply.then(
        (answer) => record(index, answer),
        (error: unknown) => record(index, toError(error)),
      );
    }
  });
}

export function isAnswer<T>(outcome: Outcome<T>): outcome is T {
  return outcome !== undefined && !(outcome instanceof Error);
}
