import type { StoredClaim } from '../store/contract.js';
import type { ClaimInfo } from '../util/errors.js';
import { FRONT_SIZE } from './call-queue.js';
import { clientIdOf, isParked } from './claim-ids.js';

/** A stored claim as users see it. */
export function toClaimInfo(claim: StoredClaim, tokenOffset: number): ClaimInfo {
  const { id, owner, mode, since, token, label, permits, weight = 1 } = claim;
  return {
    owner,
    mode,
    since: new Date(since),
    ...(token !== undefined && { token: token + tokenOffset }),
    ...(label && { label }),
    ...(permits !== undefined && { permits }),
    ...(weight > 1 && { weight }),
    ...(isParked(id) && { detached: true }),
  };
}

/**
 * Whether some provider has as many waiters here as it ever stores, so that more are likely to be parked behind
 * them. While it holds the lock it is one short for a moment after each grant.
 */
export function hidesWaiters(queue: readonly StoredClaim[], holders: number): boolean {
  const counts = new Map<string, number>();
  return queue.some(({ id }, index) => {
    const client = clientIdOf(id);
    const count = index < holders ? 1 : (counts.get(client) ?? 0) + 1;
    counts.set(client, count);
    return count >= FRONT_SIZE.fifo;
  });
}
