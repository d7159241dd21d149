import type { Answer, Request, StoreHost } from '../store/contract.js';

/** Passes a batch's withdrawals to `host.withdrawn`. Call it once they have all been answered, or have failed. */
export function answerWithdrawals(
  host: Pick<StoreHost, 'withdrawn'>,
  requests: readonly Request[],
  answers: readonly (Answer | Error | undefined)[],
): void {
  for (const [index, { op, claim }] of requests.entries()) {
    const answer = answers[index];
    if (op === 'withdraw' && answer && !(answer instanceof Error))
      host.withdrawn(claim.id, answer.state === 'withdrawn');
  }
}
