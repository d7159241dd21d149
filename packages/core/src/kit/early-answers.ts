import type { Answer, Request, StoreHost } from '../store/contract.js';

/** Gives core the answers that withdrawals have so far, so that they need not wait for the rest of their batch. */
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
