import { toError } from '@anylock/core/adapter';
import { afterSilence, isRefusal } from './connection.js';

/** What one server said, why it could not, or undefined if it has yet to. */
export type Outcome<T> = T | Error | undefined;

export interface Patience<T> {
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
  { quorum, grace, enough }: Patience<T>,
): Promise<Outcome<T>[]> {
  return new Promise((resolve, reject) => {
    const outcomes: Outcome<T>[] = replies.map(() => undefined);
    const errors: Error[] = [];
    let answers = 0;
    let over = false;
    let cancelGrace: (() => void) | undefined;
    const finish = (): void => {
      over = true;
      cancelGrace?.();
      if (answers >= quorum) resolve(outcomes);
      else reject(errors.find(isRefusal) ?? errors[0]);
    };
    const record = (index: number, outcome: T | Error): void => {
      if (over) return;
      outcomes[index] = outcome;
      if (outcome instanceof Error) errors.push(outcome);
      else answers++;
      if (answers + errors.length === replies.length || replies.length - errors.length < quorum) finish();
      else if (answers < quorum) return;
      else if (enough?.(outcomes)) finish();
      else cancelGrace ??= afterSilence(grace, finish);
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
